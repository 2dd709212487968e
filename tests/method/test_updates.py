import pytest
from msgspec.structs import replace

from tests.method.streams import FIRE, MATCH, VOTE, WINDOW, Feed, finish, minute
from topictrace_core.posts import Post, PostKind
from topictrace_core.settings import PRESETS, AlertRules
from topictrace_core.tracer import Tracer


def fire(*developments, seed=0, author=None):
    """A story of half an hour. From each development's minute on, more posts have its words."""
    feed = Feed(30, 60, seed).add("fire", range(4, 30), 20, FIRE, always="Arlo")
    for start, words in developments:
        feed.add(words, range(start, start + 5), 15, FIRE, always=f"Arlo {words}", author=author)
    return feed


def updates(traced):
    return [alert for alert in traced.raised if alert.type == "update"]


@pytest.mark.parametrize("seed", range(3))
def test_each_development_is_told_once_and_promptly(seed):
    feed = fire((14, "arsonist arrested"), (22, "governor resigns"), seed=seed)
    emerge, *later = feed.trace().raised
    assert [(a.type, a.topics) for a in later] == [("update", emerge.topics)] * 2
    for alert, start, word in zip(later, (14, 22), ("arsonist", "governor"), strict=True):
        assert start <= minute(alert.raised_at) <= start + 1
        assert word in alert.headline.lower() and word in alert.label
        assert all(word in example.text for example in alert.examples)


def test_an_update_names_an_event_of_its_window():
    traced = fire((14, "arsonist arrested")).trace()
    (update,) = updates(traced)
    assert update.event in {e.id for e in traced.windows[minute(update.window_start)].events}


def test_updates_depend_on_neither_the_window_nor_restarts():
    feed = fire((14, "arsonist arrested"), (22, "governor resigns"))
    batch, settings = feed.batch(), (60 * WINDOW, PRESETS["default"], AlertRules())
    tracer, raised = Tracer(*settings), []
    for start in range(0, len(batch), 97):
        tracer.add(batch.slice(start, min(start + 97, len(batch))))
        raised += tracer.take()[1]
        tracer = Tracer(*settings, snapshot=tracer.snapshot())
    raised += finish(tracer, batch.posts[-1].time, settings[0])[1]
    told = [[(a.raised_at, a.headline) for a in own] for own in (raised, feed.trace().raised)]
    assert told[0] == told[1] and len(raised) == 3


@pytest.mark.parametrize("seed", range(3))
def test_a_story_that_only_grows_has_no_update(seed):
    assert not updates(fire(seed=seed).add("fire", range(18, 24), 100, FIRE, always="Arlo").trace())


def test_one_account_makes_no_update():
    assert not updates(fire((14, "arsonist arrested"), author="ann").trace())


@pytest.mark.parametrize(
    "frame", ["{} Arlo wildfire smoke hides aliens", "RT @ann: Arlo wildfire {} smoke aliens"]
)
def test_one_post_that_goes_round_makes_no_update(frame):
    feed = fire()
    for number in range(40):
        comment = " ".join(feed.random.sample(VOTE, 2))
        feed.say("viral", 14 * WINDOW + 2000 * number, frame.format(comment))
    assert not updates(feed.trace())


@pytest.mark.parametrize(
    ("rules", "told"),
    [
        ({"types": ("update",)}, ["update"]),
        ({"types": ("emerge",)}, ["emerge"]),
        ({"watch": ("Arlo",)}, ["emerge", "update"]),
        ({"mute": ("Arlo",)}, []),
        ({"mute": ("arsonist",)}, ["emerge"]),
    ],
)
def test_the_rules_apply_to_updates(rules, told):
    assert [a.type for a in fire((14, "arsonist arrested")).trace(**rules).raised] == told


def test_a_deleted_development_is_not_told():
    feed = fire((14, "arsonist arrested"))
    notices = (replace(p, text="", kind=PostKind.DELETION) for p in feed.posts if "arson" in p.text)
    feed.posts += [*notices]
    assert not updates(feed.trace())


@pytest.mark.parametrize("seed", range(3))
def test_in_a_feed_about_one_match_each_goal_is_told_once(seed):
    feed = Feed(45, 0, seed).add("match", range(45), 100, MATCH, always="#ArloCup")
    scorers = {8: "Tavish", 20: "Okoro", 38: "Pellam"}
    for start, name in scorers.items():
        for after, posts in enumerate((200, 100, 30)):
            feed.add(name, [start + after], posts, MATCH, always=f"#ArloCup {name} scores")
    told = [(minute(a.window_start), a.headline) for a in feed.trace().raised]
    assert [start for start, _ in told] == [*scorers]
    assert all(scorers[start] in headline for start, headline in told)


def test_a_headline_holds_still_until_its_post_is_deleted():
    feed = Feed(14).add("vote", range(3, 14), 30, VOTE)
    first = feed.trace()
    topic = first.topic("vote")

    def records(traced):
        return [t for window in traced.closed for t in window.topics if t.topic == topic]

    assert len({record.headline for record in records(first)}) == 1
    (source,) = records(first)[0].headline_from
    feed.posts.append(Post(8 * WINDOW + 5, source, "", kind=PostKind.DELETION))
    later = [record for record in records(feed.trace()) if minute(record.window_start) >= 8]
    assert later and all(each.headline and source not in each.headline_from for each in later)


def test_a_headline_follows_a_story_that_has_moved_on():
    feed = Feed(22).add("vote", range(3, 10), 30, VOTE, always="Arlo")
    feed.add("vote", range(10, 13), 30, VOTE, always="Arlo Okoro Tavish Pellam Dunmere")
    feed.add("vote", range(13, 22), 30, always="Arlo Okoro Tavish Pellam Dunmere election")
    traced = feed.trace()
    first, last = (traced.windows[number].topics[0] for number in (5, 21))
    assert first.topic == last.topic and "Okoro" in last.headline and "Okoro" not in first.headline
