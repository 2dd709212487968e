"""JSON files: a record a line, Mastodon's stream as `curl` saves it, or objects in any layout."""

import io
import re
from collections.abc import Iterable, Iterator
from itertools import islice, repeat
from json import JSONDecodeError

import msgspec

from topictrace_connectors.files.opening import TextFile, whole_lines
from topictrace_connectors.files.page import Page
from topictrace_connectors.formats.decoding import check_nesting, next_value, why_undecodable
from topictrace_connectors.formats.limits import MAX_DOCUMENT, MAX_RAW

_EVENTS = re.compile(r"\s*+(?::.*+\s++)*+(?:event|data): ?\S")
_JSON = re.compile(r'(?:[\s\x1e]|(?://|#|```).*+)*+(?:[\w.$]++ ?=\s*+(?=\[))?(?:\{|\[\s*+[\[{"\]])')
_OBJECT_LINE = re.compile(r'^\{ ?"[^"\n]+" ?:', re.MULTILINE)
_SAMPLE = 50  # lines
_BETWEEN = " \t\r\n,;[]\x1e\ufeff"
_ASSIGNMENT = re.compile(r"[\w.$]+ ?=")
_FIRST_KEY = re.compile(r'\{\s{0,99}"[^"]{0,99}"')
_OPENINGS = re.compile(r"[^\]}]*")
_OVERLAP = 256  # characters at a block's end that may be the start of a token or of a sibling
_TOO_LARGE = f"too large: the limit is {MAX_DOCUMENT >> 20} MiB an object; save it as JSON Lines"


def json_pages(text: TextFile) -> Iterator[Page] | None:
    """The file's pages, or None if it is not JSON."""
    if _EVENTS.match(text.head) or _is_json_lines(text.head):
        return line_pages(text.blocks)
    if _JSON.match(text.head) or _OBJECT_LINE.search(text.head, 0, 2**16):
        return _value_pages(text.blocks)
    return None


def _is_json_lines(head: str) -> bool:
    """Whether more of the first lines are whole records than are parts of a longer one."""
    lines = [match[0] for match in islice(re.finditer(r"^.*\S", head, re.MULTILINE), _SAMPLE)]
    parts = sum(line.endswith((",", "{", "[")) for line in lines)
    return sum(map(_is_record, lines)) > parts and not lines[0].startswith("[")


def _is_record(line: str) -> bool:
    try:
        msgspec.json.decode(line, type=msgspec.Raw)
    except (ValueError, RecursionError):
        return False
    return line.startswith(('{"', '{ "', '"{\\"'))


def line_pages(blocks: Iterable[str]) -> Iterator[Page]:
    """The records are UTF-8, as Kafka's are."""
    number, event = 1, b""
    for block in whole_lines(blocks):
        lines = io.BytesIO(block.encode(errors="surrogateescape")).readlines()
        page = Page(lines, list(range(number, number + len(lines))))
        number += len(lines)
        if not all(map(bytes.startswith, lines, repeat(b"{"))):
            page, event = _tidied(page, event)
        yield page


def _tidied(page: Page, event: bytes) -> tuple[Page, bytes]:
    """Without blank lines, and with each server-sent event as a WebSocket would have given it."""
    tidy = Page()
    for number, line in zip(page.lines, page.records, strict=True):
        line = line.strip().lstrip(b"\x1e")
        if line.startswith(b"event:"):
            event, line = line[6:].strip(), b""
        elif line.startswith(b"data:"):
            line = line[5:].strip()
            if event:
                envelope = {"event": event.decode(errors="replace"), "payload": msgspec.Raw(line)}
                event, line = b"", msgspec.json.encode(envelope)
        if line and not line.startswith(b":"):
            tidy.records.append(line)
            tidy.lines.append(number)
    return tidy, event


def _value_pages(blocks: Iterable[str]) -> Iterator[Page]:
    """Holds only the object that is being read, so an array of any length will do."""
    scanner = _Scanner()
    rest, more, size = "", list[str](), 0
    for block in blocks:
        more.append(block)
        size += len(block)
        # Doubling keeps the time linear for an object that spans many blocks.
        if size > min(len(rest), MAX_DOCUMENT - len(rest)):
            page, rest = scanner.scan("".join([rest, *more]), ended=False)
            more, size = [], 0
            yield page
    yield scanner.scan("".join([rest, *more]), ended=True)[0]


class _Scanner:
    def __init__(self) -> None:
        self._line = 1
        self._sibling = ""  # while a broken object is being passed, how the next one starts

    def scan(self, text: str, ended: bool) -> tuple[Page, str]:
        """The objects in `text`, and the unfinished rest of it."""
        page, done = Page(), 0
        while (found := text.find(self._sibling or "{", done)) >= 0:
            start = text.index("{", found)
            self._pass(page, text[done:start])
            self._sibling = ""
            try:
                record, done = next_value(text, start)
                raw = text[start:done]
                check_nesting(raw.encode(errors="replace"))
                page.add(record, self._line, raw)
            except (ValueError, RecursionError) as error:
                reason = why_undecodable(error)
                if not ended and _wants_more(error):
                    if len(text) - start <= MAX_DOCUMENT:
                        return page, text[start:]
                    reason = _TOO_LARGE
                page.broken.append((self._line, reason, text[start : start + MAX_RAW + 1]))
                self._sibling = _start_of_sibling(text, start)
                nest = isinstance(error, RecursionError) and _OPENINGS.match(text, start)
                done = nest.end() if nest else start + 1
            self._line += text.count("\n", start, done)
        end = len(text) if ended else max(done, len(text) - _OVERLAP)
        self._pass(page, text[done:end])
        return page, text[end:]

    def _pass(self, page: Page, gap: str) -> None:
        junk = gap.strip(_BETWEEN)
        if junk and not self._sibling and not _ASSIGNMENT.fullmatch(junk):
            line = self._line + gap.count("\n", 0, gap.find(junk[0]))
            page.broken.append((line, "invalid JSON: this is not inside an object", junk))
        self._line += gap.count("\n")


def _wants_more(error: Exception) -> bool:
    return isinstance(error, JSONDecodeError) and (
        error.msg.startswith("Unterminated") or len(error.doc) - error.pos < _OVERLAP
    )


def _start_of_sibling(text: str, start: int) -> str:
    """How the object after this one should start: indented alike, or else with the same key."""
    _, newline, indent = text[max(0, start - 100) : start].rpartition("\n")
    if newline and not indent.strip():
        return f"\n{indent}{{"
    return key[0] if (key := _FIRST_KEY.match(text, start)) else "\n{"
