"""A story's whole way to a person, with each program in a process of its own."""

import re
import shutil
import subprocess
import sys
import time
from contextlib import ExitStack

import pytest
import requests
import yaml

from benchmarks.kafka.product import records
from tests.flow.support import MINUTE, with_a_story
from tests.operations.support import DEPLOY, QUERIES, RULES, eventually, free_port, program

PATIENCE = 180  # seconds, enough for a first run to compile


@pytest.fixture
def start(tmp_path):
    with ExitStack() as stack:

        def start(*command):
            process = stack.enter_context(subprocess.Popen(map(str, command), cwd=tmp_path))
            stack.callback(process.kill)
            return process

        yield start


@pytest.fixture
def topictrace(start, broker):
    """Starts a run on a topic in which a ferry ran aground some minutes ago, and is still news."""

    def topictrace(*more, minutes_ago=4):
        if not broker.messages(topic):
            now = int(time.time()) * 1000
            broker.produce(topic, with_a_story(now - minutes_ago * MINUTE, until=now))
        run = [sys.executable, "-m", "topictrace", "run", broker.url(topic), *broker.flags]
        return start(*run, "--window", "1m", "--snapshot-every", "200ms", "--no-summaries", *more)

    topic = broker.new_topic(1)
    return topictrace


def answers(url):
    try:
        return requests.get(url, timeout=5).ok
    except requests.RequestException:
        return False


def start_alertmanager(start, folder, receiver):
    """With the routes of deploy/, and a receiver added as its comment says."""
    address = f"127.0.0.1:{free_port()}"
    config = yaml.safe_load((DEPLOY / "alertmanager.yml").read_text())
    config["route"]["group_wait"] = "0s"
    config["receivers"][0]["webhook_configs"] = [{"url": receiver.url}]
    (folder / "alertmanager.yml").write_text(yaml.dump(config))
    start(
        program("prometheus-alertmanager", "alertmanager"),
        *("--config.file=alertmanager.yml", "--storage.path=alertmanager"),
        *(f"--web.listen-address={address}", "--cluster.listen-address="),
    )
    eventually(lambda: answers(f"http://{address}/-/ready"))
    return address


def start_prometheus(start, folder, alertmanager, target):
    config = yaml.safe_load((DEPLOY / "prometheus/prometheus.yml").read_text())
    config["global"] = {"scrape_interval": "1s", "evaluation_interval": "1s"}
    config["alerting"]["alertmanagers"][0]["static_configs"] = [{"targets": [alertmanager]}]
    config["scrape_configs"][0]["static_configs"] = [{"targets": [target]}]
    (folder / "prometheus.yml").write_text(yaml.dump(config))
    shutil.copy(DEPLOY / "prometheus/rules.yml", folder)
    address = f"127.0.0.1:{free_port()}"
    start(
        program("prometheus"),
        *("--config.file=prometheus.yml", "--storage.tsdb.path=prometheus"),
        f"--web.listen-address={address}",
    )
    return address


def selectors_without_series(prometheus):
    queries = " ".join([*RULES.values(), *QUERIES]).replace("$job", "topictrace")
    queries = re.sub(r'type="(split|surge)"', 'type="emerge"', queries)  # the one that was raised
    selectors = set(re.findall(r"\b(?:topictrace_\w+|process_\w+|up)(?:\{.*?\})?", queries))
    selectors = {s for s in selectors if "_source_" not in s}  # a run on Kafka has no live source
    assert len(selectors) > 20
    api = f"http://{prometheus}/api/v1/query"
    return [s for s in selectors if not requests.get(api, {"query": s}).json()["data"]["result"]]


def paged(receiver):
    alerts = [alert for body in receiver.taken() for alert in body["alerts"]]
    return {alert["labels"]["alertname"]: alert for alert in alerts}


def test_an_emerge_goes_from_the_broker_through_prometheus_and_alertmanager(
    topictrace, start, receiver, tmp_path
):
    listen = f"127.0.0.1:{free_port()}"
    alertmanager = start_alertmanager(start, tmp_path, receiver)
    prometheus = start_prometheus(start, tmp_path, alertmanager, listen)
    run = topictrace("--listen", listen)

    eventually(lambda: "TopictraceStrongEmerge" in paged(receiver) or run.poll(), PATIENCE)
    assert paged(receiver)["TopictraceStrongEmerge"]["labels"]["alert_id"]
    assert all(answers(f"http://{listen}/{page}") for page in ("", "healthz", "readyz"))
    metrics = requests.get(f"http://{listen}/metrics").text
    assert 'topictrace_stage_seconds_total{stage="tag"}' in metrics
    assert 'topictrace_consumer_lag{partition="0"' in metrics
    assert "topictrace_close_to_emit_seconds_count 0.0" not in metrics
    eventually(lambda: not selectors_without_series(prometheus))
    run.terminate()
    assert run.wait(60) == 0


def test_an_alert_outlives_a_dead_receiver_and_a_kill(topictrace, start, receiver, tmp_path):
    receiver.answer = lambda body: (503, {})
    run = topictrace("--webhook", receiver.url, "--out", "out")
    eventually(lambda: receiver.requests or run.poll(), PATIENCE)
    eventually(lambda: len(records(tmp_path / "out", "windows")) >= 73)  # it goes on meanwhile
    run.kill()
    run.wait()

    (owed,) = {request.body["id"] for request in receiver.requests}
    receiver.answer_first()
    alertmanager = start_alertmanager(start, tmp_path, receiver)
    run = topictrace("--alertmanager", f"http://{alertmanager}", "--out", "out", "--until-end")
    assert run.wait(PATIENCE) == 0
    story = eventually(lambda: paged(receiver))["TopictraceStory"]
    assert story["labels"]["alert_id"] == owed
    assert "Gannet" in story["annotations"]["description"]


def test_a_story_that_began_during_downtime_and_goes_on_pages_once(topictrace, receiver, tmp_path):
    for _ in range(2):
        run = topictrace("--webhook", receiver.url, "--out", "out", "--until-end", minutes_ago=75)
        assert run.wait(PATIENCE) == 0

    (alert,) = receiver.taken()
    assert alert == records(tmp_path / "out", "alerts")[0]
    assert "Gannet" in alert["examples"][0]["text"]
