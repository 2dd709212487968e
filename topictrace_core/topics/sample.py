"""The texts from which some topics are described, and the terms that lead among them."""

import numpy as np

from topictrace_core.batch import Batch, TermKind, by_kind
from topictrace_core.jit import Array
from topictrace_core.key_index import KeyIndex
from topictrace_core.sparse import Sparse, count_by_label

# How well each kind of term names a topic for a reader.
_READABILITY = by_kind(
    {
        TermKind.NAME: 1.0,
        TermKind.HASHTAG: 0.85,
        TermKind.NOUN: 0.7,
        TermKind.WORD: 0.5,
        TermKind.MENTION: 0.4,
        TermKind.PART: 0.3,
    }
)
HALF_WEIGHT = (
    0.2  # the share of texts, beyond the background's, at which a term has half its weight
)
LEAST_WEIGHT = 0.001  # weights are written with three decimals


class Sample:
    """Distinct texts, each standing for `copies` posts. Terms are numbered as they first come."""

    def __init__(self, batch: Batch, copies: Array) -> None:
        self.batch, self.copies, self.vocabulary = batch, copies, KeyIndex()
        terms = self.vocabulary.add(batch.keys)
        self.keys, ones = self.vocabulary.keys, np.ones(len(terms), np.float32)
        self.texts = Sparse(batch.offsets, terms.astype(np.uint32), ones, len(self.keys))
        self.frequencies = np.bincount(terms)  # document frequencies
        self.readability = np.bincount(terms, _READABILITY[batch.kinds]) / self.frequencies

    def leading_terms(self, topic_of: Array, topics: int, background: Array, most: int) -> Sparse:
        """(topics, terms), weightiest first: near 1 for a name in most texts, 0 for a stray."""
        counts = self.texts.summed(topic_of, topics)
        sizes = count_by_label(topic_of, topics).repeat(counts.sizes)
        shares = (counts.values - 0.9) / sizes  # what one text alone has comes last
        beyond = np.maximum(shares - background[counts.columns], shares / 10) ** 2
        weights = beyond / (beyond + HALF_WEIGHT**2) * self.readability[counts.columns]
        top = counts.with_values(weights).largest(np.full(topics, most))
        # After the first third, a term needs a twelfth of the first one's weight.
        firsts = top.offsets[:-1].repeat(top.sizes)
        early = np.arange(len(firsts)) - firsts < most / 3
        top = top.only(early | (12 * top.values >= top.values[firsts]))
        return top.with_values(np.maximum(top.values, LEAST_WEIGHT))
