"""One named field of each record in JSON Lines, CSV or TSV."""

import json
import math
import re
from collections.abc import Iterable, Iterator
from itertools import islice

from gensim_pmivec._paths import FilePath
from gensim_pmivec._text.table import Row, places_named, read_table

_ROWS_ABOVE_HEADER = 20


class _NoHeaderError(ValueError):
    pass


def json_field(lines: Iterable[str], field: str, path: FilePath) -> Iterator[str]:
    first_keys, found = None, False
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
        first_keys, found = first_keys or list(record), found or field in record
        value = record.get(field)
        if isinstance(value, str):
            yield value
        elif value is not None and not (isinstance(value, float) and math.isnan(value)):
            raise ValueError(f"{place}: the field {field!r} holds {value!r:.40}, not a string")
    if first_keys is not None and not found:
        raise ValueError(f"{path}: there is no field {field!r}, only {first_keys!r:.200}")


def table_field(lines: Iterable[str], field: str, path: FilePath, *, quoted: bool) -> Iterator[str]:
    """Without `quoted`, cells end at tabs, and a quotation mark is text like any other."""

    def merit(rows: Iterator[Row]) -> tuple[float, bool]:
        """Prefer the separator that finds the header earliest, then one that shows a real header below it."""
        try:
            header = _find_header(rows, field, path)
        except _NoHeaderError:
            return -math.inf, False
        below = islice(rows, _ROWS_ABOVE_HEADER if header and header.width == 1 else 0)
        return -header.number if header else 0, any(_could_be_header(row, field) for row in below)

    separators = ",;\t|" if quoted else "\t"
    rows = read_table(lines, path, separators, separators if quoted else "", merit)
    if not (header := _find_header(rows, field, path)):
        return
    place, *others = places_named(field, header.cells)
    if others:
        raise ValueError(f"{path} has {len(others) + 1} columns named {field!r}")
    # Files joined end to end repeat the header.
    rows = (row for row in rows if row.cells and row.cells != header.cells)
    yield from _only_column(rows, field) if header.width == 1 else _column(rows, header, place, quoted)


def _find_header(rows: Iterator[Row], field: str, path: FilePath) -> Row | None:
    """The first row that names the field, unless it is as wide as a row above. A blank file has none."""
    first = ""
    widths_above: set[int] = set()  # of the rows with no empty cell, since the last blank line
    for row in islice(rows, _ROWS_ABOVE_HEADER + 1):
        if places_named(field, row.cells) and row.width not in widths_above:
            return row
        first = first or row.text.strip()
        if not row.cells:
            widths_above.clear()
        elif row.width > 1 and sum(map(bool, row.cells)) == row.width:
            widths_above.add(row.width)
    if first or next(rows, None):
        raise _NoHeaderError(f"{path} has no header with the field {field!r}: it starts with {first[:200]!r}")
    return None


def _could_be_header(row: Row, field: str) -> bool:
    return len(row.cells) > 1 and bool(places_named(field, row.cells))


def _only_column(rows: Iterable[Row], field: str) -> Iterator[str]:
    """A table of one column has no separators, so a comma is text."""
    for row in rows:
        if row.number <= _ROWS_ABOVE_HEADER and _could_be_header(row, field):
            raise row.error(f"this may be a header under the title {field!r}: remove that, or quote this")
        yield row.cells[0] if len(row.cells) == 1 else row.text


def _column(rows: Iterable[Row], header: Row, place: int, quoted: bool) -> Iterator[str]:
    width, above = len(header.cells), None
    for row in rows:
        if row.bad_quotes:
            raise row.error("the row is malformed (a quoted cell must end at a separator or a line's end)")
        if len(row.cells) > header.width or row.width < min(place + 1, width - 1):
            cure = "quote cells that hold separators" if quoted else "if cells are quoted, read it as csv"
            raise row.error(f"the row is malformed ({row.width} cells, where the header has {width}; {cure})")
        if place and above and _may_continue(above, row, width):
            raise row.error("this short row may be the rest of a cell above: quote a cell of several lines")
        above = row
        yield from row.cells[place : place + 1]


def _may_continue(above: Row, row: Row, width: int) -> bool:
    """Whether two rows add up to one, and the second does not start with an id like that of the first."""
    first, second = above.cells[0], row.cells[0]
    has_id = len(second.split()) == 1 and re.sub(r"\d+", "0", first) == re.sub(r"\d+", "0", second)
    return above.width + row.width - 1 <= width and not has_id
