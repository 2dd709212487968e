"""Which tagged tokens are terms, and of what kind."""

import numpy as np

from topictrace_core.batch import TermKind
from topictrace_core.jit import Array, kernel
from topictrace_core.terms.characters import symbols
from topictrace_core.terms.lexicon import COMPLETE, ENGLISH_STOP, NAME_TOO, NOUN_TOO
from topictrace_core.terms.tokens import (
    CUT,
    HANDLE,
    HASHTAG,
    LATER,
    MARK,
    NOUN,
    NUMBER,
    OTHER,
    OUTSIDE,
    PERHAPS_CUT,
    PIECE,
    PROPER,
    TITLE,
    WORD,
    Token,
)

MAX_TERMS = 256  # a post's first ones, which bounds its pairs; a tweet has about ten
LONGEST_NAME = 4  # words; a longer run is a headline, and its words stand alone
LONGEST_TERM = 100  # characters

_NOUN, _NAME, _HASHTAG, _MENTION, _PART, _WORD, _PHRASE = map(int, TermKind)
_HYPHEN, _DOT = symbols("-.")
_FIRST_HANGUL, _LAST_HANGUL = 0xAC00, 0xD7A3
_SLOTS = 4 * MAX_TERMS


@kernel
def choose_kinds(codes: Array, tokens: Array, offsets: Array) -> tuple[Array, Array]:
    """Set each token's `kind` and `name_end`. Returns where the names of several words lie."""
    starts, ends = np.empty(len(tokens), np.int64), np.empty(len(tokens), np.int64)
    names = 0
    for post in range(len(offsets) - 1):
        stop = offsets[post + 1]
        for row in range(offsets[post], stop):
            tokens[row].kind = _kind(tokens[row], codes[tokens[row].start] >> 4)
            tokens[row].name_end = 0
        row = offsets[post]
        while row < stop:
            last, words = row, 1
            if tokens[row].entity != OUTSIDE and _is_name_word(tokens[row]):
                last, words = _name_from(codes, tokens, row, stop)
            if 2 <= words <= LONGEST_NAME:
                starts[names], ends[names] = tokens[row].start, tokens[last].end
                tokens[row].name_end = ends[names]
                names += 1
                for part in range(row, last + 1):
                    if tokens[part].kind:
                        tokens[part].kind = _PART
            row = last + 1
    return starts[:names], ends[:names]


@kernel
def _kind(token: Token, initial: int) -> int:
    length = token.end - token.start
    if token.form > HANDLE or length > LONGEST_TERM or _is_cut(token):
        return 0
    if token.form == HANDLE:
        return _MENTION if length > 1 else 0
    if token.form == HASHTAG:
        filler = token.traits & (ENGLISH_STOP | NAME_TOO | NOUN_TOO) == ENGLISH_STOP
        return 0 if filler else _HASHTAG
    named = token.tag == PROPER or (token.entity != OUTSIDE and token.shape >= TITLE)
    if token.stop:
        if named and token.traits & NAME_TOO and token.shape >= TITLE:
            return _NAME
        return _NOUN if token.traits & NOUN_TOO and token.tag != OTHER else 0
    if length == 1:  # a lone ideograph says too little, but a Korean syllable may be a word
        return _WORD if _FIRST_HANGUL <= initial <= _LAST_HANGUL and token.form != PIECE else 0
    if token.form == PIECE:
        return _PART
    if token.form == NUMBER:
        return _WORD
    return _NAME if named else _NOUN if token.tag == NOUN else _WORD


@kernel
def _is_cut(token: Token) -> bool:
    return bool(token.cut == CUT or (token.cut == PERHAPS_CUT and not token.traits & COMPLETE))


@kernel
def _is_name_word(token: Token) -> bool:
    """Whether a name may begin or end with it: "Los" and "US" may, "The" and "of" may not."""
    capital = token.shape >= TITLE and not token.traits & ENGLISH_STOP and not _is_cut(token)
    return bool(token.form == WORD and (token.kind or capital))


@kernel
def _name_from(codes: Array, tokens: Array, first: int, stop: int) -> tuple[int, int]:
    """The last token of the name that starts at `first`, and its number of words."""
    last, words, passed = first, 1, 1
    for row in range(first + 1, stop):
        token, before = tokens[row], tokens[row - 1]
        if (
            token.form == MARK
            and before.form == WORD
            and before.end == token.start == token.end - 1
        ):
            symbol = codes[token.start]  # Lac-Mégantic, St. Louis
            if symbol == _HYPHEN or (symbol == _DOT and before.end - before.start <= 2):
                continue
        if token.form != WORD or token.entity != LATER:
            break
        passed += 1
        if token.kind:
            last, words = row, passed
        elif passed - words > 2:
            break
    return last, words


@kernel
def collect(
    tokens: Array, offsets: Array, name_keys: Array, origins: Array
) -> tuple[Array, Array, Array, Array]:
    """A batch's offsets, keys, kinds and spans: each post's terms once, in order."""
    room = len(tokens) + len(name_keys)
    keys, kinds = np.empty(room, np.int64), np.empty(room, np.uint8)
    spans = np.empty((room, 2), np.int32)
    term_offsets = np.zeros(len(offsets), np.int64)
    places = np.full(_SLOTS, -1, np.int64)  # a hash set; places in earlier posts count as free
    size = names = 0
    for post in range(len(offsets) - 1):
        first = size
        for row in range(offsets[post], offsets[post + 1]):
            token = tokens[row]
            for is_name in range(token.name_end != 0, -(token.kind != 0), -1):
                if is_name:
                    key, kind, end = np.int64(name_keys[names]), _NAME | _PHRASE, token.name_end
                    names += 1
                else:
                    key, kind, end = np.int64(token.key), token.kind, token.end
                slot = key & _SLOTS - 1
                while places[slot] >= first and keys[places[slot]] != key:
                    slot = (slot + 1) & _SLOTS - 1
                if places[slot] >= first:
                    kinds[places[slot]] |= kind
                elif size - first < MAX_TERMS:
                    places[slot], keys[size], kinds[size] = size, key, kind
                    spans[size, 0], spans[size, 1] = origins[token.start], origins[end]
                    size += 1
        term_offsets[post + 1] = size
    return term_offsets, keys[:size], kinds[:size], spans[:size]
