// "What are the themes?": one summary at a time.

const FIRST_THEMES = 8;
const LEAST_COVER = 0.1; // of a theme's posts: a smaller story does not stand for it

/** Posts that have no times are all put at the start of 1970. */
const isDated = (summary) => Date.parse(summary.window_start) !== 0;

const summaryPeriod = (summary) =>
  (isDated(summary) ? period(Date.parse(summary.window_start), Date.parse(summary.window_end)) : "Undated posts");

function drawThemes() {
  const { summaries } = data;
  byId("summary-body").hidden = !summaries.length;
  byId("summary").hidden = summaries.length < 2;
  if (!summaries.length) {
    fill(byId("summary-note"), data.run.finished ? "This run has no summaries." : "No summary is ready yet.");
    return;
  }
  const summary = chosenSummary();
  fill(byId("summary"), summaries.map((each) => el("option", { value: each.id, "data-key": each.id },
    present([summaryPeriod(each), each.group && inOption(each.group), counted(each.posts, "post")]).join(" · "))));
  byId("summary").value = summary.id;
  fill(byId("summary-note"), present([
    `${summary.topics.length ? counted(summary.topics.length, "theme") : "No theme"} in ${counted(summary.posts, "post")}${isDated(summary) ? ` of ${summaryPeriod(summary)}` : ""}.`,
    summary.topics.length > 0 && "Each has the post that holds the most of its terms.",
    summaries.length < data.seen.summaries
      && `The page has the ${summaries.length} biggest and latest of ${number(data.seen.summaries)} summaries.`,
  ]).join(" "));

  const biggest = (items) =>
    items.toSorted((a, b) => b.posts - a.posts).slice(0, choice.allThemes ? Infinity : FIRST_THEMES);
  const topics = biggest(summary.topics);
  fill(byId("theme-list"), topics.map((topic, at) => themeItem(topic, topics[0].posts, `${summary.id} ${at}`)));
  byId("clouds-title").hidden = !summary.clusters.length;
  fill(byId("clouds"), biggest(summary.clusters).map(({ posts, counts }, at) =>
    el("figure.card", { "data-key": `${summary.id} cloud ${at}` },
      wordCloud(counts), el("figcaption.quiet", {}, counted(posts, "post")))));
  byId("all-themes").hidden = Math.max(summary.topics.length, summary.clusters.length) <= FIRST_THEMES;
  fill(byId("all-themes"), choice.allThemes ? `Show the ${FIRST_THEMES} biggest`
    : `Show all ${counted(summary.topics.length, "theme")} and ${counted(summary.clusters.length, "cluster")}`);
  drawEigenvalues(summary);
  drawRemoved(summary);
}

/** The reader's choice, else the biggest. A live page moves on to the latest when out of sight. */
function chosenSummary() {
  const withId = (id) => data.summaries.find((summary) => summary.id === id);
  const beingRead = inSight(byId("themes")) && withId(byId("summary").value);
  const kept = ({ retained, duplicates, noise }) => retained - duplicates - noise;
  return withId(choice.summary) || beingRead
    || (isLive() ? data.summaries.at(-1) : data.summaries.reduce((a, b) => (kept(b) > kept(a) ? b : a)));
}

function themeItem({ terms, sentence, post, removed_with: removers = [], posts, traced }, most, key) {
  const stories = storiesOf(traced).filter((story) => story.posts >= LEAST_COVER * posts);
  const missing = traced.length - storiesOf(traced).length;
  return el("li.card", { "data-key": key },
    el("h3", {}, terms.slice(0, 3).map((term, at) => [at > 0 && ", ", isolated(term)])),
    el("p.quiet", {}, terms.slice(3, 10).map((term, at) => [at > 0 && ", ", isolated(term)])),
    el("div.volume", {},
      el("span.meter", { style: `--value:${(100 * posts) / (most || 1)}%` }), el("span", {}, counted(posts, "post"))),
    sentence && el("blockquote", takenFrom([post, ...removers]), postText(sentence)),
    stories.length > 0 && el("p.covers", {}, "Traced as ", someOf(stories.map((story) => storyButton(story)), 3, "; ")),
    missing > 0 && el("p.covers", {}, `It takes in ${counted(missing, "small story", "small stories")} not on this page.`));
}

function drawEigenvalues({ eigenvalues, k, topics }) {
  const empty = k - topics.length;
  fill(byId("eigen-title"), empty > 0
    ? `Themes sought: k = ${k}, of which ${topics.length ? empty : "all"} came out with no post`
    : `Number of themes: k = ${k}`);
  byId("eigenvalues").hidden = !eigenvalues.length;
  fill(byId("eigen-note"), eigenvalues.length
    ? "The smallest eigenvalues of the consensus Laplacian. A gap after the kth suggests k themes."
    : "There were too few posts for eigenvalues.");
  if (!eigenvalues.length) return;
  plot("eigenvalues", [{
    x: eigenvalues.map((_, at) => at + 1),
    y: eigenvalues,
    mode: "markers",
    cliponaxis: false,
    marker: { size: 6, color: eigenvalues.map((_, at) => cssValue(at < k ? "--accent" : "--totals-edge")) },
    hovertemplate: "eigenvalue %{x}: %{y:.3g}<extra></extra>",
  }], {
    height: 190,
    margin: { l: 44, r: 8, t: 8, b: 24 },
    xaxis: { showgrid: false, range: [0, Math.max(eigenvalues.length, k, 8) + 1] },
    yaxis: { nticks: 5, rangemode: "tozero" },
    shapes: [{ type: "line", x0: k + 0.5, x1: k + 0.5, yref: "paper", y0: 0, y1: 1,
      line: { color: cssValue("--ink"), width: 1, dash: "dot" } }],
    annotations: [{ x: k + 0.5, xanchor: "left", yref: "paper", y: 0.04, text: `k = ${k}`,
      showarrow: false, font: { color: cssValue("--ink") } }],
  });
}

function drawRemoved({ posts, retained, sampled, duplicates, noise }) {
  fill(byId("removed"),
    shares([
      ["Kept for the themes", retained - duplicates - noise, "good"],
      ["Copies and reposts", duplicates, "neutral"],
      ["Noise", noise, "warn"],
    ], retained),
    sampled && el("p.quiet", {}, `From a sample of ${number(retained)} of the ${counted(posts, "post")}.`));
}
