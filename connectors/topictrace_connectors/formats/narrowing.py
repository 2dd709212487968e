"""Which posts the user wants: those in some languages, or with some words."""

import re
from functools import lru_cache
from itertools import repeat
from unicodedata import normalize

from topictrace_connectors.formats.fields import Rows
from topictrace_connectors.formats.ids import is_absent
from topictrace_connectors.formats.limits import MAX_LABEL, NotAPost
from topictrace_connectors.formats.options import LANGUAGE_TAG, InputOptions

# A letter or digit, but for the scripts in which no space marks the end of a word: Thai, Lao,
# Burmese, Khmer, Chinese and Japanese, and Korean, whose particles are joined to their nouns.
_SPACED = r"[^\W_\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u2e80-\ud7ff]"


def narrow(rows: Rows, texts: list[str], options: InputOptions) -> None:
    if wanted := set(languages(",".join(options.lang))):
        for row, own in enumerate(map(languages, rows.first("lang") or repeat("", len(texts)))):
            if wanted.isdisjoint(own):
                rows.refuse(row, NotAPost("other language" if own else "no language"))
    if words := options.match and _any_of(tuple(options.match)):
        for row, text in enumerate(texts):
            if row not in rows.problems and not words.search(_folded(text)):
                rows.refuse(row, NotAPost("no match"))


def languages(value: object) -> list[str]:
    """Tags without their region or script. Anything else, such as "English", stays as it is.

    >>> languages(["en-US", "FR"]), languages("['pt_BR', 'es']")
    (['en', 'fr'], ['pt', 'es'])
    """
    # A table holds a list as its text, so every list is read that way.
    names = (name.strip("[]()'\" ") for name in str(value)[:MAX_LABEL].split(","))
    tags = ((name, LANGUAGE_TAG.fullmatch(name)) for name in names if not is_absent(name))
    return [tag[1].lower() if tag else name for name, tag in tags]


@lru_cache(maxsize=8)
def _any_of(phrases: tuple[str, ...]) -> re.Pattern[str]:
    patterns = []
    for phrase in map(_folded, map(str.strip, phrases)):
        rest = r"\s+".join(map(re.escape, re.split(r"\s+", phrase[1:])))
        # Looking behind only after the first letter lets the search skip ahead to that letter.
        start = f"(?<!{_SPACED}.)" if re.match(_SPACED, phrase[0]) else ""
        end = f"(?!{_SPACED})" if re.match(_SPACED, phrase[-1]) else ""
        patterns.append(re.escape(phrase[0]) + start + rest + end)
    return re.compile("|".join(patterns))


def _folded(text: str) -> str:
    return normalize("NFKC", text).casefold()
