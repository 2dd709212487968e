import json

import pytest

from tests.live.support import TOKEN, LocalMastodon, now, watching
from topictrace_connectors.live import mastodon
from topictrace_connectors.live.mastodon import Mastodon
from topictrace_connectors.live.opening import open_sources
from topictrace_connectors.options import Secret
from topictrace_core.errors import TopictraceError


@pytest.fixture
def server():
    with LocalMastodon() as server:
        yield server
        server.hang_up()


def source(server, path="", token=TOKEN):
    return Mastodon(server.address + path, Secret(token), now() - 600_000)


def ids(watch):
    return [json.loads(each["payload"])["id"] for each in watch.messages]


def post(server, count, **options):
    for _ in range(count):
        server.post(**options)


@pytest.mark.parametrize("path", ["", "/tags/ferry"])
def test_the_backlog_the_stream_and_the_backfill_meet_without_a_seam(server, path):
    post(server, 2, age=3_600_000)
    post(server, 2)
    timeline = "/api/v1/timelines/" + ("tag/ferry" if path else "public")
    # A post that is made during a backfill comes both ways.
    server.pages[timeline] = lambda *request: server.post() or server.timeline(*request)
    with watching(source(server, path)) as watch:
        watch.has(3)
        server.pages[timeline], server.limits = server.timeline, [0, 300]
        streams, server.streams = server.streams, []
        post(server, 100)
        streams[0].put(None)
        watch.has(103)
        server.post()
        server.send("delete", "97")
        watch.has(105)
    assert watch.messages.pop() == {"event": "delete", "payload": "97"}
    assert ids(watch) == [each["id"] for each in server.statuses[2:]] and not watch.gaps


@pytest.mark.parametrize("why", ["2 pages", "429"])
def test_a_backfill_past_a_limit_keeps_the_newest_and_records_the_gap(server, why, monkeypatch):
    server.post()
    with watching(source(server)) as before:
        before.has(1)
    post(server, 100)
    if why == "429":
        server.limits = [0, 0, 900_000]
    else:
        monkeypatch.setattr(mastodon, "MOST_PAGES", 2)
    with watching(source(server), notes=before.notes) as watch:
        watch.has(80)
    assert ids(watch) == [each["id"] for each in server.statuses[-80:]]
    assert len(watch.gaps) == 1 and why in watch.gaps[0]


def test_a_stream_without_heartbeats_is_replaced(server, monkeypatch):
    monkeypatch.setattr(mastodon, "SILENCE", 0.5)
    with watching(source(server)) as watch:
        watch.until(lambda: server.streams)
        silent, server.streams = server.streams, []
        server.post()
        watch.has(1)
    server.streams += silent
    assert ids(watch) == ["95"]


@pytest.mark.parametrize(
    ("path", "token", "error"), [("", TOKEN, "turned this feed off"), ("/tags/ferry", "x", "token")]
)
def test_a_feed_that_is_off_or_a_wrong_token_is_an_error_at_the_start(server, path, token, error):
    off = {"local": "disabled", "remote": "disabled"}
    server.configuration["timelines_access"] = {"live_feeds": off}
    with (
        watching(source(server, path, token)) as watch,
        pytest.raises(TopictraceError, match=error),
    ):
        watch.has(1)


def test_each_server_needs_a_token_of_its_own():
    servers = ["mastodon://127.0.0.1:1", "mastodon://127.0.0.1:2"]
    with pytest.raises(TopictraceError, match="TOPICTRACE_MASTODON_TOKEN"):
        open_sources(servers, backlog=0, poll_every=1000, tokens=[Secret(TOKEN)])
