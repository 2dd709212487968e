"""A run's outputs as Prometheus metrics, and its health."""

import time
from collections import deque
from collections.abc import Iterator
from itertools import product
from typing import get_args

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.exposition import generate_latest
from prometheus_client.metrics import disable_created_metrics
from prometheus_client.registry import Collector

from topictrace_connectors.live.board import Board
from topictrace_core.output import Output, Vitals
from topictrace_core.posts import iso_time
from topictrace_core.records import Alert, AlertType, EventType, Strength

SILENT_AFTER = 300  # seconds without a word from the flow, which reports even when idle
_ANNOUNCED_FOR = 600  # seconds for which an alert has a series of its own
_MOST_ANNOUNCED = 100

_OUTCOMES = ("accepted", "skipped", "rejected", "late")
_RECEIVERS = ("webhook", "slack", "alertmanager")
_SOURCE_COUNTS = {
    "messages": "Messages from a live source",
    "failures": "Connections and polls that failed",
    "gaps": "Stretches that could not be read again",
}
_LATENCIES = (0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30)


class Metrics:
    """A listener. Labels take no text from posts, and the number of series is bounded."""

    def __init__(
        self,
        stalled_after: float = float("inf"),
        *,
        is_peer: bool = False,
        board: Board | None = None,
    ) -> None:
        disable_created_metrics()  # type: ignore[no-untyped-call]  # they double every counter
        self._is_peer, self._stall = is_peer, _Stall(stalled_after)
        self._announced: deque[tuple[float, tuple[str, ...]]] = deque()
        self._registry = CollectorRegistry()
        # A cluster's other processes see no output, and their zeros would read as a silent feed.
        self._exported = CollectorRegistry() if is_peer else self._registry
        ProcessCollector(registry=self._exported)
        self.board = board or Board()
        self._registry.register(_Sources(self.board))
        self._heard_at = time.monotonic()
        self._started = False
        self._connected = True
        self._watermark: float | None = None
        self._snapshot_at = time.time()
        counter, gauge = self._counter, self._gauge
        strengths = get_args(Strength)

        self._posts = counter("posts", "Input read", outcome=_OUTCOMES)
        self._delayed = counter("delayed_posts", "Accepted posts that came behind the watermark")
        self._windows = counter("windows", "Windows closed")
        self._transitions = counter(
            "transitions", "Transitions", type=get_args(EventType), strength=strengths
        )
        self._alerts = counter("alerts", "Alerts", type=get_args(AlertType), strength=strengths)
        # Rules read this and not the counter, whose rise is lost if it comes before a first scrape.
        self._story_alert = gauge(
            "story_alert_timestamp_seconds", "When it was news", "type", "strength", "alert_id"
        )
        self._last_alert = gauge(
            "last_alert_timestamp_seconds", "When an alert was last news", "type", "strength"
        )
        for labels in product([t for t in get_args(AlertType) if t != "update"], strengths):
            self._last_alert.labels(*labels)
        self._summaries = counter("summaries", "Summaries", outcome=("written", "failed"))
        self._stages = counter("stage_seconds", "Time spent working", stage=())
        self._deliveries = counter("deliveries", "Alerts delivered", receiver=_RECEIVERS)
        self._failures = counter("delivery_failures", "Failed attempts", receiver=_RECEIVERS)
        self.waiting = gauge("outbox_alerts", "Deliveries that are still to be made")
        self._lag = gauge("consumer_lag", "Messages not yet read", "topic", "partition")
        self._nodes = gauge("graph_nodes", "Terms in the last window's graph")
        self._edges = gauge("graph_edges", "Edges in the last window's graph")
        self._topics = gauge("topics", "Topics in the last window")
        gauge("broker_up", "Whether the broker answers").set_function(lambda: self._connected)
        gauge("stalled", "Whether posts wait while time stands still").set_function(
            lambda: self._stall.is_stalled
        )
        gauge("watermark_delay_seconds", "How far the watermark is behind the clock").set_function(
            lambda: float("nan") if self._watermark is None else time.time() - self._watermark
        )
        gauge("snapshot_age_seconds", "Time since the last snapshot, or the start").set_function(
            lambda: time.time() - self._snapshot_at
        )
        self._latency = Histogram(
            "topictrace_close_to_emit_seconds",
            "From the moment that a window could close until its records were written",
            buckets=_LATENCIES,
            registry=self._registry,
        )

    def _counter(self, name: str, meaning: str, **labels: tuple[str, ...]) -> Counter:
        counter = Counter(f"topictrace_{name}", meaning, labels, registry=self._registry)
        # Every series starts at 0: to increase(), one that first appears at 1 has not grown.
        for values in product(*labels.values()) if labels else ():
            counter.labels(*values)
        return counter

    def _gauge(self, name: str, meaning: str, *labels: str) -> Gauge:
        return Gauge(f"topictrace_{name}", meaning, labels, registry=self._registry)

    def __call__(self, output: Output) -> None:
        self._heard_at, self._started = time.monotonic(), True
        for outcome in _OUTCOMES:
            self._posts.labels(outcome).inc(getattr(output.counts, outcome))
        self._delayed.inc(output.counts.delayed)
        self._stall.note(output)
        self._retire_alerts()
        for event in output.events:
            self._transitions.labels(event.type, event.strength).inc()
        for alert in output.alerts:
            self._alerts.labels(alert.type, alert.strength).inc()
        self._summaries.labels("written").inc(len(output.summaries))
        self._summaries.labels("failed").inc(output.counts.failed_summaries)
        if output.windows:
            last = output.windows[-1]
            start = iso_time(last.start)
            self._windows.inc(len(output.windows))
            self._nodes.set(last.nodes)
            self._edges.set(last.edges)
            self._topics.set(
                sum((t.window_start, t.group) == (start, last.group) for t in output.topics)
            )
        self._note(output.vitals, closed=bool(output.windows))

    def announce(self, alerts: list[Alert]) -> None:
        """Each alert that pages gets a series, so that a rule fires for each story."""
        for alert in alerts:
            self._last_alert.labels(alert.type, alert.strength).set_to_current_time()
            labels = alert.type, alert.strength, alert.id
            self._story_alert.labels(*labels).set_to_current_time()
            self._announced.append((time.monotonic(), labels))
        self._retire_alerts()

    def _retire_alerts(self) -> None:
        announced, since = self._announced, time.monotonic() - _ANNOUNCED_FOR
        while announced and (len(announced) > _MOST_ANNOUNCED or announced[0][0] < since):
            self._story_alert.remove(*announced.popleft()[1])

    def _note(self, vitals: Vitals, *, closed: bool) -> None:
        for stage, seconds in vitals.seconds.items():
            self._stages.labels(stage).inc(seconds)
        for topic, partition, unread in vitals.lag:
            self._lag.labels(topic, partition).set(unread)
        if vitals.connected is not None:
            self._connected = vitals.connected
        if vitals.watermark is not None:
            self._watermark = vitals.watermark / 1000
        if vitals.snapshot_at is not None:
            self._snapshot_at = vitals.snapshot_at
        if closed and vitals.closed_at is not None:
            self._latency.observe(max(0.0, time.time() - vitals.closed_at))

    def count_attempt(self, receiver: str, *, delivered: bool) -> None:
        (self._deliveries if delivered else self._failures).labels(receiver).inc()

    def page(self) -> tuple[str, bytes]:
        return "text/plain; version=0.0.4; charset=utf-8", generate_latest(self._exported)

    def why_unhealthy(self) -> str | None:
        """What a restart might cure. A broker that is down is not such a thing, and nor is a
        peer's wait for process 0."""
        return None if self._is_peer else self._silence()

    def why_unready(self) -> str | None:
        if not self._started:
            return "starting"
        if not self._connected:
            return "the broker does not answer"
        if self.board.is_all_down:
            return "no source answers"
        return "posts arrive, but no window closes" if self._stall.is_stalled else self._silence()

    def _silence(self) -> str | None:
        silence = time.monotonic() - self._heard_at
        return f"the flow has been silent for {silence:.0f} s" if silence > SILENT_AFTER else None


class _Sources(Collector):
    """Read at each scrape, so these are current even while the flow is busy."""

    def __init__(self, board: Board) -> None:
        self._board = board

    def collect(self) -> Iterator[Metric]:
        sources = self._board.sources.items()
        up = GaugeMetricFamily("topictrace_source_up", "Whether it answers", labels=["source"])
        for name, health in sources:
            up.add_metric([name], not health.problem)
        yield up
        for count, meaning in _SOURCE_COUNTS.items():
            counter = CounterMetricFamily(f"topictrace_source_{count}", meaning, labels=["source"])
            for name, health in sources:
                counter.add_metric([name], getattr(health, count))
            yield counter


class _Stall:
    """Whatever the cause: for `limit` seconds there have been posts, and the watermark has stood.

    A post that was accepted waits until the watermark moves. Unread and late ones count only as
    long as there are such.
    """

    def __init__(self, limit: float) -> None:
        self._limit = limit
        self._watermark: int | None = None
        self._since: float | None = None
        self._until = 0.0

    def note(self, output: Output) -> None:
        now, vitals = time.monotonic(), output.vitals
        if vitals.watermark not in (None, self._watermark):
            self._watermark, self._since, self._until = vitals.watermark, None, 0.0
        elif output.counts.accepted or output.counts.late or any(n for *_, n in vitals.lag):
            self._since = self._since if now < self._until else now
            lasts = float("inf") if output.counts.accepted else now + self._limit / 2
            self._until = max(self._until, lasts)

    @property
    def is_stalled(self) -> bool:
        since = self._since
        return since is not None and since + self._limit < time.monotonic() < self._until
