"""Schema Registry's framing, with a stand-in for the registry's REST interface."""

import io
import json
from datetime import datetime

import fastavro
import pytest

from benchmarks.kafka.product import records, topictrace, written
from tests.flow.support import USUAL, as_from_a_file, stream
from tests.operations.support import LocalReceiver
from topictrace_connectors.kafka import registry
from topictrace_connectors.messages import Messages
from topictrace_connectors.options import Secret
from topictrace_core.errors import TopictraceError

USER = {"type": "record", "name": "User", "fields": [{"name": "username", "type": "string"}]}
FIELDS = {
    "id": "string",
    "text": ["null", "string"],
    "created_at": {"type": "long", "logicalType": "timestamp-millis"},
    "author": "User",
}
POST = {"type": "record", "name": "Post"}
POST["fields"] = [{"name": name, "type": kind} for name, kind in FIELDS.items()]
SCHEMAS = {
    "/schemas/ids/1": {
        "schema": json.dumps(POST),
        "references": [{"name": "User", "subject": "user", "version": 1}],
    },
    "/subjects/user/versions/1": {"schema": json.dumps(USER)},
    "/schemas/ids/2": {"schemaType": "JSON", "schema": "{}"},
    "/schemas/ids/3": {"schemaType": "PROTOBUF", "schema": "message Post {}"},
}


@pytest.fixture
def server():
    with LocalReceiver() as server:
        unknown = 404, {}, {"error_code": 40403}
        server.answer = lambda path: (200, {}, SCHEMAS[path]) if path in SCHEMAS else unknown
        yield server


def framed(number, body):
    return b"\0" + number.to_bytes(4) + body


def as_avro(post):
    named, body = {}, io.BytesIO()
    fastavro.parse_schema(USER, named)
    typed = {"created_at": datetime.fromisoformat(post["created_at"])}
    typed["author"] = {"username": post["author"]}
    fastavro.schemaless_writer(body, fastavro.parse_schema(POST, named), post | typed)
    return framed(1, body.getvalue())


def as_json(post):
    return framed(2, json.dumps(post).encode())


def unframed(url, *values):
    messages = Messages.of_lines([*enumerate(values)], 0)
    registry.Registry(url and Secret(url)).unframe(messages)
    return messages


def test_avro_and_json_give_the_files_records_and_the_rest_is_named(broker, server, tmp_path):
    posts, topic, out = stream(), broker.new_topic(1), tmp_path / "out"
    others = framed(3, b"\0\n"), framed(4, b"?"), as_avro(posts[0])[:9], b"Obj\x01\x04"
    broker.produce(topic, [*map(as_avro, posts[:400]), *map(as_json, posts[400:]), *others])

    flags = "--out", out, "-v", "--schema-registry", server.url.replace("//", "//a:s3cret@")
    said = topictrace("run", broker.url(topic), *broker.flags, *USUAL, "--until-end", *flags)

    assert written(out) == as_from_a_file(tmp_path, posts)
    assert [each["reason"] for each in records(out, "rejected")] == [
        "not JSON or Avro: schema 3 is PROTOBUF",
        "not JSON or Avro: schema 4 is not in the registry",
        "invalid Avro: it does not fit schema 1",
        "not JSON: it starts like an Avro container file",
    ]
    assert len(server.requests) == 5 and "Authorization" in server.requests[0].headers
    assert "s3cret" not in said + (out / "run.json").read_text()


def test_json_needs_no_registry_and_avro_asks_for_one():
    (post,) = stream(1, 1)

    messages = unframed(None, as_json(post), as_avro(post))

    assert json.loads(messages.values[0]) == post
    assert list(messages.unreadable) == [1] and "--schema-registry" in messages.unreadable[1]


@pytest.mark.parametrize("status", [401, 404, 503])
def test_a_registry_that_fails_stops_the_run_and_rejects_nothing(server, monkeypatch, status):
    monkeypatch.setattr(registry, "_PAUSES", (0, 0))
    server.answer = lambda path: (status, {})

    with pytest.raises(TopictraceError, match=f"schemas/ids/2 .* it answered HTTP {status}"):
        unframed(server.url, as_json({}))
