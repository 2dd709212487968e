"""Times every feature through every interface, beside the plain pipeline.

    python -m benchmarks.speed DATA [--only SECTION...] [--spacy-model en_core_web_sm]

Each figure is a whole process on the clock, start-up included, with a warm cache, and held to one
core unless it says otherwise. No text repeats. It needs Linux.
"""

import argparse
import os
import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter
from typing import NamedTuple

TRACING = "--no-summaries", "--no-report"
EVERYTHING = ("--assignments",)
POSTS, WINDOWS = (1000, 10_000, 100_000, 1_000_000), (30, 1000, 10_000, 100_000)
OTHER_BENCHMARKS = {"formats": "formats", "kafka": "kafka.rate"}  # formats has the Python API


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def python(*arguments: object, cores: int = 1) -> tuple[str, Cost]:
    """All work is done in children: each one's peak memory starts from this process's."""
    chosen = sorted(os.sched_getaffinity(0))[:cores]
    started = perf_counter()
    with subprocess.Popen(
        [sys.executable, "-m", *map(str, arguments)],
        stdout=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: os.sched_setaffinity(0, chosen),
    ) as child:
        printed = child.stdout.read()
        _, status, usage = os.wait4(child.pid, 0)
    if status:
        raise SystemExit(f"{arguments} failed")
    return printed, Cost(perf_counter() - started, usage.ru_maxrss / 1024)


def row(*cells: object) -> None:
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


def header(*cells: str) -> None:
    print()
    row(*cells)
    print("|---" + "|--:" * (len(cells) - 1) + "|")


class Bench:
    def __init__(self, data: Path, scratch: Path, spacy_model: str, turns: int, most: int) -> None:
        self.most = most
        self.data, self.scratch, self.spacy_model, self.turns = data, scratch, spacy_model, turns
        self.plain = cache(self._plain)

    def stream(self, posts: int, per_window: int) -> Path:
        path = self.scratch / f"{posts}-{per_window}.jsonl"
        if not path.exists():
            python(
                "benchmarks.corpus", self.data, path, "--posts", posts, "--per-window", per_window
            )
        return path

    def _plain(self, per_window: int) -> float:
        """Posts a second, without its start-up."""
        stream = self.stream(max(5000, per_window), per_window)
        return float(python("benchmarks.peers.plain", self.spacy_model, stream)[0])

    def run(self, posts: int, per_window: int, *flags: object, cores: int = 1) -> Cost:
        """The best of several turns, or one for the longest runs."""
        out, costs = self.scratch / "out", []
        for _ in range(1 if posts == POSTS[-1] or "paper" in flags else self.turns):
            command = "run", self.stream(posts, per_window), "--window", "1m", "--out", out, "-q"
            costs.append(python("topictrace", *command, *flags, cores=cores)[1])
            shutil.rmtree(out)
        return min(costs)

    def headline(self) -> None:
        header("100,000 posts", "A window", "Posts/s", "Plain", "Ratio", "MB")
        for name, flags in (("Tracing", TRACING), ("Everything on", EVERYTHING)):
            for per_window in (1000, 10_000):
                seconds, megabytes = self.run(100_000, per_window, *flags)
                rate, plain = 100_000 / seconds, self.plain(per_window)
                figures = f"{rate:,.0f}", f"{plain:.0f}", f"{rate / plain:.0f}×", f"{megabytes:.0f}"
                row(name, f"{per_window:,}", *figures)

    def sizes(self) -> None:
        start_up = self.run(30, 30, *TRACING).seconds
        print(f"\nStart-up, as a run of 30 posts: {start_up:.2f} s. The µs are without it.")
        header(
            "Posts", "A window", "Tracing", "µs a post", "MB", "Everything on", "µs a post", "MB"
        )
        for posts in (posts for posts in POSTS if posts <= self.most):
            for per_window in (size for size in WINDOWS if size <= posts):
                cells = [f"{posts:,}", f"{per_window:,}"]
                for flags in (TRACING, EVERYTHING):
                    seconds, megabytes = self.run(posts, per_window, *flags)
                    each = f"{1e6 * (seconds - start_up) / posts:.1f}" if posts > POSTS[0] else ""
                    cells += [f"{seconds:.2f} s", each, f"{megabytes:.0f}"]
                row(*cells)

    def features(self) -> None:
        header("1,000 posts a window", "Posts", "Posts/s", "Of tracing", "MB")
        saving = "--state", self.scratch / "out" / "state", "--snapshot-every", "1s"
        tracing = None
        for name, posts, cores, *flags in (
            ("Tracing", 100_000, 1, *TRACING),
            ("With assignments", 100_000, 1, *TRACING, "--assignments"),
            ("With the report", 100_000, 1, "--no-summaries"),
            ("With summaries", 100_000, 1, "--no-report"),
            ("With recovery, saving each second", 100_000, 1, *TRACING, *saving),
            ("The paper's preset", 100_000, 1, *TRACING, "--preset", "paper"),
            ("spaCy's tagger", 5000, 1, *TRACING, "--tagger", f"spacy:{self.spacy_model}"),
            ("Two processes, two cores", 100_000, 2, *TRACING, "--processes", 2),
        ):
            seconds, megabytes = self.run(posts, 1000, *flags, cores=cores)
            rate = posts / seconds
            tracing = tracing or rate
            row(name, f"{posts:,}", f"{rate:,.0f}", f"{rate / tracing:.0%}", f"{megabytes:.0f}")


def main() -> None:
    sections = ["headline", "sizes", "features", *OTHER_BENCHMARKS]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", nargs="+", choices=sections, default=sections)
    parser.add_argument("--spacy-model", default="en_core_web_sm")
    parser.add_argument("--turns", type=int, default=3)
    parser.add_argument("--most-posts", type=int, default=POSTS[-1], help="in the table of sizes")
    args = parser.parse_args()
    with TemporaryDirectory() as scratch:
        bench = Bench(args.data, Path(scratch), args.spacy_model, args.turns, args.most_posts)
        python("topictrace", "demo", "--out", Path(scratch, "demo"), "-q")  # warms the cache
        for section in args.only:
            if section in OTHER_BENCHMARKS:
                cores = os.cpu_count() if section == "kafka" else 1
                print(
                    "\n"
                    + python(f"benchmarks.{OTHER_BENCHMARKS[section]}", args.data, cores=cores)[0]
                )
            else:
                getattr(bench, section)()


if __name__ == "__main__":
    main()
