"""Live sources as one feed, in which each kind of source is a partition."""

import sqlite3
from pathlib import Path

import numpy as np

from topictrace_connectors.counting import reject
from topictrace_connectors.event_time import FOREVER, NEVER, Mark, Pacer, wall_clock
from topictrace_connectors.feed import Chunk
from topictrace_connectors.live import notebook
from topictrace_connectors.live.board import Board
from topictrace_connectors.live.collector import Collector
from topictrace_connectors.live.source import News, Source
from topictrace_connectors.local_feeds import JournaledFeed
from topictrace_connectors.messages import Messages
from topictrace_core.records import Origin, Rejected
from topictrace_core.windows import Windows


class LiveFeed(JournaledFeed):
    """A source's place is saved in one transaction with its messages, so each is traced once."""

    def __init__(
        self, sources: list[Source], board: Board, windows: Windows, lateness: int, idle: int
    ) -> None:
        super().__init__(Pacer(windows, lateness, idle))
        self._windows, self._lateness, self._idle = windows, lateness, idle
        self._marked = NEVER
        self.kinds = sorted({source.kind for source in sources})
        self._collector, self._board = Collector(sources, board), board
        self._taken: list[tuple[Source, News]] = []
        self._numbers = dict.fromkeys(sources, 0)  # of each one's last message
        self._started: int | None = None

    def keep_journal(self, state: Path) -> None:
        self._open_journal(state, notebook.NOTES)

    def resume(self, snapshot: bytes | None) -> None:
        super().resume(snapshot)
        self._board.began = notebook.first_start(self._journal) if self._journal else wall_clock()
        if self._journal:
            notebook.resume(self._journal, self._collector.sources)
        self._collector.start()

    def _take(self) -> list[Chunk]:
        if self._started is None:  # so that the quickest source does not set the time for all
            self._started = wall_clock()
            return [Chunk(marks=[Mark(kind, NEVER) for kind in self.kinds])]
        present = self._marks_of_the_present(self._started)
        self._taken = self._collector.take()
        chunks = [self._chunk(source, news) for source, news in self._taken]
        busy = {chunk.partition for chunk in chunks if chunk.messages}
        empty = {kind: self._started for kind in self.kinds if kind not in busy}
        if marks := self._pacer.marks(empty, dict.fromkeys(self.kinds, FOREVER)) + present:
            chunks.append(Chunk(marks=marks))
        return chunks

    def _marks_of_the_present(self, started: int) -> list[Mark]:
        """Sources that have caught up go by the clock. Their posts may be too few and far apart
        for the pacer, which would hold the newest back as strays."""
        now, health = wall_clock(), self._board.sources
        step = self._windows.last_step(now - self._lateness)
        if step <= self._marked or now < started + self._idle:
            return []
        self._marked = step
        up = [source for source in self._collector.sources if not health[source.name].problem]
        kinds = {source.kind for source in up if not source.streams_its_backlog}
        return [Mark(kind, step) for kind in sorted(kinds)]

    def _chunk(self, source: Source, news: News) -> Chunk:
        chunk = Chunk(source.kind)
        if count := len(news.messages):
            numbers = self._numbers[source] + 1 + np.arange(count)
            self._numbers[source] += count
            times = np.full(count, wall_clock())
            chunk.messages = Messages(list(news.messages), numbers, times, file=source.name)
        output = chunk.output
        output.reasons = dict(news.skipped)
        output.counts.read = output.counts.skipped = sum(news.skipped.values())
        if news.gap:
            output.counts.read += 1
            reject(output, Rejected(f"gap: {news.gap}", Origin(file=source.name), ""))
        return chunk

    def _keep_place(self, database: sqlite3.Connection) -> None:
        for source, news in self._taken:
            notebook.write(database, source, news)

    def close(self) -> None:
        self._collector.close()
        super().close()
