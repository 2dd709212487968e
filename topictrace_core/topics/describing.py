"""A window's topics as records that people can read."""

from collections.abc import Collection

import numpy as np
from msgspec import Struct, field

from topictrace_core.posts import Post, iso_time
from topictrace_core.records import Example, Span, Subtopic, Topic, record_id
from topictrace_core.sparse import Sparse
from topictrace_core.spelling import Speller
from topictrace_core.topics.clustering import Clustering
from topictrace_core.topics.found import Found
from topictrace_core.topics.profiles import tally
from topictrace_core.topics.scene import Scene

LABEL_TERMS = 3
EXAMPLES = 3
TELLING_LENGTH = (2, 9, 16, 40), (0.3, 1, 1, 0.4)  # terms, and their merit: a sentence, not a list
SUBTOPICS, SUBTOPIC_TERMS = 12, 6
FEW_TEXTS = 4  # too few to rename a topic


class Describer(Struct):
    speller: Speller = field(default_factory=Speller)
    labels: dict[str, list[str]] = field(default_factory=dict)  # of the window before

    def describe(
        self,
        scene: Scene,
        clustering: Clustering,
        topics: Found,
        span: Span,
        deleted: Collection[str],
    ) -> list[Topic]:
        count = len(topics.identities)
        posts = topics.evidence.posts.tolist()
        texts = tally(topics.topic_of, count).tolist()
        words = self._words(scene, topics.terms)
        subtopics = self._subtopics(scene, clustering, topics)
        examples = _examples(scene, topics, deleted)
        records, labels = [], {}
        for number, identity in enumerate(topics.identities):
            label, earlier = _label(words[number]), self.labels.get(identity.id)
            if earlier and (texts[number] <= FEW_TEXTS or set(earlier) == set(label)):
                label = earlier
            labels[identity.id] = label
            records.append(
                Topic(
                    record_id(span.group, span.start, identity.id),
                    span.start,
                    span.end,
                    identity.id,
                    ", ".join(label),
                    words[number],
                    [*topics.weights[number].values()],
                    posts[number],
                    subtopics[number],
                    identity.since,
                    identity.parents,
                    examples[number],
                    span.group,
                )
            )
        self.labels = labels
        return records

    def _words(self, scene: Scene, rows: Sparse) -> list[list[str]]:
        words = self.speller.spell(
            scene.batch, scene.keys[rows.columns], scene.holders[rows.columns]
        )
        return rows.cut(words)

    def _subtopics(
        self, scene: Scene, clustering: Clustering, topics: Found
    ) -> list[list[Subtopic]]:
        """The clusters that gave a topic most of their texts."""
        count, clusters, seeds = len(topics.identities), clustering.terms, clustering.seeds
        by_text = Sparse.of_labels(seeds, scene.copies, clusters.height)
        posts = by_text.summed(topics.topic_of, count)
        texts = by_text.with_values(np.ones(len(by_text.values))).summed(topics.topic_of, count)
        most = 2 * texts.values > np.maximum(tally(seeds, clusters.height), 2)[texts.columns]
        shown = posts.only(most).largest(np.full(count, SUBTOPICS))
        terms = clusters.take(shown.columns.astype(np.int64))
        words = self._words(scene, terms.largest(np.full(terms.height, SUBTOPIC_TERMS)))
        return shown.cut([*map(Subtopic, words, shown.values.astype(int).tolist())])


def _label(words: list[str]) -> list[str]:
    """The first words that do not repeat each other. A full name replaces a word of it."""
    chosen: dict[str, str] = {}
    for word in words:
        bare = word.casefold().replace(" ", "").lstrip("#@")
        if not any(_within(bare, other) for other in chosen):
            parts = [other for other in chosen if _within(other, bare)]
            if not parts or " " in word:
                chosen = {key: kept for key, kept in chosen.items() if key not in parts}
                chosen[bare] = word
        if len(chosen) == LABEL_TERMS:
            break
    return [*chosen.values()]


def _within(part: str, whole: str) -> bool:
    return whole.startswith(part) or whole.endswith(part)


def _examples(scene: Scene, topics: Found, deleted: Collection[str]) -> list[list[Example]]:
    """The most repeated posts that hold the most of their topic's terms, by different authors."""
    count, posts = len(topics.identities), scene.batch.posts
    nearest, scores = scene.texts.best_of_product(topics.terms.transposed(), np.zeros(count), 1)
    merit = np.where(nearest == topics.topic_of, scores, 0).clip(1e-3) * scene.copies**0.2
    merit *= np.interp(scene.texts.sizes, *TELLING_LENGTH)
    merit[~topics.evidence.voiced] /= 1000
    if deleted:
        merit[[posts[first].id in deleted for first in scene.first_posts.tolist()]] = 0
    best = Sparse.of_labels(topics.topic_of, merit, count).transposed()
    best = best.largest(np.full(count, EXAMPLES + 2))
    shortlists = best.cut([posts[first] for first in scene.first_posts[best.columns].tolist()])
    return [
        [Example(p.id, p.text, iso_time(p.created), p.author, p.url) for p in shown[:EXAMPLES]]
        for shown in (sorted(shortlist, key=_is_reply) for shortlist in shortlists)
    ]


def _is_reply(post: Post) -> bool:
    return post.text.startswith("@")
