// Posts and headlines, wherever they are shown, and the list of a story's posts.

const POST_ORDERS = {
  earliest: (a, b) => Date.parse(a.created_at) - Date.parse(b.created_at),
  newest: (a, b) => POST_ORDERS.earliest(b, a),
  spread: (a, b) => (b.copies ?? 0) - (a.copies ?? 0) || POST_ORDERS.earliest(a, b),
};

const isWebLink = (url) => /^https?:\/\/\S+$/i.test(url ?? "");
const webLink = (url, text) =>
  el("a", { href: url, target: "_blank", rel: "noopener noreferrer" }, text);

function postText(text) {
  const parts = text.split(/(https?:\/\/[\w\-./?=&%#~+:@]*[\w/])(?![\w\-./?=&%#~+:@]*…)/i);
  return el("p", { dir: "auto" }, parts.map((part, at) => (at % 2 ? webLink(part, part) : part)));
}

function quotedPost({ id, removed_with: others = [], text, author, url, created_at: created, copies }, key) {
  const time = moment(Date.parse(created));
  return el("blockquote", { "data-key": key, ...takenFrom([id, ...others]) },
    postText(text),
    el("footer", {},
      author && [isolated(author), " · "],
      isWebLink(url) ? webLink(url, time) : time,
      copies > 0 && ` · ${counted(copies, "copy", "copies")}`));
}

const quotedPosts = (posts) => posts.map((post) => quotedPost(post, post.id));

/** The headline of a story, an alert or a window. Without one, its label stands in. */
const headlineOf = ({ headline, headline_from: ids, label }) => el("bdi", takenFrom(ids), headline || label);

/** One of an alert's posts, other than the one that its headline already quotes. */
const furtherPost = ({ examples, headline_from: ids = [] }) =>
  quotedPosts(examples.filter(({ id }) => !ids.includes(id)).slice(0, 1));

function drawPosts(story) {
  const { query } = searched();
  const matching = story.quotes.filter((post) => query.length && holds(searchable(postTexts([post])), query));
  const posts = matching.length ? matching : story.quotes;
  const copies = sum(story.quotes.map((post) => post.copies ?? 0));
  const kept = counted(story.quotes.length, "distinct post");
  fill(byId("posts-note"), matching.length ? `${matching.length} of the ${kept} here match the search.`
    : `${kept}${story.quotes.length + copies < story.posts ? `: a sample of its ${number(story.posts)}` : ""}.`);
  fill(byId("story-posts"), quotedPosts(posts.toSorted(POST_ORDERS[byId("post-order").value])));
}
