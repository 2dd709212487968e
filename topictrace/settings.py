"""Everything that a run is told. Each layer's own settings are one table of it."""

import re
import socket
from datetime import timedelta
from pathlib import Path
from typing import Annotated, Any

import msgspec
from msgspec import Meta, field

from topictrace_connectors.event_time import LATENESS, MAX_DELAY
from topictrace_connectors.formats import InputOptions
from topictrace_connectors.kafka import KafkaAddress, KafkaOptions
from topictrace_connectors.live import addresses
from topictrace_connectors.notify.options import NotifyOptions
from topictrace_connectors.options import Duration, Secret, format_duration, split_address
from topictrace_core.settings import PRESETS, AlertRules, Method, Preset, Settings
from topictrace_core.summaries import SummarySettings

Count = Annotated[int, Meta(ge=1)]

_OF_THE_PRESET = Method()


class RunSettings(Settings, frozen=True, kw_only=True):
    sources: tuple[str, ...] = ()  # files, "-", kafka://HOST:PORT/TOPIC or live sources
    window: Duration | None = None  # None: one that suits the files, or 5m on a stream
    calendar: bool = True  # windows of days, weeks or months follow `input.timezone`
    preset: Preset = "default"
    tagger: str = "builtin"
    summarize: bool = True

    out: str | None = None
    overwrite: bool = False
    assignments: bool = False
    report: bool = True
    rotate_mb: Count | None = None
    keep_files: Count | None = None

    to: str | None = None
    state: str | None = None
    live: bool = False  # trace standard input as it comes
    until_end: bool = False
    lateness: Duration = LATENESS
    max_delay: Duration = MAX_DELAY
    snapshot_every: Duration = 10_000
    backlog: Duration | None = None  # how far back a new live run starts. None: to suit its sources
    poll_every: Duration = 300_000  # for RSS and Atom
    mastodon_token: tuple[Secret, ...] = ()  # one for each server, in the order of `sources`
    listen: str | None = None
    public_url: str | None = None  # the live page's address for its readers, in alerts' links
    allow_hosts: tuple[str, ...] = ()  # names by which the live page may be opened

    processes: Annotated[int, Meta(ge=1, le=16)] = 1
    process_id: Annotated[int, Meta(ge=0)] | None = None
    peers: tuple[str, ...] = ()  # every process's HOST:PORT, in the order of their ids
    max_groups: Count = 100

    method: Method = _OF_THE_PRESET
    alerts: AlertRules = field(default_factory=AlertRules)
    summaries: SummarySettings = field(default_factory=SummarySettings)
    input: InputOptions = field(default_factory=InputOptions)
    kafka: KafkaOptions = field(default_factory=KafkaOptions)
    notify: NotifyOptions = field(default_factory=NotifyOptions)

    def __post_init__(self) -> None:
        if self.method is _OF_THE_PRESET:
            msgspec.structs.force_setattr(self, "method", PRESETS[self.preset])
        if self.window is not None and self.window < 1000:
            raise ValueError("a window must be at least 1s")
        if not self.snapshot_every:
            raise ValueError("the time between snapshots must be more than zero")
        if self.poll_every < 1000:
            raise ValueError("the time between polls must be at least 1s")
        self._check_addresses()
        if self.live and self.sources not in ((), ("-",)):
            raise ValueError("--live is for standard input: give - as the only source")
        if self.keep_files and not self.rotate_mb:
            raise ValueError("--keep-files needs --rotate-mb")
        if self.state and self.out and Path(self.state).resolve() == Path(self.out).resolve():
            raise ValueError(f"--state needs a folder of its own, such as {self.out}/state")
        if self.rotate_mb and not self.out:
            raise ValueError("--rotate-mb needs --out")
        if (self.process_id is None) != (not self.peers):
            raise ValueError("--process-id and --peers go together")
        if self.process_id is not None and self.process_id >= len(self.peers):
            raise ValueError(f"--process-id must be from 0 to {len(self.peers) - 1}, one a peer")
        if self.peers and self.processes > 1:
            raise ValueError("--processes is for one machine and --peers for several: give one")

    def _check_addresses(self) -> None:
        others = [source for source in self.sources if not addresses.kind_of(source)]
        for source in filter(addresses.kind_of, self.sources):
            addresses.check(source)
        if self.to and not self.to.startswith("kafka://"):
            raise ValueError("--to takes kafka://HOST:PORT/PREFIX; for a folder use --out")
        for address in (*others, self.to or ""):
            if "://" in address and ("@" in address or "?" in address):
                raise ValueError("an address cannot hold credentials: pass them with --kafka")
            if "://" in address and not address.startswith("kafka://"):
                known = "kafka://, mastodon://, ws(s):// and http(s)://"
                raise ValueError(f"{address.partition('://')[0]}:// is not known, only {known}")
        if self.from_live_sources and others:
            raise ValueError("live sources cannot be mixed with files or Kafka")
        if self.from_kafka and not all(source.startswith("kafka://") for source in self.sources):
            raise ValueError("a run reads either Kafka or files, not both")
        if self.from_kafka:
            KafkaAddress.parse(*self.sources)
        if self.to:
            KafkaAddress.parse(self.to)
        for address in filter(None, (self.listen, *self.peers)):
            split_address(address)
        if self.public_url and not re.fullmatch(
            r"https?://[^\s/@?#<>|][^\s@?#<>|]*", self.public_url
        ):
            raise ValueError("--public-url takes http(s)://HOST[:PORT][/PATH], and no credentials")

    @property
    def page_url(self) -> str | None:
        """Where an alert's reader finds the live page."""
        if self.public_url or not self.listen:
            return self.public_url
        host, port = split_address(self.listen)
        if host in ("0.0.0.0", "::"):  # every interface, which no browser can ask for
            host = socket.gethostname()
        return f"http://{f'[{host}]' if ':' in host else host}:{port}/"

    @property
    def from_kafka(self) -> bool:
        return any(source.startswith("kafka://") for source in self.sources)

    @property
    def from_live_sources(self) -> bool:
        return any(map(addresses.kind_of, self.sources))

    @property
    def is_service(self) -> bool:
        """Whether it reads from servers, where it can go on after a restart."""
        return self.from_kafka or self.from_live_sources

    @property
    def is_stream(self) -> bool:
        return self.live or self.is_service

    @property
    def state_folder(self) -> Path | None:
        """A service keeps state whether or not it is told where."""
        if self.state:
            return Path(self.state)
        return Path(self.out or ".", "state") if self.is_service else None

    def describe(self) -> dict[str, Any]:
        """The settings as a TOML file would give them, with secrets masked."""
        return _describe(self) | {"sources": tuple(map(addresses.masked, self.sources))}


def _describe(settings: Settings) -> dict[str, Any]:
    described = {}
    for setting in msgspec.structs.fields(settings):
        value = getattr(settings, setting.name)
        if isinstance(value, Settings):
            value = _describe(value)
        elif isinstance(value, timedelta):
            value = format_duration(value // timedelta(milliseconds=1))
        elif value is not None and is_duration(setting.type):
            value = format_duration(value)
        described[setting.name] = msgspec.to_builtins(value, enc_hook=repr)
    return described


def is_duration(annotation: Any) -> bool:
    return bool(annotation in (Duration, Duration | None))
