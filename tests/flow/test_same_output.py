"""The records depend on the input alone."""

import os
import subprocess

import bytewax.operators as op
import msgspec
import pytest
from bytewax.dataflow import Dataflow
from bytewax.testing import TestingSink, TestingSource, run_main

from benchmarks.kafka.product import KINDS, Product, lines, records, topictrace, written
from tests.flow.support import USUAL, as_from_a_file, save, stream
from topictrace.configure import settings_from
from topictrace.runner import collect
from topictrace_connectors.files import read_posts
from topictrace_core.summaries import SummarySettings
from topictrace_dataflow import FlowSettings, trace_topics


def as_lines(outputs):
    return {
        kind: [msgspec.json.encode(r).decode() for output in outputs for r in getattr(output, kind)]
        for kind in KINDS
    }


@pytest.mark.parametrize("group_by", [None, "lang"])
@pytest.mark.parametrize("chunk_size", [1, 7, 250])
def test_any_batch_size(tmp_path, chunk_size, group_by):
    posts, options = stream(), {"group_by": group_by} if group_by else {}
    given = {"window": "1m", "summaries": {"every": 4}, "assignments": True, "input": options}
    settings = settings_from(given)

    with read_posts([posts], settings.input) as backlog:
        outputs = collect(backlog, settings, chunk_size=chunk_size)

    assert as_lines(outputs) == as_from_a_file(tmp_path, posts, input=options)


@pytest.mark.parametrize("grouped", [False, True])
def test_any_number_of_processes_and_any_hash_seed(tmp_path, grouped):
    posts = [post | {"desk": f"desk {n % 8}"} for n, post in enumerate(stream(per_window=700))]
    flags, options = (["--group-by", "desk"], {"group_by": "desk"}) if grouped else ([], {})
    source, out = save(tmp_path / "posts.jsonl", posts), tmp_path / "out"
    environment = os.environ | {"PYTHONHASHSEED": "7"}

    topictrace("run", source, *USUAL, *flags, "--out", out, "--processes", 3, env=environment)

    assert written(out) == as_from_a_file(tmp_path, posts, input=options)


def test_a_live_pipe_is_traced_before_it_ends(tmp_path):
    posts, out = stream(), tmp_path / "out"
    with Product("run", "-", "--live", *USUAL, "--out", out, stdin=subprocess.PIPE) as product:
        product.process.stdin.write(save(tmp_path / "posts", posts).read_text() + "{\n")
        product.process.stdin.flush()
        product.until(lambda: len(lines(out, "windows")) >= 10)
        product.ends()

    assert written(out) == as_from_a_file(tmp_path, posts)
    assert [each["origin"] for each in records(out, "rejected")] == [{"file": "-", "line": 721}]


def test_the_operator_in_a_flow_of_ones_own(tmp_path):
    posts, outputs = stream(), []
    settings = FlowSettings(window=60_000, summaries=SummarySettings(every=4), assignments=True)
    flow = Dataflow("mine")
    traced = trace_topics("topics", op.input("posts", flow, TestingSource(posts, 50)), settings)
    op.output("keep", traced, TestingSink(outputs))

    run_main(flow)

    assert as_lines(outputs) == as_from_a_file(tmp_path, posts)


def test_a_group_is_traced_as_if_alone_and_those_past_the_limit_together(tmp_path):
    posts = stream()
    first = posts[0]["lang"]
    others = [post | {"lang": post["id"]} if post["lang"] != first else post for post in posts]
    others[1:30] = [post | {"lang": first} for post in others[1:30]]

    as_from_a_file(tmp_path, others, input={"group_by": "lang"}, max_groups=1)
    windows, topics = (records(tmp_path / "expected", kind) for kind in ("windows", "topics"))
    as_from_a_file(tmp_path, [post for post in others if post["lang"] == first])

    assert {window["group"] for window in windows} == {first, "(other)"}
    assert sum(window["posts"] for window in windows) == len(posts)
    own = [(t["terms"], t["posts"]) for t in topics if t["group"] == first]
    assert own == [(t["terms"], t["posts"]) for t in records(tmp_path / "expected", "topics")]
