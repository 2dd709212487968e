"""A path as the files behind it, and a file as its text."""

import codecs
import io
import re
import sys
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from itertools import chain, islice
from pathlib import Path, PurePosixPath
from typing import Any

from xopen import xopen

from topictrace_connectors.files import slack
from topictrace_connectors.formats.limits import MAX_MESSAGE
from topictrace_core.errors import TopictraceError

BLOCK = 2**18
HEAD = 2**22  # enough to see the end of a line that is a page of tweets
ZIP, OLD_WORKBOOK, PARQUET = b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"PAR1"
_PIECE = 2**9
_WORKBOOK = frozenset(["xl/workbook.xml", "xl/workbook.bin", "content.xml"])
# Where X's and Telegram's archives keep their posts, among pictures and private matters.
_POSTS = re.compile(r"(.*/)?(data/tweets?(-part\d+)?\.js|(Chat|Data)Export[^/]*/result\.json)")


@contextmanager
def reading(name: str) -> Iterator[None]:
    try:
        yield
    except TopictraceError:
        raise
    except IsADirectoryError:
        raise TopictraceError(f"{name} is a folder; name its files, as in {name}/*.") from None
    except Exception as error:  # each decompressor, codec and library has its own
        why = " ".join(str(getattr(error, "strerror", None) or error).split()).rstrip(".")
        raise TopictraceError(f"Cannot read {name}: {why}.") from None


class TextFile:
    """One file. Its `head` tells what it holds, and `blocks` gives all of it, once."""

    def __init__(self, name: str, raw: Any, encoding: str) -> None:
        self.name, self.encoding = name, encoding
        self.is_cut_short = False  # known once the blocks have ended
        blocks = self._read(raw)
        first = list(islice(blocks, HEAD // BLOCK)) or [""]
        first[0] = first[0].removeprefix("\ufeff")
        self.head = "".join(first)
        self.blocks: Iterator[str] = chain(first, blocks)
        # Excel for the Mac ends lines with CR. In any other file, a CR is part of some tweet.
        if re.match(r"[^\r\n]*+\r++(?!\n)", self.head):
            self.head, self.blocks = _with_line_feeds(self.head), map(_with_line_feeds, self.blocks)
        if self.head.startswith("ustar", 257):
            raise TopictraceError(f"{name} is a tar archive; unpack it, and name its files.")
        if self.head.count("\0", 0, 64) > 2:
            order = "be" if self.head[0] == "\0" else "le"
            raise TopictraceError(
                f"{name} is not {encoding} text; export it as CSV or JSON, "
                f"or if it is UTF-16, pass --encoding utf-16-{order}."
            )

    def _read(self, raw: Any) -> Iterator[str]:
        with reading(self.name):
            stream: Any = xopen(raw, "rb", threads=0)
            # A decompressor that meets the end too soon drops what it is making, so ask for little.
            read, size = (raw.read, BLOCK) if stream is raw else (stream.read1, _PIECE)
            pieces = self._until_cut(iter(partial(read, size), b""))
            blocks = iter(lambda: b"".join(islice(pieces, BLOCK // size)), b"")
            if (first := next(blocks, b"")).startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
                self.encoding = self.encoding if "32" in self.encoding else "utf-16"
            # A byte that does not fit is kept, so that only its own record is rejected.
            errors = "replace" if "16" in self.encoding else "surrogateescape"
            yield from codecs.iterdecode(chain([first], blocks), self.encoding, errors)

    def _until_cut(self, pieces: Iterator[bytes]) -> Iterator[bytes]:
        try:
            yield from pieces
        except EOFError:
            self.is_cut_short = True


def _with_line_feeds(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def whole_lines(blocks: Iterable[str]) -> Iterator[str]:
    """The blocks, cut anew at line ends. An overlong line loses its middle, and stays overlong."""
    started: list[str] = []
    size = 0
    for block in blocks:
        lines, newline, rest = block.rpartition("\n")
        if newline:
            yield "".join([*started, lines, newline])
            started, size = [], 0
        if size <= MAX_MESSAGE:
            started.append(rest)
            size += len(rest)
    if size:
        yield "".join([*started, "\n"])


def open_files(path: str) -> Iterator[tuple[str, Any]]:
    """The name and bytes of the file, or of each file of a zip archive. "-" is standard input."""
    with reading(path), ExitStack() as stack:
        raw: Any = sys.stdin.buffer if path == "-" else stack.enter_context(Path(path).open("rb"))
        if raw.peek().startswith((ZIP, OLD_WORKBOOK, PARQUET)) and not raw.seekable():
            raw = io.BufferedReader(io.BytesIO(raw.read()))
        archive = zipfile.ZipFile(raw) if raw.peek().startswith(ZIP) else None
        if not archive or not _WORKBOOK.isdisjoint(names := sorted(archive.namelist())):
            if archive:
                raw.seek(0)
            yield path, raw
        elif slack.is_export(names):
            yield from ((f"{path}/{name}", day) for name, day in slack.days(archive))
        else:
            for name in list(filter(_POSTS.fullmatch, names)) or filter(_is_data, names):
                with archive.open(name) as member:
                    yield f"{path}/{name}", member


def _is_data(member: str) -> bool:
    name = PurePosixPath(member).name.lower()
    return not (member.endswith(("/", ".md")) or name.startswith((".", "readme", "license")))
