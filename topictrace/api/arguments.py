"""A call's arguments as the input and the settings that the command line would have."""

import logging
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple, TypedDict

from topictrace.api.records import Alignment
from topictrace.api.sources import Posts, alignment_of, sources_of
from topictrace.configure import settings_from
from topictrace.settings import RunSettings
from topictrace.tables.inputs import InputRows, Row
from topictrace_connectors.files import Backlog, read_posts
from topictrace_core.errors import TopictraceError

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
    separator: str
    lang: str | Sequence[str]
    match: str | Sequence[str]


class Input(NamedTuple):
    backlog: Backlog
    rows: list[Row]
    alignment: Alignment
    files: tuple[str, ...]


def settings_of(
    fields: Mapping[str, Any],
    *,
    method: Mapping[str, Any] | None = None,
    resolution: float | None = None,
    stop_words: str | Iterable[str] | None = None,
    **values: Any,
) -> RunSettings:
    for name in fields:
        if name not in (*Fields.__optional_keys__, "group_by"):
            raise TypeError(f"unexpected keyword argument {name!r}")
    if not isinstance(stop_words, str | None):
        stop_words = sorted(map(str, stop_words))  # a set has no order of its own
    method = {**(method or {}), **_given({"resolution": resolution, "stop_words": stop_words})}
    return settings_from(_given(values) | {"method": method, "input": _given(fields)})


def _given(values: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value is not None}


def read(posts: Posts, settings: RunSettings, *, needs_times: bool = True) -> Input:
    sources = sources_of(posts, needs_times=needs_times)
    files = tuple(str(source) for source in sources if isinstance(source, Path))
    heard = InputRows()
    try:
        backlog = read_posts(sources, settings.input, needs_times=needs_times, on_page=heard)
    except TopictraceError as error:
        raise TopictraceError(_with_keywords(str(error))) from None
    if rejected := backlog.counts.rejected:
        first = next(backlog.chunks(size=1)).rejected[0]
        place, reason = f"{first.origin.file}, line {first.origin.line}", first.reason
        log.warning("Rejected %d, the first at %s: %s", rejected, place, _with_keywords(reason))
    if files or not hasattr(posts, "iloc"):
        return Input(backlog, heard.in_order(), Alignment(), files)
    rows = heard.in_order(len(posts))  # type: ignore[arg-type]
    return Input(backlog, rows, alignment_of(posts, rows), files)


def _with_keywords(message: str) -> str:
    """Readers name the flag that would help, and here it is a keyword."""
    for name in (*Fields.__optional_keys__, "group_by"):
        flag = "--" + name.replace("_", "-")
        values = "day-first|excel|cp1252|utf-16(?:-[lb]e)?"
        message = re.sub(rf"{flag} ({values})", rf"{name}='\1'", message)
        message = message.replace(flag, f"{name}=")
    return message
