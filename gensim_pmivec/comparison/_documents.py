"""From what a user gives as a corpus or a table to its documents."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any

import narwhals

from gensim_pmivec._corpus.corpus import Corpus
from gensim_pmivec._corpus.formats import text_layout
from gensim_pmivec._corpus.line_files import LineFiles
from gensim_pmivec._corpus.raw import Passage, RawText
from gensim_pmivec._corpus.recipe import Recipe
from gensim_pmivec._corpus.sources import as_corpus, by_recipe
from gensim_pmivec._io.paths import redact_url
from gensim_pmivec._io.tables import Column, as_id, is_frame, read_table
from gensim_pmivec.errors import InputTypeError

LONGEST_VALUE = 200  # in characters; a longer cell is another text, and not metadata


@dataclass
class Document:
    content: str | Iterable[list[Any]]  # raw text, or sentences
    split: Callable[[Sequence[str]], Iterable[list[str]]]
    source: str
    row: Any  # None, or a record's line in a file, its index label in pandas, or its place in another frame
    metadata: dict[str, str]


def name_of(column: Column) -> str:
    """Its key in the metadata."""
    return column if isinstance(column, str) else f"column {column}"


def category_order(source: Any, column: Column) -> list[str]:
    """That of a frame's ordered categorical column."""
    frame = source.frame if isinstance(source, RawText) else source
    if not is_frame(frame):
        return []
    place = read_table(frame, text_layout(column)).places[0]
    if hasattr(frame, "iloc"):
        cells = narwhals.from_native(frame.iloc[:, place], series_only=True)
    else:
        cells = narwhals.from_native(frame).lazy().collect()[:, place]
    if isinstance(cells.dtype, narwhals.Enum):
        return list(map(_spelled, cells.dtype.categories))
    return (
        list(map(_spelled, cells.cat.get_categories().to_list()))
        if narwhals.is_ordered_categorical(cells)
        else []
    )


def shared_recipe(sources: dict[str, Any], recipe: Recipe | None) -> Recipe | None:
    """The one that was given, or else that of a corpus. Each key names its source in errors."""
    for name, source in sources.items():
        if is_frame(source):
            continue
        if isinstance(source, bytes) or not isinstance(source, Iterable | os.PathLike):
            raise InputTypeError(
                f"{name} must be a path or an iterable of lists of words, not {source!r:.60}"
            )
        if not (recipe or isinstance(source, str | os.PathLike)):
            recipe = as_corpus(source).recipe
    return recipe


def open_documents(
    source: Any, name: str, field: Column | None, columns: Sequence[Column], recipe: Recipe
) -> Iterator[Document]:
    """What can be checked without reading is checked at once. `columns` must be among the metadata."""
    if isinstance(source, str | os.PathLike) or is_frame(source):
        source = RawText(source, field=field).following(recipe)
    if type(source) is RawText:
        return _of_raw_text(source, [*columns, *source.other_columns(columns)], recipe)
    if columns or field is not None:
        raise InputTypeError(
            f"{name} has no column {[*columns, field][0]!r}: give a DataFrame or a table's path"
        )
    parts: Sequence[Corpus] = [corpus := as_corpus(source, strict=True)]
    if isinstance(corpus, LineFiles):
        parts = [LineFiles([path]) for path in corpus.paths]
    return (
        Document(
            by_recipe(part, recipe), recipe.split, redact_url(part.paths[0]) if part.paths else name, None, {}
        )
        for part in parts
    )


def _of_raw_text(text: RawText, columns: Sequence[Column], recipe: Recipe) -> Iterator[Document]:
    names = list(map(name_of, columns))

    def split(texts: Sequence[str]) -> Iterable[list[str]]:
        return map(recipe.joined, text.split(texts))

    def document_of(passage: Passage) -> tuple[Any, int | None]:
        # Rows are told apart by number, as a frame's labels may recur.
        return passage.path, passage.document if columns or text.is_table(passage.path) else None

    for (path, number), group in groupby(text.as_written(*columns), document_of):
        passages = list(group)
        parts: list[Any] = [passage.content for passage in passages]
        content = "\n".join(parts) if isinstance(parts[0], str) else parts
        metadata = dict(zip(names, map(_spelled, passages[0].values), strict=True))
        yield Document(
            content, split, redact_url(path), None if number is None else passages[0].line, metadata
        )


def _spelled(cell: Any) -> str:
    """One spelling for a file's cell and a frame's, so that both give the same result."""
    value = cell if isinstance(cell, bytes) else as_id(cell)  # bytes may be no text at all
    return "" if value is None else str(value).strip()[:LONGEST_VALUE]
