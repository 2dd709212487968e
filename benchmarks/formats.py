"""Posts a second for each input format and for the Python API, on the same tweets.

python -m benchmarks.formats DATA

Each figure is the best of several turns, in CPU time, from the file or objects to the traced
records (no summaries). "Reading" is the part before tagging: framing, parsing and sorting.
"""

import argparse
import gc
import gzip
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import pandas

import topictrace
from benchmarks import corpus
from benchmarks.payloads import FORMATS, Plain
from topictrace.runner import run
from topictrace.settings import RunSettings
from topictrace_connectors.files import read_posts
from topictrace_connectors.formats import InputOptions
from topictrace_core.posts import iso_time

BASELINE = "JSON Lines"
_START = corpus.START + 13 * 86_400_000  # the 14th, so that a spreadsheet's dates can be read
_TWITTER_EPOCH = 1_288_834_974_657


def plain_posts(data: Path, posts: int, per_window: int) -> list[Plain]:
    """With snowflake ids, authors and times in whole seconds, which every format can carry."""
    plain = []
    for number, text in enumerate(corpus.tweets(data, posts)):
        moment = _START + number * corpus.WINDOW // per_window
        id = ((moment - _TWITTER_EPOCH) << 22) + number
        created_at, author = iso_time(moment // 1000 * 1000), f"reader{number * 7919 % 20_000}"
        plain.append({"id": str(id), "created_at": created_at, "text": text, "author": author})
    return plain


def write_files(posts: list[Plain], folder: Path, names: list[str]) -> dict[str, Path]:
    files = {name: folder / name for name in names}
    for name, path in files.items():
        path.write_text(FORMATS[name](posts), encoding="utf-8")
    files["JSON Lines, gzip"] = folder / "packed"
    files["JSON Lines, gzip"].write_bytes(gzip.compress(files[BASELINE].read_bytes(), 6))
    files["Parquet"], files["Excel"] = folder / "posts.parquet", folder / "posts.xlsx"
    pandas.DataFrame(posts).to_parquet(files["Parquet"])
    plainly = {"options": {"strings_to_urls": False, "strings_to_formulas": False}}
    pandas.DataFrame(posts).to_excel(files["Excel"], engine="xlsxwriter", engine_kwargs=plainly)
    return files


def _read(source: Any) -> int:
    with read_posts([source], InputOptions()) as backlog:
        return sum(chunk.counts.accepted for chunk in backlog.chunks())


def _run(path: Path) -> int:
    return run(
        RunSettings(sources=(str(path),), window=corpus.WINDOW, summarize=False)
    ).counts.accepted


def _trace(posts: Any) -> int:
    return topictrace.trace(posts, "1m", summaries=False).counts.accepted


def _seconds(job: Callable[[], int], posts: int) -> float:
    gc.collect()  # so that no job pays for the garbage of the one before
    started = time.process_time()
    if (accepted := job()) != posts:
        raise SystemExit(f"{accepted} of {posts} posts were accepted")
    return time.process_time() - started


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--posts", type=int, default=30_000)
    parser.add_argument("--per-window", type=int, default=1000)
    parser.add_argument("--turns", type=int, default=3)
    parser.add_argument("--formats", nargs="+", choices=FORMATS, default=list(FORMATS))
    args = parser.parse_args()

    posts = plain_posts(args.data, args.posts, args.per_window)
    frame = pandas.DataFrame(posts)
    frame["created_at"] = pandas.to_datetime(frame["created_at"])
    with tempfile.TemporaryDirectory() as folder:
        files = write_files(posts, Path(folder), list(dict.fromkeys([BASELINE, *args.formats])))
        sizes = {name: f"{path.stat().st_size // len(posts):,}" for name, path in files.items()}
        cases: dict[str, tuple[Callable[[Any], int], Any]] = {
            **{name: (_run, path) for name, path in files.items()},
            "API, path": (_trace, files[BASELINE]),
            "API, dicts": (_trace, posts),
            "API, DataFrame": (_trace, frame),
        }
        _trace(posts[:2000])  # loads the compiled code
        whole: dict[str, list[float]] = {name: [] for name in cases}
        reading: dict[str, list[float]] = {name: [] for name in cases}
        for _ in range(args.turns):
            for name, (job, source) in cases.items():
                whole[name].append(_seconds(partial(job, source), len(posts)))
                reading[name].append(_seconds(partial(_read, source), len(posts)))

    print(f"| Input | Bytes a post | Reading, µs a post | Posts/s | Of {BASELINE} |")
    print("|---|--:|--:|--:|--:|")
    for name in cases:
        best, micros = min(whole[name]), 1e6 * min(reading[name]) / len(posts)
        share = min(whole[BASELINE]) / best
        cells = name, sizes.get(name, ""), f"{micros:.1f}", f"{len(posts) / best:,.0f}"
        print(f"| {' | '.join(cells)} | {share:.0%} |")


if __name__ == "__main__":
    main()
