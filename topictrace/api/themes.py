"""What `summarize` returns: a summary's record, and the tables that follow from it."""

from collections import Counter
from datetime import timedelta
from typing import Any

from msgspec import Struct
from msgspec.structs import astuple

from topictrace.api.arguments import settings_of
from topictrace.api.records import Alignment, Records
from topictrace.tables.inputs import NO_TIME, Row, Status, columns_of
from topictrace_connectors.files.window import suggested_window
from topictrace_connectors.formats.options import zone_named
from topictrace_core.errors import TopictraceError
from topictrace_core.posts import Post, iso_time
from topictrace_core.records import Summary, SummaryTopic
from topictrace_core.windows import Windows

LABEL_TERMS = 3


class ThemeRow(Struct, gc=False):
    theme: int  # its place in the summary's `topics`
    label: str
    posts: int  # copies included
    terms: list[str]
    sentence: str


class PostTheme(Struct, gc=False):
    id: str | None
    created_at: str | None
    text: str | None
    author: str | None
    theme: int | None
    label: str | None
    status: Status


class ThemeSize(Struct, gc=False):
    window_start: str
    theme: int
    label: str
    posts: int
    share: float  # of all posts of the window


class Themes(Summary, dict=True, gc=True):
    """A summary of some posts, which also knows the theme of each."""

    @classmethod
    def of(
        cls,
        summary: Summary,
        rows: list[Row],
        theme_of: list[int | None],
        timezone: str,
        alignment: Alignment | None = None,
    ) -> "Themes":
        themes = cls(*astuple(summary))
        vars(themes).update(rows=rows, theme_of=theme_of, timezone=timezone, alignment=alignment)
        return themes

    @property
    def record(self) -> Summary:
        """As summaries.jsonl has it."""
        return Summary(*astuple(self))

    @property
    def themes(self) -> Records[ThemeRow]:
        """A row for each theme."""
        sizes = Counter(vars(self)["theme_of"])
        rows = (
            ThemeRow(number, _label(topic), sizes[number], topic.terms, topic.sentence)
            for number, topic in enumerate(self.topics)
        )
        return Records(ThemeRow, rows)

    @property
    def assignments(self) -> Records[PostTheme]:
        """A row for each post, in input order. Noise has no theme."""
        own, labels = vars(self), dict(enumerate(map(_label, self.topics)))
        columns: dict[str, Any] = columns_of(own["rows"])
        columns |= {"theme": own["theme_of"], "label": map(labels.get, own["theme_of"])}
        rows = map(PostTheme, *(columns[name] for name in PostTheme.__struct_fields__))
        return Records(PostTheme, rows, alignment=own["alignment"])

    @property
    def has_times(self) -> bool:
        return bool(self._dated())

    def over_time(self, window: str | timedelta | None = None) -> Records[ThemeSize]:
        """Each theme's size in each window that has posts. By default, the window suits them."""
        if not (dated := self._dated()):
            raise TopictraceError("The posts have no times; if they do, give time_field=.")
        times = sorted(time for time, _ in dated)
        length = settings_of({}, window=window).window or suggested_window(times, len(times))
        windows = Windows(length, zone_named(vars(self)["timezone"]))
        numbers = [windows.number(time) for time, _ in dated]
        totals = Counter(numbers)
        sizes = Counter(zip(numbers, (theme for _, theme in dated), strict=True))
        rows = (
            ThemeSize(iso_time(windows.start(number)), theme, _label(topic), size, size / total)
            for number, total in sorted(totals.items())
            for theme, topic in enumerate(self.topics)
            for size in [sizes[number, theme]]
        )
        return Records(ThemeSize, rows)

    def _dated(self) -> list[tuple[int, int | None]]:
        return [
            (row.time, theme)
            for row, theme in zip(vars(self)["rows"], vars(self)["theme_of"], strict=True)
            if isinstance(row, Post) and row.time != NO_TIME
        ]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Summary) and astuple(self) == astuple(other)

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __reduce__(self) -> tuple[Any, ...]:
        return Themes, astuple(self), vars(self)

    def __repr__(self) -> str:
        return f"<Summary posts={self.posts} themes={len(self.topics)} noise={self.noise}>"

    def _repr_html_(self) -> str | None:
        return self.themes._repr_html_()


def _label(topic: SummaryTopic) -> str:
    return ", ".join(topic.terms[:LABEL_TERMS])
