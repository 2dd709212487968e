"""Files and live pipes as feeds."""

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
        self._position = unpack(snapshot, int) if snapshot else 0
        self._pieces = self._backlog.chunks(self._position, self._chunk_size)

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

    def snapshot(self) -> bytes:
        return pack(self._position)


class PipeFeed(Feed):
    """Lines on standard input, traced as they come, like one Kafka partition.

    A pipe cannot be read again, so with a state folder each chunk is kept in the journal until
    a snapshot covers it.
    """

    def __init__(self, pipe: LinePipe, pacer: Pacer) -> None:
        self._pipe, self._pacer, self._started = pipe, pacer, wall_clock()
        self._journal: JournalFile | None = None
        self._replay: deque[Chunk] = deque()
        self._sent = self._saving = 0  # chunks, over the life of the state

    def keep_journal(self, state: Path) -> None:
        self._journal = JournalFile(state, "chunks (number INTEGER PRIMARY KEY, chunk BLOB)")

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
        chunk = self._replay.popleft() if self._replay else self._take()
        self._sent += chunk is not None
        return [chunk] if chunk else []

    def _take(self) -> Chunk | None:
        lines = self._pipe.poll()
        empty = {"": self._started} if self._pipe.is_drained else {}
        chunk = Chunk(marks=self._pacer.marks(empty, {"": FOREVER}))
        if lines:
            chunk.messages = Messages.of_lines(lines, wall_clock())
        elif self._pipe.ended:
            self.ended = chunk.last = True
        elif not chunk.marks:
            return None
        if self._journal:
            with self._journal.writing() as database:
                database.execute(
                    "INSERT INTO chunks VALUES (?, ?)", (self._sent, seal(pack(chunk)))
                )
        return chunk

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
