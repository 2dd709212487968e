"""Standard input as a live stream of JSON messages."""

import codecs
import os
import queue
import sys
import threading
from collections.abc import Iterator
from functools import partial

from topictrace_connectors.files.json_files import line_pages
from topictrace_connectors.files.page import Page
from topictrace_connectors.formats import InputOptions
from topictrace_core.errors import TopictraceError


class LinePipe:
    """Reads on a thread, which waits while the flow is behind."""

    def __init__(self, options: InputOptions, descriptor: int | None = None) -> None:
        self.ended = False
        self._pages: queue.Queue[Page | Exception | None] = queue.Queue(maxsize=32)
        source = sys.stdin.fileno() if descriptor is None else descriptor
        threading.Thread(
            target=self._read, args=(source, options.encoding), name="pipe", daemon=True
        ).start()

    @property
    def is_drained(self) -> bool:
        return self._pages.empty()

    def poll(self) -> list[tuple[int, bytes]]:
        """The messages that have come, each with its line number. Never waits."""
        messages: list[tuple[int, bytes]] = []
        while len(messages) < 4096 and not self._pages.empty():
            page = self._pages.get()
            if isinstance(page, Exception):
                raise TopictraceError(f"Cannot read standard input: {page}.")
            if page is None:
                self.ended = True
            else:
                messages += zip(page.lines, page.records, strict=True)
        return messages

    def _read(self, descriptor: int, encoding: str) -> None:
        # Not through sys.stdin, whose lock would be held when the interpreter exits.
        blocks: Iterator[bytes] = iter(partial(os.read, descriptor, 2**16), b"")
        try:
            for page in line_pages(codecs.iterdecode(blocks, encoding, "surrogateescape")):
                self._pages.put(page)
            self._pages.put(None)
        except (OSError, UnicodeError) as error:
            self._pages.put(error)
