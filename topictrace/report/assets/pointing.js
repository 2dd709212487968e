// The pointer on the progression chart: what it is over, and its tooltip.

const TOOLTIP_TRANSITIONS = 4;

function pointedAt(event) {
  const box = byId("plot").getBoundingClientRect();
  const across = (event.clientX - box.left - frame.left) / frame.pixels;
  const y = frame.top + (event.clientY - box.top - AXIS_HEIGHT) / frame.laneHeight;
  const window = Math.floor(windowAt(frame.range[0] + across * (frame.range[1] - frame.range[0])));
  const inside = across >= 0 && across <= 1 && y >= frame.top;
  return inside ? { story: frame.stories[Math.round(y + frame.lift)], totals: y + frame.lift < -0.5, window, box } : {};
}

function showTooltip(event) {
  const { story, totals, window, box } = pointedAt(event);
  const span = spanAt(story?.volume ?? (totals ? shownTotals() : []), window);
  const tooltip = byId("tooltip");
  tooltip.hidden = !(story || span) || event.buttons > 0 || event.pointerType === "touch";
  if (tooltip.hidden) return;
  const [start, end, posts] = span ?? [story.since, story.end, story.posts];
  const now = (each) => each.window === window;
  const transitions = (story?.transitions ?? []).filter((each) => now(each) && passes(each)).sort(strongestFirst);
  fill(tooltip,
    el("strong", {}, story ? isolated(labelOf(story)) : totalsName()),
    el("p.quiet", {}, `${period(timeOf(start), timeOf(end))} · ${counted(posts, "post")}`),
    story && [
      termsIn(story, span ? window : story.peak[0], span && end - start === 1),
      story.alerts.filter(now).map((alert) => el("p", {}, alertTag(alert), " ", headlineOf(alert), " · ", evidence(alert))),
      transitions.slice(0, TOOLTIP_TRANSITIONS)
        .map((each) => el("p", {}, typeTag(each.type), ` ${each.strength}, x = ${each.x} `, otherEnds(each, story))),
      transitions.length > TOOLTIP_TRANSITIONS
        && el("p.quiet", {}, `${transitions.length - TOOLTIP_TRANSITIONS} more are in the story's table.`),
    ]);
  const x = event.clientX - box.left;
  tooltip.style.left = `${Math.max(0, x > box.width / 2 ? x - tooltip.offsetWidth - 14 : x + 14)}px`;
  tooltip.style.top = `${event.clientY - box.top + 14}px`;
}
