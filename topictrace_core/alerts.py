"""The user's rules for what a person hears of. What is news at all is the method's business."""

from collections.abc import Set
from typing import NamedTuple

from msgspec import Struct, field

from topictrace_core.posts import Post, iso_time
from topictrace_core.records import Alert, AlertType, Span, Strength, record_id
from topictrace_core.settings import AlertRules, Lapse, milliseconds
from topictrace_core.terms import keys_of
from topictrace_core.topics.describing import Description, in_turn
from topictrace_core.transitions.fuzzy import STRENGTHS

NAMED_BRANCHES, TERMS = 3, 20


class Report(NamedTuple):
    """Something that has happened to a story."""

    type: AlertType
    story: str
    event: str
    strength: Strength
    topics: list[str]  # the story, or its branches with the largest first
    described: list[Description]  # one for each
    texts: list[Post]  # without copies
    posts: int
    sources: float  # independent ones; of a split, those of the lesser of its two main branches
    rise: float
    near_copies: bool = False
    subject: Set[int] = frozenset()  # of an update: its story's terms, to watch and mute it by


class AlertLog(Struct):
    started: int | None = None  # the time of the first post
    windows: int = 0  # with posts, so far
    latest: dict[str, dict[AlertType, int]] = field(default_factory=dict)  # times, by story


class Alerter:
    def __init__(self, rules: AlertRules, window: int, warm_up: Lapse, log: AlertLog) -> None:
        """`warm_up` applies unless the rules have their own."""
        self.rules, self.log = rules, log
        self._warm_up = warm_up if rules.warm_up is None else rules.warm_up
        self._cooldown = milliseconds(rules.cooldown, window)
        self._watched, self._muted = _phrases(rules.watch), _phrases(rules.mute)

    def note_window(self, end: int) -> None:
        """Count a window that had posts."""
        self.log.windows += 1
        latest = self.log.latest.items()
        self.log.latest = {k: own for k, own in latest if end - max(own.values()) <= self._cooldown}

    def wants(self, kind: AlertType, strength: Strength, sources: float) -> bool:
        """The rules that need no description of the story."""
        strong_enough = STRENGTHS.index(strength) >= STRENGTHS.index(self.rules.min_strength)
        return kind in self.rules.types and strong_enough and sources >= self.rules.min_posts

    def consider(self, report: Report, span: Span, now: int) -> tuple[bool, Alert | None]:
        """Whether the report passes the rules, and its alert. In the warm-up it passes unheard."""
        latest = self.log.latest.get(report.story, {}).get(report.type)
        terms = {term for each in report.described for term in each.weights}.union(report.subject)
        # Each update is other news, and the method spaces them itself.
        rested = report.type == "update" or latest is None or now - latest > self._cooldown
        passes = (
            self.wants(report.type, report.strength, report.sources)
            and rested
            and (not self._watched or any(phrase <= terms for phrase in self._watched))
            and not any(phrase <= terms for phrase in self._muted)
        )
        if not (passes and self._is_warm(now)):
            return passes, None
        self.log.latest.setdefault(report.story, {})[report.type] = now
        return True, _alert(report, span, iso_time(now))

    def _is_warm(self, now: int) -> bool:
        if isinstance(self._warm_up, int):
            return self.log.windows >= self._warm_up
        return now - (self.log.started or 0) > milliseconds(self._warm_up, 0)


def _phrases(written: tuple[str, ...]) -> list[set[int]]:
    """The sets of keys that a topic can match: an entry as one term, or all of its words."""
    entries = (entry for entry in written if entry.strip())
    return [set(keys_of(words).tolist()) for entry in entries for words in ([entry], entry.split())]


def _alert(report: Report, span: Span, raised_at: str) -> Alert:
    named = report.described[:NAMED_BRANCHES]
    first = named[0]
    headline = first.candidates.headline(first.terms, first.weights, first.held, thorough=True)
    return Alert(
        id=record_id(raised_at, report.type, report.event),
        window_start=span.start,
        window_end=span.end,
        type=report.type,
        event=report.event,
        topics=report.topics,
        label=" / ".join(each.label for each in named),
        terms=[*dict.fromkeys(in_turn([each.terms for each in named]))][:TERMS],
        strength=report.strength,
        posts=report.posts,
        distinct_posts=len(report.texts),
        rise=round(report.rise, 1),
        examples=in_turn([each.examples for each in named]),
        authors=len({post.author for post in report.texts} - {""}) or None,
        group=span.group,
        raised_at=raised_at,
        near_copies=report.near_copies,
        headline=headline.text,
        headline_from=[*headline.removed_with],
    )
