"""Times as people and programs write them, as milliseconds since the Unix epoch."""

import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from functools import lru_cache
from itertools import repeat
from operator import floordiv, itemgetter, sub
from typing import Any

from topictrace_connectors.formats.ids import is_absent
from topictrace_connectors.formats.limits import Unusable, excerpt
from topictrace_connectors.formats.options import InputOptions, zone_named
from topictrace_core.posts import EPOCH

LATEST = 4_102_444_800_000  # the year 2100
AMBIGUOUS = "ambiguous date"
_CLOCK = re.compile(
    r"(?:(?<![\d:+-])(\d\d?):|(?<=[\d,] )(\d\d?)\.)(\d\d)(?:[:.](\d\d)(?:[.,](\d+))?)?"
    r"(?:\s?([aApP])\.?[mM]\b\.?)?"
)
# A date like 03/04/2024, which does not say which is the day.
_ALL_NUMBERS = re.compile(r"(?<![\d:/.-])(\d\d?)[-/., ]+(\d\d?)[-/., ]+(\d{4}|\d\d)(?![\d:])")
# What browsers, Go and X's pages add. dateutil would also read GMT+1 as west of Greenwich.
_ORNAMENT = re.compile(r"(?<=\s)[·-](?=\s)|\(.*\)$|(?:UTC|GMT)(?=[+-])|(?<=[+-]\d{4}) [A-Z]+$")
_ORDERS = ("day-first", "month-first")
_LONGEST = 100  # characters
_MILLISECOND = timedelta(milliseconds=1)
_SERIAL_AND_CLOCK = re.compile(r"\d{5} \d\d?:\d\d")
_MAY_START_WITH_YEAR = re.compile(r"\d\d-\d\d-\d\d")
_NUMBER = re.compile(r"\d+(?:[.,]\d+)?|\d[.,]\d{9,}[Ee]\+\d\d", re.ASCII)
# Abbreviations with one usual meaning. America's are those of RFC 5322, but for Central time,
# whose CST is also China's.
_ZONE_HOURS = {
    "PST": -8, "PDT": -7, "MST": -7, "MDT": -6, "EST": -5, "EDT": -4, "CET": 1, "CEST": 2,
    "EET": 2, "EEST": 3, "MSK": 3, "JST": 9, "KST": 9, "AEST": 10, "AEDT": 11, "AWST": 8,
    "NZST": 12, "NZDT": 13, "WET": 0, "WEST": 1, "WAT": 1, "CAT": 2, "SAST": 2, "EAT": 3, "PKT": 5,
    "WIB": 7, "ICT": 7, "SGT": 8, "HKT": 8, "PHT": 8, "BRT": -3, "BRST": -2, "ART": -3, "COT": -5,
}  # fmt: skip


class TimeReader:
    """Reads 03/04/2024 only if it is told the order, or may learn it from a date like 13/04/2024.

    A stream may not: its result would depend on which worker had seen which message.
    """

    def __init__(self, options: InputOptions, *, learns_order: bool = False) -> None:
        self.zone = zone_named(options.timezone)
        self._format = options.time_format or ""
        self._has_pattern = "%" in self._format
        self._is_told = bool(options.time_format or options.time_field)
        self.learns_order = learns_order
        self.proofs: dict[str, str] = {}  # for each order, a date that can have no other
        self._read_text = lru_cache(maxsize=256)(self._read)  # neighbours often share a time
        self._day = lru_cache(maxsize=1024)(self._read_day)

    def read_all(self, values: list[Any]) -> tuple[list[Any], list[bool]]:
        """For each, its time or else why it has none, and whether it lacks a zone.

        ISO 8601, datetimes and whole numbers take no Python step a value.
        """
        kinds, count = set(map(type, values)), len(values)
        with suppress(TypeError, ValueError, OverflowError, LookupError):  # they are not all alike
            if kinds == {int} and not self._format and min(values) >= 1e8:
                (scale,) = {_per_second(min(values)), _per_second(max(values))}
                times, is_local = [value * 1000 // scale for value in values], False
            else:
                moments = values if kinds == {datetime} else self._of_iso(values)
                is_local = moments[0].tzinfo is None and self.zone is UTC
                epoch = EPOCH.replace(tzinfo=None) if is_local else EPOCH
                times = list(map(floordiv, map(sub, moments, repeat(epoch)), repeat(_MILLISECOND)))
            if min(times) >= 0 and max(times) < LATEST:
                return times, [is_local] * count
        read, short = self._read, self._read_text
        each = [short(v) if type(v) is str and len(v) <= _LONGEST else read(v) for v in values]
        return list(map(itemgetter(0), each)), list(map(itemgetter(1), each))

    def _of_iso(self, values: list[Any]) -> list[datetime]:
        if self._has_pattern or not set(map(itemgetter(10), values)) <= {"T", " "}:
            raise ValueError
        return list(map(datetime.fromisoformat, values))

    def read(self, value: Any) -> int:
        if not isinstance(time := self._read(value)[0], int):
            raise time or Unusable("no time")
        return time

    def insists_on(self, problem: Unusable) -> bool:
        """Whether the user has said what the time is like, or a later date may yet explain it."""
        return self._is_told or (self.learns_order and str(problem).startswith(AMBIGUOUS))

    def _read(self, value: Any) -> tuple[int | Unusable | None, bool]:
        try:
            moment = value if isinstance(value, datetime) else self._moment(value)
            if is_local := moment.tzinfo is None:
                moment = moment.replace(tzinfo=self.zone)
            if 0 <= (time := (moment - EPOCH) // _MILLISECOND) < LATEST:
                return time, is_local
            return Unusable(f"bad time: {excerpt(value)} is not between 1970 and 2100"), False
        except Unusable as problem:
            return problem.with_traceback(None), False
        except (ValueError, OverflowError, KeyError, TypeError):
            if is_absent(str(value)[:9].strip()):
                return None, False
            return Unusable(f"bad time: {excerpt(value)}; {self._advice(value)}"), False

    def _moment(self, value: Any) -> datetime:
        if isinstance(value, dict) and len(value) == 1 and str(*value).startswith("$"):
            return self._moment(*value.values())  # MongoDB's {"$date": ...}
        text = str(value).strip().lstrip("'")
        if len(text) > _LONGEST or isinstance(value, list | dict):
            raise ValueError
        if self._has_pattern:
            return datetime.strptime(text, self._format)
        if len(text) > 15 and text[10] in "T ":
            with suppress(ValueError):
                return datetime.fromisoformat(text)
        if self._format == "excel" and _SERIAL_AND_CLOCK.match(text):
            return self._of_number(text[:5]) + _split_clock(text)[1]
        return self._of_number(text) if _NUMBER.fullmatch(text) else self._of_words(text)

    def _of_words(self, text: str) -> datetime:
        midnight, clock = _split_clock(text)
        day, zone = self._day(midnight)
        if not isinstance(zone, str):
            return day + clock
        # The user's zone comes first, since names such as IST and CST each stand for several.
        for fold in (0, 1):
            moment = (day + clock).replace(tzinfo=self.zone, fold=fold)
            if moment.tzname() == zone:
                return moment
        if zone in _ZONE_HOURS:
            return moment.replace(tzinfo=timezone(timedelta(hours=_ZONE_HOURS[zone])))
        if not str(moment.tzname()).isalpha():  # the user's zone has only numbers for a name
            return moment
        raise Unusable(
            f"bad time: {excerpt(text)} gives only an abbreviation of its zone; "
            "name the zone with --timezone, as in America/Chicago or +05:30"
        )

    def _of_number(self, text: str) -> datetime:
        number = int(text) if text.isdecimal() else float(text.replace(",", "."))
        if self._format == "excel":
            return datetime(1899, 12, 30) + timedelta(seconds=round(number * 86_400))
        if self._format != "epoch":
            if len(text) in (8, 14) and text.isdecimal() and text[:2] in ("19", "20"):
                return datetime.fromisoformat(f"{text[:8]}T{text[8:] or '00'}")
            if number < 1e8:  # more likely a spreadsheet's day or a year than a time before 1973
                raise ValueError
        return EPOCH + timedelta(microseconds=round(number * 10**6) // _per_second(number))

    def _read_day(self, text: str) -> tuple[datetime, tzinfo | str | None]:
        if numbers := _ALL_NUMBERS.search(text):
            first, second, year = numbers.groups()
            day, month = (first, second) if self._is_day_first(numbers) else (second, first)
            text = text.replace(numbers[0], f"{('20' + year)[-4:]}-{month}-{day}")
        if not (found := _parse_date(text)):
            raise ValueError
        return found[0].replace(tzinfo=found[1] if isinstance(found[1], tzinfo) else None), found[1]

    def _is_day_first(self, date: re.Match[str]) -> bool:
        if self._format in _ORDERS:
            return self._format == _ORDERS[0]
        first, second = int(date[1]), int(date[2])
        if not 1 <= min(first, second) <= 12 or max(first, second) > 31:
            raise ValueError
        if not _MAY_START_WITH_YEAR.fullmatch(date[0]):
            if self.learns_order and max(first, second) > 12:
                self.proofs.setdefault(_ORDERS[second > 12], date[0])
                self._read_text.cache_clear()  # of the dates that were ambiguous
            if self.proofs or first == second:
                return _ORDERS[0] in self.proofs
        raise Unusable(
            f"{AMBIGUOUS}: nothing shows the order of day and month in dates like {date[0]!r}; "
            "pass --time-format day-first, month-first or a pattern"
        )

    def _advice(self, value: Any) -> str:
        if self._format:
            return f"it does not fit the time format {self._format!r}"
        if _NUMBER.fullmatch(str(value)) or _SERIAL_AND_CLOCK.match(str(value)):
            return "pass --time-format excel for a spreadsheet's days, or epoch for seconds"
        return "if it is a time, describe its form with --time-format"


def _per_second(number: float) -> int:
    """Seconds, milliseconds, microseconds and nanoseconds do not overlap from 1973 to 2100."""
    return 1 if number < 1e11 else 10**3 if number < 1e14 else 10**6 if number < 1e17 else 10**9


def _split_clock(text: str) -> tuple[str, timedelta]:
    """The date at midnight, and the time since. dateutil takes 50 µs, so it reads each day once."""
    if not (match := _CLOCK.search(text)):
        return text, timedelta()
    before_colon, before_point, minute, second, fraction, half = match.groups("")
    hours, minutes, seconds = int(before_colon or before_point), int(minute), int(second or 0)
    if hours > (12 if half else 23) or minutes > 59 or seconds > 59:
        raise ValueError
    if half:
        hours = hours % 12 + (12 if half in "pP" else 0)
    microseconds = int(fraction[:6].ljust(6, "0")) if fraction else 0
    clock = timedelta(0, hours * 3600 + minutes * 60 + seconds, microseconds)
    return f"{text[: match.start()]}00:00{text[match.end() :]}", clock


@lru_cache(maxsize=2**14)
def _parse_date(text: str) -> tuple[datetime, tzinfo | str | None] | None:
    """A whole date, and its offset or else the abbreviation of its zone."""
    from dateutil.parser import parse

    zone: tzinfo | str | None = None

    def note_zone(name: str | None, offset: int | None) -> None:
        nonlocal zone
        zone = name if offset is None else timezone(timedelta(seconds=offset))

    # dateutil takes what is missing from a default, so two defaults show that nothing is.
    try:
        one, other = (
            parse(_ORNAMENT.sub("", text), default=datetime(year, month, month), tzinfos=note_zone)
            for year, month in ((4, 1), (8, 3))
        )
    except (ValueError, OverflowError):
        return None
    return (one, zone) if one == other else None
