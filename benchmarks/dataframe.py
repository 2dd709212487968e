"""Times the Python API on a DataFrame against the command line on the same posts.

    python -m benchmarks.dataframe DATA [--posts 1000000] [--turns 3] [--keep FOLDER]

Each is a process of its own, held to one core, and the best of some turns. The command is timed
whole, with `--assignments`. The API is timed from `import topictrace` until every row of a frame
that is already in memory has its topic. It needs Linux.
"""

import argparse
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

from benchmarks.speed import header, python, row

PER_WINDOW = 1000


def time_the_api(stream: Path) -> None:
    import pandas

    frame = pandas.read_json(stream, lines=True, dtype={"id": "int64"})
    started = perf_counter()
    import topictrace

    result = topictrace.trace(frame, "1m")
    traced = perf_counter()
    joined = frame.join(result.posts[["topic", "label"]])
    print(traced - started, perf_counter() - started, joined["topic"].count())


def compare(data: Path, scratch: Path, posts: int, turns: int) -> None:
    stream, out = scratch / f"{posts}.jsonl", scratch / "out"
    if not stream.exists():
        python("benchmarks.corpus", data, stream, "--posts", posts, "--per-window", PER_WINDOW)
    flags = "--window", "1m", "--assignments", "--out", out, "--overwrite", "-q"
    commands, calls = [], []
    for _ in range(turns):
        commands.append(python("topictrace", "run", stream, *flags)[1])
        printed, cost = python("benchmarks.dataframe", "--api", stream)
        calls.append((*map(float, printed.split()), cost.megabytes))
    command, (traced, joined, with_topic, megabytes) = min(commands), min(calls)
    with (out / "assignments.jsonl").open("rb") as lines:
        if with_topic != sum(b'"topic":null' not in line for line in lines):
            raise SystemExit("the API and the command gave topics to different numbers of posts")
    header(f"{posts:,} posts", "Seconds", "× the command", "MB")
    row("`topictrace run`", f"{command.seconds:.1f}", "1.00", f"{command.megabytes:.0f}")
    for name, seconds in (("`trace(frame)`", traced), ("and the join", joined)):
        row(name, f"{seconds:.1f}", f"{seconds / command.seconds:.2f}", f"{megabytes:.0f}")


def main() -> None:
    if sys.argv[1:2] == ["--api"]:
        return time_the_api(Path(sys.argv[2]))
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--posts", type=int, default=1_000_000)
    parser.add_argument("--turns", type=int, default=3)
    parser.add_argument("--keep", type=Path, help="a folder in which the posts are kept for reuse")
    args = parser.parse_args()
    with TemporaryDirectory() as scratch:
        return compare(args.data, args.keep or Path(scratch), args.posts, args.turns)


if __name__ == "__main__":
    main()
