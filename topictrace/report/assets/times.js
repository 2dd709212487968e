// Window numbers as times (see clock.py), and times in words, in the zone that the reader chose.

const MINUTE = 60_000;
const HOUR = 60 * MINUTE;
const DAY = 24 * HOUR;
const MONTHS = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split(" ");
const UNITS = [["day", DAY], ["hour", HOUR], ["minute", MINUTE], ["second", 1000]];

function alongClock(value, from, to) {
  const { knots, length } = data.clock;
  const at = knots.findLastIndex((knot) => knot[from] <= value);
  const a = knots[Math.max(0, at)];
  const b = (at >= 0 && knots[at + 1]) || [a[0] + 1, a[1] + length];
  return a[to] + ((value - a[from]) * (b[to] - a[to])) / (b[from] - a[from]);
}

const timeOf = (window) => Math.round(alongClock(window, 0, 1));
const windowOf = (time) => alongClock(time, 1, 0);

let zone; // its name, and how to read its clock

/** Throws a RangeError if the browser does not know the zone. */
function zoneNamed(timeZone) {
  const format = new Intl.DateTimeFormat("en", { timeZone, timeZoneName: "longOffset" });
  return { name: timeZone, format, offsets: new Map() };
}

function offsetAt(time) {
  const quarter = Math.floor(time / (15 * MINUTE)); // clocks change at no finer times
  if (!zone.offsets.has(quarter)) {
    const [, sign, hours = 0, minutes = 0] = /GMT(?:([+-])(\d+):(\d+))?/.exec(zone.format.format(time));
    zone.offsets.set(quarter, (sign === "-" ? -1 : 1) * (hours * HOUR + minutes * MINUTE));
  }
  return zone.offsets.get(quarter);
}

/** What the zone's clocks show at a time, as if that were UTC, and the reverse. */
const wallTime = (time) => time + offsetAt(time);
const fromWallTime = (wall) => wall - offsetAt(wall - offsetAt(wall));

function day(time) {
  const date = new Date(wallTime(time));
  return `${date.getUTCDate()} ${MONTHS[date.getUTCMonth()]}`;
}

const year = (time) => new Date(wallTime(time)).getUTCFullYear();
const date = (time) => `${day(time)} ${year(time)}`;
const isMidnight = (time) => wallTime(time) % DAY === 0;

/** Seconds show only where windows are not whole minutes. */
const clock = (time) => new Date(wallTime(time)).toISOString().slice(11, data.window % MINUTE ? 19 : 16);

const isOneYear = () => data.axis.length > 0 && year(runStart()) === year(runEnd() - 1);

/** A time, with its year only where the run has more than one. */
const moment = (time) => `${isOneYear() ? day(time) : date(time)}, ${clock(time)}`;

function period(start, end) {
  const isOneDay = date(start) === date(end - 1);
  const wholeDays = isMidnight(start) && isMidnight(end);
  if (isOneDay) return wholeDays ? date(start) : `${date(start)}, ${clock(start)}–${clock(end)}`;
  if (end - start < 4 * DAY && !wholeDays) return `${day(start)}, ${clock(start)} – ${date(end)}, ${clock(end)}`;
  return `${year(start) === year(end - 1) ? day(start) : date(start)} – ${date(end - 1)}`;
}

const windowPeriod = (window) => period(timeOf(window), timeOf(window + 1));

/** A length of time, rounded to one unit. */
function duration(length) {
  const units = [["year", 365 * DAY], ["month", 30 * DAY], ["week", 7 * DAY], ...UNITS];
  const [unit, size] = units.find(([, size]) => length >= 2 * size || length === size) ?? units.at(-1);
  return counted(Math.round(length / size), unit);
}

function exactDuration(length) {
  const parts = UNITS.map(([unit, size], at) => {
    const rest = at ? length % UNITS[at - 1][1] : length;
    const count = unit === "second" ? rest / size : Math.floor(rest / size);
    return count > 0 && `${count} ${unit}${count === 1 ? "" : "s"}`;
  });
  return parts.filter(Boolean).join(" ");
}

/** A calendar's days and months differ in length, so the run's setting names them. */
function windowLength() {
  const [, count, unit] = /^(\d+)(d|mo)$/.exec(data.run.settings.window) ?? [];
  return unit ? counted(Number(count), unit === "d" ? "day" : "month") : exactDuration(data.window);
}

const ownZone = () => Intl.DateTimeFormat().resolvedOptions().timeZone;

/** For a reader who comes by a link, far from the menu: a button that chooses their own zone. */
const ownTime = (time) => offsetAt(time) !== -MINUTE * new Date(time).getTimezoneOffset()
  && el("button.link", { type: "button", "data-zone": ownZone() }, "Show in my time");

/** Offers UTC, the run's zone and the reader's. Opens in the reader's last choice, or the run's. */
function offerZones() {
  const own = ownZone();
  const ofRun = data.run.settings.input?.timezone ?? "UTC";
  const zones = new Map([...new Set(["UTC", ofRun, own])]
    .map((name) => [name, unlessRefused(() => zoneNamed(name))]).filter(([, known]) => known));
  zone = zones.get(unlessRefused(() => localStorage.getItem("topictrace.zone"))) ?? zones.get(ofRun) ?? zones.get("UTC");
  const menu = byId("zone");
  menu.hidden = zones.size < 2;
  fill(menu, [...zones.keys()].map((name) =>
    el("option", { value: name }, name === own ? `${name} (your time)` : name)));
  menu.value = zone.name;
  const change = (name) => {
    zone = zones.get(name) ?? zone;
    menu.value = zone.name;
    unlessRefused(() => localStorage.setItem("topictrace.zone", zone.name));
    drawAll();
  };
  menu.addEventListener("change", () => change(menu.value));
  byId("story-alert").addEventListener("click", ({ target }) => target.dataset.zone && change(target.dataset.zone));
}
