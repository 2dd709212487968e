"""A notice about an account, or about a retweeted post, reaches all that shows posts."""

import pytest

import topictrace
from benchmarks.kafka import product
from tests.flow.support import MINUTE, START, deletion, save, with_a_story
from topictrace.runner.replaying import _message
from topictrace.settings import RunSettings
from topictrace_connectors.folder import read_records
from topictrace_connectors.formats import InputOptions, PostParser
from topictrace_connectors.notify.outbox import Outbox

BEGINS, END = START + 70 * MINUTE, START + 76 * MINUTE


def retweets():
    """A story that is known only through retweets of one account's posts."""
    posts = with_a_story(BEGINS, until=END)
    for post in posts:
        if "Gannet" in post["text"]:
            user = {"id": 7, "screen_name": "harbourmaster"}
            post["retweeted_status"] = {"id": f"of {post['id']}", "user": user}
    return posts


def suspension(_, time):
    return [{"user_suspend": {"id": 7, "timestamp_ms": str(time)}}]


def deletions(posts, time):
    return [deletion(f"of {post['id']}", time) for post in posts if "retweeted_status" in post]


@pytest.mark.parametrize("notices", [suspension, deletions])
def test_removed_posts_leave_the_page_the_tables_and_the_outbox(tmp_path, notices):
    posts, out = retweets(), tmp_path / "out"
    later = {"id": "later", "created_at": END + 10 * MINUTE, "text": "Sun"}
    file = save(tmp_path / "posts.jsonl", [*posts, later, *notices(posts, END + 9 * MINUTE)])
    flags = ["--window", "1m", "--summary-every", "4"]
    product.topictrace("run", file, "--out", out, *flags)

    [alert] = read_records(out, "alerts")
    assert {example.author for example in alert.examples} == {"harbourmaster"}
    assert alert.authors > 1  # those who retweeted are its sources
    assert "Gannet is aground" in (out / "summaries.jsonl").read_text()
    assert "Gannet is aground" not in (out / "report.html").read_text()
    product.topictrace("report", out, "--csv", out)
    for name in ("report.html", "topics.csv", "alerts.csv"):
        shown = (out / name).read_text()
        assert "Gannet" in shown and "Gannet is aground" not in shown

    outbox = Outbox(None, ["receiver"])
    outbox.add([alert])
    outbox.remove_posts(set(read_records(out, "deleted")))
    assert outbox.next("receiver")[0].examples == []


@pytest.mark.parametrize("preset", ["default", "paper"])
@pytest.mark.parametrize("notices", [suspension, deletions])
def test_posts_removed_before_their_window_closes_are_in_no_record(notices, preset):
    posts = retweets()
    result = topictrace.trace([*posts, *notices(posts, END - 1)], "10m", preset=preset)
    quoted = [example.text for topic in result.topics for example in topic.examples]
    quoted += [theme.sentence for summary in result.summaries for theme in summary.topics]
    assert quoted and not any("Gannet" in text for text in quoted)


def test_a_replay_keeps_who_wrote_a_post_and_what_removes_it():
    parser, given = PostParser(InputOptions()), retweets()[-2:]
    posts = parser.parse([*given, *suspension(given, END)]).posts
    assert (posts[0].writer, posts[0].is_among({posts[2].id})) == ("harbourmaster", True)
    assert parser.parse([_message(post, post.time, RunSettings()) for post in posts]).posts == posts
