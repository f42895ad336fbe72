"""Lines of text as rows of cells."""

import csv
import logging
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice, tee
from typing import Any, NamedTuple

from gensim_pmivec._paths import FilePath

logger = logging.getLogger(__name__)
_MAX_CELL_CHARACTERS = 1 << 27
_SPACED_CELL = re.compile(r'"(?!\s)(?:[^"]|"")*"(?!\S)|\S+')


class Row(NamedTuple):
    path: FilePath
    number: int  # of its first line
    text: str
    separator: str
    cells: list[str]  # stripped, and without the empty ones at the end
    width: int  # the number of cells, counting the empty ones at the end
    bad_quotes: bool  # if so, the cells are the line cut at every separator

    def error(self, problem: str) -> ValueError:
        return ValueError(f"{self.path}, line {self.number}: {problem}; the line is {self.text[:120]!r}")

    def warn(self, guess: str) -> None:
        logger.warning("%s, line %d: %s", self.path, self.number, guess)


def read_table(
    lines: Iterable[str], path: FilePath, separators: str, quoted: str, merit: Callable[[Iterator[Row]], Any]
) -> Iterator[Row]:
    """Try each of `separators`, and split at the one whose rows get the highest `merit`, or the first such.

    `merit` should read only a few rows, as they are all held in memory.
    With the separators in `quoted`, quotation marks follow CSV's rules. With the others they are text.
    """
    csv.field_size_limit(max(csv.field_size_limit(), _MAX_CELL_CHARACTERS))
    lines, *trials = tee(lines, len(separators) + 1)
    merits = [merit(_rows(trial, path, s, s in quoted)) for trial, s in zip(trials, separators, strict=True)]
    best = separators[merits.index(max(merits))]
    return _rows(lines, path, best, best in quoted)


def places_named(name: str, header: Sequence[str]) -> list[int]:
    """The columns with just this name, or else with this name in any case and spacing."""
    exact = [place for place, cell in enumerate(header) if cell == name]
    words = name.casefold().split()
    return exact or [place for place, cell in enumerate(header) if cell.casefold().split() == words]


def unquoted(cell: str) -> str:
    """What stands between the quotation marks, if `cell` is one quoted text."""
    cells, _ = _parse_record(cell, iter(()), "\t") if cell.startswith('"') else ([], 1)
    return cells[0].strip() if cells else cell


def _rows(lines: Iterator[str], path: FilePath, separator: str, quoted: bool) -> Iterator[Row]:
    """`lines` must come from `tee`, so that a record can look ahead without using lines up."""
    number = 1
    dialect = csv.reader((), delimiter=separator, skipinitialspace=True, strict=True).dialect
    for text in lines:
        has_quotes, length = quoted and '"' in text, 1
        parsed = _plain_record(text, dialect) if has_quotes else []
        if has_quotes and not parsed:
            parsed, length = _parse_record(text, lines, separator)
            text += "".join(islice(lines, length - 1))
        text = text.removesuffix("\n")
        written = parsed or (_SPACED_CELL.findall(text) if separator == " " else text.split(separator))
        cells = list(map(str.strip, written))
        while cells and not cells[-1]:
            cells.pop()
        yield Row(path, number, text, separator, cells, len(written), has_quotes and not parsed)
        number += length


def _plain_record(line: str, dialect: Any) -> list[str]:
    """The quick way for most records, which are one line with no escapes. No cells for the others."""
    try:
        return [] if '\\"' in line else next(csv.reader((line,), dialect))
    except csv.Error:
        return []


def _parse_record(first: str, lines: Iterator[str], separator: str) -> tuple[list[str], int]:
    """The cells of the record that starts at `first` (none if it is malformed), and its number of lines."""
    for rewritten in str, _in_standard_quoting:
        _, to_parse, as_written = tee(lines, 3)
        source = map(rewritten, chain([first], to_parse))
        reader = csv.reader(source, delimiter=separator, skipinitialspace=True, strict=True)
        with suppress(csv.Error):
            cells = next(reader)
            text = first + "".join(islice(as_written, reader.line_num - 1))
            # An escaped \" was taken for the end of a cell if the true closing mark is left over.
            if not ('\\"' in text and text.count('"') % 2 and any(cell.endswith("\\") for cell in cells)):
                return cells, reader.line_num
    return [], 1


def _in_standard_quoting(line: str) -> str:
    """Spark escapes with a backslash, and people leave a space after the last quotation mark."""
    return re.sub(r'\\(["\\])', lambda match: match[1].replace('"', '""'), line).rstrip() + "\n"
