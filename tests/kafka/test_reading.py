"""A backlog on Kafka gives what a file gives, however it is laid out."""

import json

import pytest

from benchmarks.kafka.product import Product, counts, lines, records, topictrace, written
from tests.flow.support import (
    DAY,
    MINUTE,
    START,
    USUAL,
    as_from_a_file,
    deletion,
    post,
    save,
    stream,
)

OAUTH = "--kafka", "security_protocol=SASL_SSL", "--kafka", "sasl_mechanism=OAUTHBEARER"


def test_partitions_codecs_and_topics_give_the_files_records(broker, tmp_path):
    posts, first, second = stream(), broker.new_topic(4), broker.new_topic(2)
    for partition, codec in enumerate(["gzip", "snappy", "lz4", "zstd"]):
        broker.produce(first, posts[partition::5], codec, partition=partition)
    broker.produce(second, posts[4::5], partition=0)
    out, prefix = tmp_path / "out", f"{first}-out"

    topictrace("run", broker.url(first), broker.url(second), *broker.flags, *USUAL,
               "--until-end", "--out", out, "--to", broker.url(prefix))  # fmt: skip

    expected = as_from_a_file(tmp_path, posts)
    assert written(out) == expected
    for kind in ("topics", "events", "alerts", "summaries"):
        sent = [message.value().decode() for message in broker.messages(f"{prefix}.{kind}")]
        assert sorted(sent) == sorted(expected[kind])
    history = {}
    for message in broker.messages(f"{prefix}.topics"):
        topic = json.loads(message.value())
        assert message.key().decode() == topic["topic"]
        history.setdefault(topic["topic"], []).append(topic["window_start"])
    assert all(starts == sorted(starts) for starts in history.values())
    assert broker.committed(first) + broker.committed(second) == len(posts)


def test_bad_messages_are_recorded_and_move_nothing(broker, tmp_path):
    posts, topic, out = stream(), broker.new_topic(1), tmp_path / "out"
    future, late = post("future", START + 20_000 * DAY), post("late", START - DAY)
    broker.produce(topic, [*posts[:400], b"\xff{", None, b"[" * 100_000, late, posts[0]])
    broker.produce(topic, [future], timestamp=START + 7 * MINUTE)
    broker.produce(topic, posts[400:])

    topictrace("run", broker.url(topic), *broker.flags, *USUAL, "--until-end", "--out", out)

    assert written(out) == as_from_a_file(tmp_path, [*posts, post("future", START + 7 * MINUTE)])
    rejected = {each["origin"]["offset"]: each for each in records(out, "rejected")}
    assert sorted(rejected) == [400, 402, 403]
    assert rejected[403]["reason"] == "late: the post is dated 2023-12-31T00:00:00Z"
    assert json.loads(rejected[403]["raw"]) == late
    assert rejected[403]["origin"] == {"topic": topic, "partition": 0, "offset": 403}
    outcomes = {"read": 726, "accepted": 722, "skipped": 1, "rejected": 2, "late": 1, "delayed": 1}
    assert counts(out).items() >= outcomes.items()


def test_a_record_gives_its_time_and_its_key_as_the_group(broker, tmp_path):
    topic, out = broker.new_topic(1), tmp_path / "out"
    broker.produce(topic, [{"id": "1", "text": "A ferry"}], timestamp=START + 5, key="north")
    broker.produce(topic, [{"id": "2", "text": "A fire"}], timestamp=START + 9, key="south")

    topictrace("run", broker.url(topic), *broker.flags, *USUAL, "--until-end", "--out", out,
               "--group-by", "key")  # fmt: skip

    found = [(w["start"], w["group"], w["posts"]) for w in records(out, "windows")]
    assert found == [(START, "north", 1), (START, "south", 1)]


def test_each_topic_as_a_group(broker, tmp_path):
    topics, out = sorted([broker.new_topic(1), broker.new_topic(1)]), tmp_path / "out"
    for size, topic in enumerate(topics, 1):
        broker.produce(topic, stream(1, size))

    topictrace("run", broker.url(",".join(topics)), *broker.flags, *USUAL, "--until-end",
               "--out", out, "--group-by", "topic")  # fmt: skip

    found = [(w["group"], w["posts"]) for w in records(out, "windows")]
    assert found == [(topics[0], 1), (topics[1], 2)]


def test_posts_too_long_for_one_record_do_not_stop_the_run(broker, tmp_path):
    topic, out = broker.new_topic(1), tmp_path / "out"
    posts = [each | {"text": each["text"] + "\1" * 99_000} for each in stream(1, 40)]
    broker.produce(topic, posts, "zstd")

    topictrace("run", broker.url(topic), *broker.flags, *USUAL, "--until-end", "--out", out,
               "--to", broker.url(topic))  # fmt: skip

    assert max(map(len, lines(out, "topics"))) > 2**20
    sent, whole = broker.read(f"{topic}.topics"), records(out, "topics")
    assert sorted(each["id"] for each in sent) == sorted(each["id"] for each in whole)
    assert all(example["text"].endswith("…") for each in sent for example in each["examples"])


@pytest.mark.parametrize("dated", [2 * MINUTE + 1, 60 * MINUTE], ids=["soon", "after the end"])
def test_a_deleted_post_leaves_the_summary(broker, tmp_path, dated):
    posts, topic, out = stream(3), broker.new_topic(2), tmp_path / "out"
    as_from_a_file(tmp_path, posts)
    (summary,) = records(tmp_path / "expected", "summaries")
    shown = {each["post"] for each in summary["topics"]}
    notices = [deletion(id, START + dated + 58_000) for id in shown]
    broker.produce(topic, posts, partition=0)
    broker.produce(topic, notices, partition=1)

    topictrace("run", broker.url(topic), *broker.flags, *USUAL, "--until-end", "--out", out)

    (summary,) = records(out, "summaries")
    assert shown and summary["topics"] and shown.isdisjoint(t["post"] for t in summary["topics"])
    assert written(out) == as_from_a_file(tmp_path, posts + notices)


def test_a_start_at_the_latest_offset_is_kept_across_a_crash(broker, tmp_path):
    posts, topic, out = stream(), broker.new_topic(1), tmp_path / "out"
    broker.produce(topic, posts[:180])
    command = "run", broker.url(topic), *broker.flags, *USUAL, "--out", out, "--start", "latest"
    with Product(*command, "--snapshot-every", "1h") as product:
        product.until((out / "run.json").exists)
    broker.produce(topic, posts[180:])

    topictrace(*command, "--until-end")

    assert written(out) == as_from_a_file(tmp_path, posts[180:])


def test_a_run_to_the_end_can_be_continued(broker, tmp_path):
    posts, topic, out = stream(), broker.new_topic(2), tmp_path / "out"
    command = "run", broker.url(topic), *broker.flags, *USUAL, "--out", out, "--until-end"
    broker.produce(topic, posts[:240], partition=0)
    topictrace(*command)
    broker.produce(topic, [post("closed", START + 4 * MINUTE - 1), *posts[240:]], partition=1)

    topictrace(*command)

    assert [window["posts"] for window in records(out, "windows")] == [60] * 4 + [61] + [60] * 7
    assert (counts(out)["accepted"], counts(out)["delayed"]) == (721, 1)


def test_a_replayed_file_gives_the_files_records(broker, tmp_path):
    posts, topic, out = stream(), broker.new_topic(), tmp_path / "out"
    posts.append(posts[300] | {"id": "repost", "retweeted_status": {"text": posts[290]["text"]}})
    posts.append(deletion("70", START + 2 * MINUTE))
    source = save(tmp_path / "newest-first.jsonl", posts[::-1])

    topictrace("replay", source, "--to", broker.url(topic), "--speed", 1000, *broker.flags)
    topictrace("run", broker.url(topic), *broker.flags, *USUAL, "--until-end", "--out", out)

    assert written(out) == as_from_a_file(tmp_path, posts)
    assert lines(out, "deleted") == ['"70"']
    sent_at = [message.timestamp()[1] for message in broker.messages(topic)]
    assert max(sent_at) - min(sent_at) > 300  # twelve minutes at that speed are 720 ms


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--kafka", "sasl_pasword=hunter2"], "Did you mean"),
        (["--kafka", "request_timeout_ms=hunter2"], "takes a number"),
        (["--kafka", "auto_offset_reset=latest"], "--start"),
        (["--kafka", "security_protocol=TLS"], "takes PLAINTEXT, SSL"),
        (["--kafka", "sasl_plain_password=hunter2"], "needs a security_protocol with SASL"),
        (["--kafka", "security_protocol=SASL_SSL"], "needs --kafka sasl_mechanism"),
        ([*OAUTH, "--kafka", "sasl_plain_password=hunter2"], "is not used by OAUTHBEARER"),
        ([*OAUTH, "--kafka", "sasl_oauthbearer_client_secret=hunter2"], "token_endpoint_url"),
    ],
)
def test_client_settings_are_checked_at_the_start(broker, tmp_path, flags, cause):
    said = topictrace("run", broker.url("posts"), *flags, "--out", tmp_path / "out", well=False)

    assert cause in said and "hunter2" not in said
    assert not (tmp_path / "out").exists()
