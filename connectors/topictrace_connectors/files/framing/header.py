"""Finding a table's header and delimiter, and the columns that are worth reading."""

import csv
from collections.abc import Iterable, Sequence
from typing import Any

from msgspec import Struct

from topictrace_connectors.formats import InputOptions
from topictrace_connectors.formats.fields import LANGUAGE, Layout, listed, plain_name
from topictrace_core.errors import TopictraceError

_DELIMITERS = ",\t;|"
_SEARCHED = 50  # lines, for titles and notes above the header


class Header(Struct, frozen=True):
    names: list[str]
    delimiter: str
    is_spaced: bool  # whether a space follows each delimiter
    lines: int  # up to and including the header

    def split(self, lines: Iterable[str], **dialect: Any) -> Any:
        return csv.reader(
            lines, delimiter=self.delimiter, skipinitialspace=self.is_spaced, **dialect
        )


def find_header(head: str, options: InputOptions) -> Header:
    """The first of the rows that name the most of what a post needs, or else the widest."""
    candidates = []
    for number, line in enumerate(head[:100_000].replace("\r", "").split("\n")[:_SEARCHED], 1):
        for delimiter in _DELIMITERS:
            names = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
            is_spaced = delimiter != "\t" and line.count(delimiter + " ") >= len(names) - 1
            candidates.append(Header(list(map(str.strip, names)), delimiter, is_spaced, number))
    header = max(candidates, key=lambda header: _fitness(header.names, options))
    if not _fitness(header.names, options)[0]:
        header = _widest(candidates)
        if (options.text_field or "").isdecimal():  # no header: the columns go by their numbers
            names = [str(number) for number in range(1, len(header.names) + 1)]
            header = Header(names, header.delimiter, False, 0)
    return header


def _fitness(names: list[str], options: InputOptions) -> tuple[int, bool]:
    layout, plain = Layout(names, options), set(map(plain_name, names))
    named = [name for name in (options.text_field, options.time_field) if name]
    found = sum(plain_name(name) in plain for name in named if not name.isdecimal())
    roles = 2 * found + bool(layout.texts) + (layout.has_time or layout.has_id)
    return roles if len(names) > 1 or layout.texts else 0, len(names) > 1


def _widest(candidates: list[Header]) -> Header:
    """The first row of the shape that covers the most cells."""
    shapes = [(header.delimiter, len(header.names)) for header in candidates]
    best = max(shapes, key=lambda shape: shapes.count(shape) * (shape[1] - 1))
    return candidates[shapes.index(best)]


def needed_columns(file: str, names: Sequence[Any], options: InputOptions) -> list[int]:
    """The positions of the columns to read. Raises if the table cannot give posts."""
    layout = Layout(names, options)
    plain = [plain_name(name) for name in names]
    wanted = set(map(plain_name, layout.used))

    def lacks(what: str, advice: str) -> TopictraceError:
        return TopictraceError(f"{file} has no {what}: its columns are {listed(names)}; {advice}.")

    for option in ("text_field", "time_field", "id_field", "author_field", "group_by"):
        if name := getattr(options, option):
            spellings = {plain_name(name), plain_name(name.partition(".")[0])}
            if option == "group_by" and name.lower() in LANGUAGE:
                spellings.update(LANGUAGE)
            if spellings.isdisjoint(plain):
                raise lacks(f"column {name!r}", f"pass one of them to --{option.replace('_', '-')}")
            wanted |= spellings
    if options.lang:
        if set(LANGUAGE).isdisjoint(plain):
            raise lacks("language column", "name one 'lang', or do without --lang")
        wanted.update(LANGUAGE)
    has_time = layout.has_time or options.time_field
    if not layout.texts and not options.text_field:
        also = "" if has_time else " and the time with --time-field"
        numbers = ", or give their numbers if there is no header" if also else ""
        raise lacks("text column", f"name the one with the text with --text-field{also}{numbers}")
    if not has_time:
        wanted.update(plain)  # if the ids hold no times, the message lists every column
    return sorted(plain.index(name) for name in wanted if name in plain)
