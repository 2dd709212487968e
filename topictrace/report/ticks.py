"""Round times for a figure's axis, on the clocks and the calendar of a time zone."""

from datetime import datetime, timedelta, tzinfo

from topictrace_core.windows import DAY, MONTH, Windows

_MINUTE = 60_000
_STEPS = (
    *(minutes * _MINUTE for minutes in (1, 2, 5, 10, 15, 30, 60, 120, 180, 360, 720)),
    *(days * DAY for days in (1, 2, 7, 14)),
    *(months * MONTH for months in (1, 2, 3, 6, 12, 24, 60, 120)),
)


def round_times(start: float, end: float, least: float, zone: tzinfo) -> list[int]:
    """Those from `start` to `end` that are at least `least` apart. All are in milliseconds.

    >>> from datetime import UTC
    >>> [time // DAY for time in round_times(DAY, 70 * DAY, 20 * DAY, UTC)]
    [31, 59]
    """
    steps = Windows(next((step for step in _STEPS if step >= least), _STEPS[-1]), zone)
    offset = _local(start, zone).utcoffset() or timedelta()
    shift = 0 if steps.follow_calendar else offset // timedelta(milliseconds=1)
    first, last = (steps.number(round(time) + shift) for time in (start - 1, end))
    return [steps.start(number) - shift for number in range(first + 1, last + 1)]


def time_labels(times: list[float], zone: tzinfo) -> list[str]:
    """Times of day, or days where all are midnights. The day, or the year, is said once."""
    moments = [_local(time, zone) for time in times]
    by_days = times[-1] - times[0] > 7 * DAY or not any(m.hour or m.minute for m in moments)
    labels, before = [], ""
    for moment in moments:
        day = f"{moment.day} {moment:%b}"
        text, context = (
            (day, f"{moment:%Y}") if by_days else (f"{moment:%H:%M}", f"{day} {moment:%Y}")
        )
        labels.append(f"{context if context != before else ''}\n{text}")
        before = context
    return labels


def spoken_length(milliseconds: float) -> str:
    """
    >>> spoken_length(90 * 60_000), spoken_length(18 * DAY)
    ('90 minutes', '18 days')
    """
    units = (("days", DAY), ("hours", 60 * _MINUTE), ("minutes", _MINUTE))
    unit, size = next((each for each in units if milliseconds >= 2 * each[1]), ("seconds", 1000))
    return f"{milliseconds / size:.0f} {unit}"


def _local(time: float, zone: tzinfo) -> datetime:
    return datetime.fromtimestamp(round(time / 1000), zone)
