"""Memory and state of a live run, with everything on, while its vocabulary keeps changing.

python -m benchmarks.kafka.endurance DATA [--posts 5000000] [--per-window 10000]
"""

import argparse
from contextlib import closing
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

import msgspec
import psutil

from benchmarks import corpus
from benchmarks.apache_kafka import ApacheKafka
from benchmarks.kafka.product import Product, counts

STEP = 50_000  # posts sent at once
AHEAD = 200_000  # posts on the broker and not yet read, so that the run never rests
PARTITIONS = 16


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--posts", type=int, default=5_000_000)
    parser.add_argument("--per-window", type=int, default=10_000)
    args = parser.parse_args()
    posts = corpus.records(corpus.tweets(args.data, args.posts), args.per_window)

    with TemporaryDirectory() as scratch, closing(ApacheKafka()) as broker:
        out, topic = Path(scratch), broker.new_topic(PARTITIONS)
        flags = "--window", "1m", "--out", out, "--listen", 0, "--snapshot-every", "2s"
        command = "run", broker.url(topic), "--to", broker.url("traced"), *flags
        with Product(*command) as product:
            process, sent, tenth, memory, state = psutil.Process(product.process.pid), 0, 1, 0, 0
            print("posts read  most memory, MB  most state, MB")
            while tenth <= 10:
                read = counts(out)["read"]
                if sent - read < AHEAD and (more := [*islice(posts, STEP)]):
                    broker.spread(topic, [*map(msgspec.json.encode, more)], PARTITIONS)
                    sent += len(more)
                elif read < sent:
                    product.until(lambda before=read: counts(out)["read"] > before)
                memory = max(memory, process.memory_info().rss)
                state = max(state, sum(path.stat().st_size for path in out.glob("state/*")))
                if read >= args.posts * tenth // 10:
                    print(f"{read:10,} {memory / 1e6:16.0f} {state / 1e6:15.1f}", flush=True)
                    tenth, memory, state = tenth + 1, 0, 0
            product.stop()
        print(counts(out))


if __name__ == "__main__":
    main()
