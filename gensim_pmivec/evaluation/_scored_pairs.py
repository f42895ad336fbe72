"""Readers for pairs of words or sentences with a rating."""

import logging
import math
import re
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

from gensim_pmivec._io.tables import Column, Layout, Table, places_matching
from gensim_pmivec._warning import in_python
from gensim_pmivec.errors import InputError
from gensim_pmivec.evaluation._sources import Source, name_of, tables_of, value_of

logger = logging.getLogger(__name__)

COMMENT = r"#(?:[ \t#]|$)"  # a hashtag may be a word
_NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)(e[-+]?\d+)?", re.IGNORECASE)
_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")
_BAD_RATING = re.compile(r"[-+.]?\d.*|nan|n/?a|null|none|[-+]?inf(inity)?|#.*|[-?]*", re.IGNORECASE)
_TEXT_NAME = r"(word|sentence|text|term|w|s|sent)[\s_-]*[12ab]"
_RATING_NAME = r"(?:\W*(?:human|mean|average|gold|similarity|sim|relatedness|score|rating|simlex\d*))"
_RATING_NAME = rf"{_RATING_NAME}(?:_*{_RATING_NAME})*\W*"
_ADVICE = "give the columns of the two texts and the rating, by name or from 0, with "
_Pairs = list[tuple[str, str, float]]


def read_word_pairs(
    path: Source, *, columns: Sequence[Column] | None = None, encoding: str = "utf-8"
) -> _Pairs:
    """Read (word, word, rating) from a table's file or a data frame.

    `columns` has the names or places of the two words and the rating. Without it the header says which they
    are, or else a table of three columns has them in that order. A malformed row is a ValueError.
    """
    return _read(path, columns, encoding, words=True)


def read_sentence_pairs(
    path: Source, *, columns: Sequence[Column] | None = None, encoding: str = "utf-8"
) -> _Pairs:
    """Read (sentence, sentence, rating), as :func:`read_word_pairs` does, but never split at spaces.

    A file with no header and no number in its third column is read as SemEval's are, with the rating first.
    Pairs with an empty rating, which those sets have, are passed over.
    """
    return _read(path, columns, encoding, words=False)


def _read(source: Source, columns: Sequence[Column] | None, encoding: str, *, words: bool) -> _Pairs:
    advice = _ADVICE + ("--pair-columns" + in_python("pass the reader columns=") if words else "columns=")
    layout = Layout(
        advice,
        columns,
        by_header=partial(_named_columns, words=words),
        by_specification=lambda width: range(3) if width == 3 else None,
        has_prose=not words,
    )
    pairs: _Pairs = []
    for table in tables_of(source, layout, 3, encoding, COMMENT if words else ""):
        pairs += _rated(table, layout, words)
    if not pairs:
        raise InputError(f"{name_of(source)} has no rated pairs")
    return pairs


def _named_columns(header: list[str], words: bool) -> list[int] | None:
    texts, ratings = places_matching(_TEXT_NAME, header), places_matching(_RATING_NAME, header)
    if len(texts) == 2 and len(ratings) == 1:
        return texts + ratings
    if len(header) == 3 and ratings == [2] and not words:  # among words, a title could look like this
        return [0, 1, 2]
    # DataFrame.to_csv writes the index first, under an empty name.
    has_index = len(header) == 4 and header[0] in ("", "Unnamed: 0")
    return [1, 2, 3] if has_index and (ratings == [3] or header[1:] == ["0", "1", "2"]) else None


def _rated(table: Table, layout: Layout, words: bool) -> Iterator[tuple[Any, Any, float]]:
    rows = [(block, at, cells) for block in table for at, cells in enumerate(block.records())]
    if not rows:
        return
    header, place = table.header, 2
    if layout.columns is None and not (header and layout.by_header(header)):
        if header and len(named := places_matching(_RATING_NAME, header)) == 1:
            place = named[0]
        elif not (words or (header and header[0]) or any(_NUMBER.fullmatch(str(row[2][2])) for row in rows)):
            place = 0
        elif header and table.separator:
            _check_header(header, rows[0][0].origin)
    # 1,234 may be a thousand. Semicolons, or another rating such as 7,35, show that the comma is decimal.
    ratings = [str(value).strip() if (value := value_of(row[2][place])) is not None else "" for row in rows]
    decimal_comma = table.separator == ";" or any("," in r and not _THOUSANDS.fullmatch(r) for r in ratings)
    for (block, at, cells), rating in zip(rows, ratings, strict=True):
        first, second = map(value_of, cells[:place] + cells[place + 1 :])
        if first is None or second is None or (words and not rating):
            raise block.error(at, "expected two texts and a rating, but one is missing")
        if _THOUSANDS.fullmatch(rating) and not decimal_comma:
            problem = f"the rating {rating!r} may have a decimal comma or thousands: write it as 7.5 or 7500"
            raise block.error(at, problem)
        if not rating:
            continue
        if not (_NUMBER.fullmatch(rating) and math.isfinite(number := float(rating.replace(",", ".")))):
            problem = f"the rating {rating!r:.60} is not a number such as 7.5"
            raise block.error(at, f"{problem}. If it is in another column, {layout.advice}")
        yield first, second, number


def _check_header(header: list[str], origin: str) -> None:
    """A first row whose names are not known may be a pair with a bad rating."""
    if len(places_matching(_TEXT_NAME, header)) == 2 or header == ["0", "1", "2"]:
        return
    if _BAD_RATING.fullmatch(header[2]):
        raise InputError(f"{origin}, first row: the rating {header[2]!r} is not a number such as 7.5")
    logger.warning("%s: taking %s as a header", origin, header)
