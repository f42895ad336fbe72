"""One named field of each record in JSON Lines, CSV or TSV."""

import csv
import json
from collections.abc import Iterator
from itertools import chain, islice, takewhile

_LINES_ABOVE_HEADER = 20
_MAX_CELL_CHARACTERS = 1 << 27


def json_field(lines: Iterator[str], field: str, path: str) -> Iterator[str]:
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        place = f"{path}, line {number}"
        try:
            record = json.loads(line)
        except (ValueError, RecursionError) as error:
            reason = getattr(error, "msg", error)
            raise ValueError(f"{place}: expected JSON Lines, one object a line ({reason})") from error
        if not isinstance(record, dict):
            raise ValueError(f"{place}: expected JSON Lines, one object a line, not {line.strip()[:40]!r}")
        if field not in record:
            raise ValueError(f"{place}: there is no field {field!r}, only {list(record)!r:.200}")
        if not isinstance(record[field], str | None):
            raise ValueError(f"{place}: the field {field!r} holds {record[field]!r:.40}, not a string")
        yield record[field] or ""


def table_field(lines: Iterator[str], field: str, path: str, *, quoted: bool) -> Iterator[str]:
    """Without `quoted`, cells end at tabs, and a quotation mark is text like any other."""
    csv.field_size_limit(max(csv.field_size_limit(), _MAX_CELL_CHARACTERS))
    top = list(islice(lines, _LINES_ABOVE_HEADER + 1))
    if not any(line.strip() for line in top) and len(top) <= _LINES_ABOVE_HEADER:
        return
    number, separator, header = _find_header(top, field, ",;\t|" if quoted else "\t", path)
    place, width = _place_of(field, header, path), _width(header)
    rows = csv.reader(
        chain(top[number:], lines),
        delimiter=separator,
        quoting=csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE,
        skipinitialspace=True,
        strict=True,
    )
    start = number + 1
    try:
        for row in rows:
            if used := _width(row):
                if len(row) < width or used > len(header):
                    cure = (
                        "quote cells that hold separators"
                        if quoted
                        else "if cells are quoted, read it as csv"
                    )
                    raise csv.Error(f"{len(row)} cells, where the header has {width}; {cure}")
                if row != header:  # files joined end to end repeat it
                    yield row[place]
            start = number + rows.line_num + 1
    except csv.Error as error:
        raise ValueError(f"{path}, line {start}: the row is malformed ({error})") from error


def _find_header(lines: list[str], field: str, separators: str, path: str) -> tuple[int, str, list[str]]:
    """The first line that names the field: its number, its separator and its cells."""
    for number, line in enumerate(lines, 1):
        for separator in separators:
            cells = _cells(line, separator)
            if _folded(field) in map(_folded, cells) and not _continues_table(
                lines[: number - 1], cells, separator
            ):
                return number, separator, cells
    first = next((line.strip() for line in lines if line.strip()), "")
    raise ValueError(f"{path} has no header with the field {field!r}: it starts with {first[:200]!r}")


def _continues_table(above: list[str], cells: list[str], separator: str) -> bool:
    """Whether a full row of the same width stands above, with no blank line between: then these are data."""
    rows = takewhile(_width, (_cells(line, separator) for line in reversed(above)))
    return any(len(row) == len(cells) > 1 and all(row) for row in rows)


def _cells(line: str, separator: str) -> list[str]:
    return next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])


def _place_of(field: str, header: list[str], path: str) -> int:
    places = [place for place, name in enumerate(header) if name == field]
    places = places or [place for place, name in enumerate(header) if _folded(name) == _folded(field)]
    if len(places) > 1:
        raise ValueError(f"{path} has {len(places)} columns named {field!r}")
    return places[0]


def _folded(name: str) -> str:
    return name.strip().casefold()


def _width(row: list[str]) -> int:
    return max((place for place, cell in enumerate(row, 1) if cell.strip()), default=0)
