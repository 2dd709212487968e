// "How did it unfold?": the progression chart and its controls.

const AXIS_HEIGHT = 38;
const SIDE = 26; // room for half of a tick's label
const LEAST_ZOOM = 3; // windows
const LEAST_LANES = 8;
const SLIGHT = 0.01; // of the first story's importance
const QUOTE = { gap: 16, shortest: 260, longest: 440 }; // pixels

let frame; // where the chart was last drawn

/** Stories that match the filters, by how much they matter in the time that is in view. */
function candidates({ stories: matching, query }) {
  if (!choice.zoom) return matching;
  const [start, end] = choice.zoom;
  const inView = (story) => (story.importance / story.posts) *
    sum(story.volume.filter(([first, last]) => last > start && first < end).map(([, , posts]) => posts));
  const isNamed = (story) => !query.length || holds(namesOf(story), query);
  return matching.map((story) => [inView(story), story]).filter(([weight]) => weight)
    .sort(([a, one], [b, other]) => isNamed(other) - isNamed(one) || b - a).map(([, story]) => story);
}

const isFiltered = () => choice.search.trim() || choice.group !== null || choice.zoom;

/** Until the reader asks for more or for others, a finished run's slight stories get no lane. */
function worthALane(stories) {
  if (isLive() || isFiltered() || choice.lanes > setup.lanes) return stories;
  const least = SLIGHT * stories[0].importance;
  return stories.filter((story, rank) => rank < LEAST_LANES || story.importance >= least);
}

const shownTotals = () => (choice.group === null ? data.totals : data.group_totals[choice.group] ?? []);
const totalsName = () => (choice.group === null ? "All posts" : ["All posts of ", isolated(choice.group || "no group")]);

/** With `keepLanes`, the lanes stay where they are, and new stories take what room is left below. */
function drawProgression(keepLanes = false) {
  if (!choice.zoom) data.axis = data.wholeAxis;
  const results = searched();
  const matching = candidates(results);
  let stories = leading(worthALane(matching), choice.lanes, matching.filter(({ id }) => id === choice.story));
  if (keepLanes) stories = [...new Set([...storiesOf(frame.stories.map(({ id }) => id)), ...stories])].slice(0, choice.lanes);
  const width = byId("plot").clientWidth;
  const narrow = width < 640;
  const laneHeight = keepLanes ? frame.laneHeight
    : narrow ? 50 : Math.max(32, Math.min(52, Math.floor(600 / stories.length)));
  const lift = narrow ? 0.2 : 0; // on a phone, a lane's name stands above its ribbon
  const top = data.totals.length ? TOTALS.base - TOTALS.height - 0.1 : -0.9;
  const bottom = Math.max(stories.length, 1) - 0.4;
  const left = narrow ? SIDE : Math.min(270, Math.round(width / 4));
  const pixels = width - left - SIDE;
  const [from, to] = choice.zoom?.map(placeOf) ?? wholeRange();
  const range = [from - (to - from) * 0.008, to + (to - from) * 0.008];
  const pixelOf = (y) => AXIS_HEIGHT + (y - top) * laneHeight;
  frame = { stories, left, pixels, range, top, laneHeight, lift, zoom: [from, to] };

  plot("plot", laneTraces(stories, range.map(windowAt), pixels / (to - from), 0.5 - lift), {
    height: pixelOf(bottom),
    margin: { l: left, r: SIDE, t: AXIS_HEIGHT, b: 0 },
    hovermode: false,
    // On a touch screen a drag scrolls the page, and the buttons zoom.
    dragmode: matchMedia("(pointer: coarse)").matches ? false : "zoom",
    xaxis: { range, side: "top", fixedrange: false, ...timeTicks(range, pixels) },
    yaxis: { range: [bottom, top], visible: false },
    ...lullBands(range, pixels),
  });

  byId("chart").classList.toggle("narrow", narrow);
  const row = (y) => `top:${pixelOf(y - 0.5 - lift)}px;height:${laneHeight}px;--labels:${left}px`;
  fill(byId("lanes"),
    data.totals.length > 0 && el("div.lane.totals", { style: row(TOTALS.base - (narrow ? 0.75 : 0.4)) },
      el("span.name", {}, el("span", {}, totalsName()))),
    stories.map((story, lane) =>
      el("div.lane", { "data-key": story.id, style: row(lane), "aria-current": story.id === choice.story },
        el("span.name", {}, groupTag(story.group), storyButton(story, labelOf(story)), el("span.count", {}, number(story.posts))),
        !narrow && laneQuote(story))));
  drawCaption(stories.length, Math.max(matching.length, stories.length), results);
  drawControls();
}

/** A story's headline or telling post, on whichever side of its ribbon has room for it. */
function laneQuote({ headline, telling, start, end }) {
  const { left, pixels, range: [from, to] } = frame;
  const pixelOf = (window) => (pixels * (placeOf(window) - from)) / (to - from);
  const [before, after] = [pixelOf(start - 1), pixels - pixelOf(end)].map((room) => room - QUOTE.gap);
  const room = Math.min(Math.max(before, after), QUOTE.longest);
  if (!(headline || telling) || room < QUOTE.shortest) return null;
  const style = after >= room ? `left:${left + pixels - after}px` : `right:${SIDE + pixels - before}px`;
  const words = headline || telling.text.replace(/^(RT\b|[\s"“.:]|@\w+)+|https?:\S+/g, "");
  return el("span.quote", { style: `${style};max-width:${room}px`, dir: "auto" }, words);
}

function drawCaption(shown, matching, results) {
  const filtered = isFiltered();
  const all = filtered ? matching : data.seen.stories;
  const unkept = data.seen.stories - data.stories.length;
  const unkeptEvents = data.seen.events - data.transitions.length;
  const noun = filtered ? ["matching story", "matching stories"] : ["story", "stories"];
  fill(byId("left-out"), present([
    !all ? "No story matches."
      : shown < all ? `Showing ${shown} of ${counted(all, ...noun)}; ${number(all - shown)} left out.`
        : `Showing ${all > 1 ? "all " : ""}${counted(all, ...noun)}.`,
    all > 0 && results.isPartial && "None has the whole word, so these have words that begin with it.",
    (unkept > 0 || unkeptEvents > 0) && `Only in the run's records${results.query.length ? ", and not searched" : ""}: ${present([
      unkept > 0 && counted(unkept, "small story", "small stories"),
      unkeptEvents > 0 && counted(unkeptEvents, "transition"),
    ]).join(" and ")}.`,
  ]).join(" "));
  fill(byId("elsewhere"), foundElsewhere(results));
  byId("more").hidden = shown >= matching;
}

function drawControls() {
  const chosen = choice.group === null ? [] : [choice.group]; // a live page may have lost its stories
  const groups = [...new Set([...chosen, ...data.stories.map((story) => story.group)])].sort();
  byId("group").hidden = groups.length < 2;
  fill(byId("group"), el("option", {}, "All groups"), groups.map((group) =>
    el("option", { value: group, "data-key": group }, inOption(group || "No group"))));
  byId("group").selectedIndex = groups.indexOf(choice.group) + 1;
  byId("strength").disabled = choice.crisp;
  fill(byId("legend"),
    Object.entries(setup.types).map(([type, { meaning }]) =>
      el("button", { type: "button", "data-type": type, title: meaning,
        "aria-pressed": !choice.hiddenTypes.has(type) }, typeTag(type))),
    el("span.type", {}, el("span.diamond"), "alert"));
}

function typeTag(type) {
  const { dashed } = setup.types[type];
  const glyph = { emerge: "M5,1L14,6L5,11Z", disappear: "M5,2L13,10M13,2L5,10" }[type] ?? "M0,6H18";
  return el("span.type", {},
    svg("svg", { viewBox: "0 0 18 12", "aria-hidden": "true", color: typeColour(type) },
      svg("path", { d: glyph, "stroke-dasharray": dashed ? "3 2" : undefined, class: type })),
    type);
}

/** Zooms to these places on the axis, moved and stretched as needed to stay on it. */
function zoomTo(from, to) {
  const [, whole] = wholeRange();
  const centre = (from + to) / 2;
  const least = placeOf(windowAt(centre) + LEAST_ZOOM / 2) - placeOf(windowAt(centre) - LEAST_ZOOM / 2);
  const length = Math.max(to - from, least);
  const start = Math.max(0, Math.min(centre - length / 2, whole - length));
  choice.zoom = length >= whole - 1e-6 ? null : [start, start + length].map(windowAt);
  drawProgression();
}

function listenToProgression() {
  const on = (id, type, change) => byId(id).addEventListener(type, (event) => {
    change(event.target);
    drawProgression();
  });
  on("search", "input", ({ value }) => {
    choice.search = value;
    if (storiesById.has(choice.story)) drawPosts(storiesById.get(choice.story));
  });
  byId("group").addEventListener("change", ({ target: { value, selectedIndex } }) => {
    choice.group = selectedIndex ? value : null;
    if (inGroup(storiesById.get(choice.story) ?? {})) drawAll();
    else go({});
  });
  on("model", "change", ({ value }) => (choice.crisp = value === "crisp"));
  on("strength", "change", ({ value }) => (choice.strength = value));
  on("more", "click", () => (choice.lanes += setup.lanes));
  on("legend", "click", (target) => {
    const type = target.closest("[data-type]")?.dataset.type;
    if (type && !choice.hiddenTypes.delete(type)) choice.hiddenTypes.add(type);
  });

  // How far each button moves the two ends of the view, in lengths of the view.
  const moves = {
    earlier: [-0.5, -0.5], later: [0.5, 0.5], "zoom-in": [0.25, -0.25], "zoom-out": [-0.5, 0.5],
  };
  for (const [id, [left, right]] of Object.entries(moves)) {
    byId(id).addEventListener("click", () => {
      const [from, to] = frame.zoom;
      zoomTo(from + left * (to - from), to + right * (to - from));
    });
  }
  on("zoom-all", "click", () => (choice.zoom = null));

  const chart = byId("plot");
  chart.on("plotly_relayout", (change) => {
    if ("xaxis.range[0]" in change) zoomTo(change["xaxis.range[0]"], change["xaxis.range[1]"]);
  });
  chart.addEventListener("pointermove", showTooltip);
  chart.addEventListener("pointerleave", () => (byId("tooltip").hidden = true));
  chart.addEventListener("click", (event) => {
    const { story } = pointedAt(event);
    if (story) go({ story: story.id });
  });
}
