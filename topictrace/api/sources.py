"""Whatever a call is given as posts, as the sources that the readers take."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from glob import glob
from itertools import chain, islice
from pathlib import Path
from typing import Any

from topictrace.api.records import Alignment
from topictrace.tables.inputs import Row
from topictrace_connectors.files import Source
from topictrace_connectors.formats.ids import sound_id
from topictrace_core.errors import TopictraceError
from topictrace_core.posts import Post

Posts = str | os.PathLike[str] | Iterable[Any]

_FILE_NAME = re.compile(r"(?:\S*|[~.]*/.*)\.\w+|.*\.(?:[ct]sv|\w*json\w?|txt|xlsx|parquet|gz|zip)")
_JSON_OBJECT = re.compile(r'\s*(?:\[\s*)?\{\s*"')
_COMPARED = 1000  # rows that show which column the ids came from


def sources_of(posts: Posts, *, needs_times: bool) -> list[Source]:
    if isinstance(posts, str | os.PathLike):
        if "://" in str(posts):
            raise TopictraceError("The API reads files, not addresses; for Kafka, use the command.")
        return ["-"] if posts == "-" else [*_files(posts)]
    if isinstance(posts, Mapping):
        return [[posts]]
    if hasattr(posts, "columns"):
        return [posts]
    remaining: Iterator[Any] = iter(posts)
    first = list(islice(remaining, 1))
    if not (first and isinstance(first[0], str | os.PathLike | float | None)):
        return [chain(first, remaining)]
    if isinstance(first[0], str) and _JSON_OBJECT.match(first[0]):
        return [chain(first, remaining)]
    items = [*first, *remaining]
    if all(map(_is_path, items)) or _is_file(items[0]):
        return [file for path in items for file in _files(str(path))]
    if any(isinstance(item, Mapping) for item in items):
        return [items]
    if hasattr(posts, "to_frame"):  # a Series, whose index may hold the times
        return [posts.to_frame("text")]
    if needs_times:
        raise TopictraceError(
            "These are texts with no times, or files that do not exist. To trace texts, give"
            " dicts or a DataFrame with the time of each; `summarize` needs no times."
        )
    return [({"text": str(item) if isinstance(item, str) else None} for item in items)]


def _files(path: str | os.PathLike[str]) -> list[Path]:
    """What a shell would make of `~` and `*`."""
    name = os.path.expanduser(path)  # noqa: PTH111
    matches = [] if os.path.lexists(name) else sorted(glob(name))  # noqa: PTH207
    return [Path(match) for match in matches or [name]]


def _is_path(item: object) -> bool:
    return bool(isinstance(item, str) and _FILE_NAME.fullmatch(item[:4096])) or _is_file(item)


def _is_file(item: object) -> bool:
    """Whether it is a Path, or names files that exist. A text such as "*****" is no pattern."""
    if not isinstance(item, str) or "\0" in item:
        return isinstance(item, os.PathLike)
    return any(map(os.path.isfile, _files(item) if re.search(r"\.\w+$", item) else [item]))


def alignment_of(posts: Any, rows: list[Row]) -> Alignment:
    """The index of a DataFrame or a Series, and a DataFrame's ids if they are numbers."""
    step = len(rows) // _COMPARED + 1
    ids = {at: row.id for at in range(0, len(rows), step) if isinstance(row := rows[at], Post)}
    columns = [column for _, column in posts.items()] if hasattr(posts, "columns") else []
    for column in (column for column in columns if column.dtype.kind in "iuf"):
        values = map(sound_id, column.iloc[[*ids]].tolist())
        pairs = [pair for pair in zip(values, ids.values(), strict=True) if pair[0]]
        if pairs and all(value == id for value, id in pairs):
            return Alignment(posts.index, column.array.copy())
    return Alignment(posts.index)
