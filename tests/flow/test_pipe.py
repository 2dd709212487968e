"""Standard input as a live feed, which cannot be read again."""

import json
import stat
import subprocess
import threading

import pytest

from benchmarks.kafka.product import Product, counts, lines, records, topictrace, written
from tests.flow.support import DAY, MINUTE, START, USUAL, deletion, post, save, stream, with_a_story
from topictrace.configure import settings_from
from topictrace.runner import run
from topictrace_core.errors import TopictraceError


def as_text(posts):
    return "".join(json.dumps(each) + "\n" for each in posts)


def test_polls_that_come_newest_first_and_misdated_posts_lose_nothing(tmp_path):
    posts, out = stream(40), tmp_path / "out"
    feed = [each for poll in range(0, 2400, 600) for each in posts[poll : poll + 600][::-1]]
    feed[700:700] = [post(f"ahead {n}", START + 365 * DAY) for n in range(2)]

    with save(tmp_path / "feed", feed).open() as source:
        topictrace("run", "-", "--live", "--assignments", "--no-report", "--out", out, stdin=source)

    assert sorted(each["post"] for each in records(out, "assignments")) == sorted(
        each["id"] for each in feed
    )
    assert counts(out)["delayed"] > 2000 and not records(out, "rejected")


def test_a_kill_takes_back_neither_an_alert_nor_a_deletion(tmp_path):
    out, state = tmp_path / "out", tmp_path / "state"
    posts = with_a_story(START + 70 * MINUTE, until=START + 76 * MINUTE)
    command = "run", "-", "--live", *USUAL, "--out", out, "--state", state
    with Product(*command, "--snapshot-every", "1h", stdin=subprocess.PIPE) as product:
        product.process.stdin.write(as_text([*posts, deletion("story 3", START + 76 * MINUTE)]))
        product.process.stdin.flush()
        product.until(lambda: lines(out, "alerts") and lines(out, "deleted"))
    before = written(out)

    topictrace(*command, stdin=subprocess.DEVNULL)
    topictrace(*command, stdin=subprocess.DEVNULL)  # and what a snapshot covers is not replayed

    assert all(found[: len(before[kind])] == before[kind] for kind, found in written(out).items())
    assert records(out, "deleted") == ["story 3"] and counts(out)["accepted"] == len(posts)
    assert not any(stat.S_IMODE(path.stat().st_mode) & 0o077 for path in [state, *state.iterdir()])


@pytest.mark.filterwarnings("ignore::pytest.PytestUnhandledThreadExceptionWarning")
def test_a_thread_that_dies_fails_the_run(monkeypatch):
    monkeypatch.setattr("topictrace_connectors.files.pipe.line_pages", lambda _: {}["partition"])
    monkeypatch.setattr("sys.stdin.fileno", lambda: 0)
    hook = threading.excepthook

    with pytest.raises(TopictraceError, match="The thread 'pipe' died of KeyError"):
        run(settings_from({"sources": ["-"], "live": True}))

    assert threading.excepthook is hook
