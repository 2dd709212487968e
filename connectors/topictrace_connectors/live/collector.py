"""Runs live sources side by side on one thread, and connects again when one fails."""

import asyncio
import logging
import random
import threading
import time
from collections import deque
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import aclosing

import httpx

from topictrace_connectors.live import fetching
from topictrace_connectors.live.board import Board, Health
from topictrace_connectors.live.source import Interrupted, News, Refused, Source
from topictrace_connectors.web import cause_of
from topictrace_core.errors import TopictraceError

_MOST_WAITING = 4  # pieces of news from one source, which then waits for the flow
_LONGEST_PAUSE = 6 * 3600  # seconds that a server can ask for
_STEADY = 30.0  # seconds after which a connection counts as good, even with no message

log = logging.getLogger(__name__)


class Collector:
    def __init__(self, sources: Sequence[Source], board: Board) -> None:
        self.sources = sources
        self._health = board.sources = {source.name: Health() for source in sources}
        self._waiting: dict[Source, deque[News]] = {source: deque() for source in sources}
        self._refused: set[Source] = set()
        self._failure: Exception | None = None
        self._closing = False
        self._thread = threading.Thread(target=self._run, name="sources", daemon=True)

    def start(self) -> None:
        self._thread.start()

    def take(self) -> list[tuple[Source, News]]:
        """What has come, in each source's order. Never waits."""
        if self._failure:
            raise self._failure
        queues = self._waiting.items()
        return [(source, queue.popleft()) for source, queue in queues for _ in range(len(queue))]

    def close(self) -> None:
        self._closing = True
        if self._thread.is_alive():
            self._thread.join(2)

    def _run(self) -> None:
        try:
            asyncio.run(self._collect())
        except Exception as error:  # raised again by `take`
            self._failure = error

    async def _collect(self) -> None:
        # Names are looked up on these threads, and the default few could all be stuck.
        asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(64))
        async with fetching.client() as web:
            tasks = [asyncio.create_task(self._keep_reading(each, web)) for each in self.sources]
            everything = asyncio.gather(*tasks)
            while not (self._closing or everything.done()):
                await asyncio.wait([everything], timeout=0.2)
            # A library that fails while it is being cancelled raises its own error instead,
            # and the source would take that for one more reason to connect again.
            while running := [task for task in tasks if task.cancel()]:
                await asyncio.wait(running, timeout=0.05)
            await asyncio.wait([everything])
            if isinstance(error := everything.exception(), Exception):
                raise error

    async def _keep_reading(self, source: Source, web: httpx.AsyncClient) -> None:
        health, (first, longest) = self._health[source.name], source.retries
        pause = first
        while True:
            began, messages = time.monotonic(), health.messages
            problem = await self._read(source, web)
            if isinstance(problem, Refused) and health.problem and not health.failures:
                self._refuse(source, problem)
            was_steady = not health.problem and time.monotonic() > began + _STEADY
            if was_steady or health.messages > messages:
                pause = first
            health.problem, health.failures = str(problem), health.failures + 1
            # By chance, so that clients that were dropped together do not come back together.
            wait = max(pause * random.uniform(1, 1.25), min(problem.retry_after, _LONGEST_PAUSE))
            log.warning("Cannot read %s: %s. Trying again in %.1f s.", source.name, problem, wait)
            await asyncio.sleep(wait)
            pause = min(2 * pause, longest)

    async def _read(self, source: Source, web: httpx.AsyncClient) -> Interrupted:
        """One connection, and why it ended."""
        health, waiting = self._health[source.name], self._waiting[source]
        try:
            async with aclosing(source.read(web)) as stream:
                async for news in stream:
                    if health.problem and health.failures:
                        log.info("Reading %s again.", source.name)
                    if news.gap:
                        log.warning("Posts of %s are missing: %s.", source.name, news.gap)
                    health.messages += len(news.messages)
                    health.gaps += bool(news.gap)
                    waiting.append(news)
                    health.problem = None  # last, so that whoever sees this can take the news
                    while len(waiting) >= _MOST_WAITING:
                        await asyncio.sleep(0.01)
        except Interrupted as problem:
            return problem
        except (TimeoutError, httpx.TimeoutException):
            return Interrupted("it has gone silent")
        except Exception as error:  # whatever one server makes a library raise, the rest go on
            return Interrupted(cause_of(error))
        return Interrupted("it hung up")

    def _refuse(self, source: Source, problem: Refused) -> None:
        """At the start, somebody is there to read the error. Later, the run must go on."""
        self._refused.add(source)
        if not source.is_optional or len(self._refused) == len(self.sources):
            raise TopictraceError(f"Cannot read {source.name}: {problem}.")
