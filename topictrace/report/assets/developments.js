// Catching up: the alert that the reader came for, and a story's developments in time order.

const isFirm = (transition) => transition.strength !== "weak" || transition.crisp;
const others = (stories, story) => stories.filter((each) => each !== story);

/** The story's firm merges in which it is on this `side`, and another story is on the other. */
const merges = (story, side) => story.transitions.filter((each) => each.type === "merge" && isFirm(each)
  && each[side].includes(story) && others(each[side === "sources" ? "targets" : "sources"], story).length);

function drawAlert() {
  const alert = alertsById.get(choice.alert);
  byId("story-alert").hidden = !choice.alert;
  fill(byId("story-alert"), alert ? [
    el("p.kicker", {}, alertTag(alert), `${moment(alert.raised)} ${zone.name}`, ownTime(alert.raised), groupTag(alert.group)),
    el("h3", {}, headlineOf(alert)),
    el("p.quiet", {}, alert.headline && [isolated(alert.label), " · "], evidence(alert)),
    alert.type === "split" && splitOf(alert),
    el("div.posts", {}, quotedPosts(alert.examples)),
  ] : choice.alert && el("p", {}, "The alert ", isolated(choice.alert), " is not on this page. ",
    data.alerts.length < data.seen.alerts
      ? `It has ${data.alerts.length} of the run's ${number(data.seen.alerts)}, and the run's records have all.`
      : "It may be from another run."));
}

/** A split's parent and branches. Until its window closes, the parent is the branch that is older. */
function splitOf(alert) {
  const labels = alert.label.split(" / ");
  const parents = data.parents[alert.event]
    ?? alert.stories.filter((story) => story.since < alert.window).map(({ id }) => id);
  const link = (id, label) => el("li", {}, storiesById.has(id) ? storyButton(storiesById.get(id), label)
    : isolated(label ?? "A story with no record on this page"));
  return el("div.split-of", {},
    el("div", {}, el("h4", {}, "Split from"), el("ul", {}, (parents.length ? parents : [null]).map((id) => link(id)))),
    el("div", {}, el("h4", {}, "Into"), el("ul", {}, alert.topics.map((id, at) => link(id, labels[at])))));
}

function alertDevelopment(alert, story) {
  return [alert.raised, el("li", { "data-key": alert.id, "aria-current": alert.id === choice.alert },
    el("p.kicker", {}, moment(alert.raised), alertTag(alert)),
    el("h5", {}, alertButton(alert, headlineOf(alert), story)),
    el("p.quiet", {}, evidence(alert), !alert.stories.includes(story) && " · of a story that merged into this one"))];
}

function windowDevelopment(said, story) {
  const { window } = said;
  const name = window === story.since ? "First seen" : window === story.peak[0] ? "Peak"
    : window < story.peak[0] ? "First on this page" : isRunning(story) ? "Latest" : "Last seen";
  return [timeOf(window), el("li", { "data-key": window },
    el("p.kicker", {}, windowPeriod(window), el("span.alert-tag.plain", {}, name)),
    el("h5", {}, headlineOf(said)),
    quotedPosts(said.examples))];
}

/** What a merge or a split with other stories meant for this one, if anything. */
function turnDevelopment({ type, window, sources, targets }, story) {
  const [from, to] = [others(sources, story), others(targets, story)];
  const [words, stories] = type === "merge"
    ? (targets.includes(story) ? ["Took in", from] : ["Merged into", to])
    : (sources.includes(story) ? ["Branched into", to] : ["Split from", from]);
  return stories.length > 0 && [timeOf(window + 1) - 1, el("li.turn", { "data-key": `${window} ${words} ${stories[0].id}` },
    el("p.kicker", {}, windowPeriod(window)),
    el("p", {}, `${words} `, someOf(stories.map((each) => storyButton(each)), 3, "; ")))];
}

function drawDevelopments(story) {
  const takenIn = merges(story, "targets").flatMap(({ sources, window }) =>
    sources.flatMap((source) => source.alerts.filter((alert) => alert.window <= window)));
  const alerts = [...new Set([...story.alerts, ...takenIn])];
  const told = new Set(alerts.map(({ headline }) => headline));
  const moments = story.moments.filter(({ window, headline }) => {
    const isTold = story.alerts.some((alert) => alert.window === window) || (headline && told.has(headline));
    told.add(headline);
    return !isTold;
  });
  const turns = story.transitions.filter((each) => ["merge", "split"].includes(each.type) && isFirm(each));
  const entries = [
    ...moments.map((said) => windowDevelopment(said, story)),
    ...turns.map((turn) => turnDevelopment(turn, story)),
    ...alerts.map((alert) => alertDevelopment(alert, story)),
  ].filter(Boolean).sort(([a], [b]) => a - b);
  const missing = story.all_alerts - story.alerts.length;
  fill(byId("developments"), entries.map(([, entry]) => entry));
  fill(byId("developments-note"), `${counted(entries.length, "development")}, earliest first.`,
    missing > 0 && ` Only in the run's records: ${counted(missing, "alert")}.`);
}
