"""Tables whose columns have names and types: data frames, Parquet and JSON Lines."""

import json
import re
from collections.abc import Iterator
from importlib import import_module
from itertools import chain, islice
from typing import Any
from urllib.parse import unquote

import narwhals

from gensim_pmivec._io.paths import FilePath, naming_failure, opened
from gensim_pmivec._io.tables.layout import Block, Layout, Table
from gensim_pmivec._io.text_files import lines_of
from gensim_pmivec.errors import InputError

ROWS_AT_A_TIME, RECORDS_AT_A_TIME = 1 << 14, 1 << 10
FRAME = "the DataFrame"


def is_frame(source: Any) -> bool:
    """Whether it is a table of pandas, polars or Arrow. None of those is imported to find out."""
    kind = type(source)
    return hasattr(kind, "columns") and (hasattr(kind, "iloc") or hasattr(kind, "schema"))


def read_frame(source: Any, layout: Layout) -> Table:
    if type(source).__name__ == "RecordBatch":
        source = import_module("pyarrow").table(source)
    labels = getattr(source, "index", None) if hasattr(source, "iloc") else None
    if labels is None:
        frame = narwhals.from_native(source).lazy().collect()
        names = frame.columns
    else:  # narwhals would refuse a frame in which any two names are the same
        frame, names = narwhals.from_native(source.set_axis(range(source.shape[1]), axis=1)), source.columns
    header = [str(name) for name in names]
    places = layout.places(FRAME, header, header)

    def blocks() -> Iterator[Block]:
        columns = [frame.get_column(frame.columns[place]) for place in places]
        for start in range(0, len(frame), ROWS_AT_A_TIME):
            part = slice(start, start + ROWS_AT_A_TIME)
            rows = range(len(frame))[part] if labels is None else labels[part]
            yield Block(FRAME, rows, [_cells(column[part]) for column in columns], "row")

    return Table(header, places, blocks())


def _cells(column: Any) -> Any:
    is_null = column.is_null().to_numpy()
    if (column.dtype.is_integer() or column.dtype.is_float()) and not is_null.any():
        return column.to_numpy()
    cells = column.to_list()
    for place in is_null.nonzero()[0]:
        cells[place] = None
    return cells


def read_parquet(path: FilePath, layout: Layout) -> Table:
    """A folder on its path that is named KEY=VALUE gives one more column, as in Hive and Spark."""
    try:
        from pyarrow import parquet
    except ImportError as error:
        raise ImportError(f"{path} is a Parquet table, which needs: pip install pyarrow") from error
    with naming_failure("read", path), opened(path) as file:
        stored = parquet.ParquetFile(file).schema_arrow.names
    partitions = {
        unquote(key): None if value == "__HIVE_DEFAULT_PARTITION__" else unquote(value)
        for key, value in re.findall(r"([^/\\=?]+)=([^/\\]*)(?=[/\\])", str(path))
    }
    header = [*stored, *(key for key in partitions if key not in stored)]
    places = layout.places(path, header, header)
    names = [header[place] for place in places]

    def blocks() -> Iterator[Block]:
        first = 1
        with naming_failure("read", path), opened(path) as file:
            wanted = [name for name in names if name in stored] or stored[:1]
            for batch in parquet.ParquetFile(file).iter_batches(RECORDS_AT_A_TIME, columns=wanted):
                columns = [
                    batch[n].to_pylist() if n in stored else [partitions[n]] * len(batch) for n in names
                ]
                yield Block(str(path), range(first, first := first + len(batch)), columns, "row")

    return Table(header, places, blocks())


def read_json_lines(pieces: Iterator[str], path: FilePath, layout: Layout, errors: str) -> Table:
    """Its columns are the first records' keys, and any named ones that later records have."""
    records = (
        _record(line, path, number, errors) for number, line in enumerate(lines_of(pieces), 1) if line.strip()
    )
    if not (first := list(islice(records, RECORDS_AT_A_TIME // 16))):
        return Table()
    keys = list(dict.fromkeys(key for _, record in first for key in record))
    header = [*keys, *(name for name in layout.names if name not in keys)]
    places = layout.places(path, header, header)
    names = [header[place] for place in places]

    def blocks() -> Iterator[Block]:
        rest, unseen = chain(first, records), set(names)
        while part := list(islice(rest, RECORDS_AT_A_TIME // 16)):
            unseen = {name for name in unseen if not any(name in record for _, record in part)}
            columns = [[record.get(name) for _, record in part] for name in names]
            yield Block(str(path), [number for number, _ in part], columns)
        if unseen:
            raise InputError(f"{path}: there is no field {unseen.pop()!r}, only {keys!r:.200}")

    return Table(header, places, blocks())


def _record(line: str, path: FilePath, number: int, errors: str) -> tuple[int, dict[str, Any]]:
    try:
        record = json.loads(line)
        if "\\ud" in line or "\\uD" in line:
            record = json.loads(json.dumps(record, ensure_ascii=False).encode("utf-8", errors))
    except (json.JSONDecodeError, RecursionError):
        record = None
    except UnicodeEncodeError:
        problem = "a lone surrogate is no character: give errors 'replace' or 'ignore'"
        raise InputError(f"{path}, line {number}: {problem}") from None
    if not isinstance(record, dict):
        raise InputError(
            f"{path}, line {number}: expected JSON Lines, one object a line, not {line.strip()[:40]!r}"
        )
    return number, record
