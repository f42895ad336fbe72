"""Readers for pairs of words or sentences with a rating."""

import logging
import math
import re
from statistics import mode

from gensim_pmivec._paths import FilePath, shown
from gensim_pmivec._text.table import Row
from gensim_pmivec._text.times import NUMBER, THOUSANDS
from gensim_pmivec._warning import in_python
from gensim_pmivec.evaluation._set_rows import (
    Columns,
    below_header,
    find_columns,
    pick,
    places_matching,
    read_rows,
)

logger = logging.getLogger(__name__)

_NO_VALUE = re.compile(r"nan|n/?a|null|none|[-+]?inf(inity)?|#[a-z/0]+[!?]|#n/a|[-?]+", re.IGNORECASE)
_TEXT_NAME = r"(word|sentence|text|term|w|s|sent)[\s_-]*[12ab]"
_RATING_NAME = r"(\W*(human|mean|average|gold|similarity|sim|relatedness|score|rating|simlex\d*)[\W_]*)+"
_Pairs = list[tuple[str, str, float]]


def read_word_pairs(path: FilePath, *, columns: Columns | None = None, encoding: str = "utf-8") -> _Pairs:
    """Read (word, word, rating) from a file with tabs, commas, semicolons or spaces between cells.

    Titles, a header, blank lines and comments after "# " are passed over, and a malformed line is a
    ValueError. `columns` has the names or places of the two words and the rating, if they are in doubt.
    """
    return _read(path, columns, encoding, words=True)


def read_sentence_pairs(path: FilePath, *, columns: Columns | None = None, encoding: str = "utf-8") -> _Pairs:
    """Read (sentence, sentence, rating), as :func:`read_word_pairs` does, but never split at spaces.

    Pairs with an empty rating, which the STS sets have, are passed over.
    """
    return _read(path, columns, encoding, words=False)


def _read(path: FilePath, columns: Columns | None, encoding: str, *, words: bool) -> _Pairs:
    header, rows = _take_header(read_rows(path, encoding, _could_be_pair, words=words))
    if not rows:
        raise ValueError(f"{shown(path)} has no rated pairs")
    width = len(header) or mode([len(row.cells) for row in rows if _could_be_pair(row.cells)] or [3])
    places = _find_columns(header, rows, width) if columns is None else find_columns(columns, 3, header, path)
    # 1,234 may be a thousand. Semicolons, or another rating such as 7,35, show that the comma is decimal.
    ratings = [pick(row, places)[2] for row in rows]
    decimal_comma = any("," in cell and not THOUSANDS.fullmatch(cell) for cell in ratings)
    pairs = []
    for row in rows:
        first, second, rating = pick(row, places)
        # Only wide sets with no header may vary in width: they list as many ratings as a pair was given.
        if len(row.cells) > width and (header or width < 5):
            raise row.error(f"{len(row.cells)} cells, where other lines have {width}")
        if not (first and second and (rating or (not words and places[2] < row.width))):
            raise row.error("expected two texts and a rating, but one is missing")
        if THOUSANDS.fullmatch(rating) and not (decimal_comma or row.separator == ";"):
            raise row.error(
                f"the rating {rating!r} may have a decimal comma or thousands: write it as 7.5 or 7500"
            )
        if rating and not (NUMBER.fullmatch(rating) and math.isfinite(_value(rating))):
            raise row.error(f"the rating {rating!r} is not a number such as 7.5")
        pairs += [(first, second, _value(rating))] if rating else []
    if not pairs:
        raise ValueError(f"{shown(path)} has no rated pairs")
    return pairs


def _value(cell: str) -> float:
    return float(cell.replace(",", "."))


def _could_be_pair(cells: list[str]) -> bool:
    return len(cells) >= 3 and any(map(NUMBER.fullmatch, cells))


def _take_header(rows: list[Row]) -> tuple[list[str], list[Row]]:
    """Find the header above the first rating, and drop the title above it."""
    for place, row in enumerate(rows):
        if len(places_matching(_TEXT_NAME, row.cells)) == 2 or row.cells == ["", "0", "1", "2"]:
            return row.cells, below_header(rows[place:])
        if any(NUMBER.match(cell) or _NO_VALUE.fullmatch(cell) for cell in row.cells):
            break
    else:
        raise rows[0].error("expected two texts and a rating, but no line holds a number")
    full = [row for row in rows[:place] if sum(map(bool, row.cells)) >= 3]
    if not full:
        return [], rows
    # A later row of the same width is a pair with a bad rating, and must be reported as one.
    header = next(row for row in full if len(row.cells) == len(full[-1].cells))
    if len(header.cells) == 3:  # it may be a pair whose rating is a word
        logger.warning("%s, line %d: taking %s as a header", header.path, header.number, header.cells)
    return header.cells, below_header(rows[rows.index(header) :])


def _find_columns(header: list[str], rows: list[Row], width: int) -> list[int]:
    # DataFrame.to_csv writes the index first, under an empty name.
    places = range(int(width > 3 and header[:1] in ([""], ["Unnamed: 0"])), width)
    numbers = {p: sum(bool(NUMBER.fullmatch(pick(row, [p])[0])) for row in rows) for p in places}
    texts = places_matching(_TEXT_NAME, header)
    numeric = [place for place in places if 2 * numbers[place] > len(rows) and place not in texts]
    if len(texts) == 2 and len(ratings := places_matching(_RATING_NAME, header) or numeric) == 1:
        return texts + ratings
    if len(places) == 3:
        rating = max((places[2], *places[:2]), key=numbers.__getitem__)
        return [*(place for place in places if place != rating), rating]
    if not header and width >= 5 and numeric == list(places[2:]):  # the mean rating, then each person's?
        values = [[_value(cell) for cell in row.cells[2:] if NUMBER.fullmatch(cell)] for row in rows]
        if all(min(each[1:]) <= each[0] <= max(each[1:]) for each in values if each[1:]):
            return [0, 1, 2]
    advice = in_python("the reader also takes columns=(first, second, rating), as names or places from 0")
    raise rows[0].error(
        f"cannot tell which of the {width} columns to use: keep only the two texts and the rating{advice}"
    )
