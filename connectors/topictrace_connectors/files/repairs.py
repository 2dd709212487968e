"""Undoing what spreadsheets and export scripts do to a whole column."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from topictrace_connectors.files.page import Page
from topictrace_connectors.formats import markup
from topictrace_connectors.formats.fields import Layout

_SPREADSHEET_DIGITS = 15
_HANDLE = re.compile(r"""["'](?:screen_name|username|acct|handle)["']: ?["']([^"']+)""")


def repaired(pages: Iterable[Page], layout: Layout) -> Iterator[Page]:
    """Decides from a table's first rows, since one cell can look like anything by chance."""
    chosen = None
    for page in pages:
        if chosen is None and page.records:
            chosen = list(_choose(page.records[:200], layout))
        for position, repair in chosen or ():
            for row in page.records:
                if row[position] is not None:
                    row[position] = repair(str(row[position]))
        page.names = tuple(layout.names)
        yield page


def _choose(rows: list[list[Any]], layout: Layout) -> Iterator[tuple[int, Callable[[str], str]]]:
    def positions(*roles: str) -> set[int]:
        return {field[0] for role in roles for field in layout.fields[role] if len(field) == 1}

    def share(at: int, *starts: str) -> float:
        cells = [row[at] for row in rows if isinstance(row[at], str) and row[at]]
        return sum(cell.startswith(starts) for cell in cells) / (len(cells) or 1)

    for at in positions("id"):
        ids = [id for row in rows if _is_long_number(id := str(row[at]))]
        if len(ids) >= 3 and not any(id[_SPREADSHEET_DIGITS:].strip("0") for id in ids):
            yield at, _as_rounded
    for at in positions("text", "original_text"):
        if share(at, "b'", 'b"') == 1:
            yield at, _from_bytes_literal
        elif share(at, "<p>", "<p ") > 0.5:  # servers but Mastodon's leave the tag out
            yield at, lambda cell: markup.without_emoji(markup.of_mastodon(cell)).strip()
    for at in positions("author"):
        if share(at, "{") == 1:
            yield at, lambda cell: match[1] if (match := _HANDLE.search(cell)) else ""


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
