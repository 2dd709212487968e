"""Drives the story model, and makes each window's records from it."""

import math

import numpy as np
from msgspec import Struct, field
from msgspec.structs import replace

from topictrace_core.alerts import Alerter
from topictrace_core.batch import Batch, TermKind, by_kind
from topictrace_core.graph.npmi import graph_kinds
from topictrace_core.jit import Array
from topictrace_core.records import Alert, Event, Span, Topic
from topictrace_core.settings import STEP, AlertRules, Method, milliseconds
from topictrace_core.sparse import NONE, tally
from topictrace_core.spelling import Speller
from topictrace_core.stories.describing import Portraits
from topictrace_core.stories.following import follow
from topictrace_core.stories.lineage import Lineage
from topictrace_core.stories.memory import Memory, SavedMemory
from topictrace_core.stories.parameters import Parameters, UserSettings
from topictrace_core.stories.reporting import Reporter
from topictrace_core.stories.settling import latest_of_each, settle
from topictrace_core.stories.sources import Sources
from topictrace_core.topics.describing import Description
from topictrace_core.topics.window import Found, Settled
from topictrace_core.transitions.fuzzy import LIMITS, STRONG

DEFAULTS = Parameters()
STEADYING_TEXTS = 12  # a story with fewer in a window is described from its latest ones


class Stories(Struct, tag=True):
    memory: SavedMemory | None = None
    lineage: Lineage = field(default_factory=Lineage)
    sources: Sources = field(default_factory=Sources)
    speller: Speller = field(default_factory=Speller)
    expired: int = 0  # the posts before this row all have their assignments


class StoryTracker:
    def __init__(
        self, window: int, method: Method, alerter: Alerter, saved: Stories | None, batch: Batch
    ) -> None:
        self._window, self._state = window, saved or Stories()
        state, (parameters, chosen) = self._state, parameters_for(window, method, alerter.rules)
        self._memory, state.memory = Memory(parameters, chosen, state.memory), None
        self._memory.posts += batch.posts
        self._lineage = state.lineage
        self._reporter = Reporter(
            self._memory, state.lineage, state.sources, state.speller, alerter
        )
        self._kind_weights = by_kind(
            {
                TermKind.NAME: 1.0,
                TermKind.HASHTAG: parameters.hashtag_weight,
                TermKind.NOUN | TermKind.PART: parameters.noun_weight,
                TermKind.WORD | TermKind.MENTION: parameters.word_weight,
            }
        )

    def save(self, batch: Batch) -> Stories:
        memory = self._memory.save()
        memory.posts = memory.posts[: len(memory.posts) - len(batch)]
        return replace(self._state, memory=memory)

    def inherit(self, others: list["StoryTracker"]) -> None:
        elder = max((other._memory for other in others), key=lambda memory: memory.feed["texts"])
        self._memory.inherit_background(elder)

    def add(self, batch: Batch, deleted: list[str], span: Span) -> list[Alert]:
        memory, feed, alerts = self._memory, self._memory.feed, list[Alert]()
        memory.append(batch)
        for post in deleted:
            memory.delete(post)
        while feed["next"] < feed["posts"]:
            follow(memory.tables, self._kind_weights)
            end = min((int(feed["time"]) // STEP + 1) * STEP, (span.number + 1) * self._window)
            step_is_done = feed["next"] == feed["posts"] or memory.posts[feed["next"]].time >= end
            if step_is_done and feed["reporting"]:
                alerts += self._reporter.alerts(span, end)
            if feed["next"] < feed["posts"]:
                memory.make_room()
        return alerts

    def close(self, batch: Batch, deleted: list[str], span: Span) -> Found:
        memory, feed, state = self._memory, self._memory.feed, self._state
        heirs = self._merge(span)
        expiring = max(state.expired, int(feed["oldest"]))
        rows, stories = settle(memory.tables, heirs, state.expired, expiring)
        state.expired, first = expiring, len(memory.posts) - len(batch)
        named = memory.stories["number"].searchsorted(sorted(self._lineage.named))
        featured = np.unique(np.concatenate((stories[stories != NONE], named)))
        places = np.where(stories == NONE, NONE, featured.searchsorted(stories))
        topics, events = self._records(featured, rows, places, first, span)

        names = np.array([*(topic.topic for topic in topics), None], object)[places]
        topic_of = np.full(len(batch), None, object)
        topic_of[rows[rows >= first] - first] = names[rows >= first]
        settled = [memory.posts[row] for row in rows.tolist()], names.tolist()
        graph, feed["nodes"], feed["edges"] = (int(feed["nodes"]), int(feed["edges"])), 0, 0
        for number in memory.stories["number"][featured[memory.stories["host"][featured] != NONE]]:
            del self._lineage.stories[number], self._lineage.previous[number]
        if memory.is_cluttered():
            self._sweep()
        return Found(topics, events, [], topic_of.tolist(), settled, *graph)

    def flush(self) -> Settled:
        memory, state = self._memory, self._state
        heirs = np.full(len(memory.stories), NONE)
        rows, _ = settle(memory.tables, heirs, state.expired, len(memory.posts))
        state.expired = len(memory.posts)
        return [memory.posts[row] for row in rows.tolist()], [None] * len(rows)

    def _merge(self, span: Span) -> Array:
        """Note the window's merges, and give the story that each story's posts are written under.

        That is its host, unless an alert or an event of this window names the story itself.
        """
        lineage, stories = self._lineage, self._memory.stories
        numbers, hosts = stories["number"], stories["host"]
        heirs, guests = np.arange(len(hosts)), (hosts != NONE).nonzero()[0]
        heirs[guests] = hosts[guests]
        while (heirs[heirs] != heirs).any():
            heirs = heirs[heirs]
        for guest, number in zip(guests.tolist(), numbers[guests].tolist(), strict=True):
            if number in lineage.stories:
                lineage.merge(number, int(numbers[heirs[guest]]), span)
                if number in lineage.named:
                    heirs[guest] = guest
                else:
                    lineage.stories.pop(number, None)
        return heirs

    def _records(
        self, featured: Array, rows: Array, places: Array, first: int, span: Span
    ) -> tuple[list[Topic], list[Event]]:
        """`places` says which of the `featured` stories each of the posts in `rows` belongs to."""
        memory, lineage, count = self._memory, self._lineage, len(featured)
        if not count:
            return [], lineage.close([], span)
        numbers, grades, sizes = (memory.stories[f][featured] for f in ("number", "grade", "texts"))
        stories = [lineage.get(number, span) for number in numbers.tolist()]
        before = np.array([story.described for story in stories])
        stale = abs(sizes - before) >= np.minimum(before, STEADYING_TEXTS) / 3
        portraits = self._portraits(featured, stale, rows[places != NONE], places[places != NONE])
        posts, earlier = tally(places[rows >= first], count), tally(places[rows < first], count)
        described = portraits.descriptions(stale)
        weights = (
            each.weights or story.terms for each, story in zip(described, stories, strict=True)
        )
        events = lineage.close(
            [*zip(numbers.tolist(), weights, grades.tolist(), strict=True)], span
        )

        topics = []
        columns = posts.tolist(), portraits.subtopics(), earlier.tolist(), sizes.tolist()
        for story, each, own, subtopics, late, size in zip(
            stories, described, *columns, strict=True
        ):
            if each.terms:
                story.words, story.described = each.terms, size
                # A label holds still while its terms do, whatever their order.
                if {*each.label.split(", ")} != {*story.label.split(", ")}:
                    story.label = each.label
            shown = Description(story.label, story.words, story.terms, each.examples)
            topics.append(
                shown.record(span, story.id, own, subtopics, story.since, story.parents, late)
            )
        return topics, events

    def _portraits(self, featured: Array, stale: Array, rows: Array, places: Array) -> Portraits:
        """From each story's posts, and from its latest texts if it needs new terms and has few."""
        memory, count = self._memory, len(featured)
        lacking = stale & (tally(places, count) < STEADYING_TEXTS)
        more, more_places = latest_of_each(memory.tables, featured, lacking * STEADYING_TEXTS)
        texts, last = memory.rows["original"][rows], len(memory.posts)
        # Sorted by these keys, each story's texts are together, the newest first.
        keys = np.concatenate((places * last - texts, more_places * last - more)) + last - 1
        keys, of_key = np.unique(keys, return_inverse=True)
        copies = np.bincount(of_key[: len(texts)], minlength=len(keys))
        texts, places = last - 1 - keys % last, keys // last
        return Portraits(memory, self._state.speller, texts, places, count, copies)

    def _sweep(self) -> None:
        memory, lineage = self._memory, self._lineage
        self._state.expired -= int(memory.feed["oldest"])
        memory.sweep()
        alive = memory.stories["number"].tolist()
        lineage.stories = {n: lineage.stories[n] for n in alive if n in lineage.stories}
        self._state.sources.forget(memory.feed["time"] - memory.horizon)


def parameters_for(
    window: int, method: Method, rules: AlertRules
) -> tuple[Parameters, UserSettings]:
    """The resolution scales how much of a story a text or another story must have."""
    parameters = DEFAULTS._replace(
        absence=DEFAULTS.absence * method.resolution,
        same_story=DEFAULTS.same_story * method.resolution,
        related_story=DEFAULTS.related_story * method.resolution,
    )
    least_x = {"weak": 0, "medium": sum(LIMITS[:2]) / 2, "strong": STRONG}[rules.min_strength]
    return parameters, UserSettings(
        milliseconds(method.horizon, window),
        graph_kinds(method),
        method.min_pair_posts,
        method.min_pair_significance,
        method.count_exponent,
        math.log(1 - least_x, 1 - STRONG),
        rules.min_posts,
    )
