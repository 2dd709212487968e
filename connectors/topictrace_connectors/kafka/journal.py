"""What a replay must know and could not work out again, because it hung on the wall clock.

Each entry is on disk before any record that follows from it goes out. It is tied to an offset
of one partition, and a replay applies it at that same offset.

start      reading of the partition began here
topic      and `value` stood for its topic's id
watermark  the partition had nothing to read here, and its watermark was raised to `value`
final      likewise, and bounded input ended at `value`
arrival    before here, records with no credible timestamp arrived at `value`
closed     (of no partition) records have gone out up to the time `value`
"""

from collections.abc import Iterable
from pathlib import Path
from typing import Literal, NamedTuple

from topictrace_connectors.journal_file import JournalFile


class Entry(NamedTuple):
    partition: str
    offset: int
    kind: Literal["start", "topic", "watermark", "final", "arrival", "closed"]
    value: int = 0


class Journal(JournalFile):
    def __init__(self, folder: Path) -> None:
        columns = "part TEXT, at INTEGER, kind TEXT, value INTEGER, PRIMARY KEY (part, at, kind)"
        super().__init__(folder, f"entries ({columns}) WITHOUT ROWID")

    def entries(self) -> list[Entry]:
        """In the order of their offsets."""
        return [Entry(*row) for row in self.database.execute("SELECT * FROM entries ORDER BY at")]

    def add(self, entries: Iterable[Entry]) -> None:
        with self.writing() as database:
            database.executemany(
                "INSERT INTO entries VALUES (?, ?, ?, ?)"
                " ON CONFLICT (part, at, kind) DO UPDATE SET value = max(value, excluded.value)",
                entries,
            )

    def forget_before(self, offsets: dict[str, int]) -> None:
        with self.writing() as database:
            database.executemany(
                "DELETE FROM entries WHERE part = ? AND at < ? AND kind NOT IN ('start', 'topic')",
                offsets.items(),
            )
