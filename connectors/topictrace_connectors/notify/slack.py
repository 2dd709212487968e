"""An alert as a Slack message. Users' text goes only where Slack applies no markup."""

import html
import re
from urllib.parse import quote

from topictrace_connectors.notify.triage import raised_at
from topictrace_connectors.notify.wording import evidence, excerpt, headline, kind, one_line
from topictrace_connectors.options import is_web_address
from topictrace_core.records import Alert, Example

QUOTES = 2
# Slack refuses a message whose text is longer in any one place.
_HEADER, _TEXT = 150, 2000


def for_slack(alert: Alert) -> object:
    """`text` is for notifications, and for services that take this format but not its blocks."""
    about = f"{kind(alert)}: {alert.label} · {evidence(alert)}"
    utc = f"{alert.raised_at[:10]} {alert.raised_at[11:16]} UTC"
    when = f"<!date^{int(raised_at(alert))}^{{date_short_pretty}} {{time}}|{utc}>"
    link = _link(alert.link, "Open the story")
    shown = alert.examples[:QUOTES]
    lines = [headline(alert), f"{about} · {utc}", *(_quoted(each) for each in shown)]
    return {
        "text": "\n".join([*map(_escaped, lines), *filter(None, [link])]),
        "blocks": [
            {"type": "header", "text": _plain(headline(alert), _HEADER)},
            {"type": "section", "text": _plain(about)},
            *(_context(_plain(_quoted(each)), _link(each.url, "Post")) for each in shown),
            _context(None, " · ".join(filter(None, (when, link)))),
        ],
        "mrkdwn": False,
        "unfurl_links": False,
        "unfurl_media": False,
    }


def _quoted(example: Example) -> str:
    return f"“{excerpt(example, 280)}” {example.author}".rstrip()


def _context(plain: object, markup: str) -> object:
    own = markup and {"type": "mrkdwn", "text": markup, "verbatim": True}
    return {"type": "context", "elements": [*filter(None, (plain, own))]}


def _plain(text: str, most: int = _TEXT) -> object:
    return {"type": "plain_text", "text": _escaped(text, most) or "…", "emoji": False}


def _escaped(text: str, most: int = _TEXT) -> str:
    # Slack acts on <!channel> and <@user>; others that take its format act on a bare @channel.
    text = html.escape(one_line(text), quote=False)
    text = re.sub(r"@(?=(channel|here|everyone|all)\b)", "@\u200b", text, flags=re.IGNORECASE)
    return text if len(text) <= most else re.sub(r"&\w*$", "", text[: most - 1]) + "…"


def _link(address: str, words: str) -> str:
    safe = quote(address, safe="%/:?#[]@!$&'()*+,;=")
    return f"<{safe}|{words}>" if len(safe) < _TEXT / 2 and is_web_address(safe) else ""
