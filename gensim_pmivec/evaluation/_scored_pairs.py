"""Readers for pairs of words or sentences with a rating."""

import math
import re
from collections import Counter

from gensim_pmivec._paths import FilePath, shown
from gensim_pmivec._text.table import Row
from gensim_pmivec._warning import in_python
from gensim_pmivec.evaluation._set_rows import (
    Columns,
    below_header,
    find_columns,
    pick,
    places_matching,
    read_rows,
)

_NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)(e[-+]?\d+)?", re.IGNORECASE)
_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")
_NO_VALUE = re.compile(r"nan|n/?a|null|none|[-+]?inf(inity)?|#[a-z/0]+[!?]|#n/a|[-?]+", re.IGNORECASE)
_PUBLISHED_RATINGS = ("SimLex999", "relatedness_score", "Human (mean)")
_UNNAMED_DATAFRAME = ["", "0", "1", "2"]
_ASK_FOR_COLUMNS = "keep only the two texts and the rating" + in_python(
    "the reader also takes columns=(first, second, rating), as names or places from 0"
)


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
    return _read(path, columns, encoding, words=True)


def read_sentence_pairs(
    path: FilePath, *, columns: Columns | None = None, encoding: str = "utf-8"
) -> list[tuple[str, str, float]]:
    """Read (sentence, sentence, rating) from a file with tabs, commas or semicolons between cells.

    Pairs with an empty rating, which the STS sets have, are passed over. The rest is as for
    :func:`read_word_pairs`.
    """
    return _read(path, columns, encoding, words=False)


def _read(
    path: FilePath, columns: Columns | None, encoding: str, *, words: bool
) -> list[tuple[str, str, float]]:
    rows = read_rows(path, encoding, _could_be_pair, words=words)
    header_row, rows = _take_header(rows)
    header = header_row.cells if header_row else []
    width = _usual_width(rows)
    places = _guess_columns(header, rows) if columns is None else find_columns(columns, 3, header, path)
    if header_row and not _is_surely_header(header):
        header_row.warn(f"taking {header_row.text!r} as a header")
    # 1,234 may be a thousand. Semicolons, or another rating such as 7,35, show that the comma is decimal.
    ratings = [pick(row, places)[2] for row in rows]
    decimal_comma = any("," in cell and not _THOUSANDS.fullmatch(cell) for cell in ratings)
    pairs = []
    for row in rows:
        first, second, rating = pick(row, places)
        # Only wide sets with no header may vary in width: they list as many ratings as a pair was given.
        if len(row.cells) > max(width, len(header)) and (header or width < 5):
            raise row.error(f"{len(row.cells)} cells, where other lines have {width}")
        may_be_unrated = not words and places[2] < row.width  # its cell is there, even if empty
        if not (first and second and (rating or may_be_unrated)):
            raise row.error("expected two texts and a rating, but one is missing")
        if rating:
            pairs.append((first, second, _parse_rating(rating, row, decimal_comma or row.separator == ";")))
    if not pairs:
        raise ValueError(f"{shown(path)} has no rated pairs")
    return pairs


def _could_be_pair(cells: list[str]) -> bool:
    return len(cells) >= 3 and any(map(_NUMBER.fullmatch, cells))


def _usual_width(rows: list[Row]) -> int:
    """The commonest number of cells in a pair's line, or the least of several."""
    widths = Counter(len(row.cells) for row in rows if _could_be_pair(row.cells))
    return max(widths, key=lambda width: (widths[width], -width), default=3)


def _named_columns(header: list[str]) -> list[int]:
    texts = places_matching(r"^(word|sentence|text|term|w|s|sent)[\s_-]*[12ab]$", header)
    ratings = places_matching(r"score|similarity|rating|relatedness|mean|^simlex|^sim$", header)
    return [*texts, *ratings] if len(texts) == 2 and len(ratings) == 1 else []


def _is_surely_header(cells: list[str]) -> bool:
    return bool(_named_columns(cells)) or cells == _UNNAMED_DATAFRAME


def _take_header(rows: list[Row]) -> tuple[Row | None, list[Row]]:
    """Find the header above the first rating, and drop the title above it."""
    for place, row in enumerate(rows):
        if _is_surely_header(row.cells):
            return row, below_header(rows[place:])
        if any(_NUMBER.match(cell) or _NO_VALUE.fullmatch(cell) for cell in row.cells):
            break
    else:
        raise rows[0].error("expected two texts and a rating, but no line holds a number")
    full = [above for above in range(place) if sum(map(bool, rows[above].cells)) >= 3]
    if not full:
        return None, rows
    # A later row of the same width is a pair with a bad rating, and must be reported as one.
    place = next(above for above in full if len(rows[above].cells) == len(rows[full[-1]].cells))
    return rows[place], below_header(rows[place:])


def _guess_columns(header: list[str], rows: list[Row]) -> list[int]:
    width = _usual_width(rows)
    numbers = Counter(p for row in rows for p, cell in enumerate(row.cells) if _NUMBER.fullmatch(cell))
    # DataFrame.to_csv writes the index first, under an empty name.
    start = int(width > 3 and header[:1] in ([""], ["Unnamed: 0"]))
    if places := _named_columns(header):
        if set(numbers) - {*places, *range(start)} and header[places[2]] not in _PUBLISHED_RATINGS:
            rows[0].warn(f"taking {header[places[2]]!r} as the rating; if not, {_ASK_FOR_COLUMNS}")
        return places
    if width - start == 3:
        rating = max((start + 2, start, start + 1), key=numbers.__getitem__)
        return [*(place for place in range(start, width) if place != rating), rating]
    numeric = [place for place in range(width) if 2 * numbers[place] > len(rows)]
    if not header and width >= 5 and numeric == list(range(2, width)):  # the mean rating, then each person's
        rows[0].warn(f"taking the third column as the rating; if not, {_ASK_FOR_COLUMNS}")
        return [0, 1, 2]
    raise rows[0].error(f"cannot tell which of the {width} columns to use: {_ASK_FOR_COLUMNS}")


def _parse_rating(cell: str, row: Row, decimal_comma: bool) -> float:
    if _THOUSANDS.fullmatch(cell) and not decimal_comma:
        raise row.error(f"the rating {cell!r} may have a decimal comma or thousands: write it as 7.5 or 7500")
    written = cell.replace(",", ".")
    if not _NUMBER.fullmatch(written) or not math.isfinite(float(written)):
        raise row.error(f"the rating {cell!r} is not a number such as 7.5")
    return float(written)
