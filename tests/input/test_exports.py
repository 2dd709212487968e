"""Each kind of export gives the right posts with no flags. Every account here is fictional."""

import json
import logging
from pathlib import Path

import pandas as pd
import pytest

from benchmarks.payloads import json_lines, table
from tests.input.test_saved_files import zipped
from topictrace_core.posts import PostKind, iso_time

EXPORTS = Path(__file__).parent / "exports"
AT, NEXT, EPOCH = "2024-03-05T14:07:00Z", "2024-03-05T14:08:00Z", 1709647620
FOG, LATE, TWEET = "Fog over the pier", "The ferry is late", "1765016161612726272"
HELD = "The ferry to Port Elin has been held at the pier since dawn. "
FREEZES = "The timetable screen freezes"

RIGHT = {
    "telegram-result.json": [
        (AT, "2", FOG, "Harbour News"),
        (NEXT, "3", f"{LATE} #fog", "Harbour News"),
    ],
    "reddit-selftext.csv": [
        (AT, "ab1", "Quick question\n\nIs the ferry running in this fog?", "gull_fan"),
        (NEXT, "ab2", FOG, "pier_cat"),
    ],
    "reddit-title-body.csv": [
        (AT, "ab1", "Ferry cancelled in thick fog\n\nAnyone know more?", ""),
        (NEXT, "cd2", "The pier is shut too", ""),
    ],
    "zeeschuimer-x.ndjson": [(AT, TWEET, 5 * HELD + "The lifeboat is now on its way.", "gull_fan")],
    "zeeschuimer-tiktok.ndjson": [(AT, "7001", f"{FOG} #ferry", "gull_fan")],
    "youtube-comment-id.csv": [(AT, "z13aaa", FOG, "Gull Fan")],
    "talkwalker.csv": [("2024-03-14T14:07:00Z", "1768277652403126272", FOG, "gull_fan")],
    "crowdtangle.csv": [(AT, "https://example.org/posts/1", FOG, "harbournews")],
    "google-play.csv": [(AT, None, FREEZES, "Gull Fan")],
    "app-reviews.csv": [("2024-03-14T09:07:00Z", None, FREEZES, "")],
    "meltwater-utf16.csv": [(AT, "a1", FOG, "Gull Fan"), (NEXT, "a2", LATE, "@pier_cat")],
    "posts.parquet": [(AT, None, FOG, "gull_fan")],
    "posts.xlsx": [(AT, "1", FOG, "")],
    "slack.zip": [(AT, "1709647620.000200", FOG, "gull_fan")],
}


def seen(found):
    return [
        (iso_time(p.time), None if p.id.startswith("noid-") else p.id, p.text, p.author)
        for p in found.posts
    ]


def sample(name):
    return json.loads((EXPORTS / name).read_text())


@pytest.mark.parametrize("name", RIGHT)
def test_a_sample_of_each_kind(read, name, caplog):
    found = read(EXPORTS / name)
    assert (seen(found), found.rejected, caplog.text) == (RIGHT[name], [], "")


@pytest.mark.parametrize("name", [n for n in RIGHT if n.endswith("csv") and "utf16" not in n])
def test_a_table_reads_the_same_once_pandas_has_it(read, name):
    frame = pd.read_csv(EXPORTS / name)
    assert seen(read(frame)) == seen(read(frame.to_json())) == RIGHT[name]


def test_the_fields_that_were_taken_are_named_in_one_line(read, caplog):
    caplog.set_level(logging.INFO)
    read(EXPORTS / "reddit-title-body.csv")
    read(EXPORTS / "google-play.csv", timezone="Europe/Paris")
    assert caplog.messages == [
        "Taking text from 'title', 'body'; time from 'created'; id from 'id'; no author.",
        "Taking text from 'content'; time from 'at'; no id; author from 'userName'."
        " Times with no zone are in Europe/Paris.",
    ]


def test_a_whole_telegram_account_with_pictures_and_forwards(read):
    chat = sample("telegram-result.json")
    said = chat["messages"][1]
    chat["messages"] += [
        said | {"id": 4, "photo": "photos/1.jpg", "text": ""},
        said | {"id": 5, "from": None, "forwarded_from": "Tides", "text": "R&amp;D"},
    ]
    account = json.dumps({"about": "Your data", "chats": {"about": "Chats", "list": [chat]}})
    found = read(zipped(**{"DataExport_1/result.json": account, "DataExport_1/1.jpg": "\0"}))
    forward = next(post for post in found.posts if post.id == "5")
    assert (forward.text, forward.author, forward.writer) == ("R&amp;D", "channel100", "Tides")
    assert (len(found.posts), found.reasons) == (3, {"no text": 1, "service message": 1})


def test_reddits_listings_and_what_it_has_removed(read):
    common = {"subreddit": "harbour", "created_utc": EPOCH, "created": EPOCH + 28_800}
    post = {"id": "a", "name": "t3_a", "title": FOG, "selftext": "[removed]", "author": "[deleted]"}
    comment = {"id": "b", "body": "&gt; Q&amp;A", "author": "gull_fan", "permalink": "/r/h/b/"}
    things = post, comment, comment | {"id": "c", "body": "[deleted]"}
    listing = {"kind": "Listing", "data": {"children": [{"data": common | t} for t in things]}}
    found = read(json.dumps(listing))
    assert seen(found) == [(AT, "a", FOG, ""), (AT, "b", "> Q&A", "gull_fan")]
    assert [post.url for post in found.posts] == ["", "https://www.reddit.com/r/h/b/"]


@pytest.mark.parametrize("wrap", [dict, lambda tweet: {"tweet": tweet}])
def test_a_retweet_on_xs_pages_has_the_whole_original(read, wrap):
    original = sample("zeeschuimer-x.ndjson")["data"]
    legacy = original["legacy"] | {"full_text": "RT @gull_fan: The…", "user_id_str": "7"}
    retweet = {
        "rest_id": "9",
        "core": {"user_results": {"result": {"core": {"screen_name": "pier_cat"}}}},
        "legacy": legacy | {"retweeted_status_result": {"result": wrap(original)}},
    }
    [post] = read(json_lines([{"item_id": "9", "data": wrap(retweet)}])).posts
    assert (post.kind, post.author, post.writer) == (PostKind.REPOST, "pier_cat", "gull_fan")
    assert post.text.endswith("on its way.")
    assert post.removed_with == ("account:7", "account:4242", TWEET)


def test_slacks_markup_bots_and_private_channels(read):
    def day(**message):
        return json.dumps([{"type": "message", "ts": f"{EPOCH}.000100"} | message])

    text = "<@U1> see <https://example.org|the chart> in <#C1|tides> :wave: &lt;3 <!here>"
    files = {
        "users.json": '[{"id": "U1", "name": "gull_fan"}]',
        "dms.json": '[{"id": "D1"}]',
        "integration_logs.json": '[{"user_id": "U1", "date": "1709647620"}]',
        "harbour/2024-03-05.json": day(user="U1", text=text),
        "news/2024-03-05.json": day(subtype="bot_message", username="Tides", text=FOG),
        "D1/2024-03-05.json": day(user="U1", text="Between us"),
    }
    found = read(zipped(**files))
    assert {post.author: post.text for post in found.posts} == {
        "gull_fan": "@gull_fan see the chart in #tides  <3 here",
        "Tides": FOG,
    }
    assert found.reasons == {"private post": 1}


SNIPPET = {"textDisplay": "It&#39;s<br>fog", "authorDisplayName": "Gull", "publishedAt": AT}
THREAD = {"etag": "x", "id": "Ug1", "snippet": {"topLevelComment": {"snippet": SNIPPET}}}
OTHERS = {
    "YouTube's API": ({"items": [THREAD]}, ("Ug1", "It's\nfog", "Gull")),
    "Instagram": (
        {"code": "C1", "taken_at": EPOCH, "caption": {"text": FOG}, "user": {"username": "gull"}},
        ("C1", FOG, "gull"),
    ),
    "TikTok's research API": (
        {"id": 7, "create_time": EPOCH, "video_description": FOG, "username": "gull"},
        ("7", FOG, "gull"),
    ),
    "CrowdTangle's Instagram": (
        {"Account": "Gull", "Post Created": "2024-03-05 11:07:00 -03", "Description": FOG}
        | {"User Name": "", "URL": "https://example.org/p/1"},
        ("https://example.org/p/1", FOG, "Gull"),
    ),
    "Meltwater's older form": (
        {"Date": "05-Mar-2024 03:07PM", "Headline": "", "Hit Sentence": FOG, "Time": "3:07 PM"}
        | {"URL": f"https://twitter.com/gull/statuses/{TWEET}", "Influencer": "@gull"},
        (TWEET, FOG, "@gull"),
    ),
    "an app store": (
        {"date": AT, "title": "Slow", "review": FREEZES, "userName": "gull"},
        (None, f"Slow\n\n{FREEZES}", "gull"),
    ),
    "Google Play with no name": (
        {"reviewId": "gp:1", "userName": "A Google user", "content": FOG, "score": 2, "at": AT},
        ("gp:1", FOG, ""),
    ),
    "comments under a post": (
        {"post_id": "1", "comment_id": "2", "comment_text": FOG, "comment_date": AT},
        ("2", FOG, ""),
    ),
}


@pytest.mark.parametrize("kind", OTHERS)
def test_other_forms_of_those_kinds(read, kind):
    record, right = OTHERS[kind]
    flat = pd.json_normalize(record.get("items", record))
    assert seen(read(json_lines([record]))) == seen(read(flat.to_csv())) == [(AT, *right)]


@pytest.mark.parametrize("save", [json_lines, table, pd.DataFrame])
def test_entities_are_decoded_once_and_a_made_id_stays_as_it_was(read, save):
    text = "&gt;&gt; Q&amp;A on &amp;gt; https://example.org/?a=1&copy=2"
    [post] = read(save([{"date": AT, "text": text}])).posts
    assert post.text == ">> Q&A on &gt; https://example.org/?a=1&copy=2"
    assert post.id == "noid-a93b6278c5fb82d9"  # as the first release made it
