"""A run's folder, read back as the report would have heard it."""

import heapq
from collections.abc import Iterator
from itertools import groupby, islice, repeat
from pathlib import Path
from typing import Any

from topictrace.report.digest import Digest
from topictrace.report.volume import milliseconds
from topictrace_connectors.folder import read_records
from topictrace_connectors.formats.markup import unescaped
from topictrace_core.output import Output

_TRACED = ("windows", "topics", "quotes", "events", "alerts")
_OTHERS = ("summaries", "rejected", "deleted")
_AT_ONCE = 100


def read_digest(folder: Path) -> Digest:
    digest = Digest()
    # Records from before there were headlines have the platform's "&amp;" in their posts.
    first = list(islice(read_records(folder, "topics"), _AT_ONCE))
    is_escaped = bool(first) and not any(topic.headline for topic in first)
    for output in _outputs(folder):
        if is_escaped:
            _unescape(output)
        digest.add(output)
    return digest


def bytes_to_read(folder: Path) -> int:
    files = (file for kind in (*_TRACED, *_OTHERS) for file in folder.glob(f"{kind}*.jsonl"))
    return sum(file.stat().st_size for file in files)


def _outputs(folder: Path) -> Iterator[Output]:
    # A window at a time, since which events and alerts are kept depends on the stories so far.
    traced = [zip(repeat(kind), read_records(folder, kind)) for kind in _TRACED]
    for _, records in groupby(heapq.merge(*traced, key=_start), key=_start):
        output = Output()
        for kind, record in records:
            getattr(output, kind).append(record)
        yield output
    for kind in _OTHERS:
        others = read_records(folder, kind)
        while some := list(islice(others, _AT_ONCE)):
            output = Output()
            setattr(output, kind, some)
            yield output


def _unescape(output: Output) -> None:
    for posts in [t.examples for t in output.topics] + [a.examples for a in output.alerts]:
        for post in posts:
            post.text = unescaped(post.text)
    for summary in output.summaries:
        for theme in summary.topics:
            theme.sentence = unescaped(theme.sentence)


def _start(entry: tuple[str, Any]) -> int:
    kind, record = entry
    return int(record.start) if kind == "windows" else milliseconds(record.window_start)
