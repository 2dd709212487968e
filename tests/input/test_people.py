"""Whose words are read, who is named for them, and what takes them back."""

import pandas as pd
import pytest

from benchmarks import payloads
from topictrace_core.posts import PostKind

WRITER, REPOSTER = (f"account:{payloads.user_id(name)}" for name in ("keeper0", "keeper1"))


def v1(original, repost):
    text = {"text": "RT @keeper0: The ferry…", "extended_tweet": None}
    return [
        payloads.twitter_v1(repost) | text | {"retweeted_status": payloads.twitter_v1(original)}
    ]


def v2(original, repost):
    page = payloads.x_page([original, repost])
    page["includes"]["tweets"] = [page["data"].pop(0)]
    page["data"][0]["referenced_tweets"] = [{"type": "retweeted", "id": original["id"]}]
    return [page]


def twarc(original, repost):
    reference = payloads.twarc_flattened(original) | {"type": "retweeted"}
    return [payloads.twarc_flattened(repost) | {"referenced_tweets": [reference]}]


def row(original, repost):
    ids = {"user_id": payloads.user_id("keeper1"), "retweet_user_id": payloads.user_id("keeper0")}
    return [repost | ids | {"retweet_id": original["id"], "text": "RT @keeper0: The ferry"}]


@pytest.mark.parametrize(
    ("retweet", "save"),
    [
        *((form, save) for form in (v1, v2, twarc, row) for save in (payloads.json_lines, list)),
        (row, payloads.table),
        (v1, pd.json_normalize),
    ],
)
def test_a_retweet_credits_its_writer_and_goes_with_either_account(read, plain, retweet, save):
    [post] = read(save(retweet(*plain[:2]))).posts
    assert (post.author, post.writer) == ("keeper1", "keeper0")
    assert sorted(post.removed_with) == sorted([REPOSTER, WRITER, plain[0]["id"]])


def test_a_boost_credits_its_writer_and_goes_with_the_original(parse, plain):
    original, boost = map(payloads.mastodon, plain[:2])
    [post] = parse(boost | {"reblog": original}).posts
    assert (post.author, post.writer) == ("keeper1", "keeper0")
    assert post.is_among({original["id"]})


def test_a_repost_of_an_unknown_writer_names_nobody(parse, plain):
    assert parse(plain[0] | {"is_retweet": True}).posts[0].writer == ""


def account_events(kind):
    id, at = payloads.user_id("keeper0"), "2024-03-06T00:00:00Z"
    yield payloads.twitter_v1, {kind: {"id": int(id), "timestamp_ms": "1709683200000"}}
    yield payloads.x_message, {"data": {kind: {"user": {"id": id}, "event_at": at}}}


def bluesky_events(active):
    event = {"did": "did:plc:keeper0", "account": {"active": active, "time": "2020-01-01"}}
    yield payloads.jetstream, event | {"time_us": 1709683200000000, "kind": "account"}
    event |= {
        "$type": "network.bsky.jetstream.subscribeEvents#account",
        "time": "2024-03-06T00:00Z",
    }
    yield payloads.jetstream_v2, {"$type": "message", "payload": event}


@pytest.mark.parametrize(
    ("form", "event"),
    [
        *account_events("user_delete"),
        *account_events("user_suspend"),
        *account_events("user_protect"),
        *bluesky_events(active=False),
    ],
)
def test_an_accounts_removal_is_a_notice_for_its_posts_alone(parse, plain, form, event):
    own, other, notice = parse(form(plain[0]), form(plain[1]), event).posts
    assert (notice.kind, notice.time) == (PostKind.DELETION, 1709683200000)
    assert own.is_among({notice.id}) and not other.is_among({notice.id})


@pytest.mark.parametrize(("_", "event"), [*account_events("user_undelete"), *bluesky_events(True)])
def test_an_account_that_is_active_loses_nothing(parse, _, event):
    parsed = parse(event)
    assert (parsed.posts, parsed.skipped.total()) == ([], 1)


@pytest.mark.parametrize(
    "save", [payloads.json_lines, pd.json_normalize, lambda all: pd.json_normalize(all).to_csv()]
)
def test_only_public_and_unlisted_statuses_are_read(read, plain, save):
    kinds = ["public", "unlisted", "private", "direct", "limited"]
    statuses = [
        payloads.mastodon(p) | {"visibility": v} for p, v in zip(plain, kinds, strict=False)
    ]
    hidden = payloads.mastodon(plain[5]) | {"reblog": statuses[2]}
    found = read(save([*statuses, hidden]))
    assert [post.id for post in found.posts] == [post["id"] for post in plain[:2]]
    assert found.counts.skipped == 4


def test_a_protected_accounts_tweets_are_skipped(parse, plain):
    tweet, [retweet] = payloads.twitter_v1(plain[0]), v1(*plain[:2])
    tweet["user"]["protected"] = retweet["retweeted_status"]["user"]["protected"] = True
    assert parse(tweet, retweet).skipped == {"private post": 2}


def test_an_edit_on_x_is_no_new_post(parse, plain):
    ids = [post["id"] for post in plain[:2]]
    message, page = payloads.x_message(plain[1]), payloads.x_page(plain[:2])
    history = {"edit_history_tweet_ids": ids}
    for tweet in (message["data"], *page["data"]):
        tweet |= history
    streamed = payloads.twarc_flattened(plain[1]) | history | {"matching_rules": []}
    old = payloads.twitter_v1(plain[1]) | {"edit_history": {"edit_tweet_ids": ids}}
    archived = payloads.archived(plain[1])
    archived["tweet"]["edit_info"] = {"edit": {"initialTweetId": ids[0]}}
    parsed = parse(message, page, streamed, old, archived, plain[1] | history)
    assert ([post.id for post in parsed.posts], parsed.skipped) == (ids[:1], {"edit": 6})


def test_a_search_gives_only_the_edit_so_it_is_the_post(parse, plain):
    history = {"edit_history_tweet_ids": [post["id"] for post in plain[:2]]}
    page = payloads.x_page(plain[1:2])
    page["data"][0] |= history
    bare = {"data": page["data"], "meta": {}}
    assert len(parse(page, bare, payloads.twarc_flattened(plain[1]) | history).posts) == 3


@pytest.mark.parametrize(
    "body",
    [
        {"title": "Too Many Requests"},
        {"title": "Slow down", "detail": "Slow down", "type": "about:blank", "status": 429},
        {"title": "ConnectionException", "connection_issue": "TooManyConnections"},
        {"errors": [{"message": "Bad query"}], "title": "Invalid Request"},
        {"error": "The access token is invalid"},
        {"$type": "error", "error": "ConsumerTooSlow", "message": "Too slow"},
        {"message": "Rate limit exceeded", "code": 88},
    ],
)
def test_an_error_is_no_post(parse, body):
    assert parse(body, times=[5000]).skipped == {"API error": 1}


def test_a_post_may_read_like_an_error(parse):
    posts = {"title": "Ferry aground"}, {"id": "1", "title": "Too Many Requests"}
    assert len(parse(*posts, times=[5000, 5000]).posts) == 2


LINK = '<a href="x"><span class="invisible">https://</span><span>example.org/1</span></a>'


@pytest.mark.parametrize(
    ("content", "text"),
    [
        ("<p>Fog :blobcat: at 10:30:45 :blobcat::blobcat:</p>", "Fog  at 10:30:45"),
        (f'<p class="quote-inline">RE: {LINK}</p><p>Fog</p>', "Fog"),
        (f'<p>Fog<span class="quote-inline"><br/>RE: {LINK}</span> again</p>', "Fog again"),
        ("<p>RE: the fog</p>", "RE: the fog"),
    ],
)
@pytest.mark.parametrize("save", [payloads.json_lines, pd.json_normalize])
def test_custom_emoji_and_a_quotes_link_are_not_text(read, plain, save, content, text):
    status = payloads.mastodon(plain[0]) | {"emojis": [{"shortcode": "blobcat"}]}
    assert read(save([status | {"content": content}])).posts[0].text == text


def test_a_word_between_colons_stays_if_it_is_no_emoji(parse, plain):
    status = payloads.mastodon(plain[0]) | {"content": "<p>Fog :sigh:</p>"}
    assert parse(status).posts[0].text == "Fog :sigh:"


@pytest.mark.parametrize("edits", [[0, 1, 2], [2, 1]])
def test_versions_from_separate_searches_are_one_post(read, plain, edits):
    ids, pages = [post["id"] for post in plain[:3]], []
    for number in edits:
        pages.append(payloads.x_page([plain[number]]))
        pages[-1]["data"][0]["edit_history_tweet_ids"] = ids[: number + 1]
    found = read(payloads.json_lines(pages), payloads.json_lines(pages[:1]))
    [post] = found.posts
    assert post.id == ids[min(edits)] and post.is_among({ids[0]})
    assert (found.reasons, found.counts.read) == ({"edit": len(edits) - 1}, len(edits) + 1)


@pytest.mark.parametrize("of", ["id", "author_id"])
def test_a_compliance_result_takes_out_a_tweet_or_an_account(parse, plain, of):
    messages = list(map(payloads.x_message, plain[:2]))
    result = {"id": messages[0]["data"][of], "action": "delete", "reason": "suspended"}
    parsed = parse(*messages, result, result | {"action": "scrub_geo"})
    own, other, *notices = parsed.posts
    deleted = {notice.id for notice in notices}
    assert own.is_among(deleted) and not other.is_among(deleted)
    assert (parsed.counts().read, parsed.skipped) == (4, {"delete notice": 1, "notice": 1})
