"""Readers for pairs of words or sentences with a rating."""

import math
import re
from collections import Counter

from gensim_pmivec._paths import FilePath
from gensim_pmivec.evaluation._tables import Columns, Row, find_columns, named, read_rows

_NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)(e[-+]?\d+)?", re.IGNORECASE)
_NO_VALUE = re.compile(r"nan|n/?a|null|none|[-+]?inf(inity)?|#[a-z/0]+[!?]|#n/a|[-?]+", re.IGNORECASE)
_PUBLISHED_RATINGS = ("SimLex999", "relatedness_score", "Human (mean)")
_ASK_FOR_COLUMNS = "pass the reader columns=(first, second, rating), as names or places from 0"


def read_word_pairs(
    path: FilePath, *, columns: Columns | None = None, encoding: str = "utf-8"
) -> list[tuple[str, str, float]]:
    """Read (word, word, rating) from a file with tabs, commas, semicolons or spaces between cells.

    Parameters
    ----------
    path : path
        Titles, a header, blank lines and comments after "# " are passed over.
    columns : three names or places, optional
        The columns of the first word, the second and the rating, for a file that leaves them in doubt.
    encoding : str

    Raises
    ------
    ValueError
        For a malformed line, which it names.
    """
    return _read(path, columns, encoding, "\t;, ", skip_unrated=False)


def read_sentence_pairs(
    path: FilePath, *, columns: Columns | None = None, encoding: str = "utf-8"
) -> list[tuple[str, str, float]]:
    """Read (sentence, sentence, rating) from a file with tabs, commas or semicolons between cells.

    Pairs with an empty rating, which the STS sets have, are passed over. The rest is as for
    :func:`read_word_pairs`.
    """
    return _read(path, columns, encoding, "\t;,", skip_unrated=True)


def _read(
    path: FilePath, columns: Columns | None, encoding: str, separators: str, *, skip_unrated: bool
) -> list[tuple[str, str, float]]:
    rows = read_rows(path, encoding, separators, _could_be_pair)
    header, rows = _take_header(rows)
    width = _usual_width(rows)
    places = _guess_columns(header, rows) if columns is None else find_columns(columns, 3, header, path)
    pairs = []
    for row in rows:
        first, second, rating = row.pick(places)
        # Below five columns, a cell too many is a stray separator; above, sets list each person's rating.
        if len(row.cells) > max(width, len(header)) and (header or width < 5):
            raise row.line.error(f"{len(row.cells)} cells, where other lines have {width}")
        unrated = skip_unrated and places[2] < row.width  # an empty cell, not a lost separator
        if not (first and second and (rating or unrated)):
            raise row.line.error("expected two texts and a rating, but one is missing")
        if rating:
            pairs.append((first, second, _parse_rating(rating, row)))
    if not pairs:
        raise ValueError(f"{path} has no rated pairs")
    return pairs


def _could_be_pair(cells: list[str]) -> bool:
    return len(cells) >= 3 and any(map(_NUMBER.fullmatch, cells))


def _usual_width(rows: list[Row]) -> int:
    widths = Counter(len(row.cells) for row in rows if _could_be_pair(row.cells))
    return max(widths, key=lambda width: (widths[width], -width), default=3)


def _named_columns(header: list[str]) -> list[int]:
    texts = named(r"^(word|sentence|text|term|w|s|sent)[\s_-]*[12ab]$", header)
    ratings = named(r"score|similarity|rating|relatedness|mean|^simlex|^sim$", header)
    return [*texts, *ratings] if len(texts) == 2 and len(ratings) == 1 else []


def _take_header(rows: list[Row]) -> tuple[list[str], list[Row]]:
    """Find the header above the first rating, and drop the title above it."""
    for place, row in enumerate(rows):
        if _named_columns(row.cells):
            return row.cells, rows[place + 1 :]
        if any(_NUMBER.match(cell) or _NO_VALUE.fullmatch(cell) for cell in row.cells):
            break
    else:
        raise rows[0].line.error("expected two texts and a rating, but no line holds a number")
    full = [above for above in range(place) if sum(map(bool, rows[above].cells)) >= 3]
    if not full:
        return [], rows
    # A later row of the same width is a pair with a bad rating, and must be reported as one.
    place = next(above for above in full if len(rows[above].cells) == len(rows[full[-1]].cells))
    rows[place].line.warn(f"taking {rows[place].line.text!r} as a header")
    return rows[place].cells, rows[place + 1 :]


def _guess_columns(header: list[str], rows: list[Row]) -> list[int]:
    width = _usual_width(rows)
    numbers = Counter(p for row in rows for p, cell in enumerate(row.cells) if _NUMBER.fullmatch(cell))
    if places := _named_columns(header):
        if set(numbers) - set(places) and header[places[2]] not in _PUBLISHED_RATINGS:
            rows[0].line.warn(f"taking {header[places[2]]!r} as the rating; if not, {_ASK_FOR_COLUMNS}")
        return places
    if width == 3:
        rating = max((2, 0, 1), key=numbers.__getitem__)
        return [*(place for place in range(3) if place != rating), rating]
    numeric = [place for place in range(width) if 2 * numbers[place] > len(rows)]
    if not header and width >= 5 and numeric == list(range(2, width)):  # the mean rating, then each person's
        rows[0].line.warn(f"taking the third column as the rating; if not, {_ASK_FOR_COLUMNS}")
        return [0, 1, 2]
    raise rows[0].line.error(f"cannot tell which of the {width} columns to use: {_ASK_FOR_COLUMNS}")


def _parse_rating(cell: str, row: Row) -> float:
    # Spreadsheets put semicolons between cells where the comma is the decimal mark.
    written = cell.replace(",", ".") if row.separator == ";" else cell
    if "," in written or not _NUMBER.fullmatch(written) or not math.isfinite(float(written)):
        raise row.line.error(f"the rating {cell!r} is not a number such as 7.5")
    return float(written)
