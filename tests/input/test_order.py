"""Order, overlap, ids and the choice of a window."""

import gzip
import io
import os
import random
import sys
import time
from pathlib import Path

import pytest

from benchmarks.payloads import json_lines, table
from topictrace_connectors.files import LinePipe, backlog, read_posts, sorting
from topictrace_connectors.files.window import suggested_window
from topictrace_connectors.formats import InputOptions

MINUTE, HOUR, DAY = 60_000, 3_600_000, 86_400_000


@pytest.fixture(params=["in memory", "on disk"])
def anywhere(request, monkeypatch):
    if request.param == "on disk":
        monkeypatch.setattr(sorting, "RUN_POSTS", 1)
        monkeypatch.setattr(sorting, "_BLOCK", 3)


@pytest.mark.parametrize("seed", range(5))
def test_shuffled_overlapping_files_equal_one_sorted_file(read, anywhere, seed):
    rng = random.Random(seed)
    posts = [
        {
            "id": rng.choice([str(n), None]),
            "date": 1704067200 + rng.randrange(20),
            "text": f"fog {n}",
        }
        for n in range(300)
    ]
    files = [rng.sample(posts, 100) for _ in range(4)] + [posts[:150][::-1], posts[150:]]
    found = read(*map(json_lines, files))
    assert (
        found.posts
        == sorted(found.posts)
        == read(sorted(posts, key=lambda post: post["date"])).posts
    )
    assert sorted(post.text for post in found.posts) == sorted(post["text"] for post in posts)
    assert (found.counts.read, found.counts.accepted) == (700, 700)


def test_identical_rows_without_ids_stay_apart_but_overlap_does_not_double_them(read, anywhere):
    row = {"date": "2024-01-01", "text": "fog"}
    posts = read([row] * 12).posts
    assert len({post.id for post in posts}) == 12
    assert posts == sorted(posts) == read([row] * 2, [row] * 12, [row] * 5).posts


@pytest.mark.parametrize(
    "mangle",
    [lambda id: f"{id:.2E}", lambda id: f"{id:.2E}".replace(".", ","), lambda id: repr(float(id)),
     lambda id: str(id)[:15] + "0000", lambda id: ""],
)  # fmt: skip
def test_mangled_ids_merge_nothing_and_pass_for_no_real_id(read, plain, mangle):
    posts = read(table([post | {"id": mangle(int(post["id"]))} for post in plain])).posts
    assert len({post.id for post in posts}) == 60
    assert all(post.id.startswith("noid-") and not post.url for post in posts)


def test_one_id_on_different_posts_merges_nothing(read, plain):
    assert len(read([post | {"id": "1", "created_at": "2024-01-01"} for post in plain]).posts) == 60


def test_the_copy_with_an_author_is_the_one_kept(read, plain):
    assert read([post | {"author": None} for post in plain], plain).posts == read(plain).posts


def test_chunks_resume_anywhere_and_add_up_to_the_totals(anywhere, plain):
    with read_posts([plain, [{}, {}, {"limit": {}}], plain[:9]], InputOptions()) as found:
        chunks = list(found.chunks(size=7))
        for done, chunk in enumerate(chunks, 1):
            assert list(found.chunks(chunk.position, 7)) == chunks[done:]
    totals = [
        sum(getattr(chunk.counts, name) for chunk in chunks)
        for name in ("read", "accepted", "skipped", "rejected")
    ]
    assert totals == [72, 69, 1, 2]
    assert chunks[-1].position == found.size == 62


def test_standard_input_is_sorted_like_a_file(read, plain, monkeypatch):
    piped = io.BufferedReader(io.BytesIO(gzip.compress(table(plain[::-1]).encode())))
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(piped))
    assert read(Path("-")).posts == read(plain).posts


def test_a_live_pipe_gives_lines_before_it_ends():
    def wait_for(pipe):
        deadline = time.monotonic() + 30
        while not (lines := pipe.poll()) and not pipe.ended and time.monotonic() < deadline:
            time.sleep(0.01)
        return [(number, line.strip()) for number, line in lines]

    outlet, inlet = os.pipe()
    pipe = LinePipe(InputOptions(), outlet)
    assert pipe.poll() == []
    os.write(inlet, b'{"a": 1}\n\n{"b"')
    assert wait_for(pipe) == [(1, b'{"a": 1}')] and not pipe.ended
    os.write(inlet, b": 2}")
    os.close(inlet)
    assert wait_for(pipe) == [(3, b'{"b": 2}')]
    assert wait_for(pipe) == [] and pipe.ended
    os.close(outlet)


def suggested(times):
    return suggested_window(times[:: 1 + len(times) // 200_000], len(times))


def evenly(posts, span, start=19_000 * DAY):
    return [start + n * span // posts for n in range(posts)]


@pytest.mark.parametrize(
    ("times", "window"),
    [
        (evenly(10_000, 12 * MINUTE), MINUTE),
        (evenly(6_000, 2 * MINUTE), 10_000),
        (evenly(100_000, DAY), 15 * MINUTE),
        (evenly(1_000_000, DAY), 2 * MINUTE),
        (evenly(1_000, 10 * DAY), DAY),
        (evenly(3_000, 3650 * DAY), 30 * DAY),
        ([time // DAY * DAY for time in evenly(100_000, 20 * DAY)], DAY),
        ([19_000 * DAY], MINUTE),
    ],
)
def test_the_window_suits_span_density_and_grain(times, window):
    assert suggested(times) == window


def test_stray_times_and_long_gaps_do_not_move_the_window():
    day = evenly(50_000, DAY)
    assert suggested([0, *day, 47_000 * DAY]) == suggested(day)
    assert suggested(day[:25_000] + [time + 400 * DAY for time in day[25_000:]]) == suggested(day)


def test_a_sample_of_a_long_file_gives_the_same_window(read, monkeypatch):
    posts = [{"id": n, "ts": time, "text": "fog"} for n, time in enumerate(evenly(20_000, DAY))]
    whole = read(posts).window
    monkeypatch.setattr(sorting, "RUN_POSTS", 1)
    monkeypatch.setattr(backlog, "_SAMPLE", 3000)
    assert read(posts).window == whole == HOUR
