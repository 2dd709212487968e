"""journal.db: the SQLite file in which a feed keeps what a replay needs."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from topictrace_connectors.disk import keep_private
from topictrace_connectors.state import damaged
from topictrace_core.errors import TopictraceError


class JournalFile:
    """A feed's record of what a replay could not read or work out again."""

    def __init__(self, folder: Path, *tables: str) -> None:
        # Bytewax opens every *.sqlite3 of the folder with its own copy of SQLite, which cannot
        # see this process's locks, and would remove the write-ahead log from under us.
        self.path = folder / "journal.db"
        keep_private(self.path)
        try:
            self.database = sqlite3.connect(self.path, check_same_thread=False)
            self.database.executescript(
                "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL;"
                + "".join(f"CREATE TABLE IF NOT EXISTS {table};" for table in tables)
            )
            (verdict,) = self.database.execute("PRAGMA quick_check(1)").fetchone()
        except sqlite3.Error as error:
            raise damaged(self.path, str(error)) from error
        if verdict != "ok":
            raise damaged(self.path, " ".join(verdict.split()))

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        """What the block writes is on disk when it ends."""
        try:
            with self.database:
                yield self.database
        except sqlite3.Error as error:
            raise TopictraceError(f"Cannot write to {self.path}: {error}.") from error

    def close(self) -> None:
        self.database.close()
