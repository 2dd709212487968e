"""What a way of following topics must do, and what it makes of a window."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from topictrace_core.batch import Batch
from topictrace_core.posts import Post
from topictrace_core.records import Alert, Event, Quotes, Span, Topic

Settled = tuple[Sequence[Post], Sequence[str | None]]  # posts whose topics are final, and those


class Findings(NamedTuple):
    topics: list[Topic]
    events: list[Event]
    alerts: list[Alert]  # besides those that were raised within the window
    topic_of: list[str | None]  # for each of the window's posts, as far as it is known
    settled: Settled
    nodes: int  # of what was clustered
    edges: int
    quotes: Sequence[Quotes] = ()


class Follower(Protocol):
    def add(self, batch: Batch, deleted: list[str], span: Span) -> list[Alert]:
        """Take whole steps of the open window. Deletions, if any, are those of a single step."""

    def close(self, batch: Batch, deleted: list[str], span: Span) -> Findings:
        """End the window, given the posts of its last part and all its deletions."""

    def flush(self) -> Settled:
        """Give up waiting for the topic of any post."""

    def save(self, batch: Batch) -> object:
        """All that it knows, without the open window's `batch`, which is saved beside it."""
