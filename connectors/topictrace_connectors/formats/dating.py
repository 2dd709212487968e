"""Which of a record's times is its post's."""

import re
from collections.abc import Iterator, Sequence
from datetime import datetime
from functools import lru_cache
from time import time as now
from typing import Any

from topictrace_connectors.formats.fields import Rows
from topictrace_connectors.formats.ids import rounded_snowflake_time
from topictrace_connectors.formats.times import AMBIGUOUS, LATEST, TimeReader

DAY = 86_400_000
_MINUTE = 60_000
_WHOLE = re.compile(r"\d+[-/]|\d{7}|.{19}")  # more than a time of day


def post_times(
    rows: Rows, reader: TimeReader, tweeted: list[int | None], fallbacks: Sequence[int | None]
) -> list[int]:
    """The first that can be read. One with no zone gives way to another that shows its zone."""
    count, candidates = len(rows.records), _candidates(rows)
    name, column = next(candidates, ("", [None] * count))
    (times, are_local), sources = reader.read_all(column), [name] * count
    are_local = [False] * count if "utc" in name.lower() else are_local
    is_sure = not any(are_local) and set(map(type, times)) == {int}
    unsure = list(range(0 if is_sure else count))
    while (unsure := [r for r in unsure if are_local[r] or type(times[r]) is not int]) and (
        candidate := next(candidates, None)
    ):
        spares = reader.read_all([candidate[1][row] for row in unsure])
        for row, spare, is_local in zip(unsure, *spares, strict=True):
            if type(time := times[row]) is not int:
                is_better = type(spare) is int or time is None or str(spare).startswith(AMBIGUOUS)
            else:
                is_exact = type(spare) is int and not is_local
                is_better = is_exact and _shows_zone(time, spare, reader, 2 * DAY)
            if is_better:
                times[row], are_local[row], sources[row] = spare, is_local, candidate[0]
    id_name = next((name for role, name in rows.taken if role == "id"), "")
    for row in unsure:
        time, held = times[row], tweeted[row] if tweeted else None
        if type(time) is int:
            if not held:
                rows.taken["zone", rows.layout.options.timezone] = None
            elif abs(held - time) > _MINUTE and _shows_zone(time, held, reader):
                times[row], sources[row] = held, id_name
            continue
        times[row], sources[row] = 0, ""
        held = held or rounded_snowflake_time(rows.value("id", row))
        if held and held < 1000 * now() + DAY and not (time and reader.insists_on(time)):
            times[row], sources[row] = held, id_name
        elif not time and (fallback := fallbacks[row]) is not None and 0 <= fallback < LATEST:
            times[row] = fallback
        else:
            rows.refuse(row, time or rows.missing("time"))
    rows.taken |= {("time", name): None for name in dict.fromkeys(sources) if name}
    return times


def _candidates(rows: Rows) -> Iterator[tuple[str, list[Any]]]:
    """The best first. A date and a clock beat a whole time only if they have their offset."""
    fields, nothing = rows.layout.fields, [None] * len(rows.records)
    parts = fields["day_and_clock"]
    order = [{field: name} for field, name in fields["time"].items()]
    order.insert(0 if len(parts) == 3 else len(order), parts)
    for each in order:
        if any(columns := list(map(rows.column, each))):
            split = map(_joined, *(column or nothing for column in columns))
            yield " + ".join(each.values()), list(split) if each is parts else columns[0]


def _shows_zone(local: int, exact: int, reader: TimeReader, of_a_date: int = 0) -> bool:
    """Whether these are one moment on two clocks, and not, say, when it was posted and saved."""
    gap, quarter = exact - local, 15 * _MINUTE
    if not local % quarter and f"{datetime.fromtimestamp(local / 1e3, reader.zone):%H%M}" == "0000":
        return abs(gap) < of_a_date  # how far a date with no time of day may be from it
    slack = 2000 if local % _MINUTE else _MINUTE  # the local time may lack its seconds
    return quarter - _MINUTE < abs(gap) < DAY and (gap + 2000) % quarter < slack + 2000


def _joined(day: object, clock: object, zone: object = None) -> object:
    """A time that is spread over columns, as twint writes, unless one of them holds all of it."""
    if clock is None or _WHOLE.match(time := str(clock)):
        return clock or day
    date, offset = _date_and_offset(str(day)[:99], str(zone)[:9])
    return day if day is None or ":" in date else f"{date} {time}{offset}"


@lru_cache(maxsize=256)
def _date_and_offset(day: str, zone: str) -> tuple[str, str]:
    """A spreadsheet gives a day its midnight, and drops an offset's plus and zeros."""
    match = re.fullmatch(r"([+-]?)(\d\d?:?\d\d|0|UTC)", zone.strip())
    offset = (match[1] or "+") + re.sub(r"\D", "", match[2]).zfill(4) if match else ""
    return day.removesuffix("00:00:00").rstrip("T "), offset
