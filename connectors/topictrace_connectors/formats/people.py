"""Whose words a record holds, whether they are public, and which notices would take them back."""

import re
from collections.abc import Callable
from typing import Any

from topictrace_connectors.formats.draft import Record
from topictrace_connectors.formats.ids import sound_id
from topictrace_connectors.formats.limits import MAX_LABEL, NotAPost

# The usual names of fields, as in `fields`.
ACCOUNT_ID = "authorid useridstr userid"
REPOSTED_ID = (
    "referencedtweetsretweetedid retweetedstatusidstr retweetedstatusid retweetstatusid retweetid "
    "reblogid"
)
REPOSTED_AUTHOR = (
    "repostedauthor retweetedstatususerscreenname retweetscreenname retweetedusername "
    "reblogaccountacct"
)
REPOSTED_ACCOUNT_ID = "retweetedstatususeridstr retweetedstatususerid retweetuserid retweeteduserid"

PRIVATE = "private post"
_RESTRICTED = frozenset(["private", "direct", "limited", "local"])
_RETWEET = re.compile(r"RT @(\w+):")


class People:
    """The fields about people that records of one layout have."""

    def __init__(self, find: Callable[[str], list[Any]], author: Any, text: Any) -> None:
        self._author, self._text = author, text
        self._accounts = find(ACCOUNT_ID)[:1] + find(REPOSTED_ACCOUNT_ID)[:1]
        self.reposted_ids, self._reposted_authors = find(REPOSTED_ID), find(REPOSTED_AUTHOR)
        self._given, self._visibility = find("removedwith"), find("visibility reblogvisibility")
        self.has_fields = any((self._accounts, self.reposted_ids, self._given, self._visibility))

    def removed_with(self, record: Record) -> tuple[str, ...]:
        """See `Post`. Raises if the post is not public."""
        for name in self._visibility:
            if str(record[name]).strip().lower() in _RESTRICTED:
                raise NotAPost(PRIVATE)
        names = [account(record[name]) for name in self._accounts]
        if isinstance(user := record.get(self._author), dict):
            names.append(account_of(user))
        for name in self.reposted_ids:
            if is_id(record[name]):
                names.append(name_of(record[name]))
                break
        for name in self._given:
            names += map(name_of, record[name]) if isinstance(record[name], list) else ()
        return distinct(*names)

    def credited(self, record: Record) -> Any:
        """The author of what a repost repeats."""
        named = (record[name] for name in self._reposted_authors)
        return next(filter(None, named), None) or retweeted_handle(record.get(self._text))


def is_id(value: object) -> bool:
    return "1" <= str(value)[:1] <= "9"  # and not 0, NA or None


def name_of(id: object) -> str:
    """An id as a notice would give it, or nothing."""
    if type(id) is not str or not id.isdecimal():
        id = sound_id(id)
    return id if len(id) <= MAX_LABEL and id.isprintable() else ""


def account(id: object) -> str:
    """What a notice about a whole account has for an id."""
    return "account:" + name if (name := name_of(id)) else ""


def account_of(user: Record) -> str:
    """The same for an author's profile. Raises if the account is not public."""
    if user.get("protected") is True:
        raise NotAPost(PRIVATE)
    return account(user.get("id_str") or user.get("id"))


def distinct(*names: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, names)))


def retweeted_handle(text: object) -> str | None:
    return match[1] if isinstance(text, str) and (match := _RETWEET.match(text)) else None
