"""Migrates a tracer's snapshot from format 1 of the state, in which stories went by windows."""

from typing import Any

import numpy as np
from msgspec import Struct, field
from msgspec.structs import replace

from topictrace_core.alerts import AlertLog
from topictrace_core.batch import Batch, TermKind
from topictrace_core.jit import Array
from topictrace_core.packing import unpack
from topictrace_core.posts import PostKind
from topictrace_core.records import AlertType
from topictrace_core.settings import AlertRules, Method
from topictrace_core.sparse import NONE
from topictrace_core.spelling import Speller
from topictrace_core.stories import tracker
from topictrace_core.stories.lineage import Lineage, WrittenStory
from topictrace_core.stories.memory import Memory
from topictrace_core.stories.profiles import index
from topictrace_core.topics.clusters import SavedClusters
from topictrace_core.transitions.fuzzy import STRONG, grade

_FADE = 0.98  # of the history, in each window with posts
_KIND_WEIGHTS = 0.3, 0.5, 0.7, 0.85, 1.0  # of parts, other words, nouns, hashtags and names


class _Story(Struct, array_like=True):
    id: str
    since: str
    parents: list[str]
    first: int  # window numbers
    last: int
    texts: int  # in its last window
    total: int
    voices: float
    peak: float
    youth: float
    split_from: str
    terms: dict[int, float]
    habits: Any
    news: float | None  # the highest x with which it had emerged


class _Profiles(Struct):
    stories: list[_Story]
    offsets: Array
    keys: Array
    counts: Array
    sizes: Array


class _Stories(Struct, tag="Stories"):
    memory: _Profiles


class _History(Struct):
    keys: Array
    table: Array  # a term's texts are in column 0, its weights in 4, and their number in 5
    totals: tuple[float, float, float]
    unswept: int


class _Describer(Struct):
    speller: Speller
    labels: dict[str, list[str]]


class _Watch(Struct, array_like=True):
    first: int
    last: int
    level: float
    rest: int
    alerted: dict[AlertType, int]  # window numbers
    emerged: Any  # its emerge event, if that was still waiting for the alert rules


class _Log(Struct):
    windows: int
    watches: dict[str, _Watch] = field(default_factory=dict)


class _Saved(Struct):
    follower: _Stories | SavedClusters
    past: _History
    describer: _Describer
    log: _Log


class _Open(Struct):
    start: int | None
    deleted: list[str]


def is_snapshot(snapshot: bytes) -> bool:
    return snapshot[0] == 0x93  # a MessagePack array of three, where later formats have a map


def migrate(snapshot: bytes, window: int, method: Method, rules: AlertRules) -> dict[str, Any]:
    """The fields of today's snapshot. The open window's posts are yet to be weighed."""
    opened, batch, old = unpack(snapshot, tuple[_Open, Batch, _Saved])
    latest = {
        story: {kind: (number + 1) * window for kind, number in watch.alerted.items()}
        for story, watch in old.log.watches.items()
        if watch.alerted
    }
    follower: tracker.SavedStories | SavedClusters
    if isinstance(old.follower, SavedClusters):
        follower = old.follower
    else:
        memory = Memory(*tracker.parameters_for(window, method, rules))
        _restore_background(memory, old, window, opened.start)
        lineage = _restore_stories(memory, old.follower.memory, old, window, opened.start)
        follower = tracker.SavedStories(memory.save(), lineage, speller=old.describer.speller)
    log = AlertLog(0 if old.log.windows else None, old.log.windows, latest)
    return {
        "start": opened.start,
        "deleted": sorted({*opened.deleted} - {post.id for post in batch.posts}),
        "unweighed": _with_notices(batch, {*opened.deleted}),
        "follower": follower,
        "log": log,
    }


def _with_notices(batch: Batch, deleted: set[str]) -> Batch:
    """Each deleted post is followed by its notice again."""
    repeats = np.array([1 + (post.id in deleted) for post in batch.posts], np.int64)
    batch = batch.take(np.arange(len(batch)).repeat(repeats))
    for row in (repeats.cumsum() - 1)[repeats > 1].tolist():
        batch.posts[row] = replace(batch.posts[row], kind=PostKind.DELETION)
    return batch


def _restore_background(memory: Memory, old: _Saved, window: int, start: int | None) -> None:
    feed, parameters, table = memory.feed, memory.parameters, old.past.table
    lasts = [watch.last for watch in old.log.watches.values()]
    feed["time"] = feed["faded"] = start if start is not None else max(lasts, default=0) * window
    feed["texts"] = feed["languages"][0] = old.past.totals[0]
    feed["clock"] = round(old.past.totals[0])
    feed["span"] = window * (1 - _FADE**old.log.windows) / (1 - _FADE)
    memory.add_terms(old.past.keys)
    terms, frequencies = memory.tables.terms[: len(table)], table[:, 0] * _FADE**old.past.unswept
    words, nouns = parameters.word_weight, parameters.noun_weight
    weights = nouns, words, nouns, parameters.hashtag_weight, 1.0
    kind = np.interp(table[:, 4] / np.maximum(table[:, 5], 1e-9), _KIND_WEIGHTS, weights)
    terms["frequency"] = terms["language_share"] = frequencies
    terms["weight"], terms["kinds"] = frequencies * kind, TermKind.WORD


def _restore_stories(
    memory: Memory, profiles: _Profiles, old: _Saved, window: int, start: int | None
) -> Lineage:
    feed, lineage, width = memory.feed, Lineage(), memory.parameters.sample_size
    per_window = feed["texts"] * window / max(feed["span"], 1)
    windows = memory.parameters.share_half_life / window
    feed["recent"] = min(feed["texts"], per_window * windows, memory.parameters.recent_texts)
    terms = memory.vocabulary.find(profiles.keys)
    memory.make_room(stories=len(profiles.stories))
    feed["stories"] = feed["births"] = len(profiles.stories)
    for number, story in enumerate(profiles.stories):
        own = slice(*profiles.offsets[number : number + 2])
        seen = terms[own] != NONE
        kept, counts = terms[own][seen][:width], profiles.counts[own][seen][:width]
        entries = memory.tables.entries[number * width :][: len(kept)]
        entries["term"], entries["count"] = kept, counts

        row, watch = memory.tables.stories[number], old.log.watches.get(story.id)
        row["number"], row["entries"], row["size"] = number, len(kept), profiles.sizes[number]
        row["latest"] = row["host"] = row["parent"] = row["relative"] = NONE
        row["time"], row["clock"] = (story.last + 1) * window, feed["clock"]
        row["texts"] = row["searched"] = row["examined"] = row["weighed"] = story.total
        row["recent"] = feed["recent"] * min(1, story.texts / max(per_window, 1))
        row["age"] = (row["time"] - feed["time"]) / memory.parameters.share_half_life
        row["known"] = (story.news or 0) >= STRONG or bool(watch and watch.alerted)
        row["told"] = row["known"] and not (watch and watch.emerged)
        # Its next surge is measured against its last window.
        row["base_time"], row["base_clock"] = story.last * window, feed["clock"] - per_window
        row["base_texts"] = story.total - story.texts
        index(memory.tables, number)

        label = ", ".join(old.describer.labels.get(story.id, ()))
        strength = grade("emerge", story.news or 0.0)[1]
        spelled = old.describer.speller.known
        weights = {key: weight for key, weight in story.terms.items() if key in spelled}
        words = [spelled[key][0] for key in weights]
        about = story.id, story.since, story.parents, label, words, weights
        lineage.stories[number] = WrittenStory(*about, _origin(story, watch), strength)
        if start is not None and story.last == start // window - 1:
            lineage.previous[number] = story.id
    return lineage


def _origin(story: _Story, watch: _Watch | None) -> str:
    """Only an alert that is still to come needs the true id of an emerge event."""
    return str(watch.emerged[1]["id"]) if watch and watch.emerged else story.id
