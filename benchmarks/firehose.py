"""Memory, state and snapshots of `run - --live --state` on a big feed, at the defaults.

python -m benchmarks.firehose DATA [--rate 6000] [--minutes 30] [--unpaced]

Posts are dated `--rate` to the second and sent at that pace. `--unpaced` sends them as fast as
they are read, which leaves memory and state much as they are, but not the shares of time.
"""

import argparse
import re
import socket
import subprocess
import time
from contextlib import suppress
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.request import urlopen

import msgspec
import psutil

from benchmarks import corpus
from benchmarks.kafka.product import Product


def state_size(folder: Path) -> int:
    with suppress(FileNotFoundError):  # SQLite's journals come and go
        return sum(path.stat().st_size for path in folder.iterdir())
    return 0


def peak_memory(pid: int) -> int:
    """Since the last call. Sampling would miss the peaks, which last less than a second."""
    peak = re.search(r"VmHWM:\s+(\d+) kB", Path(f"/proc/{pid}/status").read_text())
    Path(f"/proc/{pid}/clear_refs").write_text("5")
    return 1024 * int(peak[1])


def snapshot_seconds(port: int) -> float:
    with urlopen(f"http://127.0.0.1:{port}/metrics") as page:
        found = re.search(r'stage_seconds_total\{stage="snapshot"\} (\S+)', page.read().decode())
    return float(found[1]) if found else 0.0


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--rate", type=int, default=6000)
    parser.add_argument("--minutes", type=int, default=30)
    parser.add_argument("--unpaced", action="store_true")
    args = parser.parse_args()
    texts = corpus.tweets(args.data, 60 * args.minutes * args.rate)
    posts = corpus.records(texts, 60 * args.rate)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]

    with TemporaryDirectory() as scratch:
        state = Path(scratch, "state")
        command = "run", "-", "--live", "--state", state, "--listen", port
        with Product(*command, stdin=subprocess.PIPE) as product:
            product.until(lambda: (state / "journal.db").exists())
            process, pipe = psutil.Process(product.process.pid), product.process.stdin.buffer
            print("minute  most memory, MB  most state, MB  cores  snapshots, of the time")
            began, size, before = time.monotonic(), 0, (time.monotonic(), 0.0, 0.0)
            for second in range(1, 60 * args.minutes + 1):
                pipe.write(msgspec.json.Encoder().encode_lines([*islice(posts, args.rate)]))
                pipe.flush()
                size = max(size, state_size(state))
                if not args.unpaced:
                    time.sleep(max(0, began + second - time.monotonic()))
                if second % 60 == 0:
                    now = time.monotonic(), sum(process.cpu_times()[:2]), snapshot_seconds(port)
                    clock, cpu, saving = (a - b for a, b in zip(now, before, strict=True))
                    print(
                        f"{second // 60:6} {peak_memory(process.pid) / 1e6:16.0f}"
                        f" {size / 1e6:15.0f} {cpu / clock:6.2f} {saving / clock:23.1%}",
                        flush=True,
                    )
                    size, before = 0, now
            product.stop()


if __name__ == "__main__":
    main()
