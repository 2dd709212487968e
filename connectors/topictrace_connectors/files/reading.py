"""Reading every source to its end."""

import logging
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from typing import Any

from topictrace_connectors.files import objects
from topictrace_connectors.files.backlog import Backlog
from topictrace_connectors.files.intake import Intake, OnPage
from topictrace_connectors.files.json_files import json_pages
from topictrace_connectors.files.opening import OLD_WORKBOOK, PARQUET, ZIP, TextFile, open_files
from topictrace_connectors.files.page import Page
from topictrace_connectors.files.tables import table_pages
from topictrace_connectors.formats import InputOptions
from topictrace_core.errors import TopictraceError

Source = str | os.PathLike[str] | Iterable[Any]
_FEED = re.compile(r"\s*+(?:<[?!][^>]*+>\s*+)*+<(?:rss|feed|rdf:RDF)[\s>]")
log = logging.getLogger(__name__)


def read_posts(
    sources: Sequence[Source],
    options: InputOptions,
    *,
    needs_times: bool = True,
    on_page: OnPage | None = None,
) -> Backlog:
    """Read paths, "-", DataFrames and iterables of dicts. An undated post may be given time 0."""
    intake = Intake(options, needs_times, on_page)
    try:
        with closing(intake.sorter):
            for source in sources:
                for name, pages in _pages(source, options, needs_times):
                    intake.read(name, pages)
            return intake.backlog()
    except BaseException:
        intake.rejected.close()
        raise


def _pages(source: Source, options: InputOptions, needs_times: bool) -> Iterator[objects.Named]:
    if isinstance(source, str | os.PathLike):
        for name, raw in open_files(os.fspath(source)):
            if isinstance(raw, list):
                yield name, objects.iterable_pages(raw)
            elif raw.peek().startswith((ZIP, OLD_WORKBOOK)):
                yield from objects.sheets(name, raw, options)
            elif raw.peek().startswith(PARQUET):
                yield name, objects.parquet_pages(name, raw, options)
            else:
                yield name, _text_pages(TextFile(name, raw, options.encoding), options, needs_times)
    elif hasattr(source, "iloc") and hasattr(source, "columns"):
        yield "the DataFrame", objects.frame_pages("The DataFrame", source, options)
    else:
        yield "the iterable", objects.iterable_pages(source)


def _text_pages(text: TextFile, options: InputOptions, needs_times: bool) -> Iterator[Page]:
    line = 1
    for page in _feed_pages(text) or json_pages(text) or table_pages(text, options, needs_times):
        line = max([line, *page.lines[-1:], *(line for line, _, _ in page.broken)])
        yield page
    if text.is_cut_short:
        log.warning("%s is cut short after line %d; the posts before it are used.", text.name, line)
        yield Page(broken=[(line, "file cut short: its compressed data ends early", "")])


def _feed_pages(text: TextFile) -> Iterator[Page] | None:
    """A saved feed's items, numbered as if they were lines, or None if the file is no feed."""
    if not _FEED.match(text.head):
        return None
    from topictrace_connectors.live.items import read_items  # which loads network libraries

    items = read_items("".join(text.blocks).encode(text.encoding, "surrogateescape"), text.name)
    if items is None:
        raise TopictraceError(f"{text.name} starts like RSS or Atom, but cannot be read as such.")
    return objects.iterable_pages(item.post for item in items)
