"""What a user can say about the input, where its own names and forms do not say enough."""

import re
from datetime import UTC, datetime, timedelta, timezone, tzinfo

from topictrace_core.settings import Settings

NAMED_TIME_FORMATS = ("day-first", "month-first", "epoch", "excel")
LANGUAGE_TAG = re.compile(r"([A-Za-z]{2,3})(?:[-_][A-Za-z0-9]+)*")
_OFFSET = re.compile(r"(?:UTC|GMT)?([+-])(\d\d?):?([0-5]\d)?")


class InputOptions(Settings, frozen=True, kw_only=True, cache_hash=True):
    """Fields are named as in the file, in any case, with dots for nested ones."""

    text_field: str | None = None
    time_field: str | None = None
    id_field: str | None = None
    author_field: str | None = None
    time_format: str | None = None  # a strptime pattern, or one of NAMED_TIME_FORMATS
    timezone: str = "UTC"  # of times that carry none: a name or an offset
    encoding: str = "utf-8"
    separator: str | None = None  # between a table's cells
    group_by: str | None = None
    lang: tuple[str, ...] = ()  # if any, only posts in one of these languages are taken
    match: tuple[str, ...] = ()  # if any, only posts with one of these words or phrases

    @property
    def groups_by_language(self) -> bool:
        return (self.group_by or "").lower() in ("lang", "language", "langs")

    @property
    def named_fields(self) -> dict[str, str]:
        """By role."""
        named = {role: getattr(self, f"{role}_field") for role in ("text", "time", "id", "author")}
        named["group"] = None if self.groups_by_language else self.group_by
        return {role: name for role, name in named.items() if name}

    @property
    def delimiter(self) -> str | None:
        return "\t" if (self.separator or "").lower() in ("tab", "\\t") else self.separator

    def __post_init__(self) -> None:
        zone_named(self.timezone)
        try:
            "a".encode(self.encoding)
        except LookupError:
            raise ValueError(f"unknown encoding {self.encoding!r}; try cp1252 or utf-16") from None
        if self.delimiter is not None and not re.fullmatch(r'[^"\r\n\0]', self.delimiter):
            raise ValueError(f"the separator {self.separator!r} must be one character, or tab")
        if self.time_format and self.time_format not in NAMED_TIME_FORMATS:
            _check_pattern(self.time_format)
        for name in self.lang:
            if not LANGUAGE_TAG.fullmatch(name):
                raise ValueError(f"{name!r} is not a language's code, such as en or fr")
        if not all(map(str.strip, self.match)):
            raise ValueError("a word to match is empty")


def zone_named(name: str) -> tzinfo:
    if name.upper() in ("UTC", "GMT", "Z"):
        return UTC
    if (match := _OFFSET.fullmatch(name)) and int(match[2]) < 24:
        offset = timedelta(hours=int(match[2]), minutes=int(match[3] or 0))
        return timezone(-offset if match[1] == "-" else offset)
    from zoneinfo import ZoneInfo

    try:
        return ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        raise ValueError(f"unknown timezone {name!r}; write it as Europe/Paris or +01:00") from None


def _check_pattern(pattern: str) -> None:
    sample = datetime(2024, 3, 14, tzinfo=UTC)
    try:
        if datetime.strptime(sample.strftime(pattern), pattern).date() == sample.date():
            return
    except (ValueError, re.error):
        pass
    raise ValueError(
        f"the time format {pattern!r} is neither a pattern with a year, a month and a day, "
        f"such as '%d/%m/%Y %H:%M', nor one of {', '.join(NAMED_TIME_FORMATS)}"
    )
