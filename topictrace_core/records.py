"""What a run writes. Fields that are at their default are left out of the JSON."""

from hashlib import blake2b
from typing import Any, Literal, NamedTuple

from msgspec import Struct, field

Strength = Literal["weak", "medium", "strong"]
EventType = Literal[
    "unchanged", "absorb", "dissolve", "split", "merge", "disappear", "emerge", "reappear"
]
AlertType = Literal["emerge", "split", "surge", "update"]


def record_id(*parts: object) -> str:
    """An id that depends on `parts` alone."""
    return blake2b("\0".join(map(str, parts)).encode(), digest_size=10).hexdigest()


class Span(NamedTuple):
    """The window that records are being made for."""

    number: int  # counted from the Unix epoch
    start: str
    end: str
    group: str = ""
    starts_at: int = 0  # `start` and `end` as times, since days and months differ in length
    ends_at: int = 0

    def topic_id(self, number: int | str) -> str:
        """An id for a topic that begins here."""
        return record_id(self.group, self.start, number)[:12]


class Record(Struct, omit_defaults=True, gc=False):
    pass


class WindowRecord(Record):
    id: str
    window_start: str
    window_end: str


class Example(Record):
    """A post that a person can look up."""

    id: str
    text: str
    created_at: str
    author: str = ""
    url: str = ""
    removed_with: list[str] = field(default_factory=list)  # other ids whose deletion takes it too
    copies: int = 0  # further posts with this text in its window, such as reposts


class Subtopic(Record):
    """One of the finer clusters of a topic."""

    terms: list[str]
    posts: int


class Topic(WindowRecord):
    """A topic in a window."""

    topic: str  # lasts while the topic does
    label: str
    terms: list[str]  # weightiest first
    weights: list[float]  # one a term
    posts: int
    subtopics: list[Subtopic]
    since: str  # the start of the topic's first window
    parents: list[str]  # the topics that it split from, or that merged into it
    examples: list[Example]
    group: str = ""
    earlier_posts: int = 0  # of earlier windows, which were waiting until it took them in this one
    headline: str = ""  # one readable line, taken from a post
    headline_from: list[str] = field(default_factory=list)  # ids whose deletion withdraws it


class Quotes(WindowRecord):
    """Distinct posts of a topic in a window, for reading: the most spread, and others over time."""

    topic: str
    posts: list[Example]  # oldest first
    group: str = ""


class Membership(Record):
    weak: float
    medium: float
    strong: float


class Event(WindowRecord):
    """A transition from the topics of the window before to those of this one."""

    type: EventType
    sources: list[str]
    targets: list[str]
    x: float
    membership: Membership
    strength: Strength  # the largest membership
    crisp: bool  # whether the crisp model also reports it
    group: str = ""


class Alert(WindowRecord):
    """Something to tell a person."""

    type: AlertType
    event: str
    topics: list[str]  # the new topic, or the branches
    label: str
    terms: list[str]
    strength: Strength
    posts: int
    distinct_posts: int  # without copies and reposts
    rise: float  # times the usual level
    examples: list[Example]
    authors: int | None = None  # distinct authors, where posts carry them
    group: str = ""
    raised_at: str = ""  # the stream's time. No later post was used.
    near_copies: bool = False  # the posts are nearly one text, as in a campaign
    headline: str = ""  # one readable line on what happened, taken from a post
    headline_from: list[str] = field(default_factory=list)  # ids whose deletion withdraws it
    link: str = ""  # the address of its story on the live page

    def __post_init__(self) -> None:
        self.raised_at = self.raised_at or self.window_end  # format 1 raised all alerts then


class SummaryTopic(Record):
    """An NMF topic."""

    terms: list[str]
    sentence: str  # a post's text, unchanged
    post: str  # that post's id
    posts: int
    traced: list[str]  # the live topics that it covers
    removed_with: list[str] = field(default_factory=list)  # as in an example, for that post


class WordCloud(Record):
    """A consensus cluster, with how many of its posts hold each of its commonest terms."""

    posts: int
    counts: dict[str, int]


class Summary(WindowRecord):
    """The themes of several windows."""

    posts: int  # all posts of those windows
    duplicates: int
    noise: int
    k: int
    eigenvalues: list[float]
    topics: list[SummaryTopic]
    clusters: list[WordCloud]
    sampled: bool
    retained: int  # the posts that were analysed: fewer than `posts` if sampled
    group: str = ""


class Assignment(Record):
    """A post's topic."""

    post: str
    window_start: str
    topic: str | None


class Origin(Record):
    """Where input came from: a file and line, or a Kafka topic, partition and offset."""

    file: str | None = None
    line: int | None = None
    topic: str | None = None
    partition: int | None = None
    offset: int | None = None


class Rejected(Record):
    """Input that was not used. `reason` reads "cause" or "cause: detail"."""

    reason: str
    origin: Origin
    raw: str


class Counts(Struct):
    """`read` = `accepted` + `skipped` + `rejected` + `late`."""

    read: int = 0
    accepted: int = 0
    skipped: int = 0
    rejected: int = 0
    late: int = 0
    delayed: int = 0  # of the accepted: they came behind the watermark, and were traced then
    windows: int = 0
    topics: int = 0
    events: int = 0
    alerts: int = 0
    summaries: int = 0
    failed_summaries: int = 0


class Run(Struct):
    """What run.json holds."""

    version: str
    format: int  # of the output folder
    settings: dict[str, Any]  # with secrets masked
    counts: Counts
    reasons: dict[str, int] = field(default_factory=dict)  # why input was not accepted, by cause
    finished: bool = False
