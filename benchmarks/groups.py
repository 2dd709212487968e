"""Eight groups on one process, on two, and on two hosts of which one is cut off and restored.

python -m benchmarks.groups DATA [--posts 1000000] [--hosts]

The hosts are network namespaces that it makes and removes, which needs root and iproute2.
"""

import argparse
import os
import subprocess
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import msgspec

from benchmarks import corpus
from benchmarks.kafka.product import Product, counts, topictrace, written

GROUPS, RUN = 8, 500  # posts in a row go to one group, so that each has stories
ADDRESSES = "192.0.2.1", "192.0.2.2"  # reserved for examples, and seen only by the two namespaces
CUT = 20  # seconds


def ip(command: str) -> None:
    subprocess.run(["ip", *command.split()], check=True)


@contextmanager
def two_hosts() -> Iterator[list[str]]:
    hosts = [f"topictrace-{os.getpid()}-{number}" for number in (0, 1)]
    with ExitStack() as stack:
        for host in hosts:
            ip(f"netns add {host}")
            stack.callback(ip, f"netns delete {host}")
        ip(f"link add wire netns {hosts[0]} type veth peer name wire netns {hosts[1]}")
        for host, address in zip(hosts, ADDRESSES, strict=True):
            ip(f"-n {host} address add {address}/24 dev wire")
            ip(f"-n {host} link set wire up")
        yield hosts


def across_hosts(command: tuple[object, ...], out: Path, posts: int) -> None:
    peers = ",".join(f"{address}:2101" for address in ADDRESSES)
    command = *command, "--out", out, "--state", out / "state", "--peers", peers, "--process-id"
    with two_hosts() as hosts, ExitStack() as stack:
        first, second = (
            stack.enter_context(Product(*command, number, within=("ip", "netns", "exec", host)))
            for number, host in enumerate(hosts)
        )
        first.until(lambda: counts(out)["read"] > posts // 4)
        ip(f"-n {hosts[1]} link set wire down")
        time.sleep(CUT)
        print(f"Cut off for {CUT} s, at {counts(out)['read']:,} posts.")
        ip(f"-n {hosts[1]} link set wire up")
        restored, read = time.monotonic(), counts(out)["read"]
        first.until(lambda: counts(out)["read"] > read)
        print(f"It went on {time.monotonic() - restored:.0f} s after the link was back.")
        first.ends()
        second.ends()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--posts", type=int, default=1_000_000)
    parser.add_argument("--hosts", action="store_true")
    args = parser.parse_args()
    with TemporaryDirectory() as scratch:
        file, outs = Path(scratch, "posts.jsonl"), [Path(scratch, name) for name in "abc"]
        with file.open("wb") as lines:
            for number, post in enumerate(
                corpus.records(corpus.tweets(args.data, args.posts), 10_000)
            ):
                lines.write(
                    msgspec.json.encode(post | {"desk": f"desk {number // RUN % GROUPS}"}) + b"\n"
                )
        command = (
            "run",
            file,
            "--window",
            "1m",
            "--group-by",
            "desk",
            "--no-summaries",
            "--no-report",
        )
        seconds = []
        for processes, out in zip((1, 2), outs, strict=False):
            started = time.perf_counter()
            topictrace(*command, "--out", out, "--processes", processes)
            seconds.append(time.perf_counter() - started)
            rate, gain = args.posts / seconds[-1], seconds[0] / seconds[-1]
            print(f"{processes} process(es): {rate:,.0f} posts/s, {gain:.2f} times one")
        assert written(outs[1]) == written(outs[0]), "two processes gave other records"
        if args.hosts:
            across_hosts(command, outs[2], args.posts)
            assert written(outs[2]) == written(outs[0]), "two hosts gave other records"
        print("The records are the same.")


if __name__ == "__main__":
    main()
