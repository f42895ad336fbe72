"""From what a user gives as a corpus or a table to its documents."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from gensim_pmivec._paths import shown
from gensim_pmivec._text.corpus import Corpus
from gensim_pmivec._text.formats.records import is_missing
from gensim_pmivec._text.iterables import from_arrow
from gensim_pmivec._text.line_files import LineFiles
from gensim_pmivec._text.raw import Passage, RawText
from gensim_pmivec._text.recipe import Recipe
from gensim_pmivec._text.sources import as_corpus, by_recipe
from gensim_pmivec._text.table import place_of, places_named

LONGEST_VALUE = 200  # in characters; a longer cell is another text, and not metadata


@dataclass
class Document:
    content: str | Iterable[list[Any]]  # raw text, or sentences
    split: Callable[[Sequence[str]], Iterable[list[str]]]
    source: str
    row: int | None  # of a record: its line in a file, or its place in a DataFrame
    metadata: dict[str, str]


def is_frame(source: Any) -> bool:
    return hasattr(source, "iloc") and hasattr(source, "columns")


def category_order(source: Any, column: str) -> list[str]:
    """That of a DataFrame's ordered categorical column."""
    kind = source[column].dtype if is_frame(source) and column in source.columns else None
    return [
        _metadata([column], [each])[column]
        for each in getattr(kind, "categories", ())
        if getattr(kind, "ordered", False)
    ]


def shared_recipe(sources: dict[str, Any], recipe: Recipe | None) -> Recipe | None:
    """The one that was given, or else that of a corpus. Each key names its source in errors."""
    for name, source in sources.items():
        if isinstance(source, bytes) or not isinstance(source, Iterable | os.PathLike):
            raise TypeError(f"{name} must be a path or an iterable of lists of words, not {source!r:.60}")
        if not (recipe or isinstance(source, str | os.PathLike) or is_frame(source)):
            recipe = as_corpus(source).recipe
    return recipe


def open_documents(
    source: Any, name: str, field: str | None, columns: Sequence[str], recipe: Recipe
) -> Iterator[Document]:
    """What can be checked without reading is checked at once. `columns` must be among the metadata."""
    if is_frame(source):
        return _of_frame(source, field, columns, recipe)
    if isinstance(source, str | os.PathLike):
        source = RawText(source, field=field).following(recipe)
    if type(source) is RawText:
        return _of_files(source, columns, recipe)
    if columns or field:
        raise TypeError(f"{name} has no column {[*columns, field][0]!r}: give a DataFrame or a table's path")
    parts: Sequence[Corpus] = [corpus := as_corpus(source, strict=True)]
    if isinstance(corpus, LineFiles):
        parts = [LineFiles([path]) for path in corpus.paths]
    return (
        Document(
            by_recipe(part, recipe), recipe.split, shown(part.paths[0]) if part.paths else name, None, {}
        )
        for part in parts
    )


def _of_files(text: RawText, columns: Sequence[str], recipe: Recipe) -> Iterator[Document]:
    others = text.other_columns()
    asked = {others[place] for name in columns for place in places_named(name, others)}
    names, split = (
        [*columns, *(name for name in others if name not in asked)],
        _with_phrases(text.split, recipe),
    )

    def document_of(passage: Passage) -> tuple[Any, int | None]:
        return passage.path, passage.line if columns or text.is_table(passage.path) else None

    for (path, row), group in groupby(text.as_written(*names), document_of):
        passages = list(group)
        parts: list[Any] = [passage.content for passage in passages]
        content = "\n".join(parts) if isinstance(parts[0], str) else parts
        yield Document(content, split, shown(path), row, _metadata(names, passages[0].values))


def _of_frame(frame: Any, field: str | None, columns: Sequence[str], recipe: Recipe) -> Iterator[Document]:
    header = [str(name) for name in frame.columns]
    if field is None:
        raise ValueError(f"give the field that holds the text: the DataFrame has the columns {header!r:.200}")
    first, *asked = (place_of(name, header, "the DataFrame") for name in (field, *columns))
    others = [place for place in range(len(header)) if place not in (first, *asked)]
    names, split = [*columns, *(header[place] for place in others)], _with_phrases(recipe.split, recipe)
    cells = frame.iloc[:, [first, *asked, *others]].astype(object)
    rows = cells.where(cells.notna(), None).itertuples(index=False, name=None)
    return (
        Document(_content(text, field, row), split, "the DataFrame", row, _metadata(names, values))
        for row, (text, *values) in enumerate(rows)
        if text is not None
    )


def _content(cell: Any, field: str, row: int) -> str | list[list[Any]]:
    if isinstance(cell, str):
        return cell.replace("\r\n", "\n").replace("\r", "\n")
    cell = cell.tolist() if hasattr(cell, "tolist") else from_arrow(cell)
    if not isinstance(cell, list | tuple):
        raise ValueError(
            f"row {row}: the field {field!r} holds {cell!r:.40}, not a string or a list of words"
        )
    return [list(cell)]


def _with_phrases(split: Any, recipe: Recipe) -> Callable[[Sequence[str]], Iterable[list[str]]]:
    return lambda texts: map(recipe.joined, split(texts))


def _metadata(names: Sequence[str], values: Sequence[Any]) -> dict[str, str]:
    """As a file would spell them, so that a DataFrame gives the same result."""
    spelled = (
        ""
        if is_missing(value)
        else str(int(value) if isinstance(value, float) and value.is_integer() else value)
        for value in values
    )
    return {name: value.strip()[:LONGEST_VALUE] for name, value in zip(names, spelled, strict=True)}
