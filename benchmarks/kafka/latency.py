"""From the post that tips the evidence until a webhook has the alert, in real time.

python -m benchmarks.kafka.latency DATA [--stories 20] [--rate 20] [-- FLAGS FOR THE RUN]

The run has the default settings. Each story is sent at once, so the tipping post is sent then.
"""

import argparse
import json
import random
import time
from contextlib import closing
from http.server import BaseHTTPRequestHandler, HTTPServer
from itertools import count
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from threading import Thread

from benchmarks import corpus
from benchmarks.apache_kafka import ApacheKafka
from benchmarks.kafka.product import Product, counts
from topictrace_core.posts import iso_time

HISTORY = 4200  # seconds of chatter that are on the topic when the run starts
STORY = 40  # posts
APART = 13.7  # seconds between stories, so that they fall on all parts of a step
PATIENCE = 90


class Webhook(BaseHTTPRequestHandler):
    heard_at: dict[str, float] = {}  # noqa: RUF012  (by story)

    def do_POST(self) -> None:
        alert = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        for example in alert["examples"]:
            if example["id"].startswith("story"):
                self.heard_at.setdefault(example["id"].partition("/")[0], time.time())
        self.send_response(200)
        self.end_headers()

    def log_message(self, *_: object) -> None:
        pass


def post(id: str, moment: float, text: str) -> dict[str, str]:
    return {"id": id, "created_at": iso_time(int(1000 * moment)), "text": text, "author": id}


def story(name: str, pick: random.Random) -> list[dict[str, str]]:
    names = ["".join(pick.choices("bdfgklmnprstaeiou", k=9)).title() for _ in range(10)]
    texts = (
        "{} and {} meet {} at {}".format(names[0], *pick.sample(names[1:], 3)) for _ in count()
    )
    return [post(f"{name}/{number}", time.time(), next(texts)) for number in range(STORY)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--stories", type=int, default=20)
    parser.add_argument("--rate", type=float, default=20, help="posts of chatter a second")
    parser.add_argument("flags", nargs="*")
    args = parser.parse_intermixed_args()
    pick, texts, sent_at = random.Random(0), corpus.tweets(args.data, 10**9), {}
    server = HTTPServer(("127.0.0.1", 0), Webhook)
    Thread(target=server.serve_forever, daemon=True).start()

    with TemporaryDirectory() as scratch, closing(ApacheKafka()) as broker:
        out, topic, began, sent = Path(scratch), broker.new_topic(4), time.time() - HISTORY, 0

        def chatter() -> int:
            nonlocal sent
            due = range(sent, int((time.time() - began) * args.rate))
            broker.produce(topic, (post(str(n), began + n / args.rate, next(texts)) for n in due))
            sent += len(due)
            return sent

        history = chatter()
        flags = "--out", out, "--webhook", f"http://127.0.0.1:{server.server_port}", *args.flags
        with Product("run", broker.url(topic), *flags) as product:
            product.until(lambda: chatter() and counts(out)["read"] >= history)
            first = time.time() + APART
            while len(Webhook.heard_at) < args.stories:
                if time.time() > first + APART * args.stories + PATIENCE:
                    break
                if len(sent_at) < args.stories and time.time() > first + APART * len(sent_at):
                    sent_at[name := f"story {len(sent_at)}"] = time.time()
                    broker.produce(topic, story(name, pick))
                chatter()
                time.sleep(0.05)
            product.stop()

    delays = sorted(heard - sent_at[name] for name, heard in Webhook.heard_at.items())
    print(f"{len(delays)} of {args.stories} stories reached the webhook")
    print(f"least {delays[0]:.1f} s, median {median(delays):.1f} s, most {delays[-1]:.1f} s")


if __name__ == "__main__":
    main()
