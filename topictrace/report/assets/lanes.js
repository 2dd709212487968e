// The progression chart's traces. Lane i is centred on y = i; all posts stand above lane 0.

const TOTALS = { base: -0.85, height: 1.4 };
const MARKS = { emerge: "triangle-right", disappear: "x-thin", reappear: "circle" };
const LEAST_PAUSE = 50; // pixels: marks around shorter pauses would bury the story

/** Many separate lines as one trace, which is far quicker to draw than one trace each. */
function strokes(lines, style) {
  const points = lines.flatMap((line) => [...line, [null, null]]);
  return { x: points.map(([x]) => x), y: points.map(([, y]) => y), mode: "lines", ...style };
}

function marks(points, marker, name) {
  return { x: points.map(([x]) => x), y: points.map(([, y]) => y), mode: "markers", marker, name };
}

const area = (colour, edge) => ({
  fill: "toself",
  fillcolor: cssValue(colour),
  line: { color: cssValue(edge), width: 0.8 },
});

/** Traces from window `start` to `end`. A ribbon reaches up to `thickest` from its lane's centre. */
function laneTraces(stories, [start, end], pixelsPerWindow, thickest) {
  const near = (spans) =>
    pooled(spans.filter(([first, last]) => last >= start - 1 && first <= end + 1), 4 / pixelsPerWindow);
  const steps = Math.max(1, Math.min(10, Math.round(pixelsPerWindow / 4)));
  const peak = largest(stories.flatMap((story) => near(story.volume).map(rate)));
  const ribbons = (story, lane) => outlines(near(story.volume)).map((outline) => {
    const halves = outline.map(([window, posts]) => [window, thickest * Math.sqrt(posts / peak)]);
    const edge = eased(halves, steps).map(([window, half]) => [placeOf(window), half]);
    return [...edge.map(([x, half]) => [x, lane - half]),
      ...edge.toReversed().map(([x, half]) => [x, lane + half])];
  });
  const chosen = (story) => story.id === choice.story;
  const totals = near(shownTotals());
  const most = largest(totals.map(rate));
  return [
    strokes(outlines(totals).map((outline) => eased(outline, steps).map(([window, posts]) =>
      [placeOf(window), TOTALS.base - (TOTALS.height * posts) / most])), area("--totals", "--totals-edge")),
    strokes(stories.flatMap((story, lane) => (chosen(story) ? [] : ribbons(story, lane))),
      area("--ribbon", "--ribbon-edge")),
    strokes(stories.flatMap((story, lane) => (chosen(story) ? ribbons(story, lane) : [])),
      area("--chosen", "--accent")),
    ...transitionTraces(stories, [start, end], pixelsPerWindow),
    alertTrace(stories, 0.64 * thickest),
  ];
}

function transitionTraces(stories, [start, end], pixelsPerWindow) {
  const laneOf = new Map(stories.map((story, lane) => [story, lane]));
  const shown = [...new Set(stories.flatMap((story) => story.transitions))]
    .filter((each) => passes(each) && each.window >= start - 1 && each.window <= end + 1);
  const grouped = Map.groupBy(shown, (each) => `${each.type} ${choice.crisp ? "strong" : each.strength}`);
  const [lines, points] = [[], []];
  for (const [strength, [width, opacity]] of Object.entries(setup.strengths)) {
    for (const [type, { dashed }] of Object.entries(setup.types)) {
      const name = `${type} ${strength}`;
      const transitions = grouped.get(name) ?? [];
      const color = typeColour(type);
      const drawn = transitions.flatMap((each) => links(each, laneOf, pixelsPerWindow));
      if (drawn.length) {
        lines.push(strokes(drawn, { name, opacity, line: { color, width, dash: dashed ? "3px,2px" : "solid" } }));
      }
      const marked = type in MARKS ? transitions.flatMap((each) => ends(each, laneOf, pixelsPerWindow)) : [];
      if (marked.length) {
        const size = type === "emerge" ? 5 + 2 * width : 3 + width;
        const line = { color, width: type === "disappear" ? 0.4 + width / 3 : 0 };
        points.push(marks(marked, { symbol: MARKS[type], color, opacity, size, line }, name));
      }
    }
  }
  return [...lines, ...points];
}

/** A line from each source's last window before the transition to each target. */
function links({ type, window, sources, targets }, laneOf, pixelsPerWindow) {
  const shown = (stories) => stories.filter((story) => laneOf.has(story));
  return shown(sources).flatMap((source) => shown(targets).flatMap((target) => {
    const last = type === "reappear" ? source.volume.findLast(([, end]) => end <= window)?.[1] : window;
    const [from, to] = [placeOf((last ?? window) - 0.5), placeOf(window + 0.5)];
    const [top, bottom] = [laneOf.get(source), laneOf.get(target)];
    // Along a lane, links of a pixel or two would only be speckles.
    if (top === bottom) return pixelsPerWindow < 3 && type !== "reappear" ? [] : [[[from, top], [to, top]]];
    return [eased([[from, top], [to, bottom]], 12)];
  }));
}

/** Where a story begins, comes back or ends. One that only loses some terms gets no mark. */
function ends({ type, window, sources, targets }, laneOf, pixelsPerWindow) {
  const pause = ({ volume }) => {
    const other = type === "disappear" ? volume.find(([, end]) => end > window)?.[0]
      : volume.findLast(([start]) => start < window)?.[1];
    return other === undefined ? Infinity : Math.abs(placeOf(other) - placeOf(window)) * pixelsPerWindow;
  };
  const isMarked = (story) => laneOf.has(story) && (type === "emerge" || pause(story) >= LEAST_PAUSE)
    && !(type === "disappear" && spanAt(story.volume, window));
  return (type === "disappear" ? sources : targets).filter(isMarked).map((story) => [placeOf(window), laneOf.get(story)]);
}

function alertTrace(stories, lift) {
  const points = stories.flatMap((story, lane) =>
    story.alerts.map((alert) => [placeOf(alert.window + 0.5), lane - lift]));
  const line = { color: cssValue("--ink"), width: 1 };
  return marks(points, { symbol: "diamond", size: 7.5, color: cssValue("--alert"), line }, "alerts");
}
