"""What each kind of source hands to the parser."""

from typing import Any

from msgspec import Struct, field

from topictrace_connectors.formats.ids import whole
from topictrace_connectors.formats.limits import MISENCODED


class Page(Struct):
    """Some neighbouring records of one source."""

    records: list[Any] = field(default_factory=list)  # JSON bytes, dicts or rows
    lines: list[int] = field(default_factory=list)  # where each starts
    raws: list[str] = field(default_factory=list)  # how the file spells them, if they are dicts
    broken: list[tuple[int, str, str]] = field(default_factory=list)  # line, reason and raw
    names: tuple[Any, ...] = ()  # of the columns, if the records are rows

    def add(self, record: Any, line: int, raw: str) -> None:
        if is_decoded(raw):
            self.records.append(record)
            self.lines.append(line)
            self.raws.append(raw)
        else:
            shown = raw.encode(errors="surrogateescape").decode(errors="backslashreplace")
            self.broken.append((line, MISENCODED, shown))


def is_decoded(text: str) -> bool:
    """Whether all of its bytes fitted the file's encoding."""
    return whole(text) is text
