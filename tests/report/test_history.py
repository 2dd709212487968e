"""The page's history in the state folder."""

import json
import logging
import sqlite3
import stat
from contextlib import closing
from itertools import islice

import pytest

from benchmarks.report import endless_run
from tests.report.runs import alert, harbour, output, quotes, save, topic, totals
from topictrace.report import ReportBuilder, digest, history
from topictrace.report.page import page_data
from topictrace_connectors.state import unseal
from topictrace_core.output import Output


def shown(builder):
    with builder.reading() as kept:
        return json.loads(page_data(kept, builder.run))


def stored(state):
    with closing(sqlite3.connect(state / "page.db")) as database:
        return b"".join(unseal(sealed) for (sealed,) in database.execute("SELECT sealed FROM log"))


def life(state, outputs, snapshot=(), out=None):
    """A process that goes on from a snapshot of these outputs. It takes no leave, as in a crash."""
    with closing(ReportBuilder(state=state, out=out)) as builder:
        builder.resume(totals(snapshot, finished=False))
        for each in outputs:
            builder(each)
        builder.sync()
        return shown(builder)


@pytest.mark.parametrize("least_log", [0, history.LEAST_LOG])
@pytest.mark.parametrize(("snapshot", "crash"), [(0, 5), (3, 9), (6, 6), (4, 13), (13, 13)])
def test_what_is_replayed_after_a_crash_counts_once(
    tmp_path, monkeypatch, least_log, snapshot, crash
):
    monkeypatch.setattr(history, "LEAST_LOG", least_log)
    outputs = harbour()
    life(tmp_path, outputs[:crash])
    assert life(tmp_path, outputs[snapshot:], outputs[:snapshot]) == life(None, outputs)


def test_alerts_of_the_open_window_count_once_however_they_are_batched(tmp_path):
    first, second = (alert(1, topic(1, name, 9)) for name in ("ferry", "fog"))
    life(tmp_path, [output(0), Output(alerts=[first])])
    again = life(tmp_path, [Output(alerts=[first, second])], [output(0)])
    assert [each["id"] for each in again["alerts"]] == [first.id, second.id]


@pytest.mark.parametrize("least_log", [0, history.LEAST_LOG])
def test_of_a_busy_window_only_what_can_reach_a_page_is_kept(tmp_path, monkeypatch, least_log):
    monkeypatch.setattr(history, "LEAST_LOG", least_log)
    topics = [topic(0, f"t{n}", 2 + n) for n in range(1500)]
    quoted = [quotes(each, {f"Quote of {each.topic}.": 0}) for each in topics]
    busy = output(0, topics, quotes=quoted, alerts=[alert(0, topics[0])])
    page = life(tmp_path, [busy])
    assert life(tmp_path, [], [busy]) == page == life(None, [busy])
    assert page["seen"]["stories"] == 1500
    assert page["seen"]["posts_in_stories"] == sum(each.posts for each in topics)
    with ReportBuilder(state=tmp_path).reading() as kept:
        assert kept.stories.keys() == {f"t{n}" for n in (0, *range(300, 1500))}
    assert stored(tmp_path).count(b"Quote of") == 300


def test_a_reader_gets_the_history_before_the_run_has_started(tmp_path):
    before = life(tmp_path, [*harbour(), Output(deleted=["ferry@9"])])
    early = shown(ReportBuilder(state=tmp_path))
    assert early.pop("run")["counts"] == before.pop("run")["counts"]
    assert early == before
    assert "News of ferry, hour 9" not in json.dumps(early)
    assert shown(ReportBuilder(state=tmp_path / "new"))["stories"] == []
    assert not (tmp_path / "new").exists()


def test_it_is_private_and_bounded_and_lets_go_of_deleted_text(tmp_path, monkeypatch):
    monkeypatch.setattr(history, "LEAST_LOG", 30_000)
    limits = {"STORIES": 10, "SPANS": 400, "POSTS": 100, "TOTAL_SPANS": 50, "EVENTS": 100}
    for name, limit in (limits | {"ALERTS": 4, "SUMMARIES": 2}).items():
        monkeypatch.setattr(digest, name, limit)
    sizes = []
    with closing(ReportBuilder(state=tmp_path)) as builder:
        builder.resume(totals([]))
        first, *later = islice(endless_run(5), 600)
        (post, *_) = first.topics[0].examples  # of a story that never ends
        post.text, first.deleted = "I regret this", [post.id]
        for number, each in enumerate((first, *later)):
            builder(each)
            if number == 0:
                assert b"I regret this" in stored(tmp_path)
            if number % 20 == 0:
                sizes.append(len(stored(tmp_path)))
        assert {stat.S_IMODE(file.stat().st_mode) for file in tmp_path.iterdir()} == {0o600}
    assert max(sizes) < 1_000_000  # the outputs come to 10 MB
    assert b"I regret this" not in stored(tmp_path)


def test_a_damaged_history_is_reported_and_the_run_goes_on(tmp_path, caplog):
    outputs = harbour()
    life(tmp_path, outputs[:6])
    (tmp_path / "page.db").write_bytes(b"not a database" * 99)
    with caplog.at_level(logging.WARNING):
        after = life(tmp_path, outputs[6:], outputs[:6])
    assert "page.db is lost" in caplog.text
    assert after["seen"]["topics"] < after["run"]["counts"]["topics"]  # which the page says
    assert life(tmp_path, [], outputs) == after


def test_the_output_folder_fills_in_a_history_that_the_state_lacks(tmp_path, monkeypatch):
    outputs = harbour()
    out = save(tmp_path / "out", outputs[:6], finished=False)
    assert life(tmp_path, outputs[6:], outputs[:6], out) == life(None, outputs)
    assert life(tmp_path, [], outputs) == life(None, outputs)

    monkeypatch.setattr("topictrace.report.builder.RESUME_BYTES", 1000)
    (tmp_path / "page.db").unlink()
    assert life(tmp_path, [], outputs[:6], out)["stories"] == []  # too long to wait for
