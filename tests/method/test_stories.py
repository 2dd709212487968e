"""The default preset on planted stories."""

from datetime import timedelta
from itertools import product

import numpy as np
import pytest
from msgspec.structs import replace

from tests.method.streams import FIRE, FLOOD, MATCH, VOTE, WINDOW, Feed, minute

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
    records = [t for w in traced.windows.values() for t in w.topics if t.topic == fire]
    assigned = [each for each in traced.assignments if each.topic == fire]
    assert sum(each.posts + each.earlier_posts for each in records) == len(assigned)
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


@pytest.mark.parametrize(("shared", "posts"), [("police", 40), ("London", 12)])
def test_one_shared_word_does_not_hide_a_new_story(seed, shared, posts):
    feed = Feed(12, seed=seed).add("fire", range(4, 12), posts, FIRE, always=shared)
    traced = feed.add("vote", range(8, 12), 20, VOTE, always=shared).trace()
    fire, vote = traced.topic("fire"), traced.topic("vote")
    assert [alert[1:] for alert in traced.alerts] == [("emerge", [fire]), ("emerge", [vote])]


def test_a_story_splits(seed):
    feed = Feed(12, seed=seed).add("both", range(4, 8), 40, FIRE, FLOOD)
    traced = feed.add("fire", range(8, 12), 25, FIRE).add("flood", range(8, 12), 15, FLOOD).trace()
    both, fire, flood = (
        traced.topic("both"),
        *(traced.topic(n, [10, 11]) for n in ("fire", "flood")),
    )
    assert traced.alerts == [(4, "emerge", [both]), (10, "split", [fire, flood])]
    ((_, event),) = traced.events("split")
    assert (event.id, event.sources, event.targets) == (
        traced.raised[1].event,
        [both],
        [fire, flood],
    )
    assert {t.topic: t.parents for t in traced.windows[11].topics}[flood] == [both]


@pytest.mark.parametrize(("posts", "alerts"), [(20, ["emerge", "split"]), (1, [])])
def test_strands_that_only_shared_hashtags_part_without_them(seed, posts, alerts):
    feed = Feed(30, seed=seed)
    for name, words in (("fire", FIRE), ("flood", FLOOD)):
        feed.add(name, range(4, 8), posts, words, always="#Valdoria #Selwyn")
        feed.add(name, range(8, 30), posts, words)
    traced = feed.trace(min_posts=16)
    assert traced.topic("fire", range(4, 8), 0.7) == traced.topic("flood", range(4, 8), 0.7)
    assert traced.topic("fire", range(22, 30)) != traced.topic("flood", range(22, 30))
    assert [kind for _, kind, _ in traced.alerts if posts > 1 or kind == "split"] == alerts


def test_a_story_splits_three_ways(seed):
    parts = {"fire": FIRE[:5], "flood": FLOOD[:5], "vote": VOTE[:5]}
    feed = Feed(12, seed=seed).add("all", range(4, 8), 40, *parts.values())
    for posts, (name, words) in zip((30, 25, 20), parts.items(), strict=True):
        feed.add(name, range(8, 12), posts, words)
    traced = feed.trace()
    branches = {traced.topic(name, [11]) for name in parts}
    assert len(branches) == 3
    assert {topic for _, event in traced.events("split") for topic in event.targets} == branches
    assert [kind for _, kind, _ in traced.alerts] == ["emerge", "split"]


def test_a_gradual_split_with_new_words(seed):
    feed = Feed(15, seed=seed)
    for window in range(4, 15):
        apart = min(max(6 * (window - 7), 0), 30)
        feed.add("both", [window], 60 - 2 * apart, FIRE, FLOOD)
        feed.add("fire", [window], apart, FIRE, always="arson suspect" * (apart == 30))
        feed.add("flood", [window], apart, FLOOD, always="insurance claim" * (apart == 30))
    traced = feed.trace()
    branches = {traced.topic(name, [13, 14]) for name in ("fire", "flood")}
    pages = [(kind, set(topics)) for _, kind, topics in traced.alerts if kind != "update"]
    assert pages[1:] == [("split", branches)]


def test_a_small_split_is_found_when_it_has_had_enough_posts(seed):
    feed = Feed(16, seed=seed).add("both", range(4, 8), 20, FIRE, FLOOD)
    traced = feed.add("fire", range(8, 16), 10, FIRE).add("flood", range(8, 16), 9, FLOOD).trace()
    branches = {traced.topic(name, range(13, 16)) for name in ("fire", "flood")}
    assert [(kind, set(topics)) for _, kind, topics in traced.alerts[1:]] == [("split", branches)]


@pytest.mark.parametrize("words", [12, 16])
def test_a_story_of_loosely_related_words_does_not_split_by_chance(seed, words):
    vocabulary = (FIRE + FLOOD)[:words]
    traced = Feed(30, seed=seed).add("loose", range(4, 30), 30, vocabulary).trace()
    assert [(kind, topics) for _, kind, topics in traced.alerts] == [
        ("emerge", [traced.topic("loose")])
    ]


def test_shedding_a_word_is_no_split(seed):
    feed = Feed(12, seed=seed).add("fire", range(4, 8), 40, FIRE, always="sunday")
    traced = feed.add("fire", range(8, 12), 40, FIRE).trace()
    assert traced.events("split") == []
    assert traced.alerts == [(4, "emerge", [traced.topic("fire")])]


def test_stories_merge(seed):
    feed = Feed(14, seed=seed).add("fire", range(4, 10), 30, FIRE)
    feed.add("flood", range(6, 10), 20, FLOOD).add("both", range(10, 14), 60, FIRE, FLOOD)
    traced = feed.trace()
    fire, flood, both = traced.topic("fire"), traced.topic("flood"), traced.topic("both", [12, 13])
    ((number, merge),) = traced.events("merge", both)
    assert number in (10, 11)
    assert (set(merge.sources), merge.strength) == ({fire, flood}, "strong")
    assert traced.windows[13].topics[0].parents == [*{fire, flood} - {both}]
    assert [kind for _, kind, _ in traced.alerts] == ["emerge", "emerge"]


def test_stories_on_one_subject_stay_apart(seed):
    feed, hours = Feed(0, seed=seed), {"ship": 3, "visit": 9, "truce": 15}
    feed.add(None, range(0, 18 * 60, 2), 3, filler=7)
    for (name, hour), words in zip(hours.items(), (FIRE, FLOOD, VOTE), strict=True):
        feed.add(name, range(60 * hour, 60 * hour + 120, 3), 1, words, always="Gaza")
    traced = feed.trace()
    assert [topics for _, _, topics in traced.alerts] == [[traced.topic(name)] for name in hours]


def test_a_language_is_not_a_story(seed, monkeypatch):
    feed = Feed(40, 200, seed)
    words = ["".join(parts) for parts in product("бвгдклмнпр", "аиуео", "зжхчш", "аиу", "тлн")]
    weights = [1 / (rank + 14) for rank in range(len(words))]
    for number in range(600):
        feed.say("russian", number * 4000, " ".join(feed.random.choices(words, weights, k=14)))

    def largest():
        return max(n for topic, n in feed.trace().topics_of("russian").items() if topic) / 600

    assert largest() < 0.2
    as_one_language = replace(feed.batch(), languages=np.zeros(len(feed.posts), np.uint8))
    monkeypatch.setattr(feed, "batch", lambda: as_one_language)
    assert largest() > 0.4


def test_a_like_event_in_another_place_pages_too(seed):
    feed = Feed(85, 40, seed).add("first", range(10, 60), 3, FIRE, always="Dunmere explosion blast")
    feed.add("second", range(75, 85), 6, FLOOD, always="Boston explosion blast")
    traced = feed.trace()
    pages = [topics for _, kind, topics in traced.alerts if kind == "emerge"]
    assert pages == [[traced.topic(name, share=0.6)] for name in ("first", "second")]


def test_a_story_does_not_page_again_in_a_second_language(seed):
    feed = Feed(14, seed=seed).add("english", range(4, 14), 20, FIRE, always="#Valdoria Selwyn")
    words = ["пожар", "дым", "эвакуация", "спасатели", "вертолёт", "огонь", "жители", "каньон"]
    traced = feed.add("russian", range(8, 14), 20, words, always="#Valdoria", filler=0).trace()
    traced.topic("russian")
    assert traced.alerts == [(4, "emerge", [traced.topic("english")])]


def test_the_resolution_makes_stories_finer_or_coarser(seed):
    feed = Feed(12, seed=seed).add("fire", range(4, 12), 20, FIRE, always="Valdoria")
    feed.add("flood", range(6, 12), 20, FLOOD, always="Valdoria")

    def stories(resolution):
        traced = feed.trace(method={"resolution": resolution})
        return len({traced.topic(name, [10, 11]) for name in ("fire", "flood")})

    assert (stories(0.4), stories(1.5)) == (1, 2)


@pytest.mark.parametrize("window", [1, 5, 360])
def test_a_slow_story_alerts_once_by_its_twentieth_post(seed, window):
    feed = Feed(240, 30, seed).add("vote", range(120, 240, 2), 1, VOTE)
    traced = feed.trace(window=window * WINDOW)
    (alert,) = traced.raised
    assert alert.topics == [traced.topic("vote")]
    assert minute(alert.raised_at) < 120 + 2 * 20


def test_a_story_that_was_always_there_is_traced_without_an_alert(seed):
    traced = Feed(24, 300, seed).add("vote", range(24), 3, VOTE).trace()
    traced.topic("vote", share=0.8)
    assert traced.alerts == []


def test_a_story_that_takes_over_the_feed_is_found_and_kept(seed):
    traced = Feed(5, 60, seed).add("fire", range(5, 40), 60, FIRE).trace()
    assert traced.alerts == [(5, "emerge", [traced.topic("fire", share=0.75)])]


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
