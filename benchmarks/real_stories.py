"""Scores topictrace on labelled stories at their own times.

    python -m benchmarks.real_stories DATA [--windows 1m 5m 6h] [--ablations]

AMI, ARI        means over the days, on labelled posts: the published open-set protocol
Story F1        the mean over stories of the F1 of the best topic id; chatter counts against it
Recall          the share of the stories of 30 or more posts that some alert is about
Precision       the share of alerts that are the first about a story
Junk            the share of alerts that are about no one story
Posts before    the median number of a story's posts up to its first alert

An alert is about the story that holds most of its topic's last ten posts. Updates, which page
nobody, are not scored.
"""

import argparse
import gzip
import json
import random
import subprocess
import sys
from bisect import bisect_right
from collections import Counter, defaultdict
from datetime import UTC, datetime
from math import inf
from pathlib import Path
from statistics import mean, median
from tempfile import TemporaryDirectory

from sklearn.metrics import adjusted_mutual_info_score, adjusted_rand_score

from benchmarks.labelled_streams import LEAKED, read_jsonl, read_rows
from benchmarks.quality import product
from benchmarks.speed import header, row

NEWSWORTHY = 30  # posts
SETTLING = 0.02  # of the stream's span: a story that starts within it was already going on
# Each stream's file, and the first of the days that were kept aside when parameters were chosen.
STREAMS = {
    "English": ("events2012", 8),
    "English in chatter": ("events2012", 8),
    "French": ("event2018", 7),
}
ABLATIONS = {
    "All kinds of term weigh 1": {"hashtag_weight": 1, "noun_weight": 1, "word_weight": 1},
    "No cost for absent terms": {"absence": 0},
    "No concurrency": {"concurrency": 0},
    "No related stories": {"related_story": inf},
    "No coincidence": {"coincidence": 0},
}


def read_stream(path: Path) -> list[dict]:
    with gzip.open(path) as lines:
        return [json.loads(line) for line in lines]


def write_stream(path: Path, posts: list[dict]) -> Path:
    posts = sorted(posts, key=lambda post: seconds(post["created_at"]))
    path.write_text("".join(json.dumps(post) + "\n" for post in posts))
    return path


def seconds(time: str) -> float:
    return datetime.fromisoformat(time).timestamp()


def run_live(stream: Path, out: Path, *flags: str) -> None:
    command = "run", "-", "--live", "--assignments", "--no-summaries", "--no-report", "--quiet"
    with stream.open("rb") as posts:
        arguments = [sys.executable, "-m", "topictrace", *command, "--out", str(out), *flags]
        subprocess.run(arguments, stdin=posts, check=True)


def in_chatter(posts: list[dict], crisislex: Path) -> list[dict]:
    """With the off-topic tweets of CrisisLexT6 at random times."""
    posts, rng = list(posts), random.Random(0)
    first, last = seconds(posts[0]["created_at"]), seconds(posts[-1]["created_at"])
    for path in sorted(crisislex.glob("data/CrisisLexT6/*/*.csv")):
        for cells in read_rows(path):
            if cells[2] == "off-topic" and not LEAKED.search(cells[1]):
                time = datetime.fromtimestamp(int(rng.uniform(first, last)), UTC).isoformat()
                name = f"c{len(posts)}"
                posts.append({"id": name, "created_at": time, "text": cells[1], "author": name})
    return posts


def score(posts: list[dict], truth: dict[str, list], out: Path, first_day: int = 0) -> list[str]:
    """From `first_day` on: those days, the stories that begin in them, and their alerts."""
    at = {post["id"]: seconds(post["created_at"]) for post in posts}
    given = {each["post"]: each["topic"] for each in read_jsonl(out / "assignments.jsonl")}
    topic = {post: given[post] or f"alone {post}" for post in at}
    story = {post: own for post, (_, own) in truth.items() if own}
    since = min(at[post] for post, (day, _) in truth.items() if day >= first_day)
    of_topic, times = defaultdict(list), defaultdict(list)
    for post in sorted(at, key=at.__getitem__):
        of_topic[topic[post]].append(post)
        if post in story:
            times[story[post]].append(at[post])

    days, best = defaultdict(list), defaultdict(float)
    for post, own in story.items():
        if truth[post][0] >= first_day:
            days[truth[post][0]].append((own, topic[post]))
    for (own, found), both in Counter((story[post], topic[post]) for post in story).items():
        if times[own][0] >= since:
            best[own] = max(best[own], 2 * both / (len(times[own]) + len(of_topic[found])))

    first, verdicts = {}, Counter()
    for alert in read_jsonl(out / "alerts.jsonl"):
        if alert["type"] == "update":
            continue
        time = seconds(alert["raised_at"])
        latest = [post for post in of_topic[alert["topics"][0]] if at[post] <= time][-10:]
        about, votes = (Counter(map(story.get, latest)).most_common(1) or [(None, 0)])[0]
        verdict = "junk"
        if about and 2 * votes > len(latest):
            verdict = "again" if about in first else "first"
            first.setdefault(about, time)
        verdicts[verdict] += time >= since
    start, end = min(at.values()), max(at.values())
    begun = max(since, start + SETTLING * (end - start))
    due = [name for name, own in times.items() if len(own) >= NEWSWORTHY and own[0] > begun]
    before = [bisect_right(times[name], first[name]) for name in due if name in first]

    columns = [list(zip(*pairs, strict=True)) for pairs in days.values()]
    figures = (
        mean(adjusted_mutual_info_score(*pair) for pair in columns),
        mean(adjusted_rand_score(*pair) for pair in columns),
        mean(best.values()),
        len(before) / len(due),
        verdicts["first"] / verdicts.total(),
        verdicts["junk"] / verdicts.total(),
    )
    return [*(f"{figure:.3f}" for figure in figures), f"{median(before):g}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("--windows", nargs="+", default=["1m", "5m", "6h"])
    parser.add_argument("--resolutions", nargs="+", default=[])
    parser.add_argument("--ablations", action="store_true")
    args = parser.parse_args()
    header("", "AMI", "ARI", "Story F1", "Recall", "Precision", "Junk", "Posts before")
    for name, (file, kept_aside) in STREAMS.items():
        posts = read_stream(args.data / "stories" / f"{file}.jsonl.gz")
        truth = json.loads((args.data / "stories" / f"{file}.truth.json").read_text())["posts"]
        if "chatter" in name:
            posts = in_chatter(posts, args.data / "crisislex")
        with TemporaryDirectory() as folder:
            stream = write_stream(Path(folder, "posts.jsonl"), posts)
            for window in args.windows:
                run_live(stream, out := Path(folder, window), "--window", window)
                row(f"{name}, {window}", *score(posts, truth, out))
                if window == "5m":
                    row(f"{name}, days kept aside", *score(posts, truth, out, kept_aside))
            for resolution in args.resolutions:
                run_live(stream, out := Path(folder, resolution), "--resolution", resolution)
                row(f"{name}, resolution {resolution}", *score(posts, truth, out))
            for change, parameters in ABLATIONS.items() if args.ablations else ():
                product("--window", "5m", **parameters)(stream, out := Path(folder, change))
                row(f"{name}: {change}", *score(posts, truth, out))


if __name__ == "__main__":
    main()
