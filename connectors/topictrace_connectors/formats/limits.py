"""How much one record may ask of us, and what becomes of a record that cannot be used."""

import json

MAX_MESSAGE = 16 * 2**20  # bytes; a page of 500 tweets with every expansion takes about 4 MiB
MAX_DOCUMENT = 128 * 2**20  # characters of an object in a JSON file; pandas writes a table as one
MAX_NESTING = 500
MAX_TEXT = 100_000  # characters; X's longest posts have 25,000
MAX_LABEL = 1_000  # characters of an id, an author, a link or a group
MAX_RAW = 2_000  # characters that are kept of a rejected record

MISENCODED = "wrong encoding: name the right one, as in --encoding cp1252"


class Unusable(Exception):
    """A record that is rejected. The message reads "cause" or "cause: detail"."""


class NotAPost(Exception):
    """A record that is skipped, such as a like. The message says what it is."""


def raw_text(record: object) -> str:
    """The start of a record, as text that can be written anywhere."""
    if isinstance(record, bytes):
        record = record[: 4 * MAX_RAW + 4].decode(errors="backslashreplace")
    text = _spelled(record)[: MAX_RAW + 1].rstrip("\r\n").encode(errors="backslashreplace").decode()
    return text if len(text) <= MAX_RAW else text[: MAX_RAW - 1] + "…"


def excerpt(value: object) -> str:
    """A value as a message quotes it: short, and with control characters escaped."""
    text = _spelled(value)
    return repr(text if len(text) <= 60 else text[:59] + "…")


def _spelled(value: object) -> str:
    try:
        if isinstance(value, dict | list):
            return json.dumps(value, ensure_ascii=False, default=str, skipkeys=True)
        return str(value)
    except (TypeError, ValueError, RecursionError):
        return f"({type(value).__name__})"
