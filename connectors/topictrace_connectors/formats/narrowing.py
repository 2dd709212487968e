"""Which posts the user wants: those in some languages, or with some words."""

import re
from collections.abc import Iterable
from unicodedata import normalize

from topictrace_connectors.formats.draft import Record
from topictrace_connectors.formats.fields import LANGUAGE, field_value
from topictrace_connectors.formats.ids import is_absent
from topictrace_connectors.formats.limits import MAX_LABEL, NotAPost
from topictrace_connectors.formats.options import LANGUAGE_TAG, InputOptions

# A letter or digit, but for the scripts in which no space marks the end of a word: Thai, Lao,
# Burmese, Khmer, Chinese and Japanese, and Korean, whose particles are joined to their nouns.
_SPACED = r"[^\W_\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u2e80-\ud7ff]"


class Narrowing:
    def __init__(self, options: InputOptions) -> None:
        self._languages = frozenset(map(_language, options.lang))
        self._words = _any_of(options.match) if options.match else None

    def check(self, record: Record, text: str) -> None:
        """Raise if the post is not wanted."""
        if self._languages and self._languages.isdisjoint(own := languages(record)):
            raise NotAPost("other language" if own else "no language")
        if self._words and not self._words.search(_folded(text)):
            raise NotAPost("no match")


def languages(record: Record) -> list[str]:
    """Those that a post says that it is in.

    >>> languages({"langs": ["en-US", "FR"]}), languages({"Language": "['pt_BR', 'es']"})
    (['en', 'fr'], ['pt', 'es'])
    """
    found = next(filter(None, map(record.get, LANGUAGE)), None) or next(
        filter(None, (field_value(record, name) for name in LANGUAGE)), ""
    )
    # A table holds a list as its text, so every list is read that way.
    names = (name.strip("[]()'\" ") for name in str(found)[:MAX_LABEL].split(","))
    return [_language(name) for name in names if not is_absent(name)]


def _language(name: str) -> str:
    """A tag without its region or script. Anything else, such as "English", stays as it is."""
    return tag[1].lower() if (tag := LANGUAGE_TAG.fullmatch(name)) else name


def _any_of(phrases: Iterable[str]) -> re.Pattern[str]:
    patterns = []
    for phrase in map(_folded, map(str.strip, phrases)):
        first, rest = (
            re.escape(phrase[0]),
            r"\s+".join(map(re.escape, re.split(r"\s+", phrase[1:]))),
        )
        # Looking behind only after the first letter lets the search skip ahead to that letter.
        start = f"(?<!{_SPACED}.)" if re.match(_SPACED, phrase[0]) else ""
        end = f"(?!{_SPACED})" if re.match(_SPACED, phrase[-1]) else ""
        patterns.append(first + start + rest + end)
    return re.compile("|".join(patterns))


def _folded(text: str) -> str:
    return normalize("NFKC", text).casefold()
