"""Files and live pipes as feeds."""

import sqlite3
from collections import deque
from pathlib import Path

from topictrace_connectors.event_time import FOREVER, Pacer, wall_clock
from topictrace_connectors.feed import CHUNK_SIZE, Chunk, Feed, Receipt
from topictrace_connectors.files import Backlog, LinePipe
from topictrace_connectors.journal_file import JournalFile
from topictrace_connectors.messages import Messages
from topictrace_connectors.state import damaged, seal, unseal
from topictrace_core.output import Output, Vitals
from topictrace_core.packing import pack, unpack


class BacklogFeed(Feed):
    """Posts that have been read and sorted."""

    def __init__(self, backlog: Backlog, chunk_size: int = CHUNK_SIZE) -> None:
        self._backlog, self._chunk_size = backlog, chunk_size

    def resume(self, snapshot: bytes | None) -> None:
        self._seek(0)

    def _seek(self, position: int) -> None:
        self._position = position
        self._pieces = self._backlog.chunks(position, self._chunk_size)

    def read(self, *, drained: bool) -> list[Chunk]:
        piece = next(self._pieces, None)
        if piece is None:
            self.ended = True
            return [Chunk(ordered=True, last=True)]
        self._position = piece.position
        output = Output(
            rejected=piece.rejected,
            counts=piece.counts,
            reasons=dict(piece.reasons),
            vitals=Vitals(progress=piece.position / max(1, self._backlog.size)),
        )
        return [Chunk(posts=piece.posts, ordered=True, output=output)]


class JournaledFeed(Feed):
    """Input that cannot be read again. With a state folder, each chunk is kept in the journal
    until a snapshot covers it."""

    def __init__(self, pacer: Pacer) -> None:
        self._pacer = pacer
        self._journal: JournalFile | None = None
        self._replay: deque[Chunk] = deque()
        self._sent = self._saving = 0  # chunks, over the life of the state

    def keep_journal(self, state: Path) -> None:
        self._open_journal(state)

    def _open_journal(self, state: Path, *tables: str) -> None:
        chunks = "chunks (number INTEGER PRIMARY KEY, chunk BLOB)"
        self._journal = JournalFile(state, chunks, *tables)

    def resume(self, snapshot: bytes | None) -> None:
        self._sent = self._saving = unpack(snapshot, int) if snapshot else 0
        if self._journal:
            query = "SELECT chunk FROM chunks WHERE number >= ? ORDER BY number"
            try:
                for (sealed,) in self._journal.database.execute(query, [self._sent]):
                    self._replay.append(unpack(unseal(sealed), Chunk))
            except ValueError as error:
                raise damaged(self._journal.path, str(error)) from error

    def read(self, *, drained: bool) -> list[Chunk]:
        self.caught_up = not self._replay  # a poll takes all that has come
        chunks = [self._replay.popleft()] if self._replay else self._kept(self._take())
        self._sent += len(chunks)
        return chunks

    def _take(self) -> list[Chunk]:
        raise NotImplementedError

    def _kept(self, chunks: list[Chunk]) -> list[Chunk]:
        if chunks and self._journal:
            rows = enumerate((seal(pack(chunk)) for chunk in chunks), self._sent)
            with self._journal.writing() as database:
                database.executemany("INSERT INTO chunks VALUES (?, ?)", rows)
                self._keep_place(database)
        return chunks

    def _keep_place(self, database: sqlite3.Connection) -> None:
        """Write whatever must be saved together with the chunks that were just taken."""

    def acknowledge(self, receipt: Receipt) -> None:
        self._pacer.note(receipt.time)

    def snapshot(self) -> bytes:
        self._saving = self._sent
        return pack(self._sent)

    def saved(self) -> None:
        if self._journal:
            with self._journal.writing() as database:
                database.execute("DELETE FROM chunks WHERE number < ?", [self._saving])

    def close(self) -> None:
        if self._journal:
            self._journal.close()


class PipeFeed(JournaledFeed):
    """Lines on standard input, traced as they come, like one Kafka partition."""

    def __init__(self, pipe: LinePipe, pacer: Pacer) -> None:
        super().__init__(pacer)
        self._pipe, self._started = pipe, wall_clock()

    def _take(self) -> list[Chunk]:
        lines = self._pipe.poll()
        empty = {"": self._started} if self._pipe.is_drained else {}
        chunk = Chunk(marks=self._pacer.marks(empty, {"": FOREVER}))
        if lines:
            chunk.messages = Messages.of_lines(lines, wall_clock())
        elif self._pipe.ended:
            self.ended = chunk.last = True
        elif not chunk.marks:
            return []
        return [chunk]
