"""From posts to the distinct rows of a TF-IDF matrix over stems."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array
from Stemmer import Stemmer

from topictrace_core.batch import Batch, TermKind
from topictrace_core.jit import Array
from topictrace_core.key_index import KeyIndex
from topictrace_core.summaries.matrices import rows_of, with_values
from topictrace_core.summaries.settings import Weighting

COMMON_NOUN, OTHER_WORD = 0.7, 0.5  # salience, where names and hashtags have 1
PIVOT = 3  # each post's squared length is raised by this many times the mean of them all
ALONE = 0.05  # a word is used if at least this share of its uses are outside hashtags
HANDFUL = 5  # up to this many posts keep their words even if no two have one in common

_NAMING = (TermKind.NAME | TermKind.HASHTAG | TermKind.PART).value


class Documents(NamedTuple):
    # Rows count as unit vectors: any length that is missing lies in words that no other post has,
    # which change no cosine and get no column. The rarest stems are in the lowest columns.
    tfidf: csr_array
    keys: Array  # one a column: the stem's most used term
    posts: Array  # one a row: the position in the batch of the first post with those stems
    wordless: int  # posts that have no row, and are no copy of one
    firsts: Array  # one a post of the batch: the position of the first post with its stems


def read_documents(batch: Batch, weighting: Weighting) -> Documents:
    """A stem counts once in a post."""
    post_of = np.repeat(np.arange(len(batch)), np.diff(batch.offsets))
    uses = np.flatnonzero(_usable(batch, post_of))
    stem_of, keys = _stems(batch, uses, post_of[uses])

    cells = post_of[uses].astype(np.int32), stem_of.astype(np.int32)
    incidence = csr_array((np.ones(len(uses), np.bool_), cells), (len(batch), len(keys)))
    sizes = np.diff(incidence.indptr)

    firsts = _first_equal_rows(incidence)
    distinct = np.flatnonzero((firsts == np.arange(len(batch))) & (sizes > 0))
    salience = _salience(stem_of, batch.kinds[uses]) if weighting == "salient" else None
    tfidf, order = _weigh(incidence[distinct], salience)
    return Documents(tfidf, keys[order], distinct, int((sizes == 0).sum()), firsts)


def _usable(batch: Batch, post_of: Array) -> Array:
    """A name of several words counts as those words, and a hashtag also as the words in it.

    A piece of a hashtag that hardly ever stands alone, such as "Acup" in "#FAcup", is no word.
    """
    ends = post_of << 32 | batch.spans[:, 1]
    hashtag_ends = np.maximum.accumulate(np.where(batch.kinds & TermKind.HASHTAG.value, ends, 0))
    pieces = (batch.kinds == TermKind.PART.value) & (ends <= hashtag_ends)
    term_of = KeyIndex().add(batch.keys)
    alone = np.bincount(term_of, ~pieces) >= ALONE * np.bincount(term_of)
    return np.asarray(alone[term_of] & ((batch.kinds & TermKind.PHRASE.value) == 0))


def _stems(batch: Batch, uses: Array, post_of: Array) -> tuple[Array, Array]:
    """For each of the batch's terms at `uses`, its stem's number; and each stem's commonest key."""
    vocabulary = KeyIndex()
    term_of = vocabulary.add(batch.keys[uses])
    order = np.argsort(-np.bincount(term_of), kind="stable")
    # Terms are numbered as they come, so each one's first use raises the running maximum.
    firsts = np.flatnonzero(np.diff(np.maximum.accumulate(term_of), prepend=-1))[order]
    posts, (starts, ends) = batch.posts, batch.spans[uses[firsts]].T.tolist()
    words = [
        posts[row].text[start:end].casefold().lstrip("#")
        for row, start, end in zip(post_of[firsts].tolist(), starts, ends, strict=True)
    ]
    stems = Stemmer("english", 0).stemWords(words)
    ranks: dict[str, int] = {}
    leader = np.fromiter(map(ranks.setdefault, stems, range(len(stems))), np.int64, len(stems))
    leads = leader == np.arange(len(leader))
    stem_of = np.empty_like(leader)
    stem_of[order] = (np.cumsum(leads) - 1)[leader]
    return stem_of[term_of], vocabulary.keys[order[leads]]


def _first_equal_rows(incidence: csr_array) -> Array:
    """For each row, the first with the same columns, by a 64-bit hash of them."""
    salts = np.random.default_rng(0).integers(2**64, size=incidence.shape[1], dtype=np.uint64)
    totals = np.zeros(len(incidence.indices) + 1, np.uint64)
    np.cumsum(salts[incidence.indices], out=totals[1:])
    hashes = np.diff(totals[incidence.indptr])
    _, firsts, equals = np.unique(hashes, return_index=True, return_inverse=True)
    return firsts[equals]


def _salience(stem_of: Array, kinds: Array) -> Array:
    """How much each stem says about a post's subject, as a mean over its uses."""
    plain = np.where(kinds == TermKind.WORD.value, OTHER_WORD, COMMON_NOUN)
    return np.bincount(stem_of, np.where(kinds & _NAMING, 1, plain)) / np.bincount(stem_of)


def _weigh(incidence: csr_array, salience: Array | None) -> tuple[csr_array, Array]:
    """The TF-IDF matrix, and the old number of each of its columns."""
    frequencies = np.bincount(incidence.indices, minlength=incidence.shape[1])
    idf = np.log((1 + incidence.shape[0]) / (1 + frequencies)) + 1
    weights, rows = (
        (idf if salience is None else idf * salience)[incidence.indices],
        rows_of(incidence),
    )
    squares = np.bincount(rows, weights**2)
    if salience is not None and incidence.shape[0]:
        # Otherwise posts of a word or two, such as "love you", make the tightest clusters of all.
        squares += PIVOT * squares.mean()
    weights /= np.sqrt(squares)[rows]
    order = np.argsort(frequencies, kind="stable")
    if frequencies.max(initial=0) > 1 or incidence.shape[0] > HANDFUL:
        order = order[frequencies[order] > 1]
    tfidf = with_values(incidence, weights.astype(np.float32))[:, order]
    tfidf.sort_indices()
    return tfidf, order
