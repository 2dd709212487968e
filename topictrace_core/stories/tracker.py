"""Drives the story model, and makes each window's records from it."""

import math

import numpy as np
from msgspec import Struct, field
from msgspec.structs import replace

from topictrace_core.alerts import Alerter
from topictrace_core.batch import Batch, TermKind, by_kind
from topictrace_core.graph.npmi import graph_kinds
from topictrace_core.history import StreamHistory
from topictrace_core.jit import Array
from topictrace_core.records import Alert, Span
from topictrace_core.settings import STEP, AlertRules, Method, milliseconds
from topictrace_core.sparse import NONE
from topictrace_core.spelling import Speller
from topictrace_core.stories.drafting import Drafter, Drafts, least_texts
from topictrace_core.stories.following import follow
from topictrace_core.stories.lineage import Lineage
from topictrace_core.stories.memory import Memory, SavedMemory
from topictrace_core.stories.parameters import Parameters, UserSettings
from topictrace_core.stories.reporting import Reporter
from topictrace_core.stories.settling import settle
from topictrace_core.stories.sources import Sources
from topictrace_core.topics.window import Findings, Settled
from topictrace_core.transitions.fuzzy import LIMITS, STRONG

DEFAULTS = Parameters()


class SavedStories(Struct, tag=True):
    memory: SavedMemory | None = None
    lineage: Lineage = field(default_factory=Lineage)
    sources: Sources = field(default_factory=Sources)
    speller: Speller = field(default_factory=Speller)
    expired: int = 0  # the posts before this row all have their assignments
    drafts: Drafts = field(default_factory=Drafts)


class StoryTracker:
    def __init__(
        self,
        window: int,
        method: Method,
        alerter: Alerter,
        saved: SavedStories | None,
        batch: Batch,
        quotes: bool = False,
    ) -> None:
        self._state = state = saved or SavedStories()
        parameters, chosen = parameters_for(window, method, alerter.rules)
        self.part_size = parameters.pool_size // 3  # posts, at which a window's part is settled
        self._memory, state.memory = Memory(parameters, chosen, state.memory), None
        self._memory.restore(batch.posts)
        self._lineage = state.lineage
        self._reporter = Reporter(
            self._memory, state.lineage, state.sources, state.speller, alerter
        )
        self._drafter = Drafter(self._memory, state.lineage, state.speller, state.drafts, quotes)
        self._kind_weights = by_kind(
            {
                TermKind.NAME: 1.0,
                TermKind.HASHTAG: parameters.hashtag_weight,
                TermKind.NOUN | TermKind.PART: parameters.noun_weight,
                TermKind.WORD | TermKind.MENTION: parameters.word_weight,
            }
        )

    def save(self, batch: Batch) -> SavedStories:
        memory = self._memory.save()
        memory.posts = memory.posts[: len(memory.posts) - len(batch)]
        return replace(self._state, memory=memory)

    def inherit(self, history: StreamHistory) -> None:
        self._memory.inherit_background(history, self._kind_weights)

    def add(self, batch: Batch, deleted: list[str], span: Span) -> list[Alert]:
        memory, feed, alerts = self._memory, self._memory.feed, list[Alert]()
        memory.append(batch)
        self._lineage.withdraw(deleted)
        for post in deleted:
            memory.delete(post)
        while feed["next"] < feed["posts"]:
            follow(memory.tables, self._kind_weights)
            end = min((int(feed["time"]) // STEP + 1) * STEP, span.ends_at)
            step_is_done = feed["next"] == feed["posts"] or memory.posts[feed["next"]].time >= end
            if step_is_done and feed["reporting"]:
                alerts += self._reporter.alerts(span, end)
            if feed["next"] < feed["posts"]:
                memory.make_room()
        return alerts

    def part(self, batch: Batch, span: Span) -> Findings:
        """Settle the posts so far, and forget all that the window's records will not need."""
        memory, lineage = self._memory, self._lineage
        found, guests = self._settle(batch, span)
        drafted = self._state.drafts.open.keys()
        lineage.named |= drafted  # their ids are in assignments now
        self._sweep()
        ended = drafted - set(memory.stories["number"].tolist())
        self._drafter.end(ended, span)
        lineage.named -= ended
        for number in ended & set(guests):  # a story that has merged does not disappear too
            del lineage.present[number]
            lineage.previous.pop(number, None)
        self._forget_stories()
        return found

    def close(self, batch: Batch, deleted: list[str], span: Span) -> Findings:
        memory, lineage = self._memory, self._lineage
        found, guests = self._settle(batch, span)
        topics, quotes = self._drafter.close(span, deleted)
        events = lineage.close([], span)
        memory.feed["nodes"] = memory.feed["edges"] = 0
        for number in guests:
            del lineage.stories[number], lineage.previous[number]
        if memory.is_cluttered():
            self._sweep()
            self._forget_stories()
        return found._replace(topics=topics, events=events, quotes=quotes)

    def _settle(self, batch: Batch, span: Span) -> tuple[Findings, list[int]]:
        """The posts whose stories are now final, and the numbers of those that merged away."""
        memory, feed, state = self._memory, self._memory.feed, self._state
        heirs = self._merge(span)
        if (least := least_texts(memory)) > memory.parameters.min_texts:
            is_heard_of = np.isin(memory.stories["number"], [*self._lineage.stories])
            matters = is_heard_of | (memory.stories["texts"] >= least)
            heirs[~matters[heirs]] = NONE
        expiring = max(state.expired, int(feed["oldest"]))
        rows, stories = settle(memory.tables, heirs, state.expired, expiring)
        state.expired, first, taken = expiring, len(memory.posts) - len(batch), stories != NONE
        named = memory.stories["number"].searchsorted(sorted(self._lineage.named))
        featured = np.unique(np.concatenate((stories[taken], named)))
        places = np.where(taken, featured.searchsorted(stories), NONE)
        if len(featured):
            self._drafter.add(featured, rows[taken], places[taken], span)

        numbers = memory.stories["number"][featured]
        ids = (self._lineage.stories[number].id for number in numbers.tolist())
        names = np.array([*ids, None], object)[places]
        topic_of = np.full(len(batch), None, object)
        topic_of[rows[rows >= first] - first] = names[rows >= first]
        settled = [memory.posts[row] for row in rows.tolist()], names.tolist()
        found = Findings(
            [], [], [], topic_of.tolist(), settled, int(feed["nodes"]), int(feed["edges"])
        )
        return found, numbers[memory.stories["host"][featured] != NONE].tolist()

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

    def _sweep(self) -> None:
        memory = self._memory
        self._state.expired -= int(memory.feed["oldest"])
        memory.sweep()
        self._state.sources.forget(memory.feed["time"] - memory.horizon)

    def _forget_stories(self) -> None:
        lineage, alive = self._lineage, self._memory.stories["number"].tolist()
        lineage.stories = {n: lineage.stories[n] for n in alive if n in lineage.stories}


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
