"""Takes what the model has to report, counts its sources, and puts it to the alert rules."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from topictrace_core.alerts import Alerter, Report
from topictrace_core.jit import Array
from topictrace_core.posts import Post
from topictrace_core.records import Alert, AlertType, Span, Strength
from topictrace_core.spelling import Speller
from topictrace_core.stories.describing import Portraits
from topictrace_core.stories.lineage import Lineage, strength_of
from topictrace_core.stories.memory import Memory
from topictrace_core.stories.settling import latest_of_each
from topictrace_core.stories.sources import Sources
from topictrace_core.stories.tables import EMERGE, SPLIT

FEED_SAMPLE = 100  # posts, which tell who writes in the feed and to whom


class Reporter:
    def __init__(
        self, memory: Memory, lineage: Lineage, sources: Sources, speller: Speller, alerter: Alerter
    ) -> None:
        self._memory, self._lineage, self._sources = memory, lineage, sources
        self._speller, self._alerter = speller, alerter

    def alerts(self, span: Span, now: int) -> Iterator[Alert]:
        stories, branches = self._memory.stories, defaultdict(list)
        self._memory.feed["reporting"] = False
        for story in stories["report"].nonzero()[0].tolist():
            kind, stories["report"][story] = stories["report"][story], 0
            if kind == SPLIT:
                branches[int(stories["parent"][story])].append(story)
            else:
                yield from self._rise("emerge" if kind == EMERGE else "surge", story, span, now)
        for parent, own in branches.items():
            yield from self._split(int(stories["number"].searchsorted(parent)), own, span, now)

    def _rise(self, kind: AlertType, row: int, span: Span, now: int) -> Iterator[Alert]:
        memory, lineage, story = self._memory, self._lineage, self._memory.stories[row]
        rows, places = latest_of_each(memory.tables, np.array([row]), np.array([story["burst"]]))
        sources = self._count_sources(rows)
        sureness = min(float(story["strength"]), sources / self._needed)
        strength = strength_of(sureness)
        new, story["reported"] = story["texts"] - story["reported"], story["texts"]
        if kind == "emerge":
            # One account's flood must not make the story usual for when many tell it.
            if sureness < 1:
                authors = {post.author or post.id for post in self._posts(rows)}
                story["repeats"] += new * (1 - len(authors) / len(rows))
            story["grade"] = max(story["grade"], sureness)
            story["known"] |= strength == "strong"
        # Where emerge alerts are off, a story's surge is measured from its emergence all the same.
        told = story["known"] and kind == "emerge" and kind not in self._alerter.rules.types
        if self._alerter.wants(kind, strength, sources):
            number = int(story["number"])
            name = lineage.get(number, span).id
            lineage.named.add(number)
            if kind == "emerge":
                event = lineage.emergence_id(number, strength, span)
            else:
                event = lineage.continuation_id(number, span)
            rise = float(story["rise"])
            report = self._report(kind, name, event, strength, [name], rows, places, sources, rise)
            told, alert = self._alerter.consider(report, span, now)
            if alert:
                self._sources.note_alert(report.texts, now)
                yield alert
        if told:
            first = memory.rows[rows[-1]]
            story["told"], story["base_texts"] = True, story["texts"] - len(rows)
            story["base_time"], story["base_clock"] = first["time"], first["clock"]
            story["level_texts"] = story["level_span"] = 0

    def _split(self, parent: int, branches: list[int], span: Span, now: int) -> Iterator[Alert]:
        memory, lineage, stories = self._memory, self._lineage, self._memory.stories
        if stories["number"][parent] not in lineage.stories:
            return  # nobody has heard of the parent, so its branches are simply new stories
        ranked = np.array(sorted([parent, *branches], key=lambda row: -stories["size"][row]))
        most = np.full(len(ranked), memory.parameters.sample_size)
        rows, places = latest_of_each(memory.tables, ranked, most)
        sources = min(self._count_sources(rows[places == place]) for place in (0, 1))
        # People care less for the parts of a story that was never news.
        needed = self._needed * (1 if stories["known"][parent] else 2)
        numbers = stories["number"][ranked].tolist()
        names = [lineage.get(number, span).id for number in numbers]
        event = lineage.split(int(stories["number"][parent]), numbers, sources / needed, span)
        about = event.sources[0], event.id, event.strength, names
        report = self._report("split", *about, rows, places, sources, 1.0)
        if alert := self._alerter.consider(report, span, now)[1]:
            stories["known"][ranked] = stories["told"][ranked] = True
            yield alert

    @property
    def _needed(self) -> float:
        return float(self._memory.parameters.min_sources * self._memory.feed["scale"])

    def _count_sources(self, rows: Array) -> float:
        memory = self._memory
        oldest, first = int(memory.feed["oldest"]), int(rows.min(initial=len(memory.posts)))
        feed = memory.posts[oldest : first : (first - oldest) // FEED_SAMPLE + 1]
        wanted = max(memory.parameters.min_sources, self._alerter.rules.min_posts)
        return self._sources.count(self._posts(rows), feed, wanted, memory.parameters.notable_share)

    def _report(
        self,
        kind: AlertType,
        story: str,
        event: str,
        strength: Strength,
        topics: list[str],
        rows: Array,
        places: Array,
        sources: float,
        rise: float,
    ) -> Report:
        copies = 1 + self._memory.rows["copies"][rows]
        portraits = Portraits(self._memory, self._speller, rows, places, len(topics), copies)
        about = kind, story, event, strength, topics, portraits.descriptions(), self._posts(rows)
        return Report(*about, int(copies.sum()), sources, rise, portraits.are_near_copies())

    def _posts(self, rows: Array) -> list[Post]:
        return [self._memory.posts[row] for row in rows.tolist()]
