"""The user's own stop words and phrases. They match by key, as two spellings of one term do."""

import re
from collections.abc import Iterable, Sequence

import numpy as np
from Stemmer import Stemmer

from topictrace_core.jit import Array
from topictrace_core.terms import lexicon
from topictrace_core.terms.characters import fold
from topictrace_core.terms.model import Model
from topictrace_core.terms.tokens import BREAK, HANDLE, HASHTAG, PIECE


def inflections(word: str) -> list[str]:
    """A word and its regular English forms, some of which the lexicon takes for other words.

    >>> "loading" in inflections("Loads"), "caring" in inflections("car")
    (True, False)
    """
    stem, plain = Stemmer("english", 0).stemWord, word.lower().lstrip("#@")
    if not (plain.isascii() and plain.isalpha()):
        return [word]
    root = re.sub("(ing|ed|es|s|e)$", "", plain)
    forms = (root + ending for ending in ("", "e", "s", "es", "ed", "ing"))
    return [word, *(form for form in forms if stem(form) == stem(plain))]


class StopWords:
    def __init__(
        self, words: Sequence[str], keys: Iterable[int], longest: int, model: Model
    ) -> None:
        """`longest` is the most tokens that one of the words may be written as."""
        self._keys = np.unique(np.array([*keys], np.uint64))
        codes, _, bounds = fold([word.strip().lstrip("#@") for word in words], model.characters)
        self._initials = np.unique(codes[bounds[:-1]] >> 4)
        self._longest, self._model = longest, model

    def erase(self, codes: Array, tokens: Array, offsets: Array) -> None:
        """Make each use a break, which is no term and ends a name."""
        forms = tokens["form"]
        stopped = (forms <= HANDLE) & _among(tokens["key"], self._keys)
        starts, ends = self._phrases(codes, tokens, offsets)
        for start, end in zip(starts.tolist(), ends.tolist(), strict=True):
            stopped[start : end + 1] = True

        # A hashtag takes its words with it, and goes when they have all gone.
        pieces = np.flatnonzero(forms == PIECE)
        hashtags = np.maximum.accumulate(np.where(forms == HASHTAG, np.arange(len(forms)), 0))
        hashtags = hashtags[pieces]
        stopped[pieces] |= stopped[hashtags]
        stopped[np.setdiff1d(hashtags, hashtags[~stopped[pieces]])] = True
        forms[stopped] = BREAK

    def _phrases(self, codes: Array, tokens: Array, offsets: Array) -> tuple[Array, Array]:
        """The first and last tokens of each run of them that spells a stop word."""
        words = tokens["form"] <= PIECE
        rows = np.flatnonzero(words & _among(codes[tokens["start"]] >> 4, self._initials))
        lasts = rows[:, None] + np.arange(1, self._longest)
        in_post = lasts < offsets[offsets.searchsorted(rows, side="right"), None]
        runs, sizes = np.nonzero(in_post & words.take(lasts, mode="clip"))
        firsts, lasts = rows[runs], lasts[runs, sizes]
        spans = tokens["start"][firsts], tokens["end"][lasts]
        keys = lexicon.keys(codes, *spans, self._model.lexicon, self._model.lemmas)
        found = _among(keys, self._keys)
        return firsts[found], lasts[found]


def _among(values: Array, ordered: Array) -> Array:
    """As `np.isin`, without its cost for each call."""
    return np.asarray(ordered.take(ordered.searchsorted(values), mode="clip") == values)
