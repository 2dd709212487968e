"""Where Kafka is, and how to read it."""

import re
from datetime import UTC, datetime

from msgspec import Struct, field

from topictrace_connectors.options import Duration, Secret, is_web_address
from topictrace_core.errors import TopictraceError
from topictrace_core.settings import Settings

_ADDRESS = re.compile(r"kafka://([^/]+)/((?:[\w.-]{1,230},)*[\w.-]{1,230})/?", re.ASCII)
_BROKER = re.compile(r"(?:[\w.-]+|\[[\da-fA-F:.]+\])(?::\d{1,5})?")


class KafkaOptions(Settings, frozen=True, kw_only=True):
    client: dict[str, Secret] = field(default_factory=dict)  # kafka-python's own settings
    start: str = "earliest"  # or "latest", or a time: where a run with no state begins
    group: str = "topictrace"  # offsets are committed to it for lag tools, and never read back
    idle: Duration = 10_000  # for which a partition with nothing to read is waited for
    skip_expired: bool = False  # go on past offsets that the broker no longer has
    schema_registry: Secret | None = None  # its address, with any user and password

    def __post_init__(self) -> None:
        if self.start not in ("earliest", "latest"):
            self.start_time()
        if self.schema_registry and not is_web_address(self.schema_registry.reveal()):
            raise ValueError("--schema-registry is not of the form http(s)://HOST[:PORT]")

    def start_time(self) -> int:
        try:
            moment = datetime.fromisoformat(self.start)
        except ValueError:
            raise ValueError(
                "--start takes earliest, latest or a time like 2024-01-01T00:00:00Z"
            ) from None
        return max(0, round(moment.replace(tzinfo=moment.tzinfo or UTC).timestamp() * 1000))


class KafkaAddress(Struct, frozen=True):
    brokers: tuple[str, ...]
    topics: tuple[str, ...]

    @staticmethod
    def parse(*urls: str) -> "KafkaAddress":
        """
        >>> KafkaAddress.parse("kafka://a:9092,b:9092/tweets,toots")
        KafkaAddress(brokers=('a:9092', 'b:9092'), topics=('toots', 'tweets'))
        """
        clusters, topics = set(), set[str]()
        for url in urls:
            match = _ADDRESS.fullmatch(url)
            if not match or not all(map(_BROKER.fullmatch, match[1].split(","))):
                raise TopictraceError(f"{url} is not of the form kafka://HOST:PORT/TOPIC.")
            clusters.add(tuple(sorted(match[1].split(","))))
            topics.update(match[2].split(","))
        if len(clusters) > 1:
            raise TopictraceError("A run reads one Kafka cluster: give each topic the same hosts.")
        return KafkaAddress(clusters.pop(), tuple(sorted(topics)))

    @property
    def topic(self) -> str:
        """The name in an address that is written to."""
        if len(self.topics) > 1:
            raise TopictraceError(f"--to takes one name, not {', '.join(self.topics)}.")
        return self.topics[0]

    def __str__(self) -> str:
        return "Kafka at " + ",".join(self.brokers)
