"""The user's own stop words and phrases. They match by key, as two spellings of one term do."""

import re
from collections.abc import Iterable

import numpy as np
from Stemmer import Stemmer

from topictrace_core.jit import Array
from topictrace_core.terms import lexicon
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
    def __init__(self, keys: Iterable[int], longest: int, model: Model) -> None:
        """`longest` is the most tokens that one of them may be written as."""
        self._keys = np.array([*keys], np.uint64)
        self._longest, self._model = longest, model

    def erase(self, codes: Array, tokens: Array, offsets: Array) -> None:
        """Make each use a break, which is no term and ends a name."""
        forms = tokens["form"]
        stopped = (forms <= HANDLE) & np.isin(tokens["key"], self._keys)
        post_of = np.repeat(np.arange(len(offsets) - 1), np.diff(offsets))
        for size in range(2, self._longest + 1):
            rows = np.flatnonzero((forms[: 1 - size] <= PIECE) & (forms[size - 1 :] <= PIECE))
            rows = rows[post_of[rows] == post_of[rows + size - 1]]
            spans = tokens["start"][rows], tokens["end"][rows + size - 1]
            keys = lexicon.keys(codes, *spans, self._model.lexicon, self._model.lemmas)
            stopped[rows[np.isin(keys, self._keys), None] + np.arange(size)] = True

        # A hashtag takes its words with it, and goes when they have all gone.
        pieces = np.flatnonzero(forms == PIECE)
        hashtags = np.maximum.accumulate(np.where(forms == HASHTAG, np.arange(len(forms)), 0))
        hashtags = hashtags[pieces]
        stopped[pieces] |= stopped[hashtags]
        stopped[np.setdiff1d(hashtags, hashtags[~stopped[pieces]])] = True
        forms[stopped] = BREAK
