// The masthead, and "What happened?"

const HEADLINES = 6;
const ALERT_NAMES = { emerge: "New story", split: "Split", surge: "Surge" };
const ALERT_ORDERS = {
  earliest: (a, b) => a.raised - b.raised,
  newest: (a, b) => b.raised - a.raised,
  biggest: (a, b) => b.size - a.size,
};

/** A few alerts read as a chronicle. Of many, the earliest are seldom the ones that matter. */
const firstAlertOrder = () => (isLive() ? "newest" : data.alerts.length > 15 ? "biggest" : "earliest");

function drawMasthead() {
  const { counts, settings } = data.run;
  const title = data.axis.length ? period(runStart(), runEnd())
    : data.summaries.length ? summaryPeriod(data.summaries[0]) : "No posts yet";
  fill(byId("period"), title);
  document.title = `${title} · topictrace`;
  const sources = [settings.sources ?? []].flat().map((source) => String(source).split(/[\\/]/).pop());
  fill(byId("source"), present([
    sources.slice(0, 3).join(", ") + (sources.length > 3 ? ` and ${sources.length - 3} more` : ""),
    data.window > 0 && `windows of ${duration(data.window)}`,
    "times in UTC",
  ]).join(" · "));
  const lost = counts.topics - data.seen.topics;
  byId("gaps").hidden = lost <= 0;
  fill(byId("gaps"), `The oldest ${percent(lost, counts.topics)} of the run's topics are not on this page.`);
  const figures = [
    [counts.accepted, "post", "posts"],
    ...(data.window ? [[data.seen.stories, "story", "stories"], [data.seen.alerts, "alert", "alerts"]] : []),
  ];
  fill(byId("figures"), figures.map(([count, one, many]) =>
    el("div", {}, el("dt", {}, count === 1 ? one : many), el("dd", {}, number(count)))));
}

/** The stories that matter most, in the order in which they happened. */
function drawHeadlines() {
  const noFeed = !isLive() && !data.alerts.length;
  byId("happened").classList.toggle("no-feed", noFeed);
  fill(byId("headlines"), leading(data.stories, noFeed ? 8 : HEADLINES).map((story) =>
    el("article.card", { "data-key": story.id },
      el("p.kicker", {}, `${moment(timeOf(story.since))} · ${duration(timeOf(story.end - story.since))}`,
        groupTag(story.group),
        isLive() && isRunning(story) && el("span.alert-tag.emerge", {}, "Now"),
        el("strong", {}, counted(story.posts, "post"))),
      sparkline(story),
      el("h3", {}, storyButton(story)),
      story.examples.length > 0 && quotedPost(story.examples[0]))));
}

const alertTag = (alert) => el(`span.alert-tag.${alert.type}`, {}, ALERT_NAMES[alert.type]);

const evidence = (alert) => present([
  counted(alert.posts, "post"),
  alert.authors > 0 && counted(alert.authors, "author"),
  alert.rise >= 1.5 && `${multiple(alert.rise)}× usual`,
  alert.near_copies && "near-copies of one text",
]).join(" · ");

function drawAlerts() {
  fill(byId("alerts-title"),
    data.alerts.length < data.seen.alerts && `${data.alerts.length} of `, counted(data.seen.alerts, "alert"));
  byId("alert-order").hidden = data.alerts.length < 2;
  const alerts = data.alerts.toSorted(ALERT_ORDERS[byId("alert-order").value]);
  fill(byId("alerts"), alerts.length ? alerts.map(alertItem)
    : el("li.quiet", {}, "No story met the alert rules."));
}

function alertItem(alert) {
  const [story] = alert.stories;
  return el("li", { "data-key": alert.id },
    el("p.kicker", {}, alertTag(alert), moment(alert.raised), groupTag(alert.group)),
    el("div.volume", {},
      el("h4", {}, story ? storyButton(story, alert.label) : isolated(alert.label)),
      story && sparkline(story, alert.window)),
    el("p.quiet", {}, evidence(alert)),
    alert.examples.map(quotedPost));
}
