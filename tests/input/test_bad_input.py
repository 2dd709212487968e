import gzip
import json
import tarfile
import zlib

import pytest
from backports import zstd
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks import payloads
from benchmarks.payloads import json_lines, table
from topictrace_connectors.files import json_files, opening
from topictrace_connectors.formats import InputOptions, PostParser, limits
from topictrace_core.errors import TopictraceError

GOOD = '{"id": "1", "created_at": "2024-01-01T00:00:00Z", "text": "fog"}'


def causes(found):
    return [(record.origin.line, record.reason.partition(":")[0]) for record in found.rejected]


def test_each_bad_line_is_rejected_alone_with_its_place(read):
    bad = {
        b'{"id": "2", "text": "cut': "invalid JSON",
        b"not JSON": "invalid JSON",
        b'{"id": "3", "created_at": "2024-01-01"}': "no text",
        b'{"id": "4", "text": "fog"}': "no time",
        b'{"id": "5", "text": "fog", "created_at": "soon"}': "bad time",
        b'{"text": 5, "created_at": "2024-01-01"}': "bad text",
        b'{"text": "caf\xe9", "created_at": "2024-01-01"}': "wrong encoding",
        b"42": "not a post",
    }
    found = read(b"\n".join([*bad, b"", GOOD.encode()]))
    assert causes(found) == list(enumerate(bad.values(), 1))
    assert [record.raw for record in found.rejected] == [
        line.decode(errors="backslashreplace") for line in bad
    ]
    assert found.rejected[0].origin.file.endswith("file0")
    assert (found.counts.read, found.counts.accepted, found.counts.rejected) == (9, 1, 8)


def test_bad_rows_keep_their_lines_and_swallow_nothing(read):
    found = read(
        'id,date,text\n1,2024-01-01,"two\nlines"\n2,2024-01-01,"never closed\n3,2024-01-01,kept\n'
        '4,2024-01-01,one,too many\n5,soon,"bad\ntime"\n6\n7,2024-01-01,"also, kept"\n'
    )
    assert [post.id for post in found.posts] == ["1", "3", "7"]
    assert causes(found) == [
        (4, "broken quotes"),
        (6, "wrong number of columns"),
        (7, "bad time"),
        (9, "wrong number of columns"),
    ]
    assert found.rejected[2].raw == '5,soon,"bad\ntime"'


@pytest.mark.parametrize("block", [2**18, 500])
def test_a_broken_object_in_an_array_costs_only_itself(read, plain, monkeypatch, block):
    monkeypatch.setattr(opening, "BLOCK", block)
    lines = json.dumps(plain, indent=2).splitlines()
    lines[6 * 10 + 6] = ""  # the eleventh post never closes
    lines[6 * 20 + 3] = '    "created_at": "2024,'
    found = read("\n".join(lines))
    assert [post.id for post in found.posts] == [
        post["id"] for n, post in enumerate(plain) if n not in (10, 20)
    ]
    assert causes(found) == [(62, "invalid JSON"), (122, "invalid JSON")]


@pytest.mark.parametrize(
    "save", [json_lines, json.dumps, lambda posts: json.dumps(posts, indent=2)]
)
def test_a_file_cut_short_keeps_its_whole_posts(read, plain, save):
    found = read(save(plain)[:-30])
    assert (found.counts.accepted, found.reasons) == (59, {"invalid JSON": 1})


@pytest.mark.parametrize(
    ("compress", "unpacker"),
    [(gzip.compress, lambda: zlib.decompressobj(31)), (zstd.compress, zstd.ZstdDecompressor)],
)
def test_a_compressed_file_cut_short_says_so(read, plain, compress, unpacker):
    packed = compress(json_lines(post | {"id": n} for n, post in enumerate(plain * 100)).encode())
    found = read(packed[: len(packed) * 3 // 4])
    whole_lines = unpacker().decompress(packed[: len(packed) * 3 // 4]).count(b"\n")
    assert 3000 < whole_lines - 4 <= found.counts.accepted <= whole_lines
    assert found.reasons["file cut short"] == 1


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (
            "sku;price\n1;2\n",
            r"no text column: its columns are 'sku', 'price'.*--text-field.*--time-field",
        ),
        ("Stock list\nsku,price\n1,2\n3,4\n", r"its columns are 'sku', 'price'"),
        ("text,when\nfog,2024-01-01\n", r"line 2: no time.*'text', 'when'.*--time-field"),
        (
            "id,text,when\n1,fog,2024-01-01\n",
            r"line 2: no time.*'id', 'text', 'when'.*--time-field",
        ),
        ('{"words": "fog", "date": 1}\n', r"line 1: no text.*'words', 'date'.*--text-field"),
        (
            "text,date\nfog,2024-01-01\ncafé,2024-01-01\nthé,2024-01-01\n".encode("cp1252"),
            r"line 3: wrong encoding.*--encoding",
        ),
        (f"[{GOOD}, {GOOD}]".replace("fog", "café").encode("cp1252"), r"line 1: wrong encoding"),
        ("本文,日時\n霧,2024-01-01\n".encode("shift_jis"), r"wrong encoding.*--encoding"),
        (GOOD.encode("utf-16-le"), r"--encoding utf-16-le"),
        ('{"text": null, "date": 1}\n', r"no text: its text field is empty"),
        ("text,date\nfog,\n", r"no time: its time field is empty"),
        ("7,2024-01-01,fog\n8,2024-01-01,rain\n", r"give their numbers if there is no header"),
        (gzip.compress(tarfile.TarInfo("posts.csv").tobuf()), r"is a tar archive; unpack it"),
        ("", r"no posts in .*no records"),
        ("text,date\n", r"no posts in .*no records"),
        ('{"limit": {"track": 1}}\n', r"no posts in .*only limit notice \(1\)"),
        (b"PAR1\x15\x04\x15\x00", r"Cannot read .*Parquet"),
        (b"\x1f\x8b\x08 no gzip at all", r"Cannot read|cut short"),
        (b"PK\x03\x04 no zip at all", r"Cannot read"),
    ],
)
def test_a_wrong_file_gets_one_sentence(read, content, message):
    with pytest.raises(TopictraceError, match=message) as error:
        read(content)
    assert "\n" not in str(error.value)


def test_a_wrong_path_or_column_is_named(read, tmp_path, plain, caplog):
    with pytest.raises(TopictraceError, match=r"Cannot read .*absent: No such file"):
        read(tmp_path / "absent")
    with pytest.raises(TopictraceError, match="is a folder"):
        read(tmp_path)
    with pytest.raises(TopictraceError, match=r"no column 'writer'.*'author'.*--author-field"):
        read(table(plain), author_field="writer")
    read(json_lines(plain), author_field="writer")
    assert "'writer', which --author-field names" in caplog.text
    with pytest.raises(TopictraceError, match=r"'desk', which --group-by names.*'text', 'author'"):
        read(json_lines(plain), group_by="desk")


@pytest.mark.parametrize(
    ("field", "cause"),
    [
        ('"text": "' + "a" * (limits.MAX_TEXT + 1) + '"', "text too long"),
        ('"id": "' + "1" * (limits.MAX_LABEL + 1) + '"', "id too long"),
        ('"x": "' + "a" * limits.MAX_MESSAGE + '"', "too large"),
        ('"x": ' + "[" * limits.MAX_NESTING + "]" * limits.MAX_NESTING, "nested too deeply"),
        ('"x": ' + '{"a":' * 100_000, "nested too deeply"),
    ],
    ids=lambda value: value[:18],
)
def test_a_record_past_a_limit_is_refused_alone(read, field, cause):
    found = read(f"{GOOD}\n{GOOD[:-1]}, {field}}}\n{GOOD.replace('fog', 'rain')}\n")
    assert (causes(found), found.counts.accepted) == ([(2, cause)], 2)
    assert len(found.rejected[0].raw) <= limits.MAX_RAW


def test_a_record_at_the_limits_is_accepted(read):
    deep = "[" * (limits.MAX_NESTING - 1) + "]" * (limits.MAX_NESTING - 1)
    text = "[" * limits.MAX_TEXT
    assert read(f'{GOOD[:-1].replace("fog", text)}, "x": {deep}}}').posts[0].text == text


def test_an_object_too_large_for_an_array_is_passed_over(read, plain, monkeypatch):
    monkeypatch.setattr(opening, "BLOCK", 500)
    monkeypatch.setattr(json_files, "MAX_DOCUMENT", 1000)
    plain[5]["text"] = "fog " * 10_000
    found = read(json.dumps(plain, indent=2))
    assert (causes(found), found.counts.accepted) == ([(32, "too large")], 59)


@pytest.mark.parametrize("levels", [limits.MAX_NESTING + 1, 100_000])
def test_a_deep_object_in_an_array_is_refused_without_its_neighbours(read, levels):
    deep = '{"id":' * levels + "1" + "}" * levels
    found = read(f"[{GOOD}, {deep}, {GOOD.replace('fog', 'rain')}]")
    assert (list(found.reasons), found.counts.accepted) == (["nested too deeply"], 2)


@pytest.mark.parametrize("save", [table, json_lines, json.dumps])
def test_a_stray_byte_costs_only_its_record(read, plain, save):
    found = read(save(plain).encode().replace(b"stuck 12", b"stuck \xff"))
    assert (found.counts.accepted, found.reasons) == (59, {"wrong encoding": 1})
    assert "stuck \\xff" in found.rejected[0].raw


def test_half_an_emoji_does_not_lose_the_post(read):
    assert read(GOOD.replace("fog", "fog \\ud83c")).posts[0].text == "fog \ufffd"


JUNK = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=8),
    lambda inner: (
        st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["id", "text", "0"]), inner)
    ),
    max_leaves=4,
)
POST = {
    "id": "1741610183685046272",
    "created_at": "2024-01-01T00:00:00Z",
    "text": "fog",
    "author": "keeper",
}
SHAPES = [
    dict, payloads.twitter_v1, payloads.x_message, payloads.twarc_flattened, payloads.archived,
    payloads.jetstream, payloads.mastodon, payloads.twint, payloads.spreadsheet,
]  # fmt: skip


@settings(max_examples=400, derandomize=True, deadline=None)
@given(st.sampled_from(SHAPES), st.randoms(), JUNK)
def test_any_value_in_any_field_is_accounted_for_and_read_alike_on_every_path(shape, rng, junk):
    message = inner = shape(POST)
    while isinstance(inner[name := rng.choice(sorted(inner))], dict) and rng.random() < 0.7:
        inner = inner[name]
    inner[name] = junk
    encoded = json.dumps(message).encode()
    alone = PostParser(InputOptions()).parse([encoded])
    # Beside a broken message, a dict takes neither the columns' nor the outlines' short cut.
    slowly = PostParser(InputOptions()).parse([json.loads(encoded), b"{"])
    assert alone.counts().read >= 1
    assert alone.posts == slowly.posts
    assert "bad field" not in alone.reasons()


def test_a_stray_nul_or_comment_does_not_hide_the_format(read, plain):
    assert read("text,date\nfog\0,2024-01-01\n").counts.accepted == 1
    found = read("// exported today\n" + json.dumps(plain, indent=1))
    assert (found.counts.accepted, causes(found)) == (60, [(1, "invalid JSON")])


def test_a_value_that_no_format_has_costs_only_its_record(plain):
    class Unwritable:
        def __str__(self):
            raise TypeError("not text")

    plain[3]["author"] = Unwritable()
    parsed = PostParser(InputOptions()).parse(plain)
    assert (len(parsed.posts), parsed.reasons()) == (59, {"bad field": 1})
