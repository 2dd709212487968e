"""Each live source's place, in the state folder's journal."""

import sqlite3
from collections.abc import Iterable

from topictrace_connectors.event_time import wall_clock
from topictrace_connectors.journal_file import JournalFile
from topictrace_connectors.live.source import News, Source
from topictrace_connectors.state import damaged, seal, unseal

NOTES = "notes (number INTEGER PRIMARY KEY, source TEXT, note BLOB)"


def first_start(journal: JournalFile) -> int:
    """When this state's first run began, which may be now."""
    with journal.writing() as database:
        database.execute("CREATE TABLE IF NOT EXISTS began AS SELECT ? AS time", [wall_clock()])
        began: int = database.execute("SELECT time FROM began").fetchone()[0]
    return began


def resume(journal: JournalFile, sources: Iterable[Source]) -> None:
    query = "SELECT note FROM notes WHERE source = ? ORDER BY number"
    try:
        for source in sources:
            rows = journal.database.execute(query, [source.name])
            source.resume([unseal(sealed) for (sealed,) in rows])
    except ValueError as error:
        raise damaged(journal.path, str(error)) from error


def write(database: sqlite3.Connection, source: Source, news: News) -> None:
    if news.note is not None:
        database.execute("INSERT INTO notes VALUES (NULL, ?, ?)", (source.name, seal(news.note)))
        database.execute(
            "DELETE FROM notes WHERE source = :name AND number <= (SELECT number FROM notes"
            " WHERE source = :name ORDER BY number DESC LIMIT 1 OFFSET :needed)",
            {"name": source.name, "needed": news.notes_needed},
        )
