// Search: whole words and quoted phrases, in all that the page has of a story.

// Where words are not parted by spaces, each character is a word and a query is a phrase of them.
const UNSPACED = /[\p{scx=Han}\p{scx=Hira}\p{scx=Kana}\p{sc=Hang}\p{sc=Thai}\p{sc=Laoo}\p{sc=Khmr}\p{sc=Mymr}]/gu;

/** " the words of a text ", without case, accents, punctuation or links. */
function wordsOf(text) {
  const plain = text.replace(/https?:\/\/\S+/g, " ").normalize("NFKD").replace(/\p{M}/gu, "").normalize().toLowerCase();
  const words = plain.replace(/[^\p{L}\p{N}\p{ExtPict}]+/gu, " ").replace(UNSPACED, " $& ")
    .replace(/\p{ExtPict}/gu, " $& ");
  return ` ${words.trim().replace(/ +/g, " ")} `;
}

const searchable = (texts) => present(texts).map(wordsOf).join("|");

/** What must all be found. If the reader `isTyping`, the last word may be the start of one. */
function queryOf(search, isTyping) {
  const parts = search.match(/["“”][^"“”]*["“”]?|[^\s,"“”]+/g) ?? [];
  const wanted = parts.map(wordsOf).filter((words) => words.trim());
  if (isTyping && wanted.length && !/["“”\s]$/.test(search)) wanted.push(wanted.pop().trimEnd());
  return wanted;
}

const holds = (text, query) => query.every((words) => text.includes(words));
const postTexts = (posts) => posts.map(({ text, author }) => [text, author]);
const alertTexts = (alert) => [alert.headline, alert.label, alert.terms, postTexts(alert.examples)];

const namesOf = (story) => (story.names ??= searchable([
  story.label, story.headline, story.group, story.terms, story.other_terms,
  story.samples.map(([, terms]) => terms), story.subtopics.map(({ terms }) => terms),
  [...story.moments, ...story.alerts].map(({ headline, label }) => [headline, label]),
]));

const textOf = (story) => (story.text ??= namesOf(story) + searchable([
  postTexts(present([story.quotes, story.telling, story.moments.map(({ examples }) => examples)])),
  story.alerts.map(alertTexts),
]));

const textOfSummary = (summary) => (summary.text ??= searchable([
  summary.topics.map(({ terms, sentence }) => [terms, sentence]),
  summary.clusters.map(({ counts }) => Object.keys(counts)),
]));

const inGroup = ({ group = "" }) => choice.group === null || group === choice.group;

function found(query) {
  const stories = data.stories.filter((story) => inGroup(story) && (!query.length || holds(textOf(story), query)));
  if (!query.length) return { query, stories, alerts: [], summaries: [] };
  const isNamed = (story) => holds(namesOf(story), query);
  return {
    query,
    stories: [...stories.filter(isNamed), ...stories.filter((story) => !isNamed(story))],
    alerts: data.alerts.filter((alert) =>
      !alert.stories.length && inGroup(alert) && holds(searchable(alertTexts(alert)), query)),
    summaries: data.summaries.filter((summary) => inGroup(summary) && holds(textOfSummary(summary), query)),
  };
}

/** What matches the reader's group and search. A word is taken as unfinished only if nothing has it. */
function searched() {
  const whole = found(queryOf(choice.search, false));
  const isEmpty = !whole.stories.length && !whole.alerts.length && !whole.summaries.length;
  return isEmpty && whole.query.length ? { ...found(queryOf(choice.search, true)), isPartial: true } : whole;
}

/** Matches that have no lane: in summaries, and in alerts whose story has no record yet. */
function foundElsewhere({ alerts, summaries }) {
  const links = [
    ...alerts.map((alert) => alertButton(alert, isolated(alert.label))),
    ...summaries.map((summary) => el("button.story-link", { type: "button", "data-summary": summary.id },
      `themes of ${summaryPeriod(summary)}`)),
  ];
  return links.length > 0 && ["Also in ", someOf(links, 3, "; "), "."];
}
