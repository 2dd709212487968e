"""What the terminal remembers of a run."""

from msgspec.structs import replace

from tests.operations.support import alert
from topictrace.cli.tally import Tally
from topictrace.settings import RunSettings
from topictrace_core.output import Output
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
