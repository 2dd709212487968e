import pytest

from benchmarks import payloads

BOTH = pytest.mark.parametrize("wire", [payloads.jetstream, payloads.jetstream_v2])
CARD = {"external": {"uri": "https://example.org/a", "title": "Ferry aground", "description": "x"}}


def commit_of(event):
    return event.get("commit") or event["payload"]


def test_both_wire_formats_give_the_same_posts_and_notices(parse, plain):
    found = []
    for wire in (payloads.jetstream, payloads.jetstream_v2):
        post, notice, edit = map(wire, plain[:3])
        commit_of(notice)["operation"], commit_of(edit)["operation"] = "delete", "update"
        del commit_of(notice)["record"]
        found.append(parse(post, notice, edit))
    assert found[0] == found[1]
    assert (len(found[0].posts), found[0].skipped) == (2, {"delete notice": 1, "edit": 1})


def test_frames_that_hold_no_commit_are_skipped(parse):
    info = {"$type": "network.bsky.jetstream.subscribeEvents#info", "message": "Too old"}
    parsed = parse({"$type": "message", "payload": info}, times=[5000])
    assert parsed.skipped == {"other Bluesky event": 1}


@BOTH
@pytest.mark.parametrize(
    ("created", "is_imported"),
    [
        ("2009-01-01T00:00:00.000Z", True),
        ("2024-03-03T23:00:00", True),
        ("2024-03-03T23:00:00-05:00", False),
        ("soon", False),
        (None, False),
    ],
)
def test_imported_archives_are_skipped(parse, plain, wire, created, is_imported):
    event = wire(plain[0])
    commit_of(event)["record"]["createdAt"] = created
    parsed = parse(event)
    assert [post.time for post in parsed.posts] == ([] if is_imported else [1709596800000])
    assert parsed.skipped["imported post"] == is_imported


@BOTH
@pytest.mark.parametrize(
    ("text", "embed", "whole"),
    [
        ("Oh no", CARD, "Oh no\n\nFerry aground"),
        ("", CARD, "Ferry aground"),
        ("Ferry aground, again", CARD, "Ferry aground, again"),
        ("Oh no", {"record": {}, "media": CARD}, "Oh no\n\nFerry aground"),
        ("Oh no", {"images": []}, "Oh no"),
    ],
)
def test_a_link_cards_title_is_part_of_the_text(parse, plain, wire, text, embed, whole):
    event = wire(plain[0])
    commit_of(event)["record"] |= {"text": text, "embed": embed}
    assert parse(event).posts[0].text == whole
