"""What is known of the open window, kept up to date as batches arrive."""

import numpy as np

from topictrace_core.batch import Batch
from topictrace_core.jit import Array, kernel
from topictrace_core.key_index import KeyIndex

# Pairs grow with the square of a post's terms. A tweet has about 8, and a long post opens with
# its subject.
MAX_PAIRED_TERMS = 64


class WindowCounts:
    """How many distinct posts hold each term of the given kinds, and each pair of them."""

    def __init__(self, kinds: int) -> None:
        self.kinds = kinds
        self.batches: list[Batch] = []
        self.texts = KeyIndex()  # by fingerprint: a text counts once, however often it is copied
        self.vocabulary = KeyIndex()
        self.pairs = KeyIndex()  # of (lower term << 32 | higher term)
        self._terms = 0  # that were counted: others may be added to the vocabulary at the close
        self._frequencies = np.zeros(0, np.int64)
        self._together = np.zeros(0, np.int64)

    @property
    def counted(self) -> int:
        return len(self.texts)

    @property
    def frequencies(self) -> Array:
        return self._frequencies[: self._terms]

    @property
    def together(self) -> Array:
        return self._together[: len(self.pairs)]

    def add(self, batch: Batch) -> None:
        self.batches.append(batch)
        seen = self.counted
        texts = self.texts.add(batch.fingerprints)
        terms = self.vocabulary.add(batch.keys)
        held, pairs = _terms_and_pairs(texts, seen, batch.offsets, terms, batch.kinds, self.kinds)
        self._terms = len(self.vocabulary)
        self._frequencies = _tally(self._frequencies, held, self._terms)
        self._together = _tally(self._together, self.pairs.add(pairs), len(self.pairs))


@kernel
def _terms_and_pairs(
    texts: Array, seen: int, offsets: Array, terms: Array, kinds: Array, wanted: int
) -> tuple[Array, Array]:
    """The wanted terms of the texts that are new to the window, and their pairs."""
    room = 0
    for post in range(len(texts)):
        room += min(offsets[post + 1] - offsets[post], MAX_PAIRED_TERMS) ** 2 // 2
    held, pairs = np.empty(len(terms), np.int64), np.empty(room, np.int64)
    n_held = n_pairs = 0
    for post in range(len(texts)):
        if texts[post] < seen:
            continue
        seen += 1
        first = n_held
        for at in range(offsets[post], offsets[post + 1]):
            if kinds[at] & wanted and n_held - first < MAX_PAIRED_TERMS:
                term = terms[at]
                for other in held[first:n_held]:
                    pairs[n_pairs] = min(term, other) << 32 | max(term, other)
                    n_pairs += 1
                held[n_held] = term
                n_held += 1
    return held[:n_held], pairs[:n_pairs]


@kernel
def _tally(counts: Array, numbers: Array, size: int) -> Array:
    if size > len(counts):
        grown = np.zeros(2 * size, np.int64)
        for number in range(len(counts)):
            grown[number] = counts[number]
        counts = grown
    for number in numbers:
        counts[number] += 1
    return counts
