"""HTTP requests that end by a deadline, and whose errors never hold the address."""

import asyncio
import logging
import os
import socket
import ssl
import time
from collections.abc import Mapping
from email.utils import parsedate_to_datetime
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import httpx

from topictrace_connectors.options import Secret

for _name in ("httpx", "httpcore"):  # they log the address, which is often the credential
    logging.getLogger(_name).setLevel(logging.CRITICAL)


class NoAnswer(ConnectionError):
    pass


class Answer(NamedTuple):
    status: int
    headers: Mapping[str, str]
    body: bytes


def request(method: str, url: Secret, timeout: float, read: int = 0, **content: Any) -> Answer:
    """The answer, with up to `read` bytes of its body. Redirects are not followed.

    A socket's timeout starts again with each byte, so the deadline is asyncio's.
    """
    try:
        return asyncio.run(asyncio.wait_for(_request(method, url, read, content), timeout))
    except TimeoutError:
        raise NoAnswer(f"no answer in {timeout:g} s") from None
    except (httpx.HTTPError, httpx.InvalidURL, OSError, ValueError, ImportError) as error:
        raise NoAnswer(cause_of(error)) from None


async def _request(method: str, url: Secret, read: int, content: dict[str, Any]) -> Answer:
    async with httpx.AsyncClient(verify=trusted(), timeout=None) as client:
        client.headers["Accept-Encoding"] = "identity"
        async with client.stream(method, url.reveal(), **content) as response:
            body, pieces = b"", response.aiter_raw()
            while len(body) < read and (piece := await anext(pieces, None)):
                body += piece
            return Answer(response.status_code, response.headers, body[:read])


def retry_after(header: str) -> float:
    """In seconds. The header gives either those or a date."""
    try:
        if header.strip().isdecimal():
            return float(header)
        return max(0, parsedate_to_datetime(header).timestamp() - time.time())
    except (ValueError, OverflowError):
        return 0


def trusted() -> ssl.SSLContext:
    return _trusted(os.environ.get("REQUESTS_CA_BUNDLE") or os.environ.get("CURL_CA_BUNDLE"))


@cache
def _trusted(bundle: str | None) -> ssl.SSLContext:
    if not bundle:
        return httpx.create_ssl_context()
    if Path(bundle).is_dir():
        return ssl.create_default_context(capath=bundle)
    return ssl.create_default_context(cafile=bundle)


def cause_of(error: BaseException) -> str:
    inner: BaseException | None = error
    while inner and not isinstance(inner, ssl.SSLError):
        inner = inner.__cause__ or inner.__context__
    if inner:
        return "its TLS certificate or handshake was not accepted"
    if isinstance(error, httpx.NetworkError | ConnectionError | socket.gaierror):
        return "the connection failed"
    if isinstance(error, httpx.RemoteProtocolError):
        return "its answer was missing or malformed"
    return f"the request could not be made ({type(error).__name__})"
