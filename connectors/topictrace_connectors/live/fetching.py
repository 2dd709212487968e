"""HTTP for live sources: answers of a bounded size, in a bounded time."""

import asyncio
import time
import zlib
from contextlib import aclosing, suppress
from datetime import datetime
from importlib.metadata import version
from ipaddress import ip_address

import httpx

from topictrace_connectors.live.source import Interrupted, Refused
from topictrace_connectors.web import Answer, retry_after, trusted

DEADLINE = 30.0  # seconds for a whole answer
MOST_BYTES = 10 * 2**20  # of an answer, once it is decompressed
_MOST_REDIRECTS = 5
USER_AGENT = f"topictrace/{version('topictrace')}"


def client() -> httpx.AsyncClient:
    """Its pool has no limit, or stalled sources could fill it."""
    headers = {"User-Agent": USER_AGENT, "Accept-Encoding": "gzip"}
    limits = httpx.Limits(max_connections=None, max_keepalive_connections=20)
    return httpx.AsyncClient(verify=trusted(), timeout=None, headers=headers, limits=limits)


async def get(web: httpx.AsyncClient, url: httpx.URL | str, headers: dict[str, str]) -> Answer:
    """A 200 or a 304. Redirects are followed here, as httpx would read their bodies in full."""
    request = web.build_request("GET", url, headers=headers)
    async with asyncio.timeout(DEADLINE):
        for _ in range(_MOST_REDIRECTS + 1):
            async with aclosing(await web.send(request, stream=True)) as response:
                if response.next_request:  # which has no Authorization for another host
                    await _check_redirect(request.url, response.next_request.url)
                    request = response.next_request
                    continue
                if response.status_code not in (200, 304):
                    raise failure(response.status_code, response.headers)
                return Answer(response.status_code, response.headers, await _body(response))
    raise Refused(f"it redirects more than {_MOST_REDIRECTS} times")


async def _check_redirect(source: httpx.URL, target: httpx.URL) -> None:
    """A stranger's server must not be able to make us call into our own network."""
    if source.host == target.host:
        return
    if await is_private(target.host) and not await is_private(source.host):
        raise Refused("it redirects to a private address")


async def is_private(host: str) -> bool:
    with suppress(OSError):  # a name that only a proxy knows
        found = await asyncio.get_running_loop().getaddrinfo(host, None)
        return not all(ip_address(each[4][0]).is_global for each in found)
    return False


async def _body(response: httpx.Response) -> bytes:
    body = bytearray()
    async for piece in response.aiter_raw():
        body += piece
        _check_size(body)
    if response.headers.get("Content-Encoding") != "gzip":
        return bytes(body)
    try:
        plain = zlib.decompressobj(wbits=31).decompress(body, MOST_BYTES + 1)
    except zlib.error:
        raise Interrupted("its answer is not valid gzip") from None
    _check_size(plain)
    return plain


def _check_size(body: bytes | bytearray) -> None:
    if len(body) > MOST_BYTES:
        raise Refused(f"its answer is over the limit of {MOST_BYTES // 2**20} MB")


def failure(status: int, headers: httpx.Headers) -> Interrupted:
    if status < 500 and status not in (408, 429):
        return Refused(f"it answered {status} {httpx.codes.get_reason_phrase(status)}".strip())
    pause = retry_after(headers.get("Retry-After", ""))
    if status == 429:
        with suppress(KeyError, ValueError):  # Mastodon's way to say it
            reset = datetime.fromisoformat(headers["X-RateLimit-Reset"])
            pause = max(pause, reset.timestamp() - time.time())
    return Interrupted(f"it answered {status}", pause)
