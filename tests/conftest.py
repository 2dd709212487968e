"""The brokers that tests talk to."""

import os
import re
import shutil
import subprocess
from contextlib import closing
from functools import cache

import pytest


def docker_runs():
    probe = ["docker", "info"]
    return shutil.which("docker") and not subprocess.run(probe, capture_output=True).returncode


@cache
def kafka_runs():
    """Whether there is a Java for Apache Kafka 4, and Maven to fetch it. CI must have both."""
    if os.environ.get("CI") == "true":
        return True
    if not (shutil.which("java") and shutil.which("mvn")):
        return False
    said = subprocess.run(["java", "-version"], capture_output=True, text=True).stderr
    return bool(found := re.search(r'version "(\d+)', said)) and int(found[1]) >= 17


@pytest.fixture(scope="session")
def needs_java():
    if not kafka_runs():
        pytest.skip("Apache Kafka needs Java 17 and Maven")


@pytest.fixture(scope="session")
def apache_kafka(needs_java, tmp_path_factory):
    from tests.kafka.secured import SecuredKafka

    with closing(SecuredKafka(tmp_path_factory.mktemp("certificates"))) as kafka:
        yield kafka


@pytest.fixture(scope="session")
def broker(request):
    """The one at TEST_KAFKA_BROKER (HOST:PORT), else Apache Kafka, else the mock."""
    from benchmarks.broker import Broker, MockBroker

    if address := os.environ.get("TEST_KAFKA_BROKER"):
        yield Broker(address)
    elif kafka_runs():
        yield request.getfixturevalue("apache_kafka")
    elif docker_runs():
        from testcontainers.kafka import KafkaContainer

        with KafkaContainer().with_kraft() as container:
            yield Broker(container.get_bootstrap_server())
    else:
        with closing(MockBroker()) as mock:
            yield mock


@pytest.fixture
def mock_broker():
    """A broker of the test's own, which it may take down or make refuse requests."""
    from benchmarks.broker import MockBroker

    with closing(MockBroker()) as mock:
        yield mock
