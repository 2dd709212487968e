"""The input of `topictrace transitions`: each window's clusters of terms."""

import os
from collections.abc import Iterable, Iterator
from typing import Any

import msgspec
from msgspec import Struct

from topictrace_connectors.files.json_files import json_pages, line_pages
from topictrace_connectors.files.opening import TextFile, open_files
from topictrace_connectors.formats.decoding import decode
from topictrace_connectors.formats.limits import MISENCODED, Unusable, excerpt
from topictrace_core.errors import TopictraceError

_FORM = 'Each record must read {"window": "a", "clusters": [["term", ...], ...]}'


class _Window(Struct):
    window: str | int | float
    clusters: list[list[str | int]]


def read_clusters(
    source: str | os.PathLike[str] | Iterable[Any],
) -> Iterator[tuple[str, list[list[str]]]]:
    """Stops at a bad record, since without it the next window's transitions would be wrong."""
    seen: set[str] = set()
    for place, record in _records(source):
        try:
            found = msgspec.convert(decode(record) if type(record) is bytes else record, _Window)
            name = str(found.window)
            name.encode()
        except (Unusable, ValueError) as error:
            problem = str(error).replace(MISENCODED, "not UTF-8")
            raise TopictraceError(f"{place}: {problem}. {_FORM}.") from None
        if name in seen:
            raise TopictraceError(f"{place}: the window {excerpt(name)} comes a second time.")
        seen.add(name)
        yield name, [list(map(str, terms)) for terms in found.clusters]
    if not seen:
        raise TopictraceError(f"There are no windows in the input. {_FORM}.")


def _records(source: str | os.PathLike[str] | Iterable[Any]) -> Iterator[tuple[str, Any]]:
    if not isinstance(source, str | os.PathLike):
        yield from ((f"Record {number}", each) for number, each in enumerate(source, 1))
        return
    for text in (TextFile(*file, "utf-8") for file in open_files(os.fspath(source))):
        for page in json_pages(text) or line_pages(text.blocks):
            for line, reason, _ in page.broken:
                raise TopictraceError(f"{text.name}, line {line}: {reason}. {_FORM}.")
            for line, record in zip(page.lines, page.records, strict=True):
                yield f"{text.name}, line {line}", record
        if text.is_cut_short:
            raise TopictraceError(f"{text.name} is cut short: its compressed data ends early.")
