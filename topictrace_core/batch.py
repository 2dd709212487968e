"""Posts with their terms: what moves through the flow."""

from collections.abc import Sequence
from enum import IntFlag
from itertools import chain
from typing import Any

import numpy as np
from msgspec import Struct, field
from msgspec.structs import force_setattr

from topictrace_core.jit import Array
from topictrace_core.packing import pack, unpack
from topictrace_core.posts import Post
from topictrace_core.sparse import offsets_of, ranges


class TermKind(IntFlag):
    """What a term is in its post. A term that occurs twice has the kinds of both."""

    NOUN = 1  # a common noun
    NAME = 2  # a proper noun, or a name of several words taken as one term
    HASHTAG = 4
    MENTION = 8  # a handle in running text: not one replied to, reposted or credited with "via"
    PART = 16  # a word inside a name of several words, or inside a hashtag
    WORD = 32  # any other word that is not a stop word: verbs, adjectives, numbers
    PHRASE = 64  # set with NAME on a name of several words


def by_kind(values: dict[TermKind, float]) -> Array:
    """A value for every combination of kinds: that of the first in `values` that it has."""
    kinds = range(2 * max(TermKind))
    return np.array([next((v for kind, v in values.items() if own & kind), 0.0) for own in kinds])


class Batch(Struct, frozen=True):
    """Post `i` has the terms `offsets[i]:offsets[i + 1]`, each once, in the order of its text.

    A term's key is a hash of its case-folded lemma, so workers need no shared vocabulary.
    """

    posts: list[Post]
    fingerprints: Array  # int64 a post: equal for a text, its copies and its reposts
    offsets: Array  # int64, one more than there are posts
    keys: Array  # int64 a term
    kinds: Array  # uint8 a term: TermKind
    spans: Array  # int32 (terms, 2): where the term is spelled in its post's text
    # int64 a post: also equal for texts that differ only in numbers or codes
    wordings: Array = field(default_factory=lambda: np.empty(0, np.int64))
    languages: Array = field(default_factory=lambda: np.empty(0, np.uint8))  # a number a post

    def __post_init__(self) -> None:
        if len(self.wordings) != len(self.posts):  # state of format 1 has neither column
            force_setattr(self, "wordings", self.fingerprints)
            force_setattr(self, "languages", np.zeros(len(self.posts), np.uint8))

    def __len__(self) -> int:
        return len(self.posts)

    def __reduce__(self) -> tuple[Any, ...]:
        # Bytewax pickles what it sends between workers, and pickle is slow on many small objects.
        return unpack, (pack(self), Batch)

    def slice(self, start: int, stop: int) -> "Batch":
        offsets = self.offsets[start : stop + 1]
        terms = slice(offsets[0], offsets[-1])
        return self._of(self.posts[start:stop], slice(start, stop), offsets - offsets[0], terms)

    def take(self, rows: Array) -> "Batch":
        """The posts at the given positions, in that order."""
        offsets, terms = ranges(self.offsets, rows)
        return self._of([self.posts[row] for row in rows.tolist()], rows, offsets, terms)

    def _of(self, posts: list[Post], rows: Any, offsets: Array, terms: Any) -> "Batch":
        columns = self.keys[terms], self.kinds[terms], self.spans[terms]
        by_post = self.wordings[rows], self.languages[rows]
        return Batch(posts, self.fingerprints[rows], offsets, *columns, *by_post)

    @staticmethod
    def join(batches: Sequence["Batch"]) -> "Batch":
        if len(batches) <= 1:
            return batches[0] if batches else NO_POSTS
        return Batch(
            list(chain.from_iterable(batch.posts for batch in batches)),
            np.concatenate([batch.fingerprints for batch in batches]),
            offsets_of(np.concatenate([np.diff(batch.offsets) for batch in batches])),
            np.concatenate([batch.keys for batch in batches]),
            np.concatenate([batch.kinds for batch in batches]),
            np.concatenate([batch.spans for batch in batches]),
            np.concatenate([batch.wordings for batch in batches]),
            np.concatenate([batch.languages for batch in batches]),
        )


NO_POSTS = Batch(
    [],
    np.empty(0, np.int64),
    np.zeros(1, np.int64),
    np.empty(0, np.int64),
    np.empty(0, np.uint8),
    np.empty((0, 2), np.int32),
)
