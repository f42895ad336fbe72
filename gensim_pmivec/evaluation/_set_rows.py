"""Which rows and columns of a test set's file hold its items."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from pathlib import Path

from gensim_pmivec._paths import FilePath, is_folder, located, shown
from gensim_pmivec._text.raw_files import find_files, read_text
from gensim_pmivec._text.table import Row, places_named, read_table, unquoted
from gensim_pmivec._warning import in_python

Columns = Sequence[str | int]
_COMMENT = re.compile(r"\s*#([\s#]|$)")
_ROWS_TO_SAMPLE = 500
_UNCLOSED = "a quoted cell must end at a separator on its own line"
_OTHER_ENCODING = "save it as UTF-8" + in_python("the reader also takes encoding=, such as 'cp1252'")


def read_lines(path: FilePath, encoding: str) -> list[str]:
    """Return the lines that are not blank, stripped."""
    lines = read_text(located(path), encoding, _OTHER_ENCODING, by_line=True)
    return [line.strip() for line in lines if line.strip()]


def parts_of(path: FilePath) -> list[FilePath]:
    """The files of a table that Spark wrote as a folder. Anything else has none."""
    files = find_files([path]) if is_folder(path) else []
    return files if all(re.match(r"part-(\w-)?\d{5}", Path(file).name) for file in files) else []


def read_rows(path: FilePath, encoding: str, fits: Callable[[list[str]], bool], *, words: bool) -> list[Row]:
    """Split a file at the separator that most often gives cells that `fits` accepts.

    Comments and empty rows are dropped, and so are titles: lines of one cell above all others.
    Spaces can separate `words`, but not sentences.
    """
    rows: list[Row] = []
    for name in parts_of(path) or [located(path)]:
        part = _file_rows(name, encoding, fits, words)
        rows += part[1:] if rows and part and part[0].cells == rows[0].cells else part  # each has the header
    if not rows:
        expected = "tabs, semicolons, commas or spaces" if words else "tabs, semicolons or commas"
        raise ValueError(f"{shown(path)} has no lines with {expected} between their cells")
    return rows


def below_header(rows: list[Row]) -> list[Row]:
    """Files joined end to end repeat the header."""
    return [row for row in rows if row.cells != rows[0].cells]


def _file_rows(name: FilePath, encoding: str, fits: Callable[[list[str]], bool], words: bool) -> list[Row]:
    def is_item(row: Row) -> bool:
        return not row.bad_quotes and fits(row.cells)

    def merit(rows: Iterator[Row]) -> tuple[int, bool]:
        kept = (_unquote(row) for row in rows if row.cells and not _COMMENT.match(row.text))
        sample = list(islice(kept, _ROWS_TO_SAMPLE))
        return sum(map(is_item, sample)), any(row.separator in row.text for row in sample)

    lines = read_text(name, encoding, _OTHER_ENCODING, by_line=True)
    table = read_table(lines, name, "\t;, " if words else "\t;,", quoted=";,", merit=merit)
    rows: list[Row] = []
    for row in map(_unquote, table):
        if _COMMENT.match(row.text):
            # A sentence can start with "# " too. Then its line has the shape of the other rows.
            like_the_rest = rows and row.width == rows[0].width and not _ends_like_prose(row)
            if words or not (like_the_rest and is_item(row)):
                continue
            row.warn(f"taking {row.text[:120]!r} as data; if it is a comment, remove it")
        elif row.text.startswith("#") and not is_item(row):  # otherwise it is a hashtag
            continue
        # Between tabs, the first line of a quoted cell would pass for a title.
        opens_cell = not rows and row.width == 1 and row.text.startswith('"') and row.text.count('"') % 2
        if row.bad_quotes or opens_cell:
            raise row.error(_UNCLOSED)
        if len(row.cells) > (0 if rows else 1):
            rows.append(row)
    return rows


def _ends_like_prose(row: Row) -> bool:
    """As "# checked, twice" does, with a space after its last comma."""
    return row.text.rpartition(row.separator)[2].startswith(" ")


def _unquote(row: Row) -> Row:
    """Published sets with tabs hold stray quotation marks, so only those around a whole cell count."""
    if row.separator in ";," or '"' not in row.text:
        return row
    cells = list(map(unquoted, row.cells))
    while cells and not cells[-1]:
        cells.pop()
    return row._replace(cells=cells)


def pick(row: Row, places: Sequence[int]) -> list[str]:
    """Return an item's cells. Only a header may span lines: an item that does has a stray quotation mark."""
    if "\n" in row.text:
        raise row.error(_UNCLOSED)
    return [row.cells[place] if place < len(row.cells) else "" for place in places]


def places_matching(pattern: str, header: Sequence[str]) -> list[int]:
    return [place for place, name in enumerate(header) if re.search(pattern, name, re.IGNORECASE)]


def find_columns(columns: Columns, count: int, header: Sequence[str], path: FilePath) -> list[int]:
    """Turn the names or places that a caller gave into places."""
    if isinstance(columns, str) or len(set(columns)) != count:
        raise ValueError(f"columns must be {count} different names or places, not {columns!r}")
    for column in columns:
        if not places_named(column, header) if isinstance(column, str) else column < 0:
            raise ValueError(
                f"{shown(path)} has no column {column!r}; its header is {list(header) or 'missing'}"
            )
    return [places_named(column, header)[0] if isinstance(column, str) else column for column in columns]
