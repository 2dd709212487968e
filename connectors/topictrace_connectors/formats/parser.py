"""The one way from messages to posts."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache, partial
from itertools import count
from typing import Any

from msgspec import Struct, field

from topictrace_connectors.formats import bluesky, containers, twitter
from topictrace_connectors.formats.checking import checked_posts
from topictrace_connectors.formats.containers import Deletion
from topictrace_connectors.formats.decoding import decode, strictly
from topictrace_connectors.formats.fields import Layout, Record, Rows, listed
from topictrace_connectors.formats.limits import MAX_NESTING, NotAPost, Unusable, excerpt, raw_text
from topictrace_connectors.formats.options import InputOptions
from topictrace_connectors.formats.times import TimeReader
from topictrace_core.posts import Post
from topictrace_core.records import Counts

_Reader = Callable[[Record], Record | Deletion | list[Any] | None]
_OPENERS: list[_Reader] = [twitter.read, containers.records_in]  # of a record with no text
_ODD_VALUE = TypeError, ValueError, RecursionError  # from a field that no format has
_SLICE = 512  # messages that are read together
_LONG = 1024  # bytes of a message that has enough to skip for an outline to pay
_MAX_WRAPPERS = 6
_MAX_CACHED_FIELDS = 200


class Refusal(Struct, frozen=True):
    index: int  # of the message
    reason: str
    raw: str


class Parsed(Struct):
    posts: list[Post] = field(default_factory=list)  # with the deletion notices
    indexes: list[int] = field(default_factory=list)  # the message of each post
    skipped: Counter[str] = field(default_factory=Counter)  # by reason, deletion notices too
    rejected: list[Refusal] = field(default_factory=list)
    deletions: int = 0  # how many of the posts are notices
    taken: dict[tuple[str, str], None] = field(default_factory=dict)  # see `Rows`
    edited: set[str] = field(default_factory=set)
    names: Sequence[Any] = ()  # a post's fields

    def counts(self) -> Counts:
        counts = len(self.posts) - self.deletions, self.skipped.total(), len(self.rejected)
        return Counts(sum(counts), *counts)

    def reasons(self) -> Counter[str]:
        return self.skipped + Counter(each.reason.partition(":")[0] for each in self.rejected)

    def fields_taken(self) -> str:
        """Which fields the posts came from, in one line."""
        parts = []
        for role in ("text", "time", "id", "author"):
            roles = ("title", "text", "original_text") if role == "text" else (role,)
            names = [name for each in roles for of, name in self.taken if of == each]
            parts.append(f"{role} from {listed(names, 4)}" if names else f"no {role}")
        zones = (f" Times with no zone are in {name}." for of, name in self.taken if of == "zone")
        return f"Taking {'; '.join(parts)}.{''.join(zones)}"


class _Found(Struct, gc=False):
    index: int  # of the message
    raw: Any
    item: Any  # a record, and then what has become of it: a post, a deletion or an exception
    layout: Layout | None = None  # if the record is to be read as a post


class PostParser:
    """Reads JSON messages, or records that are already dicts. One message may hold many posts."""

    def __init__(self, options: InputOptions, *, learns_date_order: bool = False) -> None:
        self._options = options
        self.times = TimeReader(options, learns_order=learns_date_order)
        # An outline holds only the usual fields, so it cannot serve a user who names others.
        self._outlines = {} if options.named_fields else twitter.OUTLINES

    def parse(
        self,
        messages: Sequence[Any],
        times: Sequence[int | None] | None = None,
        groups: Sequence[str] | None = None,
        names: tuple[Any, ...] = (),  # of the columns, if the messages are a table's rows
    ) -> Parsed:
        """`times` stand in where a post has none, and `groups` for the `group_by` field."""
        parsed, fallbacks = Parsed(), times or [None] * len(messages)
        check = partial(self._check, parsed, fallbacks, groups)
        for start in range(0, len(messages), _SLICE):
            some = messages[start : start + _SLICE]
            indexes = range(start, start + len(some))
            records = some if names else self._decoded(some)
            table = names and Rows(_shape(names, self._options, True)[0], records)
            if rows := table or self._alike(records):
                if set(map(type, outcomes := check(rows, indexes))) == {Post}:
                    parsed.posts += outcomes
                    parsed.indexes += indexes
                    continue
                raws = (dict(zip(names, row, strict=False)) for row in some) if names else some
                found = list(map(_Found, indexes, raws, outcomes))
            else:
                found, alike = [], defaultdict[Layout | None, list[_Found]](list)
                for each in map(_Found, indexes, some, records):
                    self._unwrap(each, found, parsed)
                for each in found:
                    alike[each.layout].append(each)
                for layout in filter(None, alike):
                    rows = Rows(layout, [each.item for each in alike[layout]])
                    outcomes = check(rows, [each.index for each in alike[layout]])
                    for each, outcome in zip(alike[layout], outcomes, strict=True):
                        each.item = outcome
            for each in found:
                self._note(parsed, each, fallbacks[each.index], groups)
        return parsed

    def _check(self, parsed: Parsed, times: Any, groups: Any, rows: Rows, at: Any) -> list[Any]:
        """Each row's post, or why it has none. `at` has the index of each one's message."""
        fallbacks, named = [times[i] for i in at], groups and [groups[i] for i in at]
        try:
            posts = checked_posts(rows, self.times, fallbacks, named)
        except _ODD_VALUE as error:
            ones = ((Rows(rows.layout, [rows.records[row]]), [i]) for row, i in enumerate(at))
            alone = (self._check(parsed, times, groups, *one)[0] for one in ones)
            return list(alone) if len(at) > 1 else [error]
        if len(rows.problems) < len(posts):
            parsed.taken, parsed.names = parsed.taken | rows.taken, rows.layout.names
            parsed.edited |= rows.edited
        return list(map(rows.problems.get, count(), posts)) if rows.problems else posts

    def _note(self, parsed: Parsed, found: _Found, fallback: int | None, groups: Any) -> None:
        if type(item := found.item) is Post:
            parsed.posts.append(item)
            parsed.indexes.append(found.index)
        elif isinstance(item, NotAPost):
            parsed.skipped[str(item)] += 1
        elif isinstance(item, Deletion):
            notices = item.notices(self.times, fallback, groups[found.index] if groups else "")
            parsed.posts += notices
            parsed.indexes += [found.index] * len(notices)
            parsed.deletions += len(notices)
            parsed.skipped["delete notice"] += 1
        else:
            reason = str(item) if isinstance(item, Unusable) else f"bad field: {excerpt(item)}"
            parsed.rejected.append(Refusal(found.index, reason, raw_text(found.raw)))

    def _decoded(self, messages: Sequence[Any]) -> Sequence[Any]:
        decoded = self._decode
        if set(map(type, messages)) == {bytes}:
            with suppress(ValueError):
                return [decoded(m) if len(m) > MAX_NESTING else strictly(m) for m in messages]
        return [decoded(each) if type(each) is bytes else each for each in messages]

    def _decode(self, message: bytes) -> Any:
        try:
            for mark, outline in self._outlines.items() if len(message) > _LONG else ():
                if mark in message:
                    return decode(message, outline)
            return decode(message)
        except Unusable as problem:
            return problem

    def _alike(self, records: Sequence[Any]) -> Rows | None:
        """The records as they are, if all are posts with the same fields, as most are."""
        if set(map(type, records)) != {dict}:
            return None
        layout, readers = self._shape_of(records[0])
        if readers or not layout.fields["text"] or len(set(map(tuple, records))) > 1:
            return None
        rows = Rows(layout, records)
        return rows if rows.read(next(iter(layout.fields["text"])))[1] == {str} else None

    def _shape_of(self, record: Record) -> tuple[Layout, list[_Reader]]:
        shape = _shape if len(record) < _MAX_CACHED_FIELDS else _shape.__wrapped__
        return shape(tuple(record), self._options, False)

    def _unwrap(self, each: _Found, found: list[_Found], parsed: Parsed, depth: int = 0) -> None:
        """Add to `found` all that a message is or holds."""
        try:
            if (held := self._read(each)) is None:
                found.append(each)
            elif depth == _MAX_WRAPPERS:
                raise Unusable("not a post: it is wrapped too many times")
            elif not held:
                raise NotAPost("empty page")
            for inner in held or ():
                record = self._decode(inner) if type(inner) is bytes else inner
                self._unwrap(_Found(each.index, inner, record), found, parsed, depth + 1)
        except NotAPost as kind:
            parsed.skipped[str(kind)] += 1
        except (Unusable, *_ODD_VALUE) as problem:
            found.append(_Found(each.index, each.raw, problem.with_traceback(None)))

    def _read(self, each: _Found) -> list[Any] | None:
        """The records that one holds, or None once it is known for a post or a notice."""
        if type(value := each.item) is dict:
            layout, readers = self._shape_of(value)
            for read in readers if layout.has_text(value) else readers + _OPENERS:
                if isinstance(held := read(value), dict):
                    each.item, layout = held, self._shape_of(held)[0]
                    break
                if held is not None:
                    each.item = held
                    return held if isinstance(held, list) else None
            each.layout = layout
            return None
        if isinstance(value, list | Mapping):
            return value if isinstance(value, list) else [dict(value)]
        if value is None or isinstance(value, Unusable):
            raise value or NotAPost("empty message")
        if isinstance(value, str) and value.startswith("{"):  # JSON that was encoded twice
            return [value.encode(errors="replace")]
        raise Unusable(f"not a post: {excerpt(value)} is not an object with fields")


@lru_cache(maxsize=1024)
def _shape(
    names: tuple[Any, ...], options: InputOptions, is_table: bool
) -> tuple[Layout, list[_Reader]]:
    """The layout of such records, and the readers of the platforms that they may be from."""
    layout = Layout(names, options, is_table)
    readers: list[_Reader] = [bluesky.read] if bluesky.FIELDS.intersection(names) else []
    if "event" in names:
        readers.append(containers.mastodon_event)
    if containers.ERROR_FIELDS.issuperset(names):
        readers.append(containers.skip_error)
    # A reply such as {"message": "ok", "data": [...]} is no post, for all its "message".
    if "data" in names and layout.fields["text"] and not layout.has_time:
        readers.append(lambda reply: reply["data"] if type(reply["data"]) is list else None)
    return layout, readers
