"""Lists of records that turn into dicts and DataFrames."""

from collections.abc import Iterable
from operator import attrgetter
from typing import TYPE_CHECKING, Any, NamedTuple, SupportsIndex, TypeVar, overload

import msgspec
from msgspec import Struct

from topictrace_core.errors import TopictraceError

if TYPE_CHECKING:
    import pandas

R = TypeVar("R", bound=Struct)
_TIMES = (
    "window_start", "window_end", "since", "raised_at", "created_at", "first_seen", "last_seen",
    "peak_at",
)  # fmt: skip
_SHOWN = 20  # rows, in a notebook


class Alignment(NamedTuple):
    """What rows take over from the DataFrame that they were made of, so that they join it."""

    labels: Any = None  # its index
    ids: Any = None  # its ids, if they are numbers

    def take(self, rows: Any) -> "Alignment":
        return Alignment(*(None if own is None else own[rows] for own in self))


class Records(list[R]):
    """A list of records of one kind. With pandas, `records["label"]` is one of its columns."""

    def __init__(
        self,
        kind: type[R],
        records: Iterable[R],
        *,
        dated: bool = True,
        alignment: Alignment | None = None,
    ) -> None:
        super().__init__(records)
        self._kind, self._dated = kind, dated  # a user's own windows have names, and no times
        self._alignment = alignment or Alignment()

    @overload
    def __getitem__(self, index: SupportsIndex) -> R: ...
    @overload
    def __getitem__(self, index: slice) -> "Records[R]": ...
    @overload
    def __getitem__(self, index: str) -> "pandas.Series": ...
    @overload
    def __getitem__(self, index: list[str]) -> "pandas.DataFrame": ...
    def __getitem__(self, index: SupportsIndex | slice | str | list[str]) -> Any:
        if isinstance(index, str | list):
            return self._frame([index] if isinstance(index, str) else index)[index]
        if isinstance(index, slice):
            rows, alignment = super().__getitem__(index), self._alignment.take(index)
            return Records(self._kind, rows, dated=self._dated, alignment=alignment)
        return super().__getitem__(index)

    def to_dicts(self) -> list[dict[str, Any]]:
        """The records as the JSON Lines files have them."""
        return [msgspec.to_builtins(record) for record in self]

    def to_pandas(self) -> "pandas.DataFrame":
        """A row a record. Times become timestamps, and `membership` and `origin` are spread out."""
        return self._frame(None)

    def _frame(self, wanted: list[str] | None) -> "pandas.DataFrame":
        try:
            import pandas
        except ImportError:
            raise TopictraceError("DataFrames need pandas: pip install pandas.") from None
        columns: dict[str, Any] = {}
        for field in msgspec.structs.fields(self._kind):
            nested = getattr(field.type, "__struct_fields__", ())
            if wanted is not None and {field.name, *nested}.isdisjoint(wanted):
                continue
            values = [*map(attrgetter(field.name), self)]
            if nested:
                columns |= {inner: [*map(attrgetter(inner), values)] for inner in nested}
            elif self._dated and field.name in _TIMES:
                columns[field.name] = pandas.to_datetime(values, utc=True, format="ISO8601")
            elif field.name == "id" and self._alignment.ids is not None:
                columns["id"] = self._alignment.ids
            elif field.name == "theme":  # a missing one would turn the numbers into floats
                columns["theme"] = pandas.array(values, "Int64")
            else:
                columns[field.name] = msgspec.to_builtins(values)
        frame = pandas.DataFrame(columns, index=pandas.RangeIndex(len(self)))
        return frame if self._alignment.labels is None else frame.set_axis(self._alignment.labels)

    if not TYPE_CHECKING:

        def __getattr__(self, name: str) -> object:
            raise AttributeError(f"These rows have no {name!r}; for a DataFrame, use .to_pandas().")

    def __repr__(self) -> str:
        shown = [repr(record) for record in self[:3]]
        more = [f"and {len(self) - 3:,} more"] if len(self) > 3 else []
        return f"[{', '.join(shown + more)}]"

    def _repr_pretty_(self, printer: Any, _: bool) -> None:
        printer.text(repr(self))  # IPython would print a list whole

    def _repr_html_(self) -> str | None:
        try:
            frame = self[:_SHOWN].to_pandas()
        except TopictraceError:
            return None
        more = f"<p>The first {_SHOWN} of {len(self):,} rows</p>" if len(self) > _SHOWN else ""
        return f"{frame._repr_html_() or ''}{more}"
