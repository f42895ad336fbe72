"""Readers for analogies and for labelled sentences."""

import logging
import re
from collections import Counter
from pathlib import Path

from gensim_pmivec._paths import FilePath, is_folder, located, shown
from gensim_pmivec._text.raw_files import is_clutter
from gensim_pmivec._text.table import Row
from gensim_pmivec.evaluation._labels import check_written_labels
from gensim_pmivec.evaluation._set_rows import (
    Columns,
    below_header,
    find_columns,
    parts_of,
    pick,
    places_matching,
    read_lines,
    read_rows,
)

logger = logging.getLogger(__name__)

_LABEL_NAME = r"^(label|class|category|sentiment|target)s?$"
_NOT_A_CLASS = re.compile(r"readme|licen[cs]e", re.IGNORECASE)


def read_analogies(path: FilePath, *, encoding: str = "utf-8") -> list[tuple[str, str, str, str]]:
    """Read four words a line, with spaces, tabs, commas or semicolons between them.

    Section names after ":", comments after "# ", blank lines and a header such as "a,b,c,d" are passed
    over. A malformed line raises a ValueError that names it.
    """
    rows = read_rows(path, encoding, lambda cells: len(cells) >= 4, words=True)
    rows = [row for row in rows if not row.cells[0].startswith(":")]
    named = _analogy_columns(rows[0].cells) if rows else []
    width, rows = (len(rows[0].cells), below_header(rows)) if named else (4, rows)
    questions = []
    for row in rows:
        a, b, c, d = question = pick(row, named or range(4))
        if len(row.cells) > width or not all(question):
            raise row.error(f"expected 4 words, not {sum(map(bool, row.cells))}")
        questions.append((a, b, c, d))
    if not questions:
        raise ValueError(f"{shown(path)} has no analogies")
    return questions


def _analogy_columns(header: list[str]) -> list[int]:
    for names in ("[1a]", "[2b]", "[3c]", "[4d]"), ("a", "a[*']", "b", "b[*']"):
        places = [
            place for name in names for place in places_matching(rf"(w|word)?[\s_-]*{name}", header)[:1]
        ]
        if len(places) == 4:
            return places
    return []


def read_labelled_sentences(
    path: FilePath, *, columns: Columns | None = None, encoding: str = "utf-8"
) -> list[tuple[str, str]]:
    """Read (sentence, label) from a folder or a table.

    Parameters
    ----------
    path : path
        A folder has a file for each class, whose name is the label, with a sentence a line. A table has
        tabs, commas or semicolons between a sentence and its label, in either order.
    columns : two names or places, optional
        The table's columns of the sentence and the label, for a file that leaves them in doubt.
    encoding : str
    """
    if is_folder(path) and not parts_of(path):
        files = sorted(f for f in Path(located(path)).iterdir() if f.is_file() and not is_clutter(f.name))
        files = [file for file in files if not _NOT_A_CLASS.match(file.name)]
        examples = [
            (text, file.name)
            for file in files
            for line in read_lines(file, encoding)
            if (text := line.strip())
        ]
    else:
        examples = _labelled_rows(path, columns, encoding)
        check_written_labels(examples, path)
    if not examples:
        raise ValueError(f"{shown(path)} has no labelled sentences")
    return examples


def _labelled_columns(header: list[str]) -> list[int]:
    sentences = places_matching(r"^(sentence|text|review|document)s?$", header)
    labels = places_matching(_LABEL_NAME, header)
    return sentences + labels if len(sentences) == len(labels) == 1 else []


def _labelled_rows(path: FilePath, columns: Columns | None, encoding: str) -> list[tuple[str, str]]:
    rows = read_rows(path, encoding, lambda cells: len(cells) >= 2, words=False)
    top = rows[0].cells
    has_header = _labelled_columns(top) or any(isinstance(column, str) for column in columns or ())
    header, rows = (top, below_header(rows)) if has_header else ([], rows)
    if columns is not None:
        places = find_columns(columns, 2, header, path)
    else:
        places = _labelled_columns(header) or _guess_columns(rows)
    examples = []
    for row in rows:
        sentence, label = pick(row, places)
        if len(row.cells) > len(top):
            raise row.error(f"{len(row.cells)} cells, where the first line has {len(top)}")
        if not (sentence and label):
            raise row.error("expected a sentence and a label, but one is missing")
        examples.append((sentence, label))
    if not header and _starts_with_header(examples):
        logger.warning("%s, line %d: taking %s as a header", rows[0].path, rows[0].number, top)
        del examples[0]
    return examples


def _starts_with_header(examples: list[tuple[str, str]]) -> bool:
    """Whether the first label occurs only once, and is a name like "label" or follows a few words only."""
    (sentence, label), *rest = examples
    sizes = Counter(label for _, label in rest)
    stands_out = len(sentence.split()) <= 3 and sum(size > 1 for size in sizes.values()) > 1
    return label not in sizes and (stands_out or bool(places_matching(_LABEL_NAME, [label])))


def _guess_columns(rows: list[Row]) -> list[int]:
    """Of two columns, that of the labels has fewer different values, or else shorter ones."""
    if len(rows[0].cells) != 2:
        raise rows[0].error(
            f"cannot tell which of the {len(rows[0].cells)} columns to use: "
            "pass the reader columns=(sentence, label), as names or places from 0"
        )
    values = [set(column) for column in zip(*(pick(row, [0, 1]) for row in rows), strict=True)]
    return sorted((0, 1), key=lambda place: (-len(values[place]), -sum(map(len, values[place]))))
