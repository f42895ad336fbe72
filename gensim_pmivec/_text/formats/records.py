"""Named fields of the records in JSON Lines, CSV, TSV or Parquet."""

import json
import math
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import count
from typing import Any, NamedTuple

from gensim_pmivec._paths import FilePath, naming_failure, opened
from gensim_pmivec._text.raw_files import Decoding, lines_of
from gensim_pmivec._text.table import header_of, place_of, read_columns

# A record's line or row, from 1, and the values that were asked for.
Records = Iterator[tuple[int, Sequence[Any]]]


class Document(NamedTuple):
    content: Iterator[str] | str | list[str]  # pieces of a long text, a text, or one sentence's tokens
    line: int
    values: Sequence[Any] = ()  # of the other columns


def documents(records: Records, path: FilePath, field: str | None) -> Iterator[Document]:
    for line, (value, *others) in records:
        if isinstance(value, list) and all(isinstance(word, str | int | None) for word in value):
            yield Document([str(word) for word in value if word is not None], line, others)
        elif isinstance(value, str):
            yield Document(value, line, others)
        elif not is_missing(value):
            place = f"{path}, line {line}"
            raise ValueError(
                f"{place}: the field {field!r} holds {value!r:.40}, not a string or a list of tokens"
            )


def is_missing(value: Any) -> bool:
    return value is None or value == "" or (isinstance(value, float) and math.isnan(value))


def read_text_records(
    lines: Iterator[str], path: FilePath, format: str, names: Sequence[str], errors: str
) -> Records:
    if format == "jsonl":
        return read_json_lines(lines, path, names, errors)
    return read_columns(lines, path, names, quoted=format == "csv")


def field_names(path: FilePath, format: str, field: str, decoding: Decoding) -> list[str]:
    """Those of the header or the first record. What is wrong with a file shows when it is read."""
    if format == "parquet":
        from pyarrow import parquet

        with naming_failure("read", path), opened(path) as file:
            return parquet.ParquetFile(file).schema_arrow.names
    lines = lines_of(decoding.read(path))
    if format != "jsonl":
        return header_of(lines, path, field, quoted=format == "csv")
    with suppress(json.JSONDecodeError, RecursionError):
        if isinstance(record := json.loads(next(filter(str.strip, lines), "")), dict):
            return list(record)
    return []


def read_json_lines(lines: Iterable[str], path: FilePath, names: Sequence[str], errors: str) -> Records:
    first_keys, unseen = None, set(names)
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        try:
            record = json.loads(line)
        except (json.JSONDecodeError, RecursionError):
            record = None
        if not isinstance(record, dict):
            problem = f"expected JSON Lines, one object a line, not {line.strip()[:40]!r}"
            raise ValueError(f"{path}, line {number}: {problem}")
        first_keys, unseen = first_keys or list(record), unseen and unseen - record.keys()
        values = [record.get(name) for name in names]
        try:
            yield number, _valid(values, errors) if "\\ud" in line or "\\uD" in line else values
        except UnicodeEncodeError:
            problem = "a lone surrogate is no character: give errors 'replace' or 'ignore'"
            raise ValueError(f"{path}, line {number}: {problem}") from None
    if first_keys is not None and unseen:
        raise ValueError(f"{path}: there is no field {unseen.pop()!r}, only {first_keys!r:.200}")


def _valid(value: Any, errors: str) -> Any:
    if isinstance(value, list):
        return [_valid(each, errors) for each in value]
    return value.encode("utf-8", errors).decode("utf-8", errors) if isinstance(value, str) else value


def read_parquet(path: FilePath, names: Sequence[str]) -> Records:
    try:
        from pyarrow import parquet
    except ImportError as error:
        raise ImportError(f"{path} is a Parquet table, which needs: pip install pyarrow") from error
    with naming_failure("read", path, _NoColumnError), opened(path) as file:
        table, numbers = parquet.ParquetFile(file), count(1)
        header = table.schema_arrow.names
        try:
            found = [header[place_of(name, header, path)] for name in names]
        except ValueError as error:
            raise _NoColumnError(str(error)) from None
        for batch in table.iter_batches(1024, columns=list(dict.fromkeys(found))):
            rows = zip(*(batch[name].to_pylist() for name in found), strict=True)
            yield from ((next(numbers), row) for row in rows)


class _NoColumnError(ValueError):
    pass
