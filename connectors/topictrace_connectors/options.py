"""The types of settings that people write in one way and the code needs in another."""

import re
from typing import Annotated
from urllib.parse import urlsplit

from msgspec import Meta

from topictrace_core.windows import DAY, MONTH, WEEK

MASK = "********"

Duration = Annotated[int, Meta(ge=0, title="duration")]  # milliseconds; written as "30s" or "1h"

_UNITS = {"mo": MONTH, "d": DAY, "w": WEEK, "h": 3_600_000, "m": 60_000, "s": 1000, "ms": 1}
_LONGEST = 36_500  # days
_PART = r"(\d{1,9}(?:\.\d{1,9})?) ?(ms|s|min|mo|m|h|d|w)"


class Secret:
    """A password or a private address. Only `reveal` gives it away."""

    def __init__(self, value: str) -> None:
        self._value = value

    def reveal(self) -> str:
        return self._value

    def __repr__(self) -> str:
        return MASK

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Secret) and self._value == other._value

    def __hash__(self) -> int:
        return hash(self._value)


def parse_duration(text: str) -> int:
    """
    >>> parse_duration("1h30m")
    5400000
    """
    if text == "0":
        return 0
    if not re.fullmatch(f"(?:{_PART} ?)+", text):
        raise ValueError(f"{text!r} is not a duration; write it like 30s, 5m, 1h, 2d, 1w or 1mo")
    parts = re.findall(_PART, text)
    duration = sum(float(count) * _UNITS[unit.removesuffix("in")] for count, unit in parts)
    if duration > _LONGEST * _UNITS["d"]:
        raise ValueError(f"{text} is more than the limit of {_LONGEST}d")
    return round(duration)


def format_duration(duration: int) -> str:
    """
    >>> [format_duration(parse_duration(text)) for text in ("1h30m", "1w", "3mo")]
    ['90m', '7d', '3mo']
    """
    unit = next(unit for unit, size in _UNITS.items() if duration % size == 0)
    return f"{duration // _UNITS[unit]}{unit}" if duration else "0s"


def split_address(address: str) -> tuple[str, int]:
    """HOST:PORT as its parts. Without a host it is loopback.

    >>> split_address("9464"), split_address("[::1]:80")
    (('127.0.0.1', 9464), ('::1', 80))
    """
    host, _, port = address.rpartition(":")
    if not port.isdecimal() or int(port) > 65535 or "/" in host:
        raise ValueError(f"{address!r} is not an address; write it like 127.0.0.1:9464")
    return host.strip("[]") or "127.0.0.1", int(port)


def is_web_address(address: str) -> bool:
    try:
        parts = urlsplit(address)
        reachable = parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:  # its message may quote the address
        return False
    return reachable and address.isprintable() and " " not in address
