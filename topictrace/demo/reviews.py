"""Ten weeks of made-up reviews of a made-up bus app, for the walkthrough in Python.

python -m topictrace.demo.reviews reviews.csv
"""

import csv
import random
import re
import sys
from collections.abc import Iterator
from datetime import datetime, timedelta
from math import exp
from typing import NamedTuple

START, DAYS = datetime(2024, 4, 1), 70
FIELDS = "review_id", "date", "stars", "review"


class Subject(NamedTuple):
    stars: tuple[int, ...]
    first_day: int
    daily: float  # reviews on that day
    fading: float  # days in which they fall to about a third
    wordings: tuple[str, ...]  # one of each [a|b] is picked


SUBJECTS = {
    "arrivals": Subject((2, 3, 3, 4), 0, 9, 200, (
        "[Arrival|Live arrival] times [are wrong|are off|jump around] [at my stop|on the map]",
        "The map [says|shows] [two|five|ten] minutes, but the [arrival|real arrival] is later",
        "[Map|Tracker] and arrival times [disagree|lag] by [several|ten] minutes at every stop",
    )),
    "tickets": Subject((4, 5, 5), 0, 7, 400, (
        "[Buying|Renewing] a [ticket|monthly pass] is [quick|easy|painless], no [cash|coins]",
        "[Easy|Quick] to buy a ticket or pass [with my card|on the way], and no more cash",
        "My [ticket|pass] is on my phone, so I never [carry|need] cash to buy one",
    )),
    "login": Subject((1, 1, 1, 2), 17, 60, 3, (
        "[Since|After] the update I [cannot|can't] log in, it [rejects|refuses] my password",
        "Login [fails|loops|hangs] after the update, and the password reset [email|code] is late",
        "[Locked|Thrown] out of my account by the update. Password reset does [nothing|not help]",
    )),
    "fares": Subject((1, 2, 2), 36, 35, 8, (
        "The new [booking|service] fee is [greedy|a disgrace|unfair], [40|forty] cents a ride",
        "[Why|Since when] is there a fee on every ride? [Fares|Prices] rose only last year",
        "A booking fee on top of [higher|rising] [fares|prices]: 40 cents for [nothing|what]",
    )),
    "dark mode": Subject((4, 5, 5), 53, 25, 4, (
        "[Finally|At last] a dark [mode|theme], [much|far] [kinder to|easier on] the eyes at night",
        "[Love|Enjoying] the dark mode, the screen no longer [blinds|dazzles] me at night",
        "Dark mode looks [lovely|sharp|smart] and saves my [battery|eyes]",
    )),
    "": Subject((1, 3, 4, 5, 5), 0, 8, 400, (
        "[Good|Fine|Okay|Meh|Great|Useless|Handy|Nice|Decent|Bad|Superb][| app| enough| so far]",
        "",  # stars alone
    )),
}  # fmt: skip
_ASIDES = """[.|!|. Thanks.|. Just saying.|. That is all.|. Anyone else?|. Oh well.|. Honestly.]\
[|||| Android 14.| iPhone user.| I ride daily.| Route 9.| From Northside.| My two pence.]"""


def demo_reviews(seed: int = 0) -> Iterator[dict[str, object]]:
    """In the order of their dates. `subject` is what each was written about."""
    chance, number = random.Random(seed), 10_000
    for day in range(DAYS):
        names = [
            name
            for name, subject in SUBJECTS.items()
            if (age := day - subject.first_day) >= 0
            for _ in range(
                int(subject.daily * exp(-age / subject.fading) * 2 * chance.betavariate(9, 9))
            )
        ]
        chance.shuffle(names)
        minutes = sorted(chance.sample(range(6 * 60, 24 * 60), len(names)))
        for name, minute in zip(names, minutes, strict=True):
            wording = chance.choice(SUBJECTS[name].wordings)
            wording += _ASIDES if name else ""
            number += chance.randint(1, 9)
            yield {
                "review_id": number,
                "date": f"{START + timedelta(day, minutes=minute):%Y-%m-%d %H:%M}",
                "stars": chance.choice(SUBJECTS[name].stars),
                "review": re.sub(r"\[(.*?)]", lambda m: chance.choice(m[1].split("|")), wording),
                "subject": name,
            }


if __name__ == "__main__":
    with open(sys.argv[1], "w", encoding="utf-8", newline="") as file:  # noqa: PTH123
        writer = csv.DictWriter(file, FIELDS, extrasaction="ignore")
        writer.writeheader()
        writer.writerows(demo_reviews())
