"""What a reader gets of an analysis: themes with their sentences, and word clouds."""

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
FAINTEST = 0.02  # of a theme's first term: lighter ones are left over from rounding and chance
LINK_SHARE = 0.3  # of a traced topic's posts, or of a theme's
LEAST_SHARE = 0.1  # of a theme's posts, or a story of three would stand for hundreds


def describe(
    job: SummaryJob, documents: Documents, noise: Array, analysis: Analysis, terms: int
) -> tuple[list[SummaryTopic], Array, list[WordCloud]]:
    """The themes, each document's place among them or NONE, and the word clouds.

    A theme is an NMF topic that holds any post, and the strongest comes first. A cloud is a
    consensus cluster, and the largest comes first. The analysis left the `noise` out.
    """
    incidence = with_values(documents.tfidf, np.ones_like(documents.tfidf.data))
    sizes = np.bincount(analysis.clusters)
    commonest = _commonest(sums_by(incidence[~noise], analysis.clusters, len(sizes)))
    leading = _leading(analysis.w, terms)
    words = _spell(job.batch, documents.keys[np.concatenate((commonest.columns, leading.columns))])
    cloud_words, theme_words = commonest.cut(words), leading.cut(words[len(commonest.columns) :])

    counts = commonest.cut(commonest.values.astype(np.int64).tolist())
    clouds = [
        WordCloud(size, dict(zip(cloud_words[cluster], counts[cluster], strict=True)))
        for cluster, size in enumerate(sizes.tolist())
    ]

    marks = np.zeros_like(analysis.w)
    marks[leading.columns, leading.rows] = 1
    held, theme_of = incidence @ marks, np.empty(len(noise), np.int64)
    fitted = documents.posts[~noise], analysis.h, held[~noise]
    themes, theme_of[~noise] = _themes(job, *fitted, theme_words)
    # Noise has no part in the record, but a post that holds two of a theme's terms is about it.
    theme_of[noise] = _strongest(documents.tfidf[noise] @ analysis.w, held[noise] >= 2)
    places = np.full(len(theme_words) + 1, NONE)  # the last is that of NONE
    places[[*themes]] = np.arange(len(themes))
    return [*themes.values()], places[theme_of], sorted(clouds, key=lambda cloud: -cloud.posts)


def _strongest(strengths: Array, allowed: Array) -> Array:
    """Each post's strongest theme among those allowed to it, or NONE."""
    strengths = np.where(allowed, strengths, 0)
    return np.where(strengths.any(axis=1), strengths.argmax(axis=1), NONE)


def _commonest(counts: Array) -> Sparse:
    """A row for each cloud. A word of one post is shown only where no word has more."""
    top = _largest(counts, CLOUD_WORDS)
    return top.only(top.values >= np.minimum(2, top.values[top.offsets[top.rows]]))


def _leading(w: Array, terms: int) -> Sparse:
    """A row for each theme, of its weightiest terms."""
    return _largest(np.where(w > FAINTEST * w.max(axis=0), w, 0).T, terms)


def _largest(dense: Array, most: int) -> Sparse:
    """Each row's largest positive values, largest first."""
    filled = dense > 0
    rows = Sparse.of(filled.sum(axis=1), filled.nonzero()[1], dense[filled], dense.shape[1])
    return rows.largest(np.full(len(dense), most))


def _spell(batch: Batch, keys: Array) -> list[str]:
    """The name Costa Rica shares its key with #CostaRica, but here it counts as two other words."""
    single = np.where(batch.kinds & TermKind.PHRASE.value, 0, batch.keys)
    return usual_spellings(replace(batch, keys=single), keys)


def _themes(
    job: SummaryJob, positions: Array, h: Array, held: Array, terms: list[list[str]]
) -> tuple[dict[int, SummaryTopic], Array]:
    """The themes by their columns of `h`, and each post's column.

    `held` is how many of each theme's terms each post holds. A post belongs to its strongest theme,
    among those of whose terms it holds any.
    """
    strengths, theme_of = np.where(held > 0, h, 0), _strongest(h, held > 0)
    sizes = Counter(theme_of.tolist())
    # One term in common is often chance, and would send a reader to an unrelated sentence.
    firm = held[np.arange(len(held)), theme_of] >= np.minimum(2, held.max(axis=0))[theme_of]
    traced = [job.topic_of[position] for position in positions.tolist()]
    links = _links(np.where(firm, theme_of, NONE).tolist(), traced)

    fitness = held + strengths / (2 * strengths.max(initial=1))  # strength only breaks ties
    themes = {}
    for theme in np.argsort(-(h * h).sum(axis=0), kind="stable").tolist():
        if theme in sizes:
            best = fitness[:, theme].argmax()
            fitness[best] /= 1000  # one long post must not speak for every theme
            post = job.batch.posts[positions[best]]
            shown = terms[theme], post.text, post.id, sizes[theme], links[theme]
            themes[theme] = SummaryTopic(*shown, [*post.removed_with])
    return themes, theme_of


def _links(theme_of: list[int], traced: list[str | None]) -> dict[int, list[str]]:
    """The traced topics that each theme covers, with the most posts in common first."""
    sizes, traced_sizes = Counter(theme_of), Counter(traced)
    links: dict[int, list[str]] = defaultdict(list)
    for (theme, name), shared in Counter(zip(theme_of, traced, strict=True)).most_common():
        smaller = min(sizes[theme], traced_sizes[name])
        if name is not None and shared >= max(LINK_SHARE * smaller, LEAST_SHARE * sizes[theme]):
            links[theme].append(name)
    return links
