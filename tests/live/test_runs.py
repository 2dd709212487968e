"""Live sources through the command line."""

import json
import os

import httpx
import pytest

from benchmarks.jetstream import LocalJetstream, traced
from benchmarks.kafka.product import Product, counts, records
from tests.flow.support import MINUTE, stream, with_a_story
from tests.live.support import TOKEN, LocalMastodon, Site, now, rss
from tests.operations.support import LocalReceiver, free_port
from topictrace.configure import settings_from
from topictrace_connectors.formats import InputOptions, PostParser
from topictrace_core.errors import TopictraceError

QUICK = "--window", "10s", "--lateness", "1s", "--idle", "1s", "--no-summaries", "--no-report"
WITH_TOKEN = os.environ | {"TOPICTRACE_MASTODON_TOKEN": TOKEN}


def on_jetstream(posts):
    return [(1000 * each.time, each.text) for each in PostParser(InputOptions()).parse(posts).posts]


def test_each_post_is_traced_once_over_kills_and_a_change_of_host(tmp_path):
    posts = on_jetstream(stream(20, start=now() - 25 * MINUTE))
    flags = *QUICK, "--assignments", "--out", tmp_path
    with LocalJetstream(1) as first, LocalJetstream(2, first_seq=7000) as second:
        for server, count, saving in ((first, 400, "1h"), (second, 800, "50ms")):
            server.posts = posts[:count]
            with Product("run", server.url, *flags, "--snapshot-every", saving) as product:
                product.until(lambda count=count: counts(tmp_path)["read"] >= count)
        second.posts, second.oldest = posts, 900
        with Product("run", second.url, *flags) as product:
            product.until(lambda: 1199 in traced(tmp_path) if second.open else False)
            product.stop()
    assert traced(tmp_path) == dict.fromkeys([*range(800), *range(900, 1200)], 1)
    (gap,) = records(tmp_path, "rejected")
    assert gap["reason"].startswith("gap: ") and gap["origin"]["file"] == "bluesky"


@pytest.mark.parametrize("is_backlog", [True, False])
def test_a_new_runs_backlog_pages_nobody_but_what_follows_does(tmp_path, is_backlog, monkeypatch):
    from topictrace.cli.tracing import trace
    from topictrace_connectors.live import feed, notebook

    def stop_at_an_alert(self, receipt):
        self._pacer.note(receipt.time)
        self.ended = bool(records(tmp_path, "alerts"))

    monkeypatch.setattr(feed.LiveFeed, "acknowledge", stop_at_an_alert)
    if not is_backlog:  # as if it had been started before the story
        monkeypatch.setattr(notebook, "first_start", lambda _: now() - 10 * MINUTE)
    with LocalJetstream() as server, LocalReceiver() as receiver:
        server.posts = on_jetstream(with_a_story(now() - 6 * MINUTE, until=now()))
        given = {"sources": [server.url], "out": tmp_path, "notify": {"webhook": receiver.url}}
        trace(settings_from(given | {"report": False, "summarize": False}), quiet=True)
    assert records(tmp_path, "alerts") and bool(receiver.taken()) != is_backlog


def test_several_sources_make_one_stream_and_each_is_shown(tmp_path):
    port = free_port()
    with LocalJetstream() as bluesky, LocalMastodon() as site:
        bluesky.posts = on_jetstream(stream(5, start=now() - 6 * MINUTE))
        site.post(age=90_000)
        site.pages["/rss"] = lambda *_: (200, {}, rss(("a", now() - 2 * MINUTE)))
        site.pages["/stalls"] = site.stall
        sources = bluesky.url, site.address, f"{site.url}/rss?key={TOKEN}", f"{site.url}/stalls"
        flags = *QUICK, "--out", tmp_path, "--listen", port
        with Product("run", *sources, *flags, env=WITH_TOKEN) as product:
            product.until(lambda: sum(w["posts"] for w in records(tmp_path, "windows")) == 302)
            ready, metrics = (
                httpx.get(f"http://127.0.0.1:{port}/{p}") for p in ("readyz", "metrics")
            )
            said = product.stop()
        site.hang_up()
    assert ready.status_code == 200 and "bluesky: ok" in ready.text
    assert f'topictrace_source_up{{source="{site.host}/stalls"}} 0' in metrics.text
    assert 'topictrace_source_messages_total{source="bluesky"} 300' in metrics.text
    files = [path.read_text("latin-1") for path in tmp_path.rglob("*") if path.is_file()]
    assert not any(TOKEN in text for text in (said, ready.text, metrics.text, *files))


def test_a_sparse_feeds_newest_item_is_not_held_back(tmp_path):
    ages = [1200, 1199, 1198, 1197, 1196, 2]
    with Site() as site:
        site.pages["/rss"] = lambda *_: (200, {}, rss(*((n, now() - n * MINUTE) for n in ages)))
        with Product("run", f"{site.url}/rss", *QUICK, "--out", tmp_path) as product:
            product.until(lambda: sum(w["posts"] for w in records(tmp_path, "windows")) == 6, 60)


def test_a_run_with_no_source_up_is_not_ready(tmp_path):
    port = free_port()
    with LocalJetstream() as server:
        server.answers = [(503, {})] * 100
        with Product("run", server.url, "--listen", port, cwd=tmp_path) as product:
            product.until(lambda: len(server.queries) > 2)
            ready = httpx.get(f"http://127.0.0.1:{port}/readyz")
    assert (ready.status_code, ready.text) == (503, "no source answers\nbluesky: it answered 503\n")


def test_replay_forwards_to_kafka_and_goes_on_where_it_stopped(tmp_path, mock_broker):
    topic, posts = mock_broker.new_topic(1), on_jetstream(stream(2, start=now() - 5 * MINUTE))
    with LocalJetstream() as bluesky, LocalMastodon() as site:
        site.post(visibility="direct")
        site.post()
        flags = "--to", mock_broker.url(topic), "--state", tmp_path, *mock_broker.flags
        for count in (50, 120):
            bluesky.posts = posts[:count]
            with Product("replay", bluesky.url, site.address, *flags, env=WITH_TOKEN) as product:
                product.until(lambda count=count: len(mock_broker.messages(topic)) > count)
                product.stop()
        site.hang_up()
    sent = mock_broker.read(topic)
    assert [each["commit"]["rkey"] for each in sent if "did" in each] == [*map(str, range(120))]
    assert [json.loads(each["payload"])["id"] for each in sent if "event" in each] == ["96"]


@pytest.mark.parametrize(
    ("sources", "error"),
    [
        (["bluesky", "a.csv"], "cannot be mixed"),
        (["https://ann:s3cret@127.0.0.1/rss"], "cannot hold a user"),
        (["mastodon://127.0.0.1?access_token=s3cret"], "write mastodon://HOST"),
        (["ws://"], "not of the form"),
        (["ftp://127.0.0.1/rss"], "not known"),
    ],
)
def test_a_wrong_address_is_refused(sources, error):
    with pytest.raises(TopictraceError, match=error) as refusal:
        settings_from({"sources": sources})
    assert "s3cret" not in str(refusal.value)
