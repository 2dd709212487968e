import json

import pandas as pd
import pytest

from benchmarks import payloads
from topictrace_core.posts import PostKind, iso_time


@pytest.mark.parametrize("name", payloads.FORMATS)
def test_every_format_gives_the_times_and_texts(read, plain, name):
    found = read(payloads.FORMATS[name](plain))
    assert [(iso_time(post.time), post.text) for post in found.posts] == [
        (post["created_at"], post["text"]) for post in plain
    ]
    assert (found.counts.read, found.counts.accepted) == (60, 60)


@pytest.mark.parametrize(
    "name", ["CSV", "CSV, twint", "Twitter v1.1", "X v2 stream", "X v2 pages", "X v2 flattened"]
)
def test_tweets_are_the_same_posts_in_any_format(read, plain, name):
    posts = read(payloads.FORMATS[name](plain)).posts
    accounts = [post | {"user_id": payloads.user_id(post["author"])} for post in plain]
    assert posts == read(plain if name == "CSV" else accounts).posts
    assert (posts[0].id, posts[0].author) == (plain[0]["id"], "keeper0")
    assert posts[0].url == "https://x.com/i/web/status/" + plain[0]["id"]


@pytest.mark.parametrize("as_given", [lambda tweet: json.dumps(tweet).encode(), dict])
def test_v1_retweets_carry_the_original_and_quotes_their_own_text(read, plain, as_given):
    original, retweet, quote = map(payloads.twitter_v1, plain[:3])
    del retweet["extended_tweet"]
    retweet |= {"text": "RT @keeper0: The ferry…", "retweeted_status": original}
    quote |= {"quoted_status": original}
    posts = read([as_given(retweet), as_given(quote)]).posts
    assert [(post.text, post.kind, post.author) for post in posts] == [
        (plain[0]["text"], PostKind.REPOST, "keeper1"),
        (plain[2]["text"], PostKind.ORIGINAL, "keeper2"),
    ]


def test_v2_long_posts_and_retweets_of_them_are_whole(parse, plain):
    page = payloads.x_page(plain[:3])
    long, retweet, orphan = page["data"]
    long["note_tweet"] = {"text": "tide " * 5000}
    retweet["referenced_tweets"] = [{"type": "retweeted", "id": long["id"]}]
    orphan["referenced_tweets"] = [{"type": "retweeted", "id": "1"}]
    page["includes"]["tweets"] = [long]
    parsed = parse(page)
    assert [(post.text, post.kind) for post in parsed.posts] == [
        ("tide " * 5000, PostKind.ORIGINAL),
        ("tide " * 5000, PostKind.REPOST),
        (plain[2]["text"], PostKind.REPOST),
    ]
    assert parsed.indexes == [0, 0, 0]


def test_v2_without_expansions_takes_its_time_from_the_id(parse, plain):
    [post] = parse({"data": {"id": plain[0]["id"], "text": "fog"}, "matching_rules": []}).posts
    assert iso_time(post.time) == plain[0]["created_at"]


@pytest.mark.parametrize(
    ("notice", "id", "time"),
    [
        (
            {"delete": {"status": {"id": 7, "id_str": "7"}, "timestamp_ms": "1704067200000"}},
            "7",
            1704067200000,
        ),
        ({"delete": {"status": {"id": 7}}}, "7", 5000),
        (
            {"data": {"delete": {"tweet": {"id": "7"}, "event_at": "2024-01-01T00:00:00.000Z"}}},
            "7",
            1704067200000,
        ),
        ({"stream": ["public"], "event": "delete", "payload": "7"}, "7", 5000),
        (
            {
                "did": "did:plc:a",
                "time_us": 1704067200000000,
                "kind": "commit",
                "commit": {"operation": "delete", "collection": "app.bsky.feed.post", "rkey": "7"},
            },
            "at://did:plc:a/app.bsky.feed.post/7",
            1704067200000,
        ),
    ],
)
def test_delete_notices_are_passed_on_and_counted_as_skipped(parse, notice, id, time):
    parsed = parse(notice, times=[5000])
    assert [(post.kind, post.id, post.time) for post in parsed.posts] == [
        (PostKind.DELETION, id, time)
    ]
    counts = parsed.counts()
    assert (counts.read, counts.accepted, counts.skipped) == (1, 0, 1)


def test_an_undated_delete_notice_follows_its_post_and_opens_no_window(read, plain):
    notices = [{"delete": {"status": {"id_str": post["id"]}}} for post in (plain[0], plain[2])]
    found = read(payloads.json_lines(notices + plain[1:4]))
    assert [(post.id, post.kind) for post in found.posts] == [
        (plain[0]["id"], PostKind.DELETION),
        (plain[1]["id"], PostKind.ORIGINAL),
        (plain[2]["id"], PostKind.ORIGINAL),
        (plain[2]["id"], PostKind.DELETION),
        (plain[3]["id"], PostKind.ORIGINAL),
    ]
    assert iso_time(found.posts[0].time) == plain[1]["created_at"]
    assert found.reasons == {"delete notice": 2}


def test_other_notices_are_skipped_by_kind(parse):
    like = {"operation": "create", "collection": "app.bsky.feed.like", "record": {}}
    parsed = parse(
        {"limit": {"track": 12}},
        {"scrub_geo": {"user_id": 1}},
        {"meta": {"result_count": 0}},
        {"errors": [{"title": "operational-disconnect"}]},
        {"did": "did:plc:a", "time_us": 1, "kind": "commit", "commit": like},
        {"did": "did:plc:a", "time_us": 1, "kind": "identity", "identity": {}},
        {"event": "status.update", "payload": "{}"},
        None,
        b"\r\n",
    )
    assert not parsed.posts and not parsed.rejected
    assert parsed.skipped == {
        "limit notice": 1,
        "notice": 1,
        "empty page": 1,
        "API error": 1,
        "like": 1,
        "other Bluesky event": 1,
        "edit": 1,
        "empty message": 2,
    }


def test_jetstream_trusts_the_servers_clock(parse, plain):
    event = payloads.jetstream(plain[0] | {"id": "3k"})
    event["commit"]["record"] |= {"createdAt": "2070-01-01T00:00:00Z", "text": ""}
    [post] = parse(event, group_by="lang").posts
    assert (iso_time(post.time), post.text, post.group) == (plain[0]["created_at"], "", "en")
    assert post.url == "https://bsky.app/profile/did:plc:keeper0/post/3k"


def test_bluesky_feeds_from_the_web_api(parse):
    post = {
        "uri": "at://did:plc:a/app.bsky.feed.post/3k",
        "author": {"handle": "keeper.example.org"},
        "record": {
            "$type": "app.bsky.feed.post",
            "text": "fog",
            "createdAt": "2070-01-01T00:00:00Z",
        },
        "indexedAt": "2024-01-01T00:00:00Z",
    }
    [found] = parse({"feed": [{"post": post}], "cursor": "x"}).posts
    assert (found.time, found.author) == (1704067200000, "keeper.example.org")


def test_mastodon_boosts_warnings_and_markup(parse, plain):
    original, boost, direct = map(payloads.mastodon, plain[:3])
    original["spoiler_text"] = "Storm"
    original["content"] = (
        '<p><span class="h-card"><a href="/@pilot">@<span>pilot</span></a></span> 1 &lt; 2<br>'
        '<a href="/t">#<span>fog</span></a></p><p><a href="x"><span class="invisible">https://'
        "</span><span>example.org/a</span></a></p>"
    )
    parsed = parse(boost | {"content": "", "reblog": original}, direct | {"visibility": "direct"})
    [post] = parsed.posts
    assert post.text == "Storm\n\n@pilot 1 < 2\n#fog\n\nhttps://example.org/a"
    assert (post.kind, post.author, post.url) == (PostKind.REPOST, "keeper1", original["url"])
    assert parsed.skipped == {"direct message": 1}


def test_mastodon_streams_by_websocket_and_by_server_sent_events(read, plain):
    statuses = [json.dumps(payloads.mastodon(post)) for post in plain]
    socket = payloads.json_lines({"event": "update", "payload": each} for each in statuses)
    events = ":)\n" + "".join(f"event: update\ndata: {each}\n\n:thump\n" for each in statuses)
    found = read(events + "event: delete\ndata: 12\n\n")
    notice, *posts = found.posts
    assert (notice.id, notice.kind) == ("12", PostKind.DELETION)
    assert posts == read(socket).posts == read("\n".join(statuses)).posts
    assert found.reasons == {"delete notice": 1}


def test_snscrape_json_and_twarc_csv(read, plain):
    scraped = {
        "date": "2024-01-01T00:00:00+00:00",
        "id": 5,
        "rawContent": "RT @a: fog…",
        "user": {"username": "keeper"},
        "retweetedTweet": {"rawContent": "fog at sea"},
    }
    twarc = (
        "id,referenced_tweets.retweeted.id,author_id,created_at,text,author.created_at,"
        "author.username,__twarc.version\n"
        "5,4,9,2024-01-01T00:00:00.000Z,fog\\nat sea,2009-01-01T00:00:00.000Z,keeper,2.0\n"
    )
    for source, text in (([scraped], "fog at sea"), (twarc, "fog\nat sea")):
        [post] = read(source).posts
        assert (post.time, post.id, post.author) == (1704067200000, "5", "keeper")
        assert (post.text, post.kind) == (text, PostKind.REPOST)


def test_named_fields_may_be_nested_and_in_any_case(parse):
    record = {
        "Doc": {"Words": "fog", "tags": [{"by": "keeper"}]},
        "at": 1704067200,
        "key": 3,
        "text": "no",
    }
    [post] = parse(
        record,
        text_field="doc.words",
        time_field="AT",
        id_field="key",
        author_field="doc.tags.0.by",
    ).posts
    assert (post.time, post.id, post.text, post.author) == (1704067200000, "3", "fog", "keeper")


def test_groups_come_from_a_field_or_from_the_caller(parse, plain):
    tweet = payloads.twitter_v1(plain[0])
    assert parse(tweet, group_by="language").posts[0].group == "en"
    assert parse(tweet, group_by="user.location").posts[0].group == "Port Marrow"
    assert [post.group for post in parse(*plain[:2], groups=["a", "b"], group_by="key").posts] == [
        "a",
        "b",
    ]


def test_only_web_links_are_kept(parse):
    post = {"id": "1", "created_at": 1704067200, "text": "fog"}
    parsed = parse(post | {"url": "javascript:alert(1)"}, post | {"url": "https://example.org/1"})
    assert [post.url for post in parsed.posts] == ["", "https://example.org/1"]


def test_a_count_of_retweets_does_not_make_a_repost(read):
    found = read("text,date,Retweet\na,2024-01-01,12\nb,2024-01-01,True\nc,2024-01-01,False\n")
    assert [post.text for post in found.posts if post.kind is PostKind.REPOST] == ["b"]


def test_named_columns_outrank_the_usual_ones(read, plain):
    rows = [
        {
            "text": "no",
            "date": "2020-01-01",
            "time": "10:00",
            "said": post["text"],
            "at": post["id"],
        }
        for post in plain
    ]
    found = read(payloads.table(rows), text_field="Said", time_field="at", id_field="at")
    assert [(post.text, iso_time(post.time)) for post in found.posts] == [
        (post["text"], post["created_at"]) for post in plain
    ]


@pytest.mark.parametrize("save", [payloads.json_lines, pd.json_normalize])
def test_statuses_that_a_script_has_trimmed_or_flattened_lose_their_html(read, save):
    status = {"created_at": "2024-01-01", "account": {"username": "keeper"}}
    statuses = [
        status | {"id": "1", "content": "<p>Fog &amp; rain</p>"},
        status | {"id": "2", "content": "", "reblog": {"id": "9", "content": "<p>Sun</p>"}},
    ]
    assert [(post.text, post.kind) for post in read(save(statuses)).posts] == [
        ("Fog & rain", PostKind.ORIGINAL),
        ("Sun", PostKind.REPOST),
    ]


def test_a_flattened_retweet_has_its_originals_text(read, plain):
    retweet = plain[0] | {"text": "RT @keeper: Fog ov…", "retweeted_status": {"text": "Fog over"}}
    assert read(pd.json_normalize([retweet])).posts[0].text == "Fog over"
