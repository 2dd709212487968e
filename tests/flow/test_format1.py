"""State and output that commit ecafa2d left in format1/folders.tar.xz go on under today's method.

They were written by that commit's topictrace, with a webhook that refused every alert:

    python -m tests.flow.test_format1 > before.jsonl
    topictrace run - --live --window 1m --assignments --no-report --max-alert-age 0 \\
        --state PRESET/state --out PRESET/out --preset PRESET --webhook URL < before.jsonl

Standard input was held open, and the run stopped with SIGTERM, so a window was left half full.
"""

import json
import subprocess
import tarfile
from pathlib import Path

import pytest

import topictrace
from benchmarks.kafka.product import records
from benchmarks.kafka.product import topictrace as command_line
from tests.flow.support import MINUTE, START, deletion, post, save
from tests.method.streams import FIRE, FLOOD, Feed
from tests.operations.support import LocalReceiver
from topictrace.configure import settings_from
from topictrace_connectors.event_time import StreamTime
from topictrace_connectors.feed import Receipt
from topictrace_connectors.files import read_posts
from topictrace_connectors.instalments import Instalment, InstalmentFeed, checksum_of
from topictrace_core.packing import pack

STOPPED = 8 * MINUTE + 30_000


def posts():
    """A fire that runs through the upgrade, and a flood that begins after it."""
    feed = Feed(14, 25).add("fire", range(4, 14), 14, FIRE).add("flood", range(11, 14), 14, FLOOD)
    before, after = [], []
    for each in sorted(feed.posts):
        record = post(each.id, START + each.time, each.text) | {"author": each.author}
        (before if each.time < STOPPED else after).append(record)
    before.append(deletion(before[-1]["id"], START + STOPPED - 1))
    return feed.story_of, before, after


@pytest.fixture
def upgraded(tmp_path):
    def upgrade(preset):
        with tarfile.open(Path(__file__).parent / "format1/folders.tar.xz") as archive:
            archive.extractall(tmp_path, filter="data")
        out, state = tmp_path / preset / "out", tmp_path / preset / "state"
        old = topictrace.load(out)
        flags = "--window", "1m", "--assignments", "--max-alert-age", "0", "--preset", preset
        with LocalReceiver() as receiver, save(tmp_path / "after", posts()[2]).open() as rest:
            command = "run", "-", "--live", "--state", state, "--out", out, *flags
            command_line(*command, "--webhook", receiver.url, stdin=rest)
            command_line(*command, "--webhook", receiver.url, stdin=subprocess.DEVNULL)
        return old, topictrace.load(out), receiver.taken(), out

    return upgrade


def test_stories_go_on_with_their_ids_and_no_second_alert(upgraded):
    old, new, delivered, out = upgraded("default")
    story_of, before, after = posts()
    (fire,) = old.alerts
    assert fire.raised_at == fire.window_end
    assert new.topics[: len(old.topics)] == old.topics
    assert new.settings["window"] == "1m" and (out / "report.html").exists()

    topic_of = {each["post"]: each["topic"] for each in records(out, "assignments")}
    assert len(topic_of) == len(new.assignments) == len(before) - 1 + len(after)
    assert topic_of[before[-2]["id"]] is None  # it was deleted in the window that was open
    later = [topic_of[each["id"]] for each in after if story_of[each["id"]] == "fire"]
    assert later.count(fire.topics[0]) > 0.9 * len(later)
    first = next(event for event in new.events[len(old.events) :] if event.targets == fire.topics)
    assert (first.type, first.sources) == ("unchanged", fire.topics)

    (flood,) = new.alerts[1:]
    assert set(flood.label.split(", ")) <= set(FLOOD)
    assert [alert["id"] for alert in delivered] == [fire.id, flood.id]  # the outbox had the first


def test_the_papers_clusters_go_on_as_if_nothing_had_happened(upgraded):
    _, new, _, _ = upgraded("paper")
    _, before, after = posts()
    unbroken = topictrace.trace(before + after, "1m", preset="paper", summaries=False)
    assert len(new.events) > 100
    assert new.events == unbroken.events


def test_a_file_has_the_checksum_that_its_old_state_knows_it_by(tmp_path):
    """The value is from the state.json of that commit's `run before.jsonl --state state`."""
    with read_posts([save(tmp_path / "before", posts()[1])], settings_from({}).input) as backlog:
        assert checksum_of(backlog) == 0x6A577FB3


@pytest.mark.parametrize(("position", "read"), [(100, "the rest"), (None, "nothing")])
def test_an_old_state_goes_on_in_a_file_that_is_now_read_otherwise(tmp_path, position, read):
    """As when a text's entities are now decoded. A finished state takes it for a new file."""
    with read_posts([save(tmp_path / "before", posts()[1])], settings_from({}).input) as backlog:
        given = Instalment("before", backlog.size, checksum_of(backlog))
        feed = InstalmentFeed(backlog, given, given._replace(checksum=1))
        feed.resume(pack(position or backlog.size))
        feed.acknowledge(Receipt(time=StreamTime(START + 9 * MINUTE, START + STOPPED)))
        (chunk,) = feed.read(drained=True)
        ids = [each.id for each in chunk.posts if each.text]
        everything = [each.id for each in next(backlog.chunks()).posts if each.text]
    assert ids == (everything[100:] if read == "the rest" else [])


if __name__ == "__main__":
    print(*map(json.dumps, posts()[1]), sep="\n")
