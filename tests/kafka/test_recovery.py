"""Whatever stops a run, the next one gives the records of an unbroken run."""

import json
import pickle
import random
import socket
import sqlite3
import time
from contextlib import closing

import pytest

from benchmarks.kafka.product import Product, counts, lines, records, topictrace, written
from tests.flow.support import USUAL, as_from_a_file, stream
from topictrace_connectors.state import seal
from topictrace_core.packing import pack

PRODUCE = 0  # an API key
NOT_ENOUGH_REPLICAS, NOT_AUTHORIZED = 19, 29  # Kafka's error codes: the first is worth a retry


@pytest.fixture
def scene(mock_broker, tmp_path):
    class Scene:
        broker, posts, out = mock_broker, stream(24), tmp_path / "out"
        command = ("run", broker.url("posts"), *broker.flags, *USUAL, "--out", out,
                   "--to", broker.url("traced"))  # fmt: skip
        command += "--idle", "1h", "--snapshot-every", "100ms"

        def send(self, first, last):
            for partition in range(2):
                own = self.posts[first + partition : last : 2]
                self.broker.produce("posts", own, partition=partition)

        def finish_and_compare(self, *flags):
            topictrace(*self.command, "--until-end", *flags)
            expected = as_from_a_file(tmp_path, self.posts)
            assert written(self.out) == expected
            assert counts(self.out)["read"] == len(self.posts)
            for kind in ("topics", "events", "alerts", "summaries"):
                sent = {each.value().decode() for each in self.broker.messages(f"traced.{kind}")}
                assert sent == set(expected[kind])

    mock_broker.create("posts", 2)
    return Scene()


def test_kills_at_random_moments(scene):
    pick = random.Random(0)
    for first in range(0, 1440, 360):
        scene.send(first, first + 200)
        with Product(*scene.command) as product:
            product.until(lambda due=first // 60 + 1: len(lines(scene.out, "windows")) >= due)
            scene.send(first + 200, first + 360)
            time.sleep(pick.uniform(0, 0.25))

    scene.finish_and_compare()


def test_sigterm_leaves_no_half_window_and_the_number_of_processes_may_change(scene):
    scene.send(0, 500)
    with Product(*scene.command, "--processes", 3) as product:
        product.until(lambda: counts(scene.out)["read"] == 500)
        product.stop()

    assert {window["posts"] for window in records(scene.out, "windows")} == {60}
    assert scene.broker.committed("posts") == 500
    scene.send(500, 1440)
    scene.finish_and_compare("--processes", 2)


def test_two_machines_with_one_killed(scene, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as a, socket.create_server(("127.0.0.1", 0)) as b:
        peers = ",".join(f"127.0.0.1:{server.getsockname()[1]}" for server in (a, b))
    command = *scene.command, "--peers", peers, "--process-id"
    scene.send(0, 500)
    with Product(*command, 0) as first, Product(*command, 1) as second:
        first.until(lambda: scene.broker.committed("posts") == 500)
        scene.send(500, 900)
        second.process.kill()
        assert "Another of the run's processes failed" in first.ends(well=False)
    with Product(*command, 0) as first, Product(*command, 1) as second:
        first.until(lambda: scene.broker.committed("posts") == 900)
        second.stop()  # which stops the other too
        first.ends()
    with Product(*command, 0) as first, Product(*command, 1, "--window", "2m") as second:
        assert "settings differ" in second.ends(well=False)
        first.ends(well=False)

    scene.send(900, 1440)
    scene.finish_and_compare()


@pytest.mark.parametrize("processes", [1, 2])
def test_a_refused_write_stops_the_run_and_loses_nothing(scene, processes):
    scene.send(0, 1440)
    scene.broker.refuse(PRODUCE, 1000, NOT_AUTHORIZED)

    said = topictrace(
        *scene.command, "--snapshot-every", "10s", "--processes", processes, well=False
    )

    assert "Cannot write to the topic traced." in said and "Authorization" in said
    scene.broker.allow(PRODUCE)
    scene.finish_and_compare()


def test_the_broker_goes_down_and_comes_back_while_records_are_written(scene):
    scene.send(0, 1440)
    scene.broker.refuse(PRODUCE, 10_000, NOT_ENOUGH_REPLICAS)
    with Product(*scene.command) as product:
        product.until((scene.out / "run.json").exists)
        time.sleep(1)  # it is now retrying its first write
        scene.broker.down()
        scene.broker.allow(PRODUCE)
        time.sleep(0.5)
        assert not lines(scene.out, "windows")
        scene.broker.up()
        product.until(lambda: scene.broker.committed("posts") == 1440)
        product.stop()

    scene.finish_and_compare()


def test_a_broker_that_is_down_at_the_start_is_an_error(scene):
    scene.broker.down()

    said = topictrace(*scene.command, "--kafka", "bootstrap_timeout_ms=500", well=False)

    assert f"Cannot connect to Kafka at {scene.broker.address}" in said


def test_state_without_its_journal_is_refused(scene):
    scene.send(0, 120)
    topictrace(*scene.command, "--until-end")
    (scene.out / "state" / "journal.db").unlink()

    assert "journal.db: it is missing" in topictrace(*scene.command, well=False)


def test_expired_offsets_stop_the_run_until_it_is_told_to_skip_them(scene):
    scene.send(0, 240)
    topictrace(*scene.command, "--until-end")
    for _ in range(12):  # the mock keeps 5 MiB of a partition
        scene.broker.produce("posts", [b" " * 900_000], partition=0)
    scene.send(240, 1440)

    assert "--skip-expired" in topictrace(*scene.command, "--until-end", well=False)
    topictrace(*scene.command, "--until-end", "--skip-expired")

    (gap,) = (each for each in records(scene.out, "rejected") if "expired" in each["reason"])
    assert gap["origin"] == {"topic": "posts", "partition": 0, "offset": 120}
    assert counts(scene.out)["accepted"] == 1440


def test_a_state_of_format_1_goes_on(scene):
    scene.send(0, 720)
    with Product(*scene.command) as product:
        product.until(lambda: scene.broker.committed("posts") == 720)
        product.stop()
    state = scene.out / "state"
    manifest = json.loads((state / "state.json").read_text())
    manifest["made_with"]["method"] |= {"horizon": 7, "retired": 1}
    (state / "state.json").write_text(json.dumps(manifest | {"format": 1}))
    with closing(sqlite3.connect(state / "part-0.sqlite3")) as database, database:
        offsets = pickle.dumps(seal(pack({"posts/0": 360, "posts/1": 360})))
        change = "UPDATE snaps SET ser_change = ? WHERE state_key = 'feed'"
        assert database.execute(change, [offsets]).rowcount
    with closing(sqlite3.connect(state / "journal.db")) as database, database:
        database.execute("DELETE FROM entries WHERE kind = 'topic'")
        database.execute("INSERT INTO entries VALUES ('posts/0', 400, 'horizon', 0)")
    scene.send(720, 1440)

    scene.finish_and_compare()

    assert json.loads((state / "state.json").read_text())["format"] == 2
