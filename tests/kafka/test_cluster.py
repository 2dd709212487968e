"""Three brokers of Apache Kafka, which fail and restart under a run."""

from contextlib import closing

import pytest

from benchmarks.apache_kafka import ApacheKafka
from benchmarks.kafka.product import Product, counts, records, topictrace, written
from tests.flow.support import USUAL, as_from_a_file, stream

_BY_RACK = "org.apache.kafka.common.replica.RackAwareReplicaSelector"


@pytest.fixture(scope="module")
def cluster(needs_java):
    settings = {"replica.selector.class": _BY_RACK, "unclean.leader.election.interval.ms": 500}
    with closing(ApacheKafka(3, settings)) as cluster:
        yield cluster


def rejoin(cluster, node, topic):
    cluster.start(node)
    partitions = lambda: cluster.partitions(topic).values()  # noqa: E731
    cluster.until(lambda: all(node in p.isrs or node not in p.replicas for p in partitions()))


def test_a_killed_leader_and_a_rolling_restart_lose_nothing(cluster, tmp_path):
    posts, topic, out = stream(20), cluster.new_topic(3), tmp_path / "out"
    command = "run", cluster.url(topic), *USUAL, "--out", out, "--to", cluster.url(topic)
    command += "--idle", "1h", "--snapshot-every", "1s", "--kafka", "client_rack=rack-2"
    leader = cluster.partitions(topic)[0].leader

    def send(part):
        cluster.spread(topic, posts[240 * part : 240 * (part + 1)], 3)
        product.until(lambda: counts(out)["read"] == 240 * (part + 1))

    with Product(*command) as product:
        send(0)
        for part, node in enumerate([leader, 1, 2, 3], 1):
            cluster.stop(node, kill=part == 1)
            send(part)
            rejoin(cluster, node, topic)
        product.until(lambda: cluster.committed(topic) == len(posts))
        product.stop()
    topictrace(*command, "--until-end")

    expected = as_from_a_file(tmp_path, posts)
    assert written(out) == expected and not records(out, "rejected")
    sent = {each.value().decode() for each in cluster.messages(f"{topic}.topics")}
    assert sent == set(expected["topics"])


def test_a_log_that_was_truncated_while_the_run_was_stopped(cluster, tmp_path):
    unclean = {"unclean.leader.election.enable": "true"}
    topic = cluster.new_topic(1, replica_assignment=[[1, 2]], config=unclean)
    posts, out = stream(), tmp_path / "out"
    command = "run", cluster.url(topic), *USUAL, "--out", out, "--until-end"
    cluster.produce(topic, posts[:120])
    cluster.stop(2)
    cluster.produce(topic, posts[120:240])  # which only broker 1 has
    topictrace(*command)
    cluster.stop(1)
    cluster.start(2)
    cluster.until(lambda: cluster.partitions(topic)[0].leader == 2)
    cluster.produce(topic, posts[240:], "zstd")

    said = topictrace(*command)

    rejoin(cluster, 1, topic)
    assert "cut back from offset 240, and is read again from 120" in said
    assert written(out) == as_from_a_file(tmp_path, posts)
