"""Every kind of export, as data: what identifies it, and where its fields are.

Names match whatever their case, spaces and punctuation, and the first that has a value is taken.
A dotted name is a nested field, or the column that flattening makes of one.
"""

from collections.abc import Callable

from msgspec import Struct

from topictrace_connectors.formats import markup

_PRIVATE = "private post"


def _under(parents: str, names: str) -> str:
    return "".join(f" {parent}.{name} " for parent in parents.split() for name in names.split())


_LONG = "note_tweet.text note_tweet.full_text extended_tweet.full_text"
_BODY = """full_text rawContent text tweet_text tweet content tweet_content renderedContent
    post_text post_content status_text record.text original_tweet tweets body message post
    caption.text caption comment comment_text comment_body"""
_TIME = """created_at tweet_created_at tweet_created created_utc created_at_utc created_time
    create_time created_date creation_date date_created datetime datetime_utc timestamp timestamp_ms
    timestamp_utc unix_timestamp unix_time tweet_time tweet_timestamp tweet_datetime tweet_date
    tweet_date_utc posted_at posted_time post_date post_time published_at published publish_date
    pub_date record.createdAt created tweet_at utc utc_time ts date date_utc time time_parsed epoch
    taken_at post_created comment_date review_date unixReviewTime review_submit_millis_since_epoch
    review_time at"""
_ID = """id_str tweet_id status_id post_id id tweet_id_str message_id uri comment_id cid review_id
    twitter_id tweet_url status_url tweet_link"""
_AUTHOR = """screen_name user.screen_name author.username username user.username handle user.handle
    author.handle account.acct acct author user account from_user from_username author_name
    author_id user_id_str user_id name author_display_name authorMeta.name reviewer_name
    reviewer_id reviewer sender owner.username"""
_ORIGINAL = "retweeted_status retweetedTweet referenced_tweets.retweeted"
_WRITER = _under(_ORIGINAL, "user author")
# X's own pages wrap a tweet once more if its visibility is limited.
_RESULT = "legacy.retweeted_status_result.result legacy.retweeted_status_result.result.tweet"
_NOTE = "note_tweet.note_tweet_results.result.text legacy.full_text"
_USER = "core.user_results.result"
_HANDLE = _under(_USER, "core.screen_name legacy.screen_name")
_SNIPPET = "snippet.topLevelComment.snippet snippet"
_SLACK_NOTICES = r"(channel|group|app|sh_room)_.*|bot_(add|remove|enable|disable)|(un)?pinned_item"


class Export(Struct, frozen=True):
    """The defaults are the usual names, which also serve for Twitter's and X's APIs."""

    name: str
    marks: str = ""  # sets of fields, between commas. A record that has one whole set is this kind.
    text: str = f"{_LONG} {_BODY} title headline"
    title: str = ""  # goes before the text
    time: str = _TIME
    id: str = _ID
    author: str = _AUTHOR
    account: str = "author_id user.id_str user.id author.id"
    url: str = "permalink tweet_url status_url post_url tweet_link url link webVideoUrl"
    link: Callable[[str, str, str], str] | None = None  # from a partial `url`, the id and author
    lang: str = "lang language langs record.langs"
    is_repost: str = "is_retweet retweet is_repost"
    original_text: str = _under(f"{_ORIGINAL} reblog", f"{_LONG} full_text rawContent text content")
    original_id: str = _under(_ORIGINAL, "id_str id") + "retweet_status_id retweet_id reblog.id"
    original_author: str = _under(_WRITER, "screen_name username") + (
        "reposted_author retweet_screen_name retweeted_username reblog.account.acct"
    )
    original_account: str = _under(_WRITER, "id_str id") + (
        "referenced_tweets.retweeted.author_id retweet_user_id retweeted_user_id"
    )
    versions: str = "edit_history_tweet_ids edit_history.edit_tweet_ids"
    removed_with: str = "removed_with"
    # Records that are skipped: the fields to look at, a pattern for their value, and the reason.
    skips: tuple[tuple[str, str, str], ...] = (
        ("visibility reblog.visibility", "private|direct|limited|local", _PRIVATE),
        (_under(f"user author {_WRITER}", "protected"), "true", _PRIVATE),
        ("edit_info.edit.initialTweetId", r"\d+", "edit"),
    )
    blanks: tuple[str, ...] = ()  # what stands where there is no value
    plain: Callable[[str], str] | None = None  # takes the markup out of a text
    emoji: str = ""  # the list of custom emoji that a text has, as :name:
    is_escaped: bool = True  # whether a text's &, < and > are written as in HTML
    is_live: bool = False  # a lone picture is a post, and no id is a tweet's
    within: str = ""  # where the fields that the user names are


USUAL = Export("")
ROLES = """text title time id author account url lang is_repost original_text original_id
    original_author original_account versions removed_with emoji""".split()  # noqa: SIM905
# fmt: off
EXPORTS = (
    Export(
        "Bluesky", "server_time record", text="text", time="server_time record.createdAt",
        author="handle did", account="did", is_escaped=False, is_live=True, within="record",
    ),
    Export(
        "Mastodon", "content spoiler_text, content reblog, content account, content account.acct",
        text="content", title="reblog.spoiler_text spoiler_text", author=f"account.acct {_AUTHOR}",
        url="reblog.url reblog.uri url uri", lang="reblog.language language lang", is_live=True,
        original_author="reblog.account.acct reblog.account", plain=markup.of_mastodon,
        emoji="reblog.emojis emojis", skips=(
            ("visibility reblog.visibility", "direct", "direct message"),
            ("visibility reblog.visibility", "(?!public$|unlisted$).+", _PRIVATE),
            ("account.suspended reblog.account.suspended", "true", _PRIVATE),
        ),
    ),
    Export(
        "X's pages", "rest_id legacy, legacy user, rest_id legacy.full_text", text=_NOTE,
        time="legacy.created_at", id="rest_id legacy.id_str", lang="legacy.lang",
        author=f"{_HANDLE} user.screen_name legacy.user_id_str", account="legacy.user_id_str",
        original_text=_under(_RESULT, _NOTE), original_author=_under(_RESULT, _HANDLE),
        original_id=_under(_RESULT, "rest_id") + "legacy.retweeted_status_id_str",
        original_account=_under(_RESULT, "legacy.user_id_str"),
        skips=((_under(_USER, "privacy.protected legacy.protected"), "true", _PRIVATE),),
    ),
    Export("twarc-csv", "__twarc.version", plain=lambda text: text.replace("\\n", "\n")),
    Export("rtweet", "retweet_text", original_text="retweet_text", blanks=("NA",)),
    Export(
        "Telegram", "date_unixtime, text_entities, date from_id, date actor action", text="text",
        time="date_unixtime date", author=f"from from_id {_AUTHOR}", is_escaped=False,
        original_author="forwarded_from", skips=(("type", "service", "service message"),),
    ),
    Export(
        "Slack", "type ts user, type ts subtype, type ts bot_id", id=f"{_ID} ts",
        author=f"user_profile.name {_AUTHOR} bot_id", plain=markup.of_slack,
        skips=(
            ("subtype", f"{_SLACK_NOTICES}|tombstone|reminder_add|huddle_thread", "notice"),
            ("subtype", "message_(changed|deleted)", "edit"),
            *USUAL.skips,
        ),
    ),
    Export(
        "Reddit", "selftext, subreddit, comms_num, title num_comments, title score body",
        title="title", text=f"{_BODY} selftext self_text title", time=f"created_utc {_TIME}",
        id="comment_id id post_id submission_id name", author="author author_name username user",
        url="permalink full_link post_url url link", blanks=("[deleted]", "[removed]", "Comment"),
        link=lambda url, *_: "https://www.reddit.com" + url if url.startswith("/") else "",
    ),
    Export(
        "TikTok", "desc createTime, video_description create_time", text="desc video_description",
        author=f"author.uniqueId uniqueId {_AUTHOR}", lang="textLanguage", is_escaped=False,
        link=lambda _, id, author: id and f"https://www.tiktok.com/@{author}/video/{id}",
    ),
    Export("Instagram", "taken_at caption, taken_at caption.text", id="code id", is_escaped=False),
    Export(
        "YouTube", "textDisplay, textOriginal, snippet etag, snippet.textDisplay, "
        "snippet.topLevelComment.snippet.textDisplay, comment_id author content",
        text=f"{_under(_SNIPPET, 'textOriginal textDisplay')} textOriginal textDisplay {_BODY}",
        time=_under(_SNIPPET, "publishedAt") + _TIME, id=f"id comment_id {_ID}",
        author=_under(_SNIPPET, "authorDisplayName") + _AUTHOR, plain=markup.of_youtube,
    ),
    Export(
        "CrowdTangle", "post_created url, facebook_id created url", id="url",
        text="message description link_text image_text title", time="post_created created",
        author="user_name page_name group_name account name", url="url",
    ),
    Export(
        "Talkwalker", "indexed published url, extra_author_attributes.name", id="url",
        title="title title_snippet", text="content content_snippet", time="published",
        author=_under("extra_author_attributes extra_source_attributes", "short_name name"),
    ),
    Export(
        "Meltwater", "hit_sentence, opening_text", id="tweet_id document_id url",
        title="title headline", text="full_text opening_text hit_sentence",
        author="author_handle twitter_screen_name author_name influencer source_name source",
    ),
    Export("Google Play", "content at score", time="at", blanks=("A Google user",)),
    Export(
        "Reviews", "review, review_text, review_body, review_description, review_content",
        title="review_title review_headline title", id=f"review_id {_ID}",
        text=f"{_BODY} review_text review_body review_description review_content review",
    ),
    Export("Comments", "comment_id post_id", id="comment_id"),  # `post_id` is what they are under
)
# fmt: on
