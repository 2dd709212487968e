"""Finding the fields that `exports` names in a record, and reading them a column at a time."""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache, partial, reduce
from itertools import repeat
from operator import is_, itemgetter
from typing import Any

from topictrace_connectors.formats.exports import EXPORTS, ROLES, USUAL
from topictrace_connectors.formats.limits import Unusable, excerpt
from topictrace_connectors.formats.options import InputOptions

Record = dict[Any, Any]
Field = tuple[Any, ...]  # a record's key or a row's position, and then the steps into its value
# A time in two columns: the day's, and the clock's.
_DAY_AND_CLOCK = """date time, date hour, day time, date_utc time_utc, tweet_date tweet_time,
    post_date post_time, created_date created_time, date_created time_created"""


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


@lru_cache(maxsize=4096)
def plain_name(name: object) -> str:
    return re.sub(r"[\W_]+", "", str(name).lower())


@lru_cache(maxsize=1024)
def _paths(names: str) -> list[tuple[str, str, list[str]]]:
    """Each name as one column would have it, and as a field with keys below it."""
    steps = (name.split(".") for name in names.split())
    return [(plain_name("".join(path)), plain_name(path[0]), path[1:]) for path in steps]


class Layout:
    """Where records with one set of names have each role's fields. A table's rows are lists."""

    def __init__(self, names: Sequence[Any], options: InputOptions, is_table: bool) -> None:
        self.names, self.is_table, self.options = names, is_table, options
        self._keys: dict[str, tuple[Any, str]] = {}
        for position, name in enumerate(names):
            self._keys.setdefault(plain_name(name), (position if is_table else name, str(name)))
        known = (kind for kind in EXPORTS if self.first_set(kind.marks) and self.find(kind.text))
        self.export = export = next(known, USUAL)
        self.fields = {role: self.find(getattr(export, role)) for role in ROLES}
        self.skips = [(self.find(at), re.compile(value), why) for at, value, why in export.skips]
        pair = "" if options.time_field else self.first_set(_DAY_AND_CLOCK)
        self.fields["day_and_clock"] = self.find(pair and f"{pair} timezone")
        self.fields["group"] = self.fields["lang"] if options.groups_by_language else {}
        for role, name in options.named_fields.items():
            self.fields[role] = self._named(name)
        if options.text_field:
            self.fields["title"] = self.fields["original_text"] = {}
        # A snowflake id would pass for nanoseconds.
        no_times = self.fields["day_and_clock"] | (self.fields["id"] if options.time_field else {})
        self.fields["time"] = {f: n for f, n in self.fields["time"].items() if f not in no_times}

    def has(self, names: str) -> bool:
        return all(whole in self._keys for whole, _, _ in _paths(names))

    def first_set(self, sets: str) -> str:
        return next(filter(self.has, sets.split(",")), "")

    def find(self, names: str) -> dict[Field, str]:
        """Those that such records may have, each as the input spells it."""
        found: dict[Field, str] = {}
        for whole, head, keys in _paths(names):
            if column := self._keys.get(whole):
                found[column[:1]] = column[1]
            if keys and (parent := self._keys.get(head)):
                found[parent[0], *keys] = ".".join([parent[1], *keys])
        return found

    def _named(self, name: str) -> dict[Field, str]:
        head, _, rest = name.partition(".")
        if self.export.within:
            return {(self.export.within, partial(field_value, path=name)): name}
        if column := self._keys.get(plain_name(name)):
            return {column[:1]: column[1]}
        if rest and (parent := self._keys.get(plain_name(head))):
            return {(parent[0], partial(field_value, path=rest)): name}
        if self.is_table and name.isdecimal() and 0 < int(name) <= len(self.names):
            return {(int(name) - 1,): str(self.names[int(name) - 1])}
        return {}

    @property
    def has_time(self) -> bool:
        return bool(self.fields["time"] or self.fields["day_and_clock"])

    def used(self) -> list[Any]:
        """The keys or positions that are read, or that say how."""
        marks = self.find(self.first_set(self.export.marks) + " __twarc matching_rules")
        roles = marks, *self.fields.values(), *(fields for fields, _, _ in self.skips)
        return sorted({field[0] for fields in roles for field in fields})

    def has_text(self, record: Record) -> bool:
        for field in self.fields["text"]:
            if type(reduce(_step, field, record) if field[1:] else record[field[0]]) is str:
                return True
        return False


class Rows:
    """Records of one layout. A column has None where there is no value, and is empty if all are."""

    def __init__(self, layout: Layout, records: Sequence[Any]) -> None:
        self.layout, self.records = layout, records
        self.problems: dict[int, Exception] = {}  # by row, why it is no post
        self.taken: dict[tuple[str, str], None] = {}  # each role, with a field that gave it values
        self.edited: set[str] = set()  # the first versions of the tweets that are edits
        self._columns: dict[Field, tuple[list[Any], set[type]]] = {}

    def read(self, field: Field) -> tuple[list[Any], set[type]]:
        if field not in self._columns:
            key, values = field[-1], []
            parents, kinds = self.read(field[:-1]) if field[1:] else ([], set())
            if not field[1:]:
                values = list(map(itemgetter(key), self.records))
            elif type(key) is str and kinds == {dict}:
                values = list(map(dict.get, parents, repeat(key)))
            elif callable(key) or dict in kinds or list in kinds:
                values = [each if each is None else _step(each, key) for each in parents]
            self._columns[field] = values, set(map(type, values))
        return self._columns[field]

    def column(self, field: Field) -> list[Any]:
        values, kinds = self.read(field)
        blanks = self.layout.export.blanks
        if str in kinds and (blanks or len(kinds) > 1 or not all(values)):
            values = [None if type(v) is str and (not v or v in blanks) else v for v in values]
        return values if gaps(values) < len(values) else []

    def first(self, role: str, tidy: Callable[[list[Any]], list[Any]] | None = None) -> list[Any]:
        """For each record, the first value that it has for a role."""
        found: list[Any] = []
        missing = len(self.records)
        for field, name in self.layout.fields[role].items():
            if column := self.column(field):
                found = filled(found, tidy(column) if tidy else column)
                if missing > (missing := gaps(found)):
                    self.taken[role, name] = None
                if not missing:
                    break
        return found

    def value(self, role: str, row: int) -> Any:
        """What the best field for a role holds, however useless."""
        values = (self.read(field)[0] for field in self.layout.fields[role])
        return next((each[row] for each in values if each and each[row] is not None), None)

    def missing(self, role: str) -> Unusable:
        layout = self.layout
        is_empty = layout.has_time if role == "time" else layout.fields[role]
        return Unusable(
            f"no {role}: {f'its {role} field is empty, and ' if is_empty else ''}the fields are "
            f"{listed(layout.names)}; if {'another' if is_empty else 'one of them'} holds it, "
            f"name it with --{role}-field"
        )

    def refuse(self, row: int, problem: Exception) -> None:
        self.problems.setdefault(row, problem)


def gaps(column: list[Any]) -> int:
    return 0 if all(column) else sum(map(is_, column, repeat(None)))


def filled(column: list[Any], spares: list[Any]) -> list[Any]:
    if not column or not spares:
        return column or spares
    return [spare if value is None else value for value, spare in zip(column, spares, strict=True)]


def _step(value: Any, key: Any) -> Any:
    if callable(key):
        return key(value)
    if type(value) is list:  # X lists the tweets that one refers to, each with its type
        return next((v for v in value if type(v) is dict and v.get("type") == key), None)
    return value.get(key) if type(value) is dict else None


def field_value(value: Any, path: str) -> Any:
    """The value of a field that the user named: in any case, and with dots for nested ones."""
    head, _, rest = path.partition(".")
    if isinstance(value, list):
        value = {str(position): inner for position, inner in enumerate(value)}
    if not isinstance(value, dict) or path in value:
        return value[path] if isinstance(value, dict) else None
    fields = {plain_name(name): inner for name, inner in value.items()}
    if plain_name(path) in fields or not rest:
        return fields.get(plain_name(path))
    return field_value(fields.get(plain_name(head)), rest)


def listed(names: Iterable[Any], most: int = 30) -> str:
    """Field names, for a message."""
    quoted = [excerpt(name) for name in names] or ["none"]
    more = f" and {len(quoted) - most} more" if len(quoted) > most else ""
    return ", ".join(quoted[:most]) + more
