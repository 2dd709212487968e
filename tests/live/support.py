"""A web server on loopback that plays feeds and a Mastodon server, and a way to watch sources."""

import json
import queue
import threading
import time
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

from tests.operations.support import eventually
from topictrace_connectors.live.board import Board
from topictrace_connectors.live.collector import Collector
from topictrace_core.posts import iso_time

TOKEN = "s3cret"


def now():
    return int(1000 * time.time())


class Site(ThreadingHTTPServer):
    """`pages[path](query, headers)` gives a status, headers, and bytes or pieces of them."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.host = f"127.0.0.1:{self.server_port}"
        self.url = f"http://{self.host}"
        self.pages, self.requests, self.closing = {}, [], threading.Event()
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def __exit__(self, *error):
        self.closing.set()
        self.shutdown()
        self.server_close()

    def stall(self, *_):
        self.closing.wait()
        return 503, {}, b""


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        parts = urlsplit(self.path)
        self.server.requests.append((parts.path, self.headers, time.time()))
        page = self.server.pages.get(parts.path, lambda *_: (404, {}, b""))
        status, headers, body = page(dict(parse_qsl(parts.query)), self.headers)
        with suppress(OSError):
            self.send_response(status)
            for name, value in headers.items():
                self.send_header(name, value)
            self.end_headers()
            for piece in [body] if isinstance(body, bytes) else body:
                self.wfile.write(piece)

    def log_message(self, *arguments):
        pass


def rss(*items, title="Harbour Post"):
    """Each item is its guid and its time."""
    listed = "".join(
        f"<item><guid isPermaLink='false'>{guid}</guid><title>Ferry news {guid}</title>"
        f"<pubDate>{iso_time(moment)}</pubDate></item>"
        for guid, moment in items
    )
    return f"<rss version='2.0'><channel><title>{title}</title>{listed}</channel></rss>".encode()


class LocalMastodon(Site):
    def __init__(self):
        super().__init__()
        self.address = f"mastodon://{self.host}"
        self.statuses, self.streams, self.limits = [], [], []
        self.configuration = {"urls": {"streaming": f"ws://{self.host}/elsewhere"}}
        self.pages = {
            "/api/v2/instance": lambda *_: _json({"configuration": self.configuration}),
            "/api/v1/timelines/public": self.timeline,
            "/api/v1/timelines/tag/ferry": self.timeline,
            "/elsewhere/api/v1/streaming/public": self._stream,
            "/elsewhere/api/v1/streaming/hashtag": self._stream,
        }

    def post(self, age=0, visibility="public"):
        status = {
            "id": str(95 + len(self.statuses)),  # they soon grow by a digit
            "created_at": iso_time(now() - age),
            "visibility": visibility,
            "content": "<p>The ferry\u2028is late</p>",
            "account": {"acct": "ann"},
        }
        self.statuses.append(status)
        self.send("update", json.dumps(status, ensure_ascii=False))

    def send(self, event, data):
        for stream in self.streams:
            stream.put(f":thump\nevent: {event}\ndata: {data}\n\n".encode())

    def hang_up(self):
        while self.streams:
            self.streams.pop().put(None)

    def timeline(self, query, headers):
        if self.limits and (reset := self.limits.pop(0)):
            return 429, {"X-RateLimit-Reset": iso_time(now() + reset)}, b""
        older = [each for each in self.statuses if int(each["id"]) < int(query.get("max_id", 1e9))]
        return _json(older[::-1][: min(40, int(query["limit"]))])

    def _stream(self, query, headers):
        if headers["Authorization"] != f"Bearer {TOKEN}":
            return 401, {}, b""
        self.streams.append(stream := queue.Queue())
        stream.put(b":)\n")
        return 200, {"Content-Type": "text/event-stream"}, iter(stream.get, None)


def _json(value):
    return 200, {}, json.dumps(value).encode()


class Watch:
    """All that some sources have given, and the notes that a state folder would hold."""

    def __init__(self, sources):
        self.board, self.messages, self.gaps, self.notes = Board(), [], [], []
        self.collector = Collector(sources, self.board)

    def until(self, condition):
        def look():
            for _, news in self.collector.take():
                self.messages += map(json.loads, news.messages)
                self.gaps += filter(None, [news.gap])
                if news.note:
                    self.notes = [*self.notes, news.note][-news.notes_needed :]
            return condition()

        eventually(look, 60)

    def has(self, count):
        self.until(lambda: len(self.messages) >= count)


@contextmanager
def watching(*sources, notes=()):
    for source in sources:
        source.retries = 0.01, 0.05
        source.resume(list(notes))
    watch = Watch(sources)
    watch.collector.start()
    try:
        yield watch
    finally:
        watch.collector.close()
