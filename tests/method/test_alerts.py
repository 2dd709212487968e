from datetime import datetime, timedelta
from itertools import product

import pytest
from msgspec.structs import replace

from tests.method.streams import CHATTER, FIRE, FLOOD, VOTE, WINDOW, Feed, minute
from topictrace_core.posts import Post, PostKind


def test_an_alert_carries_its_evidence():
    feed = Feed(7).add("fire", [5], 20, FIRE).add("fire", [5], 5, FIRE, author="keen")
    feed.posts[-25:] = [replace(post, time=5 * WINDOW + 12_000) for post in feed.posts[-25:]]
    copy = feed.posts[-1]
    feed.posts += [replace(copy, id=f"copy{n}", time=copy.time + 1) for n in range(10)]
    traced = feed.trace()
    (alert,) = traced.raised
    assert (alert.posts, alert.distinct_posts, alert.authors) == (35, 25, 21)
    assert (alert.raised_at, alert.near_copies) == ("1970-01-01T00:05:20Z", False)
    assert alert.rise > 20
    (event,) = [event for event in traced.windows[5].events if event.id == alert.event]
    assert (event.type, event.strength, event.targets) == ("emerge", "strong", alert.topics)
    assert len({example.author for example in alert.examples}) == 3


def test_an_alert_uses_no_post_from_after_it_was_raised():
    feed = Feed(8).add("fire", range(5, 8), 12, FIRE)
    (alert,) = feed.trace(window=60 * WINDOW).raised
    raised_at = datetime.fromisoformat(alert.raised_at).timestamp() * 1000
    assert raised_at <= 6.5 * WINDOW
    feed.posts = [post for post in feed.posts if post.time < raised_at]
    assert feed.trace(window=60 * WINDOW).raised == [alert]


@pytest.mark.parametrize("retweets", [0, 200, 240, 5000])
def test_more_spread_never_removes_an_alert(retweets):
    feed, headline = Feed(8), "Wildfire forces evacuation of Selwyn canyon as smoke spreads"
    for number in range(retweets):
        feed.say("fire", 5 * WINDOW + number * WINDOW // retweets, f"RT @herald: {headline}")
    for number, word in enumerate(CHATTER[100:120]):
        feed.say("fire", 5 * WINDOW + 3000 * number, f"{headline} {word}")
    (alert,) = feed.trace().raised
    assert (alert.type, alert.near_copies) == ("emerge", True)


def test_many_people_who_write_nearly_the_same_are_news():
    feed = Feed(8)
    for number, word in enumerate(CHATTER[:260]):
        feed.say("quake", 5 * WINDOW + 30 * number, f"huge earthquake shaking Tokyo {word}")
    (alert,) = feed.trace().raised
    assert alert.authors > 240 and alert.near_copies


def test_a_story_alerts_at_once_in_a_feed_that_was_silent_for_months():
    start = 100 * 24 * 60
    traced = Feed(10).add("fire", range(start, start + 600), 2, FIRE).trace(window=60 * WINDOW)
    (alert,) = traced.raised
    assert minute(alert.raised_at) < start + 10


def test_a_feed_of_seven_authors_alerts_on_each_story():
    feed, starts = Feed(240, 4), {"fire": 60, "flood": 120, "vote": 180}
    for (name, start), words in zip(starts.items(), (FIRE, FLOOD, VOTE), strict=True):
        feed.add(name, range(start, start + 20), 1, words)
    feed.posts = [replace(p, author=f"outlet{feed.random.randrange(7)}") for p in feed.posts]
    traced = feed.trace()
    assert [topics for _, _, topics in traced.alerts] == [[traced.topic(name)] for name in starts]


@pytest.mark.parametrize("chatter", [5, 30])
def test_ten_accounts_that_push_ever_new_hashtags_alert_at_most_twice(chatter):
    feed = Feed(100, chatter)
    for turn, account in product(range(14), range(10)):
        tags = " ".join(f"#{word}coin" for word in CHATTER[500 + 3 * turn :][:3])
        feed.add("spam", [30 + 5 * turn], 1, always=tags, author=f"bot{account}")
    assert 1 <= len(feed.trace().alerts) <= 2


@pytest.mark.parametrize("frame", ["@ann {}", "{} @ann @bob", "{} @ann"])
def test_a_thread_of_replies_is_no_news(frame):
    feed = Feed(8).add("thread", [5, 6], 20, FIRE)
    feed.posts[-40:] = [replace(p, text=frame.format(p.text)) for p in feed.posts[-40:]]
    traced = feed.trace()
    traced.topic("thread")
    assert traced.alerts == []


def test_in_a_firms_mentions_replies_are_news():
    feed = Feed(8).add("outage", [5, 6], 20, FIRE)
    feed.posts = [replace(post, text=f"@airline {post.text}") for post in feed.posts]
    traced = feed.trace()
    assert traced.alerts == [(5, "emerge", [traced.topic("outage")])]


@pytest.mark.parametrize("delay", [1000, 25_000])
def test_posts_that_are_deleted_count_for_nothing(delay):
    feed = Feed(8).add("fire", [5], 12, FIRE)
    spread = [replace(p, time=5 * WINDOW + 4000 * n) for n, p in enumerate(feed.posts[-12:])]
    feed.posts[-12:] = spread
    feed.posts += [Post(p.time + delay, p.id, "", kind=PostKind.DELETION) for p in spread]
    traced = feed.trace(window=10 * WINDOW)
    assert traced.alerts == []
    assert traced.topics_of("fire") == {None: 12}


@pytest.mark.parametrize("chatter", [30, 500, 8000])
def test_chatter_raises_nothing(chatter):
    assert Feed(10, chatter).trace().alerts == []


def test_one_account_is_no_trend():
    feed = Feed(10).add("spam", range(5, 8), 500, VOTE, author="one")
    assert feed.trace().alerts == []


def test_one_account_does_not_hide_the_same_story_from_many():
    feed = Feed(10).add("spam", [5, 6], 500, VOTE, author="one")
    traced = feed.add("vote", [8, 9], 60, VOTE).trace()
    assert [(number, topics) for number, _, topics in traced.alerts] == [
        (8, [traced.topic("vote")])
    ]


def test_one_post_copied_is_no_trend():
    feed = Feed(10).add("fire", [5], 1, FIRE)
    post = feed.posts[-1]
    feed.posts += [
        replace(post, id=f"c{n}", author=f"a{n}", text=f"RT @a{n % 7}: {post.text} http://t.co/{n}")
        for n in range(2000)
    ]
    assert feed.trace().alerts == []


@pytest.mark.parametrize("tail", ["{}", "code X{}z", "@user{}", "https://example.org/{}", "#tag{}"])
def test_texts_that_differ_only_in_numbers_codes_handles_or_links_are_copies(tail):
    feed = Feed(10).add("fire", [5], 1, FIRE, FLOOD)
    post = feed.posts.pop()
    for number in range(200):
        feed.say("fire", post.time, f"{post.text} {tail.format(1000 + 37 * number)}")
    traced = feed.trace()
    traced.topic("fire")
    assert traced.alerts == []


def test_a_story_that_creeps_up_alerts_once():
    feed = Feed(18)
    for window, posts in enumerate([3, 3, 4, 4, 5, 6, 8, 12, 16, 20, 25, 25, 25], 5):
        feed.add("fire", [window], posts, FIRE)
    traced = feed.trace()
    assert [topics for _, _, topics in traced.alerts] == [[traced.topic("fire")]]


@pytest.mark.parametrize("warm_up", [4, timedelta(minutes=4)])
@pytest.mark.parametrize(("start", "alerts"), [(0, 0), (2, 0), (3, 0), (4, 1)])
def test_what_began_in_the_warm_up_is_never_announced(warm_up, start, alerts):
    traced = Feed(10).add("fire", range(start, 10), 30, FIRE).trace(warm_up=warm_up)
    assert len(traced.alerts) == alerts


def test_what_is_there_from_the_start_needs_no_warm_up():
    assert Feed(10).add("fire", range(10), 30, FIRE).trace().alerts == []


def test_a_story_that_starts_small_alerts_once_it_is_sure():
    traced = Feed(10).add("fire", [5], 4, FIRE).add("fire", range(6, 10), 30, FIRE).trace()
    fire = traced.topic("fire")
    assert traced.alerts == [(6, "emerge", [fire])]
    grades = [event.strength for _, event in traced.events("emerge", fire)]
    assert grades[0] != "strong" == grades[-1]


@pytest.mark.parametrize(("growth", "surges"), [(13, [12]), (5, [])])
def test_tenfold_growth_is_a_surge(growth, surges):
    feed = Feed(16).add("fire", range(4, 12), 16, FIRE)
    traced = feed.add("fire", range(12, 16), 16 * growth, FIRE).trace()
    fire = [traced.topic("fire")]
    assert traced.alerts == [(4, "emerge", fire), *((number, "surge", fire) for number in surges)]
    events = {event.id for window in traced.windows.values() for event in window.events}
    assert {alert.event for alert in traced.raised} <= events


def test_keeping_pace_with_the_feed_is_no_surge():
    feed = Feed(14, 100).add("fire", range(4, 10), 16, FIRE).add("fire", range(10, 14), 200, FIRE)
    traced = feed.add(None, range(10, 14), 1200, filler=7).trace()
    assert [kind for _, kind, _ in traced.alerts] == ["emerge"]


@pytest.mark.parametrize(
    ("cooldown", "surges"),
    [(48, [34]), (2, [34, 44]), (timedelta(hours=1), [34]), (timedelta(minutes=2), [34, 44])],
)
def test_the_cooldown_holds_back_a_second_surge(cooldown, surges):
    feed = Feed(45).add("fire", range(4, 34), 10, FIRE).add("fire", [34], 200, FIRE)
    feed.add("fire", range(35, 44), 10, FIRE).add("fire", [44], 900, FIRE)
    traced = feed.trace(cooldown=cooldown, types=("surge",))
    assert [number for number, _, _ in traced.alerts] == surges


@pytest.mark.parametrize(
    ("rules", "told"),
    [
        ({}, ["fire", "flood"]),
        ({"types": ("split",)}, []),
        ({"min_posts": 30}, ["fire"]),
        ({"min_posts": 3, "min_strength": "weak", "watch": ("ballots",)}, ["vote"]),
        ({"watch": ("River",)}, ["flood"]),
        ({"watch": ("river bridge", "wildfire ballot")}, ["flood"]),
        ({"mute": ("#wildfire",)}, ["flood"]),
        ({"mute": ("", " ")}, ["fire", "flood"]),
        ({"warm_up": 6}, ["flood"]),
    ],
)
def test_rules(rules, told):
    feed = Feed(10).add("fire", range(5, 10), 40, FIRE).add("flood", [7], 20, FLOOD)
    traced = feed.add("vote", [8], 5, VOTE).trace(**rules)
    assert [topics for _, _, topics in traced.alerts] == [
        [traced.topic(name, share=0.8)] for name in told
    ]


def test_an_emerged_story_alerts_when_it_reaches_the_rules_size():
    traced = (
        Feed(10).add("fire", [5, 6], 20, FIRE).add("fire", [7, 8], 60, FIRE).trace(min_posts=50)
    )
    assert [alert[:2] for alert in traced.alerts] == [(7, "emerge")]
    assert traced.raised[0].event == traced.events("emerge", traced.topic("fire"))[-1][1].id
