"""From what a format found to a post that the rest of the run can trust."""

from collections.abc import Iterable
from itertools import filterfalse, repeat
from time import time as now
from typing import Any

from topictrace_connectors.formats import ids
from topictrace_connectors.formats.draft import Columns, Draft, Record
from topictrace_connectors.formats.fields import LANGUAGE, TEXT, TIME, field_value, has_any, listed
from topictrace_connectors.formats.limits import MAX_LABEL, MAX_TEXT, NotAPost, Unusable, excerpt
from topictrace_connectors.formats.narrowing import Narrowing, languages
from topictrace_connectors.formats.options import InputOptions
from topictrace_connectors.formats.times import AMBIGUOUS, LATEST, TimeReader
from topictrace_core.posts import Post, PostKind

DELETE_NOTICE = "delete notice"
_DAY = 86_400_000
_HANDLES = ("screen_name", "username", "acct", "handle", "screenName", "userName", "name", "id")


class PostChecker:
    def __init__(self, options: InputOptions, times: TimeReader) -> None:
        self._options, self._times = options, times
        self._has_named_fields = bool(options.named_fields)
        self.narrowing = Narrowing(options) if options.lang or options.match else None

    def post(self, draft: Draft, fallback: int | None, group: str | None) -> Post:
        if draft.kind is PostKind.DELETION:
            return self._deletion(draft, fallback, group or "")
        if self._has_named_fields:
            self._take_named_fields(draft)
        text, id = draft.text, draft.id
        if type(text) is not str or not 0 < len(text) <= MAX_TEXT:
            text = self._odd_text(draft)
        if self.narrowing:
            self.narrowing.check(draft.record, text)
        if type(id) is not str or not id.isdecimal():
            id = _whole(ids.sound_id(id))
        if len(id) > MAX_LABEL:
            raise Unusable(f"id too long: the limit is {MAX_LABEL:,} characters")
        try:
            time = self._times.read(draft.times[0]) if draft.times[0] is not None else None
        except Unusable as problem:
            time = self._spare_time(draft, id, [str(problem)], fallback)
        if time is None:
            time = self._spare_time(draft, id, [], fallback)
        if not text.isascii():
            text = _whole(text)
        author = "" if draft.author is None else _label(draft.author)
        url = _link(draft.url, id if draft.snowflake else "", time)
        if group is None:
            group = self.group(draft.record)
        id = id or ids.derived_id(time, text, author)
        credited = "" if draft.credited is None else _label(draft.credited)
        return Post(time, id, text, author, url, draft.kind, group, 0, credited, draft.removed_with)

    def sound_posts(self, columns: Columns, groups: Iterable[str]) -> list[Post] | None:
        """What `post` makes of each, several times faster, or None if any needs a closer look."""
        texts, given = columns.texts, columns.ids
        if set(map(type, texts)) != {str} or not all(texts) or max(map(len, texts)) > MAX_TEXT:
            return None
        if set(map(type, given)) != {str}:
            given = [_whole(ids.sound_id(id)) for id in given]
        elif not all(map(str.isdecimal, given)):
            sound = {id: _whole(ids.sound_id(id)) for id in set(given)}  # mangled ids repeat
            given = list(map(sound.__getitem__, given))
        try:
            for text in filterfalse(str.isascii, texts):
                text.encode()
            times = self._times.read_all(columns.times)
        except (Unusable, UnicodeError):
            return None
        if (longest := max(map(len, given))) > MAX_LABEL:
            return None
        blank = [""] * len(texts)
        authors = list(map(_label, columns.authors)) if _has_values(columns.authors) else blank
        has_links = longest >= ids.SNOWFLAKE_DIGITS or _has_values(columns.urls)
        urls = map(_link, columns.urls, given, times) if has_links else blank
        if not all(given):
            rows = zip(given, times, texts, authors, strict=True)
            given = [id or ids.derived_id(time, text, author) for id, time, text, author in rows]
        credited = map(_label, columns.credited) if any(columns.credited) else blank
        rest = columns.kinds, groups, repeat(0), credited, columns.removed_with
        return list(map(Post, times, given, texts, authors, urls, *rest))

    def _take_named_fields(self, draft: Draft) -> None:
        options, record = self._options, draft.record
        if options.text_field:
            draft.text = field_value(record, options.text_field)
        if options.time_field:
            draft.times = (field_value(record, options.time_field),)
        if options.id_field:
            draft.id = field_value(record, options.id_field)
        if options.author_field:
            draft.author = field_value(record, options.author_field)
        if options.time_field and draft.times[0] is draft.id:
            draft.times = (None,)  # a snowflake id would otherwise pass for nanoseconds

    def _odd_text(self, draft: Draft) -> str:
        text = draft.text
        if isinstance(text, str) and len(text) > MAX_TEXT:
            raise Unusable(f"text too long: the limit is {MAX_TEXT:,} characters")
        if isinstance(text, str) and (text or not draft.snowflake):
            return str(text)  # Bluesky and Mastodon give a lone picture an empty text
        if text is None or text == "":
            raise _missing("text", draft.record, TEXT, self._options.text_field)
        raise Unusable(f"bad text: {excerpt(text)} is not a string")

    def _spare_time(self, draft: Draft, id: str, problems: list[str], fallback: int | None) -> int:
        """The time of a post whose first time field is of no use."""
        problems = problems if _is_given(draft.times[0]) else []
        for value in filter(_is_given, draft.times[1:]):
            try:
                return self._times.read(value)
            except Unusable as further:
                problems.append(str(further))
        for problem in problems:
            if problem.startswith(AMBIGUOUS):
                raise Unusable(problem)
        if problems and (self._options.time_format or self._options.time_field):
            raise Unusable(problems[0])  # the user has said where the time is, or what it is like
        tweeted = ids.snowflake_time(id) or ids.rounded_snowflake_time(draft.id)
        if draft.snowflake and tweeted and tweeted < 1000 * now() + _DAY:
            return tweeted
        if problems:
            raise Unusable(problems[0])
        if fallback is not None and 0 <= fallback < LATEST:
            return fallback
        raise _missing("time", draft.record, TIME, self._options.time_field)

    def _deletion(self, draft: Draft, fallback: int | None, group: str) -> Post:
        id = _whole(ids.sound_id(draft.id))[:MAX_LABEL]
        tweeted = ids.snowflake_time(id) if draft.snowflake else None
        try:
            time = self._times.read(draft.times[0])
        except Unusable:
            # With no time of its own, a notice sorts just after the post that it deletes, or first.
            time = fallback if fallback is not None else tweeted + 1 if tweeted else 0
        if not id or not 0 <= time < LATEST:
            raise NotAPost(DELETE_NOTICE)
        return Post(time, id, "", kind=PostKind.DELETION, group=group)

    def group(self, record: Record) -> str:
        if not (name := self._options.group_by):
            return ""
        value = languages(record) if name.lower() in LANGUAGE else field_value(record, name)
        if isinstance(value, list):
            value = value[0] if value else None
        return _label(value)


def _missing(role: str, record: Record, usual: str, named: str | None) -> Unusable:
    problem = f"its {role} field is empty, and " if has_any(record, usual, named) else ""
    return Unusable(
        f"no {role}: {problem}the fields are {listed(record)}; "
        f"if {'another' if problem else 'one of them'} holds it, name it with --{role}-field"
    )


def _has_values(column: list[Any]) -> bool:
    return any(value is not None for value in column)


def _is_given(value: Any) -> bool:
    return value is not None and not ids.is_absent(str(value)[:9].strip())


def _label(value: Any) -> str:
    if type(value) is str and 4 < len(value) < MAX_LABEL and value.isascii():
        return value.strip()
    if isinstance(value, dict):
        value = next(filter(None, map(value.get, _HANDLES)), None)
    if isinstance(value, str):
        label = value.strip()[:MAX_LABEL]
        return "" if ids.is_absent(label) else label if label.isascii() else _whole(label)
    return ids.sound_id(value)[:MAX_LABEL]


def _link(value: Any, id: str, time: int) -> str:
    """An id that holds its post's time is a tweet's, and so gives the same link in any format."""
    if (tweeted := ids.snowflake_time(id)) and -_DAY < tweeted - time < _DAY:
        return "https://x.com/i/web/status/" + id
    is_web = isinstance(value, str) and value.startswith(("https://", "http://"))
    return _whole(value) if is_web and len(value) <= MAX_LABEL else ""


def _whole(text: str) -> str:
    """Without the half of an emoji that cutting a text short can leave, which no file can hold."""
    try:
        text.encode()
    except UnicodeEncodeError:
        return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return text
