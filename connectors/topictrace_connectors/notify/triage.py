"""Which alerts are news, as opposed to history that a run finds while it catches up."""

import time
from datetime import datetime

from topictrace_core.records import Alert, Topic

_GOING_ON = 3  # posts in a window: fewer are a story's echo
_SLACK = 60  # seconds that a caught-up run may take to close a window


def raised_at(alert: Alert) -> float:
    """The stream's time of an alert, in Unix seconds."""
    return _seconds(alert.raised_at)


def pages(alert: Alert) -> bool:
    """An update is for those who follow a story, and wakes nobody."""
    return alert.type != "update"


class Triage:
    """A run that is caught up is the lateness behind the clock, so that counts as no age."""

    def __init__(self, max_age: int, lateness: int) -> None:
        self._max_age, self._lateness = max_age / 1000 or float("inf"), lateness / 1000

    def is_fresh(self, alert: Alert) -> bool:
        return self._age(raised_at(alert)) <= self._max_age

    def is_going_on(self, topic: Topic) -> bool:
        """Whether the story has posts in the last window that could have closed by now."""
        start, end = _seconds(topic.window_start), _seconds(topic.window_end)
        return topic.posts >= _GOING_ON and self._age(end) <= min(
            self._max_age, end - start + _SLACK
        )

    def _age(self, moment: float) -> float:
        return time.time() - moment - self._lateness


def _seconds(iso_time: str) -> float:
    return datetime.fromisoformat(iso_time).timestamp()
