"""What Apache Kafka itself does to a log: transactions, compaction, retention and deletion."""

import json
import time

import pytest
from confluent_kafka.admin import NewPartitions

from benchmarks.kafka.product import Product, counts, lines, records, topictrace, written
from tests.flow.support import START, USUAL, as_from_a_file, stream
from tests.kafka.test_time import LIVE, QUICK, windows_close


@pytest.fixture
def kafka(apache_kafka):
    return apache_kafka


def begin(producer, topic, posts, partition=0):
    producer.begin_transaction()
    for post in posts:
        producer.produce(topic, json.dumps(post), post["id"], partition=partition)
    producer.flush(30)


def causes(out):
    return [each["reason"].partition(":")[0] for each in records(out, "rejected")]


def test_aborted_transactions_are_not_read_and_an_open_one_is_waited_for(kafka, tmp_path):
    posts, topic, out = stream(), kafka.new_topic(2), tmp_path / "out"
    producer = kafka.transactional(topic)
    begin(producer, topic, stream(seed=1))
    producer.abort_transaction()
    begin(producer, topic, posts[::2])
    kafka.produce(topic, posts[1::2], partition=1)
    with Product("run", kafka.url(topic), *QUICK, "--idle", "2s", "--out", out) as product:
        product.until(lambda: counts(out)["read"] == 360)
        time.sleep(4)  # an idle partition would by now be following the other
        assert not lines(out, "windows")
        producer.commit_transaction()
        product.until(lambda: len(lines(out, "summaries")) == 3)
        product.stop()

    assert written(out) == as_from_a_file(tmp_path, posts)
    assert kafka.committed(topic) == 720 + 1 + 720 + 1  # with the two markers


def test_a_compacted_topic_of_transactions(kafka, tmp_path):
    eager = {"cleanup.policy": "compact", "min.cleanable.dirty.ratio": 0, "segment.ms": 100}
    topic = kafka.new_topic(1, config=eager | {"delete.retention.ms": 0})
    posts, out, producer = stream(), tmp_path / "out", kafka.transactional(topic)
    begin(producer, topic, [post | {"text": "An earlier draft"} for post in posts])
    producer.commit_transaction()
    begin(producer, topic, stream(1, seed=1))
    kafka.transactional(topic)  # aborts that, with a marker that the cleaner may only empty
    producer = kafka.transactional(f"{topic}-other")
    begin(producer, topic, posts)
    producer.commit_transaction()

    def has_an_empty_marker():
        kafka.produce(topic, [None], key="to roll the segment")
        batches = [*kafka.batches(topic)]
        is_clean = not any(b"draft" in (r.value or b"") for each in batches for r in each)
        return is_clean and any(
            each.is_control_batch and not each.records_count for each in batches
        )

    kafka.until(has_an_empty_marker)
    topictrace("run", kafka.url(topic), *USUAL, "--until-end", "--out", out)

    assert written(out) == as_from_a_file(tmp_path, posts)


def test_messages_that_retention_removed_stop_the_run_until_they_are_skipped(kafka, tmp_path):
    topic = kafka.new_topic(1, config={"segment.ms": 1000})
    posts, out = stream(), tmp_path / "out"
    command = "run", kafka.url(topic), *USUAL, "--until-end", "--out", out
    kafka.produce(topic, posts[:120], timestamp=START + 120_000)
    topictrace(*command)
    kafka.produce(topic, posts[120:240], timestamp=START + 240_000)
    kafka.produce(topic, posts[240:])
    kafka.configure(topic, "retention.ms", 86_400_000)
    kafka.until(lambda: len(kafka.messages(topic)) == 480)

    assert "offsets 120 to 239" in topictrace(*command, well=False)
    topictrace(*command, "--skip-expired")

    assert causes(out) == ["expired"] and counts(out)["accepted"] == 600


@pytest.mark.parametrize("again", [60, 480], ids=["shorter", "longer"])
def test_a_topic_that_was_made_anew_is_read_from_its_start(kafka, tmp_path, again):
    posts, topic, out = stream()[: 240 + again], kafka.new_topic(1), tmp_path / "out"
    command = "run", kafka.url(topic), *USUAL, "--until-end", "--out", out
    kafka.produce(topic, posts[:240])
    topictrace(*command)
    kafka.delete(topic)
    kafka.create(topic, 1)
    kafka.produce(topic, posts[240:])

    assert "Topic made anew" in topictrace(*command)

    assert written(out) == as_from_a_file(tmp_path, posts)
    assert causes(out) == ["topic made anew"]


def test_one_of_two_topics_is_deleted_and_made_again_during_a_run(kafka, tmp_path):
    kept, doomed, out = kafka.new_topic(1), kafka.new_topic(2), tmp_path / "out"
    with Product("run", kafka.url(f"{kept},{doomed}"), *LIVE, "--out", out) as product:
        windows_close(product, kafka, doomed, out)
        kafka.delete(doomed)
        product.until(lambda: f"{doomed} has been deleted" in product.said())
        windows_close(product, kafka, kept, out)
        kafka.create(doomed, 1)
        windows_close(product, kafka, doomed, out)
        product.stop()

    assert causes(out) == ["topic made anew"]


def test_a_partition_that_is_added_is_read_from_its_start(kafka, tmp_path):
    posts, topic, out = stream(), kafka.new_topic(1), tmp_path / "out"
    kafka.produce(topic, posts[:240])
    with Product("run", kafka.url(topic), *USUAL, "--idle", "1h", "--out", out) as product:
        product.until(lambda: counts(out)["read"] == 240)
        kafka.admin.create_partitions([NewPartitions(topic, 2)])[topic].result(30)
        kafka.until(lambda: len(kafka.partitions(topic)) == 2)
        kafka.produce(topic, posts[240:], "zstd", partition=1)  # by a producer that knows of it
        product.until(lambda: counts(out)["read"] == 720)
    topictrace("run", kafka.url(topic), *USUAL, "--out", out, "--until-end")

    assert written(out) == as_from_a_file(tmp_path, posts)


def test_a_start_at_a_time(kafka, tmp_path):
    posts, topic, out = stream(), kafka.new_topic(2), tmp_path / "out"
    kafka.produce(topic, posts[:100], partition=0, timestamp=START + 100_000)
    kafka.produce(topic, posts[100:180], partition=1, timestamp=START + 180_000 - 1)
    kafka.produce(topic, posts[180:], partition=0)

    topictrace("run", kafka.url(topic), *USUAL, "--out", out, "--until-end",
               "--start", "2024-01-01T01:03+01:00")  # fmt: skip

    assert written(out) == as_from_a_file(tmp_path, posts[180:])
