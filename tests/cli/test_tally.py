"""What the terminal remembers of a run."""

from msgspec.structs import replace

from tests.operations.support import alert
from topictrace.cli.digest import name_of
from topictrace.cli.tally import Tally
from topictrace.settings import RunSettings
from topictrace_core.output import Output, WindowStats
from topictrace_core.records import Topic


def test_alerts_rank_by_what_their_stories_came_to():
    tally = Tally()
    tally(Output(alerts=[replace(alert("small at first"), posts=8, topics=["big"])]))
    tally(
        Output(topics=[Topic("", "", "", "big", "", [], [], 25, [], "", [], [], earlier_posts=9)])
    )
    for number in range(5000):
        tally(Output(alerts=[alert(str(number))]))

    assert tally.top_stories(1)[0].posts == 34
    assert tally.biggest_alerts[0].id == "small at first" and len(tally.biggest_alerts) == 12


def test_spans_of_the_method_are_shown_as_they_are_written():
    described = RunSettings().describe()
    assert (described["method"]["horizon"], described["alerts"]["cooldown"]) == ("2d", "4h")


def test_a_deleted_posts_headline_is_not_shown_whichever_comes_first():
    told = {"headline": "The ferry is aground", "headline_from": ["post-1"]}
    topic = Topic("", "", "", "t", "ferry", [], [], 25, [], "", [], [], **told)
    outputs = [
        Output(topics=[topic], alerts=[replace(alert(), **told)]),
        Output(deleted=["post-1"]),
    ]
    for order in (outputs, outputs[::-1]):
        tally = Tally()
        for output in order:
            tally(output)
        assert name_of(tally.top_stories(1)[0].peak) == "ferry"
        assert name_of(tally.biggest_alerts[0]) == "ferry, reef"


def test_a_post_that_a_story_takes_later_is_no_longer_in_none():
    tally, topic = Tally(), Topic("", "", "", "t", "", [], [], 20, [], "", [], [], earlier_posts=5)
    tally(Output(windows=[WindowStats(0, 1, 40, 0, 0)]))
    tally(Output(windows=[WindowStats(1, 2, 60, 0, 0)], topics=[topic]))
    assert (tally.storyless, tally.windowed) == (75, 100)
