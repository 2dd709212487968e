"""Tables: cutting CSV and TSV into rows, and undoing what spreadsheets and scripts do to them."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, filterfalse, pairwise
from typing import Any

from topictrace_connectors.files.header import Header, find_header, first_rows, table_layout
from topictrace_connectors.files.opening import TextFile, whole_lines
from topictrace_connectors.files.page import Page, is_decoded
from topictrace_connectors.formats import InputOptions, markup
from topictrace_connectors.formats.fields import Layout
from topictrace_connectors.formats.limits import MISENCODED
from topictrace_core.errors import TopictraceError

_WAITING = 2**19  # lines that may be held for a row whose end has not come
_PADDING = ' \ufeff"'
_SPREADSHEET_DIGITS = 15
_HANDLE = re.compile(r"""["'](?:screen_name|username|acct|handle)["']: ?["']([^"']+)""")


def table_pages(text: TextFile, options: InputOptions, needs_times: bool) -> Iterator[Page]:
    if not text.head.strip() and not any(map(str.strip, text.blocks)):
        return
    header, blocks = find_header(first_rows(text.head, options), options), whole_lines(text.blocks)
    is_named = header.lines == 1 and Layout(header.names, options, is_table=True).fields["text"]
    if text.name.endswith(".txt") and not (needs_times or is_named or options.text_field):
        header = Header(["text"], 0)  # a post a line, which is a cell once it is quoted
        blocks = (re.sub(r"(?m)^[^\r\n]+", r'"\g<0>"', b.replace('"', '""')) for b in blocks)
    elif header.delimiter != "\t" and text.head.partition("\n")[0].rstrip("\r").endswith("\t"):
        blocks = (re.sub(r"(?<!\t)\t++(?=\r?\n)", "", b) for b in blocks)  # a spreadsheet's padding
    if not is_decoded("".join(header.names)):
        raise TopictraceError(f"{text.name} is not text, or has the {MISENCODED}.")
    layout = table_layout(text.name, header.names, options)
    pages = (tidied(page, header, layout) for page in _row_pages(blocks, header))
    yield from repaired(pages, layout)


def _row_pages(blocks: Iterator[str], header: Header) -> Iterator[Page]:
    """Pages whose records are lists of cells, or None for a line that cannot be split."""
    lines: list[str] = []
    first = 1  # the number of lines[0]
    for block in chain(blocks, [""]):
        lines += io.StringIO(block.replace("\r\n", "\n"))
        below_header = min(max(0, header.lines + 1 - first), len(lines))
        may_wait = bool(block) and len(lines) < _WAITING
        rows, starts = _split(lines, below_header, header, may_wait)
        raws = ["".join(lines[start:end]) for start, end in pairwise(starts)]
        yield Page(rows, [first + start for start in starts[:-1]], raws)
        first += starts[-1]
        del lines[: starts[-1]]


def _split(
    lines: list[str], start: int, header: Header, may_wait: bool
) -> tuple[list[list[str] | None], list[int]]:
    """The rows, and the line at which each starts, and then that of an unfinished one."""
    rows: list[list[str] | None] = []
    starts = [start]
    while (start := starts[-1]) < len(lines):
        reader = header.split(map(lines.__getitem__, range(start, len(lines))), strict=True)
        try:
            for row in reader:
                rows.append(row)
                starts.append(start + reader.line_num)
        except csv.Error as error:
            if may_wait and "end of data" in str(error):
                break
            # A bad quote must not swallow the rows after it, so its line is taken alone.
            rows.append(_loosely_quoted(lines[starts[-1]], header))
            starts.append(starts[-1] + 1)
    return rows, starts


def tidied(page: Page, header: Header, layout: Layout) -> Page:
    """Without blank rows and the headers of joined files, and with broken rows set apart."""
    rows, width = page.records, len(header.names)
    firsts = (next(iter(layout.fields[role]), (0,)) for role in ("text", "time", "id", "author"))
    last = max(field[0] for field in firsts)  # a row may end after this
    if (
        all(rows)
        and set(map(len, rows)) == {width}
        and {"", header.names[last]}.isdisjoint(row[last].strip(_PADDING) for row in rows)
        and all(map(is_decoded, filterfalse(str.isascii, page.raws)))
    ):
        return page
    tidy, ends_in_text = Page(), (width - 1,) in layout.fields["text"]
    for row, line, raw in zip(rows, page.lines, page.raws or map("\t".join, rows), strict=True):
        cells = [cell.strip(_PADDING) for cell in row or ()]
        if row is None:
            tidy.broken.append((line, _why_unreadable(raw), raw))
        elif not any(cells) or cells == header.names:
            continue
        elif len(row) > width and ends_in_text and header.delimiter == "|":  # which few quote
            tidy.add([*row[: width - 1], "|".join(row[width - 1 :]).rstrip("|")], line, raw)
        elif len(row) <= last or any(cells[width:]):
            reason = f"wrong number of columns: {len(row)} where the header has {width}"
            tidy.broken.append((line, reason, raw))
        else:
            tidy.add(row + [""] * (width - len(row)), line, raw)
    return tidy


def _loosely_quoted(line: str, header: Header) -> list[str] | None:
    """Scrapers write a tweet's own quotes and CRs as they are, or a quote after a backslash."""
    if len(line) > csv.field_size_limit():
        return None
    line = line.rstrip("\r\n").replace("\r", " ")
    if header.delimiter not in ",;|" or (header.delimiter == "|" and line.count('"') % 2):
        return line.split(header.delimiter)
    if line.replace('\\"', "").count('"') % 2:
        return None
    return list(next(header.split([line], escapechar="\\")))


def _why_unreadable(line: str) -> str:
    limit = f"{csv.field_size_limit():,} characters"
    if len(line) > csv.field_size_limit():
        return f"too large: the limit is {limit} a cell"
    return f"broken quotes: a quoted cell does not end, or not within {limit}"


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
