"""Ids and names: sound, mangled and missing ones, and which posts are the same post."""

import re
from hashlib import blake2b
from itertools import groupby
from operator import attrgetter, eq

from msgspec.structs import replace

from topictrace_connectors.formats.limits import MAX_LABEL
from topictrace_core.posts import Post, PostKind

DERIVED = "noid-"
_HANDLES = "screen_name username acct handle screenName userName uniqueId unique_id name id".split()  # noqa: SIM905
_TWITTER_EPOCH = 1_288_834_974_657
_PLAIN = re.compile(r"\d+|[a-wyzA-Z][\w:/.-]{4,}")
_ROUNDED = re.compile(r"\d(?:[.,]\d*)?[Ee]\+\d\d|\d[.,]\d+[Ee]\d\d")
_PADDED = re.compile(r"(\d+)[.,]00?|x(\d{15,})")  # as a float, or guarded as rtweet does
_GROUPED = re.compile(r"\d{1,3}(?:[,. \xa0\u202f]\d{3}){4,}")
_ABSENT = frozenset(["", "nan", "nat", "<na>", "none", "null", "na", "n/a", "#n/a", "-", "\\n"])


def is_absent(text: str) -> bool:
    """Whether this is how some program writes that there is no value."""
    return len(text) <= 4 and text.lower() in _ABSENT


def sound_id(value: object) -> str:
    """The id as text, or nothing if it is missing or has lost digits.

    >>> [sound_id(value) for value in (12, "'12'", '="12"', 12.0, "5.70306E+17", 5.7e17, None)]
    ['12', '12', '12', '12', '', '', '']
    """
    if type(value) is str and _PLAIN.fullmatch(value):
        return value
    if type(value) is int:
        return str(value)
    if isinstance(value, float):
        return str(int(value)) if value.is_integer() and abs(value) < 2**53 else ""
    if isinstance(value, dict) and len(value) == 1 and str(*value).startswith("$"):
        return sound_id(*value.values())  # MongoDB's {"$numberLong": ...}
    if value is None or isinstance(value, (bool, dict, list)):
        return ""
    text = str(value).strip().lstrip("=").strip("'\"")
    if is_absent(text) or _ROUNDED.fullmatch(text):
        return ""
    if _GROUPED.fullmatch(text):
        return re.sub(r"\D", "", text)
    return bare[1] or bare[2] if (bare := _PADDED.fullmatch(text)) else text


def name_of(id: object) -> str:
    """An id as a notice would give it, or nothing."""
    id = sound_id(id)
    return id if len(id) <= MAX_LABEL and id.isprintable() else ""


def account(id: object) -> str:
    """What a notice about a whole account has for an id."""
    return "account:" + name if (name := name_of(id)) else ""


def label(value: object) -> str:
    """An author or a group."""
    if type(value) is str and 4 < len(value) < MAX_LABEL and value.isascii():
        return value.strip()
    if isinstance(value, dict):
        value = next(filter(None, map(value.get, _HANDLES)), None)
    text = (value.strip() if isinstance(value, str) else sound_id(value))[:MAX_LABEL]
    return "" if is_absent(text) else whole(text)


def whole(text: str) -> str:
    """Without the half of an emoji that cutting a text short can leave, which no file can hold."""
    try:
        text.encode()
    except UnicodeEncodeError:
        return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return text


def derived_id(time: int, text: str, author: str) -> str:
    """An id that is the same wherever the post comes in the input, and passes for no real one."""
    return DERIVED + blake2b(f"{time}\0{author}\0{text}".encode(), digest_size=8).hexdigest()


def snowflake_times(ids: list[str]) -> list[int | None]:
    """When each tweet was posted, where an id can be a tweet's from after 2010, if any can."""
    if max(lengths := set(map(len, ids)), default=0) < 15:
        return []
    if lengths <= {17, 18, 19} and "".join(ids).isdecimal():
        return [(number >> 22) + _TWITTER_EPOCH for number in map(int, ids)]
    return [
        (int(id) >> 22) + _TWITTER_EPOCH if 15 <= len(id) <= 19 and id.isdecimal() else None
        for id in ids
    ]


def rounded_snowflake_time(value: object) -> int | None:
    """The time of an id that was saved as a float, if it kept the digits that hold the seconds."""
    match = re.fullmatch(r"\d[.,]\d{9,}[Ee]\+1[4-8]", str(value))
    return (int(float(match[0].replace(",", "."))) >> 22) + _TWITTER_EPOCH if match else None


def first_version(post: Post) -> str:
    """The id that a tweet had before it was edited, or else the post's own."""
    last = post.removed_with[-1] if post.removed_with and post.kind is PostKind.ORIGINAL else ""
    return last if last.isdecimal() else post.id


def mark_source(posts: list[Post], source: int) -> list[Post]:
    """Note on derived ids which file they are from, for `without_repeats`."""
    return [
        replace(post, id=f"{post.id}/{source}") if post.id.startswith(DERIVED) else post
        for post in posts
    ]


def without_repeats(posts: list[Post]) -> list[Post]:
    """Each of the sorted posts once.

    Posts are the same if time, id and text all agree, so an id that lost digits merges nothing.
    Identical rows without an id may be two people's posts: they are numbered, and as many are
    kept as the file with the most of them has.
    """
    ids = [post.id for post in posts]
    if not any(map(eq, ids, ids[1:])) and DERIVED not in "".join(ids):
        return posts
    kept, last, may_repeat = list[Post](), Post(-1, "", ""), False
    for post in posts:
        if post.id.startswith(DERIVED):
            may_repeat = may_repeat or post.id == last.id or "/" in post.id
        elif post.id == last.id and _is_fuller_copy(post, last):
            kept.pop()
        kept.append(post)
        last = post
    return _numbered(kept) if may_repeat else kept


def _is_fuller_copy(post: Post, earlier: Post) -> bool:
    same = (post.time, post.text, post.group) == (earlier.time, earlier.text, earlier.group)
    return same and earlier.author in ("", post.author)


def _numbered(posts: list[Post]) -> list[Post]:
    kept: list[Post] = []
    for id, group in groupby(posts, id_in_any_source):
        alike = list(group)
        if not id.startswith(DERIVED) or (len(alike) == 1 and alike[0].id == id):
            kept += alike
            continue
        most = max((list(rows) for _, rows in groupby(alike, attrgetter("id"))), key=len)
        kept.append(replace(most[0], id=id))
        kept += sorted(replace(post, id=f"{id}-{n}") for n, post in enumerate(most[1:], 2))
    return kept


def id_in_any_source(post: Post) -> str:
    return post.id.partition("/")[0] if post.id.startswith(DERIVED) else post.id
