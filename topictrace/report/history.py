"""page.db, in the state folder: what the page shows, so that it outlasts a restart.

It holds a checkpoint of the digest, and a log of the outputs since. The log may be ahead of the
flow's last snapshot, so after a crash the records that it has already are recognised and dropped.
Both are written in small pieces, since a busy window's records come to tens of megabytes.
"""

import logging
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from types import GenericAlias
from typing import Any

from msgspec import DecodeError, Struct, field
from msgspec.structs import replace

from topictrace.report.choosing import wanted_quotes
from topictrace.report.digest import Digest
from topictrace.report.stories import Story
from topictrace.report.volume import milliseconds
from topictrace_connectors.disk import keep_private
from topictrace_connectors.folder import KINDS
from topictrace_connectors.state import seal, unseal
from topictrace_core.errors import TopictraceError
from topictrace_core.output import Output
from topictrace_core.packing import pack, unpack
from topictrace_core.records import Event, Run

LEAST_LOG = 4_000_000  # bytes. Past this and the checkpoint's own size, a new checkpoint is due.

_IN_WINDOWS = ("topics", "quotes", "events", "alerts", "summaries")
_KINDS = ("windows", *_IN_WINDOWS, "rejected", "deleted")
_LISTS: dict[str, Any] = {kind: GenericAlias(list, KINDS[kind]) for kind in _KINDS}
_AT_ONCE = 100  # records or stories
_SETUP = """
    PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA secure_delete = ON;
    CREATE TABLE IF NOT EXISTS log (number INTEGER PRIMARY KEY, kind TEXT, sealed BLOB NOT NULL);
    CREATE TABLE IF NOT EXISTS standing (one INTEGER PRIMARY KEY, sealed BLOB NOT NULL);
"""

log = logging.getLogger(__name__)


class Heard(Struct):
    """For each kind of record and group: the latest window's start, and its records so far."""

    latest: dict[tuple[str, str], tuple[int, set[str]]] = field(default_factory=dict)

    def news(self, output: Output) -> Output:
        """What the page keeps of an output, less the records that have been here before."""
        news = Output(deleted=output.deleted, counts=output.counts, reasons=output.reasons)
        news.rejected = [replace(rejected, raw="") for rejected in output.rejected]
        news.windows = [w for w in output.windows if self._is_new("windows", w.group, w.start, "")]
        for kind in _IN_WINDOWS:
            getattr(news, kind).extend(
                record
                for record in getattr(output, kind)
                if self._is_new(kind, record.group, milliseconds(record.window_start), record.id)
            )
        news.quotes = wanted_quotes(news.topics, news.quotes)
        return news

    def _is_new(self, kind: str, group: str, start: int, name: str) -> bool:
        latest = self.latest.get((kind, group))
        if latest is None or start > latest[0]:
            latest = self.latest[kind, group] = start, set()
        if start < latest[0] or name in latest[1]:
            return False
        latest[1].add(name)
        return True


class Standing(Struct):
    """How the run stood at its last snapshot, to be shown until it has started again."""

    run: Run
    newest: int | None  # the date of the newest post


class History:
    def __init__(self, state: Path) -> None:
        self._path = state / "page.db"  # not *.sqlite3, which Bytewax takes for its own
        self._database: sqlite3.Connection | None = None
        self._heard = Heard()
        self._checkpoint_bytes = self._log_bytes = 0

    def read(self) -> tuple[Digest, Standing | None]:
        """What is there, if it is sound. This needs no hold on the folder."""
        self._heard = Heard()
        if self._path.exists():
            try:
                return self._read()
            except (sqlite3.Error, ValueError, DecodeError) as error:
                log.warning("The page's history in %s is lost: %s.", self._path, error)
                self._heard, self._checkpoint_bytes = Heard(), 0
        return Digest(), None

    def _read(self) -> tuple[Digest, Standing | None]:
        address = f"{self._path.resolve().as_uri()}?mode=rw"
        digest, output = Digest(), Output()
        self._checkpoint_bytes = self._log_bytes = 0
        with closing(sqlite3.connect(address, uri=True)) as database:
            database.execute("BEGIN")  # both tables as of one moment
            standing = database.execute("SELECT sealed FROM standing").fetchone()
            for kind, sealed in database.execute("SELECT kind, sealed FROM log ORDER BY number"):
                packed = unseal(sealed)
                if kind == "digest":
                    digest, self._heard = unpack(packed, tuple[Digest, Heard])
                elif kind == "digest stories":
                    digest.stories |= {s.peak.topic: s for s in unpack(packed, list[Story])}
                elif kind == "digest events":
                    digest.events += unpack(packed, list[Event])
                elif kind in _KINDS:
                    getattr(output, kind).extend(unpack(packed, _LISTS[kind]))
                else:  # the end of an output
                    digest.add(self._heard.news(output))
                    output = Output()
                if kind.startswith("digest"):
                    self._checkpoint_bytes += len(packed)
                else:
                    self._log_bytes += len(packed)
        return digest, unpack(unseal(standing[0]), Standing) if standing else None

    def open(self, digest: Digest, *, afresh: bool) -> None:
        """Go on from what `read` gave, or start `afresh` with another digest."""
        afresh = afresh or not self._checkpoint_bytes
        if afresh:
            self._heard = Heard()
            for file in self._path.parent.glob(f"{self._path.name}*"):
                file.unlink()
        keep_private(self._path)
        with self._failing_plainly():
            self._database = sqlite3.connect(self._path, check_same_thread=False)
            self._database.executescript(_SETUP)
        if afresh:
            self.checkpoint(digest)

    def add(self, output: Output) -> Output:
        """Log what is new in an output, and give that."""
        news = self._heard.news(output)
        if pieces := [piece for kind in _KINDS for piece in _pieces(kind, getattr(news, kind))]:
            with self._writing() as database:
                self._log_bytes += _append(database, [*pieces, ("end", None)])
        return news

    @property
    def is_overgrown(self) -> bool:
        return self._log_bytes > max(LEAST_LOG, self._checkpoint_bytes)

    def checkpoint(self, digest: Digest) -> None:
        """Replace the log with a digest that has taken in all of it."""
        digest.forget_deleted()
        pieces = [
            ("digest", (replace(digest, stories={}, events=[]), self._heard)),
            *_pieces("digest stories", list(digest.stories.values())),
            *_pieces("digest events", digest.events),
        ]
        with self._writing() as database:
            database.execute("DELETE FROM log")
            self._checkpoint_bytes, self._log_bytes = _append(database, pieces), 0

    def sync(self, standing: Standing) -> None:
        """A commit outlasts the process. This makes all of them outlast the machine."""
        with self._writing() as database:
            database.execute("REPLACE INTO standing VALUES (1, ?)", [seal(pack(standing))])
        with self._failing_plainly():
            database.execute("PRAGMA wal_checkpoint(TRUNCATE)")

    def close(self) -> None:
        if self._database:
            self._database.close()
            self._database = None

    @contextmanager
    def _writing(self) -> Iterator[sqlite3.Connection]:
        assert self._database, "the run holds the state folder"
        with self._failing_plainly(), self._database:
            yield self._database

    @contextmanager
    def _failing_plainly(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            raise TopictraceError(f"Cannot write to {self._path}: {error}.") from error


def _pieces(kind: str, items: list[Any]) -> list[tuple[str, object]]:
    return [(kind, items[at : at + _AT_ONCE]) for at in range(0, len(items), _AT_ONCE)]


def _append(database: sqlite3.Connection, pieces: Iterable[tuple[str, object]]) -> int:
    """Gives the number of bytes, before they are compressed."""
    size = 0
    for kind, piece in pieces:
        packed = pack(piece)
        database.execute("INSERT INTO log (kind, sealed) VALUES (?, ?)", [kind, seal(packed)])
        size += len(packed)
    return size
