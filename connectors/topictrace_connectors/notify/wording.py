"""An alert in words, for a chat message, a pager or a terminal."""

import re
import textwrap

from topictrace_core.records import Alert, Example, Topic
from topictrace_core.spelling import unescaped

_KINDS = {
    "emerge": "New story",
    "split": "Story split",
    "surge": "Story surging",
    "update": "Update",
}
# Control characters, and those that reorder the text after them.
_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]+")


def one_line(text: str) -> str:
    r"""
    >>> one_line("red\x1b[31m\r\nalert")
    'red [31m alert'
    """
    return _CONTROLS.sub(" ", text)


def headline(story: Alert | Topic) -> str:
    """The label stands in for a headline that was withdrawn, or that an old record lacks."""
    return story.headline or story.label


def kind(alert: Alert) -> str:
    return _KINDS[alert.type] + (f" in {alert.group}" if alert.group else "")


def title(alert: Alert) -> str:
    return one_line(f"{kind(alert)}: {headline(alert)}")


def evidence(alert: Alert) -> str:
    authors = f" by {alert.authors:,} authors" if alert.authors else ""
    # For words that were hardly seen before, the exact figure means nothing.
    times = "over 100" if alert.rise > 100 else f"{alert.rise:.0f}"
    rise = f", {times}× usual" if alert.rise >= 2 else ""
    alike = ", near-copies of one text" if alert.near_copies else ""
    return f"{alert.posts:,} post{'' if alert.posts == 1 else 's'}{authors}{rise}{alike}"


def details(alert: Alert) -> str:
    lines = [
        f"{evidence(alert)}, as of {alert.raised_at}.",
        f"Terms: {', '.join(alert.terms)}",
        *map(_quote, alert.examples),
        *filter(None, [alert.link]),
    ]
    return "\n".join(map(one_line, lines))


def excerpt(example: Example, most: int) -> str:
    return "".join(textwrap.wrap(unescaped(example.text), most, max_lines=1, placeholder="…"))


def _quote(example: Example) -> str:
    source = ", ".join(filter(None, (example.author, example.url or f"post {example.id}")))
    return f"“{excerpt(example, 400)}” ({source})"
