"""Mastodon: statuses, alone or in the envelopes of its streaming API."""

import re
from html import unescape
from typing import Any

from topictrace_connectors.formats.decoding import decode
from topictrace_connectors.formats.draft import Draft, Record, deletion, dig
from topictrace_connectors.formats.limits import NotAPost
from topictrace_connectors.formats.people import PRIVATE, distinct, name_of
from topictrace_core.posts import PostKind

FIELDS = frozenset(["account", "reblog", "spoiler_text", "event"])
_BREAK = re.compile(r"<br ?/?>|</(?:li|h\d)>", re.IGNORECASE)
_PARAGRAPH = re.compile(r"</(?:p|blockquote|pre)>\s*", re.IGNORECASE)
_TAG = re.compile(r"<[^<>]*>")
_QUOTE_LINE = re.compile(r"""<(p|span) class=["'][\w -]{0,99}\bquote-inline\b""")
_EMOJI = re.compile(r":(?<!\w:)(\w{2,}+):(?!\w)", re.ASCII)
_PUBLIC = (None, "public", "unlisted")


def read(record: Record) -> Draft | list[Any] | None:
    if "content" in record and _is_status(record):
        return _status(record)
    if isinstance(event := record.get("event"), str) and (
        "payload" in record or "stream" in record
    ):
        payload = record.get("payload")
        if event == "delete":
            return deletion(payload, snowflake=False)
        if event != "update":
            raise NotAPost("edit" if event == "status.update" else "other Mastodon event")
        return [decode(payload.encode(errors="replace")) if isinstance(payload, str) else payload]
    return None


def _is_status(record: Record) -> bool:
    """Also where a script has dropped some of its fields."""
    return (
        dig(record, "account", "acct") is not None
        or isinstance(record.get("reblog"), dict)
        or str(record["content"]).startswith(("<p>", "<p "))
    )


def _status(status: Record) -> Draft:
    is_boost = isinstance(status.get("reblog"), dict)
    shown = status["reblog"] if is_boost else status
    for each in (status, shown):
        if each.get("visibility") not in _PUBLIC or dig(each, "account", "suspended"):
            raise NotAPost("direct message" if each.get("visibility") == "direct" else PRIVATE)
    text = shown.get("content")
    if isinstance(text, str):
        text = _plain(text)
        if warning := shown.get("spoiler_text"):
            text = f"{warning}\n\n{text}"
        text = _without_emoji(text, shown.get("emojis"))
    return Draft(
        status | {"language": shown.get("language")},
        (status.get("created_at"),),
        status.get("id"),
        text,
        dig(status, "account", "acct") or status.get("account"),
        shown.get("url") or shown.get("uri"),
        PostKind.REPOST if is_boost else PostKind.ORIGINAL,
        snowflake=False,
        credited=dig(shown, "account", "acct") or shown.get("account") if is_boost else None,
        removed_with=distinct(name_of(shown.get("id"))) if is_boost else (),
    )


def html_as_text(content: str) -> str:
    """The text of a status. Servers sanitise it to a few plain tags, so no parser is needed.

    >>> html_as_text('<p>Fish &amp; <a href="/t">#<span>chips</span></a></p><p>Now</p>')
    'Fish & #chips\\n\\nNow'
    """
    return _without_emoji(_plain(content), None)


def _without_emoji(text: str, listed: Any) -> str:
    """Custom emoji are pictures. Without the status's list, all that looks like one is taken."""
    if not isinstance(listed, list):
        return _EMOJI.sub("", text).strip()
    codes = {str(dig(emoji, "shortcode")) for emoji in listed}
    return _EMOJI.sub(lambda code: "" if code[1] in codes else code[0], text).strip()


def _without_quote_line(content: str) -> str:
    """A quote carries "RE:" and a link, for apps that cannot show the post that it quotes."""
    if "quote-inline" in content and (start := _QUOTE_LINE.search(content)):
        depth = 0
        for tag in re.compile(rf"<(/?){start[1]}\b[^<>]*>").finditer(content, start.start()):
            depth += -1 if tag[1] else 1
            if not depth:
                return content[: start.start()] + content[tag.end() :]
    return content


def _plain(content: str) -> str:
    content = _without_quote_line(content)
    return unescape(_TAG.sub("", _PARAGRAPH.sub("\n\n", _BREAK.sub("\n", content)))).strip()
