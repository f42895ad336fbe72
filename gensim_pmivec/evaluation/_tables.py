"""Text files as rows of cells that remember their line."""

import csv
import logging
import os
import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

import smart_open

from gensim_pmivec._paths import FilePath

logger = logging.getLogger(__name__)
Columns = Sequence[str | int]
_QUOTED = re.compile(r'"((?:[^"]|"")*)"')
_SPACED_CELL = re.compile(r'"(?!\s)(?:[^"]|"")*"(?!\S)|\S+')
_LINES_TO_SAMPLE = 200
_SEPARATOR_NAMES = {"\t": "tabs", ";": "semicolons", ",": "commas", " ": "spaces"}


class Line(NamedTuple):
    path: str
    number: int
    text: str

    def error(self, problem: str) -> ValueError:
        return ValueError(f"{self.path}, line {self.number}: {problem}; the line is {self.text[:120]!r}")

    def warn(self, guess: str) -> None:
        logger.warning("%s, line %d: %s", self.path, self.number, guess)


class Row(NamedTuple):
    line: Line
    cells: list[str]  # without the empty ones at the end
    separator: str
    width: int  # with them

    def pick(self, places: Sequence[int]) -> list[str]:
        return [self.cells[place] if place < len(self.cells) else "" for place in places]


def read_lines(path: FilePath, encoding: str) -> list[Line]:
    """Return the lines that are not blank."""
    name = os.fspath(path)
    try:
        with smart_open.open(name, encoding=encoding) as file:
            texts = file.read().removeprefix("\ufeff").split("\n")
    except UnicodeDecodeError as error:
        number = error.object.count(b"\n", 0, error.start) + 1
        raise ValueError(
            f"{name}, line {number}: the text is not {encoding}; save it as UTF-8, or give the reader "
            "its encoding, such as encoding='cp1252'"
        ) from error
    return [Line(name, number, text) for number, text in enumerate(texts, 1) if text.strip()]


def _split(line: Line, separator: str) -> Row:
    if separator in ",;":
        cells = next(csv.reader([line.text.strip()], delimiter=separator, skipinitialspace=True, strict=True))
    else:
        # Published sets do not quote, and their sentences hold stray quotation marks.
        written = line.text.split("\t") if separator == "\t" else _SPACED_CELL.findall(line.text)
        matches = ((cell, _QUOTED.fullmatch(cell)) for cell in written)
        cells = [quoted[1].replace('""', '"') if quoted else cell for cell, quoted in matches]
    filled = [cell.strip() for cell in cells]
    while filled and not filled[-1]:
        filled.pop()
    return Row(line, filled, separator, len(cells))


def read_rows(path: FilePath, encoding: str, separators: str, fits: Callable[[list[str]], bool]) -> list[Row]:
    """Split a file at the separator that most often gives cells that `fits` accepts.

    Comments and empty rows are dropped, and so are titles: lines of one cell above all others.
    """

    def fits_with(separator: str, line: Line) -> bool:
        try:
            return fits(_split(line, separator).cells)
        except csv.Error:
            return False

    lines = [line for line in read_lines(path, encoding) if not re.match(r"\s*#([\s#]|$)", line.text)]
    sample = lines[:: len(lines) // _LINES_TO_SAMPLE + 1]
    present = [s for s in separators if any(s in line.text for line in sample)] or separators
    separator = max(present, key=lambda s: sum(fits_with(s, line) for line in sample))
    rows: list[Row] = []
    for line in lines:
        if line.text.startswith("#") and not fits_with(separator, line):  # otherwise it is a hashtag
            continue
        try:
            row = _split(line, separator)
        except csv.Error as error:
            raise line.error(f"a quoted cell must end at a separator on its own line ({error})") from error
        if len(row.cells) > (0 if rows else 1):
            rows.append(row)
    if not rows:
        expected = " or ".join(_SEPARATOR_NAMES[separator] for separator in separators)
        raise ValueError(f"{path} has no lines with {expected} between their cells")
    return rows


def named(pattern: str, header: Sequence[str]) -> list[int]:
    """Return the places of the names that hold `pattern`."""
    return [place for place, name in enumerate(header) if re.search(pattern, name, re.IGNORECASE)]


def find_columns(columns: Columns, count: int, header: Sequence[str], path: FilePath) -> list[int]:
    """Turn the names or places that a caller gave into places."""
    if isinstance(columns, str) or len(set(columns)) != count:
        raise ValueError(f"columns must be {count} different names or places, not {columns!r}")
    names = [name.casefold() for name in header]
    for column in columns:
        if column.casefold() not in names if isinstance(column, str) else column < 0:
            raise ValueError(f"{path} has no column {column!r}; its header is {list(header) or 'missing'}")
    return [names.index(column.casefold()) if isinstance(column, str) else column for column in columns]
