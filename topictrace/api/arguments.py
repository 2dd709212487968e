"""A call's arguments as the sources and settings that the command line would have."""

import logging
import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from glob import glob
from itertools import chain, islice
from pathlib import Path
from typing import Any, TypedDict

from topictrace.configure import settings_from
from topictrace.settings import RunSettings
from topictrace_connectors.files import Backlog, Source, read_posts
from topictrace_core.errors import TopictraceError

Posts = str | os.PathLike[str] | Iterable[Any]
log = logging.getLogger(__name__)


class Fields(TypedDict, total=False):
    """Which posts to take, and how to read unusual names or forms. See docs/input.md."""

    text_field: str
    time_field: str
    id_field: str
    author_field: str
    time_format: str
    timezone: str
    encoding: str
    lang: str | Sequence[str]
    match: str | Sequence[str]


def settings_of(fields: Mapping[str, Any], **values: Any) -> RunSettings:
    for name in fields:
        if name not in (*Fields.__optional_keys__, "group_by"):
            raise TypeError(f"unexpected keyword argument {name!r}")
    given = {name: value for name, value in fields.items() if value is not None}
    return settings_from(
        {name: v for name, v in values.items() if v is not None} | {"input": given}
    )


def read(posts: Posts, settings: RunSettings) -> Backlog:
    try:
        backlog = read_posts(_sources(posts), settings.input)
    except TopictraceError as error:
        raise TopictraceError(_with_keywords(str(error))) from None
    if rejected := backlog.counts.rejected:
        first = next(backlog.chunks(size=1)).rejected[0]
        place, reason = f"{first.origin.file}, line {first.origin.line}", first.reason
        log.warning("Rejected %d, the first at %s: %s", rejected, place, _with_keywords(reason))
    return backlog


def _sources(posts: Posts) -> list[Source]:
    if isinstance(posts, str | os.PathLike):
        if "://" in str(posts):
            raise TopictraceError("The API reads files, not addresses; for Kafka, use the command.")
        return ["-"] if posts == "-" else _files(posts)
    if isinstance(posts, Mapping):
        return [[posts]]
    if hasattr(posts, "columns"):
        return [posts]
    remaining: Iterator[Any] = iter(posts)
    first = list(islice(remaining, 1))
    if first and _is_path(first[0]):
        return [file for path in chain(first, remaining) for file in _files(path)]
    return [chain(first, remaining)]


def _files(path: str | os.PathLike[str]) -> list[Source]:
    """What a shell would make of `~` and `*`."""
    name = str(Path(path).expanduser())
    matches = [] if os.path.lexists(name) else sorted(glob(name))  # noqa: PTH207
    return [Path(match) for match in matches or [name]]


def _is_path(item: object) -> bool:
    is_name = isinstance(item, str) and bool(re.search(r"\.\w+$", item) or os.path.lexists(item))
    return is_name or isinstance(item, os.PathLike)


def _with_keywords(message: str) -> str:
    """Readers name the flag that would help, and here it is a keyword."""
    for name in (*Fields.__optional_keys__, "group_by"):
        flag = "--" + name.replace("_", "-")
        message = re.sub(rf"{flag} (day-first|excel|cp1252|utf-16)", rf"{name}='\1'", message)
        message = message.replace(flag, f"{name}=")
    return message
