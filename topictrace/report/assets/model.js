// The data (a View of view.py), and what the reader has chosen. Choices outlive the data.

const setup = JSON.parse(byId("setup").textContent);
const STRENGTHS = Object.keys(setup.strengths);

const choice = {
  story: null, // a topic's id
  opened: false, // whether the reader chose that story
  alert: null, // the id of the alert by which the reader came to it
  name: null, // that story's label and headline, as they were when the reader began on it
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
let alertsById;

function load(view) {
  view.wholeAxis = view.axis;
  if (choice.zoom) keepAxis(view);
  data = view;
  alertsById = new Map(view.alerts.map((alert) => [alert.id, alert]));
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
    alert.window = Math.round(windowOf(Date.parse(alert.window_start)));
    alert.stories = storiesOf(alert.topics);
    alert.raised = Date.parse(alert.raised_at);
    // An alert is raised at a story's first few posts, so its size is what the story came to.
    // An update counts for itself, or those of one great story would bury all other alerts.
    alert.size = Math.max(alert.posts, alert.type === "update" ? 0 : sum(alert.stories.map(({ posts }) => posts)));
    for (const story of alert.stories) story.alerts.push(alert);
  }
}

/** Under a zoom, new data only lengthens the axis. Its own lulls would shift what is in view. */
function keepAxis(view) {
  const [[window, place], end] = [data.axis.at(-1), view.axis.at(-1)?.[0]];
  if (end >= window) view.axis = data.axis.with(-1, [end, place + end - window]);
  else choice.zoom = null; // it is another run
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
const labelOf = (story) => (story.id === choice.name?.id ? choice.name : story).label;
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
