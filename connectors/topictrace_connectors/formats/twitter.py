"""Twitter's and X's notices and pages of results. Their tweets' fields are in `exports`."""

from typing import Any, Required, TypedDict

import msgspec

from topictrace_connectors.formats.containers import Deletion, dig
from topictrace_connectors.formats.fields import Record, words
from topictrace_connectors.formats.ids import account
from topictrace_connectors.formats.limits import NotAPost

_ACCOUNT_REMOVALS = ("user_delete", "user_protect", "user_suspend")
_NOTICES = words("""limit scrub_geo status_withheld user_withheld disconnect warning friends
    friends_str control user_undelete user_unprotect user_unsuspend withheld undrop tweet_edit
    user_profile_modification like target_object direct_message""")


def _outline(others: str, **typed: Any) -> Any:
    fields = dict.fromkeys(others.split(), Any) | typed
    return TypedDict("Outline", fields, total=False)  # type: ignore[operator]


_USER, _TEXT = _outline("id id_str protected screen_name username"), Required[str]
_LONG = dict.fromkeys(["extended_tweet", "note_tweet"], _outline("text full_text") | None)
_ORIGINAL = _outline("id id_str type text full_text author_id", user=_USER, author=_USER, **_LONG)
_V1 = _outline(
    "text full_text lang edit_history", id_str=_TEXT, created_at=_TEXT, user=Required[_USER],
    retweeted_status=_ORIGINAL | None, **_LONG,
)  # fmt: skip
_V2 = _outline(
    "lang edit_history_tweet_ids __twarc matching_rules", id=_TEXT, text=_TEXT, created_at=_TEXT,
    author_id=_TEXT, author=_USER, referenced_tweets=list[_ORIGINAL], **_LONG,  # type: ignore[valid-type]
)  # fmt: skip
_INCLUDES = _outline("", users=list[_USER], tweets=list[_ORIGINAL])  # type: ignore[valid-type]
_PAGE = _outline("", data=Required[_V2 | list[_V2]], includes=Required[_INCLUDES])  # type: ignore[valid-type]
# The few fields that are read of a long tweet, by a mark that only its kind has. Decoding skips
# the rest, which is most of it.
OUTLINES: dict[bytes, msgspec.json.Decoder[Any]] = {
    b'"in_reply_to_status_id_str"': msgspec.json.Decoder(_V1),
    b'"includes"': msgspec.json.Decoder(_PAGE),
    b'"__twarc"': msgspec.json.Decoder(_V2),
}


def read(record: Record) -> Deletion | list[Any] | None:
    """A notice, or the tweets of a v2 page or stream message."""
    data = record.get("data")
    if isinstance(data, dict) and "includes" in record:
        return _flattened([data], record["includes"])
    if isinstance(data, list) and ("includes" in record or "meta" in record):
        return _flattened(_last_versions(data), record.get("includes"))
    if isinstance(notice := record.get("delete") or record.get("drop"), dict):
        if not isinstance(tweet := notice.get("status") or notice.get("tweet"), dict):
            raise NotAPost("notice")
        return Deletion(_time(notice), (tweet.get("id_str") or tweet.get("id"),), True)
    for name in _ACCOUNT_REMOVALS:
        if isinstance(notice := record.get(name), dict):
            user = dig(notice, "user", "id") or notice.get("id")
            return Deletion(_time(notice), (account(user),))
    if record.get("action") == "delete" and "id" in record:
        # A batch compliance result, which reads the same for a tweet and for an account.
        return Deletion(record.get("redacted_at"), (record["id"], account(record["id"])), True)
    if not _NOTICES.isdisjoint(record) or record.get("action") == "scrub_geo":
        raise NotAPost("limit notice" if "limit" in record else "notice")
    if data is None and ("errors" in record or dig(record, "meta", "result_count") == 0):
        raise NotAPost("API error" if "errors" in record else "empty page")
    return None


def _time(notice: Record) -> Any:
    return notice.get("timestamp_ms") or notice.get("event_at")


def _last_versions(page: list[Any]) -> list[Any]:
    """An edit without its first version is marked as twarc marks the results of a search."""
    ids = {str(dig(tweet, "id")) for tweet in page}
    versions = (dig(tweet, "edit_history_tweet_ids") for tweet in page)
    alone = (type(each) is list and each[1:] and str(each[0]) not in ids for each in versions)
    return [t | {"__twarc": None} if lone else t for t, lone in zip(page, alone, strict=True)]


def _objects(values: Any) -> list[Record]:
    return [each for each in values if isinstance(each, dict)] if isinstance(values, list) else []


def _flattened(tweets: list[Any], includes: Any) -> list[Any]:
    """The tweets with their authors and originals put in place, as twarc does."""
    users = {str(user.get("id")): user for user in _objects(dig(includes, "users"))}
    others = {str(other.get("id")): other for other in _objects(dig(includes, "tweets"))}

    def with_author(tweet: Record) -> Record:
        author = users.get(str(tweet.get("author_id")))
        return tweet | {"author": author} if author else dict(tweet)

    whole = [with_author(tweet) if isinstance(tweet, dict) else tweet for tweet in tweets]
    for tweet in whole:
        if references := dig(tweet, "referenced_tweets"):
            tweet["referenced_tweets"] = [
                with_author(others.get(str(each.get("id")), {})) | each
                for each in _objects(references)
            ]
    return whole
