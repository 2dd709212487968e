"""Generated feeds with planted stories, and a way to trace them."""

import random
from collections import Counter
from datetime import datetime
from functools import cache
from itertools import accumulate, product

from msgspec.structs import replace

from topictrace_core.closing import ClosedWindow
from topictrace_core.posts import Post
from topictrace_core.settings import PRESETS, AlertRules
from topictrace_core.terms import load_tagger
from topictrace_core.tracer import Tracer

WINDOW = 60_000
CHATTER = ["".join(parts) for parts in product("bdfgklmnptvz", "aiou", "lmnrk", "aeo", "dkptx")]
random.Random(0).shuffle(CHATTER)
ZIPF = list(accumulate(1 / (rank + 20) for rank in range(len(CHATTER))))

FIRE = ["wildfire", "smoke", "canyon", "firefighter", "evacuation", "blaze", "acre", "helicopter"]
FLOOD = ["flood", "river", "sandbag", "levee", "bridge", "rain", "basement", "boat"]
VOTE = ["election", "ballot", "mayor", "recount", "candidate", "poll", "district", "turnout"]
MATCH = ["goalkeeper", "stadium", "referee", "striker", "penalty", "trophy", "league", "coach"]


class Feed:
    """Chatter in every window, and whatever `add` lays on top."""

    def __init__(self, windows, chatter=150, seed=0):
        self.random = random.Random(seed)
        self.posts, self.story_of = [], {}
        self.add(None, range(windows), chatter, filler=7)

    def add(self, name, windows, posts, *words, always="", author=None, filler=3):
        """Each post has four of each list of `words`, and `filler` words of chatter."""
        for window, _ in product(windows, range(posts)):
            text = [word for own in words for word in self.random.sample(own, 4)] + always.split()
            text += self.random.choices(CHATTER, cum_weights=ZIPF, k=filler)
            self.random.shuffle(text)
            number = str(len(self.posts))
            time = window * WINDOW + self.random.randrange(WINDOW)
            self.posts.append(Post(time, number, " ".join(text), author or f"user{number}"))
            self.story_of[number] = name
        return self

    def batch(self):
        return tagger().extract(sorted(self.posts))

    def say(self, name, time, text, author=None):
        number = str(len(self.posts))
        self.posts.append(Post(time, number, text, author or f"user{number}"))
        self.story_of[number] = name
        return self

    def trace(self, preset="default", window=WINDOW, method=None, **rules):
        method = replace(PRESETS[preset], **method or {})
        tracer = Tracer(window, method, AlertRules(**rules))
        tracer.add(self.batch())
        return Traced(self, *finish(tracer, max(self.posts).time, window))


def finish(tracer, latest, window=WINDOW):
    """The windows, alerts and assignments that are left once the input has ended."""
    tracer.advance(latest - latest % window + window)
    parts, alerts = tracer.take()
    return parts, alerts, [a for part in parts for a in part.assignments] + tracer.flush()[0]


def minute(time):
    return int(datetime.fromisoformat(time).timestamp()) // 60


class Traced:
    def __init__(self, feed, parts, raised, assignments):
        windows = [part for part in parts if isinstance(part, ClosedWindow)]
        self.feed, self.windows = feed, {w.stats.start // WINDOW: w for w in windows}
        self.closed, self.raised, self.assignments = windows, raised, assignments

    def topics_of(self, story, windows=None):
        """How many of a planted story's posts each topic has."""
        return Counter(
            each.topic
            for each in self.assignments
            if self.feed.story_of.get(each.post) == story
            and (not windows or minute(each.window_start) in windows)
        )

    def topic(self, story, windows=None, share=0.85):
        """The one topic that holds that share of a planted story."""
        topics = self.topics_of(story, windows)
        ((topic, posts),) = topics.most_common(1)
        assert topic is not None and posts >= share * topics.total(), topics
        return topic

    def events(self, kind, topic=None):
        return [
            (number, event)
            for number, window in self.windows.items()
            for event in window.events
            if event.type == kind and (topic is None or topic in event.sources + event.targets)
        ]

    @property
    def alerts(self):
        return [(minute(alert.window_start), alert.type, alert.topics) for alert in self.raised]


@cache
def tagger():
    return load_tagger()
