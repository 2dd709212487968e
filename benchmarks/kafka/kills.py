"""kill -9 again and again, and then every record against an unbroken run on a file.

python -m benchmarks.kafka.kills DATA [--kills 50] [--seed 0]
"""

import argparse
import random
import time
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks import corpus
from benchmarks.apache_kafka import ApacheKafka
from benchmarks.kafka.product import Product, counts, lines, topictrace, written

POSTS_A_KILL = 6000
FLAGS = "--window", "1m", "--summary-every", 4, "--assignments", "--no-report"
SENT = "topics", "events", "alerts", "summaries", "assignments"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--kills", type=int, default=50)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    pick = random.Random(args.seed)

    with TemporaryDirectory() as scratch, closing(ApacheKafka()) as broker:
        out, unbroken = Path(scratch, "out"), Path(scratch, "unbroken")
        texts = corpus.tweets(args.data, args.kills * POSTS_A_KILL)
        file = corpus.write_stream(Path(scratch, "posts.jsonl"), texts, 1000)
        topictrace("run", file, *FLAGS, "--out", unbroken)
        posts, expected = file.read_bytes().splitlines(), written(unbroken)

        broker.create("posts", 9)  # one stays empty, so the wall clock closes the windows
        for kind in SENT:
            broker.create(f"traced.{kind}")
        command = "run", broker.url("posts"), *FLAGS, "--idle", "200ms"
        command += "--out", out, "--to", broker.url("traced")
        for kill in range(args.kills):
            more = posts[kill * POSTS_A_KILL : (kill + 1) * POSTS_A_KILL]
            broker.spread("posts", more, partitions=8)
            closed = len(lines(out, "windows"))
            snapshots = pick.choice(["10ms", "100ms", "10s"])
            flags = "--snapshot-every", snapshots, "--processes", pick.choice([1, 1, 2])
            with Product(*command, *flags) as product:
                if pick.random() < 0.2:  # while it starts and recovers
                    time.sleep(pick.uniform(0.3, 1.5))
                else:
                    product.until(lambda before=closed: len(lines(out, "windows")) > before)
                    time.sleep(pick.uniform(0, 0.3))
                assert product.process.poll() is None, product.ends()
        topictrace(*command, "--until-end")

        print(f"{args.kills} kills; {counts(out)['accepted']:,} of {len(posts):,} posts accepted")
        print("records      unbroken  same file  in Kafka  missing  unexpected")
        agree = written(out) == expected
        for kind in SENT:
            due = set(expected[kind])
            sent = [message.value().decode() for message in broker.messages(f"traced.{kind}")]
            agree &= set(sent) == due
            print(
                f"{kind:12} {len(due):8,} {lines(out, kind) == expected[kind]!s:>10}"
                f" {len(sent):9,} {len(due - set(sent)):8} {len(set(sent) - due):11}"
            )
        raise SystemExit(0 if agree else "The records differ.")


if __name__ == "__main__":
    main()
