"""An RSS or Atom feed, asked at intervals for what is new."""

import asyncio
from collections import defaultdict
from collections.abc import AsyncGenerator
from urllib.parse import urlsplit

import httpx
import msgspec
from msgspec import Struct, field

from topictrace_connectors.event_time import MAX_DELAY, wall_clock
from topictrace_connectors.live import fetching
from topictrace_connectors.live.addresses import FEEDS, name_of
from topictrace_connectors.live.items import Item, read_items
from topictrace_connectors.live.source import News, Refused, Source, split_keys
from topictrace_core.packing import pack, unpack

_REMEMBERED = 2000  # items that have left a feed, in case they come back
_AT_ONCE = 4  # requests to one host
_VALIDATORS = {"ETag": "If-None-Match", "Last-Modified": "If-Modified-Since"}


class Newsstand:
    """What the feeds of a run share."""

    def __init__(self, every: int, since: int) -> None:
        self.every, self.since = every / 1000, since
        self.seen: dict[str, dict[bytes, None]] = {}  # by feed, oldest first
        self.turns: dict[str, asyncio.Semaphore] = defaultdict(lambda: asyncio.Semaphore(_AT_ONCE))

    def has_had(self, item: Item) -> bool:
        return any(item.key in seen for seen in self.seen.values())


class _Note(Struct):
    keys: bytes = b""
    conditions: dict[str, str] = field(default_factory=dict)


class PolledFeed(Source):
    kind = FEEDS
    is_optional = True

    def __init__(self, address: str, stand: Newsstand) -> None:
        self.name, self._address, self._stand = name_of(address), address, stand
        self.retries = min(stand.every, 60.0), max(stand.every, 1800.0)
        self._note: _Note | None = None

    def resume(self, notes: list[bytes]) -> None:
        if notes:
            self._note = unpack(notes[-1], _Note)
            self._stand.seen[self.name] = dict.fromkeys(split_keys(self._note.keys))

    async def read(self, web: httpx.AsyncClient) -> AsyncGenerator[News]:
        while True:
            yield await self._poll(web)
            await asyncio.sleep(self._stand.every)

    async def _poll(self, web: httpx.AsyncClient) -> News:
        conditions = self._note.conditions if self._note else {}
        async with self._stand.turns[urlsplit(self._address).netloc]:
            status, headers, body = await fetching.get(web, self._address, conditions)
        if status == 304:
            return News()
        content_type = headers.get("Content-Type", "")
        items = await asyncio.to_thread(read_items, body, self._address, content_type)
        if items is None:
            raise Refused("its answer is not RSS or Atom")
        news = self._new_among(items)
        conditions = {
            ask: headers[name]
            for name, ask in _VALIDATORS.items()
            if name in headers and headers[name].isascii()
        }
        self._note = _Note(b"".join(self._stand.seen[self.name]), conditions)
        news.note = pack(self._note)
        return news

    def _new_among(self, items: list[Item]) -> News:
        now, stand = wall_clock(), self._stand
        new = {item.key: item for item in items if not stand.has_had(item)}.values()
        # After the first poll, only an archive that a feed has shuffled in is too old.
        since = min(stand.since, now - MAX_DELAY) if self._note else stand.since
        fresh = [item for item in new if (item.time or now) >= since]
        fresh.sort(key=lambda item: item.time or now)

        listed = dict.fromkeys(item.key for item in items)
        gone = [key for key in stand.seen.get(self.name, ()) if key not in listed]
        stand.seen[self.name] = dict.fromkeys(gone[-_REMEMBERED:]) | listed
        skipped = {"old feed item": len(new) - len(fresh)} if len(fresh) < len(new) else {}
        return News([msgspec.json.encode(item.post) for item in fresh], skipped=skipped)
