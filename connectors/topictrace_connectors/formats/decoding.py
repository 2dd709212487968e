"""A JSON message as a dict, without building the parts of a long payload that nobody reads."""

import json
import re
from array import array
from itertools import accumulate
from typing import Any

import msgspec

from topictrace_connectors.formats.limits import MAX_MESSAGE, MAX_NESTING, MISENCODED, Unusable

_VALUE = re.compile(r"[^\s,\ufeff]")
_ESCAPE = re.compile(rb"\\.")
_STEPS = bytes.maketrans(b"[{]}", b"\x01\x01\xff\xff")  # in and out, as signed bytes
_NOT_STRUCTURE = bytes(set(range(256)) - set(b'[{]}"'))
_STRICT = msgspec.json.Decoder()

strictly = _STRICT.decode
next_value = json.JSONDecoder(strict=False).raw_decode


def decode(message: bytes, outline: msgspec.json.Decoder[Any] = _STRICT) -> Any:
    """The message's value, or only the part of it that an `outline` of its kind names."""
    if len(message) > MAX_MESSAGE:
        raise Unusable(f"too large: the limit is {MAX_MESSAGE >> 20} MiB a record")
    try:
        check_nesting(message)
        try:
            return outline.decode(message)
        except ValueError:
            if outline is not _STRICT:
                return decode(message)
            return _decode_leniently(message.decode())
    except (ValueError, RecursionError) as error:
        raise Unusable(why_undecodable(error)) from None


def check_nesting(message: bytes) -> None:
    """Python 3.12 lets a decoder go 10,000 levels deep, which overflows a worker thread's stack."""
    openings = len(message) - len(message.replace(b"[", b"").replace(b"{", b""))  # count is slower
    if openings > MAX_NESTING:
        structure = _ESCAPE.sub(b"", message).translate(_STEPS, _NOT_STRUCTURE).replace(b'""', b"")
        outside_strings = b"".join(structure.split(b'"')[::2])
        if max(accumulate(array("b", outside_strings), initial=0)) > MAX_NESTING:
            raise RecursionError


def _decode_leniently(text: str) -> Any:
    """Tweets are cut in the middle of an emoji, pandas writes NaN, and `cat` joins two lines."""
    values, end = [], 0
    while start := _VALUE.search(text, end):
        value, end = next_value(text, start.start())
        if not isinstance(value, dict) and _VALUE.search(text, end):
            raise json.JSONDecodeError("Extra data", text, end)
        values.append(value)
    return values[0] if len(values) == 1 else values or None


def why_undecodable(error: Exception) -> str:
    if isinstance(error, RecursionError):
        return f"nested too deeply: the limit is {MAX_NESTING} levels"
    if isinstance(error, UnicodeError):
        return MISENCODED
    if not isinstance(error, json.JSONDecodeError):
        return "invalid JSON: a number is too long"
    near = error.doc[max(0, error.pos - 20) : error.pos + 10]
    problem = error.msg.removesuffix(" at").removesuffix(" starting")
    return f"invalid JSON: {problem[0].lower()}{problem[1:]} near {near!r}"
