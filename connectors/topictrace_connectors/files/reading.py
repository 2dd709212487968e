"""Reading every source to its end."""

import logging
import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from typing import Any

from topictrace_connectors.files.backlog import Backlog
from topictrace_connectors.files.framing.feeds import feed_pages
from topictrace_connectors.files.framing.objects import frame_pages, iterable_pages
from topictrace_connectors.files.framing.page import Page
from topictrace_connectors.files.framing.sniffing import json_pages
from topictrace_connectors.files.framing.tables import table_pages
from topictrace_connectors.files.intake import Intake, OnPage
from topictrace_connectors.files.opening import Text, open_texts
from topictrace_connectors.formats import InputOptions

Source = str | os.PathLike[str] | Iterable[Any]
log = logging.getLogger(__name__)


def read_posts(
    sources: Sequence[Source],
    options: InputOptions,
    *,
    needs_times: bool = True,
    on_page: OnPage | None = None,
) -> Backlog:
    """Read paths, "-", DataFrames and iterables of dicts."""
    intake = Intake(options, needs_times, on_page)
    try:
        with closing(intake.sorter):
            for source in sources:
                for name, pages in _pages(source, options):
                    intake.read(name, pages)
            intake.check()
            return Backlog(intake.sorter, intake.rejected, intake.counts, intake.reasons)
    except BaseException:
        intake.rejected.close()
        raise


def _pages(source: Source, options: InputOptions) -> Iterator[tuple[str, Iterator[Page]]]:
    if isinstance(source, str | os.PathLike):
        for text in open_texts(os.fspath(source), options.encoding):
            yield text.name, _file_pages(text, options)
    elif hasattr(source, "iloc") and hasattr(source, "columns"):
        yield "the DataFrame", frame_pages("The DataFrame", source, options)
    else:
        yield "the iterable", iterable_pages(source)


def _file_pages(text: Text, options: InputOptions) -> Iterator[Page]:
    line = 1
    for page in (
        feed_pages(text, options.encoding) or json_pages(text) or table_pages(text, options)
    ):
        line = max([line, *page.lines[-1:], *(line for line, _, _ in page.broken)])
        yield page
    if text.is_cut_short:
        log.warning("%s is cut short after line %d; the posts before it are used.", text.name, line)
        yield Page(broken=[(line, "file cut short: its compressed data ends early", "")])
