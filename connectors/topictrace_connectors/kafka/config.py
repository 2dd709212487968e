"""The user's --kafka options, checked, as kafka-python's settings."""

import os
from difflib import get_close_matches
from importlib.util import find_spec
from typing import Any

from kafka import KafkaConsumer, KafkaProducer

from topictrace_connectors.kafka import oauth
from topictrace_connectors.kafka.options import KafkaAddress, KafkaOptions
from topictrace_core.errors import TopictraceError

_COMMON: dict[str, Any] = {
    "client_id": "topictrace",
    "metrics_enabled": False,
    "bootstrap_timeout_ms": 10_000,
    "reconnect_backoff_max_ms": 2000,
}
_CONSUMER = {
    "allow_auto_create_topics": False,
    "isolation_level": "read_committed",
    "metadata_max_age_ms": 2000,  # how soon a new broker is noticed
    # A broker answers one connection in order, so other requests may wait this long.
    "fetch_max_wait_ms": 50,
}
_PRODUCER = {
    "delivery_timeout_ms": 600_000,  # an outage longer than this stops the run
    "max_block_ms": 15_000,
    "batch_size": 262_144,
    "linger_ms": 100,  # the writer flushes
}

# What must be as we set it, and why.
_FIXED = {
    "bootstrap_servers": "give the brokers in the kafka:// address",
    "auto_offset_reset": "use --start and --skip-expired",
    "enable_auto_commit": "offsets are committed after each snapshot",
    "acks": "every write is confirmed by all replicas",
    "transactional_id": "delivery is at least once",
}
_OBJECTS = "serializer", "_context", "_provider"  # endings of settings that text cannot give
_OAUTH = tuple(oauth.PREFIX + name for name in oauth.SETTINGS)
_KNOWN = dict.fromkeys(_OAUTH) | {
    name: default
    for name, default in (KafkaConsumer.DEFAULT_CONFIG | KafkaProducer.DEFAULT_CONFIG).items()
    if isinstance(default, int | float | str | None) and not name.endswith(_OBJECTS)
}
_PROTOCOLS = "PLAINTEXT", "SSL", "SASL_PLAINTEXT", "SASL_SSL"
_PASSWORD = "sasl_plain_username", "sasl_plain_password"
_MECHANISMS: dict[str, tuple[str, ...]] = {  # with the credentials that each takes
    "PLAIN": _PASSWORD,
    "SCRAM-SHA-256": _PASSWORD,
    "SCRAM-SHA-512": _PASSWORD,
    "OAUTHBEARER": _OAUTH,
    "AWS_MSK_IAM": (),
}
_NUMBERS = ("receive_buffer_bytes", "send_buffer_bytes")  # which have None as their default
_UPPER_CASE = ("security_protocol", "sasl_mechanism")


def config_for(client: Any, address: KafkaAddress, options: KafkaOptions) -> dict[str, Any]:
    """The settings for `KafkaProducer`, or all of `KafkaConsumer`'s with their defaults."""
    given = {}
    for written, secret in options.client.items():
        name = written.replace(".", "_").replace("-", "_")
        given[name] = _typed(name, secret.reveal())
    _check_security(given)
    if given.get("sasl_mechanism") == "OAUTHBEARER":
        own = {name.removeprefix(oauth.PREFIX): given[name] for name in given.keys() & _OAUTH}
        given["sasl_oauth_token_provider"] = oauth.Tokens(own)
    config = _COMMON | {"bootstrap_servers": list(address.brokers)}
    config |= _PRODUCER if client is KafkaProducer else client.DEFAULT_CONFIG | config | _CONSUMER
    return config | {name: given[name] for name in given.keys() & client.DEFAULT_CONFIG.keys()}


def _check_security(config: dict[str, Any]) -> None:
    """The client takes any protocol that it does not know for plain text."""
    protocol = config.get("security_protocol", "PLAINTEXT")
    if protocol not in _PROTOCOLS:
        raise TopictraceError(f"--kafka security_protocol takes {', '.join(_PROTOCOLS)}.")
    for name, value in config.items():
        family = name.partition("_")[0].upper()
        if family in ("SSL", "SASL") and family not in protocol:
            raise TopictraceError(f"--kafka {name} needs a security_protocol with {family}.")
        if name.endswith("file") and not os.access(value, os.R_OK):
            raise TopictraceError(f"--kafka {name} does not name a file that can be read.")
    if "SASL" in protocol:
        _check_mechanism(protocol, config)


def _check_mechanism(protocol: str, config: dict[str, Any]) -> None:
    mechanism = config.get("sasl_mechanism")
    if mechanism not in _MECHANISMS:
        raise TopictraceError(f"{protocol} needs --kafka sasl_mechanism: {', '.join(_MECHANISMS)}.")
    if unused := sorted(config.keys() & {*_PASSWORD, *_OAUTH} - {*_MECHANISMS[mechanism]}):
        raise TopictraceError(f"--kafka {unused[0]} is not used by {mechanism}.")
    if _MECHANISMS[mechanism] == _PASSWORD and not config.keys() >= {*_PASSWORD}:
        raise TopictraceError(f"{mechanism} needs --kafka {' and '.join(_PASSWORD)}.")
    if mechanism == "AWS_MSK_IAM":
        _check_aws(protocol)


def _check_aws(protocol: str) -> None:
    """The client would meet each of these only as it connects, and would not say which."""
    if protocol != "SASL_SSL":
        raise TopictraceError("AWS_MSK_IAM needs --kafka security_protocol=SASL_SSL.")
    if not find_spec("botocore"):
        raise TopictraceError("AWS_MSK_IAM needs botocore: install topictrace's extra, aws.")
    from botocore.exceptions import BotoCoreError
    from botocore.session import Session

    try:
        session = Session()
        if not session.get_config_variable("region"):
            raise TopictraceError("AWS_MSK_IAM needs a region: set AWS_DEFAULT_REGION.")
        if not session.get_credentials():
            raise TopictraceError("AWS_MSK_IAM finds no AWS credentials.")
    except BotoCoreError as error:
        raise TopictraceError(f"AWS_MSK_IAM cannot get its credentials: {error}.") from None


def _typed(name: str, text: str) -> Any:
    """Errors never quote the value, which may be a secret."""
    if name in _FIXED:
        raise TopictraceError(f"--kafka {name} cannot be set: {_FIXED[name]}.")
    if name not in _KNOWN:
        near = get_close_matches(name, _KNOWN, 1)
        hint = f" Did you mean {near[0]}?" if near else ""
        raise TopictraceError(f"--kafka {name} is not one of kafka-python's plain settings.{hint}")
    default = _KNOWN[name]
    if isinstance(default, bool):
        if text.lower() not in ("true", "false"):
            raise TopictraceError(f"--kafka {name} takes true or false.")
        return text.lower() == "true"
    try:
        if name == "api_version":
            return tuple(map(int, text.split(".")))
        if isinstance(default, int | float) or name in _NUMBERS:
            return int(text)
    except ValueError:
        raise TopictraceError(f"--kafka {name} takes a number.") from None
    return text.upper() if name in _UPPER_CASE else text
