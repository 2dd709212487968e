"""Each of a Jetstream's posts comes once, whatever happens to the connection."""

import ssl
import time

import pytest
import trustme

from benchmarks.jetstream import LocalJetstream
from tests.live.support import now, watching
from topictrace_connectors.live import jetstream
from topictrace_connectors.live.jetstream import Jetstream
from topictrace_connectors.live.opening import open_sources
from topictrace_core.errors import TopictraceError

START = now() - 1_000_000


@pytest.fixture(params=[1, 2], ids=["v1", "v2"])
def server(request):
    with LocalJetstream(request.param) as server:
        grow(server, 200)
        yield server


def grow(server, count):
    """Two posts a second, which share their time."""
    for number in range(len(server.posts), count):
        server.posts.append((1000 * (START + number // 2 * 1000), "Fog"))


def numbers(watch):
    return [int((each.get("payload") or each["commit"])["rkey"]) for each in watch.messages]


def test_hang_ups_and_overlaps_neither_lose_nor_repeat(server):
    server.early = 150
    with watching(Jetstream([server.url], START + 10_000)) as watch:
        for count in (201, 400, 403):
            watch.has(len(server.posts) - 20)
            server.hang_up()
            grow(server, count)
        watch.has(383)
    assert numbers(watch) == list(range(20, 403)) and not watch.gaps
    assert (server.queries[-1]["cursor"] == "400") == ("xrpc" in server.url)


@pytest.mark.parametrize("skew", [-4_000_000, 20_000_000])
def test_another_host_takes_over_by_time(server, skew, monkeypatch):
    with LocalJetstream(2, first_seq=9000, skew=skew) as other:
        other.posts = server.posts
        monkeypatch.setattr(jetstream, "PUBLIC_HOSTS", [server.url, other.url])
        sources = open_sources(["bluesky"], backlog=None, poll_every=1000, tokens=[])
        with watching(*sources) as watch:
            watch.has(200)
            server.answers = [(404, {})] * 100
            server.hang_up()
            watch.until(lambda: other.open)
            grow(server, 300)
            watch.has(300)
    assert numbers(watch) == list(range(300)) and not watch.gaps


def test_a_stale_cursor_is_recorded_as_one_gap(server):
    with watching(Jetstream([server.url], START)) as before:
        before.has(200)
    grow(server, 300)
    server.oldest = 260
    with watching(Jetstream([server.url], START), notes=before.notes) as watch:
        watch.has(40)
    assert numbers(watch) == list(range(260, 300))
    assert len(watch.gaps) == watch.board.sources["bluesky"].gaps == 1


def test_a_server_that_has_numbered_its_events_anew_is_asked_by_time(server):
    with watching(Jetstream([server.url], START)) as before:
        before.has(200)
    server._first_seq = -50
    grow(server, 300)
    with watching(Jetstream([server.url], START), notes=before.notes) as watch:
        watch.has(100)
    assert numbers(watch) == list(range(200, 300)) and not watch.gaps


def test_a_stalled_connection_is_replaced(server, monkeypatch):
    monkeypatch.setattr(jetstream, "SILENCE", 0.5)
    with watching(Jetstream([server.url], START)) as watch:
        watch.has(200)
        server.stalled |= server.open
        grow(server, 210)
        watch.has(210)
    assert numbers(watch) == list(range(210))


def test_a_server_that_is_busy_is_left_alone_for_as_long_as_it_asks(server):
    server.answers, began = [(503, {}), (429, {"Retry-After": "1"})], time.monotonic()
    with watching(Jetstream([server.url], START)) as watch:
        watch.has(200)
    assert time.monotonic() - began >= 1 and len(server.queries) == 3


def test_an_error_frame_is_no_message_and_a_broken_frame_is_passed_on(server):
    with watching(Jetstream([server.url], START)) as watch:
        watch.has(200)
        (connection,) = server.open
        connection.send("[1]")
        connection.send('{"$type":"error","error":"ConsumerTooSlow"}')
        watch.has(201)
        watch.until(lambda: len(server.queries) == 2)
    assert watch.messages[200:] == [[1]]


def test_over_tls_only_a_trusted_server_is_read(tmp_path, monkeypatch):
    authority, context = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    with LocalJetstream(tls=context) as server, watching(Jetstream([server.url], START)) as watch:
        grow(server, 3)
        watch.until(lambda: "certificate" in watch.board.lines()[0])
        assert not watch.messages
        monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(tmp_path / "ca.pem"))
        watch.has(3)


def test_a_wrong_address_is_an_error_at_the_start(server):
    server.answers = [(404, {})]
    with (
        watching(Jetstream([server.url], START)) as watch,
        pytest.raises(TopictraceError, match="bluesky: it answered 404"),
    ):
        watch.has(1)
