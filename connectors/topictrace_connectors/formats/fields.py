"""Which of a record's fields hold the text, the time, the id and the author."""

import re
from collections.abc import Iterable
from functools import lru_cache
from operator import itemgetter
from typing import Any

from topictrace_connectors.formats import split_times
from topictrace_connectors.formats.draft import Columns, Draft, Record
from topictrace_connectors.formats.limits import excerpt
from topictrace_connectors.formats.options import InputOptions
from topictrace_connectors.formats.people import People, is_id
from topictrace_core.posts import PostKind

# The usual names, the best first, without case, spaces or punctuation.
TEXT = (
    "fulltext rawcontent text tweettext tweet content tweetcontent renderedcontent posttext "
    "postcontent statustext recordtext originaltweet tweets body message post caption "
    "comment title"
)
TIME = (
    "createdat tweetcreatedat tweetcreated createdutc createdatutc createdtime createtime "
    "createddate creationdate datecreated datetime datetimeutc timestamp timestampms timestamputc "
    "unixtimestamp unixtime tweettime tweettimestamp tweetdatetime tweetdate tweetdateutc "
    "postedat postedtime postdate posttime "
    "publishedat published publishdate pubdate recordcreatedat created tweetat utc utctime ts date "
    "dateutc time"
)
# A time in two columns: the day's, and the clock's.
DAY_AND_CLOCK = (
    "date time, date hour, day time, dateutc timeutc, tweetdate tweettime, postdate posttime, "
    "createddate createdtime, datecreated timecreated"
)
ID = "idstr tweetid statusid postid id tweetidstr messageid uri"
AUTHOR = (
    "screenname userscreenname authorusername username userusername handle userhandle "
    "authorhandle accountacct acct author user account fromuser fromusername authorname "
    "authorid useridstr userid name"
)
URL = "permalink tweeturl statusurl posturl tweetlink url link"
IS_REPOST = "isretweet retweet isrepost"
FULLER_TEXT = (
    "retweetedstatusextendedtweetfulltext retweetedstatusfulltext retweetedstatustext retweettext "
    "reblogcontent notetweettext extendedtweetfulltext"
)
LANGUAGE = ("lang", "language", "langs", "recordlangs")

_YES = frozenset(["true", "t", "yes", "y", "1", "1.0"])
_NO = frozenset(["", "False", "false", "FALSE", "None", "0"])
_NO_FIELD = object()


@lru_cache(maxsize=4096)
def plain_name(name: object) -> str:
    return re.sub(r"[\W_]+", "", str(name).lower())


class Layout:
    """The roles of one set of field names, worked out once for all the records that have it."""

    def __init__(self, names: Iterable[Any], options: InputOptions) -> None:
        self._names: dict[str, Any] = {}
        for name in names:
            self._names.setdefault(plain_name(name), name)
        self.used: list[Any] = []
        # A field that the user names and that is not among these may be nested in one of them.
        self._has_named = self._has(*map(plain_name, options.named_fields))
        self.texts = self._find(TEXT, options.text_field)
        self._times = self._find(TIME, options.time_field)
        self.text, self._time = (self.texts or [_NO_FIELD])[0], (self._times or [_NO_FIELD])[0]
        self.id, self.author, self._url = (
            (self._find(usual, named, most=1) or [_NO_FIELD])[0]
            for usual, named in (
                (ID, options.id_field),
                (AUTHOR, options.author_field),
                (URL, None),
            )
        )
        self.fuller_texts = [] if options.text_field else self._find(FULLER_TEXT)
        pairs = [pair for pair in DAY_AND_CLOCK.split(", ") if self._has(*pair.split())]
        is_split = pairs and not options.time_field
        self._day_and_clock = self._find(f"{pairs[0]} timezone") if is_split else []
        self._other_times = [name for name in self._times if name not in self._day_and_clock]
        self._people = People(self._find, self.author, self.text)
        self._repost_flags, self._reposted_ids = self._find(IS_REPOST), self._people.reposted_ids
        self._marks_reposts = bool(self._repost_flags or self._reposted_ids)
        self._is_twarc_csv = bool(self._find("twarcversion"))

    @property
    def has_time(self) -> bool:
        return bool(self._times)

    @property
    def has_id(self) -> bool:
        return self.id is not _NO_FIELD

    @property
    def says_all(self) -> bool:
        """Whether `columns` gives all that there is to know of such records."""
        return self._has_named and bool(self.texts) and self._time != self.id

    def _has(self, *names: str) -> bool:
        return all(name in self._names for name in names)

    def _find(self, usual: str, named: str | None = None, most: int | None = None) -> list[Any]:
        wanted = [plain_name(named)] if named and self._has(plain_name(named)) else usual.split()
        found = [self._names[name] for name in wanted if name in self._names][:most]
        self.used += found
        return found

    def draft(self, record: Record) -> Draft:
        get = record.get
        text = get(self.text)
        if type(text) is not str or not text or self.fuller_texts or self._is_twarc_csv:
            text = self._whole_text(record)
        has_several = len(self._times) > 1 or self._day_and_clock
        times = self._all_times(record) if has_several else (get(self._time),)
        kind = self._kind(record) if self._marks_reposts else PostKind.ORIGINAL
        draft = Draft(record, times, get(self.id), text, get(self.author), get(self._url), kind)
        if kind is PostKind.REPOST:
            draft.credited = self._people.credited(record)
        if self._people.has_fields or type(draft.author) is dict:
            draft.removed_with = self._people.removed_with(record)
        return draft

    def columns(self, records: list[Record]) -> Columns:
        """As `draft` for each, with as few Python steps a record as can be."""

        def column(name: Any) -> list[Any]:
            return list(map(itemgetter(name), records)) if name is not _NO_FIELD else nothing

        nothing = [None] * len(records)
        times, texts = column(self._time), column(self.text)
        kinds, credited = [PostKind.ORIGINAL] * len(records), nothing
        removed_with: list[tuple[str, ...]] = [()] * len(records)
        if self._day_and_clock:
            times = split_times.join_all(*map(column, self._day_and_clock)) or [
                each[0] for each in map(self._all_times, records)
            ]
        if self.fuller_texts or self._is_twarc_csv:
            texts = list(map(self._whole_text, records))
        if any(_may_mark_reposts(column(name)) for name in self._repost_flags + self._reposted_ids):
            kinds = list(map(self._kind, records))
            rows = zip(kinds, records, strict=True)
            credited = [self._people.credited(record) if kind else None for kind, record in rows]
        ids, authors, urls = column(self.id), column(self.author), column(self._url)
        if self._people.has_fields or dict in set(map(type, authors)):
            removed_with = list(map(self._people.removed_with, records))
        return Columns(times, ids, texts, authors, urls, kinds, credited, removed_with)

    def _whole_text(self, record: Record) -> Any:
        for name in self.fuller_texts + self.texts:
            text = record[name]
            if isinstance(text, str) and text and (text != "NA" or name == self.text):
                return text.replace("\\n", "\n") if self._is_twarc_csv else text
        return record.get(self.text)

    def _all_times(self, record: Record) -> tuple[Any, ...]:
        """The best first. A date and a clock beat a whole time only if they have their offset."""
        get = record.get
        if self._day_and_clock:
            local, offset = split_times.join(*map(get, self._day_and_clock))
            if offset:
                return local + offset, *map(get, self._other_times)
            if local:
                return *map(get, self._other_times), local
            day, clock = map(get, self._day_and_clock[:2])
            if split_times.is_whole(clock):
                return *map(get, self._other_times), clock, day
        return tuple(map(get, self._times))

    def _kind(self, record: Record) -> PostKind:
        for name in self._repost_flags:
            if str(record[name]).strip().lower() in _YES:
                return PostKind.REPOST
        for name in self._reposted_ids:
            if is_id(record[name]):
                return PostKind.REPOST
        return PostKind.ORIGINAL


def _may_mark_reposts(cells: list[Any]) -> bool:
    return not _NO.issuperset(map(str, cells))


def field_value(record: Any, path: str) -> Any:
    """The value of a field that the user named: in any case, and with dots for nested ones."""
    if isinstance(record, list) and path.isdecimal():
        return record[int(path)] if int(path) < len(record) else None
    if not isinstance(record, dict):
        return None
    if path in record:
        return record[path]
    wanted = plain_name(path)
    for name, value in record.items():
        if plain_name(name) == wanted:
            return value
    head, dot, rest = path.partition(".")
    if dot and isinstance(inner := field_value(record, head), dict | list):
        step, dot, further = rest.partition(".")
        if isinstance(inner, list) and dot:
            return field_value(field_value(inner, step), further)
        return field_value(inner, rest)
    return None


def has_any(record: Record, usual: str, named: str | None) -> bool:
    """Whether the record has a field for this role, however empty."""
    wanted = [plain_name(named)] if named else usual.split()
    return not set(map(plain_name, record)).isdisjoint(wanted)


def listed(names: Iterable[Any]) -> str:
    """Field names, for a message."""
    quoted = [excerpt(name) for name in names] or ["none"]
    return ", ".join(quoted[:30]) + (f" and {len(quoted) - 30} more" if len(quoted) > 30 else "")
