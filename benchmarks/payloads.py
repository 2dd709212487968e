"""A plain post as each platform and tool would deliver it, padded like the real thing.

Every account and address here is fictional.
"""

import csv
import html
import io
import json
from collections.abc import Callable, Iterable
from datetime import datetime, timedelta, timezone
from itertools import islice
from typing import Any
from zlib import crc32

Plain = dict[str, str]  # id, created_at, text and author
Payload = dict[str, Any]

_IMAGE = "https://images.example.org/profile_images/1234567890123456789/abcdefgh_normal.jpg"
_BIO = "Harbour pilot, tide watcher and keeper of three hens. All of the views here are my own."


def _moment(post: Plain) -> datetime:
    return datetime.fromisoformat(post["created_at"])


def user_id(name: str) -> str:
    return str(crc32(name.encode()))


def _v1_user(name: str) -> Payload:
    colours = ("background", "link", "sidebar_border", "sidebar_fill", "text")
    images = ("background_image_url", "background_image_url_https", "image_url", "image_url_https")
    flags = "protected verified geo_enabled contributors_enabled is_translator default_profile"
    return {
        "id": int(user_id(name)),
        "id_str": user_id(name),
        "name": name.title(),
        "screen_name": name,
        "location": "Port Marrow",
        "description": _BIO,
        "created_at": "Mon Nov 02 20:19:26 +0000 2009",
        **{f"{kind}_count": 1234 for kind in ("followers", "friends", "listed", "statuses")},
        **{f"profile_{part}_color": "C0DEED" for part in colours},
        **{f"profile_{part}": _IMAGE for part in (*images, "banner_url")},
        **dict.fromkeys(flags.split(), False),
        **dict.fromkeys(("url", "utc_offset", "time_zone", "following", "notifications")),
    }


def _entities() -> Payload:
    link = {"url": "https://t.example/abcdefghij", "expanded_url": _IMAGE, "indices": [70, 93]}
    sizes = {name: {"w": 680, "h": 453, "resize": "fit"} for name in ("thumb", "small", "large")}
    return {
        "hashtags": [{"text": "harbour", "indices": [10, 18]}] * 2,
        "urls": [link],
        "user_mentions": [{"screen_name": "tides", "name": "Tides", "id": 12, "indices": [0, 6]}],
        "symbols": [],
        "media": [link | {"media_url_https": _IMAGE, "type": "photo", "sizes": sizes}],
    }


def twitter_v1(post: Plain) -> Payload:
    nothing = "status_id status_id_str user_id user_id_str screen_name"
    return {
        "created_at": _moment(post).strftime("%a %b %d %H:%M:%S %z %Y"),
        "id": int(post["id"]),
        "id_str": post["id"],
        "text": post["text"][: len(post["text"]) // 2] + "…",
        "extended_tweet": {"full_text": post["text"], "entities": _entities()},
        "source": '<a href="https://example.org/download" rel="nofollow">An app</a>',
        **{f"in_reply_to_{name}": None for name in nothing.split()},
        "user": _v1_user(post["author"]),
        **dict.fromkeys(("geo", "coordinates", "place", "contributors")),
        **{f"{kind}_count": 0 for kind in ("quote", "reply", "retweet", "favorite")},
        "entities": _entities(),
        "extended_entities": {"media": _entities()["media"]},
        "lang": "en",
        "timestamp_ms": str(int(_moment(post).timestamp() * 1000)),
    }


def _v2_tweet(post: Plain) -> Payload:
    context = {"domain": {"id": "10", "name": "Place", "description": _BIO}, "entity": {"id": "1"}}
    return {
        "id": post["id"],
        "edit_history_tweet_ids": [post["id"]],
        "created_at": post["created_at"],
        "text": post["text"],
        "author_id": user_id(post["author"]),
        "conversation_id": post["id"],
        "lang": "en",
        "entities": _entities(),
        "context_annotations": [context] * 2,
        "public_metrics": {f"{kind}_count": 0 for kind in ("retweet", "reply", "like", "quote")},
    }


def _v2_user(name: str) -> Payload:
    return {"id": user_id(name), "username": name, "description": _BIO, "profile_image_url": _IMAGE}


def x_message(post: Plain) -> Payload:
    return {"data": _v2_tweet(post), "includes": {"users": [_v2_user(post["author"])]}}


def x_page(posts: list[Plain]) -> Payload:
    users = [_v2_user(name) for name in sorted({post["author"] for post in posts})]
    return {"data": list(map(_v2_tweet, posts)), "includes": {"users": users}, "meta": {}}


def twarc_flattened(post: Plain) -> Payload:
    return _v2_tweet(post) | {"author": _v2_user(post["author"]), "__twarc": {"version": "2"}}


def archived(post: Plain) -> Payload:
    tweet = twitter_v1(post)
    kept = {name: tweet[name] for name in ("id_str", "created_at", "source", "entities", "lang")}
    return {"tweet": kept | {"id": post["id"], "full_text": post["text"]}}


def jetstream(post: Plain) -> Payload:
    kind = "app.bsky.feed.post"
    record = {"$type": kind, "createdAt": post["created_at"], "langs": ["en"], "text": post["text"]}
    commit = {"rev": "3abc", "operation": "create", "collection": kind, "rkey": post["id"]}
    return {
        "did": "did:plc:" + post["author"],
        "time_us": round(_moment(post).timestamp() * 1000) * 1000,
        "kind": "commit",
        "commit": commit | {"record": record, "cid": "bafyrei" + "a" * 52},
    }


def jetstream_v2(post: Plain) -> Payload:
    event, time = jetstream(post), _moment(post).strftime("%Y-%m-%dT%H:%M:%S.%fZ")
    head = {"$type": "network.bsky.jetstream.subscribeEvents#commit", "seq": 1, "time": time}
    return {"$type": "message", "payload": head | {"did": event["did"]} | event["commit"]}


def mastodon(post: Plain) -> Payload:
    pictures = dict.fromkeys(("avatar", "avatar_static", "header", "header_static"), _IMAGE)
    return {
        "id": post["id"],
        "created_at": post["created_at"],
        "visibility": "public",
        "language": "en",
        "spoiler_text": "",
        "url": f"https://social.example.org/@{post['author']}/{post['id']}",
        "content": "<p>" + html.escape(post["text"]).replace("\n", "<br />") + "</p>",
        "reblog": None,
        "account": {"id": "1", "acct": post["author"], "note": f"<p>{_BIO}</p>", **pictures},
        **{name: [] for name in ("media_attachments", "mentions", "tags", "emojis")},
    }


def twint(post: Plain) -> Payload:
    local = _moment(post).astimezone(timezone(timedelta(hours=3)))
    unused = "place mentions urls photos hashtags cashtags quote_url near geo source retweet_id"
    return {
        "id": post["id"],
        "created_at": local.strftime("%Y-%m-%d %H:%M:%S Arab Standard Time"),
        "date": local.strftime("%Y-%m-%d"),
        "time": local.strftime("%H:%M:%S"),
        "timezone": "+0300",
        "user_id": user_id(post["author"]),
        "username": post["author"],
        "name": post["author"].title(),
        "tweet": post["text"],
        "retweet": False,
        **dict.fromkeys(unused.split(), ""),
    }


def spreadsheet(post: Plain) -> Payload:
    time = _moment(post).strftime("%d/%m/%Y %H:%M:%S")
    return {"Tweet ID": f"{int(post['id']):.5E}", "Text": post["text"], "Date": time}


def json_lines(records: Iterable[Any]) -> str:
    return "".join(json.dumps(record) + "\n" for record in records)


def table(records: Iterable[Payload], **dialect: Any) -> str:
    rows, text = list(records), io.StringIO()
    dialect.setdefault("lineterminator", "\n")
    writer = csv.DictWriter(text, list(rows[0]), **dialect)
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()


def _pages(posts: list[Plain]) -> Iterable[Payload]:
    remaining = iter(posts)
    return map(x_page, iter(lambda: list(islice(remaining, 100)), []))


FORMATS: dict[str, Callable[[list[Plain]], str]] = {
    "JSON Lines": json_lines,
    "JSON array": json.dumps,
    "CSV": table,
    "CSV, twint": lambda posts: table(map(twint, posts)),
    "CSV, spreadsheet": lambda posts: table(map(spreadsheet, posts), delimiter=";"),
    "Twitter v1.1": lambda posts: json_lines(map(twitter_v1, posts)),
    "X v2 stream": lambda posts: json_lines(map(x_message, posts)),
    "X v2 pages": lambda posts: json_lines(_pages(posts)),
    "X v2 flattened": lambda posts: json_lines(map(twarc_flattened, posts)),
    "X archive": lambda posts: (
        "window.YTD.tweets.part0 = " + json.dumps(list(map(archived, posts)), indent=2)
    ),
    "Bluesky Jetstream": lambda posts: json_lines(map(jetstream, posts)),
    "Bluesky Jetstream v2": lambda posts: json_lines(map(jetstream_v2, posts)),
    "Mastodon": lambda posts: json_lines(map(mastodon, posts)),
}
