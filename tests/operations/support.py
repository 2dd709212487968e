"""A receiver on loopback, an alert to send it, what deploy/ asks of Prometheus, and programs."""

import json
import os
import shutil
import socket
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import NamedTuple

import pytest
import yaml

from topictrace_core.posts import iso_time
from topictrace_core.records import Alert, Example

DEPLOY = Path(__file__).parents[2] / "deploy"
_GROUPS = yaml.safe_load((DEPLOY / "prometheus/rules.yml").read_text())["groups"]
_PANELS = json.loads((DEPLOY / "grafana/topictrace.json").read_text())["panels"]
RULES = {rule["alert"]: rule["expr"] for group in _GROUPS for rule in group["rules"]}
QUERIES = [target["expr"] for panel in _PANELS for target in panel["targets"]]


class Request(NamedTuple):
    path: str
    headers: dict
    body: object
    time: float
    status: int


class LocalReceiver(ThreadingHTTPServer):
    """Answers with `answer(body)`: a status, headers and perhaps a body. A GET gives its path."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests = []
        self.answer = lambda body: (200, {})
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def __exit__(self, *error):
        self.shutdown()
        self.server_close()

    def answer_first(self, *answers):
        pending = list(answers)
        self.answer = lambda body: pending.pop(0) if pending else (200, {})

    def taken(self):
        return [request.body for request in self.requests if request.status == 200]


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"])).decode()
        self._answer(json.loads(body) if "json" in self.headers["Content-Type"] else body)

    def do_GET(self):
        self._answer(self.path)

    def _answer(self, body):
        status, headers, *content = self.server.answer(body)
        request = Request(self.path, dict(self.headers), body, time.time(), status)
        self.server.requests.append(request)
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        for each in content:
            self.wfile.write(each if isinstance(each, bytes) else json.dumps(each).encode())

    def log_message(self, *arguments):
        pass


def alert(name="a", age=0, text="The ferry is aground", label="ferry, reef"):
    end = int(time.time() - age) * 1000
    return Alert(
        id=name,
        window_start=iso_time(end - 60_000),
        window_end=iso_time(end),
        type="emerge",
        event="e",
        topics=["t"],
        label=label,
        terms=["ferry", "reef"],
        strength="strong",
        posts=30,
        distinct_posts=25,
        rise=12.0,
        examples=[Example("post-1", text, iso_time(end), "ann")],
        authors=24,
    )


def eventually(condition, seconds=20):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it did not happen in time"
        time.sleep(0.02)
    return result


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def program(*names):
    """The first of these that is installed. CI must have one."""
    if path := next(filter(None, map(shutil.which, names)), None):
        return path
    give_up = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
    return give_up(f"{names[0]} is not installed")
