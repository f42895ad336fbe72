"""Documents in groups and clusters, as one text whose order does not depend on that of the input."""

import hashlib
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, groupby, islice
from typing import Any

import numpy as np

from gensim_pmivec._corpus.corpus import Rows, numbered
from gensim_pmivec._corpus.recipe import Recipe
from gensim_pmivec.comparison._documents import Document
from gensim_pmivec.comparison._groups import Groups, categories, eras_of
from gensim_pmivec.comparison._layout import undo_layout
from gensim_pmivec.comparison._text import LONGEST_SENTENCE, Text
from gensim_pmivec.errors import InputError

# A corpus that marks no documents is cut into this many stretches, which stand for them.
STRETCHES = 40
_PASSAGE = re.compile(r"(?:\s*\S+){1,100}")


@dataclass(frozen=True)
class Study:
    """The arrays `document`, `group`, `cluster` and `line` have a value for each passage of `text`."""

    text: Text
    written: list[str | None]  # each passage's own wording, if it was raw text
    sources: list[tuple[str, Any, dict[str, str]]]  # each document's file, row and metadata
    document: np.ndarray
    group: np.ndarray  # ascending
    cluster: np.ndarray
    line: np.ndarray  # in its document, from 1
    groups: list[str]
    are_periods: bool
    eras: list[str]
    era_of_group: np.ndarray
    unit: str  # what a cluster is

    def passages_at(self, positions: np.ndarray) -> np.ndarray:
        return np.searchsorted(self.text.bounds, positions, side="right") - 1

    def spans(self, of_passage: np.ndarray, count: int) -> np.ndarray:
        """The span of each value of an ascending array."""
        edges = np.searchsorted(of_passage, np.arange(count + 1))
        return np.column_stack([edges[:-1], edges[1:]])

    @property
    def era(self) -> np.ndarray:
        return self.era_of_group[self.group]


def make_study(documents: list[Document], groups: Groups, column: str | None, recipe: Recipe | None) -> Study:
    """`column` names the clusters. Without it, each document is one."""
    _undo_layout(documents)
    sizes = np.bincount(groups.of_document)
    keys = [
        _digest(each) if sizes[group] > 1 else b""
        for each, group in zip(documents, groups.of_document, strict=True)
    ]
    authors = categories([each.metadata.get(column or "", "") for each in documents]).of_document
    order = sorted(range(len(documents)), key=lambda n: (groups.of_document[n], keys[n], authors[n]))
    documents = [documents[n] for n in order]
    numbers: Rows = {}
    notes: list[tuple[int, int, str | None]] = []
    text = Text.of(numbers, [*numbered(_passages(documents, notes), numbers, 100_000, True)], recipe)
    document, line = (np.array([note[place] for note in notes], np.int32) for place in (0, 1))
    group, cluster = (
        groups.of_document[order][document],
        authors[order][document] if column else document.copy(),
    )
    for empty in set(range(len(groups.names))) - set(np.unique(group)):
        raise InputError(f"{groups.names[empty]} has no words")
    is_whole = [
        not column and each.row is None and sizes[n] == 1
        for each, n in zip(documents, groups.of_document[order], strict=True)
    ]
    for number in np.flatnonzero(is_whole):
        for first, end in text.cut(np.searchsorted(document, [number, number + 1]).tolist(), STRETCHES):
            cluster[first:end] = len(documents) + first
    unit = column or ("stretch of text" if all(is_whole) else "document")
    sources, written = (
        [(each.source, each.row, each.metadata) for each in documents],
        [note[2] for note in notes],
    )
    cluster = np.unique(cluster, return_inverse=True)[1]
    return Study(
        text,
        written,
        sources,
        document,
        group,
        cluster,
        line,
        groups.names,
        groups.are_periods,
        *eras_of(groups),
        unit,
    )


def _digest(document: Document) -> bytes:
    """Of the letters alone, so that layout does not change the order."""
    if not isinstance(document.content, str):
        document.content = list(document.content)
    words = (
        document.content.split() if isinstance(document.content, str) else map(str, chain(*document.content))
    )
    return hashlib.sha256("".join(words).encode("utf-8", "surrogatepass")).digest()


def _passages(documents: Sequence[Document], notes: list[tuple[int, int, str | None]]) -> Iterator[list[Any]]:
    """The words of each passage that has some. `notes` gets its document, its line and its wording."""
    for split, run in groupby(enumerate(documents), lambda pair: pair[1].split):
        pieces = ((number, *piece) for number, document in run for piece in _pieces(document))
        while block := list(islice(pieces, 300)):
            found = iter(split([piece for _, _, piece in block if isinstance(piece, str)]))
            for number, line, piece in block:
                if len(words := next(found) if isinstance(piece, str) else piece):
                    notes.append((number, line, piece if isinstance(piece, str) else None))
                    yield words


def _pieces(document: Document) -> Iterator[tuple[int, Any]]:
    if isinstance(document.content, str):
        line = 1
        for match in _PASSAGE.finditer(document.content.rstrip()):
            yield line, match[0]
            line += match[0].count("\n")
        return
    for line, sentence in enumerate(document.content, 1):
        words = list(sentence)
        yield from (
            (line, words[at : at + LONGEST_SENTENCE]) for at in range(0, len(words), LONGEST_SENTENCE)
        )


def _undo_layout(documents: Sequence[Document]) -> None:
    raw = [each for each in documents if isinstance(each.content, str)]
    texts = undo_layout(
        [str(each.content) for each in raw], lambda: set(chain.from_iterable(_passages(raw, [])))
    )
    for each, text in zip(raw, texts, strict=True):
        each.content = text
