"""Every post is traced once, and soon, however a feed is ordered or dated."""

import random
from collections import Counter

import pytest

from tests.flow.timeline import DAY, IDLE, SETTINGS, YEAR, Timeline, at, chunk, ms, seconds
from topictrace_connectors.event_time import QUORUM, RECENT, Mark
from topictrace_connectors.feed import Chunk
from topictrace_core.packing import pack
from topictrace_dataflow.ordering import Ordering

LATENESS = SETTINGS.lateness // 1000
SOON = LATENESS + 12  # a step, and two ticks


def steady(until=2400, every=1, partition="a", behind=0, start=0):
    moments = range(start, until, every)
    return [(n, partition, at(n - behind, f"{partition}{behind}/{n}")) for n in moments]


def polled(every, *, newest_first=False, overlap=0):
    return [
        (poll, "a", at(n, f"p{n}"))
        for poll in range(every, 2401, every)
        for n in range(max(0, poll - every - overlap), poll)[:: -1 if newest_first else 1]
    ]


def strays(arrival, dated, count):
    return [(arrival, "a", at(dated + n, f"stray {n}")) for n in range(count)]


def merged(*feeds):
    return sorted((each for feed in feeds for each in feed), key=lambda each: each[0])


def waits(timeline, arrivals):
    first = {post.id: second for second, _, post in reversed(arrivals)}
    return [timeline.released_at[id] - second for id, second in first.items()]


LIVE_FEEDS = {
    "steady": steady(),
    "a post a minute": steady(every=60),
    "polled in order": polled(300),
    "polled newest first": polled(600, newest_first=True),
    "polls that overlap": polled(300, overlap=200),
    "one producer four minutes behind": merged(steady(every=2), steady(every=3, behind=240)),
    "the only producer falls behind": steady(600) + steady(start=600, behind=3 * 3600),
    "a thread dated ahead": merged(steady(), strays(700, 1420, 3)),
    "two posts a year ahead": merged(steady(), strays(0, YEAR, 2)),
    "a clock that is an hour ahead": steady(behind=-3600),
    "a gap": steady(300) + steady(start=2000, every=50),
    "a partition of future posts": merged(steady(), steady(partition="b", behind=-YEAR)),
    "a partition of old posts": merged(steady(), steady(partition="b", behind=7200, start=60)),
}


@pytest.mark.parametrize("name", LIVE_FEEDS)
def test_a_live_feed_loses_nothing_and_each_post_is_traced_soon(name):
    arrivals = LIVE_FEEDS[name]

    timeline = Timeline("a", "b", "c").play(arrivals, 2500)

    dates = {post.id: min(post.time, ms(second)) for second, _, post in arrivals}
    assert sorted((post.id, post.created) for post in timeline.released) == sorted(dates.items())
    assert max(waits(timeline, arrivals)) <= SOON + IDLE * (timeline.counts.delayed > 0)


def test_posts_in_order_keep_their_times_and_the_others_are_counted():
    timeline = Timeline("a").play(LIVE_FEEDS["one producer four minutes behind"], 2500)

    delayed = [post for post in timeline.released if post.delay]
    assert all(post.id.startswith("a240/") for post in delayed)
    assert 780 < timeline.counts.delayed == len(delayed) <= 800


def test_only_a_post_over_a_day_behind_is_late():
    behind = [(100, "a", at(80 - DAY + 30, "kept")), (100, "a", at(80 - DAY - 30, "late"))]

    timeline = Timeline("a").play(merged(steady(200), behind), 300)

    assert "kept" in timeline.released_at and "late" not in timeline.released_at
    assert [each.reason for each in timeline.rejected] == [
        "late: the post is dated 2027-01-14T08:00:50Z"
    ]
    assert (timeline.counts.late, timeline.counts.delayed) == (1, 1)


@pytest.mark.parametrize("start", [0, 100])
def test_a_partition_of_late_posts_holds_up_nothing(start):
    live = steady(1000)
    old = steady(1000, partition="b", behind=3 * DAY, start=start)

    timeline = Timeline("a", "b").play(merged(live, old), 1100)

    assert max(waits(timeline, live[60:])) <= SOON


@pytest.mark.parametrize("ahead", [720, YEAR])
@pytest.mark.parametrize("arrival", [0, 700])
@pytest.mark.parametrize("count", [1, 3, QUORUM - 1])
def test_a_few_posts_do_not_move_the_time_of_a_replay(ahead, arrival, count):
    behind = 3 * YEAR  # so their arrival does not give them away
    feed = merged(strays(arrival, arrival - behind + ahead, count), steady(1000, behind=behind))
    if not arrival and count > IDLE:  # or they would be most of all that is known
        feed = merged([(0, "a", at(n - behind, f"first {n}")) for n in range(-count, 0)], feed)

    timeline = Timeline("a", "b").play(feed, 1000)

    assert 1000 - SOON <= timeline.watermark + behind <= 1000
    assert timeline.finish().counts.delayed == timeline.counts.late == 0
    assert len(timeline.released) == len(feed)


@pytest.mark.parametrize("seed", range(5))
def test_a_replay_in_which_one_post_in_eight_is_months_ahead_loses_nothing(seed):
    pick = random.Random(seed)
    ahead = [pick.randrange(30 * DAY, YEAR) * (n % 8 == 7) for n in range(400)]
    feed = [(n, pick.choice("ab"), at(n + ahead[n] - 2 * YEAR, f"post {n}")) for n in range(400)]

    timeline = Timeline("a", "b", "c").play(feed, 500)

    assert len(timeline.released) == 350 and timeline.counts.late == timeline.counts.delayed == 0


def test_a_real_gap_in_a_backlog_is_followed():
    timeline = Timeline("a")

    assert len(timeline.give(chunk("a", *range(100), *range(YEAR, YEAR + QUORUM - 1)))) < 100
    assert len(timeline.give(chunk("a", YEAR + QUORUM))) == 100


def test_a_quiet_feed_closes_its_last_window_and_no_other():
    timeline = Timeline("a", "b").play(steady(400), 600 + LATENESS - 1)
    assert timeline.watermark < 600

    assert timeline.play([], 5000).watermark == 600
    timeline.play([(5000, "a", at(n)) for n in range(600, 5000, 5)], 5100)  # what was missed
    assert timeline.counts.delayed == 0 and len(timeline.released) == 400 + 880


def test_old_posts_in_bulk_close_their_last_window_after_the_lateness():
    load = [(1, "a", at(n - YEAR)) for n in range(0, 9010, 5)]
    timeline = Timeline("a", "b").play(merged(load, strays(1, -DAY, 2)), LATENESS)
    assert timeline.watermark + YEAR < 9010

    assert timeline.play([], 3000).watermark + YEAR == 9300


def test_partitions_that_are_loaded_at_their_own_speeds_are_waited_for():
    fast = [(100 + n / 1000, "a", at(n - YEAR, f"a{n}")) for n in range(0, 9000, 5)]
    slow = [(105 + n / 60, "b", at(n - YEAR, f"b{n}")) for n in range(0, 9000, 5)]

    timeline = Timeline("a", "b", "c").play(merged(fast, slow), 400)

    assert timeline.counts.delayed == 0 and len(timeline.released) == 3600


def test_a_partition_with_something_unread_holds_the_watermark():
    timeline = Timeline("a", "b").play(steady(100), 100).play(steady(400)[100:], 400, unread="b")

    assert timeline.watermark <= 100
    assert timeline.play([], 401).watermark >= 400 - SOON


def disordered(pick):
    """Posts that are shuffled, delayed, misdated and repeated, on a live feed or an old one."""
    behind, arrivals, second = pick.choice([0, 0, 3600, YEAR]), [], 0.0
    errors = [0] * pick.choice([4, 40]) + [-15, -240, -2 * DAY, 720, YEAR]
    for number in range(500):
        second += pick.expovariate(pick.choice([1, 1, 1, 20])) + 200 * (pick.random() < 0.004)
        post = at(round(second - behind + pick.choice(errors) * pick.random()), f"post {number}")
        name = pick.choice("aab")
        arrivals.append((second + pick.choice([0, 0, 30]) * pick.random(), name, post))
        if pick.random() < 0.1 and post.time <= ms(second):
            arrivals.append((second + pick.uniform(0, 400), pick.choice("ab"), post))
    return merged(arrivals)


def replayed(logs, pick):
    """The same logs and marks in another interleaving, cut elsewhere, through snapshots."""
    timeline, left = Timeline(*logs), {name: list(log) for name, log in logs.items()}
    while names := [name for name, log in left.items() if log]:
        name, taken = pick.choice(names), []
        log, size = left[name], pick.randint(1, 80)
        while log and len(taken) < size and not isinstance(log[0], Mark):
            taken.append(log.pop(0))
        if taken:
            arrived, posts = zip(*taken, strict=True)
            timeline.give(chunk(name, *posts, arrived=arrived))
        else:
            timeline.give(Chunk(marks=[log.pop(0)]))
        if pick.random() < 0.1:
            timeline.step = Ordering(SETTINGS, pack(timeline.step.save()))
    return timeline.finish()


def by_the_rule(log):
    """Each post of a partition with its date and its time, or None if it is late."""
    watermark, dates = float("-inf"), []
    for entry in log:
        if isinstance(entry, Mark):
            watermark = max(watermark, entry.watermark)
            continue
        date = min(entry[1].time, ms(entry[0]))
        yield entry[1].id, date, max(date, watermark) if date >= watermark - 1000 * DAY else None
        dates = [*dates, date][-RECENT:]
        if len(dates) >= QUORUM:
            watermark = max(watermark, sorted(dates)[-QUORUM] - SETTINGS.lateness)


@pytest.mark.parametrize("seed", range(25))
def test_each_post_is_traced_once_or_rejected_and_a_replay_agrees(seed):
    pick = random.Random(seed)
    arrivals = disordered(pick)

    live = Timeline("a", "b", "c").play(arrivals, int(arrivals[-1][0]) + 60).finish()

    verdicts = [verdict for log in live.logs.values() for verdict in by_the_rule(log)]
    kept = sorted((time, id, date) for id, date, time in verdicts if time is not None)
    first = {id: (time, id, date) for time, id, date in reversed(kept)}
    assert len(verdicts) == len(arrivals)
    assert [(post.time, post.id, post.created) for post in live.released] == sorted(first.values())
    assert Counter(each.reason.partition(":")[0] for each in live.rejected) == Counter(
        "late" for *_, time in verdicts if time is None
    )
    assert live.counts.delayed == sum(time > date for time, _, date in kept) > 0
    assert live.counts.late < 0.15 * len(arrivals)  # those that are dated days back, at most
    again = replayed(live.logs, pick)
    assert (again.released, again.counts) == (live.released, live.counts)


def test_posts_are_released_at_every_step_and_window_end():
    timeline = Timeline("a").play(steady(400), 400)

    assert [*map(seconds, timeline.watermarks)][-30:] == [*range(80, 380, 10)]


def test_a_gap_in_a_backlog_is_followed_when_no_one_partition_has_a_quorum_after_it():
    dates = [*range(240), *range(5000, 5080)]
    backlog = [(0, "abcdefgh"[n % 8], at(date - YEAR)) for n, date in enumerate(dates)]

    assert len(Timeline(*"abcdefgh").play(backlog, 60).released) == len(backlog)


def test_a_stray_on_a_quiet_feed_is_traced_when_its_time_comes():
    feed = merged(steady(100, behind=YEAR), strays(100, 1000 - YEAR, 1))

    assert 1000 < Timeline("a").play(feed, 1100).released_at["stray 0"] <= 1000 + SOON


@pytest.mark.parametrize("seed", range(8))
def test_a_sparse_and_ragged_live_feed_waits_no_longer_than_its_posts_are_behind(seed):
    pick, second, feed = random.Random(seed), 0, []
    for number in range(70):
        second += round(pick.expovariate(1 / 40))
        error = pick.choice([0, 0, 0, -15, -60, 720]) * pick.random()
        feed.append((second, pick.choice("abcdefgh"), at(round(second + error), f"post {number}")))

    assert max(waits(Timeline(*"abcdefgh").play(feed, second + 200), feed)) <= SOON + 60
