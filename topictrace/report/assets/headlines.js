// The masthead, and "What happened?"

const HEADLINES = 6;
const ALERT_NAMES = { emerge: "New story", split: "Split", surge: "Surge", update: "Update" };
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
  if (!isLive()) document.title = `${title} · topictrace`;
  const sources = [settings.sources ?? []].flat().map((source) => String(source).split(/[\\/]/).pop());
  fill(byId("source"), present([
    sources.slice(0, 3).join(", ") + (sources.length > 3 ? ` and ${sources.length - 3} more` : ""),
    data.window > 0 && `windows of ${windowLength()}`,
    (data.window > 0 || data.summaries.every(isDated)) && `times in ${zone.name}`,
  ]).join(" · "));
  const lost = counts.topics - data.seen.topics;
  byId("gaps").hidden = lost <= 0;
  fill(byId("gaps"), `The oldest ${percent(lost, counts.topics)} of the run's topics are not on this page,`,
    " so a story's posts count from where the page takes it up.");
  const figure = (value, name) => el("div", {}, el("dt", {}, name), el("dd", {}, value));
  const count = (value, one, many) => figure(number(value), value === 1 ? one : many);
  const { stories, alerts, posts, posts_in_stories: inStories } = data.seen;
  fill(byId("figures"),
    count(counts.accepted, "post", "posts"),
    posts > 0 && lost <= 0 && figure(percent(Math.max(0, posts - inStories), posts, 0), "in no story"),
    data.window > 0 && [count(stories, "story", "stories"), count(alerts, "alert", "alerts")]);
}

/** The stories that matter most, in the order in which they happened. */
function drawHeadlines() {
  const noFeed = !isLive() && !data.alerts.length;
  byId("happened").classList.toggle("no-feed", noFeed);
  fill(byId("headlines"), leading(data.stories, noFeed ? 8 : HEADLINES).map((story) =>
    el("article.card", { "data-key": story.id },
      el("p.kicker", {}, `${moment(timeOf(story.since))} · ${duration(timeOf(story.end) - timeOf(story.since))}`,
        groupTag(story.group),
        el("strong", {}, counted(story.posts, "post"))),
      sparkline(story),
      el("h3", {}, storyButton(story, headlineOf(story))),
      el("p.kicker", {}, isLive() && isRunning(story) && el("span.alert-tag.now", {}, "Now"),
        story.headline && isolated(story.label)),
      latestUpdate(story) || (story.telling && quotedPost(story.telling)))),
  !data.stories.length && el("p.quiet", {}, "Stories appear here when the first window closes."));
}

function latestUpdate(story) {
  const alert = story.alerts.findLast(({ type }) => type === "update");
  return alert && el("div.latest", {},
    el("p.kicker", {}, el("span.alert-tag.update", {}, "Last update"), moment(alert.raised)),
    alertButton(alert, headlineOf(alert), story));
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
  byId("alerts-note").hidden = data.alerts.length >= data.seen.alerts;
}

function alertItem(alert) {
  const [story] = alert.stories;
  return el("li", { "data-key": alert.id },
    el("p.kicker", {}, alertTag(alert), moment(alert.raised), groupTag(alert.group),
      story && sparkline(story, alert.window)),
    el("h4", {}, alertButton(alert, headlineOf(alert))),
    el("p.quiet", {}, alert.headline && [isolated(alert.label), " · "], evidence(alert)),
    furtherPost(alert));
}
