"""Hashes of spellings, what the model knows of each, and the keys that terms go by.

A key depends on letters alone, never on the tag or the spaces, so "Floods" and "#flood" share
one, as do "Boston Marathon" and "#bostonmarathon".
"""

import numpy as np

from topictrace_core.jit import Array, kernel
from topictrace_core.terms.characters import CLASS, DIGIT, LOWER, SYMBOL, UPPER
from topictrace_core.terms.tokens import HANDLE, MARK, NUMBER, PARTICLE, PIECE, WORD

# An open-addressed hash table, in which a spelling of 0 marks a free slot.
ENTRY = np.dtype(
    [
        ("spelling", "u8"),
        ("traits", "u4"),
        ("usage", "u2"),  # its parts of speech << 2 | how often it has a capital
        ("lemma", "u2"),  # a row of Model.lemmas, or 0 if the rule for plurals applies
    ]
)

# Traits. Each bit below these says that the word is a stop word of one language.
ENGLISH_STOP = 1 << 0
OTHER_SCRIPTS_STOP = 1 << 1  # their lists cannot clash with those in Latin script
LANGUAGES = 24
ENGLISH = 1 << 24  # an English word that is not a name
COMPLETE = 1 << 25  # a word or a known name, so probably not the stump of a longer one
NAME_TOO = 1 << 26  # a stop word that is also a name: US, May
NOUN_TOO = 1 << 27  # a stop word that is also a noun: mine, well
NEVER_NOUN = 1 << 28  # needs no tagging when it is in lower case

_SEED = np.uint64(0xCBF29CE484222325)  # FNV-1a, a character at a time
_PRIME = np.uint64(0x100000001B3)
_SPREAD = np.uint64(0x9E3779B97F4A7C15)
_HALF = np.uint64(32)
_C, _E, _H, _I, _S, _U, _X, _Y, _COMMA, _DOT = map(ord, "cehisuxy,.")
_CYRILLIC_A, _CYRILLIC_YA = map(ord, "ая")
# The endings of Russian nouns and adjectives, with six bits for each letter.
_CASES = """а е и й о у ы ь ю я ам ах ая ев ее ей ем ие ии ий им их ию ия ов ое ой ом ую ые ый ым ых
    ье ьи ью ья юю ям ях яя ами его ему ией ием ими иям иях ого ому ыми ями иями"""
_ENDINGS = np.array(
    [
        sum(ord(letter) - _CYRILLIC_A + 1 << 6 * at for at, letter in enumerate(ending[::-1]))
        for ending in _CASES.split()
    ]
)
_LONGEST_ENDING, _SHORTEST_STEM = 4, 3


@kernel
def look_up(codes: Array, tokens: Array, lexicon: Array, lemmas: Array) -> None:
    """Fill in each token's spelling, key, usage and traits."""
    for token in tokens:
        start, end = token.start, token.end
        if token.form >= MARK:
            token.spelling = codes[start] if token.form == MARK else 0
            token.usage, token.traits = 0, 0
            continue
        spelling = _finish(_absorb(_SEED, codes, start, end))
        entry = lexicon[_slot(lexicon, spelling)]
        traits = entry.traits
        if not entry.spelling and token.form == WORD:
            entry = lexicon[_unstretched(codes, start, end, lexicon)]
            spelling = entry.spelling or spelling
            traits = ENGLISH_STOP if _is_laughter(codes, start, end) else entry.traits
        token.spelling, token.usage, token.traits = spelling, entry.usage, traits
        if entry.lemma:
            token.key = lemmas[entry.lemma]
        elif _CYRILLIC_A <= codes[end - 1] >> 4 <= _CYRILLIC_YA:
            token.key = _russian_stem(codes, start, end)
        else:
            token.key = _singular(codes, start, end, lexicon, lemmas) or spelling


@kernel
def keys(codes: Array, starts: Array, ends: Array, lexicon: Array, lemmas: Array) -> Array:
    """The key of each stretch of text, taken as one word."""
    found = np.empty(len(starts), np.uint64)
    for row in range(len(starts)):
        start, end = starts[row], ends[row]
        spelling = _finish(_absorb(_SEED, codes, start, end))
        lemma = lexicon[_slot(lexicon, spelling)].lemma
        if lemma:
            found[row] = lemmas[lemma]
        elif _CYRILLIC_A <= codes[end - 1] >> 4 <= _CYRILLIC_YA:
            found[row] = _russian_stem(codes, start, end)
        else:
            found[row] = _singular(codes, start, end, lexicon, lemmas) or spelling
    return found


@kernel
def spellings(codes: Array, bounds: Array) -> Array:
    """The spelling of each whole text: what a lexicon is built from."""
    found = np.empty(len(bounds) - 1, np.uint64)
    for row in range(len(found)):
        found[row] = _finish(_absorb(_SEED, codes, bounds[row], bounds[row + 1] - 1))
    return found


@kernel
def fingerprints(codes: Array, tokens: Array, offsets: Array) -> tuple[Array, Array]:
    """Two hashes of each post without its frame, links and handles: one of all its words, and one
    of those without a digit, which leaves out numbers and codes."""
    exact, wordings = np.empty(len(offsets) - 1, np.int64), np.empty(len(offsets) - 1, np.int64)
    for post in range(len(exact)):
        state = wording = _SEED
        for row in range(offsets[post], offsets[post + 1]):
            token = tokens[row]
            if token.form <= PARTICLE and token.form != PIECE and token.form != HANDLE:
                state = _absorb(state, codes, token.start, token.end)
                if not _has_digit(codes, token.start, token.end):
                    wording = _absorb(wording, codes, token.start, token.end)
            if token.form == NUMBER:  # "1 23" is not "12 3"
                state *= _PRIME
        exact[post], wordings[post] = _finish(state), _finish(wording)
    return exact, wordings


@kernel
def _has_digit(codes: Array, start: int, end: int) -> bool:
    digits = 0
    for at in range(start, end):
        digits += codes[at] & CLASS == DIGIT
    return digits > 0


@kernel
def _absorb(state: np.uint64, codes: Array, start: int, end: int) -> np.uint64:
    for at in range(start, end):
        char = codes[at] >> 4
        if codes[at] & CLASS < DIGIT:
            # Symbols count only inside a number: 7.6 is 7,6 but not 76, and 1,000 is 1000.
            if codes[at] & CLASS != SYMBOL or at == start or codes[at - 1] & CLASS != DIGIT:
                continue
            digits = 0
            while digits < 3 and at + digits + 1 < end and codes[at + digits + 1] & CLASS == DIGIT:
                digits += 1
            if digits == 0 or (char == _COMMA and digits == 3):
                continue
            char = _DOT if char == _COMMA else char
        state = (state ^ np.uint64(char)) * _PRIME
    return state


@kernel
def _finish(state: np.uint64) -> np.uint64:
    state = (state ^ state >> _HALF) * _SPREAD
    return state ^ state >> _HALF


@kernel
def _slot(lexicon: Array, spelling: np.uint64) -> int:
    """Where the spelling is, or else a free slot, whose fields are all 0."""
    mask = len(lexicon) - 1
    slot = np.int64(spelling) & mask
    while lexicon[slot].spelling and lexicon[slot].spelling != spelling:
        slot = (slot + 1) & mask
    return int(slot)


@kernel
def _singular(codes: Array, start: int, end: int, lexicon: Array, lemmas: Array) -> np.uint64:
    """The key of a regular plural's singular, or 0 if this is no such plural."""
    if end - start < 4 or codes[end - 1] >> 4 != _S:
        return np.uint64(0)
    fourth, third, second = codes[end - 4] >> 4, codes[end - 3] >> 4, codes[end - 2] >> 4
    if second in (_S, _U, _I):
        return np.uint64(0)
    hisses = third == _X or (third == _H and fourth in (_C, _S)) or third == fourth == _S
    if second == _E and third == _I and end - start > 4:
        state = (_absorb(_SEED, codes, start, end - 3) ^ np.uint64(_Y)) * _PRIME
    else:
        state = _absorb(_SEED, codes, start, end - (2 if second == _E and hisses else 1))
    lemma = lexicon[_slot(lexicon, _finish(state))].lemma
    return np.uint64(lemmas[lemma]) if lemma else _finish(state)


@kernel
def _russian_stem(codes: Array, start: int, end: int) -> np.uint64:
    """The key of a word without its longest case ending.

    Snowball's stemmer takes endings of verbs off nouns too: "метеорит" loses "ит", and
    "метеорита" keeps it.
    """
    stem_end, ending = end, 0
    for size in range(1, min(_LONGEST_ENDING, end - start - _SHORTEST_STEM) + 1):
        letter = codes[end - size] >> 4
        if not _CYRILLIC_A <= letter <= _CYRILLIC_YA:
            break
        ending |= letter - _CYRILLIC_A + 1 << 6 * (size - 1)
        for known in _ENDINGS:
            if known == ending:
                stem_end = end - size
    return _finish(_absorb(_SEED, codes, start, stem_end))


@kernel
def _unstretched(codes: Array, start: int, end: int, lexicon: Array) -> int:
    """The slot of "cool" for "cooool", and of "goal" for "goooal"; else a free one."""
    slot = 0
    for keep in (2, 1):
        state, at, stretched = _SEED, start, False
        while at < end:
            run = 1
            while at + run < end and codes[at + run] >> 4 == codes[at] >> 4:
                run += 1
            long = run > 2 and LOWER <= codes[at] & CLASS <= UPPER
            state = _absorb(state, codes, at, at + (keep if long else run))
            stretched |= long
            at += run
        slot = _slot(lexicon, _finish(state))
        if lexicon[slot].traits or not stretched:  # a rare "goall" has none
            break
    return slot


@kernel
def _is_laughter(codes: Array, start: int, end: int) -> bool:
    """Five letters or more, of only two kinds: "hahahah", "jejeje", "xoxoxo", "kkkkk"."""
    first = second = codes[start] >> 4
    for at in range(start, end):
        char = codes[at] >> 4
        if first == second:
            second = char
        if (char != first and char != second) or codes[at] & CLASS <= DIGIT:
            return False
    return end - start >= 5
