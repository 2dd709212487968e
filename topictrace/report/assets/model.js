// The data (a View of view.py), and what the reader has chosen. Choices outlive the data.

const setup = JSON.parse(byId("setup").textContent);
const STRENGTHS = Object.keys(setup.strengths);

const choice = {
  story: null, // a topic's id
  opened: false, // whether the reader chose that story
  summary: null, // a summary's id
  allThemes: false,
  search: "",
  group: null,
  crisp: false,
  strength: "medium",
  hiddenTypes: new Set(),
  zoom: null, // two window numbers
  lanes: setup.lanes,
};

let data;
let storiesById;

function load(view) {
  data = view;
  storiesById = new Map(view.stories.map((story) => [story.id, story]));
  for (const story of view.stories) {
    story.start = story.volume[0][0];
    story.end = story.volume.at(-1)[1];
    story.transitions = [];
    story.alerts = [];
  }
  data.transitions = view.transitions.map(transitionOf);
  for (const transition of data.transitions) {
    for (const story of new Set([...transition.sources, ...transition.targets])) {
      story.transitions.push(transition);
    }
  }
  for (const alert of view.alerts) {
    alert.window = Date.parse(alert.window_start) / view.window;
    alert.stories = storiesOf(alert.topics);
    alert.raised = Date.parse(alert.raised_at);
    // An alert is raised at a story's first few posts, so its size is what the story came to.
    alert.size = Math.max(alert.posts, alert.stories.reduce((sum, story) => sum + story.posts, 0));
    for (const story of alert.stories) story.alerts.push(alert);
  }
}

function transitionOf([type, window, sources, targets, others, x, membership, strength, crisp]) {
  const stories = (places) => places.map((place) => data.stories[place]);
  return {
    type, window, others, x, membership, strength, crisp,
    sources: stories(sources),
    targets: stories(targets),
  };
}

const storiesOf = (ids) => ids.map((id) => storiesById.get(id)).filter(Boolean);
const timeOf = (window) => window * data.window;
const runStart = () => timeOf(data.axis[0][0]);
const runEnd = () => timeOf(data.axis.at(-1)[0]);
const rate = ([start, end, posts]) => posts / (end - start);
const spanAt = (spans, window) => spans.find(([start, end]) => start <= window && window < end);
const isLive = () => setup.version !== null;
const strongestFirst = (a, b) =>
  STRENGTHS.indexOf(b.strength) - STRENGTHS.indexOf(a.strength) || b.x - a.x;

const isRunning = (story) => story.end >= data.axis.at(-1)[0];

/** The first stories in lane order. A live page keeps half of the places for the busiest now. */
function leading(stories, places, pinned = []) {
  const busiestNow = (a, b) => rate(b.volume.at(-1)) - rate(a.volume.at(-1));
  const running = isLive() ? stories.filter(isRunning).sort(busiestNow).slice(0, places / 2) : [];
  return [...new Set([...pinned, ...running, ...stories])].slice(0, places).sort((a, b) => a.lane - b.lane);
}

/** Whether the reader's filters let a transition through. A crisp one has no grade to filter by. */
function passes(transition) {
  if (choice.hiddenTypes.has(transition.type)) return false;
  if (choice.crisp) return transition.crisp;
  return STRENGTHS.indexOf(transition.strength) >= STRENGTHS.indexOf(choice.strength);
}

const folded = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();

function matches(story) {
  if (choice.group !== null && story.group !== choice.group) return false;
  const words = folded(choice.search).split(/[\s#,]+/).filter(Boolean);
  if (!words.length) return true;
  story.text ??= folded([story.label, ...story.terms, ...story.other_terms].join(" "));
  return words.every((word) => story.text.includes(word));
}

/** The story's terms in the kept window that is nearest to this one. */
function termsNear(story, window) {
  const distance = ([at]) => Math.abs(at - window);
  return story.samples.reduce((a, b) => (distance(b) < distance(a) ? b : a))[1];
}
