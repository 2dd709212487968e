"""The report tells time in window numbers. A clock turns them into times, and back."""

from bisect import bisect
from operator import itemgetter

from msgspec import Struct, field

_NUMBER, _TIME = 0, 1


class Clock(Struct):
    """Time is straight between knots, and goes on at `length` a window beyond them.

    Windows of one length need one knot. A calendar's odd day or month adds its own two edges.
    """

    length: int = 0  # of the first window, in milliseconds
    knots: list[tuple[int, int]] = field(default_factory=list)  # a window's number and start
    lengths: dict[int, int] = field(default_factory=dict)  # how many windows had each
    end: int = 0  # of the latest window

    def note(self, start: int, end: int) -> int:
        """Take in a window, and give its number."""
        if not self.knots:
            self.length, self.end = end - start, start
            self.knots.append((start // self.length, start))
        if start < self.end:
            return round(self.number(start))
        number = round(self.number(start))
        if self.time(number) != start or self.time(number + 1) != end:
            last = round(self.number(self.end)), self.end
            number = max(number, last[_NUMBER] + (start > self.end))
            edges = dict.fromkeys([last, (number, start), (number + 1, end)])
            self.knots += [edge for edge in edges if edge > self.knots[-1]]
        self.lengths[end - start] = self.lengths.get(end - start, 0) + 1
        self.end = end
        return number

    @property
    def usual(self) -> int:
        """The commonest length, or 0 before the first window."""
        return max(self.lengths, key=self.lengths.__getitem__, default=0)

    def time(self, number: float) -> float:
        return self._along(number, _NUMBER, _TIME)

    def number(self, time: float) -> float:
        return self._along(time, _TIME, _NUMBER)

    def _along(self, value: float, given: int, wanted: int) -> float:
        after = bisect(self.knots, value, key=itemgetter(given))
        start = self.knots[max(0, after - 1)]
        end = start[_NUMBER] + 1, start[_TIME] + self.length
        if 0 < after < len(self.knots):
            end = self.knots[after]
        moved = (value - start[given]) * (end[wanted] - start[wanted])
        return start[wanted] + moved / (end[given] - start[given])
