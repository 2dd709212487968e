// The time axis: straight between the knots of timeline.py, which squeeze long lulls.

function along(value, from, to) {
  const knots = data.axis;
  let at = 1;
  while (at < knots.length - 1 && knots[at][from] < value) at += 1;
  const [a, b] = [knots[at - 1], knots[at]];
  return a[to] + ((value - a[from]) * (b[to] - a[to])) / (b[from] - a[from]);
}

const placeOf = (window) => along(window, 0, 1);
const windowAt = (place) => along(place, 1, 0);
const wholeRange = () => [0, data.axis.at(-1)[1]];

/** The stretches of the axis that are within `range`, with their room in pixels. */
function stretches([left, right], pixels) {
  return data.axis.slice(1).flatMap(([end, endPlace], at) => {
    const [start, startPlace] = data.axis[at];
    const [from, to] = [Math.max(left, startPlace), Math.min(right, endPlace)];
    if (to <= from) return [];
    const lull = endPlace - startPlace < end - start - 1e-6;
    return [{
      from, to, lull,
      length: timeOf(end) - timeOf(start),
      room: (pixels * (to - from)) / (right - left),
      afterLull: !lull && at > 0 && from === startPlace,
      beforeLull: !lull && at < data.axis.length - 2 && to === endPlace,
    }];
  });
}

const TICK_STEPS = [
  ...[1, 5, 15, 30].map((seconds) => seconds * 1000),
  ...[1, 2, 5, 10, 15, 30].map((minutes) => minutes * MINUTE),
  ...[1, 2, 3, 6, 12].map((hours) => hours * HOUR),
  ...[1, 2, 4, 7, 14, 28, 91, 182, 364, 1820].map((days) => days * DAY),
];
const TICK_ROOM = 66;

/** Round times within a stretch. One that follows a lull also gets its first busy window. */
function roundTimes({ from, to, room, afterLull, beforeLull }) {
  const [start, end] = [from, to].map((place) => timeOf(windowAt(place)));
  const least = Math.max(data.window, ((end - start) * TICK_ROOM) / room);
  const step = TICK_STEPS.find((each) => each >= least) ?? TICK_STEPS.at(-1);
  const times = afterLull ? [timeOf(Math.round(windowAt(from)) + 1)] : [];
  // The next stretch's first tick needs the room at the end of this one.
  const last = beforeLull ? end - (0.6 * (end - start) * TICK_ROOM) / room : end;
  for (let wall = Math.ceil(wallTime(start) / step) * step; fromWallTime(wall) <= last; wall += step) {
    times.push(fromWallTime(wall));
  }
  return times.length ? times : [start];
}

/** Plotly's tick settings. A tick has a second line where its day, or year, is a new one. */
function timeTicks(range, pixels) {
  const ticks = { tickvals: [], ticktext: [], tickangle: 0 };
  let lastContext = "";
  const spacious = stretches(range, pixels).filter(({ lull, room }) => room > (lull ? 3 * TICK_ROOM : 16));
  if (!spacious.length) return ticks;
  // Where ticks would touch, the longer stretch keeps its own.
  const pixelOf = (time) => (pixels * placeOf(windowOf(time))) / (range[1] - range[0]);
  const times = [];
  for (const tick of spacious.sort((a, b) => b.room - a.room).flatMap(roundTimes)) {
    if (times.every((time) => Math.abs(pixelOf(time) - pixelOf(tick)) >= 56)) times.push(tick);
  }
  times.sort((a, b) => a - b);
  // A day's name stands alone only at its start. Anywhere else it would pass for midnight.
  const days = times.every(isMidnight);
  times.forEach((time, at) => {
    const [text, context] = days ? [day(time), year(time)] : [clock(time), date(time)];
    const isNewYear = at ? year(time) !== year(times[at - 1]) : !isOneYear();
    const heading = days ? context : `${day(time)}${isNewYear ? ` ’${String(year(time)).slice(2)}` : ""}`;
    ticks.tickvals.push(placeOf(windowOf(time)));
    ticks.ticktext.push(`${context === lastContext ? " " : `<b>${heading}</b>`}<br>${text}`);
    lastContext = context;
  });
  return ticks;
}

/** Plotly's shapes and annotations for the lulls: a band that says how long it is. */
function lullBands(range, pixels) {
  const lulls = stretches(range, pixels).filter(({ lull }) => lull);
  return {
    shapes: lulls.map(({ from, to }) => ({
      type: "rect", layer: "below", x0: from, x1: to, yref: "paper", y0: 0, y1: 1,
      fillcolor: cssValue("--lull"), line: { width: 0 },
    })),
    annotations: lulls.filter(({ room }) => room >= 12).map(({ from, to, length }) => ({
      x: (from + to) / 2, yref: "paper", y: 1, yanchor: "top", textangle: -90,
      text: duration(length), showarrow: false, font: { size: 10 },
    })),
  };
}
