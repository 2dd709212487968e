"""Bluesky's posts, from a Jetstream in either of its wire formats."""

import asyncio
import logging
from collections import deque
from collections.abc import AsyncGenerator, Sequence
from contextlib import suppress
from datetime import datetime, timedelta
from typing import NamedTuple
from urllib.parse import parse_qsl, urlencode, urlsplit

import httpx
import msgspec
from msgspec import Struct
from websockets.asyncio.client import ClientConnection, connect
from websockets.exceptions import ConnectionClosed, InvalidStatus, WebSocketException

from topictrace_connectors.event_time import wall_clock
from topictrace_connectors.feed import CHUNK_SIZE
from topictrace_connectors.live.addresses import BLUESKY, name_of
from topictrace_connectors.live.fetching import USER_AGENT, failure
from topictrace_connectors.live.source import Interrupted, News, Refused, Source, key_of, split_keys
from topictrace_connectors.web import trusted
from topictrace_core.packing import pack, unpack
from topictrace_core.posts import EPOCH, iso_time

_V2_PATH = "/xrpc/network.bsky.jetstream.subscribeEvents"
PUBLIC_HOSTS = (
    "wss://jetstream1.us-east.bsky.network/subscribe",
    f"wss://jetstream.us-east.bsky.network{_V2_PATH}",
    "wss://jetstream2.us-west.bsky.network/subscribe",
    f"wss://jetstream.us-west.bsky.network{_V2_PATH}",
)
SILENCE = 30.0  # seconds after which a connection counts as stalled
_GATHER = 0.25  # seconds for which frames are gathered, to be saved and traced together

# Jetstream's times are in microseconds. Two hosts see an event at slightly different ones.
_REWIND = 10_000_000
_REMEMBER = 60_000_000
_MICROSECOND = timedelta(microseconds=1)
# These would lose events, or bring frames that are not JSON.
_OURS_TO_SET = {"cursor", "compress", "zstdDictionary", "requireHello", "maxMessageSizeBytes"}

_quiet = logging.Logger("websockets", logging.CRITICAL)  # it would log the address's query


class _Frame(Struct, gc=False):
    """The little that a cursor needs. Version 1 nests a `commit`, and version 2 a `payload`."""

    payload: "_Frame | None" = None
    commit: "_Frame | None" = None
    did: str = ""
    rkey: str = ""
    rev: str = ""
    operation: str = ""
    time_us: int = 0
    time: datetime | None = None
    seq: int = 0
    cursor: int = 0
    name: str = ""  # of a notice from the server
    error: str = ""


_decode = msgspec.json.Decoder(_Frame).decode


class _Event(NamedTuple):
    time: int
    seq: int
    key: bytes


class _Note(Struct):
    """The place after some events, and their keys."""

    time: int = 0
    host: str = ""
    seq: int = 0  # which means something on that host alone
    keys: bytes = b""


class Jetstream(Source):
    """All hosts carry the same posts, so they are one source, and take over from each other."""

    kind = name = BLUESKY
    streams_its_backlog = True

    def __init__(self, addresses: Sequence[str], since: int) -> None:
        self._addresses, self._since = deque(addresses), 1000 * since
        self._notes: deque[_Note] = deque()
        self._seen: set[bytes] = set()
        self._place = _Note()

    def resume(self, notes: list[bytes]) -> None:
        for note in notes:
            self._remember(unpack(note, _Note))
        self._seen = {key for note in self._notes for key in split_keys(note.keys)}

    async def read(self, web: httpx.AsyncClient) -> AsyncGenerator[News]:
        address, before = self._addresses[0], self._place
        seq = before.seq if before.host == name_of(address) else 0
        start = before.time - _REWIND if before.time else self._since
        try:
            async with _connect(address, seq or start) as socket:
                yield News()
                async for news in self._follow(socket, name_of(address), seq, start):
                    yield news
        except InvalidStatus as error:
            answer = error.response
            problem = failure(answer.status_code, httpx.Headers(list(answer.headers.raw_items())))
            if seq and answer.status_code == 400:
                self._place.seq = 0
                problem = Interrupted("its cursor has expired")
            elif isinstance(problem, Refused) and len(self._addresses) > 1:
                problem = Interrupted(str(problem))
            raise problem from None
        except ConnectionClosed:
            raise Interrupted("it hung up") from None
        except WebSocketException:
            raise Interrupted("it does not answer as a websocket") from None
        finally:
            if self._place is before:
                self._addresses.rotate(-1)

    async def _follow(
        self, socket: ClientConnection, host: str, seq: int, start: int
    ) -> AsyncGenerator[News]:
        is_first = is_early = True
        while True:
            news, keys, error = News(), [], ""
            place = _Note(self._place.time, host)
            latest = 1000 * (wall_clock() + 3_600_000)  # a wild time must not become the cursor
            for frame in await _frames(socket):
                event = _event(frame)
                if not isinstance(event, _Event):
                    error = error or event or ""
                    news.messages += [frame] * (event is None)  # for the parser to reject
                    continue
                if is_first:
                    is_first, news.gap = False, self._gap_before(event, seq)
                # A server may start long before the time that it was asked for.
                is_early = is_early and event.time < start
                if not is_early and event.key not in self._seen:
                    self._seen.add(event.key)
                    keys.append(event.key)
                    news.messages.append(frame)
                    place.seq = event.seq
                    if place.time < event.time < latest:
                        place.time = event.time
            if keys:
                place.keys = b"".join(keys)
                self._remember(place)
                news.note, news.notes_needed = pack(place), len(self._notes)
            yield news
            if error:
                raise Interrupted(f"it sent the error {error[:50]!r}")

    def _gap_before(self, first: _Event, seq: int) -> str | None:
        """A server starts silently where it can. Only an overlap shows that nothing is missing."""
        if not self._place.time or first.key in self._seen:
            return None
        if seq:
            self._place.seq = 0
            raise Interrupted("it no longer knows its cursor")
        if first.time <= self._place.time:
            return None
        since, until = iso_time(self._place.time // 1000), iso_time(first.time // 1000)
        return f"the server could not replay from {since} to {until}"

    def _remember(self, note: _Note) -> None:
        self._place = note
        self._notes.append(note)
        while self._notes[0].time < note.time - _REMEMBER:
            self._seen.difference_update(split_keys(self._notes.popleft().keys))


def _connect(address: str, cursor: int) -> connect:
    parts = urlsplit(address)
    query = [(name, value) for name, value in parse_qsl(parts.query) if name not in _OURS_TO_SET]
    only = "collections" if "/xrpc/" in parts.path else "wantedCollections"
    query += [(only, "app.bsky.feed.post")] * (only not in dict(query)) + [("cursor", str(cursor))]
    path = parts.path.rstrip("/") or "/subscribe"
    return connect(
        parts._replace(path=path, query=urlencode(query), fragment="").geturl(),
        ssl=trusted() if parts.scheme == "wss" else None,
        user_agent_header=USER_AGENT,
        max_size=32 * 2**20,
        close_timeout=1,
        logger=_quiet,
    )


async def _frames(socket: ClientConnection) -> list[bytes]:
    """At least one. A hang-up after some is raised by the next call."""
    async with asyncio.timeout(SILENCE):
        frames = [await socket.recv(decode=False)]
    with suppress(TimeoutError, ConnectionClosed):
        async with asyncio.timeout(_GATHER):
            while len(frames) < CHUNK_SIZE:
                frames.append(await socket.recv(decode=False))
    return frames


def _event(data: bytes) -> _Event | str | None:
    """A text is the server's own word: its error, or "" for a notice. None is neither."""
    try:
        frame = _decode(data)
        frame = frame.payload or frame
        time = (frame.time - EPOCH) // _MICROSECOND if frame.time else frame.time_us
    except (ValueError, TypeError, RecursionError):
        return None
    if not 0 < time < 2**57:
        return frame.error if frame.error or frame.name else None
    commit, seq = frame.commit or frame, frame.seq or frame.cursor
    what = f"{commit.rkey} {commit.rev} {commit.operation}" if commit.rkey else f"{time} {seq}"
    return _Event(time, seq, key_of(f"{frame.did} {what}"))
