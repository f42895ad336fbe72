"""A document, and the documents in a table's rows."""

import math
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from gensim_pmivec._text.tables import Column, Layout, Table


class Document(NamedTuple):
    content: Iterator[str] | str | list[Any]  # pieces of a long text, a text, or one sentence's tokens
    line: Any  # or a table's row, as `Block` names it
    values: Sequence[Any] = ()  # of the other columns


def text_layout(field: Column | None, columns: Sequence[Column] = ()) -> Layout:
    advice = "give the field that holds the text, by its name or its place from 0"
    return Layout(advice, None if field is None else [field, *columns], has_prose=True, has_metadata=True)


def documents(table: Table, field: Column | None, keeps_types: bool = False) -> Iterator[Document]:
    """Unless it `keeps_types`, a token that is an integer becomes a string."""
    for block in table:
        for at, (line, (value, *others)) in enumerate(zip(block.rows, block.records(), strict=True)):
            value = value.tolist() if hasattr(value, "tolist") else value
            if isinstance(value, str):
                yield Document(value, line, others)
            elif isinstance(value, list | tuple) and (
                keeps_types or all(isinstance(word, str | int | None) for word in value)
            ):
                words = [word if keeps_types else str(word) for word in value if word is not None]
                yield Document(words, line, others)
            elif not (value is None or (isinstance(value, float) and math.isnan(value))):
                problem = f"the field {field!r} holds {value!r:.40}, not a string or a list of tokens"
                raise block.error(at, problem)
