"""A cheap guess at each post's language, which decides its stop words and its background."""

import numpy as np

from topictrace_core.jit import Array, kernel
from topictrace_core.terms.characters import LAST_LATIN
from topictrace_core.terms.lexicon import ENGLISH, ENGLISH_STOP, LANGUAGES, OTHER_SCRIPTS_STOP
from topictrace_core.terms.tokens import CAPITALS, PARTICLE, PIECE, SMALL, TITLE, WORD

ENGLISH_LANGUAGE = 0  # the languages with stop lists are numbered by their bits, then scripts

_ANY_STOP = (1 << LANGUAGES) - 1
_KANA, _HAN, _HANGUL, _NO_LETTER = 0x3000, 0x3400, 0xAC00, 0x110000


@kernel
def mark_stop_words(codes: Array, tokens: Array, offsets: Array) -> Array:
    """Set each token's `stop`, and return a number for each post's language."""
    numbers = np.empty(len(offsets) - 1, np.uint8)
    votes = np.empty(LANGUAGES, np.int64)
    for post in range(len(numbers)):
        languages = _likeliest(codes, tokens, offsets[post], offsets[post + 1], votes)
        english = languages == ENGLISH_STOP
        numbers[post] = _number(languages, codes, tokens, offsets[post], offsets[post + 1])
        stops = languages | ENGLISH_STOP | OTHER_SCRIPTS_STOP
        for row in range(offsets[post], offsets[post + 1]):
            token = tokens[row]
            # Posts mix languages and the guess may be wrong, so what is nothing but a stop word
            # elsewhere goes too. With a capital it may be a name.
            stray = (
                token.traits & _ANY_STOP != 0
                and not token.traits & ENGLISH
                and (token.shape < TITLE or (token.form == PIECE and token.shape != CAPITALS))
                and (english or token.end - token.start <= 3)
            )
            token.stop = stray or token.traits & stops != 0
    return numbers


@kernel
def _number(languages: int, codes: Array, tokens: Array, first: int, last: int) -> int:
    """A post that is not English goes by its script, if that is not Latin, or by its stop list."""
    lowest = _NO_LETTER  # kana comes before Han, which tells Japanese from Chinese
    for row in range(first, last if languages != ENGLISH_STOP else first):
        letter = codes[tokens[row].start] >> 4
        emoticon = letter < _KANA and tokens[row].end - tokens[row].start == 1
        if tokens[row].form <= PARTICLE and letter > LAST_LATIN and not emoticon:
            lowest = min(lowest, letter)
    if lowest == _NO_LETTER:
        return int(np.log2(languages))
    block = min(lowest, _KANA) >> 7  # below kana, a script has 128 code points or more
    return int(LANGUAGES + block + (lowest >= _HAN) + (lowest >= _HANGUL))


@kernel
def _likeliest(codes: Array, tokens: Array, first: int, last: int, votes: Array) -> int:
    """The bits of the languages with the most votes. English wins a tie."""
    english = strange = candidates = 0
    for row in range(first, last):
        token = tokens[row]
        if token.form != WORD:
            continue
        length, foreign = token.end - token.start, token.traits & _ANY_STOP & ~ENGLISH_STOP
        weight = 1 if token.shape >= TITLE or length == 1 else 2  # "Los Angeles" proves little
        if token.traits & (ENGLISH | ENGLISH_STOP):  # "die" counts for English as for German
            english += weight if token.traits & _ANY_STOP else 1
        elif codes[token.start] >> 4 > LAST_LATIN and length > 1:
            strange += 2
        elif not foreign and token.shape == SMALL and length > 3 and token.usage & 3 != 3:
            strange += 1
        if foreign:
            if not candidates:
                votes[:] = 0
            candidates |= foreign
            for language in range(LANGUAGES):
                votes[language] += weight * (foreign >> language & 1)
    most, languages = english, ENGLISH_STOP
    if strange > max(english, 1):  # some language, though perhaps none that has a list
        most, languages = strange, OTHER_SCRIPTS_STOP
    for language in range(1, LANGUAGES if candidates else 0):
        if votes[language] and votes[language] + strange > most:
            most, languages = votes[language] + strange, 1 << language
        elif votes[language] + strange == most > english and votes[language]:
            languages |= 1 << language
    return languages
