"""What a live source has to do. `Collector` does the rest."""

from collections.abc import AsyncGenerator
from hashlib import blake2b

import httpx
from msgspec import Struct, field

KEY_SIZE = 8  # bytes


class News(Struct):
    """What has come since the last. Even an empty one says that the source is up."""

    messages: list[bytes] = field(default_factory=list)  # JSON, in any format that is parsed
    note: bytes | None = None  # where the source now stands; it is saved with the messages
    notes_needed: int = 1  # how many of its last notes `resume` must be given
    gap: str | None = None  # what was missed before these messages, and cannot be had
    skipped: dict[str, int] = field(default_factory=dict)  # by reason


class Interrupted(Exception):
    """A failure that may pass. Its text is logged, so it holds no address."""

    def __init__(self, reason: str, retry_after: float = 0) -> None:
        super().__init__(reason)
        self.retry_after = retry_after  # seconds


class Refused(Interrupted):
    """A failure that somebody has to put right."""


class Source:
    kind: str  # the sources of one kind share a watermark
    name: str  # in logs, metrics and the state
    retries = 0.25, 30.0  # seconds: the first pause after a failure, and the longest
    streams_its_backlog = False  # otherwise it has caught up as soon as it gives news
    is_optional = False  # so the run starts even if this one is refused

    def resume(self, notes: list[bytes]) -> None:
        """Called before the first `read`, with the notes of an earlier run, oldest first."""
        raise NotImplementedError

    def read(self, web: httpx.AsyncClient) -> AsyncGenerator[News]:
        """Connect, and go on after the last news. It is called again when it ends or fails."""
        raise NotImplementedError


def key_of(name: str) -> bytes:
    """A short stand-in by which to remember a message, the same in every process."""
    return blake2b(name.encode(errors="replace"), digest_size=KEY_SIZE).digest()


def split_keys(joined: bytes) -> list[bytes]:
    return [joined[start : start + KEY_SIZE] for start in range(0, len(joined), KEY_SIZE)]
