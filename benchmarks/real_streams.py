"""Runs unlabelled streams at the live defaults, and prints what is known about each.

python -m benchmarks.real_streams DATA
"""

import argparse
import random
import re
from collections import Counter
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.labelled_streams import read_jsonl
from benchmarks.real_stories import read_stream, run_live, seconds, write_stream

# When each of pheme's breaking events begins.
ONSETS = {
    "Ottawa": "2014-10-22T13:55:00Z",
    "Sydney": "2014-12-14T23:00:00Z",
    "Charlie Hebdo": "2015-01-07T11:00:00Z",
    "Germanwings": "2015-03-24T10:30:00Z",
}
# Model-labelled: when each development is first posted, and what a headline that tells it matches.
DEVELOPMENTS = {
    "pheme": {
        "The Ottawa soldier dies": ("2014-10-22T16:47:00Z", r"soldier.*\b(died|dead)"),
        "The Sydney gunman is named": ("2014-12-15T13:49:00Z", r"Monis"),
        "The Charlie Hebdo gunmen are killed": (
            "2015-01-09T16:18:40Z",
            r"(suspect|gunmen|brothers).*\b(killed|dead)",
        ),
    },
    "facup2012": {
        "Ramires scores": ("2012-05-05T16:26:30Z", r"Ramire|1-0"),
        "Drogba scores": ("2012-05-05T17:24:00Z", r"Drog|2-0"),
        "Carroll scores": ("2012-05-05T17:36:00Z", r"Carr?ol|2-1"),
    },
}
STILL_NEWS = {"pheme": 3600, "facup2012": 900}  # seconds in which a match counts as telling it
CRASH_DAYS = "2023-08-03", "2023-08-10", "2023-08-17", "2023-08-24"


def trace(posts: list[dict]) -> tuple[list[dict], dict[str, str | None]]:
    with TemporaryDirectory() as folder:
        run_live(write_stream(Path(folder, "posts.jsonl"), posts), out := Path(folder, "out"))
        assignments = read_jsonl(out / "assignments.jsonl")
        return read_jsonl(out / "alerts.jsonl"), {a["post"]: a["topic"] for a in assignments}


def developments(stream: str, alerts: list[dict]) -> None:
    for alert in alerts:
        print(alert["raised_at"], alert["type"], alert.get("headline"), sep="  ")
    for name, (onset, pattern) in DEVELOPMENTS[stream].items():
        telling = (a for a in alerts if re.search(pattern, a.get("headline", ""), re.I))
        delays = ((seconds(a["raised_at"]) - seconds(onset), a["type"]) for a in telling)
        told = [f"{kind} after {s:.0f} s" for s, kind in delays if 0 <= s < STILL_NEWS[stream]]
        print(f"{name}: {', '.join(told) or 'not told'}.")
    days = Counter((a["topics"][0], a["raised_at"][:10]) for a in alerts if a["type"] == "update")
    print(f"{days.total()} updates, at most {max(days.values(), default=0)} a story in a day.")


def match(posts: list[dict]) -> None:
    developments("facup2012", trace(posts)[0])


def pheme(posts: list[dict]) -> None:
    alerts, _ = trace(posts)
    developments("pheme", alerts)
    alerts = [alert for alert in alerts if alert["type"] != "update"]
    times = sorted(seconds(post["created_at"]) for post in posts)
    for event, onset in ONSETS.items():
        raised = min(t for alert in alerts if (t := seconds(alert["raised_at"])) > seconds(onset))
        print(f"{event} alerts after {sum(seconds(onset) <= t < raised for t in times)} posts.")


def app_reviews(posts: list[dict]) -> None:
    sizes = Counter(topic for topic in trace(posts)[1].values() if topic)
    share = sum(size for _, size in sizes.most_common(2)) / sizes.total()
    print(f"The two largest stories hold {share:.0%} of the assigned reviews.")
    crashes = [p for p in posts if re.search(r"\bcrash", p["text"], re.I)]
    for day in CRASH_DAYS:
        rng, midnight = random.Random(day), seconds(f"{day}T00:00:00Z")
        moved = {
            post["id"]: datetime.fromtimestamp(midnight + rng.randrange(86_400), UTC).isoformat()
            for post in rng.sample([p for p in crashes if p["created_at"] < "2023-08"], 20)
        }
        alerts, topic = trace(
            [p | {"created_at": moved.get(p["id"], p["created_at"])} for p in posts]
        )
        topics = Counter(topic[post] for post in moved)
        own = [a for a in alerts if topics[a["topics"][0]] >= 5 and a["raised_at"] >= day]
        print(f"20 reviews about crashes, moved to {day}:", [alert["label"] for alert in own])


def languages(posts: list[dict]) -> None:
    topic = trace(posts)[1]
    for language, size in Counter(post.get("lang") for post in posts).most_common(7):
        own = Counter(topic[post["id"]] for post in posts if post.get("lang") == language)
        largest = max(count for name, count in own.items() if name)
        print(f"The largest story holds {largest / size:.0%} of the posts in {language}.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    streams = parser.parse_args().data / "streams"
    checks = {
        "pheme": pheme,
        "facup2012": match,
        "app_reviews": app_reviews,
        "sample2019": languages,
    }
    for name, check in checks.items():
        print(f"\n{name}")
        check(read_stream(streams / f"{name}.jsonl.gz"))


if __name__ == "__main__":
    main()
