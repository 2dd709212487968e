"""One file after another, with one state."""

import pytest

from benchmarks.kafka.product import records, written
from tests.flow.support import as_from_a_file, save, stream
from topictrace.configure import settings_from
from topictrace.runner import run


@pytest.fixture
def trace(tmp_path):
    def trace(posts, **changes):
        given = {"sources": [str(save(tmp_path / "today.jsonl", posts))], "assignments": True}
        given |= {"out": tmp_path / "out", "state": tmp_path / "state", "summarize": False}
        return run(settings_from(given | changes))

    return trace


def test_the_next_file_goes_on_with_the_same_stories_and_none_counts_twice(trace, tmp_path):
    posts = stream()
    trace(posts[:240], window="1m")
    for part in (posts[:240], posts[240:], posts[:240], posts[240:]):
        last = trace(part)

    found, expected = written(tmp_path / "out"), as_from_a_file(tmp_path, posts)
    assert (found["topics"], found["events"]) == (expected["topics"], expected["events"])
    assert last.finished and last.counts.read == last.counts.accepted == len(posts)


def test_an_overlap_is_left_out_and_the_rest_of_a_closed_window_is_not(trace, tmp_path):
    posts = stream()
    trace(posts[:270], window="1m")
    counts = trace(posts[200:]).counts

    traced = sorted(int(each["post"]) for each in records(tmp_path / "out", "assignments"))
    assert traced == list(range(len(posts))) and (counts.late, counts.delayed) == (70, 30)
