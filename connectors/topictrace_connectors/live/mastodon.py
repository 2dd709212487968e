"""A Mastodon server's public or hashtag timeline, as server-sent events."""

import asyncio
from collections.abc import AsyncGenerator
from datetime import datetime
from typing import Any, TypeVar
from urllib.parse import urlsplit

import httpx
import msgspec
from msgspec import Raw, Struct

from topictrace_connectors.event_time import wall_clock
from topictrace_connectors.live import fetching
from topictrace_connectors.live.addresses import MASTODON, is_loopback, name_of
from topictrace_connectors.live.source import Interrupted, News, Refused, Source
from topictrace_connectors.options import Secret
from topictrace_core.packing import pack, unpack
from topictrace_core.posts import iso_time

SILENCE = 45.0  # seconds: three heartbeats
MOST_PAGES = 50  # of a backfill. A server allows 300 in 15 minutes
_PATIENCE = 20.0  # seconds for which a backfill waits on the rate limit, while the stream waits

Shape = TypeVar("Shape")


class _Status(Struct):
    id: str
    created_at: datetime

    @property
    def time(self) -> int:
        return int(1000 * self.created_at.timestamp())


class _Place(Struct):
    time: int  # up to which the timeline has been read
    id: str = ""  # the greatest so far

    def is_before(self, status: _Status) -> bool:
        if not self.id:
            return self.time <= status.time
        return (len(self.id), self.id) < (len(status.id), status.id)


class Mastodon(Source):
    kind = MASTODON
    retries = 1.0, 120.0

    def __init__(self, address: str, token: Secret, since: int) -> None:
        parts, self.name = urlsplit(address), name_of(address)
        self._api = f"{'http' if is_loopback(address) else 'https'}://{parts.netloc}"
        self._headers = {"Authorization": f"Bearer {token.reveal()}"}
        self._scope, _, self._tag = parts.path.strip("/").partition("/")
        self._place, self._is_new = _Place(since), True

    def resume(self, notes: list[bytes]) -> None:
        if notes:
            self._place, self._is_new = unpack(notes[-1], _Place), False

    async def read(self, web: httpx.AsyncClient) -> AsyncGenerator[News]:
        """The stream is opened first, so that nothing falls between it and the backfill."""
        headers = self._headers | {"Accept-Encoding": "identity"}
        url = await self._stream_url(web)
        async with web.stream("GET", url, headers=headers, timeout=SILENCE) as stream:
            if stream.status_code in (401, 403):
                raise Refused("it refuses the token, which must be a user's, with read:statuses")
            if stream.status_code != 200:
                raise fetching.failure(stream.status_code, stream.headers)
            statuses, gap = await self._backfill(web)
            yield self._news([*statuses.values()][::-1], gap)
            async for events in _events(stream):
                yield self._news([each for each in events if not _is_among(each, statuses)])

    async def _stream_url(self, web: httpx.AsyncClient) -> httpx.URL:
        answer = await fetching.get(web, f"{self._api}/api/v2/instance", {})
        instance = _decoded(answer.body, dict[str, Any])
        feeds = "timelines_access", "hashtag_feeds" if self._tag else "live_feeds"
        origins = [self._scope] if self._scope in ("local", "remote") else ["local", "remote"]
        if all(_setting(instance, *feeds, origin) == "disabled" for origin in origins):
            raise Refused("the server has turned this feed off")
        host = str(_setting(instance, "urls", "streaming") or self._api).rstrip("/")
        host = "http" + host.removeprefix("ws") if host.startswith("ws") else host
        if self._api.startswith("https") and not host.startswith("https://"):
            raise Refused("its stream is not encrypted, so the token is not sent there")
        if self._tag:
            return httpx.URL(f"{host}/api/v1/streaming/hashtag", params={"tag": self._tag})
        return httpx.URL(f"{host}/api/v1/streaming/public/{self._scope}".rstrip("/"))

    async def _backfill(
        self, web: httpx.AsyncClient
    ) -> tuple[dict[str, tuple[str, bytes]], str | None]:
        """What was missed, newest first, so that a limit costs the oldest. And any such gap."""
        path = f"tag/{self._tag}" if self._tag else "public"
        query = {"limit": "40"} | ({self._scope: "true"} if self._scope and not self._tag else {})
        found: dict[str, tuple[str, bytes]] = {}
        reached, why = wall_clock(), f"a backfill is limited to {MOST_PAGES} pages"
        for _ in range(MOST_PAGES):
            url = httpx.URL(f"{self._api}/api/v1/timelines/{path}", params=query)
            try:
                answer = await fetching.get(web, url, self._headers)
            except Interrupted as problem:
                if 0 < problem.retry_after <= _PATIENCE:
                    await asyncio.sleep(problem.retry_after)
                    continue
                why = str(problem)
                break
            page = [(_status(raw), bytes(raw)) for raw in _decoded(answer.body, list[Raw])]
            missed = [(each, raw) for each, raw in page if each and self._place.is_before(each)]
            found |= {each.id: ("update", raw) for each, raw in missed}
            if not missed or missed[-1][1] is not page[-1][1]:
                return found, None
            query["max_id"], reached = missed[-1][0].id, missed[-1][0].time
        gap = f"no backfill from {iso_time(self._place.time)} to {iso_time(reached)}, as {why}"
        return found, None if self._is_new else gap

    def _news(self, events: list[tuple[str, bytes]], gap: str | None = None) -> News:
        messages = []
        for name, data in events:
            status = _status(data) if name == "update" else None
            if status and self._place.is_before(status):
                self._place.id = status.id
            payload = data.decode(errors="replace")
            messages.append(msgspec.json.encode({"event": name, "payload": payload}))
        self._place.time, self._is_new = wall_clock(), False
        return News(messages, pack(self._place), gap=gap)


async def _events(stream: httpx.Response) -> AsyncGenerator[list[tuple[str, bytes]]]:
    """Each event's name and data. Lines end at a line feed only, since a post may hold U+2028."""
    rest, name = b"", ""
    async for piece in stream.aiter_raw():
        *lines, rest = (rest + piece).split(b"\n")
        if len(rest) > fetching.MOST_BYTES:
            raise Interrupted("it sent an endless line")
        events = []
        for line in lines:
            label, _, value = line.partition(b":")
            if label == b"event":
                name = value.strip().decode(errors="replace")
            elif label == b"data":
                events.append((name, value.strip()))
        yield events


def _is_among(event: tuple[str, bytes], statuses: dict[str, Any]) -> bool:
    status = _status(event[1]) if event[0] == "update" else None
    return status is not None and status.id in statuses


def _status(data: bytes | Raw) -> _Status | None:
    try:
        return msgspec.json.decode(data, type=_Status)
    except (ValueError, RecursionError):
        return None


def _decoded(body: bytes, shape: type[Shape]) -> Shape:
    try:
        return msgspec.json.decode(body, type=shape)
    except (ValueError, RecursionError):
        raise Refused("it does not answer as a Mastodon server") from None


def _setting(instance: Any, *path: str) -> Any:
    for name in ("configuration", *path):
        instance = instance.get(name) if isinstance(instance, dict) else None
    return instance
