"""Fictional streams, and the records that they should give."""

import json
import random

from benchmarks.kafka.product import written
from topictrace_core.posts import iso_time

START = 1_704_067_200_000
MINUTE = 60_000
DAY = 86_400_000

_STORIES = [
    "ferry harbour captain storm lifeboat pier",
    "bakery fire oven smoke firefighters alley",
    "mayor budget council vote library tax",
    "stadium keeper penalty referee trophy coach",
    "bridge flood river sandbags levee rain",
    "museum painting thief gallery guard alarm",
]
_CHATTER = "coffee garden bicycle homework puppy sofa movie dinner traffic guitar beach novel"
_EVERYDAY = " ".join([_CHATTER, *_STORIES[1:]]).split()
_WRECK = f"{_STORIES[0]} passengers crew reef rescue helicopter tug hull".split()[1:]


def stream(windows=12, per_window=60, seed=0, start=START):
    """A new story every third one-minute window, each lasting six, amid chatter."""
    pick = random.Random(seed)
    posts = []
    for number in range(windows * per_window):
        act = number // per_window // 3
        story = _STORIES[max(0, act - pick.randrange(2)) % len(_STORIES)]
        a, b, c, d = pick.sample((story if pick.random() < 0.75 else _CHATTER).split(), 4)
        moment = start + number * MINUTE // per_window
        posts.append(
            post(number, moment - moment % 2000, f"The {a} and the {b} near the {c} with a {d}")
            | {"author": f"user{pick.randrange(5000)}", "lang": pick.choice(["en", "en", "ga"])}
        )
    return posts


def with_a_story(begins, until):
    """Seventy minutes of chatter, and then, from `begins`, a story that must raise an alert."""
    pick = random.Random(0)
    posts = []
    for number, moment in enumerate(range(begins - 70 * MINUTE, until, 1000)):
        if number % 2:
            id, text = number, "My {} and the {} near a {}".format(*pick.sample(_EVERYDAY, 3))
        elif moment >= begins:
            id = f"story {(moment - begins) // 2000}"
            text = "The ferry Gannet is aground: {} and {} at the {}".format(
                *pick.sample(_WRECK, 3)
            )
        else:
            continue
        posts.append(post(id, moment, text) | {"author": f"user{number}"})
    return posts


def deletion(id, time):
    return {"delete": {"status": {"id_str": id}, "timestamp_ms": str(time)}}


def post(id, time, text="The ferry and the captain"):
    return {"id": str(id), "created_at": iso_time(time), "text": text}


def save(path, posts):
    path.write_text("".join(json.dumps(each) + "\n" for each in posts))
    return path


USUAL = ("--window", "1m", "--summary-every", "4", "--assignments", "--no-report")


def as_from_a_file(tmp_path, posts, **changes):
    """The records of an unbroken run on a file, with the `USUAL` flags."""
    from topictrace.configure import settings_from
    from topictrace.runner import run

    source, out = save(tmp_path / "expected.jsonl", posts), tmp_path / "expected"
    given = {"window": "1m", "summaries": {"every": 4}, "assignments": True, "out": str(out)}
    run(settings_from(given | {"sources": [str(source)], "overwrite": True} | changes))
    expected = written(out)
    assert all(expected[kind] for kind in ("topics", "events", "summaries", "assignments"))
    return expected
