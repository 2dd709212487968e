"""Messages that are not plain JSON: Schema Registry's are read, and others are named.

Its framing is a zero byte, the schema's id in four bytes, and then the JSON, Avro or Protobuf.
"""

import io
import json
import time
from typing import Any
from urllib.parse import quote

import msgspec

from topictrace_connectors.formats.limits import Unusable
from topictrace_connectors.messages import Messages
from topictrace_connectors.options import Secret
from topictrace_core.errors import TopictraceError

_OTHERS = {
    b"\x01": "Schema Registry's framing with a schema GUID",
    b"\x03": "AWS Glue's schema framing",
    b"Obj\x01": "an Avro container file",
    b"\xc3\x01": "Avro's single-object encoding",
    b"\x1f\x8b": "gzip inside the message",
    b"\x28\xb5\x2f\xfd": "zstd inside the message",
}
_MARKS = (b"\x00", *_OTHERS)
_PAUSES = (0, 1, 2, 4)  # seconds before each try at a registry that fails
_REMEMBERED = 10_000  # schemas


class _Reference(msgspec.Struct):
    subject: str
    version: int


class _Schema(msgspec.Struct, rename="camel"):
    schema: str
    schema_type: str = "AVRO"
    references: list[_Reference] = []


class Registry:
    def __init__(self, url: Secret | None) -> None:
        self._url = url
        self._schemas: dict[int, tuple[str, Any]] = {}  # the type, and Avro's parsed schema

    def unframe(self, messages: Messages) -> None:
        """Put JSON in place of each framed value, or else note why it is unreadable."""
        for row, value in enumerate(messages.values):
            if value and value.startswith(_MARKS):
                try:
                    messages.values[row] = self._json_of(value)
                except Unusable as problem:
                    messages.unreadable[row] = str(problem)

    def _json_of(self, value: bytes) -> bytes:
        for mark, name in _OTHERS.items():
            if value.startswith(mark):
                raise Unusable(f"not JSON: it starts like {name}")
        number, body = int.from_bytes(value[1:5]), value[5:]
        if not body:
            raise Unusable("not JSON: it starts with a zero byte")
        if not self._url:
            if body.lstrip()[:1] + body.rstrip()[-1:] in (b"{}", b"[]"):
                return body
            raise Unusable(
                f"not JSON: it is Schema Registry's Avro or Protobuf, with schema {number};"
                " to read Avro, give --schema-registry"
            )
        kind, schema = self._schemas.get(number) or self._look_up(number)
        if kind == "AVRO":
            return _avro_as_json(body, schema, number)
        if kind != "JSON":
            raise Unusable(f"not JSON or Avro: schema {number} is {kind}")
        return body

    def _look_up(self, number: int) -> tuple[str, Any]:
        if len(self._schemas) >= _REMEMBERED:
            self._schemas.clear()
        found = self._get(f"schemas/ids/{number}")
        kind, parsed = found.schema_type if found else "not in the registry", None
        if found and kind == "AVRO":
            try:
                parsed = self._parse(found, {}, set())
            except TopictraceError:
                raise
            except Exception as error:  # fastavro has no one class for a bad schema
                kind = f"not valid Avro ({error})"
        self._schemas[number] = kind, parsed
        return kind, parsed

    def _parse(self, schema: _Schema, named: dict[str, Any], seen: set[str]) -> Any:
        from fastavro import parse_schema

        for each in schema.references:
            path = f"subjects/{quote(each.subject, safe='')}/versions/{each.version}"
            if path not in seen:
                seen.add(path)
                if referenced := self._get(path):
                    self._parse(referenced, named, seen)
        return parse_schema(json.loads(schema.schema), named)

    def _get(self, path: str) -> _Schema | None:
        """A registry that fails stops the run: its messages are sound, and must not be rejected."""
        from topictrace_connectors.web import NoAnswer, request

        assert self._url
        url = Secret(f"{self._url.reveal().rstrip('/')}/{path}")
        for pause in _PAUSES:
            time.sleep(pause)
            try:
                answer = request("GET", url, 5, read=2**24)
                if answer.status == 200:
                    return msgspec.json.decode(answer.body, type=_Schema)
                if answer.status == 404 and b"4040" in answer.body:  # codes 40401 to 40403
                    return None
                cause = f"it answered HTTP {answer.status}"
                if answer.status < 500 and answer.status != 429:
                    break
            except (NoAnswer, msgspec.DecodeError) as error:
                cause = str(error)
        raise TopictraceError(f"Cannot get {path} from the schema registry: {cause}.")


def _avro_as_json(body: bytes, schema: Any, number: int) -> bytes:
    from fastavro import schemaless_reader

    try:
        return msgspec.json.encode(schemaless_reader(io.BytesIO(body), schema, None))
    except Exception:  # damaged bytes make it raise nearly anything
        raise Unusable(f"invalid Avro: it does not fit schema {number}") from None
