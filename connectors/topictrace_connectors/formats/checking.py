"""From a layout's columns to posts that the rest of the run can trust."""

import re
from collections.abc import Iterable, Sequence
from itertools import compress, count, repeat
from typing import Any

from topictrace_connectors.formats import ids, people
from topictrace_connectors.formats.dating import DAY, post_times
from topictrace_connectors.formats.exports import USUAL
from topictrace_connectors.formats.fields import Rows, filled, gaps
from topictrace_connectors.formats.limits import MAX_LABEL, MAX_TEXT, NotAPost, Unusable, excerpt
from topictrace_connectors.formats.markup import unescaped, without_emoji
from topictrace_connectors.formats.narrowing import languages, narrow
from topictrace_connectors.formats.times import TimeReader
from topictrace_core.posts import Post

_TWEET_LINK = re.compile(r"https?://(?:\w+\.)?(?:twitter|x)\.com/[\w/]+/status(?:es)?/(\d+)")
_WEB = "https://", "http://"


def checked_posts(
    rows: Rows, reader: TimeReader, fallbacks: Sequence[int | None], groups: Sequence[str] | None
) -> list[Post]:
    """One for each row, though those of `rows.problems` are not to be used."""
    export, blank = rows.layout.export, [""] * len(rows.records)
    _skip(rows)
    own, originals = rows.first("text", _as_texts), rows.first("original_text", _as_texts)
    texts = written = _texts(rows, filled(originals, own))
    if export.is_escaped:
        texts = [unescaped(text) if "&" in text else text for text in written]
    narrow(rows, texts, rows.layout.options)
    given_ids = _ids(rows, given) if (given := rows.first("id")) else blank
    tweeted = [] if export.is_live else ids.snowflake_times(given_ids)
    times = post_times(rows, reader, tweeted, fallbacks)
    authors = list(map(ids.label, rows.first("author"))) or blank
    links = _links(rows, given_ids, authors) or blank
    if tweeted:  # an id that holds its post's time is a tweet's: one link, whatever the format
        links = [
            "https://x.com/i/web/status/" + id if held and -DAY < held - time < DAY else link
            for id, held, time, link in zip(given_ids, tweeted, times, links, strict=True)
        ]
    kinds, credited, removed_with = people.origins(rows, given_ids, own, originals)
    if not all(given_ids):
        parts = zip(given_ids, times, written, authors, strict=True)
        given_ids = [id or ids.derived_id(time, text, author) for id, time, text, author in parts]
    rest = links, kinds, groups or _groups(rows), repeat(0), credited, removed_with
    return list(map(Post, times, given_ids, texts, authors, *rest))


def _skip(rows: Rows) -> None:
    for fields, pattern, reason in rows.layout.skips:
        for column in map(rows.column, fields):
            values = ["" if each is None else str(each) for each in column]
            found = {each for each in set(values) if pattern.fullmatch(each.strip().lower())}
            for row in compress(count(), map(found.__contains__, values)):
                rows.refuse(row, NotAPost(reason))


def _as_texts(column: list[Any]) -> list[Any]:
    return column if set(map(type, column)) == {str} else list(map(_as_text, column))


def _as_text(value: Any) -> str | None:
    """Telegram gives a formatted message in pieces, of which the formatted ones are objects."""
    if type(value) is list and dict in map(type, value):
        pieces: list[Any] = [piece.get("text") if type(piece) is dict else piece for piece in value]
        return "".join(pieces) if set(map(type, pieces)) == {str} else None
    return str(value) if isinstance(value, str) else None


def _texts(rows: Rows, texts: list[Any]) -> list[str]:
    texts = texts or [None] * len(rows.records)
    if titles := rows.first("title", _as_texts):
        texts = [
            f"{title}\n\n{text}" if title and text and not text.startswith(title) else text or title
            for title, text in zip(titles, texts, strict=True)
        ]
    if gaps(texts) or max(map(len, texts)) > MAX_TEXT:
        texts = [
            text if text and len(text) <= MAX_TEXT else _odd_text(rows, row, text)
            for row, text in enumerate(texts)
        ]
    if plain := rows.layout.export.plain:
        texts = list(map(plain, texts))
    if rows.layout.export.emoji:
        texts = list(map(without_emoji, texts, rows.first("emoji") or repeat(None)))
    return [text if text.isascii() else ids.whole(text) for text in texts]


def _odd_text(rows: Rows, row: int, text: str | None) -> str:
    export, value = rows.layout.export, rows.value("text", row)
    if text:
        rows.refuse(row, Unusable(f"text too long: the limit is {MAX_TEXT:,} characters"))
    elif value is not None and not isinstance(value, str):
        rows.refuse(row, Unusable(f"bad text: {excerpt(value)} is not a string"))
    elif export is USUAL or (export.is_live and value is None):
        rows.refuse(row, rows.missing("text"))
    elif not export.is_live:  # a picture, or a review that is only stars
        rows.refuse(row, NotAPost("no text"))
    return ""


def _ids(rows: Rows, given: list[Any]) -> list[str]:
    if set(map(type, given)) != {str}:
        given = [ids.whole(ids.sound_id(id)) for id in given]
    elif not "".join(given).isdecimal():
        sound = {id: ids.whole(ids.sound_id(id)) for id in set(given)}  # mangled ids repeat
        given = list(map(sound.__getitem__, given))
    fields = rows.layout.fields
    if not rows.layout.options.id_field and not fields["url"].keys().isdisjoint(fields["id"]):
        given = [tweet[1] if (tweet := _TWEET_LINK.match(id)) else id for id in given]
    if max(map(len, given)) > MAX_LABEL:
        for row in (row for row, id in enumerate(given) if len(id) > MAX_LABEL):
            rows.refuse(row, Unusable(f"id too long: the limit is {MAX_LABEL:,} characters"))
    return given


def _links(rows: Rows, given_ids: list[str], authors: list[str]) -> list[str]:
    urls = [url if type(url) is str else "" for url in rows.first("url")]
    if form := rows.layout.export.link:
        parts = zip(urls or repeat(""), given_ids, authors, strict=False)
        urls = [url if url.startswith(_WEB) else form(url, id, author) for url, id, author in parts]
    return [ids.whole(u) if u.startswith(_WEB) and len(u) <= MAX_LABEL else "" for u in urls]


def _groups(rows: Rows) -> Iterable[str]:
    values = rows.first("group")
    values = list(map(languages, values)) if rows.layout.options.groups_by_language else values
    firsts = (next(iter(each), None) if isinstance(each, list) else each for each in values)
    return map(ids.label, firsts) if values else repeat("")
