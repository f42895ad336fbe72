"""What a caller wants of a table, and what it gets. The values in a column never say what it means."""

import math
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from numbers import Integral
from typing import Any, NamedTuple

from gensim_pmivec.errors import InputError

Column = str | int  # a name, or a place from 0

# How R, pandas, spreadsheets and databases write a missing value.
MISSING = {"", "NA", "N/A", "#N/A", "NULL", "null", "None", "NaN", "nan", "NaT", "<NA>", "\\N"}
_WHOLE_FLOAT = re.compile(r"(-?[1-9]\d*|0)\.0")


@dataclass(frozen=True)
class Layout:
    """Which columns are wanted. The user's `columns` decide, or else the header, or else a specification."""

    advice: str  # names the argument that says which columns to use
    columns: Sequence[Column] | None = None
    # The places of the columns in a header that the caller knows, or None if these cells are no such header.
    by_header: Callable[[list[str]], Sequence[int] | None] = lambda cells: None
    # Their places in any other table of this width, or None if nothing says.
    by_specification: Callable[[int], Sequence[int] | None] = lambda width: None
    has_prose: bool = False  # so spaces and "::" never separate cells
    has_metadata: bool = False  # in the columns after the first, so a row may lack it
    has_comments: bool = False  # lines that start with "# " or "% "
    keeps_empty_rows: bool = False  # such as ",,", as pandas does. A blank line is never a row.

    def __post_init__(self) -> None:
        columns = self.columns
        if columns is None:
            return
        are_columns = isinstance(columns, list | tuple) and all(map(_is_column, columns))
        if not are_columns or len(set(columns)) < len(columns):
            raise InputError(f"columns must be different names, or places from 0, not {columns!r:.80}")

    @property
    def names(self) -> list[str]:
        """The columns that the user gave by name."""
        return [column for column in self.columns or () if isinstance(column, str)]

    def places(self, origin: object, header: list[str] | None, first: Sequence[Any]) -> list[int]:
        """Return the places of the wanted columns. `first` is the header, or else the first row."""
        if self.columns is None:
            found = (header and self.by_header(header)) or self.by_specification(len(first))
        else:
            found = [_place_of(column, header or [], origin) for column in self.columns]
        kind = "the columns" if header else "no header, and rows such as"
        described = f"{origin} has {kind} {list(first)!r:.200}"
        if not found:
            raise InputError(f"{described}, and nothing says which to use: {self.advice}")
        if max(found) >= len(first) or len(set(found)) < len(found):
            raise InputError(f"{described}, which are too few: {self.advice}")
        return list(found)


class Block(NamedTuple):
    """Some rows. Text files give stripped strings. Other cells keep their type, and a missing one is None."""

    origin: str
    rows: Sequence[Any]  # a line's number, a record's from 1, or a frame's index label
    columns: list[Any]  # a list for each wanted column, or an array if it is of numbers with none missing
    unit: str = "line"

    def lists(self) -> list[list[Any]]:
        """Return the columns as lists of Python's own values."""
        return [column if isinstance(column, list) else column.tolist() for column in self.columns]

    def records(self) -> Iterator[tuple[Any, ...]]:
        """Yield the wanted cells of each row."""
        return zip(*self.lists(), strict=True)

    def error(self, at: int, problem: str) -> InputError:
        """Make an error that names the block's row `at`."""
        return InputError(f"{self.origin}, {self.unit} {self.rows[at]}: {problem}")


@dataclass(frozen=True)
class Table:
    """A table's blocks, which can be iterated once. An empty table has no `places`."""

    header: list[str] | None = None
    places: list[int] = field(default_factory=list)
    blocks: Iterator[Block] = field(default_factory=lambda: iter(()))
    separator: str | None = None  # only delimited text has one

    def __iter__(self) -> Iterator[Block]:
        return self.blocks


def as_id(cell: Any) -> Any:
    """Return a cell of ids or times, or None if it is missing. 10.0 is 10, as pandas writes beside a gap."""
    if isinstance(cell, bytes):
        cell = cell.decode(errors="backslashreplace")  # an id may be binary, as a UUID is
    if isinstance(cell, str):
        if cell in MISSING:
            return None
        return cell.removesuffix(".0") if _WHOLE_FLOAT.fullmatch(cell) else cell
    if isinstance(cell, float):
        if math.isnan(cell):
            return None
        return int(cell) if cell.is_integer() else cell
    return cell


def places_named(name: str, header: Sequence[str]) -> list[int]:
    """Find the columns with just this name, or else with this name in any case and spacing."""
    exact = [place for place, cell in enumerate(header) if cell == name]
    words = name.casefold().split()
    return exact or [place for place, cell in enumerate(header) if cell.casefold().split() == words]


def places_matching(pattern: str, header: Sequence[str]) -> list[int]:
    """Find the columns whose whole name matches a regular expression, in any case."""
    return [place for place, name in enumerate(header) if re.fullmatch(pattern, name, re.IGNORECASE)]


def _is_column(given: Any) -> bool:
    return isinstance(given, str) or (isinstance(given, Integral) and int(given) >= 0)


def _place_of(column: Column, header: Sequence[str], origin: object) -> int:
    if not isinstance(column, str):
        return int(column)
    places = places_named(column, header)
    if len(places) != 1:
        problem = f"{len(places)} columns named" if places else "no column"
        raise InputError(f"{origin} has {problem} {column!r}; its header is {list(header) or 'missing'}")
    return places[0]
