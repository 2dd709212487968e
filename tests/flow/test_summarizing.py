"""Summaries in the stream, with a stand-in that the test can hold up or break."""

import threading
from concurrent.futures import ThreadPoolExecutor, wait

import pytest
from msgspec.structs import replace

import topictrace_core.summaries
from topictrace_core.batch import NO_POSTS
from topictrace_core.output import Output
from topictrace_core.packing import pack
from topictrace_core.summaries import SummaryJob
from topictrace_dataflow import FlowSettings
from topictrace_dataflow.gathering import Outgoing
from topictrace_dataflow.summarizing import Summarizing


@pytest.fixture
def gate(monkeypatch):
    opened = threading.Event()

    def summarize(job, _):
        opened.wait(30)
        return 1 / job.start

    monkeypatch.setattr(topictrace_core.summaries, "summarize", summarize, raising=False)
    yield opened
    opened.set()


def due(*starts):
    nothing = SummaryJob.of_batch(NO_POSTS)
    jobs = [replace(nothing, start=start) for start in starts]
    return [Outgoing(Output(deleted=["a window's records"]), jobs=jobs)]


def made(results):
    return [summary for result in results for summary in result.output.summaries]


def test_records_pass_a_summary_that_is_not_ready(gate):
    step = Summarizing(FlowSettings(), None)

    (passed,) = step.process(due(1, 2))

    assert passed.output.deleted and not made(step.on_notify()[0])
    gate.set()
    assert made(step.on_eof()[0]) == [1, 0.5]


def test_input_waits_when_summaries_fall_behind(gate):
    step = Summarizing(FlowSettings(), None)
    step.process(due(1, 2, 4))

    with ThreadPoolExecutor(1) as worker:
        next_batch = worker.submit(step.process, due(8))
        assert not wait([next_batch], 0.2).done
        gate.set()

    assert made(next_batch.result() + step.on_eof()[0]) == [1, 0.5, 0.25, 0.125]


def test_pending_jobs_are_in_the_snapshot(gate):
    step = Summarizing(FlowSettings(), None)
    step.process(due(1, 2))

    resumed = Summarizing(FlowSettings(), pack(step.save()))

    gate.set()
    assert made(resumed.on_eof()[0]) == [1, 0.5]


def test_a_failed_summary_is_logged_and_counted(gate, caplog):
    step = Summarizing(FlowSettings(), None)
    gate.set()

    step.process(due(0, 1))
    results, _ = step.on_eof()

    assert [result.output.counts.failed_summaries for result in results] == [1, 0]
    assert made(results) == [1] and "failed" in caplog.text
