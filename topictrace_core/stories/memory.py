"""Owns the model's tables: takes posts in, makes room, and forgets so that it stays bounded."""

from typing import Any

import numpy as np
from msgspec import Struct

from topictrace_core.batch import Batch
from topictrace_core.history import StreamHistory
from topictrace_core.jit import Array, kernel
from topictrace_core.key_index import KeyIndex
from topictrace_core.posts import Post
from topictrace_core.sparse import NONE, offsets_of
from topictrace_core.stories import tables as t
from topictrace_core.stories.following import SPARE_STORIES
from topictrace_core.stories.parameters import Parameters, UserSettings
from topictrace_core.stories.profiles import unindex

MAX_TERMS = 150_000  # in the background, besides those that posts and profiles still use
_PARAMETERS = np.dtype([*(Parameters.__annotations__ | UserSettings.__annotations__).items()])
_DTYPES: tuple[Any, ...] = t.FEED, t.TERM, t.POST, t.USE, t.STORY, t.ENTRY, np.int64


class SavedMemory(Struct):
    tables: list[Array]  # as bytes
    terms: Array  # keys
    wordings: Array
    posts: list[Post]


class Memory:
    def __init__(
        self, parameters: Parameters, chosen: UserSettings, saved: SavedMemory | None = None
    ) -> None:
        self.parameters, self.horizon = parameters, chosen.horizon
        self.vocabulary, self._wordings = KeyIndex(), KeyIndex()
        self.posts: list[Post] = []  # one for each row of the table
        self._rows_of: dict[str, list[int]] = {}  # by a notice's id. Filled only when one comes.
        self._listed = 0
        feed, *arrays = np.zeros(1, t.FEED), *(np.zeros(0, dtype) for dtype in _DTYPES[1:])
        if saved:
            pairs = zip(saved.tables, _DTYPES, strict=True)
            feed, *arrays = (data.copy().view(dtype) for data, dtype in pairs)
            self.vocabulary.add(saved.terms)
            self._wordings.add(saved.wordings)
            self.posts = saved.posts
        self.feed, settings = feed[0], np.array([(*parameters, *chosen)], _PARAMETERS)[0]
        scratch = np.empty(0, np.int64), np.empty(0, np.float32)
        self.tables = t.Tables._make((settings, self.feed, *arrays, *scratch))

    def save(self) -> SavedMemory:
        arrays = *self._in_use(), self.tables.originals[: len(self._wordings)]
        tables = [np.frombuffer(each, np.uint8) for each in (self.feed.tobytes(), *arrays)]
        return SavedMemory(tables, self.vocabulary.keys, self._wordings.keys, self.posts)

    def restore(self, posts: list[Post]) -> None:
        """Take back the latest posts, which a snapshot held elsewhere, and as they had come."""
        deleted = self.rows["deleted"][len(self.posts) :].tolist()
        self.posts += (_blank(p) if gone else p for p, gone in zip(posts, deleted, strict=True))

    @property
    def rows(self) -> Array:
        """The table of posts."""
        return self.tables.posts[: self.feed["posts"]]

    @property
    def stories(self) -> Array:
        return self.tables.stories[: self.feed["stories"]]

    def append(self, batch: Batch) -> None:
        wordings = self._wordings.add(batch.wordings)
        terms = self.add_terms(batch.keys, len(batch))
        times = np.array([post.time for post in batch.posts], np.int64)
        columns = batch.offsets, terms, batch.kinds, batch.spans
        _append(self.tables, times, wordings, batch.languages, *columns)
        self.posts += batch.posts

    def add_terms(self, keys: Array, posts: int = 0) -> Array:
        """Their rows, and room for that many posts which use them."""
        known, rows = len(self.vocabulary), self.vocabulary.add(keys)
        self.feed["terms"] = len(self.vocabulary)
        self.make_room(posts, len(keys) if posts else 0)
        # Only now, since spare rows take no memory until they are written to.
        new = self.tables.terms[known : len(self.vocabulary)]
        new["stories"] = new["waiting"] = NONE
        return rows

    def make_room(self, posts: int = 0, uses: int = 0, stories: int = 0) -> None:
        feed, old, width = self.feed, self.tables, self.parameters.sample_size
        stories += feed["stories"] + 2 * SPARE_STORIES
        posts, uses = posts + feed["posts"], uses + feed["uses"]
        self.tables = old._replace(
            terms=_grown(old.terms, feed["terms"]),
            posts=_grown(old.posts, posts),
            uses=_grown(old.uses, uses),
            stories=(grown := _grown(old.stories, stories)),
            entries=_grown(old.entries, len(grown) * width, exactly=True),
            originals=_grown(old.originals, len(self._wordings), NONE),
            found=_grown(old.found, 1 + max(feed["terms"], posts, len(grown))),
            gains=_grown(old.gains, max(posts, len(grown))),
        )

    def inherit_background(self, history: StreamHistory, kind_weights: Array) -> None:
        """Start from the whole stream's latest texts, as a sample of the time that it has run."""
        feed, latest = self.feed, history.latest
        texts = latest.take(np.unique(latest.wordings, return_index=True)[1])
        used, feed["texts"] = self.add_terms(texts.keys), len(texts)
        feed["languages"] = np.bincount(texts.languages, minlength=len(feed["languages"]))
        feed["time"] = feed["faded"] = history.time
        feed["span"] = min(history.time - (history.started or 0), self.horizon)
        terms = self.tables.terms[: feed["terms"]]
        shares = feed["languages"][texts.languages] / len(texts)
        terms["frequency"] = np.bincount(used)
        terms["weight"] = np.bincount(used, kind_weights[texts.kinds])
        terms["language_share"] = np.bincount(used, shares.repeat(np.diff(texts.offsets)))
        np.bitwise_or.at(terms["kinds"], used, texts.kinds)

    def delete(self, id: str) -> None:
        """The posts that go with this id count for nothing more, and their texts are not kept."""
        for row, post in enumerate(self.posts[self._listed :], self._listed):
            for each in (post.id, *post.removed_with):
                self._rows_of.setdefault(each, []).append(row)
        self._listed = len(self.posts)
        for row in self._rows_of.pop(id, ()):
            self.tables.posts["deleted"][row] = True
            self.posts[row] = _blank(self.posts[row])

    def batch_of(self, rows: Array) -> tuple[Batch, Array]:
        """Some posts as they came, and the rows of the terms that they use."""
        posts = self.tables.posts.take(rows)
        sizes = posts["stop"] - posts["start"]
        offsets = offsets_of(sizes)
        uses = self.tables.uses.take(
            (posts["start"] - offsets[:-1]).repeat(sizes) + np.arange(offsets[-1])
        )
        wordings, terms = posts["wording"], uses["term"]
        columns = self.vocabulary.keys[terms], uses["kinds"], uses["span"]
        shown = [self.posts[row] for row in rows.tolist()]
        return Batch(shown, wordings, offsets, *columns, wordings, posts["language"]), terms

    def is_cluttered(self) -> bool:
        """Whether a sweep is worth its time: a third of the posts have left the pool."""
        return bool(
            self.feed["oldest"] >= max(self.feed["posts"] / 3, self.parameters.pool_size / 50)
        )

    def sweep(self) -> None:
        """Drop what has left the pool, has ended, or is too rare."""
        feed, parameters, dropped = self.feed, self.parameters, int(self.feed["oldest"])
        terms, posts, uses, stories, entries = self._in_use()
        alive, heirs = _survivors(self.tables)
        unused = int(posts["start"][dropped]) if len(posts) else 0
        posts, uses, stories = _copy(posts[dropped:]), _copy(uses[unused:]), stories.compress(alive)
        entries = entries.reshape(len(alive), parameters.sample_size).compress(alive, 0)
        filled = np.arange(parameters.sample_size) < stories["entries"][:, None]
        kept = terms["frequency"] >= 0.5
        if np.count_nonzero(kept) > MAX_TERMS:
            kept &= terms["frequency"] > np.partition(terms["frequency"], -MAX_TERMS)[-MAX_TERMS]
        kept[uses["term"]] = kept[entries["term"][filled]] = True
        terms, term_row = terms.compress(kept), kept.cumsum() - 1

        uses["term"], entries["term"] = term_row[uses["term"]], term_row[entries["term"] * filled]
        heirs = np.concatenate((heirs, [t.FORGOTTEN, NONE]))
        posts["story"], terms["stories"] = heirs[posts["story"]], heirs[terms["stories"]]
        # A copy of a post that is dropped has been written, and stands for nothing from now on.
        orphans = posts["original"] < dropped
        posts["story"][orphans] = t.FORGOTTEN
        posts["original"][orphans] = orphans.nonzero()[0] + dropped
        for column in (posts["original"], posts["previous"], terms["waiting"], stories["latest"]):
            np.maximum(column - dropped, NONE, out=column)
        for column in (posts["start"], posts["stop"]):
            np.maximum(column - unused, NONE, out=column)

        keys, self.vocabulary = self.vocabulary.keys[kept], KeyIndex()
        self.vocabulary.add(keys)
        originals = self.tables.originals[: len(self._wordings)]
        keys, self._wordings = self._wordings.keys[originals >= dropped], KeyIndex()
        self._wordings.add(keys)
        originals = originals[originals >= dropped] - dropped
        self.posts, self._rows_of, self._listed = self.posts[dropped:], {}, 0
        feed["terms"], feed["uses"], feed["stories"] = len(terms), len(uses), len(stories)
        feed["oldest"], feed["posts"] = 0, len(posts)
        feed["next"], feed["taken"] = len(posts), max(feed["taken"] - dropped, 0)
        self.tables = self.tables._replace(
            terms=terms,
            posts=posts,
            uses=uses,
            stories=stories,
            entries=entries.ravel(),
            originals=originals,
        )

    def _in_use(self) -> list[Array]:
        feed, tables = self.feed, self.tables
        entries = tables.entries[: feed["stories"] * self.parameters.sample_size]
        terms, uses = tables.terms[: feed["terms"]], tables.uses[: feed["uses"]]
        return [terms, self.rows, uses, self.stories, entries]


def _blank(post: Post) -> Post:
    return Post(post.time, post.id, "")


def _copy(table: Array) -> Array:
    return table.view(np.uint8).copy().view(table.dtype)  # far faster than field by field


def _grown(table: Array, rows: int, fill: int = 0, exactly: bool = False) -> Array:
    """The table, with at least that many rows."""
    if rows <= len(table):
        return table
    grown = np.zeros(rows if exactly else rows * 3 // 2, table.dtype)
    grown.view(np.uint8)[: table.nbytes] = table.view(np.uint8)
    if fill:
        grown[len(table) :] = fill
    return grown


@kernel
def _append(
    tables: t.Tables,
    times: Array,
    wordings: Array,
    languages: Array,
    offsets: Array,
    terms: Array,
    kinds: Array,
    spans: Array,
) -> None:
    feed = tables.feed
    for at in range(len(times)):
        post = tables.posts[feed.posts + at]
        post.time, post.wording, post.language = times[at], wordings[at], languages[at]
        post.start, post.stop = feed.uses + offsets[at], feed.uses + offsets[at + 1]
        post.story = post.previous = NONE
        for term in range(offsets[at], offsets[at + 1]):
            use = tables.uses[feed.uses + term]
            use.term, use.kinds = terms[term], kinds[term]
            use.span[0], use.span[1] = spans[term, 0], spans[term, 1]
    feed.posts, feed.uses = feed.posts + len(times), feed.uses + len(terms)


@kernel
def _survivors(tables: t.Tables) -> tuple[Array, Array]:
    """Unindex the stories that are over. Give a mask of the others, and for every story the row
    that it or its host will have."""
    feed, stories = tables.feed, tables.stories
    alive, heirs, count = np.zeros(feed.stories, np.bool_), np.full(feed.stories, t.FORGOTTEN), 0
    for number in range(feed.stories):
        story = stories[number]
        if story.host == NONE and not t.is_over(story, feed, tables.parameters):
            alive[number], heirs[number], count = True, count, count + 1
        else:
            unindex(tables, number)
    for number in range(feed.stories):
        heirs[number] = heirs[t.survivor(stories, number)]
    return alive, heirs
