// "What is this story?"

const TERM_ROWS = 12;
const TERM_COLUMNS = 13;

const isStoryBeingRead = () => choice.opened || inSight(byId("story")) || holdsSelection(byId("story"));

/** Until the reader takes one up, the story on show is the one that matters most. */
function settleStory() {
  const isOnShow = storiesById.has(choice.story) && inGroup(storiesById.get(choice.story));
  if (!choice.opened && !(isOnShow && isStoryBeingRead())) {
    Object.assign(choice, { story: data.stories.find(inGroup)?.id ?? null, name: null });
  }
  const story = storiesById.get(choice.story);
  if (story) choice.name ??= { id: story.id, label: story.label, headline: story.headline, headline_from: story.headline_from };
}

function drawStory() {
  const story = storiesById.get(choice.story);
  byId("story-parts").hidden = !story;
  drawAlert();
  fill(byId("story-head"), story ? storyHead(story) : el("p.absent", {}, whyAbsent()));
  if (!story) {
    for (const id of ["developments", "story-posts"]) byId(id).replaceChildren(); // they may be deleted
    return;
  }
  drawDevelopments(story);
  drawPosts(story);
  drawStoryVolume(story);
  const columns = evenly(story.samples, TERM_COLUMNS);
  fill(byId("terms-title"), "Terms over time",
    el("span.quiet", {}, ` · the main ones${columns.length < story.windows ? `, in ${columns.length} of its ${number(story.windows)} windows` : ""}`));
  fill(byId("story-terms"), termsOverTime(columns, story.volume));
  fill(byId("story-subtopics"), story.subtopics.length > 1 && [
    el("h4", {}, "Subtopics at its peak", story.subtopics.length < story.all_subtopics
      && el("span.quiet", {}, ` · ${story.subtopics.length} of ${story.all_subtopics}`)),
    table([], story.subtopics.map(({ terms, posts }) => [termList(terms), posts])),
  ]);
  drawLineage(story);
  drawHistory(story);
}

function whyAbsent() {
  const alert = data.alerts.find(({ topics }) => topics.includes(choice.story));
  if (alert && !(alert.window < data.axis.at(-1)?.[0])) {
    return `Its chart and further posts come when its window closes, at ${moment(Date.parse(alert.window_end))}.`;
  }
  return choice.story && ["The story ", isolated(choice.name?.label ?? choice.story), " is not on this page. ",
    data.stories.length < data.seen.stories
      ? "It may be one of the small ones that are only in the run's records." : "It may be from another run."];
}

function storyHead(story) {
  const [peakWindow, peakPosts] = story.peak;
  const { name } = choice;
  const [merge] = merges(story, "sources").filter(({ window }) => window >= story.end - 1);
  return [
    choice.alert && el("p.kicker", { "data-key": "kicker" }, "The whole story"),
    el("h3", {}, headlineOf(name), groupTag(story.group)),
    el("p.quiet", {}, name.headline && [isolated(name.label), " · "], [
      period(timeOf(story.since), timeOf(story.end)),
      counted(story.posts, "post") + (story.since < story.start ? ` since ${moment(timeOf(story.start))}` : ""),
      `peak of ${number(peakPosts)} on ${moment(timeOf(peakWindow))}`,
    ].join(" · ")),
    (name.headline || name.label) !== (story.headline || story.label)
      && el("p.since", { "data-key": "renamed" }, "Now: ", headlineOf(story)),
    merge && el("p.since", { "data-key": "merged" }, "It goes on in ",
      someOf(others(merge.targets, story).map((each) => storyButton(each, headlineOf(each))), 3, "; ")),
  ];
}

/** At most `most` items, evenly spaced from the first to the last. */
const evenly = (items, most) => (items.length <= most ? items
  : Array.from({ length: most }, (_, at) => items[Math.round((at * (items.length - 1)) / (most - 1))]));

function drawStoryVolume(story) {
  const spare = Math.max(0, 8 - (story.end - story.start)) / 2;
  const range = [placeOf(story.start) - spare, placeOf(story.end) + spare];
  const pixels = byId("story-volume").clientWidth - 44 - SIDE;
  const volume = pooled(story.volume, (range[1] - range[0]) / 60);
  plot("story-volume", [{
    type: "bar",
    x: volume.map(([start]) => placeOf(start)),
    width: volume.map(([start, end]) => (placeOf(end) - placeOf(start)) * 0.88),
    offset: 0,
    y: volume.map(rate),
    hovertext: volume.map(([start, end, posts]) =>
      `${period(timeOf(start), timeOf(end))}: ${counted(posts, "post")}`),
    hoverinfo: "text",
    marker: { color: cssValue("--accent") },
  }], {
    height: 170,
    margin: { l: 44, r: SIDE, t: AXIS_HEIGHT, b: 8 },
    xaxis: { range, side: "top", showgrid: true, ...timeTicks(range, pixels) },
    yaxis: { rangemode: "tozero", nticks: 4 },
    ...lullBands(range, pixels),
  });
}

/** A grid of the story's main terms in its kept windows, those that came first on top. */
function termsOverTime(samples, volume) {
  const weights = new Map();
  const heft = new Map();
  // A window has its own spelling of a term: "Market" in one is "market" in the next.
  const plain = (term) => term.replace(/^#/, "").toLowerCase();
  const spellings = Map.groupBy(samples.flatMap(([, terms]) => terms), plain);
  samples.forEach(([window, terms, termWeights], column) => terms.forEach((spelling, at) => {
    const [term] = spellings.get(plain(spelling));
    if (!weights.has(term)) weights.set(term, samples.map(() => 0));
    weights.get(term)[column] ||= termWeights[at];
    heft.set(term, (heft.get(term) ?? 0) + termWeights[at] * Math.sqrt(rate(spanAt(volume, window))));
  }));
  const main = new Set([...heft.keys()].sort((a, b) => heft.get(b) - heft.get(a)).slice(0, TERM_ROWS));
  const times = samples.map(([window]) => timeOf(window));
  return el("table.heat", {},
    el("thead", {}, el("tr", {}, el("td"), times.map((time, at) =>
      el("th", { scope: "col" }, el("b", {}, (!at || day(time) !== day(times[at - 1])) && day(time)), clock(time))))),
    el("tbody", {}, [...weights].filter(([term]) => main.has(term)).map(([term, row]) =>
      el("tr", {}, el("th", { scope: "row" }, isolated(term)), row.map((weight) =>
        el("td", { style: `--weight:${weight}%`, title: weight ? `${weight}% of the top term's weight` : undefined }))))));
}
