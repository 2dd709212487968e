"""What the report costs: its share of a run, and a long run's page size, load time and memory.

python -m benchmarks.report [DATA] [--memory]
"""

import argparse
import os
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
import tracemalloc
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count, islice
from pathlib import Path

from playwright.sync_api import Browser, sync_playwright

from benchmarks import corpus
from topictrace.report import ReportBuilder
from topictrace_connectors.folder import FORMAT, OutFolder
from topictrace_core import records
from topictrace_core.output import Output, WindowStats
from topictrace_core.posts import iso_time

WINDOW = 300_000
RUNS = ((1000, 10), (100_000, 100), (100_000, 2000))  # posts and windows
CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
FIREFOX = shutil.which("firefox-esr") or shutil.which("firefox")
_OFFLINE = (
    "--disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync"
)


@contextmanager
def chromium() -> Iterator[Browser]:
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=_OFFLINE.split())


@contextmanager
def firefox() -> Iterator[Browser]:
    """A stock Firefox, over WebDriver BiDi. Playwright 1.65 asks it for what ESR 153 lacks."""
    with sync_playwright() as playwright:
        still: dict[str, str | float | bool] = {"ui.prefersReducedMotion": 1}
        yield playwright.firefox.launch(
            channel="moz-firefox", executable_path=FIREFOX, firefox_user_prefs=still
        )


def endless_run(at_once: int = 30) -> Iterator[Output]:
    """Generated windows of `at_once` stories. Most are brief, and a tenth of them never end."""
    rng, names = random.Random(0), count()
    running: dict[str, tuple[int, float, int]] = {}  # each one's start, end and size
    for window in count():
        start = corpus.START + window * WINDOW
        output = Output()
        ended = [name for name, (_, end, _) in running.items() if end <= window]
        for name in ended:
            del running[name]
            output.events.append(_event(rng, start, "disappear", [name], []))
        for name in running:
            output.events += [
                _event(rng, start, t, [name], [name]) for t in ("unchanged", "absorb")
            ]
        while len(running) < at_once:
            life = float("inf") if len(running) < at_once / 10 else rng.lognormvariate(1.5, 1.5)
            name, parents = f"t{next(names)}", rng.sample(list(running), min(len(running), 1))
            running[name] = window, window + life, int(rng.lognormvariate(2.5, 1.2)) + 2
            if rng.random() < 0.8:
                output.events.append(_event(rng, start, "emerge", [], [name]))
            else:
                output.events.append(_event(rng, start, "split", parents, [*parents, name]))
        for name, (since, _, size) in running.items():
            topic = _topic(rng, start, name, corpus.START + since * WINDOW, size)
            output.topics.append(topic)
            output.quotes.append(_quotes(topic))
            if since == window and size > 50:
                output.alerts.append(_alert(topic))
        posts = 2 * sum(topic.posts for topic in output.topics)
        output.windows.append(WindowStats(start, start + WINDOW, posts, 0, 0))
        output.counts = records.Counts(read=posts, accepted=posts)
        if window % 12 == 11:
            output.summaries.append(_summary(rng, output))
        yield output


def _head(start: int, name: str) -> tuple[str, str, str]:
    return f"{start}-{name}", iso_time(start), iso_time(start + WINDOW)


def _event(
    rng: random.Random, start: int, kind: records.EventType, sources: list[str], targets: list[str]
) -> records.Event:
    x = rng.random()
    strength: records.Strength = "weak" if x < 0.35 else "medium" if x < 0.65 else "strong"
    grade = records.Membership(*(float(strength == s) for s in ("weak", "medium", "strong")))
    head = _head(start, f"{kind}{sources}{targets}")
    return records.Event(*head, kind, sources, targets, x, grade, strength, x > 2 / 3)


def _topic(rng: random.Random, start: int, name: str, since: int, size: int) -> records.Topic:
    terms = [f"{name}word{n}" for n in sorted(rng.sample(range(40), 15))]
    head = _head(start, name)
    examples = [
        records.Example(f"{head[0]}-{n}", " ".join(terms[n:]), head[1], "someone") for n in range(3)
    ]
    weights = [1 / (rank + 1) for rank in range(len(terms))]
    posts = rng.randint(size // 2, size)
    subtopics = [records.Subtopic(terms[n::3], posts // 3) for n in range(3)]
    label = ", ".join(terms[:3])
    return records.Topic(
        *head, name, label, terms, weights, posts, subtopics, iso_time(since), [], examples
    )


def _quotes(t: records.Topic) -> records.Quotes:
    posts = [
        records.Example(f"{t.id}-{n}", f"{t.id} {n} {' '.join(t.terms[:9])}", t.window_start)
        for n in range(min(t.posts, 12))
    ]
    return records.Quotes(t.id, t.window_start, t.window_end, t.topic, posts)


def _alert(t: records.Topic) -> records.Alert:
    head = t.id, t.window_start, t.window_end
    evidence = t.posts, t.posts, 9.0, t.examples
    return records.Alert(*head, "emerge", "", [t.topic], t.label, t.terms, "strong", *evidence)


def _summary(rng: random.Random, output: Output) -> records.Summary:
    topics, posts = output.topics[:12], output.windows[0].posts
    return records.Summary(
        *_head(output.windows[0].start, "summary"),
        *(posts, posts // 4, posts // 5, len(topics), sorted(rng.random() for _ in range(50))),
        [records.SummaryTopic(t.terms, t.examples[0].text, "", t.posts, [t.topic]) for t in topics],
        [records.WordCloud(t.posts, {w: rng.randint(1, 99) for w in t.terms}) for t in topics],
        sampled=False,
        retained=posts,
    )


def long_page(folder: Path, windows: int) -> Path:
    builder = ReportBuilder()
    for output in islice(endless_run(), windows):
        builder(output)
    with OutFolder(folder) as out:
        out.write_run(records.Run("", FORMAT, {}, records.Counts(), finished=True))
    return builder.write(folder)


def seconds_to_usable(page: Path, repeats: int = 3) -> float:
    """From navigation until everything is drawn and takes input, in a new tab each time."""
    times = []
    with chromium() as browser:
        for _ in range(repeats):
            with browser.new_context() as context:
                tab = context.new_page()
                tab.goto(page.resolve().as_uri())
                tab.wait_for_selector("body:not([aria-busy])")
                painted = "new Promise(requestAnimationFrame).then(() => performance.now())"
                times.append(tab.evaluate(painted) / 1000)
    return float(statistics.median(times))


def held_megabytes(stops: list[int]) -> list[float]:
    """The most that a live page's builder held up to each of these numbers of windows."""
    builder, run, peaks = ReportBuilder(), endless_run(), []
    tracemalloc.start()
    for start, stop in zip([0, *stops], stops, strict=False):
        for output in islice(run, stop - start):
            builder(output)
        peaks.append(tracemalloc.get_traced_memory()[1] / 1e6)
    tracemalloc.stop()
    return peaks


def share_of_run(
    data: Path, out: Path, posts: int, windows: int, repeats: int = 3
) -> tuple[float, float]:
    """The best seconds of a whole process on one core without the report, and with it.

    Summaries are off, which makes the run shorter and so the report's share larger.
    """
    texts = corpus.tweets(data, posts)
    stream = corpus.write_stream(out.with_suffix(".jsonl"), texts, posts // windows)
    command = [sys.executable, "-m", "topictrace", "run", str(stream), "--window", "1m"]
    command += ["--no-summaries", "--overwrite", "--out", str(out)]

    def seconds(*flags: str) -> float:
        start = time.perf_counter()
        subprocess.run([*command, *flags], check=True, capture_output=True, preexec_fn=_one_core)
        return time.perf_counter() - start

    without, with_report = zip(
        *[(seconds("--no-report"), seconds()) for _ in range(repeats)], strict=True
    )
    return min(without), min(with_report)


def _one_core() -> None:
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})


def _print_page(page: Path) -> None:
    usable = f", usable after {seconds_to_usable(page):.2f} s" if CHROMIUM else ""
    print(f"  the page has {page.stat().st_size / 1e6:.2f} MB{usable}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, nargs="?", help="real tweets, for the share of a run")
    parser.add_argument("--memory", action="store_true", help="also trace memory (a few minutes)")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        print("2,000 generated windows of 30 stories")
        _print_page(long_page(Path(scratch, "long"), 2000))
        for posts, windows in RUNS if args.data else ():
            without, with_report = share_of_run(args.data, Path(scratch, "out"), posts, windows)
            print(
                f"{posts:,} posts in {windows:,} windows: {without:.2f} s,"
                f" and {with_report:.2f} s with the report ({with_report / without - 1:+.1%})"
            )
            _print_page(Path(scratch, "out", "report.html"))
    if args.memory:
        stops = [1000, 2000, 4000, 8000]
        for windows, held in zip(stops, held_megabytes(stops), strict=True):
            print(f"memory by {windows:6,} windows: {held:.1f} MB")


if __name__ == "__main__":
    main()
