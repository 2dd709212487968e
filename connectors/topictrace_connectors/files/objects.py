"""Posts that are not text to be cut: dicts, DataFrames, Parquet files and workbooks."""

import logging
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, count, islice
from typing import Any

from topictrace_connectors.files.header import SEARCHED, Header, find_header, table_layout
from topictrace_connectors.files.opening import reading
from topictrace_connectors.files.page import Page
from topictrace_connectors.files.tables import repaired, tidied
from topictrace_connectors.formats import InputOptions, bluesky
from topictrace_core.errors import TopictraceError

Named = tuple[str, Iterator[Page]]
_Parts = Callable[[list[int]], Iterable[list[list[Any]]]]  # some columns, a stretch at a time
_PAGE = 4096
log = logging.getLogger(__name__)


def iterable_pages(records: Iterable[Any], first_line: int = 1) -> Iterator[Page]:
    remaining, lines = iter(records), count(first_line)
    # Copies, since a generator may hand out one dict again and again.
    while some := [dict(each) if type(each) is dict else each for each in islice(remaining, _PAGE)]:
        yield Page(some, list(islice(lines, len(some))))


def frame_pages(name: str, frame: Any, options: InputOptions) -> Iterator[Page]:
    if frame.index.dtype.kind == "M" and frame.index.name is None:
        frame = frame.rename_axis("datetime")
    if any(frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)

    def parts(used: list[int]) -> Iterator[list[list[Any]]]:
        for start in range(0, len(frame), 8 * _PAGE):
            yield [_values(frame.iloc[start : start + 8 * _PAGE, position]) for position in used]

    return _column_pages(name, list(frame.columns), parts, options)


def _values(column: Any) -> list[Any]:
    array = column.array
    values = array.to_pydatetime() if hasattr(array, "to_pydatetime") else column
    plain: list[Any] = values.tolist()
    for missing in column.isna().to_numpy().nonzero()[0].tolist():
        plain[missing] = None
    has_arrays = column.dtype == object and "ndarray" in {k.__name__ for k in set(map(type, plain))}
    return [list(v) if hasattr(v, "ndim") and v.ndim else v for v in plain] if has_arrays else plain


def parquet_pages(name: str, raw: Any, options: InputOptions) -> Iterator[Page]:
    try:
        import pyarrow as pa
        from pyarrow.parquet import ParquetFile
    except ImportError:
        raise TopictraceError(f"{name} is Parquet: pip install 'topictrace[parquet]'.") from None

    def parts(used: list[int]) -> Iterator[list[list[Any]]]:
        wanted = [names[position] for position in used]
        for batch in file.iter_batches(_PAGE, columns=wanted, use_threads=False):
            # Times are read faster as text, and Python's own hold no nanoseconds.
            yield [
                (each.cast(pa.string()) if pa.types.is_timestamp(each.type) else each).to_pylist()
                for each in map(batch.column, wanted)
            ]

    with reading(name):
        file = ParquetFile(raw)
        yield from _column_pages(name, names := file.schema_arrow.names, parts, options)


def _column_pages(name: str, names: Any, parts: _Parts, options: InputOptions) -> Iterator[Page]:
    """Only the columns that are used are converted. A message about times must list them all."""
    used, is_flat = list(range(len(names))), bluesky.FIELDS.isdisjoint(names)
    is_numbered = any(map(str.isdecimal, options.named_fields.values()))
    if is_flat and (layout := table_layout(name, names, options)).has_time and not is_numbered:
        used = layout.used()
    rows = chain.from_iterable(zip(*columns, strict=True) for columns in parts(used))
    if not is_flat:
        return iterable_pages(dict(zip(names, row, strict=True)) for row in rows)
    layout = table_layout(name, [names[position] for position in used], options)
    return repaired(iterable_pages(map(list, rows)), layout)


def sheets(name: str, raw: Any, options: InputOptions) -> Iterator[Named]:
    """Each of a workbook's visible sheets that is a table of posts, with its name."""
    from python_calamine import CalamineWorkbook, SheetVisibleEnum

    refusals, has_posts = [], False
    with reading(name), CalamineWorkbook.from_filelike(raw) as book:
        for each in book.sheets_metadata:
            sheet = book.get_sheet_by_name(each.name, load_merged_cells=False)
            if each.visible != SheetVisibleEnum.Visible or not sheet.height:
                continue
            first = enumerate(islice(_cells(sheet), SEARCHED), 1)
            header = find_header((Header([*map(str.strip, row)], n) for n, row in first), options)
            try:
                layout = table_layout(place := f"{name}/{each.name}", header.names, options)
            except TopictraceError as error:
                refusals.append((sheet.height, error))
                continue
            pages = iterable_pages(islice(_cells(sheet), header.lines, None), header.lines + 1)
            yield place, repaired((tidied(page, header, layout) for page in pages), layout)
            has_posts = True
    if refusals and not has_posts:
        raise max(refusals, key=lambda each: each[0])[1]
    for _, refusal in refusals:
        log.warning("A sheet is left out. %s", refusal)


def _cells(sheet: Any) -> Iterator[list[str]]:
    """As they would be saved in a CSV file. Every number is a float, which holds 15 digits."""
    for row in sheet.iter_rows():
        yield [f"{v:.0f}" if type(v) is float and v % 1 == 0 and v < 1e15 else str(v) for v in row]
