import asyncio
import copy
import gc
import json
import logging
import os
import pickle
import random
import signal
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import numpy as np
import pandas as pd
import pytest

import topictrace
from benchmarks import payloads
from topictrace_core.terms import load_tagger

KINDS = ("topics", "events", "alerts", "summaries", "assignments")


def records(result):
    return {kind: getattr(result, kind).to_dicts() for kind in KINDS}


@pytest.fixture(scope="module")
def morning(posts):
    return posts[:2500]


@pytest.fixture(scope="module")
def expected(morning):
    found = records(topictrace.trace(morning, "10m"))
    assert all(found.values())
    return found


def test_the_command_line_writes_the_same_records(result, shell, tmp_path):
    shell(
        "topictrace demo --save a.jsonl; topictrace run a.jsonl --window 10m --assignments -o out"
    )
    for kind, found in records(result).items():
        lines = (tmp_path / "out" / f"{kind}.jsonl").read_bytes().splitlines()
        assert found == [json.loads(line) for line in lines] != []
    loaded = topictrace.load(tmp_path / "out")
    assert (records(loaded), loaded.counts) == (records(result), result.counts)


def dated(posts, zone="UTC"):
    frame = pd.DataFrame(posts)
    return frame.assign(created_at=pd.to_datetime(frame["created_at"]).dt.tz_convert(zone))


@pytest.mark.parametrize(
    "given",
    [
        lambda posts: (post for post in reversed(posts)),
        lambda posts: map(json.dumps, posts),
        pd.DataFrame,
        lambda posts: dated(posts, "Asia/Kolkata").sample(frac=1, random_state=0),
        lambda posts: dated(posts).set_index("created_at").rename_axis(None),
        lambda posts: dated(posts).convert_dtypes().astype({"author": "category"}),
        lambda posts: dated(posts).to_dict("records"),
    ],
    ids=["generator", "JSON", "strings", "zoned", "time index", "nullable", "timestamps"],
)
def test_any_form_of_the_posts_gives_the_same_records(given, morning, expected):
    assert records(topictrace.trace(given(morning), timedelta(minutes=10))) == expected


def test_overlapping_files_give_the_same_records(morning, expected, tmp_path):
    (tmp_path / "a.csv").write_text(payloads.table(morning[:2000]), "utf-8")
    (tmp_path / "b.json").write_text(json.dumps(morning[1000:]))
    paths = [str(tmp_path / "b.json"), tmp_path / "a.csv"]
    assert records(topictrace.trace(paths, "10m")) == expected


def test_a_call_leaves_nothing_behind(morning, expected, tmp_path, monkeypatch, capfd):
    def state():
        root = logging.getLogger()
        return (
            [signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)],
            (threading.enumerate(), dict(os.environ), list(root.handlers), root.level),
            (gc.get_threshold(), gc.isenabled(), gc.get_freeze_count()),
            (random.getstate(), np.random.get_state()[1].tolist()),
            (list(tmp_path.iterdir()), copy.deepcopy(morning)),
        )

    monkeypatch.chdir(tmp_path)
    before = state()
    assert records(topictrace.trace(morning, "10m")) == expected
    topictrace.summarize(morning)
    assert state() == before
    assert capfd.readouterr() == ("", "")


def test_it_runs_in_an_event_loop_and_on_threads(morning, expected):
    def trace(_=None):
        return records(topictrace.trace(morning, "10m"))

    async def cell():
        return trace()

    with ThreadPoolExecutor(2) as threads:
        assert [asyncio.run(cell()), *threads.map(trace, range(2))] == [expected] * 3


def test_an_interrupt_is_a_plain_keyboard_interrupt(morning, expected, monkeypatch, capfd, request):
    # A shell starts a background job with SIGINT ignored.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, before))
    tagger = type(load_tagger("builtin"))
    extract = tagger.extract

    def interrupted(*arguments):
        monkeypatch.undo()
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
        return extract(*arguments)

    monkeypatch.setattr(tagger, "extract", interrupted)
    with pytest.raises(KeyboardInterrupt):
        topictrace.trace(morning, "10m")
    assert capfd.readouterr() == ("", "")
    assert records(topictrace.trace(morning, "10m")) == expected


def test_a_window_is_chosen_and_recorded(morning):
    result = topictrace.trace(morning, summaries=False)
    again = topictrace.trace(morning, result.settings["window"], summaries=False)
    assert result.topics == again.topics != []
    assert not result.summaries


def test_bad_rows_are_listed_and_the_rest_are_traced(morning, caplog):
    frame = dated(morning[:100])
    frame.loc[3, "created_at"], frame.loc[7, "text"] = pd.NaT, None
    result = topictrace.trace(frame)
    assert list(result.rejected.to_pandas()["line"]) == [4, 8]
    assert (result.counts.accepted, result.reasons) == (98, {"no time": 1, "no text": 1})
    assert "Rejected 2" in caplog.text


@pytest.mark.parametrize(
    ("posts", "arguments", "message"),
    [
        ([], {}, "no posts"),
        (pd.DataFrame({"said": ["fog"]}), {}, r"columns are 'said'.*text_field="),
        ([{"text": "fog", "date": "05/03/2024"}], {}, r"time_format='day-first'"),
        ("absent.csv", {}, "No such file"),
        ("kafka://localhost:9092/posts", {}, "use the command"),
        ([], {"window": "soon"}, "not a duration"),
        ([], {"alerts": {"min_post": 3}}, r"Did you mean alerts\.min_posts"),
    ],
)
def test_errors_speak_of_keywords_and_not_of_flags(posts, arguments, message):
    with pytest.raises(topictrace.TopictraceError, match=message) as error:
        topictrace.trace(posts, **arguments)
    assert "--" not in str(error.value)


def test_a_result_is_saved_once_and_can_be_pickled(result, tmp_path):
    assert result.save(tmp_path).exists()
    with pytest.raises(topictrace.TopictraceError, match="overwrite=True"):
        result.save(tmp_path)
    assert records(pickle.loads(pickle.dumps(result))) == records(result)


@pytest.mark.parametrize("kind", [*KINDS, "rejected"])
def test_frames_have_their_columns_even_when_empty(result, kind):
    full = getattr(result, kind).to_pandas()
    lone = topictrace.trace([{"text": "fog", "date": "2024-01-01"}], summaries=False)
    assert list(getattr(lone, kind).to_pandas().columns) == list(full.columns) != []
    assert len(full) == len(getattr(result, kind))
