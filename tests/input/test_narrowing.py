import pytest

import topictrace
from benchmarks import payloads
from topictrace_connectors.formats import InputOptions
from topictrace_core.errors import TopictraceError
from topictrace_core.posts import PostKind

POST = {"id": "1", "created_at": "2024-01-01T00:00:00Z", "text": "fog"}
TAGS = ["en", "en-US", "EN_gb", "fr", "de", ""]


@pytest.mark.parametrize("save", [payloads.json_lines, payloads.table, list])
def test_a_language_takes_its_regions_and_the_rest_is_skipped(read, save):
    posts = save([POST | {"id": str(n), "Lang": tag} for n, tag in enumerate(TAGS)])
    found = read(posts, lang=("en", "fr-CA"), group_by="lang")
    assert [post.group for post in found.posts] == ["en", "en", "en", "fr"]
    assert found.reasons == {"other language": 1, "no language": 1}
    assert (found.counts.read, found.counts.skipped) == (6, 2)
    assert [post.group for post in read(posts, group_by="lang").posts][:3] == ["en"] * 3


@pytest.mark.parametrize(
    "payload", ["twitter_v1", "x_message", "jetstream", "jetstream_v2", "mastodon"]
)
def test_every_platform_says_its_language(parse, plain, payload):
    message = getattr(payloads, payload)(plain[0])
    assert len(parse(message, lang=("en",)).posts) == 1
    assert parse(message, lang=("fr",)).skipped == {"other language": 1}


def test_any_of_a_posts_languages_will_do(parse):
    assert parse(POST | {"langs": ["ja", "en-US"]}, lang=("en",)).posts


@pytest.mark.parametrize(
    ("word", "text", "is_taken"),
    [
        ("ferry", "The FERRY's late", True),
        ("ferry", "#Ferry", True),
        ("ferry", "The ferryman", False),
        ("art", "A false start", False),
        ("#ferry", "The ferry", False),
        ("high tide", "At high\ntide", True),
        ("a tide", "What a tide", True),
        ("c++", "I write C++.", True),
        ("café", "Cafe\u0301 Müller", True),
        ("霧", "港の霧です", True),
        ("ferry", "新しいferryが", True),
    ],
)
def test_words_match_whole_and_in_any_case(parse, word, text, is_taken):
    parsed = parse(POST | {"text": text}, match=("other", word))
    assert (len(parsed.posts), parsed.skipped["no match"]) == (is_taken, not is_taken)


def test_delete_notices_always_pass(parse):
    notice = {"delete": {"status": {"id_str": "7"}, "timestamp_ms": "1704067200000"}}
    [post] = parse(notice, lang=("fr",), match=("ferry",)).posts
    assert post.kind is PostKind.DELETION


def test_what_cannot_narrow_is_refused(read):
    with pytest.raises(TopictraceError, match="no language column"):
        read(payloads.table([POST]), lang=("en",))
    with pytest.raises(ValueError, match="'English' is not a language's code"):
        InputOptions(lang=("English",))
    with pytest.raises(ValueError, match="empty"):
        InputOptions(match=(" ",))


def test_the_api_takes_both_as_a_list_or_a_string():
    with pytest.raises(TopictraceError, match=r"only other language \(1\), no match \(1\)"):
        topictrace.trace([POST | {"lang": "de"}, POST | {"lang": "fr"}], lang="en,fr", match=["x"])
