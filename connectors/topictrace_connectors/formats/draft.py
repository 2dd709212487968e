"""What a format finds in a record, before any of it is checked."""

from typing import Any

from msgspec import Struct

from topictrace_core.posts import PostKind

Record = dict[Any, Any]


class Draft(Struct, gc=False):
    record: Record  # where the fields that the user names are looked up
    times: tuple[Any, ...]  # the best first
    id: Any
    text: Any
    author: Any = None
    url: Any = None
    kind: PostKind = PostKind.ORIGINAL
    snowflake: bool = True  # whether the id may be a tweet's, which holds its time
    credited: Any = None
    removed_with: tuple[str, ...] = ()


def deletion(id: Any, time: Any = None, *, snowflake: bool = True) -> Draft:
    return Draft({}, (time,), id, "", kind=PostKind.DELETION, snowflake=snowflake)


def dig(value: Any, *path: str) -> Any:
    """The value at a path of keys, or None where the record has another shape."""
    for key in path:
        if not isinstance(value, dict):
            return None
        value = value.get(key)
    return value


class Columns(Struct):
    """The drafts of many records, field by field. Only the first of each one's times is here."""

    times: list[Any]
    ids: list[Any]
    texts: list[Any]
    authors: list[Any]
    urls: list[Any]
    kinds: list[PostKind]
    credited: list[Any]
    removed_with: list[tuple[str, ...]]
