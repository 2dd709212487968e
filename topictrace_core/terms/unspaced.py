"""Finds the words of Chinese, Japanese, Thai, Lao, Khmer and Burmese.

ICU's dictionaries cover them all, but leave a word that they lack as lone characters. Jieba knows
simplified Chinese better and can guess new words, so it cuts that, and those lone characters.
"""

from collections.abc import Callable, Iterable
from functools import cache

import numpy as np
from icu4py.breakers import WordBreaker

from topictrace_core.jit import Array
from topictrace_core.terms.characters import CLASS, FIRST_IDEOGRAPH, HIRAGANA, UNSPACED

_GAP = ord("\n")  # no word reaches across it


def separate_words(codes: Array) -> None:
    """Give every second word the class UNSPACED_TOO, so that a run of one class is a word."""
    classes = codes & CLASS
    unspaced = classes == UNSPACED
    if not unspaced.any():
        return
    places = _runs(unspaced | (classes == HIRAGANA))
    unspaced, kana = unspaced[places], classes[places] == HIRAGANA
    chars = np.where(unspaced | kana, codes[places] >> 4, _GAP)
    starts = _word_starts(chars, lambda text: WordBreaker(text, "und"))

    lone = starts & np.roll(starts, -1) & (chars >= FIRST_IDEOGRAPH)
    doubtful = _is_simplified(chars) | (lone & (np.roll(lone, 1) | np.roll(lone, -1)))
    if doubtful.any():
        from rjieba import cut

        again = _runs(doubtful)
        starts[again] = _word_starts(np.where(doubtful, chars, _GAP)[again], cut)

    # Hiragana inside a word belongs to it (思い出). After it, it is an inflection (頑張る).
    words = starts.cumsum()
    begun = np.maximum.accumulate(np.where(unspaced, words, 0)) == words
    unfinished = np.minimum.accumulate(np.where(unspaced, words, len(words))[::-1])[::-1] == words
    inside = begun & unfinished
    codes[places[inside]] = chars[inside] << 4 | UNSPACED + words[inside] % 2


def _runs(mask: Array) -> Array:
    """The places of each run, and one more after it."""
    return np.flatnonzero(mask | np.roll(mask, 1))


def _word_starts(chars: Array, cut: Callable[[str], Iterable[str]]) -> Array:
    words = cut(chars.astype("<u4").tobytes().decode("utf-32-le"))
    starts = np.zeros(len(chars), np.bool_)
    starts[np.cumsum([0, *map(len, words)])[:-1]] = True
    return starts


def _is_simplified(chars: Array) -> Array:
    """Whether each character's whole run is in simplified Chinese."""
    gaps = chars == _GAP
    runs, foreign = gaps.cumsum(), ~(gaps | _simplified().take(chars, mode="clip"))
    return np.asarray(~gaps & (np.bincount(runs, foreign)[runs] == 0))


@cache
def _simplified() -> Array:
    """A flag for each code point: whether it is an ideograph of GB 2312, the mainland's set."""
    codes = bytes(b for row in range(0xB0, 0xF8) for cell in range(0xA1, 0xFF) for b in (row, cell))
    table = np.zeros(0x10000, np.bool_)
    table[[*map(ord, codes.decode("gb2312", "ignore"))]] = True
    return table
