"""The demo's day, and whether the default method finds what was planted in it."""

import json
from collections import Counter, defaultdict

import pytest

import topictrace
from topictrace.demo import demo_posts, planted_posts


class Day:
    def __init__(self, seed):
        planted = list(planted_posts(seed))
        result = topictrace.trace([post for _, post in planted], window="10m", summaries=False)
        self.events, self.alerts = result.events, result.alerts
        story_of = {post["id"]: story for story, post in planted}
        self.topics_of = defaultdict(Counter)
        self._stories_in = defaultdict(Counter)
        for assignment in result.assignments:
            story = story_of[assignment.post]
            self.topics_of[story][assignment.topic] += 1
            self._stories_in[assignment.topic, assignment.window_start][story] += 1

    def topic(self, story):
        return self.topics_of[story].most_common(1)[0][0]

    def stories(self, topics, window):
        """What most of each topic's posts in that window were about."""
        return {self._stories_in[topic, window].most_common(1)[0][0] for topic in topics}

    def alerted(self, kind):
        return [self.stories(a.topics, a.window_start) for a in self.alerts if a.type == kind]

    def transitions(self, kind):
        return [(set(e.sources), set(e.targets)) for e in self.events if e.type == kind]


@pytest.fixture(scope="module", params=[0, 1])
def day(request):
    return Day(request.param)


def test_a_seed_fixes_the_posts():
    assert list(demo_posts(1)) == list(demo_posts(1)) != list(demo_posts(2))


def test_each_story_alerts_once_and_neither_chatter_nor_one_voice_does(day):
    stories = ["ferry", "storm", "library", "strike", "heron", "balloon", "goat", "final"]
    assert sorted(map(tuple, day.alerted("emerge"))) == sorted((story,) for story in stories)


@pytest.mark.parametrize("story", ["ferry", "strike", "goat", "final", "library"])
def test_a_story_keeps_one_topic(day, story):
    topics = day.topics_of[story]
    assert day.topic(story) is not None
    assert topics[day.topic(story)] > 0.8 * topics.total()


def test_the_storm_splits(day):
    assert day.alerted("split") == [{"flood", "blackout"}]


def test_the_heist_and_the_balloon_merge(day):
    merge = {day.topic("heron"), day.topic("balloon")}, {day.topic("getaway")}
    assert merge in day.transitions("merge")


def test_the_rescue_is_an_update_of_the_ferry(day):
    (update,) = (a for a in day.alerts if a.type == "update" and a.topics == [day.topic("ferry")])
    assert "ashore" in update.headline


def test_the_goat_surges(day):
    assert day.alerted("surge") == [{"goat"}]


def test_the_ferry_returns_under_its_old_id(day):
    assert day.topic("ferry_returns") == day.topic("ferry")
    assert {day.topic("ferry")} in [targets for _, targets in day.transitions("reappear")]


def test_the_demo_replaces_itself_and_no_other_run(cli, tmp_path):
    cli("demo", "--no-summaries")
    topics = (tmp_path / "topictrace-demo/topics.jsonl").read_bytes()
    assert "Replacing the earlier demo" in cli("demo", "--no-summaries").stderr
    assert (tmp_path / "topictrace-demo/topics.jsonl").read_bytes() == topics

    cli("demo", "--save", "day.jsonl")
    assert [
        json.loads(line) for line in (tmp_path / "day.jsonl").read_bytes().splitlines()
    ] == list(demo_posts())
    cli("run", "day.jsonl", "--window", "10m", "--out", "mine", "--no-summaries")
    assert (tmp_path / "mine/topics.jsonl").read_bytes() == topics
    assert "--overwrite" in cli("demo", "--out", "mine", code=1).stderr
    assert not (tmp_path / "mine/quillhaven-demo.jsonl").exists()
