"""RawText: documents as people have them, read as a corpus."""

import copy
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import count
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np
from gensim.models.word2vec import MAX_WORDS_IN_BATCH

from gensim_pmivec._corpus import _words
from gensim_pmivec._corpus.batches import LARGEST_BATCH, Batch, joined, rebatched
from gensim_pmivec._corpus.corpus import Corpus, Passes, Rows, in_pieces, numbered
from gensim_pmivec._corpus.formats import (
    FORMATS,
    Document,
    documents,
    format_by_name,
    read_documents,
    text_layout,
)
from gensim_pmivec._corpus.recipe import Recipe
from gensim_pmivec._corpus.tokenizer import TIE, lower_case, separate_words
from gensim_pmivec._io.paths import FilePath
from gensim_pmivec._io.tables import FRAME, TABLE_FORMATS, Column, is_frame, read_table
from gensim_pmivec._io.text_files import BLOCK_CHARACTERS, Decoding, can_be_read_again, find_files
from gensim_pmivec._warning import in_python
from gensim_pmivec.errors import InputError, InputTypeError

# A longer line is cut at white space, so that memory does not grow with it.
_LONG_LINE = 1 << 20
_MAX_UNBROKEN = 1 << 22
_MOST_NATIVE_WORDS = 1 << 20
_BLANK_LINE = re.compile(r"\n\s*\n")
_UP_TO_LAST_SPACE = re.compile(r"(?s).*\s")


class Passage(NamedTuple):
    """Whole sentences of one document: raw text with one on each line, or the tokens of one."""

    content: str | list[str]
    document: int
    path: FilePath
    line: Any  # or a frame's index label
    values: Sequence[Any]


def checked_column(argument: str, column: Any) -> Column:
    if isinstance(column, str):
        return column
    if isinstance(column, bool) or not isinstance(column, Integral) or int(column) < 0:
        raise InputTypeError(
            f"{argument} must be the name of a key or column, or its place from 0, not {column!r}"
        )
    return int(column)


class RawText(Corpus):
    """The words of files or a data frame, as a list for each line or paragraph. It can be read again.

    Parameters
    ----------
    paths : path or URL, or several, or a pandas, polars or Arrow table
        Files, compressed or not, and folders. A folder stands for the files under it now, in order of
        name, without hidden ones or those that Spark leaves beside its output.
    field : str or int, optional
        The key or column that holds the text or a list of tokens, by its name or its place from 0.
        For CoNLL-U, "form" or "lemma".
    format : {"text", "jsonl", "csv", "tsv", "parquet", "conllu", "subtitles", "wikiextractor"}, optional
        The format of all the files. Without it, each file's suffix tells, or else its start.
    encoding, errors : str
        As for Python's `open`.
    paragraphs : bool
        End a sentence at a blank line, not at every line's end: for hard-wrapped prose.
    tokenizer : callable, optional
        From a line or paragraph to its words. The default gives lower-cased runs of letters, digits and
        combining marks, with the apostrophes and like signs inside them. Chinese, Japanese and Thai need one.

    Examples
    --------
    >>> from gensim.test.utils import datapath
    >>> next(iter(RawText(datapath("lee_background.cor"))))[:4]
    ['hundreds', 'of', 'people', 'have']
    """

    def __init__(
        self,
        paths: FilePath | Iterable[FilePath] | Any,
        *,
        field: Column | None = None,
        format: str | None = None,
        encoding: str = "utf-8",
        errors: str = "strict",
        paragraphs: bool = False,
        tokenizer: Callable[[str], Iterable[str]] | None = None,
    ) -> None:
        field = None if field is None else checked_column("field", field)
        if format is not None and format not in FORMATS:
            raise InputError(f"format must be one of {', '.join(FORMATS)}, not {format!r}")
        if tokenizer is not None and not callable(tokenizer):
            raise InputTypeError(
                f"tokenizer must be a function from a string to its words, not {tokenizer!r}"
            )
        self.frame: Any = paths if is_frame(paths) else None
        if self.frame is not None:
            read_table(self.frame, text_layout(field))  # so that a wrong field is refused at once
        self._decoding = Decoding(encoding, errors)
        self.paths = find_files(paths) if self.frame is None else []
        self._field, self._format, self._paragraphs, self._tokenizer = field, format, paragraphs, tokenizer
        self._columns: Sequence[Column] | None = None
        self._is_untold = False
        self.passes = Passes.FIXED if all(map(can_be_read_again, self.paths)) else Passes.ONCE
        if tokenizer in (None, str.split) and str(field).lower() != "lemma":
            self.recipe = Recipe(tokenizer is not None, bool(paragraphs))

    def following(self, recipe: Recipe | None) -> "RawText":
        """The same files, split by `recipe`. With none, text that could be split in two ways is an error."""
        told = recipe or Recipe()
        paragraphs, tokenizer = self._paragraphs or told.paragraphs, str.split if told.tokenized else None
        own = Recipe(told.tokenized, paragraphs)
        return self._with(_tokenizer=tokenizer, _paragraphs=paragraphs, _is_untold=recipe is None, recipe=own)

    def with_columns(self, *names: str) -> "RawText":
        """The same text, whose batches give each sentence's "document" and its values in these columns."""
        return self._with(_columns=names)

    def is_table(self, path: FilePath) -> bool:
        return self.frame is not None or (self._format or format_by_name(path)) in TABLE_FORMATS

    def other_columns(self, columns: Sequence[Column]) -> list[str]:
        """The names beside the text's and these that every table has just once."""
        if self._field is None or self.passes is Passes.ONCE or not all(map(self.is_table, self.paths)):
            return []
        layout, names = text_layout(self._field, columns), []
        for source in self.paths or [self.frame]:
            table = read_table(source, layout, self._format, self._decoding)
            header = table.header or []
            if table.places:
                names.append(
                    [n for at, n in enumerate(header) if at not in table.places and header.count(n) == 1]
                )
        return [name for first in names[:1] for name in first if name and all(name in each for each in names)]

    def as_written(self, *columns: Column) -> Iterator[Passage]:
        """The passages with their own lines, and their values in these columns."""
        return self._with(_columns=columns, _paragraphs=False).passages()

    def split(self, texts: Sequence[str]) -> Iterator[list[str]]:
        """The words of each text, whatever its lines."""
        lines = "\n".join(text.replace("\n", " ") for text in texts)
        return self.words_of([Passage(lines, 0, self.paths[0] if self.paths else FRAME, 1, ())])

    def _with(self, **changes: Any) -> "RawText":
        vars(result := copy.copy(self)).update(changes)
        return result

    def __iter__(self) -> Iterator[list[str]]:
        for block in self._blocks():
            for words in self.words_of(block):
                yield from in_pieces(words)

    def words_of(self, block: Sequence[Passage]) -> Iterator[list[str]]:
        """A list for each line of a block, even an empty one."""
        if isinstance(tokens := block[0].content, list):
            yield tokens
            return
        for line in self._prepared(block).split("\n"):
            words = (self._tokenizer or str.split)(line) if line.strip() else []
            if isinstance(words, str) or not isinstance(words, Iterable):
                raise InputTypeError(f"the tokenizer must return a list of words, not {words!r:.60}")
            yield list(words)

    def _numbered(self, numbers: Rows, batch_words: int, *, add_new: bool) -> Iterator[Batch]:
        """The batches that a list of the same sentences would give."""
        return rebatched(
            (batch.cut_at(MAX_WORDS_IN_BATCH) for batch in self._encoded(numbers, add_new)), batch_words
        )

    def _encoded(self, numbers: Rows, add_new: bool) -> Iterator[Batch]:
        is_native = self._tokenizer in (None, str.split) and "surrogate" not in self._decoding.errors
        counter, number_of, known = _words.WordCounter(), np.empty(2 * _MOST_NATIVE_WORDS, np.int32), 0
        for block in self._blocks():
            if is_native and self._columns is None and isinstance(block[0].content, str):
                if known > _MOST_NATIVE_WORDS // 2:  # so that memory follows `numbers`, and not the text
                    counter, known = _words.WordCounter(), 0
                ids, ends, _ = counter.encode(self._prepared(block).encode())
                known = _words.look_up(counter.words(known), numbers, number_of, known, add_new)
                yield Batch(number_of.take(ids), ends, len(ends))
            else:
                size = min(sum(len(passage.content) + 1 for passage in block), LARGEST_BATCH)
                batch = joined([*numbered(self.words_of(block), numbers, size, add_new)])
                yield replace(batch, columns=self._columns_of(block))

    def _columns_of(self, block: Sequence[Passage]) -> dict[str, np.ndarray]:
        if self._columns is None:
            return {}
        lines = [each.content.count("\n") + 1 if isinstance(each.content, str) else 1 for each in block]
        columns = {"document": np.repeat([passage.document for passage in block], lines)}
        for place, name in enumerate(self._columns):
            columns[str(name)] = np.repeat(
                np.fromiter((passage.values[place] for passage in block), object), lines
            )
        return columns

    def _prepared(self, block: Sequence[Passage]) -> str:
        """The block's text, in which the built-in tokenizer leaves only spaces between words."""
        text = "\n".join([str(passage.content) for passage in block])
        words = text if self._tokenizer else lower_case(separate_words(text))
        if self._is_untold and words.split() != text.split():
            raise InputError(
                f"{block[0].path} can be split in more than one way, and these vectors do not say how "
                "their own text was: add --tokenized for white space alone, or else --no-tokenized"
                + in_python("pass RawText(path), or RawText(path, tokenizer=str.split)")
            )
        return words.replace(TIE, "_")

    def _blocks(self) -> Iterator[list[Passage]]:
        """Join short texts, as the tokenizer is quick only on long ones. A list of tokens stands alone."""
        block, size = list[Passage](), 0
        for passage in self.passages():
            if block and (
                size >= BLOCK_CHARACTERS // 2 or list in (type(passage.content), type(block[0].content))
            ):
                yield block
                block, size = [], 0
            block.append(passage)
            size += len(passage.content)
        if block:
            yield block

    def _documents(self) -> Iterator[tuple[FilePath, Iterator[Document]]]:
        field, columns = self._field, self._columns or ()
        if self.frame is not None:
            yield (
                FRAME,
                documents(read_table(self.frame, text_layout(field, columns)), field, keeps_types=True),
            )
        has_records = any(map(self.is_table, self.paths))
        for path in self.paths:
            yield path, read_documents(path, self._format, field, columns, self._decoding, has_records)

    def passages(self) -> Iterator[Passage]:
        """The text as it is written, in the order of its files."""
        numbers = count()
        for path, found in self._documents():
            for (content, line, values), number in zip(found, numbers, strict=False):
                if isinstance(content, list):
                    self.recipe = None  # someone else has made these words
                    yield Passage(content, number, path, line, values)
                    continue
                if isinstance(content, str):
                    text = content.replace("\r\n", "\n").replace("\r", "\n")
                    content = iter(
                        [text[at : at + BLOCK_CHARACTERS] for at in range(0, len(text), BLOCK_CHARACTERS)]
                    )
                for sentences in filter(None, self._whole_sentences(content, path)):
                    yield Passage(sentences, number, path, line, values)

    def _whole_sentences(self, pieces: Iterable[str], path: FilePath) -> Iterator[str]:
        """Turn pieces that end anywhere into pieces that end with a sentence, and have one a line."""
        held = ""
        for piece in pieces:
            if self._paragraphs:
                *finished, held = _BLANK_LINE.split(held + piece)
                yield from (paragraph.replace("\n", " ") for paragraph in finished)
            else:
                lines, _, held = (held + piece).rpartition("\n")
                yield lines
            if len(held) > _LONG_LINE and (words := _UP_TO_LAST_SPACE.match(held)):
                yield words[0].replace("\n", " ")
                held = held[words.end() :]
            if len(held) > _MAX_UNBROKEN:
                raise InputError(f"{path} has over {_MAX_UNBROKEN:,} characters in a row with no white space")
        yield held.replace("\n", " ")
