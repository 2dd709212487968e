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
from topictrace_core.stories.developments import recent_updates
from topictrace_core.stories.lineage import Lineage, strength_of
from topictrace_core.stories.memory import Memory
from topictrace_core.stories.news import Told
from topictrace_core.stories.settling import latest_of_each
from topictrace_core.stories.sources import Sources
from topictrace_core.stories.tables import EMERGE, SPLIT
from topictrace_core.stories.updates import Burst, developments, gist_in, is_on_the_feeds_subject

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
        for story in stories["developing"].nonzero()[0].tolist():
            for development in developments(self._memory, self._lineage.news, story, now):
                yield from self._develop(story, development, span, now)

    def _rise(self, kind: AlertType, row: int, span: Span, now: int) -> Iterator[Alert]:
        memory, story = self._memory, self._memory.stories[row]
        rows, _ = latest_of_each(memory.tables, np.array([row]), np.array([story["burst"]]))
        sources = self._count_sources(rows)
        sureness = min(float(story["strength"]), sources / self._needed)
        new, story["reported"] = story["texts"] - story["reported"], story["texts"]
        # One account's flood must not make the story usual for when many tell it.
        if kind == "emerge" and sureness < 1:
            authors = {post.author or post.id for post in self._posts(rows)}
            story["repeats"] += new * (1 - len(authors) / len(rows))
        yield from self._tell(
            kind, row, Burst(rows, float(story["rise"])), sources, sureness, span, now
        )

    def _develop(self, row: int, burst: Burst, span: Span, now: int) -> Iterator[Alert]:
        """A story that has never emerged, as it was there from the start, does so with its news."""
        story, sources = self._memory.stories[row], self._count_sources(burst.rows)
        kind: AlertType = "update" if story["told"] else "emerge"
        sureness = sources / self._needed_in(row)
        if sureness >= 1:
            for alert in self._tell(kind, row, burst, sources, sureness, span, now):
                story["updates"] = recent_updates(story, self._memory.feed) + 1
                story["updated"] = self._memory.feed["time"]
                yield alert

    def _tell(
        self,
        kind: AlertType,
        row: int,
        burst: Burst,
        sources: float,
        sureness: float,
        span: Span,
        now: int,
    ) -> Iterator[Alert]:
        memory, lineage, story = self._memory, self._lineage, self._memory.stories[row]
        strength, number = strength_of(sureness), int(story["number"])
        if kind == "emerge":
            story["grade"] = max(story["grade"], sureness)
            story["known"] |= strength == "strong"
        # Where emerge alerts are off, a story's surge is measured from its emergence all the same.
        told = story["known"] and kind == "emerge" and kind not in self._alerter.rules.types
        if self._alerter.wants(kind, strength, sources):
            name = lineage.get(number, span).id
            lineage.named.add(number)
            if kind == "emerge":
                event = lineage.emergence_id(number, strength, span)
            else:
                event = lineage.continuation_id(number, span)
            places = np.zeros(len(burst.rows), np.int64)
            report = self._report(kind, name, event, strength, [name], burst, places, sources)
            told, alert = self._consider(report, number, burst, span, now)
            if alert:
                if kind != "update":  # which must not weaken a later page by the same outlets
                    self._sources.note_alert(report.texts, now)
                yield alert
        if told and kind != "update":
            first = memory.rows[burst.rows[-1]]
            story["told"], story["base_texts"] = True, story["texts"] - len(burst.rows)
            story["base_time"], story["base_clock"] = first["time"], first["clock"]
            story["level_texts"] = story["level_span"] = 0

    def _consider(
        self, report: Report, number: int, burst: Burst, span: Span, now: int
    ) -> tuple[bool, Alert | None]:
        """As the alerter does, but with a memory of what people have heard."""
        memory, news = self._memory, self._lineage.news
        gist = burst.gist or gist_in(memory, burst.rows)
        # In a feed about one subject, one piece of news stirs several stories. Elsewhere, what is
        # like an earlier alert may yet be another event, which must page.
        is_repeat = news.was_just_told(gist, number, now, memory.parameters)
        if is_repeat and is_on_the_feeds_subject(memory, burst.rows):
            return True, None
        told, alert = self._alerter.consider(report, span, now)
        if told:
            news.note(Told(now, number, gist, report.type == "update"))
        return told, alert

    def _split(self, parent: int, branches: list[int], span: Span, now: int) -> Iterator[Alert]:
        memory, lineage, stories = self._memory, self._lineage, self._memory.stories
        if stories["number"][parent] not in lineage.stories:
            return  # nobody has heard of the parent, so its branches are simply new stories
        ranked = np.array(sorted([parent, *branches], key=lambda row: -stories["size"][row]))
        most = np.full(len(ranked), memory.parameters.sample_size)
        rows, places = latest_of_each(memory.tables, ranked, most)
        sources = min(self._count_sources(rows[places == place]) for place in (0, 1))
        needed = self._needed_in(parent)
        numbers = stories["number"][ranked].tolist()
        names = [lineage.get(number, span).id for number in numbers]
        event = lineage.split(int(stories["number"][parent]), numbers, sources / needed, span)
        about = event.sources[0], event.id, event.strength, names
        report = self._report("split", *about, burst := Burst(rows, 1.0), places, sources)
        told, alert = self._consider(report, int(stories["number"][parent]), burst, span, now)
        if told:
            stories["known"][ranked] = stories["told"][ranked] = True
        if alert:
            yield alert

    def _needed_in(self, row: int) -> float:
        """People care less for what happens within a story that was never news."""
        story = self._memory.stories[row]
        return self._needed * (1 if story["known"] else 2)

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
        burst: Burst,
        places: Array,
        sources: float,
    ) -> Report:
        memory, rows = self._memory, burst.rows
        copies = 1 + memory.rows["copies"][rows]
        portraits = Portraits(memory, self._speller, rows, places, len(topics), copies, burst.usual)
        about = kind, story, event, strength, topics, portraits.descriptions(), self._posts(rows)
        evidence = int(copies.sum()), sources, burst.rise, portraits.are_near_copies()
        return Report(*about, *evidence, burst.subject)

    def _posts(self, rows: Array) -> list[Post]:
        return [self._memory.posts[row] for row in rows.tolist()]
