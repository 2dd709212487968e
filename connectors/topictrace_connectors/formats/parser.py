"""The one way from messages to posts."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from itertools import repeat
from typing import Any

from msgspec import Struct, field

from topictrace_connectors.formats import containers
from topictrace_connectors.formats.checking import DELETE_NOTICE, PostChecker
from topictrace_connectors.formats.decoding import decode, decode_strictly
from topictrace_connectors.formats.draft import Draft, Record
from topictrace_connectors.formats.fields import Layout, field_value
from topictrace_connectors.formats.limits import MAX_NESTING, NotAPost, Unusable, excerpt, raw_text
from topictrace_connectors.formats.options import InputOptions
from topictrace_connectors.formats.platforms import bluesky, errors, mastodon, twitter
from topictrace_connectors.formats.platforms.outlines import OUTLINES
from topictrace_connectors.formats.times import TimeReader
from topictrace_core.posts import Post, PostKind
from topictrace_core.records import Counts

_Reader = Callable[[Record], Draft | list[Any] | None]
_Shape = tuple[Layout, list[_Reader]]
_PLATFORMS: list[tuple[frozenset[str], _Reader]] = [
    (bluesky.FIELDS, bluesky.read),
    (mastodon.FIELDS, mastodon.read),
]
# Fields that may mean that there is more to a record than the usual names.
PLATFORM_FIELDS = twitter.FULLER | bluesky.FIELDS | mastodon.FIELDS
_SLICE = 256  # messages that are tried together
_SHORT = 512  # bytes of a message that has too little to skip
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

    def counts(self) -> Counts:
        accepted, skipped = len(self.posts) - self.deletions, self.skipped.total()
        return Counts(
            accepted + skipped + len(self.rejected), accepted, skipped, len(self.rejected)
        )

    def reasons(self) -> Counter[str]:
        return self.skipped + Counter(each.reason.partition(":")[0] for each in self.rejected)


class PostParser:
    """Reads JSON messages, or records that are already dicts. One message may hold many posts."""

    def __init__(self, options: InputOptions, *, learns_date_order: bool = False) -> None:
        self._options = options
        self.times = TimeReader(options, learns_order=learns_date_order)
        self._checker = PostChecker(options, self.times)
        # An outline holds only the usual fields, so it cannot serve a user who names others.
        named = options.named_fields or options.group_by not in (None, "lang", "language")
        self._outlines = {} if named else OUTLINES

    def parse(
        self,
        messages: Sequence[Any],
        times: Sequence[int | None] | None = None,
        groups: Sequence[str] | None = None,
    ) -> Parsed:
        """`times` stand in where a post has none, and `groups` for the `group_by` field."""
        parsed = Parsed()
        for start in range(0, len(messages), _SLICE):
            indexes = range(start, min(start + _SLICE, len(messages)))
            named = groups[start : indexes.stop] if groups else None
            if posts := self._read_alike(messages[start : indexes.stop], named):
                parsed.posts += posts
                parsed.indexes += indexes
                continue
            for index in indexes:
                time, group = times[index] if times else None, groups[index] if groups else None
                self._add(parsed, index, messages[index], time, group)
        return parsed

    def _read_alike(
        self, messages: Sequence[Any], groups: Sequence[str] | None
    ) -> list[Post] | None:
        """The posts of flat, sound records with the same fields, as most are. Otherwise None."""
        if self._checker.narrowing:
            return None
        try:
            records = list(messages)
            if type(messages[0]) is bytes:
                if not self._flat(self._decode(messages[0])):
                    return None
                is_within_limits = max(map(len, messages)) <= MAX_NESTING
                records = list(map(decode_strictly if is_within_limits else decode, messages))
            if set(map(type, records)) != {dict} or len(set(map(tuple, records))) > 1:
                return None
            if not (layout := self._flat(records[0])):
                return None
            by_field = map(self._checker.group, records) if self._options.group_by else repeat("")
            return self._checker.sound_posts(layout.columns(records), groups or by_field)
        except (NotAPost, Unusable, TypeError, ValueError, RecursionError):
            return None

    def _flat(self, record: Any) -> Layout | None:
        if type(record) is not dict:
            return None
        layout, readers = self._shape_of(record)
        return layout if layout.says_all and not readers else None

    def _shape_of(self, record: Record) -> _Shape:
        shape = _shape if len(record) < _MAX_CACHED_FIELDS else _shape.__wrapped__
        return shape(tuple(record), self._options)

    def _add(
        self,
        parsed: Parsed,
        index: int,
        message: Any,
        time: int | None,
        group: str | None,
        depth: int = 0,
    ) -> None:
        try:
            found = self._read(self._decode(message) if type(message) is bytes else message)
            if isinstance(found, Draft):
                post = self._checker.post(found, time, group)
                parsed.posts.append(post)
                parsed.indexes.append(index)
                if post.kind is PostKind.DELETION:
                    parsed.skipped[DELETE_NOTICE] += 1
                    parsed.deletions += 1
            elif depth == _MAX_WRAPPERS:
                raise Unusable("not a post: it is wrapped too many times")
            elif not found:
                raise NotAPost("empty page")
            else:
                for inner in found:
                    self._add(parsed, index, inner, time, group, depth + 1)
        except NotAPost as kind:
            parsed.skipped[str(kind)] += 1
        except Unusable as problem:
            parsed.rejected.append(Refusal(index, str(problem), raw_text(message)))
        except (TypeError, ValueError, RecursionError) as error:  # a field that no format has
            reason = f"bad field: {excerpt(error)}"
            parsed.rejected.append(Refusal(index, reason, raw_text(message)))

    def _decode(self, message: bytes) -> Any:
        if len(message) > _SHORT:
            for mark, outline in self._outlines.items():
                if mark in message:
                    return decode(message, outline)
        return decode(message)

    def _read(self, record: Any) -> Draft | list[Any]:
        """The post that a record is, or the records that it holds."""
        if type(record) is not dict:
            return self._read_other(record)
        layout, readers = self._shape_of(record)
        for read in readers:
            if found := read(record):
                return found
        if layout.texts or self._options.text_field:
            draft = layout.draft(record)
            if self._has_text(draft):
                return draft
        for unwrap in (twitter.read, containers.read):
            if (inside := unwrap(record)) is not None:
                return inside
        return layout.draft(record)

    def _has_text(self, draft: Draft) -> bool:
        named = self._options.text_field
        text = field_value(draft.record, named) if named else draft.text
        # A reply such as {"message": "ok", "data": [...]} is no post, for all its "message".
        is_reply = isinstance(draft.record.get("data"), list) and draft.times[0] is None
        return isinstance(text, str) and not is_reply

    def _read_other(self, value: Any) -> Draft | list[Any]:
        if isinstance(value, list):
            return value
        if isinstance(value, Mapping):
            return self._read(dict(value))
        if value is None:
            raise NotAPost("empty message")
        if isinstance(value, str) and value.startswith("{"):  # JSON that was encoded twice
            return [value.encode(errors="replace")]
        raise Unusable(f"not a post: {excerpt(value)} is not an object with fields")


@lru_cache(maxsize=1024)
def _shape(names: tuple[Any, ...], options: InputOptions) -> _Shape:
    """The layout of such records, and the readers of the platforms that they may be from."""
    layout = Layout(names, options)
    readers: list[_Reader] = [read for fields, read in _PLATFORMS if not fields.isdisjoint(names)]
    if errors.FIELDS.issuperset(names):
        readers.append(errors.read)
    if layout.texts and not twitter.FULLER.isdisjoint(names):
        readers.append(lambda tweet: twitter.complete(layout.draft(tweet)))
    return layout, readers
