"""The few fields that are read of a long tweet. Decoding skips the rest, which is most of it."""

from typing import Any, Required, TypedDict

import msgspec


class _User(TypedDict, total=False):
    id: Any
    id_str: Any
    protected: Any
    screen_name: Any
    username: Any


class _Texts(TypedDict, total=False):
    text: Any
    full_text: Any


class _Original(_Texts, total=False):
    id: Any
    id_str: Any
    type: Any
    user: _User
    author: _User
    author_id: Any
    extended_tweet: _Texts | None
    note_tweet: _Texts | None


class _V1(_Texts, total=False):
    id_str: Required[str]
    created_at: Required[str]
    user: Required[_User]
    lang: Any
    extended_tweet: _Texts | None
    retweeted_status: _Original | None
    edit_history: Any


# In a class, Python would rename a field that starts with two underscores.
_FromTwarc = TypedDict("_FromTwarc", {"__twarc": Any, "matching_rules": Any}, total=False)


class _V2(_FromTwarc, total=False):
    id: Required[str]
    text: Required[str]
    created_at: Required[str]
    author_id: Required[str]
    author: _User
    lang: Any
    note_tweet: _Texts | None
    referenced_tweets: list[_Original]
    edit_history_tweet_ids: Any


class _Includes(TypedDict, total=False):
    users: list[_User]
    tweets: list[_Original]


class _Page(TypedDict):
    data: _V2 | list[_V2]
    includes: _Includes


# Each with a field that only its kind has.
OUTLINES: dict[bytes, msgspec.json.Decoder[Any]] = {
    b'"in_reply_to_status_id_str"': msgspec.json.Decoder(_V1),
    b'"includes"': msgspec.json.Decoder(_Page),
    b'"__twarc"': msgspec.json.Decoder(_V2),
}
