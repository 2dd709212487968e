"""Lists of records that turn into dicts and DataFrames."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, SupportsIndex, TypeVar, overload

import msgspec
from msgspec import Struct

from topictrace_core.errors import TopictraceError

if TYPE_CHECKING:
    import pandas

R = TypeVar("R", bound=Struct)
_TIMES = ("window_start", "window_end", "since", "raised_at")


class Records(list[R]):
    """A list of records of one kind, whose fields docs/output.md describes."""

    def __init__(self, kind: type[R], records: Iterable[R], *, dated: bool = True) -> None:
        super().__init__(records)
        self._kind, self._dated = kind, dated  # a user's own windows have names, and no times

    @overload
    def __getitem__(self, index: SupportsIndex) -> R: ...
    @overload
    def __getitem__(self, index: slice) -> "Records[R]": ...
    def __getitem__(self, index: SupportsIndex | slice) -> "R | Records[R]":
        if isinstance(index, slice):
            return Records(self._kind, super().__getitem__(index), dated=self._dated)
        return super().__getitem__(index)

    def to_dicts(self) -> list[dict[str, Any]]:
        """The records as the JSON Lines files have them."""
        return [msgspec.to_builtins(record) for record in self]

    def to_pandas(self) -> "pandas.DataFrame":
        """A row a record. Times become timestamps, and `membership` and `origin` are spread out."""
        try:
            import pandas
        except ImportError:
            raise TopictraceError("DataFrames need pandas: pip install pandas.") from None
        columns: dict[str, Any] = {}
        for field in msgspec.structs.fields(self._kind):
            values = [getattr(record, field.name) for record in self]
            if isinstance(field.type, type) and issubclass(field.type, Struct):
                for inner in field.type.__struct_fields__:
                    columns[inner] = [getattr(value, inner) for value in values]
            elif self._dated and field.name in _TIMES:
                columns[field.name] = pandas.to_datetime(values, utc=True, format="ISO8601")
            else:
                columns[field.name] = msgspec.to_builtins(values)
        return pandas.DataFrame(columns)

    def __repr__(self) -> str:
        shown = [repr(record) for record in self[:3]]
        more = [f"and {len(self) - 3:,} more"] if len(self) > 3 else []
        return f"[{', '.join(shown + more)}]"

    def _repr_pretty_(self, printer: Any, _: bool) -> None:
        printer.text(repr(self))  # IPython would print a list whole
