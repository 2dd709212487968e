"""Stories described from some of their texts in the memory."""

import numpy as np

from topictrace_core.jit import Array
from topictrace_core.records import Subtopic
from topictrace_core.sparse import NONE, count_by_label, offsets_of
from topictrace_core.spelling import Speller
from topictrace_core.stories.memory import Memory
from topictrace_core.stories.settling import backgrounds, cluster_each
from topictrace_core.topics.describing import (
    SUBTOPIC_TERMS,
    Description,
    describe,
    describe_subtopics,
)
from topictrace_core.topics.sample import Sample

TERMS = 30
NEAR_COPIES = 0.7  # of its terms that one text shares with another, on average


class Portraits:
    """Text `rows[i]` is of story `story_of[i]`, in rising order, and stands for `copies[i]` posts.

    One that stands for none only steadies the terms of a story that has few.
    """

    def __init__(
        self,
        memory: Memory,
        speller: Speller,
        rows: Array,
        story_of: Array,
        count: int,
        copies: Array,
        usual: Array | None = None,
    ) -> None:
        self._memory, self._speller, self._count = memory, speller, count
        self._rows, self._story_of = rows, story_of
        batch, terms = memory.batch_of(rows)
        self._sample = sample = Sample(batch, copies)
        own_terms = np.empty(len(sample.keys), np.int64)
        own_terms[sample.texts.columns] = terms
        self._background = backgrounds(memory.tables, own_terms)
        if usual is not None:
            self._background = np.maximum(self._background, usual[own_terms])

    def descriptions(self, wanted: Array | None = None) -> list[Description]:
        """A story that is not in the mask of those `wanted` gets examples only."""
        story_of = self._story_of
        if wanted is not None:
            story_of = np.where(wanted[story_of], story_of, NONE)
        terms = self._sample.leading_terms(story_of, self._count, self._background, TERMS)
        return describe(self._sample, self._story_of, terms, self._speller)

    def subtopics(self) -> list[list[Subtopic]]:
        sample, shown = self._sample, self._sample.copies > 0
        offsets = offsets_of(count_by_label(self._story_of[shown], self._count))
        cluster_of = np.full(len(shown), NONE)
        cluster_of[shown], clusters = cluster_each(self._memory.tables, self._rows[shown], offsets)
        if not clusters:
            return [[] for _ in range(self._count)]
        terms = sample.leading_terms(cluster_of, clusters, self._background, SUBTOPIC_TERMS)
        stories = self._story_of, self._count
        return describe_subtopics(sample, *stories, cluster_of, terms, self._speller)

    def are_near_copies(self) -> bool:
        frequencies, others = self._sample.frequencies, len(self._rows) - 1
        return bool(frequencies @ (frequencies - 1) >= NEAR_COPIES * frequencies.sum() * others > 0)
