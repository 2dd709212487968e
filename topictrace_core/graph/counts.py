"""The document frequencies of a window's terms, and of their pairs."""

import numpy as np

from topictrace_core.batch import Batch
from topictrace_core.jit import Array, kernel
from topictrace_core.key_index import KeyIndex

# Pairs grow with the square of a post's terms, so only its first ones count. A tweet has about 8,
# and a long post opens with its subject.
MAX_PAIRED_TERMS = 64


class WindowCounts:
    """How many distinct posts hold each term of the given kinds, and each pair of them."""

    def __init__(self, kinds: int) -> None:
        self.kinds = kinds
        self.texts = KeyIndex()  # by fingerprint: a text counts once, however often it is copied
        self.vocabulary = KeyIndex()
        self.pairs = KeyIndex()  # of (lower term << 32 | higher term)
        self._frequencies = np.zeros(0, np.int64)
        self._together = np.zeros(0, np.int64)

    @property
    def counted(self) -> int:
        return len(self.texts)

    @property
    def frequencies(self) -> Array:
        return self._frequencies[: len(self.vocabulary)]

    @property
    def together(self) -> Array:
        return self._together[: len(self.pairs)]

    def add(self, batch: Batch) -> None:
        seen = self.counted
        texts = self.texts.add(batch.fingerprints)
        terms = self.vocabulary.add(batch.keys)
        counted_terms, pairs = _terms_and_pairs(
            texts, seen, batch.offsets, terms, batch.kinds, self.kinds
        )
        self._frequencies = _add_counts(self._frequencies, counted_terms, len(self.vocabulary))
        self._together = _add_counts(self._together, self.pairs.add(pairs), len(self.pairs))


@kernel
def _terms_and_pairs(
    texts: Array, seen: int, offsets: Array, terms: Array, kinds: Array, wanted: int
) -> tuple[Array, Array]:
    """The wanted terms of the texts that are new to the window, and their pairs."""
    room = 0
    for post in range(len(texts)):
        room += min(offsets[post + 1] - offsets[post], MAX_PAIRED_TERMS) ** 2 // 2
    counted_terms, pairs = np.empty(len(terms), np.int64), np.empty(room, np.int64)
    n_terms = n_pairs = 0
    for post in range(len(texts)):
        if texts[post] < seen:
            continue
        seen += 1
        first = n_terms
        for at in range(offsets[post], offsets[post + 1]):
            if kinds[at] & wanted and n_terms - first < MAX_PAIRED_TERMS:
                term = terms[at]
                for other in counted_terms[first:n_terms]:
                    pairs[n_pairs] = min(term, other) << 32 | max(term, other)
                    n_pairs += 1
                counted_terms[n_terms] = term
                n_terms += 1
    return counted_terms[:n_terms], pairs[:n_pairs]


@kernel
def _add_counts(counts: Array, numbers: Array, size: int) -> Array:
    if size > len(counts):
        grown = np.zeros(2 * size, np.int64)
        for number in range(len(counts)):
            grown[number] = counts[number]
        counts = grown
    for number in numbers:
        counts[number] += 1
    return counts
