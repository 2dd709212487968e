from types import SimpleNamespace

import pytest

from tests.summaries.planted import batch_of, planted
from topictrace_core.batch import Batch
from topictrace_core.output import WindowStats
from topictrace_core.packing import pack, unpack
from topictrace_core.summaries import Retainer, SummaryJob, SummarySettings, summarize

WINDOW = 1000


def window(number, texts, deleted=()):
    start = number * WINDOW
    return SimpleNamespace(
        stats=WindowStats(start, start + WINDOW, len(texts), 0, 0),
        until=start + WINDOW,
        batch=batch_of(texts, start),
        topic_of=[f"topic of {text}" for text in texts],
        deleted=list(deleted),
    )


def texts_of(job):
    return [post.text for post in job.batch.posts]


def spans(jobs):
    return [(job.start // WINDOW, job.end // WINDOW) for job in jobs]


def busy_windows():
    """Twelve windows of 60 posts, in which every text comes three times."""
    texts = planted(4, 60) * 3
    return [window(number, texts[number * 60 : number * 60 + 60]) for number in range(12)]


def test_a_job_is_due_with_the_last_window_of_its_period():
    retainer = Retainer(WINDOW, SummarySettings(every=3))
    due = [spans(retainer.add(window(number, ["a"]))) for number in range(1, 8)]
    assert due == [[], [(1, 3)], [], [], [(3, 6)], [], []]
    assert spans(retainer.finish()) == [(6, 8)]
    assert retainer.finish() == []


def test_a_feed_that_goes_quiet_gets_its_summary_when_the_period_ends():
    retainer = Retainer(WINDOW, SummarySettings(every=3))
    assert retainer.add(window(0, ["a"])) + retainer.add(window(1, [])) == []
    assert retainer.advance(3 * WINDOW - 1) == []
    assert spans(retainer.advance(3 * WINDOW)) == [(0, 1)]
    assert retainer.advance(10**12) == []


def test_a_window_after_a_gap_can_end_two_periods():
    retainer = Retainer(WINDOW, SummarySettings(every=3))
    retainer.add(window(0, ["a"]))
    assert spans(retainer.add(window(302, ["b"]))) == [(0, 1), (302, 303)]


def test_copies_are_counted_and_the_first_is_kept():
    retainer = Retainer(WINDOW, SummarySettings(), group="en")
    retainer.add(window(0, ["a", "b", "a"]))
    retainer.add(window(1, ["a", "c"]))
    [job] = retainer.finish()
    assert [post.id for post in job.batch.posts] == ["0-0", "0-1", "1000-1"]
    assert job.topic_of == ["topic of a", "topic of b", "topic of c"]
    assert (job.counts.tolist(), job.posts, job.sampled, job.group) == ([3, 1, 1], 5, False, "en")


@pytest.mark.parametrize(("cap", "sampled"), [(50, True), (239, True), (240, False)])
def test_the_sample_is_the_texts_with_the_smallest_fingerprints(cap, sampled):
    windows, settings = busy_windows(), SummarySettings(cap=cap)
    retainer = Retainer(WINDOW, settings)
    [job] = [job for closed in windows for job in retainer.add(closed)]
    everything = Batch.join([closed.batch for closed in windows])
    assert sorted(job.batch.fingerprints) == sorted(set(everything.fingerprints))[:cap]
    assert job.topic_of == [f"topic of {text}" for text in texts_of(job)]
    summary = summarize(job, settings)
    assert (summary.posts, summary.sampled) == (720, sampled)
    assert (summary.retained, summary.duplicates) == (3 * cap, 2 * cap)


def test_the_snapshot_does_not_grow_with_the_posts():
    retainer = Retainer(WINDOW, SummarySettings(every=1000, cap=50))
    sizes = []
    for number in range(40):
        retainer.add(window(number, planted(2, 50, seed=number)))
        sizes.append(len(retainer.snapshot()))
    assert max(sizes) < 1.2 * sizes[0]


@pytest.mark.parametrize("cap", [20, 100, 1000])
def test_restarts_change_nothing(cap):
    windows, settings = busy_windows(), SummarySettings(every=6, cap=cap)
    for number in (2, 3, 10):
        windows[number].deleted = [post.id for post in windows[number - 1].batch.posts[::2]]
    unbroken, restarted = Retainer(WINDOW, settings), Retainer(WINDOW, settings)
    for closed in windows:
        restarted = Retainer(WINDOW, settings, snapshot=restarted.snapshot())
        assert pack(restarted.add(closed)) == pack(unbroken.add(closed))


def test_a_deleted_post_leaves_the_sample_and_the_snapshot():
    retainer = Retainer(WINDOW, SummarySettings())
    retainer.add(window(0, ["regretted words", "fine words"]))
    assert b"regretted" in retainer.snapshot()
    retainer.add(window(1, ["hasty words"], deleted=["0-0", "1000-0", "unknown"]))
    assert b"regretted" not in retainer.snapshot()
    [job] = retainer.finish()
    assert (texts_of(job), job.posts) == (["fine words"], 3)


def test_a_period_whose_posts_were_all_deleted_has_an_empty_summary():
    retainer = Retainer(WINDOW, SummarySettings(every=1))
    [job] = retainer.add(window(0, ["oops"], deleted=["0-0"]))
    summary = summarize(job, SummarySettings())
    assert (summary.posts, summary.retained, summary.topics) == (1, 0, [])


def test_a_whole_file_is_not_capped_and_its_job_survives_packing():
    job = SummaryJob.of_batch(Batch.join([closed.batch for closed in busy_windows()]))
    settings = SummarySettings(cap=10)
    summary = summarize(job, settings)
    assert (summary.retained, summary.duplicates, summary.sampled) == (720, 480, False)
    assert summarize(unpack(pack(job), SummaryJob), settings) == summary
