"""Settings from a TOML file, the environment and flags. Each overrides the one before."""

import logging
import os
import re
import tomllib
from collections.abc import Iterator, Mapping
from datetime import date, timedelta
from difflib import get_close_matches
from functools import cache
from pathlib import Path
from typing import Any, Literal, NamedTuple, get_args, get_origin

import msgspec

from topictrace.settings import RunSettings, is_duration
from topictrace_connectors.options import Secret, parse_duration
from topictrace_core.errors import TopictraceError
from topictrace_core.settings import PRESETS, Settings

PREFIX = "TOPICTRACE_"
_ARRAY = re.compile(r"""\s*\[\s*["'\]]""")  # as TOML writes a list
LARGEST = 10_000_000  # of any count, so that no product of two settings overflows
_PATHS = ("sources", "out", "state")

log = logging.getLogger(__name__)


class Given(NamedTuple):
    """A value for a setting, such as "window" or "alerts.mute", and where it was written."""

    name: str
    value: Any
    place: str


def load_settings(
    *flags: Given, config: str | None = None, environment: Mapping[str, str] = os.environ
) -> RunSettings:
    config = config or environment.get(PREFIX + "CONFIG")
    return _build([*(_from_file(config) if config else ()), *_from_variables(environment), *flags])


def settings_from(values: Mapping[str, Any]) -> RunSettings:
    """Check values that are laid out and written like those of the TOML file.

    >>> settings_from({"window": "1h", "alerts": {"mute": ["ads"]}}).window
    3600000
    """
    return _build(list(_from_tables(values, "")))


@cache
def setting_types() -> dict[str, Any]:
    """Every setting's dotted name and type."""
    types: dict[str, Any] = {}
    for outer in msgspec.structs.fields(RunSettings):
        if isinstance(outer.type, type) and issubclass(outer.type, Settings):
            inner = msgspec.structs.fields(outer.type)
            types |= {f"{outer.name}.{setting.name}": setting.type for setting in inner}
        else:
            types[outer.name] = outer.type
    return types


def _from_file(path: str) -> Iterator[Given]:
    try:
        tables = tomllib.loads(Path(path).expanduser().read_text("utf-8-sig"))
    except OSError as error:
        raise TopictraceError(f"Cannot read the settings in {path}: {error.strerror}.") from None
    except ValueError as error:
        raise TopictraceError(f"{path} is not valid TOML: {error}.") from None
    return _from_tables(tables, f" in {path}")


def _from_tables(tables: Mapping[str, Any], where: str, prefix: str = "") -> Iterator[Given]:
    for key, value in tables.items():
        name = prefix + key
        if isinstance(value, Mapping):
            yield from _from_tables(value, where, name + ".")
        else:
            yield Given(name, value, name + where)


def _from_variables(environment: Mapping[str, str]) -> Iterator[Given]:
    names = {name.replace(".", "_").upper(): name for name in setting_types()}
    maps = {key + "_": name for key, name in names.items() if _holds(name) is dict}
    for variable, value in environment.items():
        key = variable.removeprefix(PREFIX)
        if key == variable or not value:
            continue
        if key in names:
            yield Given(names[key], value, variable)
        elif start := next(filter(key.startswith, maps), None):
            yield Given(f"{maps[start]}.{key.removeprefix(start).lower()}", value, variable)
        elif close := _variables_like(key, list(names)):
            # Not an error: Kubernetes sets TOPICTRACE_PORT and more for a Service of this name.
            log.warning("%s is not a setting. Did you mean %s?", variable, PREFIX + close[0])


def _variables_like(key: str, known: list[str]) -> list[str]:
    """Those of which `key` is a misspelling, or the name without its table."""
    with_table = [name for name in known if name.endswith(f"_{key}")]
    return with_table or get_close_matches(key, known, 1, cutoff=0.82)


def _build(givens: list[Given]) -> RunSettings:
    values: dict[str, Any] = {}
    for name, value, place in givens:
        table, _, rest = name.partition(".")
        inner, _, key = rest.partition(".")
        if key and _holds(f"{table}.{inner}") is dict:
            name, value = f"{table}.{inner}", {key: value}
            values[name] = values.get(name, {}) | _convert(Given(name, value, place))
        else:
            values[name] = _convert(Given(name, value, place))

    top = {name: value for name, value in values.items() if "." not in name}
    defaults = RunSettings(method=PRESETS[top.get("preset", "default")])
    for table in {name.partition(".")[0] for name in values if "." in name}:
        changes = {n.partition(".")[2]: v for n, v in values.items() if n.startswith(table + ".")}
        top[table] = _changed(getattr(defaults, table), changes, f"The {table} settings")
    settings: RunSettings = _changed(defaults, top, "The settings")
    return settings


def _changed(settings: Settings, changes: dict[str, Any], what: str) -> Any:
    try:
        return type(settings)(**msgspec.structs.asdict(settings) | changes)
    except ValueError as error:
        raise TopictraceError(f"{what} cannot be used: {error}.") from None


def _holds(name: str) -> Any:
    return get_origin(setting_types().get(name))


def _convert(given: Given) -> Any:
    name, value, place = given
    if name not in setting_types():
        raise TopictraceError(f"{place} is not a setting.{_suggestion(name)}")
    annotation = setting_types()[name]
    try:
        if is_duration(annotation) and value is not None:
            is_span = isinstance(value, timedelta)
            value = parse_duration(f"{value.total_seconds():f}s" if is_span else str(value))
        elif timedelta in get_args(annotation) and isinstance(value, str) and not value.isdecimal():
            value = timedelta(milliseconds=parse_duration(value))  # a bare number counts windows
        elif _holds(name) is tuple:
            value = _as_list(value, get_args(annotation)[0])
        elif isinstance(value, os.PathLike):
            value = os.fspath(value)
        elif isinstance(value, date):  # TOML has times of its own
            value = value.isoformat()
        value = msgspec.convert(value, annotation, strict=False, dec_hook=_secret)
        msgspec.json.encode(value, enc_hook=repr)  # as run.json will
    except UnicodeEncodeError:
        raise TopictraceError(f"{place} holds bytes that are not UTF-8.") from None
    except ValueError as error:
        raise TopictraceError(f"{place}: {_explain(error, annotation)}.") from None
    if value == "":  # most often a shell variable that was never set
        raise TopictraceError(f"{place} is empty.")
    if isinstance(value, int | float) and not is_duration(annotation) and not value <= LARGEST:
        raise TopictraceError(f"{place}: expected a number of at most {LARGEST:,}.")
    return _with_home(value) if name in _PATHS and value else value


def _with_home(value: Any) -> Any:
    """No shell expands the ~ of a file or of --out=~/posts."""
    if isinstance(value, tuple):
        return tuple(map(_with_home, value))
    return str(Path(value).expanduser()) if value.startswith("~/") else value


def _as_list(value: Any, item: Any) -> Any:
    """In a variable, a list is one string. An address may hold commas, so spaces part those."""
    if not isinstance(value, str):
        return value
    if _ARRAY.match(value):
        try:
            return tomllib.loads(f"items = {value}")["items"]
        except tomllib.TOMLDecodeError:
            raise ValueError('write a list like ["a", "b"] or a,b') from None
    if item is Secret or "://" in value:
        return value.split()
    return [part.strip() for part in value.split(",") if part.strip()]


def _secret(_: type, value: Any) -> Secret:
    return value if isinstance(value, Secret) else Secret(str(value))


def _explain(error: ValueError, annotation: Any) -> str:
    message = str(error).partition(" - at ")[0]
    for kind in (annotation, *get_args(annotation)):
        if get_origin(kind) is Literal:
            return f"choose from {', '.join(map(str, get_args(kind)))}"
    for jargon, words in _PLAIN_WORDS.items():
        message = message.replace(jargon, words)
    return message


def _suggestion(name: str) -> str:
    known = list(setting_types())
    word = name.rpartition(".")[2].replace("-", "_")
    elsewhere = [other for other in known if word in other.split(".")]
    close = elsewhere or get_close_matches(name, known, 1)
    return f" Did you mean {close[0]}?" if close else ""


_PLAIN_WORDS = {
    "Expected": "expected",
    " | null": "",
    ", got `str`": "",
    "`int`": "a whole number",
    "`float`": "a number",
    "`bool`": "true or false",
    "`str`": "text",
    "`array`": "a list",
    "`object`": "a table",
    ">=": "of at least",
    "<=": "of at most",
}
