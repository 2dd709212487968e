"""Scores topictrace and its peers on crises that are laid over chatter.

    python -m benchmarks.quality DATA [--methods NAME...] [--seeds N] [--crises SET]

The peers "plain" and "bertopic" need spaCy's en_core_web_sm and `uv sync --group bertopic`.
"""

import argparse
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from importlib import import_module
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory
from unittest.mock import patch

from benchmarks import labelled_streams
from benchmarks.peers.harness import run_peer

Method = Callable[[Path, Path], None]  # from a stream to an output folder

CRISES = {"all": slice(None), "tuning": slice(8), "others": slice(8, None)}
COLUMNS = {
    "Window F1": ("events", "window_f1"),
    "Story F1": ("events", "story_f1"),
    "Emerge recall": ("events", "emerge_recall"),
    "Emerge precision": ("events", "emerge_precision"),
    "Split recall": ("splits", "split_recall"),
    "Split precision": ("splits", "split_precision"),
    "Alerts, quiet": ("quiet", "alerts"),
    "Split alerts, events": ("events", "split_alerts"),
}


def product(*flags: str, **parameters: float) -> Method:
    """The command line in this process, with some parameters of the story model changed."""

    def run(stream: Path, out: Path) -> None:
        from topictrace.cli.commands import execute
        from topictrace.cli.parser import parse
        from topictrace_core.stories import tracker

        command = ["run", str(stream), "--window", "30m", "--assignments", "--out", str(out)]
        with patch.object(tracker, "DEFAULTS", tracker.DEFAULTS._replace(**parameters)):
            if execute(parse([*command, "--no-summaries", "--no-report", "--quiet", *flags])):
                raise SystemExit("The run failed.")

    return run


def peer(module: str, name: str, *arguments: str) -> Method:
    def run(stream: Path, out: Path) -> None:
        tracer = getattr(import_module(f"benchmarks.peers.{module}"), name)(*arguments)
        run_peer(tracer, stream, out)

    return run


def scores(method: Method, streams: Path) -> dict[str, float]:
    found = {}
    for name in ("events", "splits", "quiet"):
        with TemporaryDirectory() as folder:
            out = Path(folder) / "out"
            method(streams / f"{name}.jsonl", out)
            found[name] = labelled_streams.score(streams / f"{name}.truth.json", out)
            found[name]["alerts"] = len(labelled_streams.read_jsonl(out / "alerts.jsonl"))
    return {column: found[name][score] for column, (name, score) in COLUMNS.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    names = ["default", "5m", "paper", "first-story", "plain", "bertopic"]
    parser.add_argument("--methods", nargs="+", choices=names, default=names[:2])
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--crises", choices=CRISES, default="all")
    parser.add_argument("--spacy-model", default="en_core_web_sm")
    args = parser.parse_args()

    known = {
        "default": product,
        "5m": partial(product, "--window", "5m"),
        "paper": partial(product, "--preset", "paper"),
        "first-story": partial(peer, "first_story", "FirstStory"),
        "plain": partial(peer, "plain", "Plain", args.spacy_model),
        "bertopic": partial(peer, "chained_bertopic", "ChainedBertopic"),
    }
    methods = {name: known[name]() for name in args.methods}
    results = defaultdict(list)
    for seed in range(args.seeds):
        with TemporaryDirectory() as folder:
            labelled_streams.build(args.data / "crisislex", Path(folder), seed, CRISES[args.crises])
            for name, method in methods.items():
                results[name].append(scores(method, Path(folder)))
    print(f"| | {' | '.join(COLUMNS)} |\n|---|{'--:|' * len(COLUMNS)}")
    for name, runs in results.items():
        cells = (
            format(mean(run[column] for run in runs), ",.1f" if "alerts" in score else ".3f")
            for column, (_, score) in COLUMNS.items()
        )
        print(f"| {name} | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
