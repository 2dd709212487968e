"""Where windows begin and end."""

from datetime import datetime, timedelta, tzinfo
from functools import lru_cache
from typing import NamedTuple

from topictrace_core.settings import STEP

DAY = 86_400_000
WEEK = 7 * DAY
MONTH = 2_629_746_000  # the Gregorian calendar's mean


class Windows(NamedTuple):
    """Consecutive windows, numbered from the Unix epoch.

    With a `zone`, windows of whole days, weeks or months follow its calendar. A week then begins
    on Monday, and a day on which the clocks change has 23 or 25 hours.

    >>> from datetime import UTC
    >>> months = Windows(MONTH, UTC)
    >>> months.number(45 * DAY), months.start(1) // DAY, months.end_of(45 * DAY) // DAY
    (1, 31, 59)
    """

    length: int
    zone: tzinfo | None = None

    @property
    def follow_calendar(self) -> bool:
        return self.zone is not None and not (self.length % DAY and self.length % MONTH)

    def start(self, number: int) -> int:
        return _midnight(self, number) if self.follow_calendar else number * self.length

    def number(self, time: int) -> int:
        """Of the window that holds `time`."""
        number = time // self.length
        if self.follow_calendar:
            while _midnight(self, number) > time:
                number -= 1
            while _midnight(self, number + 1) <= time:
                number += 1
        return number

    def start_of(self, time: int) -> int:
        return self.start(self.number(time))

    def end_of(self, time: int) -> int:
        return self.start(self.number(time) + 1)

    def last_step(self, time: int) -> int:
        """The latest moment up to `time` at which stories are weighed or a window ends."""
        return max(time - time % STEP, self.start_of(time))


@lru_cache(256)
def _midnight(windows: Windows, number: int) -> int:
    length, zone = windows
    try:
        if length % DAY:
            years, month = divmod(number * length // MONTH, 12)
            day = datetime(1970 + years, 1 + month, 1, tzinfo=zone)
        else:
            back_to_monday = 0 if length % WEEK else 3  # the epoch was a Thursday
            day = datetime(1970, 1, 1, tzinfo=zone)
            day += timedelta(number * length // DAY - back_to_monday)
        return int(day.timestamp()) * 1000
    except (OverflowError, ValueError):  # a stand-in for "never", which is in no calendar
        return number * length
