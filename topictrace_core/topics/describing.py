"""Topics in words that people can read: labels, headlines, terms, subtopics and examples."""

from itertools import chain, zip_longest
from typing import NamedTuple

import numpy as np

from topictrace_core.jit import Array
from topictrace_core.posts import Post, iso_time
from topictrace_core.records import Example, Span, Subtopic, Topic, record_id
from topictrace_core.sparse import Item, Sparse, count_by_label
from topictrace_core.spelling import Speller
from topictrace_core.topics.headlines import Candidates, Headline
from topictrace_core.topics.labels import labels
from topictrace_core.topics.sample import Sample

EXAMPLES = 3
CANDIDATES = 16  # posts, of which one gives the headline
EXAMPLE_LENGTH = (2, 9, 16, 40), (0.3, 1, 1, 0.4)  # terms, and their merit: a sentence, not a list
SUBTOPICS, SUBTOPIC_TERMS = 12, 6


class Description(NamedTuple):
    label: str
    terms: list[str]  # weightiest first
    weights: dict[int, float]  # the same terms, by key
    examples: list[Example]
    candidates: Candidates = Candidates()
    held: Headline = Headline()  # the headline so far

    @property
    def headline(self) -> Headline:
        return self.candidates.headline(self.terms, self.weights, self.held)

    def record(
        self,
        span: Span,
        topic: str,
        posts: int,
        subtopics: list[Subtopic],
        since: str,
        parents: list[str],
        earlier_posts: int = 0,
    ) -> Topic:
        headline = self.headline
        return Topic(
            record_id(span.group, span.start, topic),
            span.start,
            span.end,
            topic,
            self.label,
            self.terms,
            [*self.weights.values()],
            posts,
            subtopics,
            since,
            parents,
            self.examples,
            span.group,
            earlier_posts,
            headline.text,
            [*headline.removed_with],
        )


def describe(sample: Sample, topic_of: Array, terms: Sparse, speller: Speller) -> list[Description]:
    """`topic_of` has each text's topic, and `terms` each topic's terms with their weights."""
    keys, weights = sample.keys[terms.columns].tolist(), terms.values.astype(float).round(3)
    by_key = map(dict, terms.cut([*zip(keys, weights.tolist(), strict=True)]))
    words, posts = _spelled(sample, terms, speller), sample.batch.posts
    parts = labels(sample, topic_of, terms, words), words, by_key, _best(sample, topic_of, terms)
    return [
        Description(
            label,
            spelled,
            own,
            _varied([posts[text] for text, _ in best[: 2 * EXAMPLES]]),
            Candidates(sample.batch, best),
        )
        for label, spelled, own, best in zip(*parts, strict=True)
    ]


def describe_subtopics(
    sample: Sample, topic_of: Array, topics: int, cluster_of: Array, terms: Sparse, speller: Speller
) -> list[list[Subtopic]]:
    """Each topic's largest clusters of more than one text. `terms` has those of each cluster."""
    posts = Sparse.of_labels(cluster_of, sample.copies, terms.height).summed(topic_of, topics)
    several = count_by_label(cluster_of, terms.height)[posts.columns] > 1
    shown = posts.only(several).largest(np.full(topics, SUBTOPICS))
    words = _spelled(sample, terms.take(shown.columns.astype(np.int64)), speller)
    sizes = shown.values.astype(int).tolist()
    return shown.cut([Subtopic(w[:SUBTOPIC_TERMS], n) for w, n in zip(words, sizes, strict=True)])


def example_of(post: Post, copies: int = 0) -> Example:
    created_at = iso_time(post.created)
    return Example(
        post.id, post.text, created_at, post.writer, post.url, [*post.removed_with], copies
    )


def in_turn(lists: list[list[Item]]) -> list[Item]:
    """
    >>> in_turn([[1, 2, 3], [10]])
    [1, 10, 2, 3]
    """
    return [item for item in chain(*zip_longest(*lists)) if item is not None]


def _spelled(sample: Sample, rows: Sparse, speller: Speller) -> list[list[str]]:
    keys, frequencies = sample.keys[rows.columns], sample.frequencies[rows.columns]
    return rows.cut(speller.spell(sample.batch, keys, frequencies))


def _best(sample: Sample, topic_of: Array, terms: Sparse) -> list[list[tuple[int, float]]]:
    """The most repeated texts that hold the most of their topic's terms, with their merits."""
    merit = sample.texts.dot_rows(terms, topic_of).clip(1e-3) * sample.copies**0.2
    merit *= np.interp(sample.texts.sizes, *EXAMPLE_LENGTH)
    best = Sparse.of_labels(topic_of, merit, terms.height).transposed()
    best = best.largest(np.full(terms.height, CANDIDATES))
    return best.cut([*zip(best.columns.tolist(), best.values.tolist(), strict=True)])


def _varied(shortlist: list[Post]) -> list[Example]:
    """Given a choice, pass over an author's second post, and a reply, which needs its thread."""
    if len(shortlist) > EXAMPLES:
        firsts = {post.writer or post.id: post for post in reversed(shortlist)}
        shortlist.sort(key=lambda p: (firsts[p.writer or p.id] is not p, p.text.startswith("@")))
    return [example_of(post) for post in shortlist[:EXAMPLES]]
