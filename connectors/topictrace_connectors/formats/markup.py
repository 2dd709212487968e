"""Texts without the markup that platforms put in them."""

import html
import re
from typing import Any

# With its semicolon, since html.unescape alone also changes the "&copy=1" of a link.
_ENTITY = re.compile(r"&(?:amp|lt|gt|quot|apos|nbsp|#\d{1,7}|#x[0-9a-fA-F]{1,6});")
_BREAK = re.compile(r"<br ?/?>|</(?:li|h\d)>", re.IGNORECASE)
_PARAGRAPH = re.compile(r"</(?:p|blockquote|pre)>\s*", re.IGNORECASE)
_TAG = re.compile(r"</?[a-zA-Z][^<>]*>")
# A quote carries "RE:" and a link, for apps that cannot show the post that it quotes.
_QUOTE_LINE = re.compile(r"<(p|span) class=.[\w -]{0,99}\bquote-inline\b.{0,999}?</a></\1>")
_EMOJI = re.compile(r":(?<!\w:)(\w{2,}+):(?!\w)", re.ASCII)
_SLACK = re.compile(r"<(?:([@#])|!|(?=https?:|mailto:))([^<>|]*)(?:\|([^<>]*))?>")
_YOUTUBE = re.compile(r"<a [^<>]*>|</?(?:a|b|i|del)>|\ufeff")


def unescaped(text: str) -> str:
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)


def of_slack(text: str) -> str:
    """A link or a mention as its label. Slack's emoji are names, which would pass for words."""
    return without_emoji(_SLACK.sub(lambda tag: (tag[1] or "") + (tag[3] or tag[2]), text))


def of_youtube(text: str) -> str:
    return _YOUTUBE.sub("", _BREAK.sub("\n", text))


def of_mastodon(content: str) -> str:
    """Servers sanitise a status to a few plain tags, so no parser is needed. Entities stay."""
    content = _QUOTE_LINE.sub("", content, 1) if "quote-inline" in content else content
    return _TAG.sub("", _PARAGRAPH.sub("\n\n", _BREAK.sub("\n", content))).strip()


def without_emoji(text: str, listed: Any = None) -> str:
    """Custom emoji are pictures. Without their list, all that looks like one is taken."""
    if type(listed) is not list or not listed:
        return text if listed == [] else _EMOJI.sub("", text).strip()
    codes = {str(each.get("shortcode")) for each in listed if type(each) is dict}
    return _EMOJI.sub(lambda code: "" if code[1] in codes else code[0], text).strip()
