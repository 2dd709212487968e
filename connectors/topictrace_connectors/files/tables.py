"""CSV and TSV files."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import chain, filterfalse, pairwise

from topictrace_connectors.files.header import Header, find_header, first_rows, table_layout
from topictrace_connectors.files.opening import Text, whole_lines
from topictrace_connectors.files.page import Page, is_decoded
from topictrace_connectors.files.repairs import repaired
from topictrace_connectors.formats import InputOptions
from topictrace_connectors.formats.fields import Layout
from topictrace_connectors.formats.limits import MISENCODED
from topictrace_core.errors import TopictraceError

_WAITING = 2**19  # lines that may be held for a row whose end has not come
_PADDING = ' \ufeff"'


def table_pages(text: Text, options: InputOptions, needs_times: bool) -> Iterator[Page]:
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
