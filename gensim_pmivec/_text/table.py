"""Lines of text as rows of cells."""

import csv
import logging
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import tee
from typing import Any, NamedTuple

logger = logging.getLogger(__name__)
_MAX_CELL_CHARACTERS = 1 << 27
_SPACED_CELL = re.compile(r'"(?!\s)(?:[^"]|"")*"(?!\S)|\S+')


class Row(NamedTuple):
    path: str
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
    lines: Iterable[str], path: str, separators: str, quoted: str, merit: Callable[[Iterator[Row]], Any]
) -> Iterator[Row]:
    """Split at the first of `separators` whose rows have the highest `merit`. It should read only a few.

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
    cells, _ = _parse_record([cell], iter(()), "\t") if cell.startswith('"') else ([], 1)
    return cells[0].strip() if cells else cell


def _rows(lines: Iterator[str], path: str, separator: str, quoted: bool) -> Iterator[Row]:
    number = 1
    ahead: list[str] = []  # lines that have been read, and are in no row yet
    dialect = csv.reader((), delimiter=separator, skipinitialspace=True, strict=True).dialect
    while text := ahead.pop(0) if ahead else next(lines, ""):
        has_quotes, length = quoted and '"' in text, 1
        parsed = _plain_record(text, dialect) if has_quotes else []
        if has_quotes and not parsed:
            ahead.insert(0, text)
            parsed, length = _parse_record(ahead, lines, separator)
            text, ahead = "".join(ahead[:length]), ahead[length:]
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


def _parse_record(ahead: list[str], lines: Iterator[str], separator: str) -> tuple[list[str], int]:
    """The cells of the next record (none if it is malformed) and its number of lines. Adds to `ahead`."""

    def from_start() -> Iterator[str]:
        yield from ahead
        for line in lines:
            ahead.append(line)
            yield line

    for source in from_start(), map(_in_standard_quoting, from_start()):
        reader = csv.reader(source, delimiter=separator, skipinitialspace=True, strict=True)
        with suppress(csv.Error):
            cells = next(reader)
            # A cell that was cut short at \" leaves its true closing mark over.
            text = "".join(ahead[: reader.line_num])
            if not ('\\"' in text and text.count('"') % 2 and any(cell.endswith("\\") for cell in cells)):
                return cells, reader.line_num
    return [], 1


def _in_standard_quoting(line: str) -> str:
    """Spark escapes with a backslash, and people leave a space after the last quotation mark."""
    return re.sub(r'\\(["\\])', lambda match: match[1].replace('"', '""'), line).rstrip() + "\n"
