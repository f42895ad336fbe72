"""The one reader of tables: data frames, Parquet, JSON Lines and delimited text.

A caller describes the columns that it wants in a `Layout`, and `read_table` yields them in `Block`s of rows.
"""

import json
import re
from collections.abc import Iterator
from importlib import import_module
from itertools import chain, islice
from typing import Any
from urllib.parse import unquote

import narwhals

from gensim_pmivec._io.paths import FilePath, naming_failure, opened, suffixes
from gensim_pmivec._io.tables.delimited import read_delimited
from gensim_pmivec._io.tables.layout import (
    MISSING,
    Block,
    Column,
    Layout,
    Table,
    as_id,
    places_matching,
    places_named,
)
from gensim_pmivec._io.text_files import Decoding, lines_of
from gensim_pmivec.errors import InputError

__all__ = [
    "FORMAT_BY_SUFFIX", "FRAME", "MISSING", "TABLE_FORMATS", "Block", "Column", "Layout", "Table", "as_id",
    "is_frame", "places_matching", "places_named", "read_delimited", "read_json_lines", "read_table",
]  # fmt: skip

FRAME = "the DataFrame"  # how a message names one
FORMAT_BY_SUFFIX = {
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".json": "jsonl",
    ".csv": "csv",
    ".tsv": "tsv",
    ".parquet": "parquet",
}
TABLE_FORMATS = tuple(dict.fromkeys(FORMAT_BY_SUFFIX.values()))

# The rows in a block. A frame is in memory already, whereas a file's row may bring a whole document.
_FRAME_ROWS = 1 << 14
_PARQUET_ROWS = 1 << 10
_JSON_ROWS = 1 << 6
_UTF_8 = Decoding("utf-8", advice="give its encoding")


def read_table(source: Any, layout: Layout, format: str | None = None, decoding: Decoding = _UTF_8) -> Table:
    """Find the wanted columns of one file, or of a pandas, polars or Arrow table. Its rows are read later."""
    if is_frame(source):
        return _read_frame(source, layout)
    format = format or FORMAT_BY_SUFFIX.get(suffixes(source)[0])
    if format == "parquet":
        return _read_parquet(source, layout)
    if format == "jsonl":
        return read_json_lines(decoding.read(source), source, layout, decoding.errors)
    return read_delimited(decoding.read(source), source, layout, format)


def is_frame(source: Any) -> bool:
    """Tell whether it is a table of pandas, polars or Arrow, without importing any of those."""
    kind = type(source)
    return hasattr(kind, "columns") and (hasattr(kind, "iloc") or hasattr(kind, "schema"))


def _read_frame(source: Any, layout: Layout) -> Table:
    if type(source).__name__ == "RecordBatch":
        source = import_module("pyarrow").table(source)
    if hasattr(source, "iloc"):
        header = [str(name) for name in source.columns]
        # narwhals would refuse a frame in which any two names are the same.
        frame = narwhals.from_native(source.set_axis(range(len(header)), axis=1))
        labels = source.index
    else:
        try:
            frame = narwhals.from_native(source).lazy().collect()
        except narwhals.exceptions.DuplicateError:
            raise InputError(f"{FRAME} has two columns of one name: rename one") from None
        header = frame.columns
        labels = range(len(frame))
    places = layout.places(FRAME, header, header)

    def blocks() -> Iterator[Block]:
        columns = [frame.get_column(frame.columns[place]) for place in places]
        for start in range(0, len(frame), _FRAME_ROWS):
            part = slice(start, start + _FRAME_ROWS)
            yield Block(FRAME, labels[part], [_cells(column[part]) for column in columns], "row")

    return Table(header, places, blocks())


def _cells(column: Any) -> Any:
    """Return an array if the column is all numbers, and otherwise a list with None for what is missing."""
    is_null = column.is_null().to_numpy()
    if (column.dtype.is_integer() or column.dtype.is_float()) and not is_null.any():
        return column.to_numpy()
    cells = column.to_list()
    for place in is_null.nonzero()[0]:
        cells[place] = None
    return cells


def _read_parquet(path: FilePath, layout: Layout) -> Table:
    """Read a Parquet file. As in Hive and Spark, a folder on its path named KEY=VALUE gives a column too."""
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

    def cells(batch: Any, name: str) -> list[Any]:
        return batch[name].to_pylist() if name in stored else [partitions[name]] * len(batch)

    def blocks() -> Iterator[Block]:
        wanted = [name for name in names if name in stored] or stored[:1]
        first = 1
        with naming_failure("read", path), opened(path) as file:
            for batch in parquet.ParquetFile(file).iter_batches(_PARQUET_ROWS, columns=wanted):
                rows = range(first, first + len(batch))
                yield Block(str(path), rows, [cells(batch, name) for name in names], "row")
                first = rows.stop

    return Table(header, places, blocks())


def read_json_lines(pieces: Iterator[str], path: FilePath, layout: Layout, errors: str) -> Table:
    """Read an object a line. The columns are the first records' keys, and any others that the user named."""
    lines = enumerate(lines_of(pieces), 1)
    records = ((number, _parse(line, path, number, errors)) for number, line in lines if line.strip())
    first = list(islice(records, _JSON_ROWS))
    if not first:
        return Table()
    keys = list(dict.fromkeys(key for _, record in first for key in record))
    header = [*keys, *(name for name in layout.names if name not in keys)]
    places = layout.places(path, header, header)
    names = [header[place] for place in places]

    def blocks() -> Iterator[Block]:
        rest = chain(first, records)
        unseen = set(names)
        while part := list(islice(rest, _JSON_ROWS)):
            unseen = {name for name in unseen if not any(name in record for _, record in part)}
            columns = [[record.get(name) for _, record in part] for name in names]
            yield Block(str(path), [number for number, _ in part], columns)
        if unseen:
            raise InputError(f"{path}: there is no field {unseen.pop()!r}, only {keys!r:.200}")

    return Table(header, places, blocks())


def _parse(line: str, path: FilePath, number: int, errors: str) -> dict[str, Any]:
    try:
        record = json.loads(line)
        if "\\ud" in line or "\\uD" in line:  # an escape may be half of a surrogate pair
            encoded = json.dumps(record, ensure_ascii=False).encode("utf-8", errors)
            record = json.loads(encoded.decode("utf-8", errors))
    except UnicodeEncodeError:
        problem = "a lone surrogate is no character: give errors 'replace' or 'ignore'"
        raise InputError(f"{path}, line {number}: {problem}") from None
    except (ValueError, RecursionError):
        record = None
    if not isinstance(record, dict):
        problem = f"expected JSON Lines, one object a line, not {line.strip()[:40]!r}"
        raise InputError(f"{path}, line {number}: {problem}")
    return record
