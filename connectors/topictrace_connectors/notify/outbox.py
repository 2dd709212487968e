"""Which alerts each receiver is still owed, and which are held back as old, on disk."""

import sqlite3
import time
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import Lock

import msgspec

from topictrace_connectors.disk import keep_private
from topictrace_connectors.notify.triage import pages, raised_at
from topictrace_core.errors import TopictraceError
from topictrace_core.output import without
from topictrace_core.records import Alert

FORMAT = 2  # it only adds to format 1
_REMEMBERED_FOR = 30 * 86_400  # seconds in which a replay of a delivered alert is not sent again
_HELD_FOR = 7 * 86_400

_SCHEMA = """
CREATE TABLE IF NOT EXISTS deliveries (
    receiver TEXT NOT NULL,
    id TEXT NOT NULL,
    alert BLOB,  -- JSON, until it is delivered and no longer fires
    delivered_at REAL,
    refusals INTEGER NOT NULL DEFAULT 0,
    not_before REAL NOT NULL DEFAULT 0,
    PRIMARY KEY (receiver, id)
)"""
_HELD = "CREATE TABLE IF NOT EXISTS held (topic TEXT PRIMARY KEY, raised_at REAL, alert BLOB)"
_INDEX = "CREATE INDEX IF NOT EXISTS owed ON deliveries (receiver) WHERE alert IS NOT NULL"
_ADD = "INSERT OR IGNORE INTO deliveries (receiver, id, alert) VALUES (?, ?, ?)"
_OWED = "FROM deliveries WHERE receiver = ? AND alert IS NOT NULL AND delivered_at IS NULL"


class Outbox:
    """Each change is committed before its method returns. Without a path, nothing is kept."""

    def __init__(
        self, path: Path | None, receivers: Collection[str], pagers: Collection[str] = ()
    ) -> None:
        """`pagers` are those of the `receivers` that take only the alerts that page."""
        self._path, self._receivers, self._pagers = path, receivers, pagers
        self._lock = Lock()
        if path:
            keep_private(path)
        with self._explained():
            self._database = sqlite3.connect(path or ":memory:", check_same_thread=False)
        with self._transaction() as database:
            (found,) = database.execute("PRAGMA user_version").fetchone()
            if found not in (0, 1, FORMAT):
                raise TopictraceError(f"{path} has format {found}; this release reads {FORMAT}.")
            for statement in (_SCHEMA, _HELD, _INDEX, f"PRAGMA user_version = {FORMAT}"):
                database.execute(statement)
            self._readdress(database)

    def _readdress(self, database: sqlite3.Connection) -> None:
        """What a receiver that is gone was owed goes to new ones, such as its corrected address."""
        owed = "SELECT rowid, receiver, id, alert FROM deliveries WHERE delivered_at IS NULL"
        for row, receiver, alert_id, alert in database.execute(owed + " ORDER BY rowid").fetchall():
            takers = self._takers(msgspec.json.decode(alert, type=Alert))
            copies = [(new, alert_id, alert) for new in takers]
            if receiver not in self._receivers and database.executemany(_ADD, copies).rowcount > 0:
                database.execute("DELETE FROM deliveries WHERE rowid = ?", (row,))

    def _takers(self, alert: Alert) -> list[str]:
        return [key for key in self._receivers if pages(alert) or key not in self._pagers]

    def hold(self, alerts: list[Alert]) -> None:
        """Keep each story's first old alert, in case the story turns out to be going on."""
        since = time.time() - _HELD_FOR
        recent = [alert for alert in alerts if pages(alert) and raised_at(alert) > since]
        rows = [(t, raised_at(a), msgspec.json.encode(a)) for a in recent for t in a.topics]
        with self._transaction() as database:
            database.execute("DELETE FROM held WHERE raised_at <= ?", (since,))
            database.executemany("INSERT OR IGNORE INTO held VALUES (?, ?, ?)", rows)

    def held(self, topics: Collection[str]) -> list[Alert]:
        with self._transaction() as database:
            rows = database.execute("SELECT topic, alert FROM held ORDER BY raised_at")
            found = dict.fromkeys(alert for topic, alert in rows if topic in topics)
            return [msgspec.json.decode(alert, type=Alert) for alert in found]

    def add(self, alerts: list[Alert]) -> None:
        """Owe them to the receivers. What was held on a story that now pages is old news."""
        rows = [(key, a.id, msgspec.json.encode(a)) for a in alerts for key in self._takers(a)]
        with self._transaction() as database:
            database.executemany(_ADD, rows)
            topics = [(topic,) for alert in filter(pages, alerts) for topic in alert.topics]
            database.executemany("DELETE FROM held WHERE topic = ?", topics)
            forget = time.time() - _REMEMBERED_FOR
            database.execute("DELETE FROM deliveries WHERE delivered_at < ?", (forget,))

    def next(self, receiver: str) -> tuple[Alert, float] | None:
        """The oldest alert, refused ones last, and the time before which nothing may be sent."""
        query = f"SELECT alert, MAX(not_before) OVER () {_OWED} ORDER BY refusals, rowid LIMIT 1"
        with self._transaction() as database:
            row = database.execute(query, (receiver,)).fetchone()
            return (msgspec.json.decode(row[0], type=Alert), row[1]) if row else None

    def delivered(self, receiver: str, alert: Alert, at: float, *, fires: bool) -> None:
        changes = "delivered_at = ?" if fires else "delivered_at = ?, alert = NULL"
        self._update(receiver, alert.id, changes, at)

    def firing(self, receiver: str, since: float) -> list[tuple[Alert, float]]:
        """The alerts that were delivered since then, each with when. Earlier ones are let go."""
        with self._transaction() as database:
            kept = "alert IS NOT NULL AND delivered_at"
            database.execute(f"UPDATE deliveries SET alert = NULL WHERE {kept} < ?", (since,))
            query = f"SELECT alert, delivered_at FROM deliveries WHERE receiver = ? AND {kept}"
            rows = database.execute(query, (receiver,))
            return [(msgspec.json.decode(alert, type=Alert), at) for alert, at in rows]

    def failed(self, receiver: str, alert: Alert, *, not_before: float, refused: bool) -> None:
        changes = "not_before = ?, refusals = refusals + ?"
        self._update(receiver, alert.id, changes, not_before, refused)

    def remove_posts(self, deleted: Collection[str]) -> None:
        with self._transaction() as database:
            for table in ("deliveries", "held"):
                query = f"SELECT rowid, alert FROM {table} WHERE alert IS NOT NULL"
                for row, data in database.execute(query).fetchall():
                    alert = msgspec.json.decode(data, type=Alert)
                    if (kept := without(alert, deleted)) is not alert:
                        values = msgspec.json.encode(kept), row
                        database.execute(f"UPDATE {table} SET alert = ? WHERE rowid = ?", values)

    def waiting(self) -> int:
        with self._transaction() as database:
            counts = [database.execute(f"SELECT COUNT(*) {_OWED}", (r,)) for r in self._receivers]
            return sum(count.fetchone()[0] for count in counts)

    def _update(self, receiver: str, alert_id: str, changes: str, *values: float) -> None:
        statement = f"UPDATE deliveries SET {changes} WHERE receiver = ? AND id = ?"
        with self._transaction() as database:
            database.execute(statement, (*values, receiver, alert_id))

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        with self._lock, self._explained(), self._database:
            yield self._database

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, msgspec.DecodeError) as error:
            raise TopictraceError(f"Cannot use the alert outbox {self._path}: {error}.") from None
