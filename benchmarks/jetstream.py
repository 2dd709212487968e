"""A live run on a local Jetstream that hangs up now and then: what is lost, and what it costs.

python -m benchmarks.jetstream DATA [--rate 2000] [--seconds 600] [--hang-ups 10] [--window 5m]
"""

import argparse
import socket
import threading
import time
from bisect import bisect_left
from collections import Counter
from contextlib import suppress
from datetime import timedelta
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Self
from urllib.parse import parse_qsl, urlsplit

import msgspec
import psutil
from websockets.exceptions import ConnectionClosed
from websockets.sync.server import serve

from benchmarks import corpus
from benchmarks.kafka.product import Product, counts
from topictrace_core.posts import EPOCH

POST = "app.bsky.feed.post"
EVENTS = "network.bsky.jetstream.subscribeEvents"


class LocalJetstream:
    """Serves `posts` in either wire format. Times are in microseconds, and cursors inclusive."""

    def __init__(
        self, version: int = 1, *, first_seq: int = 1, skew: int = 0, tls: Any = None
    ) -> None:
        self.posts: list[tuple[int, str]] = []
        self.oldest = 0  # the first that it can still replay
        self.early = 0  # how many posts before a time cursor it starts
        self.answers: list[tuple[int, dict[str, str]]] = []  # to the next requests
        self.queries: list[dict[str, str]] = []
        self.stalled: set[Any] = set()
        self.open: set[Any] = set()
        self._version, self._first_seq, self._skew = version, first_seq, skew
        self._server = serve(self._send, "127.0.0.1", 0, process_request=self._check, ssl=tls)
        path = "/subscribe" if version == 1 else f"/xrpc/{EVENTS}"
        port = self._server.socket.getsockname()[1]
        self.url = f"{'wss' if tls else 'ws'}://127.0.0.1:{port}{path}"
        threading.Thread(target=self._server.serve_forever, daemon=True).start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.hang_up()
        self._server.shutdown()

    def hang_up(self) -> None:
        """With no closing handshake, as when a network fails."""
        while self.open:
            with suppress(OSError, KeyError):
                self.open.pop().socket.shutdown(socket.SHUT_RDWR)

    def _check(self, connection: Any, request: Any) -> Any:
        connection.query = query = dict(parse_qsl(urlsplit(request.path).query))
        self.queries.append(query)
        if self.answers:
            status, headers = self.answers.pop(0)
            response = connection.respond(status, "")
            response.headers.update(headers)
            return response
        if query.get("wantedCollections" if self._version == 1 else "collections") != POST:
            return connection.respond(400, '{"error":"InvalidRequest"}')
        if int(query["cursor"]) < self._first_seq + self.oldest:
            return connection.respond(400, '{"error":"CursorTooOld"}')
        return None

    def _send(self, connection: Any) -> None:
        cursor = int(connection.query["cursor"])
        number = min(cursor - self._first_seq, len(self.posts))
        self.open.add(connection)
        with suppress(ConnectionClosed):
            if cursor >= 10**15:
                number = max(0, bisect_left(self.posts, (cursor - self._skew,)) - self.early)
                if number < self.oldest and self._version == 2:
                    connection.send(_message("info", {"name": "OutdatedCursor"}), text=True)
            number = max(number, self.oldest)
            while connection in self.open:
                if number < len(self.posts) and connection not in self.stalled:
                    connection.send(self._frame(number), text=True)
                    number += 1
                else:
                    time.sleep(0.002)

    def _frame(self, number: int) -> bytes:
        moment, text = self.posts[number]
        moment += self._skew
        date = (EPOCH + timedelta(microseconds=moment)).strftime("%Y-%m-%dT%H:%M:%S.%fZ")
        did = f"did:plc:{number % 50_021:024}"
        commit = {"rev": f"{number:013}", "operation": "create", "collection": POST}
        record = {"$type": POST, "text": text, "createdAt": date, "langs": ["en"]}
        commit |= {"rkey": str(number), "cid": f"bafyrei{number:052}", "record": record}
        if self._version == 1:
            event = {"did": did, "time_us": moment, "kind": "commit", "commit": commit}
            return msgspec.json.encode(event)
        place = {"seq": self._first_seq + number, "did": did, "time": date}
        return _message("commit", place | commit)


def _message(kind: str, fields: dict[str, Any]) -> bytes:
    payload = {"$type": f"{EVENTS}#{kind}"} | fields
    return msgspec.json.encode({"$type": "message", "payload": payload})


def traced(out: Path) -> Counter[int]:
    """How often each of a `LocalJetstream`'s posts has been assigned, by its number."""
    with (out / "assignments.jsonl").open("rb") as lines:
        posts = (msgspec.json.decode(line)["post"] for line in lines if line.endswith(b"\n"))
        return Counter(int(post.rpartition("/")[2]) for post in posts if post.startswith("at:"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--rate", type=int, default=2000)
    parser.add_argument("--seconds", type=int, default=600)
    parser.add_argument("--hang-ups", type=int, default=10)
    parser.add_argument("--version", type=int, default=1, choices=(1, 2))
    parser.add_argument("--window", default="5m")
    args = parser.parse_args()
    total = args.rate * args.seconds
    texts = corpus.tweets(args.data, total)

    with TemporaryDirectory() as scratch, LocalJetstream(args.version) as server:
        out = Path(scratch)
        with Product(
            "run", server.url, "--out", out, "--listen", 0, "--window", args.window
        ) as product:
            product.until(lambda: server.open)
            process = psutil.Process(product.process.pid)
            began, spent, memory, hang_ups = time.time(), sum(process.cpu_times()[:4]), 0, 0
            while (sent := len(server.posts)) < total:
                due = min(total, int((time.time() - began) * args.rate))
                moments = (int(1e6 * (began + n / args.rate)) for n in range(sent, due))
                server.posts += zip(moments, texts, strict=False)
                if (hang_ups + 1) * total < due * (args.hang_ups + 1):
                    server.hang_up()
                    hang_ups += 1
                memory = max(memory, process.memory_info().rss)
                time.sleep(0.01)
            product.until(lambda: counts(out)["read"] >= total)
            cores = (sum(process.cpu_times()[:4]) - spent) / (time.time() - began)
            product.stop()
        print(f"{total:,} posts, {hang_ups} hang-ups, {len(server.queries)} connections")
        print(f"{cores:.3f} of a core, at most {memory / 1e6:.0f} MB")
        print(counts(out))


if __name__ == "__main__":
    main()
