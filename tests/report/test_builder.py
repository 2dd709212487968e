"""What the page is given: the same from a run as from its files, and bounded."""

import json
import pickle
import re
from contextlib import closing
from itertools import islice

import pytest
from msgspec.structs import replace

from benchmarks.report import endless_run, long_page
from tests.report.runs import alert, event, harbour, output, save, summary, topic, totals
from topictrace.report import ReportBuilder, choosing, digest, write_report
from topictrace.report.live import LivePage
from topictrace.report.page import page_data
from topictrace_connectors.metrics import Metrics
from topictrace_core.errors import TopictraceError
from topictrace_core.output import Output


def built(outputs):
    builder = ReportBuilder()
    for each in outputs:
        builder(each)
    return builder


def served(builder):
    with builder.reading() as kept:
        return json.loads(page_data(kept, builder.run))


def embedded(page):
    return json.loads(re.search(r'id="data">(.*?)</script>', page.read_text("utf-8"))[1])


def test_the_files_give_the_same_page_as_the_run(tmp_path):
    save(tmp_path, harbour())
    assert built(harbour()).write(tmp_path).read_bytes() == write_report(tmp_path).read_bytes()


@pytest.mark.parametrize(("headline", "shown"), [("", "R&D"), ("Funds are cut", "R&amp;D")])
def test_entities_are_decoded_only_in_folders_from_before_headlines(tmp_path, headline, shown):
    story = topic(0, "lab", 9, text="R&amp;D", headline=headline)
    themes = summary(0, ["lab"], "R&amp;D")
    data = embedded(write_report(save(tmp_path, [output(0, [story], summaries=[themes])])))
    assert data["stories"][0]["quotes"][0]["text"] == shown
    assert data["summaries"][0]["topics"][0]["sentence"] == shown


def test_a_running_runs_half_written_line_is_left_for_later(tmp_path):
    save(tmp_path, harbour(), finished=False)
    whole = embedded(write_report(tmp_path))
    with (tmp_path / "topics.jsonl").open("a") as file:
        file.write('{"id": "12-fer')
    assert embedded(write_report(tmp_path)) == whole


def test_a_folder_that_is_no_runs_is_refused(tmp_path):
    with pytest.raises(TopictraceError, match="not the output of a run"):
        write_report(tmp_path)


def test_the_same_stories_are_kept_however_the_outputs_are_batched(tmp_path, monkeypatch):
    limits = {"STORIES": 12, "SPANS": 400, "POSTS": 100, "TOTAL_SPANS": 20, "EVENTS": 90}
    for name, limit in (limits | {"ALERTS": 4, "SUMMARIES": 2}).items():
        monkeypatch.setattr(digest, name, limit)
    outputs = list(islice(endless_run(10), 210))
    rebuilt = write_report(save(tmp_path, outputs)).read_bytes()
    kinds = "windows", "topics", "quotes", "events", "summaries"
    for size in (1, 7, 210):
        builder = ReportBuilder()
        for start in range(0, len(outputs), size):
            some = outputs[start : start + size]
            builder(Output(alerts=some[0].alerts))  # raised before their window closes
            batch = Output(**{k: [r for each in some for r in getattr(each, k)] for k in kinds})
            builder(replace(batch, alerts=[a for each in some[1:] for a in each.alerts]))
            if size > 1:
                served(builder)  # nor does a reader change anything
        assert builder.write(tmp_path).read_bytes() == rebuilt


def test_a_resumed_job_writes_the_page_of_its_own_folder(tmp_path):
    outputs = harbour()
    with closing(ReportBuilder(state=tmp_path)) as builder:
        builder.resume(totals(outputs[:1]))
        for each in outputs[1:]:
            builder(each)
        folder = save(tmp_path / "today", outputs[11:])
        assert len(embedded(builder.write(folder))["stories"]) == 2


def test_a_window_is_news_at_once_and_a_deletion_after_a_while(monkeypatch):
    now = 0
    monkeypatch.setattr("topictrace.report.live.monotonic", lambda: now)
    page = LivePage(ReportBuilder())
    page(output(0))

    def version():
        return json.loads(page.routes(Metrics())["/report/status"]()[1])["version"]

    first = version()
    page(Output(deleted=["ferry@0"]))
    assert version() == first
    now = 11
    assert version() != first

    second = version()
    page(output(1))
    assert version() != second


@pytest.mark.parametrize(("gap", "patience"), [(1, 30), (300, 600)])
def test_a_feed_is_silent_by_its_own_pace_and_not_by_an_outages(monkeypatch, gap, patience):
    now = 0
    monkeypatch.setattr("topictrace.report.live.monotonic", lambda: now)
    page = LivePage(ReportBuilder())
    for wait in (gap, gap, 9000, gap):
        now += wait
        page(output(0))
    for wait, is_silent in ((patience - 1, False), (2, True)):
        now += wait
        assert json.loads(page.routes(Metrics())["/report/status"]()[1])["is_silent"] == is_silent


def test_deleted_posts_leave_every_part_of_the_page(tmp_path):
    story = topic(0, "ferry", 9, text="I regret this", headline="I regret this")
    outputs = [
        output(0, [story], alerts=[alert(0, story)]),
        Output(deleted=["ferry@0"]),
        Output(summaries=[summary(0, ["ferry"], "I regret this", post="ferry@0")]),
    ]
    assert "I regret this" in json.dumps(served(built(outputs[::2])))
    assert "I regret this" not in json.dumps(served(built(outputs)))
    assert "I regret this" not in write_report(save(tmp_path, outputs)).read_text("utf-8")
    assert story.examples
    assert story.headline  # other listeners' records are as they were


def test_a_deleted_post_stays_gone_after_many_more_deletions():
    builder = built([output(0, [topic(0, "ferry", 9)]), Output(deleted=["ferry@0"])])
    builder(Output(deleted=[str(number) for number in range(3 * digest.DELETIONS)]))
    assert "News of ferry" not in json.dumps(served(builder))


def test_an_endless_run_keeps_a_bounded_part_with_true_totals(monkeypatch):
    limits = {"STORIES": 30, "SPANS": 400, "TOTAL_SPANS": 50, "EVENTS": 200, "ALERTS": 4}
    for name, limit in (limits | {"SUMMARIES": 4, "POSTS": 0}).items():
        monkeypatch.setattr(digest, name, limit)
    kept, posts, endless = digest.Digest(), 0, 0
    for each in islice(endless_run(10), 1000):
        kept.add(each)
        posts += each.counts.accepted
        endless += each.topics[0].posts
        assert len(kept.stories) <= 100
        assert sum(len(story.volume) for story in kept.stories.values()) <= 450
        assert len(kept.totals[""]) <= 101
        assert len(kept.events) <= 440
        assert len(kept.alerts) <= 12
        assert len(kept.summaries) <= 8
    assert kept.seen.stories > 500
    assert sum(span[2] for span in kept.totals[""]) == posts
    assert sum(span[2] for span in kept.stories["t0"].volume) == endless
    assert len(kept.stories["t0"].samples) <= 32
    assert {topic.topic for topic in each.topics} <= kept.stories.keys()


def test_a_storys_first_post_is_the_one_that_says_most_of_it():
    texts = ["#Ferry aground on a reef", "@pilot ferry aground on a reef", "Meanwhile, the ferry"]
    terms = ["#ferry", "Reef", "aground"]
    outputs = [output(w, [topic(w, "t", 9 + w, terms=terms, text=t)]) for w, t in enumerate(texts)]
    (story,) = served(built(outputs))["stories"]
    assert story["telling"]["text"] == texts[0]


def test_the_least_telling_transitions_are_the_first_to_go():
    ranked = [
        event(0, "split", ["a"], ["a", "small"]),
        event(1, "unchanged", ["a"], ["a"]),
        event(2, "absorb", ["a"], ["b"], "weak", crisp=False),
        event(3, "absorb", ["small"], ["b"], "weak", crisp=False),
    ]
    events = [*ranked, event(4, "emerge", [], ["small"])]
    for most in range(1, 6):
        assert choosing.telling_events(events, {"a", "b"}, most)[::-1] == ranked[:most]


def test_long_posts_and_term_lists_are_not_held():
    kept = digest.Digest()
    for window in range(3):
        terms = [f"term{window}x{n}" for n in range(5000)]
        story = topic(window, "essay", 9 + window, terms=terms, text="word " * 20_000)
        kept.add(output(window, [story], alerts=[replace(alert(window, story), terms=[])]))
    assert len(pickle.dumps(kept)) < 10_000


def test_2000_windows_make_a_page_under_10_mb(tmp_path):
    page = long_page(tmp_path, 2000)
    assert page.stat().st_size < 10_000_000
    assert len(embedded(page)["stories"]) > 300


def test_so_do_long_posts_of_markup(tmp_path):
    outputs = [
        output(w, [topic(w, f"t{n}", 9, text=f"{w}" + "<" * 900) for n in range(700)])
        for w in range(4)
    ]
    page = built(outputs).write(save(tmp_path, []))
    assert page.stat().st_size < 10_000_000
    assert embedded(page)["seen"]["stories"] == 700
