"""What a run found, whether it has just been traced or is read from its folder."""

import html
import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from datetime import datetime
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

from msgspec.structs import replace

from topictrace.api.records import Alignment, Records
from topictrace.tables.inputs import Row
from topictrace.tables.posts import PostRow, post_rows, saved_post_rows
from topictrace.tables.stories import StoryRow, story_rows
from topictrace_connectors.folder import KINDS, OutFolder, read_records, read_run
from topictrace_connectors.formats import InputOptions
from topictrace_connectors.formats.limits import Unusable
from topictrace_connectors.formats.times import TimeReader
from topictrace_core.errors import TopictraceError
from topictrace_core.output import Output, WindowStats, WordGraph
from topictrace_core.posts import iso_time
from topictrace_core.records import Alert, Assignment, Event, Quotes, Rejected, Run, Summary, Topic

if TYPE_CHECKING:
    import networkx
    from matplotlib.figure import Figure

WordGraphs = Callable[[], dict[WindowStats, WordGraph]]


class Result:
    """The records of a run, each kind in the order of its windows."""

    def __init__(
        self,
        run: Run,
        output: Output,
        word_graphs: WordGraphs | None = None,
        rows: list[Row] | None = None,
        alignment: Alignment | None = None,
    ) -> None:
        self.topics = Records(Topic, output.topics)
        self.quotes = Records(Quotes, output.quotes)
        self.events = Records(Event, output.events)
        self.alerts = Records(Alert, output.alerts)
        self.summaries = Records(Summary, output.summaries)
        self.assignments = Records(Assignment, output.assignments)
        self.rejected = Records(Rejected, output.rejected)
        self.deleted = output.deleted  # ids of posts and accounts that are not to be shown
        self.counts = run.counts
        self.reasons = run.reasons  # why input was not accepted, by cause
        self.settings = run.settings
        self._run, self._output, self._word_graphs = run, output, word_graphs
        self._rows, self._alignment = rows, alignment

    @cached_property
    def posts(self) -> Records[PostRow]:
        """A row for each post, in input order, with its story. A DataFrame's index is kept."""
        labels = {story.topic: story.label for story in self.stories}
        if self._rows is not None:
            rows = post_rows(self._rows, self.assignments, labels, self._output.assigned)
            return Records(PostRow, rows, alignment=self._alignment)
        if not self.assignments:
            raise TopictraceError("This run did not save its posts' topics: add --assignments.")
        return Records(PostRow, saved_post_rows(self._run, lambda: self.assignments, labels))

    @cached_property
    def stories(self) -> Records[StoryRow]:
        """A row for each story, the largest first."""
        return Records(StoryRow, story_rows(self.topics, self.alerts, set(self.deleted)))

    @property
    def windows(self) -> list[str]:
        """The start of each window that has posts."""
        return list(dict.fromkeys(iso_time(w.start) for w in self._output.windows if w.posts))

    def lineage(self, *, by_window: bool = True) -> "networkx.DiGraph[str]":
        """How topics became one another: an edge is the clearest transition between two nodes.

        A node is a topic in one window, or with `by_window=False` a topic over its whole life.
        """
        from topictrace.api import graphs

        draw = graphs.window_lineage if by_window else graphs.story_lineage
        return draw(self.topics, self.events)

    def word_graph(self, window: str | datetime, *, group: str = "") -> "networkx.Graph[str]":
        """The NPMI graph of the terms of the window that holds the given time.

        Graphs are large, so they are not kept while tracing. The first call traces again for them.
        """
        from topictrace.api import graphs

        if self._word_graphs is None:
            raise TopictraceError("A saved run has no word graphs; trace its posts again for them.")
        try:
            time = TimeReader(InputOptions()).read(window)
        except Unusable:
            raise TopictraceError(f"{window!r} is not a time like 2024-01-01T12:00:00Z.") from None
        for stats in self._output.windows:
            if stats.start <= time < stats.end and stats.group == group and stats.posts:
                topics = [t for t in self.topics if t.window_start == iso_time(stats.start)]
                return graphs.word_graph(self._word_graphs()[stats], topics)
        of_group = f" of group {group!r}" if group or self.settings["input"]["group_by"] else ""
        raise TopictraceError(f"No window{of_group} with posts holds {window}; see `windows`.")

    def plot(
        self,
        *,
        stories: int | Iterable[str] = 20,
        crisp: bool = False,
        labels: Mapping[str, str] | None = None,
    ) -> "Figure":
        """The chart of the `stories` that matter most, as a Matplotlib figure.

        `stories` may also list those to draw, and `labels` gives them names of your own. Both take
        a story's topic id, label or headline.
        """
        from topictrace.report.figure import draw

        with self._as_folder() as folder:
            return draw(folder, stories, crisp, labels)

    def save(self, folder: str | os.PathLike[str], *, overwrite: bool = False) -> Path:
        """Write what `--out` would, and return the path of the report."""
        from topictrace.report import write_report

        folder = Path(folder).expanduser()
        try:
            self._write(self._output, folder, overwrite)
        except TopictraceError as error:
            message = str(error).replace(" with --out", "").replace("--overwrite", "overwrite=True")
            raise TopictraceError(message) from None
        return write_report(folder)

    def _write(self, output: Output, folder: Path, overwrite: bool = False) -> None:
        with OutFolder(folder, overwrite=overwrite) as out:
            out.write(output)
            out.write_run(self._run)

    @contextmanager
    def _as_folder(self) -> Iterator[Path]:
        """The page and the chart are made from files, so they are those of a saved run."""
        with TemporaryDirectory() as folder:
            self._write(replace(self._output, assignments=[]), Path(folder))
            yield Path(folder)

    def _repr_html_(self) -> str:
        """The report, in a frame that keeps its scripts and styles from the notebook's."""
        from topictrace.report import write_report

        with self._as_folder() as folder:
            page = html.escape(write_report(folder).read_text("utf-8"))
        return (
            '<iframe title="topictrace report" style="width: 100%; height: 800px; border: 0" '
            'sandbox="allow-scripts allow-downloads allow-popups allow-popups-to-escape-sandbox" '
            f'srcdoc="{page}"></iframe>'
        )

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"_word_graphs": None}  # it holds temporary files

    def __repr__(self) -> str:
        counts, stories = self.counts, len({topic.topic for topic in self.topics})
        return (
            f"<Result posts={counts.accepted} window={self.settings.get('window')} "
            f"windows={len(self.windows)} topics={stories} alerts={len(self.alerts)} "
            f"rejected={counts.rejected + counts.late}>"
        )


def load(folder: str | os.PathLike[str]) -> Result:
    """Read the `--out` folder of a finished or running run."""
    folder = Path(folder).expanduser()
    run = read_run(folder)
    records: dict[str, Any] = {kind: list(read_records(folder, kind)) for kind in KINDS}
    return Result(run, Output(**records))
