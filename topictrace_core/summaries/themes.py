"""What a reader gets of an analysis: topics with their sentences, and word clouds."""

from collections import Counter, defaultdict

import numpy as np
from msgspec.structs import replace

from topictrace_core.batch import Batch, TermKind
from topictrace_core.jit import Array
from topictrace_core.records import SummaryTopic, WordCloud
from topictrace_core.sparse import NONE, Sparse
from topictrace_core.spelling import usual_spellings
from topictrace_core.summaries.analysis import Analysis
from topictrace_core.summaries.documents import Documents
from topictrace_core.summaries.job import SummaryJob
from topictrace_core.summaries.matrices import sums_by, with_values

CLOUD_WORDS = 30
FAINTEST = 0.02  # of a topic's first term: lighter ones are left over from rounding and chance
LINK_SHARE = 0.3  # of a traced topic's posts, or of a summary topic's
LEAST_SHARE = 0.1  # of a summary topic's posts, or a story of three would stand for hundreds


def describe(
    job: SummaryJob, documents: Documents, noise: Array, analysis: Analysis, terms: int
) -> tuple[list[SummaryTopic], Array, list[WordCloud]]:
    """The NMF topics that hold any post, strongest first; each document's place among them, or
    NONE; and the consensus clusters, largest first. The analysis left the `noise` out."""
    holds = with_values(documents.tfidf, np.ones_like(documents.tfidf.data))
    sizes = np.bincount(analysis.clusters)
    commonest = _commonest(sums_by(holds[~noise], analysis.clusters, len(sizes)))
    leading = _leading(analysis.w, terms)
    words = _spell(job.batch, documents.keys[np.concatenate((commonest.columns, leading.columns))])
    cloud_words, topic_words = commonest.cut(words), leading.cut(words[len(commonest.columns) :])

    counts = commonest.cut(commonest.values.astype(np.int64).tolist())
    clouds = [
        WordCloud(size, dict(zip(cloud_words[cluster], counts[cluster], strict=True)))
        for cluster, size in enumerate(sizes.tolist())
    ]

    marks = np.zeros_like(analysis.w)
    marks[leading.columns, leading.rows] = 1
    held, topic_of = holds @ marks, np.empty(len(noise), np.int64)
    fitted = documents.posts[~noise], analysis.h, held[~noise]
    topics, topic_of[~noise] = _topics(job, *fitted, topic_words)
    # Noise has no part in the record, but a post that holds two of a topic's terms is about it.
    topic_of[noise] = _strongest(documents.tfidf[noise] @ analysis.w, held[noise] >= 2)
    places = np.full(len(topic_words) + 1, NONE)  # the last is that of NONE
    places[[*topics]] = np.arange(len(topics))
    return [*topics.values()], places[topic_of], sorted(clouds, key=lambda cloud: -cloud.posts)


def _strongest(strengths: Array, allowed: Array) -> Array:
    """Each post's strongest topic among those allowed to it, or NONE."""
    strengths = np.where(allowed, strengths, 0)
    return np.where(strengths.any(axis=1), strengths.argmax(axis=1), NONE)


def _commonest(counts: Array) -> Sparse:
    """A row for each cloud. A word of one post is shown only where no word has more."""
    top = _largest(counts, CLOUD_WORDS)
    return top.only(top.values >= np.minimum(2, top.values[top.offsets[top.rows]]))


def _leading(w: Array, terms: int) -> Sparse:
    """A row for each topic, of its weightiest terms."""
    return _largest(np.where(w > FAINTEST * w.max(axis=0), w, 0).T, terms)


def _largest(dense: Array, most: int) -> Sparse:
    """Each row's largest positive values, largest first."""
    height, width = dense.shape
    rows = Sparse.of(
        np.full(height, width), np.tile(np.arange(width), height), dense.ravel(), width
    )
    return rows.largest(np.full(height, most))


def _spell(batch: Batch, keys: Array) -> list[str]:
    """The name Costa Rica shares its key with #CostaRica, but here it counts as two other words."""
    single = np.where(batch.kinds & TermKind.PHRASE.value, 0, batch.keys)
    return usual_spellings(replace(batch, keys=single), keys)


def _topics(
    job: SummaryJob, positions: Array, h: Array, held: Array, terms: list[list[str]]
) -> tuple[dict[int, SummaryTopic], Array]:
    """The topics by their columns of `h`, and each post's column.

    `held` is how many of each topic's terms each post holds.
    A post belongs to its strongest topic, among those of whose terms it holds any.
    """
    strengths, topic_of = np.where(held > 0, h, 0), _strongest(h, held > 0)
    sizes = Counter(topic_of.tolist())
    # One term in common is often chance, and would send a reader to an unrelated sentence.
    firm = held[np.arange(len(held)), topic_of] >= np.minimum(2, held.max(axis=0))[topic_of]
    traced = [job.topic_of[position] for position in positions.tolist()]
    links = _links(np.where(firm, topic_of, NONE).tolist(), traced)

    fitness = held + strengths / (2 * strengths.max(initial=1))  # strength only breaks ties
    topics = {}
    for topic in np.argsort(-(h * h).sum(axis=0), kind="stable").tolist():
        if topic in sizes:
            best = fitness[:, topic].argmax()
            fitness[best] /= 1000  # one long post must not speak for every topic
            post = job.batch.posts[positions[best]]
            shown = terms[topic], post.text, post.id, sizes[topic], links[topic]
            topics[topic] = SummaryTopic(*shown, [*post.removed_with])
    return topics, topic_of


def _links(topic_of: list[int], traced: list[str | None]) -> dict[int, list[str]]:
    """The traced topics that each summary topic covers, with the most posts in common first."""
    sizes, traced_sizes = Counter(topic_of), Counter(traced)
    links: dict[int, list[str]] = defaultdict(list)
    for (topic, name), shared in Counter(zip(topic_of, traced, strict=True)).most_common():
        smaller = min(sizes[topic], traced_sizes[name])
        if name is not None and shared >= max(LINK_SHARE * smaller, LEAST_SHARE * sizes[topic]):
            links[topic].append(name)
    return links
