"""A group that is first seen late borrows the history of the others."""

import pytest

from tests.flow.support import START, post
from tests.method.streams import FIRE, Feed
from topictrace.configure import settings_from
from topictrace.runner.running import collect
from topictrace_connectors.files import read_posts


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
