"""Undoing what spreadsheets and export scripts do to a whole column."""

import re
from collections.abc import Callable
from typing import Any

from topictrace_connectors.files.framing.page import Page
from topictrace_connectors.formats import InputOptions
from topictrace_connectors.formats.draft import Record
from topictrace_connectors.formats.fields import Layout
from topictrace_connectors.formats.platforms.mastodon import html_as_text

_SPREADSHEET_DIGITS = 15
_HANDLE = re.compile(r"""["'](?:screen_name|username|acct|handle)["']: ?["']([^"']+)""")


class Repairs:
    """Decides from a table's first rows, since one cell can look like anything by chance."""

    def __init__(self, names: list[Any], options: InputOptions) -> None:
        layout = Layout(names, options)
        self._id, self._author = layout.id, layout.author
        self._texts = layout.texts + layout.fuller_texts
        self._chosen: dict[Any, Callable[[str], str]] | None = None

    def apply(self, page: Page) -> Page:
        if self._chosen is None and page.records:
            self._chosen = self._choose(page.records[:200])
        for name, repair in (self._chosen or {}).items():
            for row in page.records:
                if row[name] is not None:
                    row[name] = repair(str(row[name]))
        return page

    def _choose(self, rows: list[Record]) -> dict[Any, Callable[[str], str]]:
        def cells(name: Any) -> list[str]:
            return [row[name] for row in rows if isinstance(row.get(name), str) and row[name]]

        def share(name: Any, *starts: str) -> float:
            return sum(cell.startswith(starts) for cell in cells(name)) / (len(cells(name)) or 1)

        chosen: dict[Any, Callable[[str], str]] = {}
        ids = [id for row in rows if _is_long_number(id := str(row.get(self._id)))]
        if len(ids) >= 3 and not any(id[_SPREADSHEET_DIGITS:].strip("0") for id in ids):
            chosen[self._id] = _as_rounded
        for name in self._texts:
            if share(name, "b'", 'b"') == 1:
                chosen[name] = _from_bytes_literal
            elif share(name, "<p>", "<p ") > 0.5:  # servers but Mastodon's leave the tag out
                chosen[name] = html_as_text
        if share(self._author, "{") == 1:
            chosen[self._author] = lambda cell: match[1] if (match := _HANDLE.search(cell)) else ""
        return chosen


def _is_long_number(id: str) -> bool:
    return len(id) > _SPREADSHEET_DIGITS + 1 and id.isdecimal()


def _as_rounded(id: str) -> str:
    """A spreadsheet keeps 15 digits and writes zeros for the rest: show it as the float it is."""
    return f"{id[0]}.{id[1:].rstrip('0')}E+{len(id) - 1}" if _is_long_number(id) else id


def _from_bytes_literal(cell: str) -> str:
    """The text of `str(text.encode())`, which many collecting scripts write."""
    try:
        escaped = cell[2:-1].encode("ascii")
        return escaped.decode("unicode_escape").encode("latin-1").decode(errors="replace")
    except UnicodeError:
        return cell
