"""Drafts each story's record as its posts are settled, and completes them when the window ends."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import datetime

import numpy as np
import zstandard
from msgspec import Struct, field

from topictrace_core.jit import Array
from topictrace_core.output import surviving, without
from topictrace_core.packing import pack, unpack
from topictrace_core.records import Example, Quotes, Span, Subtopic, Topic
from topictrace_core.sparse import count_by_label
from topictrace_core.spelling import Speller
from topictrace_core.stories.describing import Portraits
from topictrace_core.stories.lineage import Lineage
from topictrace_core.stories.memory import Memory
from topictrace_core.stories.quoting import quote
from topictrace_core.stories.settling import latest_of_each
from topictrace_core.topics.describing import Description

STEADYING_TEXTS = 12  # a story with fewer in a window is described from its latest ones

Records = tuple[list[Topic], list[Quotes]]


class Draft(Struct, array_like=True):
    """What a story has in the open window."""

    weights: dict[int, float]  # of its terms, by key
    grade: float = 0.0
    posts: int = 0
    earlier_posts: int = 0
    quotes: list[Example] = field(default_factory=list)
    most_posts: int = -1  # in one part of the window, from which it has:
    examples: list[Example] = field(default_factory=list)
    subtopics: list[Subtopic] = field(default_factory=list)


class Drafts(Struct):
    open: dict[int, Draft] = field(default_factory=dict)  # by the story's number
    # The records of stories that have ended within the window. A firehose has thousands,
    # which go into every snapshot, so they are packed and compressed once.
    ended: list[bytes] = field(default_factory=list)


class Drafter:
    def __init__(
        self, memory: Memory, lineage: Lineage, speller: Speller, drafts: Drafts, quotes: bool
    ) -> None:
        self._memory, self._lineage, self._speller = memory, lineage, speller
        self._drafts, self._quotes = drafts, quotes

    def add(self, featured: Array, rows: Array, places: Array, span: Span) -> None:
        """Post `rows[i]` belongs to story `featured[places[i]]`."""
        memory, lineage, count = self._memory, self._lineage, len(featured)
        numbers, grades, sizes = (memory.stories[f][featured] for f in ("number", "grade", "texts"))
        stories = [lineage.get(number, span) for number in numbers.tolist()]
        before = np.array([story.described for story in stories])
        stale = abs(sizes - before) >= np.minimum(before, STEADYING_TEXTS) / 3
        portraits = self._portraits(featured, stale, rows, places)
        is_earlier = memory.rows["time"][rows] < span.starts_at
        posts, earlier = (
            count_by_label(places[~is_earlier], count),
            count_by_label(places[is_earlier], count),
        )
        columns = (column.tolist() for column in (numbers, grades, sizes, posts, earlier))
        described = portraits.descriptions(stale), portraits.subtopics()
        for story, each, subtopics, number, grade, size, own, late in zip(
            stories, *described, *columns, strict=True
        ):
            story.retell(each, size)
            draft = self._drafts.open.setdefault(number, Draft(story.terms))
            draft.weights, draft.grade = each.weights or draft.weights, grade
            draft.posts, draft.earlier_posts = draft.posts + own, draft.earlier_posts + late
            if own + late > draft.most_posts:
                draft.most_posts = own + late
                draft.examples, draft.subtopics = each.examples, subtopics

        if self._quotes:
            self._quote(featured, rows, places)

    def _quote(self, featured: Array, rows: Array, places: Array) -> None:
        memory = self._memory
        numbers, sizes, is_news = (
            memory.stories[column][featured].tolist() for column in ("number", "texts", "known")
        )
        least = memory.parameters.min_sources * max(1, least_texts(memory))
        copies: dict[int, dict[int, int]] = defaultdict(lambda: defaultdict(int))
        columns = rows.tolist(), memory.rows["original"][rows].tolist(), places.tolist()
        for row, original, place in zip(*columns, strict=True):
            if sizes[place] >= least or is_news[place]:  # a small one is left with its examples
                copies[place][original] += row != original
        for place, own in copies.items():
            self._drafts.open[numbers[place]].quotes += quote(memory.posts, own, sizes[place])

    def end(self, numbers: Iterable[int], span: Span) -> None:
        """These stories will take no more posts."""
        self._drafts.ended.append(zstandard.compress(pack(self._records(numbers, span))))

    def close(self, span: Span, deleted: list[str]) -> Records:
        topics, quotes = self._records([*self._drafts.open], span)
        if self._drafts.ended:  # which has an entry for each earlier part
            for packed in self._drafts.ended:
                more = unpack(zstandard.decompress(packed), tuple[list[Topic], list[Quotes]])
                topics += more[0]
                quotes += more[1]
            self._drafts.ended.clear()
            if gone := set(deleted):  # perhaps in a later part than the one that quoted them
                topics = [without(topic, gone) for topic in topics]
                for each in quotes:
                    each.posts = surviving(each.posts, gone)
        return topics, quotes

    def _records(self, numbers: Iterable[int], span: Span) -> Records:
        drafts = {number: self._drafts.open.pop(number) for number in sorted(numbers)}
        self._lineage.feature([(n, each.weights, each.grade) for n, each in drafts.items()], span)
        topics, quotes = [], []
        for number, draft in drafts.items():
            story = self._lineage.stories[number]
            shown = story.retell(Description("", [], {}, draft.examples), 0)
            about = draft.posts, draft.subtopics, story.since, story.parents, draft.earlier_posts
            topics.append(topic := shown.record(span, story.id, *about))
            if draft.quotes:
                posts = _once_each(draft.quotes) if self._drafts.ended else draft.quotes
                quotes.append(Quotes(topic.id, span.start, span.end, story.id, posts, span.group))
        return topics, quotes

    def _portraits(self, featured: Array, stale: Array, rows: Array, places: Array) -> Portraits:
        """From each story's posts, and from its latest texts if it needs new terms and has few."""
        memory, count = self._memory, len(featured)
        lacking = stale & (count_by_label(places, count) < STEADYING_TEXTS)
        more, more_places = latest_of_each(memory.tables, featured, lacking * STEADYING_TEXTS)
        texts, last = memory.rows["original"][rows], len(memory.posts)
        # Sorted by these keys, each story's texts are together, the newest first.
        keys = np.concatenate((places * last - texts, more_places * last - more)) + last - 1
        keys, of_key = np.unique(keys, return_inverse=True)
        copies = np.bincount(of_key[: len(texts)], minlength=len(keys))
        texts, places = last - 1 - keys % last, keys // last
        return Portraits(memory, self._speller, texts, places, count, copies)


def least_texts(memory: Memory) -> float:
    """The size from which a story is written, which grows with the feed's rate.

    Below 90 posts a second, every story has it from birth. A firehose has a hundred new stories of
    three texts each second, which nobody could read.
    """
    return float(memory.feed["scale"] ** 3 / memory.parameters.min_texts**2)


def _once_each(quotes: list[Example]) -> list[Example]:
    """A text whose copies came in several parts of the window was quoted in each."""
    once: dict[tuple[str, str], Example] = {}
    for each in quotes:
        if (first := once.setdefault((each.id, each.text), each)) is not each:
            first.copies += each.copies
    return sorted(once.values(), key=lambda each: datetime.fromisoformat(each.created_at))
