"""What a caller wants of a table, and what it gets."""

import math
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from numbers import Integral
from typing import Any, NamedTuple

from gensim_pmivec.errors import InputError

Column = str | int

MISSING = {"", "NA", "N/A", "#N/A", "NULL", "null", "None", "NaN", "nan", "NaT", "<NA>", "\\N"}
_WHOLE_FLOAT = re.compile(r"(-?[1-9]\d*|0)\.0")


@dataclass(frozen=True)
class Layout:
    """The user's `columns` decide. Without them, the header's names do, or else a format's specification."""

    advice: str  # names the argument that says which columns to use
    columns: Sequence[Column] | None = None
    # The places of the columns in a header that it knows, or None if these cells are no such header.
    by_header: Callable[[list[str]], Sequence[int] | None] = lambda cells: None
    # Their places in any other table of this width; None if nothing says.
    by_specification: Callable[[int], Sequence[int] | None] = lambda width: None
    has_prose: bool = False  # so spaces and "::" never separate cells
    has_metadata: bool = False  # in the columns after the first, so a row may lack it
    has_comments: bool = False  # lines that start with "# " or "% "

    def __post_init__(self) -> None:
        columns = self.columns
        if columns is not None and not (
            isinstance(columns, list | tuple)
            and all(
                isinstance(each, str) or (isinstance(each, Integral) and int(each) >= 0) for each in columns
            )
            and len(set(columns)) == len(columns)
        ):
            raise InputError(f"columns must be different names, or places from 0, not {columns!r:.80}")

    @property
    def names(self) -> list[str]:
        return [each for each in self.columns or () if isinstance(each, str)]

    def places(self, origin: object, header: list[str] | None, first: Sequence[Any]) -> list[int]:
        """Where the wanted columns are. `first` is the header, or else the first row."""
        if self.columns is None:
            found = (header and self.by_header(header)) or self.by_specification(len(first))
        else:
            found = [
                place_of(c, header or [], origin) if isinstance(c, str) else int(c) for c in self.columns
            ]
        has = (
            f"{origin} has {'the columns' if header else 'no header, and rows such as'} {list(first)!r:.200}"
        )
        if not found:
            raise InputError(f"{has}, and nothing says which to use: {self.advice}")
        if max(found) >= len(first) or len(set(found)) < len(found):
            raise InputError(f"{has}, which are too few: {self.advice}")
        return list(found)


class Block(NamedTuple):
    """Some rows. Text files give stripped strings. Other cells keep their type, and a missing one is None."""

    origin: str
    rows: Sequence[Any]  # a line's number, a record's from 1, or a frame's index label
    columns: list[Any]  # a list for each wanted column, or an array if it is of numbers with none missing
    unit: str = "line"

    def error(self, at: int, problem: str) -> ValueError:
        return InputError(f"{self.origin}, {self.unit} {self.rows[at]}: {problem}")

    def records(self) -> Iterator[tuple[Any, ...]]:
        return zip(*(each if isinstance(each, list) else each.tolist() for each in self.columns), strict=True)


@dataclass(frozen=True)
class Table:
    """It has no `places` if it is empty. It can be iterated once."""

    header: list[str] | None = None
    places: list[int] = field(default_factory=list)
    blocks: Iterator[Block] = field(default_factory=lambda: iter(()))
    separator: str | None = None

    def __iter__(self) -> Iterator[Block]:
        return self.blocks


def places_named(name: str, header: Sequence[str]) -> list[int]:
    """The columns with just this name, or else with this name in any case and spacing."""
    exact = [place for place, cell in enumerate(header) if cell == name]
    words = name.casefold().split()
    return exact or [place for place, cell in enumerate(header) if cell.casefold().split() == words]


def places_matching(pattern: str, header: Sequence[str]) -> list[int]:
    return [place for place, name in enumerate(header) if re.fullmatch(pattern, name, re.IGNORECASE)]


def place_of(name: str, header: Sequence[str], origin: object) -> int:
    if len(places := places_named(name, header)) != 1:
        problem = f"{len(places)} columns named" if places else "no column"
        raise InputError(f"{origin} has {problem} {name!r}; its header is {list(header) or 'missing'}")
    return places[0]


def as_id(cell: Any) -> Any:
    """A cell of ids or times, or None if it is missing. pandas writes 10 as 10.0 in a column with a gap."""
    if isinstance(cell, bytes):
        cell = cell.decode(errors="backslashreplace")  # an id may be binary, as a UUID is
    if isinstance(cell, float):
        return None if math.isnan(cell) else int(cell) if cell.is_integer() else cell
    if isinstance(cell, str):
        return None if cell in MISSING else cell[:-2] if _WHOLE_FLOAT.fullmatch(cell) else cell
    return cell
