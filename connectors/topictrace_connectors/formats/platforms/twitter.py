"""Twitter's v1.1 payloads and X's v2 ones, whose plain fields have the usual names."""

from typing import Any

from topictrace_connectors.formats import people
from topictrace_connectors.formats.draft import Draft, Record, deletion, dig
from topictrace_connectors.formats.limits import NotAPost
from topictrace_core.posts import PostKind

# Fields that show that a tweet's `text` may not be all of it, or may not be new.
FULLER = frozenset(
    "extended_tweet retweeted_status note_tweet referenced_tweets retweetedTweet "  # noqa: SIM905
    "edit_history_tweet_ids edit_history edit_info".split()
)
_ACCOUNT_REMOVALS = ("user_delete", "user_protect", "user_suspend")
_NOTICES = frozenset(
    "limit scrub_geo status_withheld user_withheld disconnect warning friends friends_str control "  # noqa: SIM905
    "user_undelete user_unprotect user_unsuspend withheld "
    "undrop tweet_edit user_profile_modification like target_object direct_message".split()
)


def complete(draft: Draft) -> Draft:
    """Give a tweet its whole text, which for a retweet is that of the original."""
    tweet = draft.record
    if _is_edit(tweet, str(draft.id)):
        raise NotAPost("edit")
    original = tweet.get("retweeted_status") or tweet.get("retweetedTweet") or _retweeted(tweet)
    if isinstance(original, dict):
        _credit(draft, original)
        draft.text = _long_text(original) or _short_text(original) or draft.text
    else:
        draft.text = _long_text(tweet) or draft.text
    return draft


def _credit(draft: Draft, original: Record) -> None:
    user, user_id = original.get("user") or original.get("author"), original.get("author_id")
    draft.kind = PostKind.REPOST
    draft.credited = user or people.retweeted_handle(draft.text) or user_id
    draft.removed_with = people.distinct(
        *draft.removed_with,
        people.account(user_id),
        people.account_of(user) if isinstance(user, dict) else "",
        people.name_of(original.get("id_str") or original.get("id")),
    )


def _is_edit(tweet: Record, id: str) -> bool:
    """Streams and archives have each version of a tweet, under a new id. Searches have the last."""
    if "__twarc" in tweet and "matching_rules" not in tweet:
        return False
    versions = tweet.get("edit_history_tweet_ids") or dig(tweet, "edit_history", "edit_tweet_ids")
    if isinstance(versions, list):
        return id in map(str, versions[1:])
    return dig(tweet, "edit_info", "edit", "initialTweetId") is not None


def _last_versions(page: list[Any]) -> list[Any]:
    """On a page of results, an edit stands for its tweet unless the first version is there too."""
    ids = {str(dig(tweet, "id")) for tweet in page}

    def stands_alone(tweet: Any) -> bool:
        versions = dig(tweet, "edit_history_tweet_ids")
        return isinstance(versions, list) and len(versions) > 1 and str(versions[0]) not in ids

    return [t | {"edit_history_tweet_ids": None} if stands_alone(t) else t for t in page]


def _long_text(tweet: Record) -> Any:
    long = tweet.get("note_tweet") or tweet.get("extended_tweet")
    return long.get("full_text") or long.get("text") if isinstance(long, dict) else None


def _short_text(tweet: Record) -> Any:
    return next(filter(None, map(tweet.get, ("full_text", "rawContent", "text", "content"))), None)


def _retweeted(tweet: Record) -> Record | None:
    if not (references := tweet.get("referenced_tweets")):
        return None
    return next((other for other in _objects(references) if other.get("type") == "retweeted"), None)


def _objects(values: Any) -> list[Record]:
    return [each for each in values if isinstance(each, dict)] if isinstance(values, list) else []


def read(record: Record) -> Draft | list[Any] | None:
    """A notice, or the tweets of a v2 page or stream message."""
    if isinstance(notice := record.get("delete") or record.get("drop"), dict):
        tweet = notice.get("status") or notice.get("tweet")
        if not isinstance(tweet, dict):
            raise NotAPost("notice")
        time = notice.get("timestamp_ms") or notice.get("event_at")
        return deletion(tweet.get("id_str") or tweet.get("id"), time)
    for name in _ACCOUNT_REMOVALS:
        if isinstance(notice := record.get(name), dict):
            user = people.account(dig(notice, "user", "id") or notice.get("id"))
            time = notice.get("timestamp_ms") or notice.get("event_at")
            return deletion(user, time, snowflake=False)
    if record.get("action") == "delete" and "id" in record:  # a batch compliance result
        return deletion(record["id"], record.get("redacted_at"))
    data = record.get("data")
    if isinstance(data, dict | list) and "includes" in record:
        tweets = _last_versions(data) if isinstance(data, list) else [data]
        return _flattened(tweets, record["includes"])
    if isinstance(data, list) and "meta" in record:
        return _last_versions(data)
    if not _NOTICES.isdisjoint(record):
        raise NotAPost("limit notice" if "limit" in record else "notice")
    if data is None and ("errors" in record or dig(record, "meta", "result_count") == 0):
        raise NotAPost("API error" if "errors" in record else "empty page")
    return None


def _flattened(tweets: list[Any], includes: Any) -> list[Any]:
    """The tweets with their authors and originals put in place, as twarc does."""
    users = {str(user.get("id")): user for user in _objects(dig(includes, "users"))}
    originals = {str(other.get("id")): other for other in _objects(dig(includes, "tweets"))}
    whole = []
    for tweet in tweets:
        if isinstance(tweet, dict):
            tweet = dict(tweet)
            if author := users.get(str(tweet.get("author_id"))):
                tweet["author"] = author
            if reference := _retweeted(tweet):
                original = originals.get(str(reference.get("id")), {})
                if writer := users.get(str(original.get("author_id"))):
                    original = original | {"author": writer}
                tweet["referenced_tweets"] = [original | reference]
        whole.append(tweet)
    return whole
