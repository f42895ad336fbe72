"""Reading test sets. Each is a table: a file, a folder of parts that Spark wrote, or a data frame."""

import logging
import math
import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from gensim_pmivec._io import tables
from gensim_pmivec._io.dates import NUMBER, THOUSANDS
from gensim_pmivec._io.paths import FilePath, is_folder, normalize_path, redact_url
from gensim_pmivec._io.tables import Layout, is_frame, places_matching
from gensim_pmivec._io.text_files import Decoding, find_files, is_clutter, lines_of
from gensim_pmivec._warning import in_python
from gensim_pmivec.errors import InputError

logger = logging.getLogger(__name__)

Source = FilePath | Any  # the types of pandas, polars and Arrow cannot be named without importing them
Columns = Sequence[tables.Column] | None
Pairs = list[tuple[str, str, float]]

_COMMENT = r"#(?:[ \t#]|$)"  # a hashtag may be a word
_INDEX = "|unnamed: 0"  # the names of the index that pandas writes first
_UNNAMED = ["0", "1", "2"]  # and of columns that have none
_MAY_BE_A_CLASS = {"NA", "N/A", "n/a", "None", "NULL", "null"}
_MISSING_LABELS = (tables.MISSING | {"NAN"}) - _MAY_BE_A_CLASS
_BAD_RATING = re.compile(r"[-+.]?\d.*|nan|n/?a|null|none|[-+]?inf(inity)?|#.*|[-?]*", re.IGNORECASE)
_TEXT_NAME = r"(word|sentence|text|term|w|s|sent)[\s_-]*[12ab]"
_RATING_WORD = r"(?:\W*(?:human|mean|average|gold|similarity|sim|relatedness|score|rating|simlex\d*))"
_RATING_NAME = rf"{_RATING_WORD}(?:_*{_RATING_WORD})*\W*"
_ANSWER_NAME = "answer|target|expected|solution|correct|gold|label"
_ANALOGY_NAMES = (
    ("[1a]|first|(?<=.)one", "[2b]|second|(?<=.)two", "[3c]|third|(?<=.)three", "[4d]|fourth|(?<=.)four"),
    ("[1a]|first", "[2b]|second", "[3c]|third|question|query", _ANSWER_NAME),
    ("a", "a(?:[*']|_?star|_?prime)", "b", "b(?:[*']|_?star|_?prime)"),
    ("a1", "a2", "b1", "b2"),
)
# Such as country1, capital1, country2, capital2.
_TWO_PAIRS = re.compile(r"(\D+?)(?:1|_a)\t(\D+?)(?:1|_a)\t\1(?:2|_b)\t\2(?:2|_b)", re.IGNORECASE)


@dataclass(frozen=True)
class _Text(Decoding):
    """Lines that match `skipped` are emptied, so that the others keep their numbers."""

    advice: str = "save it as UTF-8" + in_python("the reader also takes encoding=, such as 'cp1252'")
    skipped: str = ""

    def read(self, path: FilePath) -> Iterator[str]:
        text = "".join(super().read(path))
        yield re.sub(rf"(?m)^[ \t]*(?:{self.skipped}).*", "", text) if self.skipped else text


class _Row(NamedTuple):
    cells: list[Any]
    error: Callable[[str], ValueError]  # makes an error that names the file and the line


def load_items(source: Any, read: Callable[[Any], Iterable[Any]], *fields: str) -> list[Any]:
    """Return the items of a test set that is given as a path, as a data frame or as the items themselves."""
    items = list(read(source) if isinstance(source, str | os.PathLike) or is_frame(source) else source)
    if not items:
        raise InputError("the test set is empty")
    for item in items:
        if isinstance(item, str) or len(item) != len(fields):
            raise InputError(f"each item of the test set must be ({', '.join(fields)}), not {item!r}")
    return items


def drop_unlabelled(examples: Iterable[tuple[Any, Any]]) -> list[tuple[Any, Any]]:
    kept = [(x, y) for x, y in examples if y is not None and str(y).strip() not in _MISSING_LABELS]
    if not kept:
        raise InputError("classification needs two labels or more, but every label is missing")
    return kept


def _spark_parts(source: Source) -> list[FilePath]:
    files = find_files(source) if not is_frame(source) and is_folder(source) else []
    return files if all(re.match(r"part-(\w-)?\d{5}", Path(file).name) for file in files) else []


def _read(
    source: Source, layout: Layout, width: int, text: _Text
) -> Iterator[tuple[tables.Table, list[_Row]]]:
    """Yield each part of a table that has rows, with those rows."""
    if layout.columns is not None and len(layout.columns) != width:
        raise InputError(f"columns must be {width} names or places from 0, not {layout.columns!r}")
    for part in [source] if is_frame(source) else _spark_parts(source) or [normalize_path(source)]:
        table = tables.read_table(part, layout, decoding=text)
        rows = [
            _Row(list(map(_value, cells)), partial(block.error, at))
            for block in table
            for at, cells in enumerate(block.records())
        ]
        if rows:
            yield table, rows


def _value(cell: Any) -> Any:
    """Return None for an empty cell. Other text stays as it is, since "NULL" and "10.0" can be words."""
    return (cell or None) if isinstance(cell, str) else tables.as_id(cell)


def _require(items: Any, source: Source, kind: str) -> Any:
    if not items:
        raise InputError(f"{tables.FRAME if is_frame(source) else redact_url(source)} has no {kind}")
    return items


def read_word_pairs(path: Source, *, columns: Columns = None, encoding: str = "utf-8") -> Pairs:
    """Read (word, word, rating) from a file or a data frame.

    `columns` has the names or places of the two words and the rating. Without it the header says which they
    are, or else a table of three columns has them in that order. A malformed row is a ValueError.
    """
    return _read_pairs(path, columns, _Text(encoding, skipped=_COMMENT), words=True)


def read_sentence_pairs(path: Source, *, columns: Columns = None, encoding: str = "utf-8") -> Pairs:
    """Read (sentence, sentence, rating), as :func:`read_word_pairs` does, but never split at spaces.

    A file with no header and no number in its third column is read as SemEval's are, with the rating first.
    Pairs with an empty rating, which those sets have, are skipped.
    """
    return _read_pairs(path, columns, _Text(encoding), words=False)


def _read_pairs(source: Source, columns: Columns, text: _Text, *, words: bool) -> Pairs:
    option = "--pair-columns" + in_python("pass the reader columns=") if words else "columns="
    layout = Layout(
        f"give the columns of the two texts and the rating, by name or from 0, with {option}",
        columns,
        by_header=partial(_pair_columns, words=words),
        by_specification=lambda width: range(3) if width == 3 else None,
        has_prose=not words,
    )
    pairs = []
    for table, rows in _read(source, layout, 3, text):
        is_settled = columns is not None or (table.header and layout.by_header(table.header))
        place = 2 if is_settled else _rating_place(source, table, rows, words)
        cells = [row.cells.pop(place) for row in rows]
        ratings = ["" if cell is None else str(cell).strip() for cell in cells]
        # 1,234 may be a thousand. Semicolons, or another rating such as 7,35, show that the comma is decimal.
        is_decimal = table.separator == ";" or any("," in r and not THOUSANDS.fullmatch(r) for r in ratings)
        for (texts, error), rating in zip(rows, ratings, strict=True):
            if any(each is None for each in texts) or (words and not rating):
                raise error("expected two texts and a rating, but one is missing")
            if not rating:
                continue
            if THOUSANDS.fullmatch(rating) and not is_decimal:
                raise error(f"the rating {rating!r} may have a decimal comma or thousands: write 7.5 or 7500")
            number = float(rating.replace(",", ".")) if NUMBER.fullmatch(rating) else math.nan
            if not math.isfinite(number):
                problem = f"the rating {rating!r:.60} is not a number such as 7.5"
                raise error(f"{problem}. If it is in another column, {layout.advice}")
            pairs.append((*texts, number))
    return _require(pairs, source, "rated pairs")


def _pair_columns(header: list[str], words: bool) -> list[int] | None:
    texts, ratings = places_matching(_TEXT_NAME, header), places_matching(_RATING_NAME, header)
    if len(texts) == 2 and len(ratings) == 1:
        return texts + ratings
    if len(header) == 3 and ratings == [2] and not words:  # among words, a title could look like this
        return [0, 1, 2]
    has_index = len(header) == 4 and 0 in places_matching(_INDEX, header)
    return [1, 2, 3] if has_index and (ratings == [3] or header[1:] == _UNNAMED) else None


def _rating_place(source: Source, table: tables.Table, rows: list[_Row], words: bool) -> int:
    """Find the rating among three columns whose header, if they have one, is not a known one."""
    header = table.header or []
    named = places_matching(_RATING_NAME, header)
    if len(named) == 1:
        return named[0]
    if not (words or any(header[:1]) or any(NUMBER.fullmatch(str(row.cells[2])) for row in rows)):
        return 0  # SemEval's layout
    if header and table.separator and len(places_matching(_TEXT_NAME, header)) != 2 and header != _UNNAMED:
        # The first row may be a pair with a bad rating.
        name = redact_url(source)
        if _BAD_RATING.fullmatch(header[2]):
            raise InputError(f"{name}, first row: the rating {header[2]!r} is not a number such as 7.5")
        logger.warning("%s: taking %s as a header", name, header)
    return 2


def read_analogies(
    path: Source, *, columns: Columns = None, encoding: str = "utf-8"
) -> list[tuple[str, str, str, str]]:
    """Read (a, b, c, d) from a file or a data frame.

    `columns` has the names or places of the four words. Without it a header such as "a,b,c,d" says which
    they are, or else a table of four columns has them in that order. Section names after ":" and comments
    after "# " are skipped. A malformed row is a ValueError.
    """
    option = "--analogy-columns" + in_python("pass the reader columns=")
    advice = f"give the four words' columns, by name or from 0, with {option}"
    layout = Layout(advice, columns, _analogy_columns, lambda width: range(4) if width == 4 else None)
    questions = []
    for _, rows in _read(path, layout, 4, _Text(encoding, skipped=f'"?:|{_COMMENT}')):
        for words, error in rows:
            if None in words:
                raise error(f"expected 4 words, not {4 - words.count(None)}")
            questions.append(tuple(words))
    return _require(questions, path, "analogies")


def _analogy_columns(header: list[str]) -> Sequence[int] | None:
    for names in _ANALOGY_NAMES:
        found = [places_matching(rf"(w|word|term)?[\s_-]*({name})([\s_-]*word)?", header) for name in names]
        if all(found):
            return [places[0] for places in found]
    if len(header) == 5 and 0 in places_matching(_INDEX, header) and all(header[1:]):
        return range(1, 5)
    return range(4) if _TWO_PAIRS.fullmatch("\t".join(header)) else None


def read_labelled_sentences(
    path: Source, *, columns: Columns = None, encoding: str = "utf-8"
) -> list[tuple[str, str]]:
    """Read (sentence, label) from a file, a data frame or a folder.

    `columns` has the names or places of the sentence and the label. It is needed unless a header such as
    "text,label" says which they are. Rows with an empty label are skipped. A folder has a file for each
    class, whose name is the label, with a sentence a line.
    """
    examples = []
    if not is_frame(path) and is_folder(path) and not _spark_parts(path):
        for file in sorted(Path(normalize_path(path)).iterdir()):
            if (
                file.is_file()
                and not is_clutter(file.name)
                and not re.match("(?i)readme|licen[cs]e", file.name)
            ):
                lines = map(str.strip, lines_of(_Text(encoding).read(file)))
                examples += [(line, file.name) for line in lines if line]
        return _require(examples, path, "labelled sentences")
    advice = "give read_labelled_sentences columns=(sentence, label), as names or places from 0"
    layout = Layout(advice, columns, _sentence_columns, has_prose=True)
    for table, rows in _read(path, layout, 2, _Text(encoding)):
        for (sentence, label), error in rows:
            if sentence is None:
                raise error("the sentence is missing")
            if table.separator:  # only text has no mark of its own for a missing value
                _check_label(sentence, label, error)
            if label is not None:
                examples.append((sentence, label))
    return _require(examples, path, "labelled sentences")


def _sentence_columns(header: list[str]) -> list[int] | None:
    sentences = places_matching("(sentence|text|review|document)s?", header)
    labels = places_matching("(label|class|category|sentiment|target)s?", header)
    if len(header) == 2 and len(labels) == 1:
        return [1 - labels[0], labels[0]]
    return sentences + labels if len(sentences) == len(labels) == 1 else None


def _check_label(item: Any, label: Any, error: Callable[[str], ValueError]) -> None:
    if isinstance(label, str) and label in _MAY_BE_A_CLASS:
        raise error(
            f"the label {label!r} of {item!r:.60} may be a class or a missing value. "
            "Give such a class another name, or delete the rows that have no label"
        )


def read_node_labels(
    path: Source, *, columns: Columns = None, encoding: str = "utf-8"
) -> list[tuple[Any, Any]]:
    """Read (node, label) from files or a data frame. A node has a row for each of its labels.

    `columns` has the names or places of the node and the label.
    """
    advice = "give read_node_labels the columns of the node and one label (--label-columns)"
    layout = Layout(
        advice, columns, _node_columns, lambda width: [0, 1] if width == 2 else None, has_comments=True
    )
    pairs = []
    for source in [path] if is_frame(path) else find_files(path):
        for _, rows in _read(source, layout, 2, _Text(encoding, advice="give its encoding")):
            for (name, label), error in rows:
                node = tables.as_id(name)
                if node is None:
                    raise error("the node's name is missing")
                _check_label(node, label, error)
                pairs.append((node, label))
    if not pairs:
        raise InputError("there are no rows of a node and a label")
    return pairs


def _node_columns(header: list[str]) -> list[int] | None:
    labels = places_matching(r"(label|class|group|category|community|target)s?([ _]?id)?", header)
    others = labels + places_matching(_INDEX, header)
    nodes = (
        places_matching(r"(node|vertex)[ _]?(id|name)?", header)
        or places_matching("id", header)
        or [place for place in range(len(header)) if place not in others]
    )
    return nodes + labels if len(nodes) == len(labels) == 1 else None


def read_judgements(
    path: Source, *, columns: Columns = None, encoding: str = "utf-8"
) -> dict[Any, dict[Any, float]]:
    """Read {query: {document: grade}} from a file or a data frame.

    `columns` has the names or places of the query's id, the document's id and any grade. Without it a header
    such as BEIR's "query-id corpus-id score" says which they are, or else four columns are TREC's
    "query 0 document grade". Where there is no column of grades, every row has the grade 1.
    """
    option = "--judgement-columns" + in_python("pass read_judgements columns=")
    advice = f"give the columns of the query, the document and any grade, by name or from 0, with {option}"
    layout = Layout(advice, columns, _judgement_columns, lambda width: [0, 2, 3] if width == 4 else None)
    width = 2 if columns is not None and len(columns) == 2 else 3
    judgements: dict[Any, dict[Any, float]] = {}
    for table, rows in _read(path, layout, width, _Text(encoding, skipped=_COMMENT)):
        if table.header and columns is None and not _judgement_columns(table.header):
            raise rows[0].error(f"the header {table.header!r:.200} is not a known one: {advice}")
        for cells, error in rows:
            if None in cells:
                raise error("the query, the document or the grade is missing")
            query, document, grade = [*cells, 1][:3]
            spelling = str(int(grade) if isinstance(grade, bool) else grade)
            if not NUMBER.fullmatch(spelling) or THOUSANDS.fullmatch(spelling):
                raise error(
                    f"the grade {grade!r:.60} is not a number such as 2. If it is elsewhere, {advice}"
                )
            number = float(spelling.replace(",", "."))
            if judgements.setdefault(query, {}).setdefault(document, number) != number:
                raise error(f"the document {document!r:.60} has two grades for the query {query!r:.60}")
    return _require(judgements, path, "judgements")


def _judgement_columns(header: list[str]) -> list[int] | None:
    queries = places_matching(r"(q|query|topic|question)[-_ ]?id", header) or places_matching(
        "query|topic", header
    )
    documents = places_matching(r"(corpus|doc|document|passage|p)[-_ ]?(id|no)", header)
    documents = documents or places_matching("doc|document", header)
    grades = places_matching("score|rel|relevance|relevant|grade|label|judge?ment", header)
    others = len(header) - 2 - len(places_matching(_INDEX, header))
    # Any further column might hold the grades, so one must be named as that.
    is_known = len(queries) == len(documents) == 1 and len(grades) == min(others, 1)
    return queries + documents + grades if is_known else None
