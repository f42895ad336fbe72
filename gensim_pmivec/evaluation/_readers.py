"""Readers for analogies and for labelled sentences."""

import re
from collections.abc import Sequence
from pathlib import Path

from gensim_pmivec._io.paths import is_folder, normalize_path
from gensim_pmivec._io.tables import Column, Layout, is_frame, places_matching
from gensim_pmivec._io.text_files import is_clutter
from gensim_pmivec._warning import in_python
from gensim_pmivec.errors import InputError
from gensim_pmivec.evaluation._labels import check_written_labels
from gensim_pmivec.evaluation._scored_pairs import COMMENT
from gensim_pmivec.evaluation._sources import Source, name_of, parts_of, read_lines, tables_of, value_of

_NOT_A_CLASS = re.compile(r"readme|licen[cs]e", re.IGNORECASE)
_ANSWER = "answer|target|expected|solution|correct|gold|label"
_ANALOGY_NAMES = (
    ("[1a]|first|(?<=.)one", "[2b]|second|(?<=.)two", "[3c]|third|(?<=.)three", "[4d]|fourth|(?<=.)four"),
    ("[1a]|first", "[2b]|second", "[3c]|third|question|query", _ANSWER),
    ("a", "a(?:[*']|_?star|_?prime)", "b", "b(?:[*']|_?star|_?prime)"),
    ("a1", "a2", "b1", "b2"),
)
# Such as country1, capital1, country2, capital2.
_TWO_PAIRS = re.compile(r"(\D+?)(?:1|_a)\t(\D+?)(?:1|_a)\t\1(?:2|_b)\t\2(?:2|_b)", re.IGNORECASE)


def read_analogies(
    path: Source, *, columns: Sequence[Column] | None = None, encoding: str = "utf-8"
) -> list[tuple[str, str, str, str]]:
    """Read (a, b, c, d) from a table's file or a data frame.

    `columns` has the names or places of the four words. Without it a header such as "a,b,c,d" says which
    they are, or else a table of four columns has them in that order. Section names after ":" and comments
    after "# " are passed over. A malformed row raises a ValueError that names it.
    """
    layout = Layout(
        "give the four words' columns, by name or from 0, with --analogy-columns"
        + in_python("pass the reader columns="),
        columns,
        by_header=_analogy_columns,
        by_specification=lambda width: range(4) if width == 4 else None,
    )
    questions = []
    for table in tables_of(path, layout, 4, encoding, skipped=f'"?:|{COMMENT}'):
        for block in table:
            for at, cells in enumerate(block.records()):
                a, b, c, d = question = list(map(value_of, cells))
                if None in question:
                    raise block.error(at, f"expected 4 words, not {4 - question.count(None)}")
                questions.append((a, b, c, d))
    if not questions:
        raise InputError(f"{name_of(path)} has no analogies")
    return questions


def _analogy_columns(header: list[str]) -> Sequence[int] | None:
    for names in _ANALOGY_NAMES:
        found = [places_matching(rf"(w|word|term)?[\s_-]*({name})([\s_-]*word)?", header) for name in names]
        if all(found):
            return [places[0] for places in found]
    if len(header) == 5 and header[0] in ("", "Unnamed: 0") and all(header[1:]):  # pandas' index
        return range(1, 5)
    return range(4) if _TWO_PAIRS.fullmatch("\t".join(header)) else None


def read_labelled_sentences(
    path: Source, *, columns: Sequence[Column] | None = None, encoding: str = "utf-8"
) -> list[tuple[str, str]]:
    """Read (sentence, label) from a folder, a table's file or a data frame.

    Parameters
    ----------
    path : path or data frame
        A folder has a file for each class, whose name is the label, with a sentence a line. A table's rows
        that have an empty label are passed over.
    columns : two names or places, optional
        The table's columns of the sentence and the label. They are needed unless a header such as
        "text,label" says which they are.
    encoding : str
    """
    if not is_frame(path) and is_folder(path) and not parts_of(path):
        files = sorted(
            f for f in Path(normalize_path(path)).iterdir() if f.is_file() and not is_clutter(f.name)
        )
        files = [file for file in files if not _NOT_A_CLASS.match(file.name)]
        examples = [
            (text, file.name)
            for file in files
            for line in read_lines(file, encoding)
            if (text := line.strip())
        ]
    else:
        examples = _labelled_rows(path, columns, encoding)
    if not examples:
        raise InputError(f"{name_of(path)} has no labelled sentences")
    return examples


def _labelled_columns(header: list[str]) -> list[int] | None:
    sentences = places_matching("(sentence|text|review|document)s?", header)
    labels = places_matching("(label|class|category|sentiment|target)s?", header)
    if len(header) == 2 and len(labels) == 1:
        return [1 - labels[0], labels[0]]
    return sentences + labels if len(sentences) == len(labels) == 1 else None


def _labelled_rows(source: Source, columns: Sequence[Column] | None, encoding: str) -> list[tuple[str, str]]:
    advice = "give read_labelled_sentences columns=(sentence, label), as names or places from 0"
    layout = Layout(advice, columns, by_header=_labelled_columns, has_prose=True)
    examples = []
    for table in tables_of(source, layout, 2, encoding):
        for block in table:
            for at, cells in enumerate(block.records()):
                sentence, label = map(value_of, cells)
                if sentence is None:
                    raise block.error(at, "the sentence is missing")
                if label is not None:
                    examples.append((sentence, label))
        if table.separator:  # only text has no mark of its own for a missing value
            check_written_labels(examples, source)
    return examples
