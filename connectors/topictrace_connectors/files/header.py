"""Finding a table's header and delimiter, and whether its columns can give posts."""

import csv
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from topictrace_connectors.formats import InputOptions
from topictrace_connectors.formats.fields import Layout, listed
from topictrace_core.errors import TopictraceError

SEARCHED = 50  # lines, for titles and notes above the header
_UNPARTED = "\x1f"  # the delimiter of a table with one column, whose cells may hold any other


class Header(Struct, frozen=True):
    names: list[str]
    lines: int  # up to and including the header
    delimiter: str = _UNPARTED
    is_spaced: bool = False  # whether a space follows each delimiter

    def split(self, lines: Iterable[str], **dialect: Any) -> Any:
        spaced = self.is_spaced
        return csv.reader(lines, delimiter=self.delimiter, skipinitialspace=spaced, **dialect)


def first_rows(head: str, options: InputOptions) -> Iterator[Header]:
    """Each of a text's first lines, as each delimiter would part it."""
    for number, line in enumerate(head[:100_000].replace("\r", "").split("\n")[:SEARCHED], 1):
        for delimiter in options.delimiter or ",\t;|":
            names = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
            is_spaced = delimiter != "\t" and line.count(delimiter + " ") >= len(names) - 1
            parted = delimiter if len(names) > 1 else _UNPARTED
            yield Header(list(map(str.strip, names)), number, parted, is_spaced)


def find_header(rows: Iterable[Header], options: InputOptions) -> Header:
    """The first of the rows that name the most of what a post needs, or else the widest."""
    named = [name for name in (options.text_field, options.time_field) if name]
    by_name = replace(options, text_field=None, time_field=None)
    fitness: list[tuple[int, bool, Header]] = []
    for row in rows:
        layout = Layout(row.names, by_name, is_table=True)
        found = sum(layout.has(name.replace(" ", "")) for name in named if not name.isdecimal())
        has_text = bool(layout.fields["text"] or layout.fields["title"])
        roles = 2 * found + has_text + bool(layout.has_time or layout.fields["id"])
        fitness.append((roles if row.names[1:] or has_text else 0, len(row.names) > 1, row))
        if roles == 2 * len(named) + 2:
            break
    roles, _, header = max(fitness, key=lambda each: each[:2])
    if not (options.text_field or "").isdecimal():
        return header if roles else _widest([row for _, _, row in fitness])
    if roles < 2:  # no header, unless the numbers are the names that pandas gives columns
        header = _widest([row for _, _, row in fitness])
        numbers = list(map(str, range(len(header.names) + 1)))
        if not all(map(str.__eq__, filter(None, header.names), numbers)):
            return replace(header, names=numbers[1:], lines=0)
    return header


def _widest(rows: list[Header]) -> Header:
    """The first row of the commonest width, with the delimiter that parts the most cells."""
    cells = Counter(row.delimiter for row in rows for _ in [*filter(None, row.names)][1:])
    widths = Counter((row.delimiter, len(row.names)) for row in rows)
    return max(rows, key=lambda row: (cells[row.delimiter], widths[row.delimiter, len(row.names)]))


def table_layout(file: str, names: Sequence[Any], options: InputOptions) -> Layout:
    """Raises if the table cannot give posts."""
    layout = Layout(names, options, is_table=True)

    def lacks(what: str, advice: str) -> TopictraceError:
        if len(names) == 1 and not options.separator:
            advice += "; if its lines have several cells, name what parts them with --separator"
        return TopictraceError(f"{file} has no {what}: its columns are {listed(names)}; {advice}.")

    for role, name in options.named_fields.items():
        if not layout.fields[role] and (role != "time" or name != options.id_field):
            flag = "--group-by" if role == "group" else f"--{role}-field"
            raise lacks(f"column {name!r}", f"pass one of them to {flag}")
    if (options.lang or options.groups_by_language) and not layout.fields["lang"]:
        flag = "--lang" if options.lang else "--group-by"
        raise lacks("language column", f"name one 'lang', or do without {flag}")
    if not layout.fields["text"]:
        also = " and the time with --time-field, or give their numbers if there is no header"
        advice = "name the one with the text with --text-field"
        raise lacks("text column", advice if layout.has_time else advice + also)
    return layout
