"""Texts as one array of codes. A code is a folded character and its class: `char << 4 | class`.

Folding removes case, Latin accents and styling, and decodes HTML entities.
"""

import html
import re
import unicodedata
from functools import partial
from typing import NamedTuple

import numpy as np

from topictrace_core.jit import Array, kernel

SPACE, NEWLINE, SYMBOL = 0, 1, 2
DIGIT, LOWER, UPPER, UNCASED = 3, 4, 5, 6  # scripts that put spaces between words
HIRAGANA, UNSPACED, UNSPACED_TOO = 7, 8, 9  # scripts that do not: a run of one class is a token
SILENT = 10  # accents, soft hyphens and joiners, which get no code
CLASS = 15

# A row of the character table is a code and, above it, a second letter (ß is "ss").
SECOND_LETTER = 24
TABLE_SIZE = 0x20000
LAST_LATIN = 0x24F
FIRST_IDEOGRAPH = 0x3400
_LAST_HAN = 0x3FFFF
_END = ord("\n") << 4 | NEWLINE
_ENTITY = re.compile(r"&(?:amp;)*(#?[0-9A-Za-z]{2,31};)")  # "&amp;lt;" was escaped twice
_DECOMPOSED = re.compile(".[\u0300-\u036f\u0653-\u0655\u1161-\u11c2\u3099\u309a]+")
_is_composed = partial(unicodedata.is_normalized, "NFC")


def symbols(chars: str) -> tuple[int, ...]:
    return tuple(ord(char) << 4 | SYMBOL for char in chars)


def packed(words: str) -> tuple[int, ...]:
    """Short ASCII words as numbers, which a kernel compares faster than strings."""
    return tuple(int.from_bytes(word.encode("ascii")) for word in words.split())


class Text(NamedTuple):
    codes: Array  # int32; a newline stands before and after each post, and stops any look around
    origins: Array  # int32 a code: its offset in the post as written
    bounds: Array  # post i is codes[bounds[i]:bounds[i + 1]], with its closing newline


def fold(texts: list[str], table: Array) -> Text:
    decoded = [_ENTITY.sub(_decoded, text) if "&" in text else text for text in texts]
    composed = [
        text if _is_composed(text) else _DECOMPOSED.sub(_composed, text) for text in decoded
    ]
    chars = np.frombuffer("".join(composed).encode("utf-32-le", "surrogatepass"), np.int32)
    return Text(*_fold(chars, np.fromiter(map(len, texts), np.int64, len(texts)), table))


def _decoded(entity: re.Match[str]) -> str:
    return _in_place_of(entity, html.unescape("&" + entity[1]))


def _composed(letter: re.Match[str]) -> str:
    return _in_place_of(letter, unicodedata.normalize("NFC", letter[0]))


def _in_place_of(written: re.Match[str], text: str) -> str:
    """Padded with soft hyphens, which get no code, so that offsets hold for the text as written."""
    return text[: len(written[0])].ljust(len(written[0]), "\xad")


@kernel
def _fold(chars: Array, lengths: Array, table: Array) -> tuple[Array, Array, Array]:
    codes = np.empty(2 * len(chars) + len(lengths) + 1, np.int32)
    origins = np.empty(len(codes), np.int32)
    bounds = np.empty(len(lengths) + 1, np.int64)
    codes[0], origins[0], bounds[0] = _END, 0, 1
    size, start = 1, 0
    for post in range(len(lengths)):
        for origin in range(lengths[post]):
            char = chars[start + origin]
            if char < TABLE_SIZE:
                row = table[char]
            else:
                row = char << 4 | UNSPACED if char <= _LAST_HAN else SPACE
            if row & CLASS == SILENT:
                continue
            codes[size], origins[size] = row & (1 << SECOND_LETTER) - 1, origin
            size += 1
            if row >> SECOND_LETTER:
                codes[size], origins[size] = row >> SECOND_LETTER << 4 | row & CLASS, origin
                size += 1
        codes[size], origins[size] = _END, lengths[post]
        size += 1
        bounds[post + 1], start = size, start + lengths[post]
    return codes[:size], origins[:size], bounds
