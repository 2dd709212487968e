// A story's parents and children, with each transition's memberships (the paper's Figure 5).

const RELATIVES = 5; // in full on each side; the others are only named
const HISTORY_ROWS = 300;

function termList(terms, shared = new Set()) {
  return el("ul.terms", {}, terms.map((term) =>
    el(shared.has(term) ? "li.shared" : "li", {}, isolated(term))));
}

/** A story's terms in a window, or else in the nearest that the page has, under that one's own time. */
function termsIn(story, window, isHeaded, shared) {
  const distance = ([at]) => Math.abs(at - window);
  const [at, terms] = story.samples.reduce((a, b) => (distance(b) < distance(a) ? b : a));
  return [!(isHeaded && at === window) && el("p.quiet.terms-of", {}, `Terms of ${windowPeriod(at)}:`),
    termList(terms, shared)];
}

/** The other stories of a transition, in words. */
function otherEnds({ sources, targets, others }, story) {
  const named = (word, stories) => {
    const labels = stories.filter((each) => each !== story).map(({ label }) => isolated(label));
    return labels.length > 0 && [`${word} `, someOf(labels, 3, "; "), " "];
  };
  return [named("from", sources), named("to", targets),
    others > 0 && el("span.quiet", {}, `(with ${counted(others, "small story", "small stories")})`)];
}

function memberships({ type, membership }) {
  return el("span.memberships", { style: `--colour:${typeColour(type)}` }, membership.map((value, at) =>
    el(value ? "span" : "span.none", { style: `--value:${value * 100}%` },
      `${STRENGTHS[at]} ${value.toFixed(2)}`)));
}

/** The stories on one `side` of this one's transitions, each with those of their firmest window. */
function relatives(story, side) {
  const own = side === "sources" ? "targets" : "sources";
  const pairs = story.transitions.filter((each) => each[own].includes(story)).sort(strongestFirst)
    .flatMap((each) => each[side].filter((other) => other !== story).map((other) => [other, each]));
  return [...Map.groupBy(pairs, ([other]) => other)].map(([other, found]) => {
    const transitions = found.map(([, each]) => each);
    return [other, transitions.filter((each) => each.window === transitions[0].window)];
  });
}

function relativeCard(story, other, transitions) {
  const { window } = transitions[0];
  return el("div.relative", { "data-key": other.id, style: `--colour:${typeColour(transitions[0].type)}` },
    el("p.kicker", {}, moment(timeOf(window))),
    el("h5", {}, storyButton(other)),
    termsIn(other, window, true, new Set([...story.terms, ...story.other_terms])),
    transitions.map(graded));
}

const graded = (transition) => el("div.graded", {},
  el("span", {}, typeTag(transition.type), ` x = ${transition.x}`, transition.crisp && " · crisp"),
  memberships(transition));

function drawLineage(story) {
  const column = (title, side, edge, none) => {
    const found = relatives(story, side);
    const unlinked = side === "sources" ? storiesOf(story.parents)
      : data.stories.filter(({ parents }) => parents.includes(story.id));
    const named = [...new Set([...found.map(([other]) => other), ...unlinked])].slice(Math.min(found.length, RELATIVES));
    const missing = story.left_out[side === "sources" ? 0 : 1];
    return el("div", {}, el("h4", {}, title),
      found.slice(0, RELATIVES).map(([other, transitions]) => relativeCard(story, other, transitions)),
      named.length > 0 && el("ul.named", {}, named.map((other) =>
        el("li", { "data-key": other.id }, storyButton(other), el("span.quiet", {}, ` ${counted(other.posts, "post")}`)))),
      missing > 0 && el("p.quiet.named", {},
        `${counted(missing, "more story is", "more stories are")} only in the run's records.`),
      edge ? el("div.relative", { style: `--colour:${typeColour(edge.type)}` },
        el("p.kicker", {}, moment(timeOf(edge.window))), graded(edge))
        : !found.length && !named.length && !missing && el("p.quiet", {}, none));
  };
  // A story that starts slowly emerges again, more strongly, as it grows.
  const [first] = story.transitions.filter(({ type }) => type === "emerge").sort(strongestFirst);
  const last = story.transitions.find(({ type, window }) => type === "disappear" && window === story.end);
  fill(byId("lineage"),
    column("Came from", "sources", first, "No other story."),
    el("div.itself", {}, el("h5", {}, isolated(labelOf(story))), termList(story.terms.slice(0, 12))),
    column("Led to", "targets", last,
      isRunning(story) ? "Still going in the last window." : "No other story."));
}

function drawHistory(story) {
  const details = byId("story-history");
  const transitions = story.transitions.toSorted((a, b) => a.window - b.window || strongestFirst(a, b));
  const latest = transitions.length > HISTORY_ROWS ? `The latest ${HISTORY_ROWS} of its` : "Its";
  fill(details.firstElementChild, `${latest} ${counted(transitions.length, "transition")}, window by window`,
    story.all_transitions > transitions.length
      && ` (${number(story.all_transitions - transitions.length)} more are only in the run's records)`);
  fill(details.lastElementChild, details.open && table(
    ["Window", "Transition", "x", "Memberships", "Crisp", "Stories"],
    transitions.slice(-HISTORY_ROWS).map((each) => [
      moment(timeOf(each.window)), typeTag(each.type), each.x.toFixed(2), memberships(each),
      each.crisp ? "yes" : "no", otherEnds(each, story),
    ])));
}
