"""What the flow hands to its sinks and listeners."""

from collections.abc import Callable, Container
from typing import TypeVar

from msgspec import Struct, field
from msgspec.structs import replace

from topictrace_core.posts import Post, is_removed
from topictrace_core.records import (
    Alert,
    Assignment,
    Counts,
    Event,
    Example,
    Quotes,
    Rejected,
    Summary,
    Topic,
)


class WindowStats(Struct, frozen=True):
    start: int
    end: int
    posts: int
    nodes: int
    edges: int
    group: str = ""


class WordGraph(Struct):
    """A window's NPMI graph, for people. Edges are (term, term, weight), by position."""

    terms: list[str]
    topics: list[str | None]
    edges: list[tuple[int, int, float]]


class Vitals(Struct):
    """How the run itself is doing. It goes to listeners only. None means "no news"."""

    seconds: dict[str, float] = field(default_factory=dict)  # spent since the last, by stage
    lag: list[tuple[str, int, int]] = field(default_factory=list)  # topic, partition, unread
    connected: bool | None = None  # whether the broker answers
    watermark: int | None = None
    newest: int | None = None  # the date of the newest post that came with this output
    closed_at: float | None = None  # Unix seconds at which this output's windows could close
    snapshot_at: float | None = None  # Unix seconds
    progress: float | None = None  # the share of bounded input that is done


class Output(Struct):
    """Records that are ready, and what the run's totals grow by. Most fields are often empty."""

    windows: list[WindowStats] = field(default_factory=list)
    topics: list[Topic] = field(default_factory=list)
    quotes: list[Quotes] = field(default_factory=list)
    events: list[Event] = field(default_factory=list)
    alerts: list[Alert] = field(default_factory=list)
    summaries: list[Summary] = field(default_factory=list)
    assignments: list[Assignment] = field(default_factory=list)
    rejected: list[Rejected] = field(default_factory=list)
    deleted: list[str] = field(default_factory=list)  # ids of posts and accounts not to be shown
    counts: Counts = field(default_factory=Counts)
    reasons: dict[str, int] = field(default_factory=dict)
    vitals: Vitals = field(default_factory=Vitals)
    assigned: list[Post] = field(default_factory=list)  # one an assignment, if asked for
    graphs: list[tuple[WindowStats, WordGraph]] = field(default_factory=list)  # if asked for


Listener = Callable[[Output], None]


def surviving(examples: list[Example], deleted: Container[str]) -> list[Example]:
    return [each for each in examples if not is_removed(each.id, each.removed_with, deleted)]


Quoting = TypeVar("Quoting", bound=Alert | Topic)


def without(record: Quoting, deleted: Container[str]) -> Quoting:
    """The record, less any examples and headline that came from deleted posts."""
    if any(id in deleted for id in record.headline_from):
        record = replace(record, headline="", headline_from=[])
    kept = surviving(record.examples, deleted)
    return record if len(kept) == len(record.examples) else replace(record, examples=kept)
