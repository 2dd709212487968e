"""JSON objects that are no posts themselves: wrappers, envelopes, errors and pandas' tables."""

from http import HTTPStatus
from itertools import islice
from typing import Any, NamedTuple

from topictrace_connectors.formats.exports import USUAL
from topictrace_connectors.formats.fields import Record, plain_name, words
from topictrace_connectors.formats.ids import name_of, snowflake_times
from topictrace_connectors.formats.limits import NotAPost
from topictrace_connectors.formats.times import LATEST, TimeReader
from topictrace_core.posts import Post, PostKind

_WRAPPERS = words("""data tweet tweets statuses results post posts feed items records rows messages
    hits source payload value message status doc json legacy children chats list""")
_TEXTS = frozenset(map(plain_name, USUAL.text.split()))
_ERROR_SIGNS = words("error errors error_description detail connection_issue")
# An error has no fields but these. None of them is a post's id, time or author.
ERROR_FIELDS = _ERROR_SIGNS | words("""title message type $type status code reason instance
    disconnect_type client_id registration_url required_enrollment account_id""")
_PHRASES = frozenset(status.phrase.lower() for status in HTTPStatus if status >= 400)


class Deletion(NamedTuple):
    time: Any
    ids: tuple[Any, ...]
    is_of_tweet: bool = False

    def notices(self, reader: TimeReader, fallback: int | None, group: str) -> list[Post]:
        """With no time of its own, a notice sorts just after the post that it deletes, or first."""
        names = list(filter(None, map(name_of, self.ids)))
        tweeted = [time + 1 for time in snowflake_times(names) if time and self.is_of_tweet]
        times = *reader.read_all([self.time])[0], fallback, *tweeted, 0
        time = next(each for each in times if type(each) is int and 0 <= each < LATEST)
        return [Post(time, name, "", kind=PostKind.DELETION, group=group) for name in names]


def dig(value: Any, *path: str) -> Any:
    """The value at a path of keys, or None where the record has another shape."""
    for key in path:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def skip_error(record: Record) -> None:
    """A lone `title` or `message` may be a post on Kafka, where the record gives it a time."""
    phrase = str(record.get("title") or record.get("message")).lower()
    has_code = any(isinstance(record.get(name), int) for name in ("status", "code"))
    if has_code or phrase in _PHRASES or any(map(record.get, _ERROR_SIGNS)):
        raise NotAPost("API error")


def mastodon_event(record: Record) -> Deletion | list[Any] | None:
    event, payload = record["event"], record.get("payload")
    if not isinstance(event, str) or ("payload" not in record and "stream" not in record):
        return None
    if event not in ("update", "delete"):
        raise NotAPost("edit" if event == "status.update" else "other Mastodon event")
    return Deletion(None, (payload,)) if event == "delete" else [payload]


def records_in(record: Record) -> list[Any] | None:
    if len(record) > 1 and (rows := _table(record)):
        return rows
    for name, value in record.items():
        if plain_name(name) in _WRAPPERS and isinstance(value, dict | list):
            return value if isinstance(value, list) else [value]
        is_from_kcat = name == "payload" and isinstance(value, str) and value.startswith("{")
        if is_from_kcat or (name == "0" and isinstance(value, dict)):  # or a table of one row
            return [value]
    return None


def _table(record: Record) -> list[Any] | None:
    values = list(record.values())
    if isinstance(columns := record.get("columns"), list) and isinstance(record.get("data"), list):
        return [  # orient="split"
            dict(zip(map(str, columns), row, strict=False)) if isinstance(row, list) else row
            for row in record["data"]
        ]
    if all(isinstance(value, dict) for value in values):
        if all(key.isdecimal() for key in map(str, record)):
            return values  # orient="index"
        rows = values[0].keys()
        if all(value.keys() == rows for value in values):
            if any(plain_name(name) in _TEXTS for name in islice(rows, 200)):
                return values  # keyed by something else
            return [{name: record[name][row] for name in record} for row in rows]  # columns
    lengths = {len(value) if isinstance(value, list) else 0 for value in values}
    if len(lengths) == 1 and 0 not in lengths:  # a list a column
        return [dict(zip(record, row, strict=True)) for row in zip(*values, strict=True)]
    return None
