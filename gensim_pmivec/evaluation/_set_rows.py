"""Which rows and columns of a test set's file hold its items."""

import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from gensim_pmivec._paths import FilePath, is_folder, located, shown
from gensim_pmivec._text.raw_files import Decoding, find_files, lines_of
from gensim_pmivec._text.table import Row, place_of, split_rows
from gensim_pmivec._warning import in_python

Columns = Sequence[str | int]
Fits = Callable[[list[str]], bool]
_COMMENT = re.compile(r"\s*#([\s#]|$)")
_SPACED_CELL = re.compile(r'"(?!\s)(?:[^"]|"")*"(?!\S)|\S+')
_QUOTED_CELL = re.compile(r'"((?:[^"]|"")*)"')
_UNCLOSED = "a quoted cell must end at a separator on its own line"
_OTHER_ENCODING = "save it as UTF-8" + in_python("the reader also takes encoding=, such as 'cp1252'")


def read_lines(path: FilePath, encoding: str) -> list[str]:
    return list(lines_of(Decoding(encoding, advice=_OTHER_ENCODING).read(located(path))))


def parts_of(path: FilePath) -> list[FilePath]:
    """The files of a table that Spark wrote as a folder. Anything else has none."""
    files = find_files(path) if is_folder(path) else []
    return files if all(re.match(r"part-(\w-)?\d{5}", Path(file).name) for file in files) else []


def read_rows(path: FilePath, encoding: str, fits: Fits, *, words: bool) -> list[Row]:
    """Split a file at the separator that most often gives cells that `fits` accepts.

    Comments and empty rows are dropped, and so are titles: lines of one cell above all others.
    Spaces can separate `words`, but not sentences.
    """
    rows: list[Row] = []
    for name in parts_of(path) or [located(path)]:
        lines = read_lines(name, encoding)
        items = ["" if _COMMENT.match(line) else line for line in lines[:500]]
        fitting = {
            separator: sum(fits(row.cells) for row in _split(items, name, separator, False))
            + any(separator in line for line in items) / 2
            for separator in ("\t;, " if words else "\t;,")
        }
        for row in _split(lines, name, max(fitting, key=fitting.__getitem__), strict=True):
            line = lines[row.number - 1]
            if not rows and row.width == 1 and line.startswith('"') and line.count('"') % 2:  # not a title
                raise row.error(_UNCLOSED)
            # A hashtag may start an item, and "# " a sentence, whose last separator has no space after it.
            is_data = fits(row.cells) and not (
                _COMMENT.match(line) and (words or not rows or re.search(r"[,;] [^,;]*$", line))
            )
            if (is_data or not line.lstrip().startswith("#")) and len(row.cells) > (0 if rows else 1):
                rows.append(row)
    if not rows:
        expected = "tabs, semicolons, commas or spaces" if words else "tabs, semicolons or commas"
        raise ValueError(f"{shown(path)} has no lines with {expected} between their cells")
    return rows


def _split(lines: list[str], path: FilePath, separator: str, strict: bool) -> Iterator[Row]:
    """Published sets with tabs hold stray quotation marks, so there only those around a whole cell count."""
    if separator == " ":
        lines = ["\t".join(_SPACED_CELL.findall(line)) for line in lines]
    for row in split_rows(lines, path, separator.replace(" ", "\t"), separator in ";,", strict=strict):
        if separator not in ";,":
            quoted = map(_QUOTED_CELL.fullmatch, row.cells)
            row.cells[:] = [
                q[1].replace('""', '"').strip() if q else c for q, c in zip(quoted, row.cells, strict=True)
            ]
        yield row


def below_header(rows: list[Row]) -> list[Row]:
    """Files joined end to end repeat the header."""
    return [row for row in rows if row.cells != rows[0].cells]


def pick(row: Row, places: Sequence[int]) -> list[str]:
    """An item's cells. Only a header may span lines: an item that does has a stray quotation mark."""
    if any("\n" in cell for cell in row.cells):
        raise row.error(_UNCLOSED)
    return [row.cells[place] if place < len(row.cells) else "" for place in places]


def places_matching(pattern: str, header: Sequence[str]) -> list[int]:
    return [place for place, name in enumerate(header) if re.fullmatch(pattern, name, re.IGNORECASE)]


def find_columns(columns: Columns, count: int, header: Sequence[str], path: FilePath) -> list[int]:
    """Turn the names or places that a caller gave into places."""
    if isinstance(columns, str) or len({c for c in columns if isinstance(c, str) or c >= 0}) != count:
        raise ValueError(f"columns must be {count} different names or places from 0, not {columns!r}")
    return [place_of(each, header, located(path)) if isinstance(each, str) else each for each in columns]
