"""The state folder and the output folder, on a run of a file."""

import json
import os
import pickle
import resource
import signal
import sqlite3
from contextlib import closing

import pytest
import spacy

from benchmarks.kafka.product import lines, topictrace, written
from tests.flow.support import USUAL, as_from_a_file, save, stream
from topictrace.configure import settings_from
from topictrace.runner import run
from topictrace_connectors.disk import claim
from topictrace_connectors.folder import OutFolder, read_records
from topictrace_core.errors import TopictraceError
from topictrace_core.output import Output


@pytest.fixture
def trace(tmp_path):
    source = save(tmp_path / "posts.jsonl", stream())
    given = {"window": "1m", "summaries": {"every": 4}, "assignments": True}
    given |= {"sources": [str(source)], "out": str(tmp_path / "out")}

    def trace(listeners=(), state=tmp_path / "state", **changes):
        kept = {"state": str(state), "snapshot_every": "1ms"} if state else {}
        return run(settings_from(given | kept | changes), listeners)

    return trace


def test_a_file_goes_on_after_sigterm_and_after_an_error(trace, tmp_path):
    posts = stream(24, 2000)
    save(tmp_path / "posts.jsonl", posts)

    def fail(output):
        if output.windows:
            raise TopictraceError("A listener failed.")

    assert not trace([stopping_at_the_first_window()]).finished
    assert 0 < len(lines(tmp_path / "out", "windows")) < 24
    with pytest.raises(TopictraceError, match="A listener failed"):
        trace([fail])
    with (tmp_path / "out" / "topics.jsonl").open("a") as file:
        file.write('{"torn')

    assert trace().finished and trace().counts.read == len(posts)
    assert written(tmp_path / "out") == as_from_a_file(tmp_path, posts)


def stopping_at_the_first_window():
    stopped = []

    def listen(output):
        if output.windows and not stopped:
            stopped.append(os.kill(os.getpid(), signal.SIGTERM))

    return listen


def test_topic_ids_survive_new_alert_rules(trace, tmp_path):
    posts = stream(24, 500)
    save(tmp_path / "posts.jsonl", posts)
    assert not trace([stopping_at_the_first_window()]).finished

    trace(alerts={"min_posts": 10_000})

    found, expected = written(tmp_path / "out"), as_from_a_file(tmp_path, posts)
    assert found["topics"] == expected["topics"]
    # A story is graded until the rules are done with it, so an emerge's `x` may differ.
    ids = [[json.loads(line)["id"] for line in run["events"]] for run in (found, expected)]
    assert ids[0] == ids[1]
    assert len(found["alerts"]) < len(expected["alerts"])


def test_state_of_another_run_is_refused_and_other_rules_are_not(trace, tmp_path):
    trace()
    for change, cause in [
        ({"window": "2m"}, "another window: 1m, not 2m"),
        ({"preset": "paper"}, "another method"),
        ({"input": {"group_by": "lang"}}, "was made with another"),
        ({"method": {"all_words": False}}, r"another method \(all_words\)"),
    ]:
        with pytest.raises(TopictraceError, match=cause):
            trace(**change)
    with claim(tmp_path / "state", "folder"), pytest.raises(TopictraceError, match="in use"):
        trace()

    assert trace(alerts={"min_posts": 50}).finished


def test_other_files_wait_until_a_stopped_run_has_finished(trace, tmp_path):
    save(tmp_path / "posts.jsonl", stream(24, 2000))
    assert not trace([stopping_at_the_first_window()]).finished
    save(tmp_path / "posts.jsonl", stream(seed=1))
    with pytest.raises(TopictraceError, match="part of the way through another source"):
        trace()


def test_state_made_with_another_tagger_is_refused(trace, tmp_path):
    nlp = spacy.blank("en")
    nlp.add_pipe("attribute_ruler").add([[{}]], {"POS": "NOUN"})
    nlp.to_disk(tmp_path / "model")
    trace()
    before = written(tmp_path / "out")

    with pytest.raises(TopictraceError, match="another tagger: builtin, not spacy:"):
        trace(tagger=f"spacy:{tmp_path / 'model'}")
    assert written(tmp_path / "out") == before


def change_snapshots(state, change):
    with closing(sqlite3.connect(state / "part-0.sqlite3")) as database, database:
        database.create_function("change", 1, lambda pickled: pickled and change(pickled))
        database.execute("UPDATE snaps SET ser_change = change(ser_change)")


DAMAGES = {
    "missing": lambda state: (state / "part-0.sqlite3").unlink(),
    "state.json: it is missing": lambda state: (state / "state.json").unlink(),
    "state.json": lambda state: (state / "state.json").write_text("{"),
    "no such table": lambda state: os.truncate(state / "part-0.sqlite3", 0),
    "malformed": lambda state: os.truncate(state / "part-0.sqlite3", 9000),
    "checksum": lambda state: change_snapshots(
        state, lambda p: pickle.dumps(pickle.loads(p) + b"!")
    ),
    "not plain data": lambda state: change_snapshots(state, lambda _: pickle.dumps(range(1))),
    "has format 99": lambda state: (state / "state.json").write_text(json.dumps({"format": 99})),
}


@pytest.mark.parametrize("cause", DAMAGES)
def test_damaged_state_is_refused_with_the_cause(trace, tmp_path, cause):
    trace(summarize=False)
    before = written(tmp_path / "out")
    DAMAGES[cause](tmp_path / "state")

    with pytest.raises(TopictraceError, match=cause):
        trace()
    assert written(tmp_path / "out") == before


def test_an_earlier_run_is_replaced_only_when_asked(trace, tmp_path):
    trace(state=None)
    (tmp_path / "out" / "notes.txt").write_text("mine")
    for state in (None, tmp_path / "state"):
        with pytest.raises(TopictraceError, match="earlier run"):
            trace(state=state)

    trace(state=None, overwrite=True, assignments=False, window="6m")

    assert len(lines(tmp_path / "out", "windows")) == 2
    assert not (tmp_path / "out" / "assignments.jsonl").exists()
    assert (tmp_path / "out" / "notes.txt").read_text() == "mine"


def test_a_full_disk_stops_the_run_with_no_torn_line(tmp_path):
    source, out = save(tmp_path / "posts.jsonl", stream(24)), tmp_path / "out"
    expected = as_from_a_file(tmp_path, stream(24))

    def small_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, 50_000))

    said = topictrace("run", source, *USUAL, "--out", out, well=False, preexec_fn=small_disk)

    assert f"Cannot write to {out}" in said
    assert all(set(found) <= set(expected[kind]) for kind, found in written(out).items())


def test_a_full_disk_under_the_state_stops_the_run_and_loses_nothing(tmp_path):
    posts, out = stream(4, 3000), tmp_path / "out"
    command = "run", save(tmp_path / "posts.jsonl", posts), "--window", "1m", "--out", out
    command += "--state", tmp_path / "state", "--snapshot-every", "1ms", "--no-report"
    expected = as_from_a_file(tmp_path, posts)

    def small_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (500_000, 500_000))

    said = topictrace(*command, well=False, preexec_fn=small_disk)
    topictrace(*command)

    assert f"Cannot save the state in {tmp_path / 'state'}" in said.splitlines()[-1]
    assert lines(out, "topics") == expected["topics"]


def test_a_run_rotates_and_caps_its_files(trace, tmp_path):
    save(tmp_path / "posts.jsonl", stream(12, 4500))

    trace(state=None, summarize=False, rotate_mb=1, keep_files=1)

    files = sorted((tmp_path / "out").glob("assignments*"))
    kept = [each.post for each in read_records(tmp_path / "out", "assignments")]
    assert len(files) == 2 and all(path.stat().st_size <= 2**20 for path in files)
    assert "53999" in kept and "0" not in kept


@pytest.mark.parametrize("keep", [None, 1])
def test_rotated_files_are_read_in_order_and_rewound(tmp_path, keep):
    ids = [f"post {number:02}" for number in range(20)]  # four lines fill a file

    def write(some, positions):
        with OutFolder(tmp_path, owner="state", rotate_at=40, keep=keep) as folder:
            folder.rewind(positions)
            for id in some:
                folder.write(Output(deleted=[id]))
            return folder.sync()

    saved = write(ids[:6], {})
    write(ids[6:19], saved)  # and then a crash
    write(ids[6:], saved)

    assert list(read_records(tmp_path, "deleted")) == (ids[-6:] if keep else ids)
