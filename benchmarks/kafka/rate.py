"""The same posts from a file and through Kafka, on one process and on two.

python -m benchmarks.kafka.rate DATA [--posts 1000000] [--per-window 10000]
"""

import argparse
import resource
import time
from contextlib import closing
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from benchmarks import corpus
from benchmarks.apache_kafka import ApacheKafka
from benchmarks.kafka.product import topictrace, written

PARTITIONS = 25


def cost(*arguments: object) -> tuple[float, float]:
    """The seconds that a run takes on the clock, and on the CPUs in all of its processes."""

    def now() -> tuple[float, float]:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return time.perf_counter(), usage.ru_utime + usage.ru_stime

    before = now()
    topictrace("run", *arguments)
    after = now()
    return after[0] - before[0], after[1] - before[1]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--posts", type=int, default=1_000_000)
    parser.add_argument("--per-window", type=int, default=10_000)
    parser.add_argument("--processes", type=int, nargs="+", default=[1, 2])
    parser.add_argument("--repeat", type=int, default=1)
    args = parser.parse_args()

    with TemporaryDirectory() as scratch, closing(ApacheKafka()) as broker:
        texts = corpus.tweets(args.data, args.posts)
        file = corpus.write_stream(Path(scratch, "posts.jsonl"), texts, args.per_window)
        topic = broker.new_topic(PARTITIONS)
        broker.spread(topic, file.read_bytes().splitlines(), PARTITIONS)
        kafka = broker.url(topic), "--until-end", "--to", broker.url("traced")

        found, expected = {}, None
        for attempt in range(args.repeat):
            for processes in args.processes:
                for name, source in {"file": [file], "Kafka": kafka}.items():
                    out = Path(scratch, f"{name}-{processes}-{attempt}")
                    flags = "--window", "1m", "--no-report", "--processes", processes, "--out", out
                    found.setdefault((name, processes), []).append(cost(*source, *flags))
                    expected = expected or written(out)
                    assert written(out) == expected, f"{out.name} has other records"

    print(f"{args.posts:,} posts, {args.per_window:,} a window, in {PARTITIONS} partitions")
    print("source  processes   posts/s  of one process  posts/CPU s  of the file's")
    medians = {run: [*map(median, zip(*costs, strict=True))] for run, costs in found.items()}
    for (name, processes), (clock, cpu) in sorted(medians.items()):
        alone, from_file = medians[name, args.processes[0]][0], medians["file", processes][1]
        print(
            f"{name:7} {processes:9} {args.posts / clock:9,.0f} {alone / clock:15.2f}"
            f" {args.posts / cpu:12,.0f} {from_file / cpu:14.0%}"
        )


if __name__ == "__main__":
    main()
