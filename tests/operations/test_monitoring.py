import socket
import time
from contextlib import ExitStack
from types import SimpleNamespace

import psutil
import pytest
import requests
from prometheus_client.parser import text_string_to_metric_families

from tests.operations.support import alert
from topictrace_connectors import metrics as metrics_module
from topictrace_connectors.metrics import Metrics
from topictrace_connectors.notify.notifier import Notifier
from topictrace_connectors.notify.options import NotifyOptions
from topictrace_connectors.server import MOST_CONNECTIONS, serve
from topictrace_core.errors import TopictraceError
from topictrace_core.output import Output, Vitals, WindowStats
from topictrace_core.records import Counts

LAST_ALERT = "topictrace_last_alert_timestamp_seconds emerge strong"


@pytest.fixture
def metrics():
    return Metrics(stalled_after=100)


@pytest.fixture
def url(metrics):
    pages = {"/": lambda: ("text/html", b"<p>posts"), "/broken": lambda: 1 / 0}
    with serve("0", metrics, pages, ["Tracer.example"]) as url:
        yield url


def scrape(url):
    families = text_string_to_metric_families(requests.get(f"{url}/metrics").text)
    samples = (sample for family in families for sample in family.samples)
    return {" ".join([s.name, *sorted(s.labels.values())]): s.value for s in samples}


def test_counters_are_there_before_they_first_rise(url):
    values = scrape(url)
    assert values["topictrace_alerts_total split strong"] == 0
    assert values["topictrace_transitions_total emerge weak"] == 0
    assert values["topictrace_delivery_failures_total slack"] == 0
    assert values["topictrace_posts_total late"] == 0


def test_outputs_become_metrics(url, metrics):
    now = time.time()
    vitals = Vitals(
        seconds={"terms": 0.5},
        lag=[("posts", 3, 70)],
        watermark=round((now - 500) * 1000),
        closed_at=now - 3,
        snapshot_at=now - 200,
    )
    for _ in range(2):
        window = WindowStats(0, 60_000, posts=9, nodes=40, edges=90)
        metrics(Output([window], alerts=[alert()], counts=Counts(10, 9, late=1), vitals=vitals))
    values = scrape(url)
    assert values["topictrace_posts_total accepted"] == 18
    assert values["topictrace_posts_total late"] == 2
    assert values["topictrace_alerts_total emerge strong"] == 2
    assert values["topictrace_stage_seconds_total terms"] == 1
    assert values["topictrace_consumer_lag 3 posts"] == 70
    assert values["topictrace_graph_edges"] == 90
    assert values["topictrace_watermark_delay_seconds"] == pytest.approx(500, abs=30)
    assert values["topictrace_snapshot_age_seconds"] == pytest.approx(200, abs=30)
    assert values["topictrace_close_to_emit_seconds_bucket 2.5"] == 0
    assert values["topictrace_close_to_emit_seconds_count"] == 2
    assert not [name for name in values if "ferry" in name]


def test_an_old_alert_is_counted_but_fires_no_rule(url, metrics):
    notifier, old = Notifier(NotifyOptions(), None, metrics), Output(alerts=[alert(age=86_400)])
    notifier(old)
    metrics(old)
    assert scrape(url)["topictrace_alerts_total emerge strong"] == 1
    assert scrape(url)[LAST_ALERT] == 0
    notifier(Output(alerts=[alert()]))
    assert scrape(url)[LAST_ALERT] == pytest.approx(time.time(), abs=30)


def test_a_peer_does_not_look_like_a_silent_feed():
    assert b"topictrace_" not in Metrics(is_peer=True).page()[1]


def test_an_outage_is_unready_but_only_silence_is_unhealthy(url, metrics, monkeypatch):
    def statuses():
        return [requests.get(f"{url}/{check}").status_code for check in ("healthz", "readyz")]

    assert statuses() == [200, 503]
    metrics(Output())
    assert statuses() == [200, 200]
    metrics(Output(vitals=Vitals(connected=False)))
    assert statuses() == [200, 503]
    metrics(Output(vitals=Vitals(connected=True)))
    monkeypatch.setattr(metrics_module, "SILENT_AFTER", -1)
    assert statuses() == [503, 503]


def test_a_bare_port_is_loopback_and_keeps_its_posts_from_other_sites(url):
    assert url.startswith("http://127.0.0.1:")
    assert requests.get(f"{url}/?story=1").text == "<p>posts"
    assert requests.get(url, headers={"Host": "localhost:80"}).ok
    assert requests.get(url, headers={"Host": "tracer.example"}).ok
    assert requests.get(url, headers={"Host": "other.example"}).status_code == 403


def test_the_host_is_checked_on_any_address(metrics, monkeypatch):
    bind = socket.socket.bind  # the server is told of every interface, and gets loopback
    monkeypatch.setattr(socket.socket, "bind", lambda self, _: bind(self, ("127.0.0.1", 0)))
    monkeypatch.setattr(socket.socket, "getsockname", _as_wildcard(socket.socket.getsockname))
    with serve("0.0.0.0:0", metrics, {"/": lambda: ("text/html", b"posts")}) as url:
        url = url.replace("0.0.0.0", "127.0.0.1")
        assert requests.get(url, headers={"Host": "192.0.2.7:9464"}).ok
        assert requests.get(url, headers={"Host": "other.example"}).status_code == 403
        assert requests.get(f"{url}/metrics", headers={"Host": "other.example"}).ok


def _as_wildcard(getsockname):
    return lambda self: ("0.0.0.0", getsockname(self)[1])


def test_slow_connections_use_few_descriptors_and_keep_out_no_probe(url):
    process, address = psutil.Process(), ("127.0.0.1", int(url.rpartition(":")[2]))
    before, count = process.num_fds(), 4 * MOST_CONNECTIONS
    with ExitStack() as stack:
        for _ in range(count):
            stack.enter_context(socket.create_connection(address)).send(b"GET /")
        assert requests.get(f"{url}/healthz").ok
        assert process.num_fds() - before - count <= MOST_CONNECTIONS + 1


def test_a_missing_or_failing_page_does_not_stop_the_server(url):
    assert requests.get(f"{url}/nothing").status_code == 404
    assert requests.get(f"{url}/broken").status_code == 500
    assert requests.get(url).ok


def test_a_port_in_use_is_named(url, metrics):
    address = url.removeprefix("http://")
    with pytest.raises(TopictraceError, match=f"Cannot listen on {address}: Address already"):
        serve(address, metrics, {}).__enter__()


@pytest.fixture
def clock(monkeypatch):
    clock = SimpleNamespace(now=time.monotonic(), time=time.time)
    clock.monotonic = lambda: clock.now
    monkeypatch.setattr(metrics_module, "time", clock)
    return clock


@pytest.mark.parametrize(
    ("first", "then", "stalls"),
    [
        (Output(counts=Counts(accepted=1)), Output(), True),
        (Output(), Output(counts=Counts(late=1)), True),
        (Output(), Output(vitals=Vitals(lag=[("posts", 0, 5)])), True),
        (Output(counts=Counts(late=1)), Output(), False),
        (Output(), Output(), False),
    ],
    ids=["a post waits", "all are late", "unread", "one was late", "quiet"],
)
def test_posts_without_progress_are_a_stall(url, metrics, clock, first, then, stalls):
    def is_stalled():
        ready = requests.get(f"{url}/readyz")
        assert scrape(url)["topictrace_stalled"] == ("no window closes" in ready.text)
        return not ready.ok

    metrics(Output(vitals=Vitals(watermark=1000)))
    metrics(first)
    for second in range(10, 130, 10):
        assert second > 100 or not is_stalled()
        clock.now += 10
        metrics(then)
    assert is_stalled() == stalls and requests.get(f"{url}/healthz").ok
    metrics(Output(vitals=Vitals(watermark=2000)))
    assert not is_stalled()


def test_a_peer_that_waits_for_process_0_is_unready_but_alive(clock):
    peer = Metrics(is_peer=True)
    peer(Output())
    clock.now += 3600
    assert peer.why_unready() and not peer.why_unhealthy()


def test_each_alert_has_a_series_for_a_while(url, metrics, clock):
    def series():
        return [name for name in scrape(url) if name.startswith("topictrace_story_alert")]

    metrics.announce([alert("a"), alert("b")])
    assert len(series()) == 2
    metrics.announce([alert(str(number)) for number in range(500)])
    assert len(series()) == 100
    clock.now += 601
    metrics(Output())
    assert series() == []
