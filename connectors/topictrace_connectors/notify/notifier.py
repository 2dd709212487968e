"""The listener that queues alerts, and a thread a receiver that delivers them."""

import logging
import time
from pathlib import Path
from threading import Event, Thread

from msgspec.structs import replace

from topictrace_connectors.metrics import Metrics
from topictrace_connectors.notify.deletions import Deletions
from topictrace_connectors.notify.options import NotifyOptions
from topictrace_connectors.notify.outbox import Outbox
from topictrace_connectors.notify.receivers import FIRES_FOR, Receiver, Undelivered, receivers_of
from topictrace_connectors.notify.triage import Triage, pages
from topictrace_connectors.options import format_duration
from topictrace_core.output import Output, without
from topictrace_core.records import Alert

FIRST_RETRY = 0.5  # seconds, doubled with each failure in a row
LAST_RETRY = 60.0
LONGEST_PAUSE = 6 * 3600  # that a receiver can ask for
REPEAT_EVERY = 60.0  # Alertmanager keeps no alerts over a restart, and expects them again

log = logging.getLogger(__name__)


class Notifier:
    """Delivery is at least once: an alert is on disk before the flow moves on, and stays there
    until its receiver has taken it."""

    def __init__(
        self, options: NotifyOptions, folder: Path | None, metrics: Metrics, lateness: int = 0
    ) -> None:
        self._options, self._folder, self._metrics = options, folder, metrics
        self._triage = Triage(options.max_age, lateness)
        self._outbox: Outbox | None = None
        self._couriers: list[_Courier] = []
        self._told_of_old_alerts = False
        self._deleted = Deletions()

    def __call__(self, output: Output) -> None:
        outbox = self._outbox or self._open()
        for courier in self._couriers:
            if courier.error:
                raise courier.error
        self._deleted.note(output.deleted)
        alerts = [without(alert, self._deleted) for alert in output.alerts]
        if output.deleted:
            outbox.remove_posts(set(output.deleted))
        if news := self._news(replace(output, alerts=alerts), outbox):
            outbox.add(news)
            self._metrics.announce([*filter(pages, news)])
            for courier in self._couriers:
                courier.wake.set()

    def _news(self, output: Output, outbox: Outbox) -> list[Alert]:
        """Fresh alerts, and old ones whose stories prove to be going on."""
        fresh = list(filter(self._triage.is_fresh, output.alerts))
        if len(fresh) < len(output.alerts):
            outbox.hold([alert for alert in output.alerts if alert not in fresh])
            if self._couriers and not self._told_of_old_alerts:
                self._told_of_old_alerts = True
                log.warning(
                    "Alerts from over %s ago are written, but are sent to receivers only if their"
                    " stories are still going on (--max-alert-age 0 sends them all).",
                    format_duration(self._options.max_age),
                )
        going_on = {topic.topic for topic in output.topics if self._triage.is_going_on(topic)}
        going_on -= {topic for alert in filter(pages, fresh) for topic in alert.topics}
        return (outbox.held(going_on) if going_on else []) + fresh

    def _open(self) -> Outbox:
        # Not before the first output: only then is the state folder known to be this run's own.
        receivers = receivers_of(self._options)
        pagers = [receiver.key for receiver in receivers if receiver.keeps_firing]
        path = self._folder / "outbox.sqlite" if self._folder else None
        self._outbox = Outbox(path, [receiver.key for receiver in receivers], pagers)
        self._metrics.waiting.set_function(self._outbox.waiting)
        self._couriers = [_Courier(receiver, self._outbox, self._metrics) for receiver in receivers]
        for courier in self._couriers:
            courier.start()
        return self._outbox

    def close(self, patience: float) -> int:
        """Deliver what is left, until `patience` seconds pass in vain. Returns what remains."""
        if not self._outbox:
            return 0
        waiting, deadline = self._outbox.waiting(), time.monotonic() + patience
        for courier in self._couriers:
            courier.wake.set()
        while waiting and time.monotonic() < deadline:
            time.sleep(0.02)
            if (left := self._outbox.waiting()) < waiting:
                waiting, deadline = left, time.monotonic() + patience
        for courier in self._couriers:
            courier.stop()
        return waiting


class _Courier(Thread):
    def __init__(self, receiver: Receiver, outbox: Outbox, metrics: Metrics) -> None:
        super().__init__(name=str(receiver), daemon=True)
        self._receiver, self._outbox, self._metrics = receiver, outbox, metrics
        self._stopping = False
        self._backoff = FIRST_RETRY
        self._repeat_at = 0.0
        self.wake = Event()
        self.error: Exception | None = None

    def stop(self) -> None:
        self._stopping = True
        self.wake.set()

    def run(self) -> None:
        try:
            while not self._stopping:
                self.wake.wait(self._deliver_next())
                self.wake.clear()
        except Exception as error:  # raised again in the flow: alerts must not stop quietly
            self.error = error

    def _deliver_next(self) -> float | None:
        """Returns the seconds until there is more to do, or None if that takes a new alert."""
        key, kind = self._receiver.key, self._receiver.kind
        if not (owed := self._outbox.next(key)):
            return self._repeat() if self._receiver.keeps_firing else None
        alert, not_before = owed
        if self._stopping:  # the alert may be the next run's by now
            return None
        if (pause := not_before - time.time()) > 0:
            return pause
        try:
            self._receiver.send(alert, now := time.time())
        except Undelivered as failure:
            asked = min(failure.retry_after, LONGEST_PAUSE)
            self._outbox.failed(key, alert, not_before=time.time() + asked, refused=failure.refused)
            self._metrics.count_attempt(kind, delivered=False)
            pause, self._backoff = max(asked, self._backoff), min(2 * self._backoff, LAST_RETRY)
            log.warning(
                "Alert %s did not reach %s: %s. Trying again in %.3g s.",
                *(alert.id, self._receiver, failure, pause),
            )
            return pause
        self._outbox.delivered(key, alert, now, fires=self._receiver.keeps_firing)
        self._metrics.count_attempt(kind, delivered=True)
        self._backoff = FIRST_RETRY
        return 0

    def _repeat(self) -> float:
        if time.monotonic() >= self._repeat_at:
            self._repeat_at = time.monotonic() + REPEAT_EVERY
            try:
                if firing := self._outbox.firing(self._receiver.key, time.time() - FIRES_FOR):
                    self._receiver.repeat(firing)
            except Undelivered as failure:
                self._metrics.count_attempt(self._receiver.kind, delivered=False)
                log.warning(
                    "The firing alerts did not reach %s again: %s.", self._receiver, failure
                )
        return max(0, self._repeat_at - time.monotonic())
