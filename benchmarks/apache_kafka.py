"""Apache Kafka on loopback, run from the jars that Maven fetches. It needs Java 17 or later.

python -m benchmarks.apache_kafka [VERSION]     # fetches them, and prints where they are
"""

import os
import socket
import subprocess
import sys
import time
from base64 import urlsafe_b64encode
from collections.abc import Iterable, Mapping, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from confluent_kafka import KafkaException

from benchmarks.broker import Broker

VERSION = os.environ.get("TEST_KAFKA_VERSION", "4.4.0")

_POM = """<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>topictrace</groupId><artifactId>broker</artifactId><version>0</version>
  <dependencies>
    <dependency>
      <groupId>org.apache.kafka</groupId><artifactId>kafka_2.13</artifactId><version>{}</version>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId><artifactId>slf4j-simple</artifactId><version>1.7.36</version>
    </dependency>
  </dependencies>
</project>"""
_JAVA = "java", "-Xmx400m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1"
_QUIET = "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn"
_CONTROLLER = 9  # the id of one that is not also a broker
_SMALL = {
    "num.partitions": 4,
    "offsets.topic.num.partitions": 1,
    "transaction.state.log.num.partitions": 1,
    "transaction.state.log.min.isr": 1,
    "group.initial.rebalance.delay.ms": 0,
    "log.cleaner.dedupe.buffer.size": 2**22,
    "log.cleaner.backoff.ms": 200,
    "log.retention.ms": -1,  # records may carry old timestamps
    "log.retention.check.interval.ms": 500,
    "log.initial.task.delay.ms": 500,
    "broker.heartbeat.interval.ms": 500,
    "broker.session.timeout.ms": 6000,
}


def jars(version: str = VERSION) -> Path:
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "topictrace")
    if not (folder := cache / f"kafka-{version}").exists():
        cache.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=cache) as scratch:
            Path(scratch, "pom.xml").write_text(_POM.format(version))
            command = "mvn", "-q", "-B", "dependency:copy-dependencies", "-DoutputDirectory=jars"
            subprocess.run(command, cwd=scratch, check=True)
            Path(scratch, "jars").rename(folder)
    return folder


def free_addresses(count: int) -> list[str]:
    with ExitStack() as stack:
        servers = [
            stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)
        ]
        return [f"127.0.0.1:{server.getsockname()[1]}" for server in servers]


class ApacheKafka(Broker):
    """One broker that is its own controller, or several, numbered from 1, and a controller.

    A lone broker also listens for each of `protocols`, at the address in `listeners`.
    """

    def __init__(
        self,
        brokers: int = 1,
        settings: Mapping[str, Any] | None = None,
        protocols: Sequence[str] = (),
    ) -> None:
        self._class_path = f"{jars()}/*"
        self._scratch = TemporaryDirectory(prefix="kafka-")
        self._processes: dict[int, subprocess.Popen[bytes]] = {}
        voter, *addresses = free_addresses(1 + brokers + len(protocols))
        self.listeners = dict(zip(protocols, addresses[brokers:], strict=True))
        super().__init__(",".join(addresses[:brokers]))
        nodes = {n: {"PLAINTEXT": addresses[n - 1]} | self.listeners for n in range(1, brokers + 1)}
        controller = 1 if brokers == 1 else _CONTROLLER
        nodes.setdefault(controller, {})["CONTROLLER"] = voter
        kinds = "PLAINTEXT", *protocols
        shared = _SMALL | {
            "controller.quorum.voters": f"{controller}@{voter}",
            "controller.listener.names": "CONTROLLER",
            "listener.security.protocol.map": ",".join(
                ["CONTROLLER:PLAINTEXT", *(f"{kind}:{kind}" for kind in kinds)]
            ),
            "default.replication.factor": brokers,
            "offsets.topic.replication.factor": brokers,
            "transaction.state.log.replication.factor": brokers,
        }
        cluster_id = urlsafe_b64encode(b"k" + os.urandom(15)).decode().rstrip("=")
        try:
            for node, listeners in nodes.items():
                self._format(node, listeners, shared | dict(settings or {}), cluster_id)
                self._launch(node)
            self._await(range(1, brokers + 1))
        except BaseException:
            self.close()
            raise

    def start(self, node: int) -> None:
        self._launch(node)
        self._await([node])

    def stop(self, node: int, *, kill: bool = False) -> None:
        process = self._processes.pop(node)
        process.kill() if kill else process.terminate()
        process.wait()

    def close(self) -> None:
        super().close()
        for node in list(self._processes):
            self.stop(node, kill=True)
        self._scratch.cleanup()

    def path(self, node: int, suffix: str) -> Path:
        return Path(self._scratch.name, f"{node}.{suffix}")

    def _format(self, node: int, listeners: dict[str, str], shared: dict, cluster_id: str) -> None:
        roles = {"broker": "PLAINTEXT", "controller": "CONTROLLER"}
        settings = shared | {
            "node.id": node,
            "broker.rack": f"rack-{node}",
            "process.roles": ",".join(role for role, name in roles.items() if name in listeners),
            "listeners": ",".join(f"{name}://{address}" for name, address in listeners.items()),
            "log.dirs": self.path(node, "data"),
        }
        path = self.path(node, "properties")
        path.write_text("".join(f"{name}={value}\n" for name, value in settings.items()))
        tool = *_JAVA, _QUIET, "-cp", self._class_path, "kafka.tools.StorageTool"
        command = *tool, "format", f"--cluster-id={cluster_id}", "--config", path
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)

    def _launch(self, node: int) -> None:
        properties = self.path(node, "properties")
        command = *_JAVA, _QUIET, "-cp", self._class_path, "kafka.Kafka", properties
        with self.path(node, "log").open("ab") as log:
            self._processes[node] = subprocess.Popen(command, stdout=log, stderr=log)

    def _await(self, nodes: Iterable[int]) -> None:
        deadline = time.monotonic() + 180
        for node in nodes:
            own = Broker(self.address.split(",")[node - 1])
            while True:
                with suppress(KafkaException):
                    if node in own.admin.list_topics(timeout=1).brokers:
                        break
                for each, process in self._processes.items():
                    if process.poll() is not None or time.monotonic() > deadline:
                        said = self.path(each, "log").read_text()[-3000:]
                        raise OSError(f"Kafka's node {each} did not start: {said}")
                time.sleep(0.1)


if __name__ == "__main__":
    print(jars(*sys.argv[1:]))
