"""Windows, snapshots and bounds, and the paper's preset from end to end."""

import math
from collections import Counter
from itertools import combinations, product
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from tests.method.streams import CHATTER, FIRE, FLOOD, VOTE, WINDOW, Feed, finish, tagger
from topictrace_core.graph.counts import MAX_PAIRED_TERMS, WindowCounts
from topictrace_core.graph.npmi import PAPER_TERMS, npmi_graph
from topictrace_core.posts import Post, PostKind
from topictrace_core.settings import PRESETS, AlertRules, Method
from topictrace_core.stories import memory, tracker
from topictrace_core.tracer import Tracer
from topictrace_core.transitions import between_clusters


def eventful():
    feed = Feed(14, 40).add("both", range(4, 8), 30, FIRE, FLOOD)
    return feed.add("fire", range(8, 14), 15, FIRE).add("flood", [8, 9, 13], 15, FLOOD)


def records(windows):
    return [replace(part, batch=None) for part in windows]


@pytest.fixture
def small_pool(monkeypatch):
    """So that a short feed outgrows the memory many times over."""
    monkeypatch.setattr(tracker, "DEFAULTS", tracker.DEFAULTS._replace(pool_size=400))


def tracer(preset="default", **options):
    return Tracer(WINDOW, PRESETS[preset], AlertRules(), quotes=True, **options)


def edges_of(texts, size=7):
    counts, batch = WindowCounts(int(PAPER_TERMS)), tagger().extract(texts)
    for start in range(0, len(batch), size):
        counts.add(batch.slice(start, min(start + size, len(batch))))
    graph = npmi_graph(counts, PRESETS["paper"])
    keys = counts.vocabulary.keys[graph.terms]
    pairs = zip(keys[graph.left].tolist(), keys[graph.right].tolist(), strict=True)
    return dict(zip(map(frozenset, pairs), graph.weights.tolist(), strict=True))


def test_npmi_is_that_of_the_distinct_posts():
    posts = Feed(1, 60).add("fire", [0], 30, FIRE).posts
    batch = tagger().extract(posts)
    wanted = np.split(np.where(batch.kinds & PAPER_TERMS, batch.keys, 0), batch.offsets[1:-1])
    terms = [set(keys.tolist()) - {0} for keys in wanted]
    p = {t: n / len(posts) for t, n in Counter(t for own in terms for t in own).items()}
    together = Counter(frozenset(pair) for own in terms for pair in combinations(own, 2))
    npmi = {
        pair: math.log(n / len(posts) / math.prod(p[t] for t in pair)) / -math.log(n / len(posts))
        for pair, n in together.items()
    }
    reposts = [replace(post, text=f"RT @someone: {post.text}") for post in posts[::3]]
    expected = {pair: weight for pair, weight in npmi.items() if weight > 1e-12}
    assert 0 < len(expected) < len(npmi)
    assert edges_of(posts + reposts) == pytest.approx(expected)


def test_a_pair_in_every_post_has_npmi_one():
    assert [
        *edges_of([Post(0, "", f"#aa #bb {word}") for word in ("so", "it", "is")]).values()
    ] == [1]


def test_a_long_post_has_a_bounded_number_of_pairs():
    long = Post(0, "", " ".join(f"#tag{number}" for number in range(2500)))
    assert len(edges_of([long])) == math.comb(MAX_PAIRED_TERMS, 2)


@pytest.mark.parametrize("preset", PRESETS)
@pytest.mark.parametrize(("size", "pool"), [(7, 400), (400, 400), (7, 50)])
def test_records_depend_neither_on_batches_nor_on_restarts(preset, size, pool, monkeypatch):
    monkeypatch.setattr(tracker, "DEFAULTS", tracker.DEFAULTS._replace(pool_size=pool))
    feed = eventful()
    feed.posts += [Post(p.time + 7000, p.id, "", kind=PostKind.DELETION) for p in feed.posts[::20]]
    batch, whole, last = feed.batch(), tracer(preset), max(feed.posts).time
    whole.add(batch)
    expected, expected_alerts, _ = finish(whole, last)
    windows, alerts, resumed = [], [], tracer(preset)
    for start in range(0, len(batch), size):
        resumed.add(batch.slice(start, min(start + size, len(batch))))
        closed, raised = resumed.take()
        windows, alerts = windows + closed, alerts + raised
        resumed = tracer(preset, snapshot=resumed.snapshot())
    closed, raised, _ = finish(resumed, last)
    assert (records(windows + closed), alerts + raised) == (records(expected), expected_alerts)


def test_the_window_does_not_change_what_is_found():
    feed = eventful()
    short, *others = (feed.trace(window=window) for window in (10_000, WINDOW, 360 * WINDOW))

    def told(traced):
        return [(alert.raised_at, alert.type, alert.posts) for alert in traced.raised]

    assert [kind for _, kind, _ in told(short)] == ["emerge", "split"]
    assert all(told(other) == told(short) for other in others)


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.randoms(use_true_random=False), st.sampled_from([7_000, WINDOW, 30 * WINDOW]))
def test_the_records_of_any_feed_agree_with_each_other(chance, window):
    feed, vocabularies = Feed(30, chance.randrange(40), chance.randrange(99)), (FIRE, FLOOD, VOTE)
    for _ in range(8):
        start, words = chance.randrange(28), chance.sample(vocabularies, chance.randint(1, 2))
        feed.add("any", range(start, start + chance.randint(1, 6)), chance.randint(1, 30), *words)
    copied = chance.sample(feed.posts, len(feed.posts) // 5)
    feed.posts += [replace(p, id=f"c{p.id}", time=p.time + 4 * WINDOW) for p in copied]
    ids = sorted(post.id for post in feed.posts)
    gone = feed.posts[:: chance.randint(3, 50)]
    feed.posts += [Post(p.time + 50_000, p.id, "", kind=PostKind.DELETION) for p in gone]
    small = tracker.DEFAULTS._replace(pool_size=chance.choice([200, 50_000]))
    with patch.object(tracker, "DEFAULTS", small):
        traced = feed.trace(window=window, min_strength=chance.choice(["weak", "strong"]))

    assert sorted(each.post for each in traced.assignments) == ids
    topics = [topic for window in traced.closed for topic in window.topics]
    events = {event.id: event for window in traced.closed for event in window.events}
    sizes = Counter()
    for topic in topics:
        sizes[topic.topic] += topic.posts + topic.earlier_posts
        assert topic.label and len(topic.terms) == len(topic.weights)
    assert +sizes == Counter(each.topic for each in traced.assignments if each.topic)
    assert len({topic.id for topic in topics}) == len(topics)
    assert len(events) == sum(len(window.events) for window in traced.closed)
    assert all(set(e.sources + e.targets) <= sizes.keys() for e in events.values())
    assert all(a.event in events and set(a.topics) <= sizes.keys() for a in traced.raised)
    descents = {
        (source, target)
        for event in events.values()
        if event.type in ("split", "merge")
        for source, target in product(event.sources, event.targets)
    }
    assert {(parent, topic.topic) for topic in topics for parent in topic.parents} <= descents


@pytest.mark.parametrize("preset", PRESETS)
def test_an_empty_window_ends_the_topics_and_a_gap_of_years_is_one_window(preset):
    years = 5 * 525_600
    traced = Feed(0).add("fire", [0, years], 20, FIRE).add("flood", [0], 20, FLOOD).trace(preset)
    assert [*traced.windows] == [0, 1, years]
    ended = traced.windows[1].events
    assert {(event.type, event.x) for event in ended} == {("disappear", 1)}
    assert {e.sources[0] for e in ended} == {topic.topic for topic in traced.windows[0].topics}


def test_the_paper_preset_gives_the_transitions_of_its_own_topics():
    windows = eventful().trace("paper").windows.values()
    clusters = [(w.topics[0].window_start, [t.terms for t in w.topics]) for w in windows]

    def summed(events):
        return Counter((e.window_start, e.type, round(e.x, 9), e.crisp) for e in events)

    found = summed(event for window in windows for event in window.events)
    assert found == summed(between_clusters(clusters))
    assert len({kind for _, kind, _, _ in found}) >= 7


@pytest.mark.parametrize("preset", PRESETS)
def test_a_deleted_post_is_no_example(preset):
    feed = Feed(6).add("fire", [5], 20, FIRE)
    shown = feed.trace(preset).windows[5].topics[0].examples[0].id
    feed.posts.append(Post(6 * WINDOW - 1, shown, "", kind=PostKind.DELETION))
    window = feed.trace(preset).windows[5]
    assert window.deleted == [shown]
    assert shown not in [example.id for topic in window.topics for example in topic.examples]


@pytest.mark.parametrize("preset", PRESETS)
@pytest.mark.parametrize(
    "texts", [[""], ["http://t.co/a", "!!!"], ["flood river"] * 5, ["a", "#b"]]
)
def test_windows_with_next_to_nothing(preset, texts):
    posts = [Post(w * WINDOW, f"{w}.{n}", text) for w in range(3) for n, text in enumerate(texts)]
    traced = tracer(preset, keep_graphs=True)
    traced.add(tagger().extract(posts))
    windows, alerts, assignments = finish(traced, posts[-1].time)
    assert [len(window.topic_of) for window in windows] == [len(texts)] * 3
    assert (alerts, len(assignments)) == ([], len(posts))


def test_state_stops_growing_on_an_ever_changing_vocabulary(monkeypatch, small_pool):
    monkeypatch.setattr(memory, "MAX_TERMS", 500)
    monkeypatch.setattr("topictrace_core.spelling.KNOWN", 100)
    feed, traced, sizes = Feed(0), Tracer(WINDOW, Method(horizon=50), AlertRules()), []
    for window in range(300):
        feed.posts.clear()
        feed.add("new", [window], 20, [f"#{word}{CHATTER[window]}" for word in FIRE])
        traced.add(feed.add(None, [window], 20, filler=7).batch())
        traced.take()
        sizes.append(len(traced.snapshot()))
    assert max(sizes[200:]) < 1.1 * max(sizes[:200])


def test_state_does_not_grow_with_the_posts_of_one_long_window(small_pool):
    feed = Feed(200, 40).add("fire", range(200), 10, FIRE)
    batch, traced, sizes = feed.batch(), Tracer(1000 * WINDOW, Method(), AlertRules()), []
    for start in range(0, len(batch), 100):
        traced.add(batch.slice(start, start + 100))
        sizes.append(len(traced.snapshot()))
    *parts, closed = finish(traced, 0, 1000 * WINDOW)[0]
    assert max(sizes[50:]) < 1.3 * max(sizes[:50])
    assert closed.stats.posts == sum(len(part.batch) for part in (*parts, closed)) == 10_000
    assert 1900 <= closed.topics[0].posts <= 2100


def quoted(feed, window):
    traced = Tracer(window, Method(), AlertRules(), quotes=True)
    traced.add(feed.batch())
    closed = [w for w in finish(traced, max(feed.posts).time, window)[0] if hasattr(w, "quotes")]
    (story,) = {max(w.topics, key=lambda topic: topic.posts).topic for w in closed}
    return [p for w in closed for each in w.quotes if each.topic == story for p in each.posts]


@pytest.mark.parametrize("window", [WINDOW, 60 * WINDOW])
def test_a_large_story_is_quoted_over_its_whole_life_and_by_its_most_copied_post(window):
    feed = Feed(0).add("fire", range(20), 100, FIRE)
    viral = sorted(feed.posts)[1501]
    feed.posts += [replace(viral, id=f"copy {n}", time=viral.time + 1) for n in range(30)]
    quotes = quoted(feed, window)
    assert 200 <= len({each.text for each in quotes}) == len(quotes) < 700
    assert [(each.id, each.copies) for each in quotes if each.copies] == [(viral.id, 30)]
    assert len({each.created_at[:16] for each in quotes}) == 20  # minutes


def test_a_post_deleted_in_a_later_part_of_its_window_is_not_quoted(small_pool):
    feed = Feed(10, 40).add("fire", range(10), 100, FIRE)
    gone = {each.id for each in quoted(feed, 60 * WINDOW)[:50]}
    feed.posts += [Post(10 * WINDOW, id, "", kind=PostKind.DELETION) for id in gone]
    left = {each.id for each in quoted(feed, 60 * WINDOW)}
    assert left and not left & gone


def test_a_firehose_writes_a_story_once_it_is_large_enough_and_then_all_of_its_posts():
    feed = Feed(0).add("fire", [1], 3, FIRE, always="#Kestrel", filler=0)
    feed.add("flood", [1], 3, FLOOD, always="#Selwyn", filler=0)
    feed.add("flood", [2], 30, FLOOD, always="#Selwyn", filler=0)
    assert feed.add(None, [0], 100, filler=3).trace().topic("fire")

    traced = feed.add(None, [0, 1], 20_000, filler=3).trace()
    assert traced.topics_of("fire") == {None: 3}
    flood = traced.topic("flood", share=1)
    assert [
        (t.posts, t.earlier_posts) for w in traced.closed for t in w.topics if t.topic == flood
    ] == [(30, 3)]


def test_a_stream_may_begin_with_more_notices_than_a_part_holds(small_pool):
    feed = Feed(0).add(None, [1], 10, filler=7)
    feed.posts += [Post(n, f"old {n}", "", kind=PostKind.DELETION) for n in range(500)]
    assert len(feed.trace().assignments) == 10
