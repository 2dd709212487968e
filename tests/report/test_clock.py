"""Window numbers and times, against the standard library's calendar."""

from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from topictrace.report.clock import Clock

ZONE = ZoneInfo("America/New_York")
CALENDARS = {
    "days from a short one": lambda n: datetime(2024, 3, 10, tzinfo=ZONE) + timedelta(days=n),
    "days": lambda n: datetime(2024, 1, 1, tzinfo=ZONE) + timedelta(days=n),
    "weeks": lambda n: datetime(2024, 1, 1, tzinfo=ZONE) + timedelta(weeks=n),
    "months": lambda n: datetime(2023 + (n + 1) // 12, (n + 1) % 12 + 1, 1, tzinfo=ZONE),
}


@pytest.mark.parametrize("calendar", CALENDARS)
def test_each_window_has_its_own_edges_and_a_gap_stays_a_gap(calendar):
    def start(n):
        return int(CALENDARS[calendar](n).timestamp() * 1000)

    clock, busy = Clock(), [n for n in range(500) if n % 7 != 3 and not 60 < n < 90]
    numbers = {n: clock.note(start(n), start(n + 1)) for n in busy}
    for n, number in numbers.items():
        assert (clock.time(number), clock.time(number + 1)) == (start(n), start(n + 1))
        assert clock.note(start(n), start(n + 1)) == clock.number(start(n)) == number
        assert (number + 1 in numbers.values()) == (n + 1 in numbers)
