"""Lines of text as rows of cells, by the csv module."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import NamedTuple

from gensim_pmivec._paths import FilePath

ROWS_ABOVE_HEADER = 20
_NO_SEPARATOR = "\x1f"
_SPARKS_QUOTE = re.compile(r'\\"[^",;\t|\n]')  # which a standard quoted cell cannot hold


class Row(NamedTuple):
    path: FilePath
    number: int  # of its first line
    cells: list[str]  # stripped, and without the empty ones at the end
    width: int  # counting those
    separator: str

    def error(self, problem: str) -> ValueError:
        return ValueError(f"{self.path}, line {self.number}: {problem}; its cells are {self.cells!r:.120}")


def split_rows(
    lines: Iterable[str], path: FilePath, separator: str, quoted: bool, first: int = 1, strict: bool = True
) -> Iterator[Row]:
    """Unless cells may be `quoted`, a quotation mark is text like any other."""
    csv.field_size_limit(max(csv.field_size_limit(), 1 << 27))
    reader = csv.reader(
        map(_in_standard_quoting, lines) if quoted else lines,
        delimiter=separator,
        quoting=csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE,
        skipinitialspace=True,
        strict=strict,
    )
    number = first
    try:
        for written in reader:
            cells = [cell.strip() for cell in written]
            while cells and not cells[-1]:
                cells.pop()
            yield Row(path, number, cells, len(written), separator)
            number = first + reader.line_num
    except csv.Error as error:
        problem = f"the row is malformed: a quoted cell must end at a separator or a line's end ({error})"
        raise ValueError(f"{path}, line {number}: {problem}") from None


def _in_standard_quoting(line: str) -> str:
    """Spark escapes a quotation mark with a backslash, and people leave a space after the last one."""
    if '\\"' in line and (_SPARKS_QUOTE.search(line) or (line.count('"') % 2 and line.count('"') > 1)):
        line = re.sub(r'\\(["\\])', lambda match: match[1].replace('"', '""'), line)
    return line.rstrip(" \n") + "\n"


def places_named(name: str, header: Sequence[str]) -> list[int]:
    """The columns with just this name, or else with this name in any case and spacing."""
    exact = [place for place, cell in enumerate(header) if cell == name]
    words = name.casefold().split()
    return exact or [place for place, cell in enumerate(header) if cell.casefold().split() == words]


def place_of(name: str, header: Sequence[str], path: FilePath) -> int:
    if len(places := places_named(name, header)) != 1:
        problem = f"{len(places)} columns named" if places else "no column"
        raise ValueError(f"{path} has {problem} {name!r}; its header is {list(header) or 'missing'}")
    return places[0]


def read_columns(
    lines: Iterator[str], path: FilePath, names: Sequence[str], quoted: bool
) -> Iterator[tuple[int, list[str]]]:
    """The line's number and the named cells, for each row below the header, which has the first name."""
    head = list(islice(lines, ROWS_ABOVE_HEADER + 1))
    if not any(line.strip() for line in head) and not any(line.strip() for line in lines):
        return
    header = _find_header(head, path, names[0], quoted)
    places, width = [place_of(name, header.cells, path) for name in names], len(header.cells)
    # A table of one column has no separators, so a comma is text.
    separator, above = header.separator if header.width > 1 else _NO_SEPARATOR, None
    body = chain(head[header.number - 1 :], lines)
    for row in islice(split_rows(body, path, separator, quoted, header.number, header.width > 1), 1, None):
        if not row.cells or row.cells == header.cells:  # files that were joined end to end repeat the header
            continue
        if len(row.cells) > header.width or row.width < min(max(places) + 1, width - 1):
            cure = "quote cells that hold separators" if quoted else "if cells are quoted, read it as csv"
            raise row.error(f"the row is malformed ({row.width} cells, where the header has {width}; {cure})")
        if any(places) and above and above.width + row.width - 1 <= width and not _has_id(row, above):
            raise row.error("this short row may be the rest of a cell above: quote a cell of several lines")
        above = row
        yield row.number, [row.cells[place] if place < len(row.cells) else "" for place in places]


def header_of(lines: Iterator[str], path: FilePath, name: str, quoted: bool) -> list[str]:
    head = list(islice(lines, ROWS_ABOVE_HEADER + 1))
    return _find_header(head, path, name, quoted).cells if any(map(str.strip, head)) else []


def _find_header(head: list[str], path: FilePath, name: str, quoted: bool) -> Row:
    """The first row that has the name. One that follows a full row of its own width is data, not a header."""
    found = []
    for separator in ",;\t|" if quoted else "\t":
        full_width = 0
        for row in split_rows(head, path, separator, quoted, strict=False):
            if places_named(name, row.cells) and (row.width != full_width or full_width == 1):
                found.append(row)
            full_width = row.width if sum(map(bool, row.cells)) == row.width else 0
    if not found:
        start = next(filter(str.strip, head), "").strip()
        raise ValueError(f"{path} has no header with the field {name!r}: it starts with {start[:200]!r}")
    header = min(found, key=lambda row: (row.number, -row.width))
    for row in found:
        if header.width == 1 < len(row.cells):
            raise row.error(f"this may be a header under the title {name!r}: remove that, or quote this")
    return header


def _has_id(row: Row, above: Row) -> bool:
    first, second = (re.sub(r"\d+", "0", each.cells[0]) for each in (above, row))
    return first == second and " " not in second
