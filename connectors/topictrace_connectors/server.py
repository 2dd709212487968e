"""The HTTP server behind --listen: metrics, health and the live page."""

import logging
import socket
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from ipaddress import ip_address
from socketserver import ThreadingTCPServer
from threading import Condition, Thread
from typing import Any
from urllib.parse import urlsplit

from topictrace_connectors.metrics import Metrics
from topictrace_connectors.options import split_address
from topictrace_core.errors import TopictraceError

Page = Callable[[], tuple[str, bytes]]  # gives the content type and the body

MOST_CONNECTIONS = 64

log = logging.getLogger(__name__)


@contextmanager
def serve(
    address: str,
    metrics: Metrics,
    pages: Mapping[str, Page],
    names: Collection[str] = (),
    public_url: str | None = None,
) -> Iterator[str]:
    """Answer requests in the background. Gives the server's URL, with the port that it got.

    `pages` answer to an IP address, localhost, the host in `address`, `names`, and the host of
    `public_url`. They are also under its path, for a proxy that passes that on.
    """
    public = urlsplit(public_url or "")
    names = [*names, public.hostname] if public.hostname else names
    if pages and (prefix := public.path.rstrip("/")):
        pages = {**pages, prefix: pages["/"], **{prefix + path: pages[path] for path in pages}}
    try:
        server = _Server(*split_address(address), metrics, pages, names)
    except OSError as error:
        raise TopictraceError(f"Cannot listen on {address}: {error.strerror}.") from None
    with server:
        Thread(target=server.serve_forever, args=(0.1,), name="http", daemon=True).start()
        host, port = server.socket.getsockname()[:2]
        try:
            yield f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
        finally:
            server.shutdown()


class _Server(ThreadingTCPServer):
    """Not an `HTTPServer`, which waits for a DNS lookup of its own name."""

    allow_reuse_address = daemon_threads = True
    request_queue_size = 128

    def __init__(
        self,
        host: str,
        port: int,
        metrics: Metrics,
        pages: Mapping[str, Page],
        names: Collection[str],
    ) -> None:
        self.address_family = socket.AF_INET6 if ":" in host else socket.AF_INET
        super().__init__((host, port), _Handler)
        self.metrics, self.pages = metrics, pages
        self.checks = {"/healthz": metrics.why_unhealthy, "/readyz": metrics.why_unready}
        self.names = {name.lower() for name in ("localhost", host, *names)}
        self._open: list[socket.socket] = []  # oldest first
        self._closed = Condition()

    def process_request(self, request: Any, client_address: Any) -> None:
        """The oldest connection makes room, so slow clients can keep out no probe."""
        with self._closed:
            if len(self._open) >= MOST_CONNECTIONS:
                with suppress(OSError):
                    self._open[0].shutdown(socket.SHUT_RDWR)
                self._closed.wait_for(lambda: len(self._open) < MOST_CONNECTIONS)
            self._open.append(request)
        super().process_request(request, client_address)

    def close_request(self, request: Any) -> None:
        with self._closed:
            self._open.remove(request)
            super().close_request(request)
            self._closed.notify()

    def handle_error(self, request: Any, client_address: Any) -> None:
        log.debug("A client hung up.", exc_info=True)


class _Handler(BaseHTTPRequestHandler):
    server: _Server
    timeout = 10

    def do_GET(self) -> None:
        path = self.path.partition("?")[0]
        if path == "/metrics":
            self._render(self.server.metrics.page)
        elif check := self.server.checks.get(path):
            problem = check()
            sources = self.server.metrics.board.lines() if path == "/readyz" else []
            status = HTTPStatus.SERVICE_UNAVAILABLE if problem else HTTPStatus.OK
            self._say(status, "\n".join([problem or "ok", *sources]))
        elif path not in self.server.pages:
            self._say(HTTPStatus.NOT_FOUND, "not found")
        elif not (self._host() in self.server.names or _is_ip_address(self._host())):
            # Otherwise any web site could read the posts, by pointing its name at this server.
            self._say(HTTPStatus.FORBIDDEN, "open this page by IP address, or add --allow-host")
        else:
            self._render(self.server.pages[path])

    do_HEAD = do_GET

    def _host(self) -> str:
        return urlsplit("//" + self.headers.get("Host", "localhost")).hostname or ""

    def _render(self, page: Page) -> None:
        try:
            content_type, body = page()
        except Exception:
            log.exception("Could not make the page %s.", self.path.partition("?")[0])
            self._say(HTTPStatus.INTERNAL_SERVER_ERROR, "this page failed; the log says why")
        else:
            self._answer(HTTPStatus.OK, content_type, body)

    def _say(self, status: HTTPStatus, text: str) -> None:
        self._answer(status, "text/plain; charset=utf-8", f"{text}\n".encode())

    def _answer(self, status: HTTPStatus, content_type: str, body: bytes) -> None:
        self.send_response(status)
        self.send_header("Content-Type", content_type)
        self.send_header("Content-Length", str(len(body)))
        self.send_header("Cache-Control", "no-store")
        self.send_header("X-Content-Type-Options", "nosniff")
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body)

    def log_message(self, format: str, *args: Any) -> None:
        log.debug(format, *args)


def _is_ip_address(host: str) -> bool:
    try:
        ip_address(host)
    except ValueError:
        return False
    return True
