"""Groups that are first seen late, and groups that fall silent."""

from collections import Counter

import pytest

from tests.flow.support import START, post
from tests.method.streams import FIRE, Feed
from topictrace.configure import settings_from
from topictrace.runner.running import collect
from topictrace_connectors.files import read_posts
from topictrace_connectors.folder import KINDS


def alerts_of(feed, late, chunk_size=2048):
    posts = [
        post(each.id, START + each.time, each.text)
        | {
            "author": each.author,
            "town": "Selwyn" if feed.story_of[each.id] == late else "Valdoria",
        }
        for each in feed.posts
    ]
    settings = settings_from({"window": "5m", "summarize": False, "input": {"group_by": "town"}})
    with read_posts([posts], settings.input) as backlog:
        outputs = collect(backlog, settings, chunk_size=chunk_size)
    return [alert for output in outputs for alert in output.alerts]


@pytest.mark.parametrize("posts", [1, 20])
def test_a_group_that_is_first_seen_with_its_disaster_alerts(posts):
    feed = Feed(150, 10).add("fire", range(120, 150), posts, FIRE)
    (alert,) = alerts_of(feed, "fire")
    assert (alert.type, alert.group) == ("emerge", "Selwyn")
    assert alert.posts <= 20
    assert alerts_of(feed, "fire", chunk_size=37) == [alert]


def test_a_group_that_is_first_seen_with_chatter_does_not():
    assert alerts_of(Feed(150, 10).add("talk", range(120, 150), 20, filler=7), "talk") == []


def traced_groups(posts, chunk_size=2048):
    given = {"window": "1m", "max_groups": 3, "assignments": True, "summaries": {"every": 50}}
    settings = settings_from(given | {"input": {"group_by": "town"}})
    with read_posts([posts], settings.input) as backlog:
        outputs = collect(backlog, settings, chunk_size=chunk_size)
    return {kind: [r for each in outputs for r in getattr(each, kind)] for kind in KINDS}


def test_an_idle_group_gives_up_its_slot_and_loses_nothing():
    visits = [
        *((second, "busy") for second in range(0, 120, 5)),
        (1, "a"),
        (2, "b"),
        (3, "too soon"),
        (119, "too soon"),  # the window after the last posts of a and b is still open
        (120, "c"),
        (300, "a"),
        (301, "d"),
        (302, "too many"),  # the busy group's 24 posts have earned it 24 minutes
    ]
    posts = [post(n, START + 1000 * s) | {"town": town} for n, (s, town) in enumerate(visits)]
    found = traced_groups(posts)

    sizes = Counter()
    for window in found["windows"]:
        sizes[window.group] += window.posts
    assert sizes == {"busy": 24, "a": 2, "b": 1, "c": 1, "d": 1, "(other)": 3}
    assert sorted(each.post for each in found["assignments"]) == sorted(p["id"] for p in posts)
    assert sum(summary.posts for summary in found["summaries"]) == len(posts)
    assert traced_groups(posts, chunk_size=1) == found
