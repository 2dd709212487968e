"""The default preset on planted stories."""

from datetime import timedelta

import pytest

from tests.method.streams import FIRE, FLOOD, MATCH, VOTE, Feed

pytestmark = pytest.mark.parametrize("seed", range(3))


@pytest.mark.parametrize(("chatter", "posts"), [(15, 15), (150, 25), (3000, 60)])
def test_a_story_keeps_one_id_at_any_volume(seed, chatter, posts):
    traced = Feed(12, chatter, seed).add("fire", range(5, 10), posts, FIRE).trace()
    fire = traced.topic("fire")
    assert traced.alerts == [(5, "emerge", [fire])]
    assert [number for number, _ in traced.events("unchanged", fire)][:4] == [6, 7, 8, 9]
    record = next(topic for topic in traced.windows[7].topics if topic.topic == fire)
    assert set(record.label.split(", ")) <= set(FIRE)
    assert record.weights == sorted(record.weights, reverse=True)
    assert record.posts == traced.windows[7].topic_of.count(fire)
    assert {traced.feed.story_of[example.id] for example in record.examples} == {"fire"}


def test_a_story_that_pauses_reappears_with_its_id(seed):
    feed = Feed(30, seed=seed).add("fire", [6, 25, 26], 15, FIRE)
    traced = feed.trace()
    fire = traced.topic("fire")
    assert 25 in [number for number, _ in traced.events("reappear", fire)]
    assert 7 in [number for number, _ in traced.events("disappear", fire)]
    assert traced.alerts == [(6, "emerge", [fire])]


def test_a_story_is_new_again_after_the_horizon(seed):
    feed = Feed(6, seed=seed).add("fire", [4, 5, 500], 25, FIRE)
    feed.trace().topic("fire")
    for horizon in (48, timedelta(hours=8)):
        traced = feed.trace(method={"horizon": horizon})
        assert traced.topic("fire", [4, 5]) != traced.topic("fire", [500])


@pytest.mark.parametrize("shared", ["police", "London", "#breaking"])
def test_one_shared_word_does_not_hide_a_new_story(seed, shared):
    feed = Feed(12, seed=seed).add("fire", range(4, 12), 40, FIRE, always=shared)
    traced = feed.add("vote", range(8, 12), 20, VOTE, always=shared).trace()
    fire, vote = traced.topic("fire"), traced.topic("vote")
    assert traced.alerts == [(4, "emerge", [fire]), (8, "emerge", [vote])]


@pytest.mark.parametrize("shared", ["", "storm", "#Valdoria #Selwyn"])
def test_a_story_splits(seed, shared):
    feed = Feed(12, seed=seed).add("both", range(4, 8), 40, FIRE, FLOOD, always=shared)
    feed.add("fire", range(8, 12), 25, FIRE, always=shared)
    traced = feed.add("flood", range(8, 12), 15, FLOOD, always=shared).trace()
    both, fire, flood = map(traced.topic, ("both", "fire", "flood"))
    assert traced.alerts == [(4, "emerge", [both]), (8, "split", [fire, flood])]
    assert {t.topic: t.parents for t in traced.windows[9].topics}[flood] == [both]


def test_a_story_splits_three_ways(seed):
    parts = {"fire": FIRE[:5], "flood": FLOOD[:5], "vote": VOTE[:5]}
    feed = Feed(10, seed=seed).add("all", range(4, 8), 40, *parts.values())
    for posts, (name, words) in zip((30, 25, 20), parts.items(), strict=True):
        feed.add(name, range(8, 10), posts, words)
    traced = feed.trace()
    assert traced.alerts[1:] == [(8, "split", [*map(traced.topic, parts)])]


def test_a_gradual_split_with_new_words(seed):
    feed = Feed(15, seed=seed)
    for window in range(4, 15):
        apart = min(max(6 * (window - 7), 0), 30)
        feed.add("both", [window], 60 - 2 * apart, FIRE, FLOOD)
        feed.add("fire", [window], apart, FIRE, always="arson suspect" * (apart == 30))
        feed.add("flood", [window], apart, FLOOD, always="insurance claim" * (apart == 30))
    traced = feed.trace()
    branches = {traced.topic(name, [13, 14]) for name in ("fire", "flood")}
    assert [(kind, set(topics)) for _, kind, topics in traced.alerts[1:]] == [("split", branches)]


def test_a_small_split_is_confirmed_in_the_next_window(seed):
    feed = Feed(12, seed=seed).add("both", range(4, 8), 20, FIRE, FLOOD)
    traced = feed.add("fire", range(8, 12), 10, FIRE).add("flood", range(8, 12), 9, FLOOD).trace()
    branches = [traced.topic(name, range(9, 12)) for name in ("fire", "flood")]
    assert traced.alerts[1:] == [(9, "split", branches)]


@pytest.mark.parametrize("words", [12, 16, 32])
def test_a_story_of_loosely_related_words_does_not_split_by_chance(seed, words):
    vocabulary = (FIRE + FLOOD + VOTE + MATCH)[:words]
    traced = Feed(30, seed=seed).add("loose", range(4, 30), 30, vocabulary).trace()
    assert [(kind, topics) for _, kind, topics in traced.alerts] == [
        ("emerge", [traced.topic("loose")])
    ]


def test_shedding_a_word_is_no_split(seed):
    feed = Feed(12, seed=seed).add("fire", range(4, 8), 40, FIRE, always="sunday")
    traced = feed.add("fire", range(8, 12), 40, FIRE).trace()
    assert traced.events("split") == []
    assert traced.alerts == [(4, "emerge", [traced.topic("fire")])]


@pytest.mark.parametrize("words", [(FIRE, FLOOD), (FIRE + FLOOD,)], ids=["of both", "diluted"])
def test_stories_merge(seed, words):
    feed = Feed(14, seed=seed).add("fire", range(4, 10), 30, FIRE)
    feed.add("flood", range(6, 10), 20, FLOOD).add("both", range(10, 14), 60, *words)
    traced = feed.trace()
    fire, flood, both = traced.topic("fire"), traced.topic("flood"), traced.topic("both", [11, 13])
    ((number, merge),) = traced.events("merge", both)
    assert number in (10, 11)
    assert (set(merge.sources), merge.strength) == ({fire, flood}, "strong")
    assert [kind for _, kind, _ in traced.alerts] == ["emerge", "emerge"]


def test_a_slow_story_is_traced_without_an_alert(seed):
    traced = Feed(24, 300, seed).add("vote", range(4, 24), 3, VOTE).trace()
    traced.topic("vote", share=0.8)
    assert traced.alerts == []


def test_a_story_that_takes_over_the_feed_is_found_and_kept(seed):
    traced = Feed(5, 60, seed).add("fire", range(5, 40), 60, FIRE).trace()
    assert traced.alerts == [(5, "emerge", [traced.topic("fire")])]


def test_stories_that_are_all_there_is_stay_apart(seed):
    feed = Feed(0, seed=seed).add("fire", range(20), 20, FIRE).add("vote", range(20), 20, VOTE)
    traced = feed.trace()
    assert traced.topic("fire") != traced.topic("vote")


def test_the_subject_of_a_feed_is_background(seed):
    feed = Feed(0, seed=seed).add(None, range(10), 200, always="cup final", filler=6)
    feed.add("goal", [5], 80, MATCH, always="cup final")
    traced = feed.add("rain", [8], 60, FLOOD, always="cup final").trace()
    goal, rain = traced.topic("goal"), traced.topic("rain")
    assert traced.alerts == [(5, "emerge", [goal]), (8, "emerge", [rain])]
    assert traced.topics_of(None, range(2, 10))[None] > 0.8 * 8 * 200
    assert not {"cup", "final"} & set(traced.windows[5].topics[0].label.split(", "))


def test_a_storys_clusters_are_its_subtopics(seed):
    tags = "#Valdoria #Selwyn"
    feed = Feed(8, seed=seed).add("fire", range(4, 8), 30, FIRE, always=tags)
    traced = feed.add("fire", range(4, 8), 30, FLOOD, always=tags).trace()
    record = traced.windows[6].topics[0]
    assert record.topic == traced.topic("fire")
    leading = [set(subtopic.terms) - set(tags.split()) for subtopic in record.subtopics[:2]]
    assert {terms <= set(FIRE) for terms in leading} == {True, False}
    assert all(terms <= set(FIRE) or terms <= set(FLOOD) for terms in leading)
