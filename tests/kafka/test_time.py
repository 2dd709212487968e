"""Windows close on a live feed, whatever else goes on, and nothing is lost for it."""

import time
from itertools import count

import pytest

from benchmarks.kafka.product import Product, counts, lines, records, topictrace, written
from tests.flow.support import DAY, MINUTE, START, USUAL, as_from_a_file, post, stream
from topictrace_connectors.event_time import wall_clock
from topictrace_dataflow.ordering import MAX_AHEAD

QUICK = (*USUAL, "--idle", "1s", "--lateness", "2s")
LIVE = "--window", "1s", "--idle", "500ms", "--lateness", "500ms", "--no-summaries", "--no-report"
COMMIT, FIND_COORDINATOR, COORDINATOR_NOT_AVAILABLE = 8, 10, 15  # Kafka's API keys, and an error

_ids = count()


def windows_close(product, broker, topic, out, also=lambda: None):
    """Keep posting to partition 0 until three more windows have closed."""
    before = len(lines(out, "windows"))

    def post_and_look():
        broker.produce(topic, [post(next(_ids), wall_clock())], partition=0)
        also()
        time.sleep(0.05)
        return len(lines(out, "windows")) >= before + 3

    product.until(post_and_look)


def test_an_idle_partition_stalls_nothing_and_a_replay_agrees(broker, tmp_path):
    posts, topic, out = stream(), broker.new_topic(3), tmp_path / "out"
    command = "run", broker.url(topic), *broker.flags, *QUICK, "--out", out
    command += "--to", broker.url(topic)
    broker.produce(topic, posts[:230], partition=0)
    with Product(*command, "--snapshot-every", "1h") as product:
        product.until(lambda: len(lines(out, "windows")) == 4)  # the last, on a quiet feed
    # These would be in time, were it not for what the lost run decided and sent.
    broker.produce(topic, posts[230:300], partition=0)
    broker.produce(topic, [post("straggler", START + MINUTE), *posts[300:]], partition=1)

    topictrace(*command, "--until-end")

    assert [window["posts"] for window in records(out, "windows")][3:6] == [50, 71, 60]
    assert (counts(out)["accepted"], counts(out)["delayed"]) == (721, 11)
    sent = [message.value().decode() for message in broker.messages(f"{topic}.topics")]
    assert len(sent) > len(set(sent)) and set(sent) == set(lines(out, "topics"))


def test_a_record_from_the_future_arrives_when_it_is_first_read(mock_broker, tmp_path):
    topic, out = mock_broker.new_topic(1), tmp_path / "out"
    command = "run", mock_broker.url(topic), *mock_broker.flags, *LIVE, "--out", out
    mock_broker.produce(topic, [post(1, wall_clock() + DAY)], timestamp=2**62)
    mock_broker.produce(topic, [post(2, wall_clock() + DAY)], timestamp=wall_clock() // 1000)
    with Product(*command, "--snapshot-every", "1h") as product:
        product.until(lambda: sum(each["posts"] for each in records(out, "windows")) == 2)
    before = records(out, "windows")

    topictrace(*command, "--until-end")

    assert records(out, "windows")[: len(before)] == before
    assert wall_clock() - 10 * MINUTE < before[0]["start"] < wall_clock()


def test_a_pause_in_a_live_feed_does_not_close_its_window(broker, tmp_path):
    topic, out, now = broker.new_topic(2), tmp_path / "out", wall_clock()
    flags = "--window", "3650d", "--idle", "200ms", "--lateness", "200ms", "--out", out
    broker.produce(topic, [post(1, now - DAY), post(2, now)], partition=0)
    with Product("run", broker.url(topic), *broker.flags, *flags) as product:
        product.until(lambda: counts(out)["read"] == 2)
        time.sleep(1.5)
        broker.produce(topic, [post(3, now + 1)], partition=1)
        product.until(lambda: counts(out)["read"] == 3)
        product.stop()

    assert (counts(out)["accepted"], counts(out)["windows"]) == (3, 0)


def test_partitions_of_future_old_or_late_posts_stall_nothing(broker, tmp_path):
    topic, out = broker.new_topic(4), tmp_path / "out"

    def misdated():
        for partition, error in enumerate([365 * DAY, -60 * MINUTE, -3 * DAY], 1):
            broker.produce(topic, [post(next(_ids), wall_clock() + error)], partition=partition)

    with Product("run", broker.url(topic), *broker.flags, *LIVE, "--out", out) as product:
        windows_close(product, broker, topic, out)
        windows_close(product, broker, topic, out, misdated)
        product.stop()

    assert counts(out)["delayed"] and counts(out)["late"] and not counts(out)["rejected"]


def test_a_partition_without_a_leader_holds_up_windows_only_meanwhile(mock_broker, tmp_path):
    broker, topic, out = mock_broker, mock_broker.new_topic(2), tmp_path / "out"
    with Product("run", broker.url(topic), *broker.flags, *LIVE, "--out", out) as product:
        windows_close(product, broker, topic, out)
        broker.set_leader(topic, 1, -1)
        product.until(lambda: f"Waiting for {topic}, partition 1" in product.said())
        broker.set_leader(topic, 1, 1)
        windows_close(product, broker, topic, out)
        assert "can be read again" in product.stop()


@pytest.mark.parametrize("refused", [COMMIT, FIND_COORDINATOR])
def test_a_group_without_a_coordinator_stalls_nothing(mock_broker, tmp_path, refused):
    broker, topic, out = mock_broker, mock_broker.new_topic(2), tmp_path / "out"
    broker.refuse(refused, 10_000, COORDINATOR_NOT_AVAILABLE)
    flags = *LIVE, "--out", out, "--snapshot-every", "100ms"
    with Product("run", broker.url(topic), *broker.flags, *flags) as product:
        windows_close(product, broker, topic, out)
        broker.allow(refused)
        product.until(lambda: broker.committed(topic))


def test_a_partition_far_ahead_is_paused_until_the_other_speaks(broker, tmp_path):
    posts, topic, out = stream(12, 7000), broker.new_topic(2), tmp_path / "out"
    for first in range(0, len(posts), 2000):
        broker.produce(topic, posts[first : first + 2000], "zstd", partition=0)
    flags = "--window", "1m", "--idle", "1h", "--no-summaries", "--no-report", "--out", out
    with Product("run", broker.url(topic), *broker.flags, *flags) as product:
        product.until(lambda: counts(out)["read"])
        time.sleep(2)
        assert counts(out)["read"] < 1.2 * MAX_AHEAD < len(posts)  # its share, and those under way
        broker.produce(topic, [post(n, START + 13 * MINUTE) for n in range(30)], partition=1)
        product.until(lambda: counts(out)["accepted"] == len(posts) + 30)


def test_an_outage_is_not_idleness(mock_broker, tmp_path):
    posts, topic, out = stream(), mock_broker.new_topic(2), tmp_path / "out"
    flags = *USUAL, "--idle", "5s", "--lateness", "2s", "--out", out, "--to", mock_broker.url("out")
    mock_broker.produce(topic, posts[0:400:2], partition=0)
    with Product("run", mock_broker.url(topic), *mock_broker.flags, *flags) as product:
        product.until(lambda: counts(out)["read"] == 200)
        mock_broker.down()
        product.until(lambda: "does not answer" in product.said())
        time.sleep(2)
        mock_broker.up()
        product.until(lambda: "answers again" in product.said())
        mock_broker.produce(topic, posts[1::2], partition=1)
        mock_broker.produce(topic, posts[400::2], partition=0)
        product.until(lambda: len(lines(out, "summaries")) == 3)
        product.stop()

    assert written(out) == as_from_a_file(tmp_path, posts)


def test_old_posts_loaded_one_partition_at_a_time_into_a_waiting_run(broker, tmp_path):
    posts, topic, out = stream(), broker.new_topic(2), tmp_path / "out"
    flags = *USUAL, "--idle", "3s", "--lateness", "0", "--out", out
    with Product("run", broker.url(topic), *broker.flags, *flags) as product:
        product.until((out / "run.json").exists)
        time.sleep(3.5)  # so both partitions are idle
        broker.produce(topic, posts[::2], partition=0)
        time.sleep(0.3)
        broker.produce(topic, posts[1::2], partition=1)
        product.until(lambda: counts(out)["read"] == 720 and len(lines(out, "summaries")) == 3)

    assert written(out) == as_from_a_file(tmp_path, posts)


def test_a_topic_that_is_made_later_joins_at_the_watermark(broker, tmp_path):
    posts, early, out = stream(), broker.new_topic(1), tmp_path / "out"
    broker.produce(early, posts[:240])
    later = f"{early}-later"
    command = "run", broker.url(f"{early},{later}"), *broker.flags, *QUICK, "--out", out
    with Product(*command, "--idle", "3s", "--snapshot-every", "1h") as product:
        product.until(lambda: len(lines(out, "windows")) == 4)
        broker.create(later, 2)
        broker.produce(later, [post("too old", START - 2 * DAY), *posts[240:]], partition=1)
        product.until(lambda: len(lines(out, "summaries")) == 3)
    live = written(out)

    topictrace(*command, "--until-end")

    assert written(out) == live == as_from_a_file(tmp_path, posts)
    assert [each["origin"]["topic"] for each in records(out, "rejected")] == [later]
