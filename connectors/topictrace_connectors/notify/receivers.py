"""One attempt to hand one alert to one receiver, in the form that it expects."""

import re
import time
from dataclasses import dataclass
from datetime import UTC, datetime
from hashlib import sha256
from urllib.parse import urlsplit

import msgspec

from topictrace_connectors.notify.options import NotifyOptions
from topictrace_connectors.notify.slack import for_slack
from topictrace_connectors.notify.wording import details, headline, one_line, title
from topictrace_connectors.options import Secret
from topictrace_connectors.web import NoAnswer, request, retry_after
from topictrace_core.records import Alert

# An alert is a moment, but Alertmanager wants a span, long enough to outlast its grouping delays.
FIRES_FOR = 1800  # seconds

_SLACK_ERROR = re.compile(rb"[a-z_]{1,60}")  # any other body might echo the address


class Undelivered(Exception):
    """Its message never holds the address, which is often the credential."""

    def __init__(self, reason: str, *, retry_after: float = 0, refused: bool = False) -> None:
        super().__init__(reason)
        self.retry_after = retry_after  # seconds
        self.refused = refused  # the receiver objects to this alert, and may take others


@dataclass(frozen=True)
class Receiver:
    kind: str
    number: int  # among those of its kind
    address: Secret
    timeout: float

    def __str__(self) -> str:
        return f"{self.kind} {self.number}"

    @property
    def key(self) -> str:
        """Names the receiver in the outbox without giving its address away."""
        return sha256(f"{self.kind} {self.address.reveal()}".encode()).hexdigest()[:20]

    @property
    def keeps_firing(self) -> bool:
        return self.kind == "alertmanager"

    def send(self, alert: Alert, now: float | None = None) -> None:
        body: object = alert
        if self.kind == "slack":
            body = for_slack(alert)
        elif self.kind == "alertmanager":
            body = [_for_alertmanager(alert, now or time.time())]
        self._post(body, {"Idempotency-Key": alert.id})

    def repeat(self, firing: list[tuple[Alert, float]]) -> None:
        """Send alerts to Alertmanager again, each with the moment at which it began to fire."""
        self._post([_for_alertmanager(alert, since) for alert, since in firing], {})

    def _post(self, body: object, headers: dict[str, str]) -> None:
        try:
            answer = request(
                "POST",
                self._url(),
                self.timeout,
                read=100 if self.kind == "slack" else 0,
                content=msgspec.json.encode(body),
                headers=headers | {"Content-Type": "application/json"},
            )
        except NoAnswer as error:
            raise Undelivered(str(error)) from None
        if not 200 <= answer.status < 300:  # a redirected POST would become a GET
            named = _SLACK_ERROR.fullmatch(answer.body.strip())
            cause = named[0].decode() if named else ""
            cause = f" ({cause})" if cause not in self.address.reveal() else ""
            raise Undelivered(
                f"it answered HTTP {answer.status}{cause}",
                retry_after=retry_after(answer.headers.get("Retry-After", "")),
                refused=answer.status in (400, 413, 422),
            )

    def _url(self) -> Secret:
        parts = urlsplit(self.address.reveal())
        if self.kind == "alertmanager" and not parts.path.endswith("/api/v2/alerts"):
            parts = parts._replace(path=parts.path.rstrip("/") + "/api/v2/alerts")
        return Secret(parts.geturl())


def receivers_of(options: NotifyOptions) -> list[Receiver]:
    return [
        Receiver(kind, number, address, options.timeout / 1000)
        for kind, addresses in options.addresses.items()
        for number, address in enumerate(dict.fromkeys(addresses), 1)
    ]


def _for_alertmanager(alert: Alert, since: float) -> object:
    # Its templates pass annotations on to Slack unescaped.
    inert = str.maketrans("<>", "‹›")
    labels = {
        "alertname": "TopictraceStory",
        "severity": "warning",
        "type": alert.type,
        "strength": alert.strength,
        "alert_id": alert.id,
    }
    annotations = {
        "summary": title(alert).translate(inert),
        "headline": one_line(headline(alert)).translate(inert),
        "description": details(alert).translate(inert),
        "topics": ", ".join(alert.topics).translate(inert),
    }
    start, end = (datetime.fromtimestamp(since + after, UTC) for after in (0, FIRES_FOR))
    body = {"labels": labels, "annotations": annotations, "startsAt": start, "endsAt": end}
    if alert.link:
        body["generatorURL"] = annotations["link"] = alert.link
    return body
