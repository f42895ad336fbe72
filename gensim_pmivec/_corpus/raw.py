"""RawText: documents as people have them, read as a corpus."""

import copy
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, groupby
from numbers import Integral
from operator import itemgetter
from typing import Any

import numpy as np
from gensim.models.word2vec import MAX_WORDS_IN_BATCH

from gensim_pmivec._corpus import _words
from gensim_pmivec._corpus.batches import Batch, rebatched
from gensim_pmivec._corpus.corpus import Corpus, Passes, WordIds, in_pieces, numbered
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
from gensim_pmivec._io.text_files import BLOCK_CHARACTERS, Decoding, can_be_read_again, find_files, lines_of
from gensim_pmivec._warning import in_python
from gensim_pmivec.errors import InputError, InputTypeError

# A longer line is cut at white space, so that memory does not grow with it.
_LONG_LINE = 1 << 20
_MAX_UNBROKEN = 1 << 22
_MOST_NATIVE_WORDS = 1 << 20
_BLANK_LINE = re.compile(r"\n\s*\n")
_UP_TO_LAST_SPACE = re.compile(r"(?s).*\s")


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
    whole_files : bool
        For `DocumentEncoder`, a file of plain text is one document, and not each line or paragraph.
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
        whole_files: bool = False,
        tokenizer: Callable[[str], Iterable[str]] | None = None,
    ) -> None:
        field = None if field is None else checked_column("field", field)
        if format is not None and format not in FORMATS:
            raise InputError(f"format must be one of {', '.join(FORMATS)}, not {format!r}")
        if tokenizer is not None and not callable(tokenizer):
            raise InputTypeError(
                f"tokenizer must be a function from a string to its words, not {tokenizer!r}"
            )
        self.source = Source(paths, field, format, Decoding(encoding, errors))
        self.paths = self.source.paths
        self.passes = Passes.ONCE if self.source.has_pipe else Passes.FIXED
        self._paragraphs = bool(paragraphs)
        self._whole_files = bool(whole_files)
        self.tokenizer = tokenizer
        self._must_split_alike = False
        # The recipe of its strings, which is known without reading.
        self.text_recipe: Recipe | None = None
        if tokenizer in (None, str.split) and str(field).lower() != "lemma":
            self.text_recipe = Recipe(tokenizer is not None, self._paragraphs)

    @property
    def recipe(self) -> Recipe | None:  # type: ignore[override]
        """How its words are made. It is None for lemmas, another tokenizer, or records that hold tokens."""
        return None if self.text_recipe is None or self.source.holds_tokens() else self.text_recipe

    def following(self, recipe: Recipe | None) -> "RawText":
        """Return the same text, split by `recipe`. With none, text that splits in two ways is an error."""
        given = recipe or Recipe()
        paragraphs = self._paragraphs or given.paragraphs
        result = copy.copy(self)
        vars(result).update(
            tokenizer=str.split if given.tokenized else None,
            _paragraphs=paragraphs,
            _must_split_alike=recipe is None,
            text_recipe=Recipe(given.tokenized, paragraphs),
        )
        return result

    def split(self, texts: Sequence[str]) -> Iterator[list[str]]:
        """Give the words of each text, whatever its lines."""
        return self._sentences("\n".join(text.replace("\n", " ") for text in texts))

    def texts(self, columns: Sequence[Column] = ()) -> Iterator[tuple[FilePath, Document]]:
        """Give each record whole, even an empty one. In plain text it is a line, a paragraph or the file."""
        for path, record in self.source.records(columns):
            if isinstance(record.content, str | list):
                yield path, record
            elif self._whole_files:
                yield path, record._replace(content="".join(record.content))
            else:
                yield from ((path, text) for text in _plain_texts(record.content, self._paragraphs))

    def __iter__(self) -> Iterator[list[str]]:
        for block in self._blocks():
            for words in self._sentences(block):
                yield from in_pieces(words)

    def _numbered(self, numbers: WordIds, batch_words: int, *, add_new: bool) -> Iterator[Batch]:
        """Give the batches that a list of the same sentences would give."""
        batches = (batch.cut_at(MAX_WORDS_IN_BATCH) for batch in self._encoded(numbers, add_new))
        return rebatched(batches, batch_words)

    def _encoded(self, numbers: WordIds, add_new: bool) -> Iterator[Batch]:
        is_native = self.tokenizer in (None, str.split) and "surrogate" not in self.source.decoding.errors
        counter = _words.WordCounter()
        number_of = np.empty(2 * _MOST_NATIVE_WORDS, np.int32)
        known = 0
        for block in self._blocks():
            if not is_native or isinstance(block, list):
                yield from numbered(self._sentences(block), numbers, len(block) + 1, add_new)
                continue
            if known > _MOST_NATIVE_WORDS // 2:  # so that memory follows `numbers`, and not the text
                counter = _words.WordCounter()
                known = 0
            ids, ends, _ = counter.encode(self._prepared(block).encode())
            known = _words.look_up(counter.words(known), numbers, number_of, known, add_new)
            yield Batch(number_of.take(ids), ends, len(ends))

    def _sentences(self, block: str | list[str]) -> Iterator[list[str]]:
        """Give the words of each line of a block, even an empty one."""
        if isinstance(block, list):
            yield block
            return
        for line in self._prepared(block).split("\n"):
            words = (self.tokenizer or str.split)(line) if line.strip() else []
            if isinstance(words, str) or not isinstance(words, Iterable):
                raise InputTypeError(f"the tokenizer must return a list of words, not {words!r:.60}")
            yield list(words)

    def _prepared(self, text: str) -> str:
        """Apply the built-in tokenizer, if it is in use, so that only spaces stand between words."""
        return (text if self.tokenizer else lower_case(separate_words(text))).replace(TIE, "_")

    def _blocks(self) -> Iterator[str | list[str]]:
        """Join short texts, as the tokenizer is quick only on long ones. A list of tokens stands alone."""
        held: list[str] = []
        size = 0
        for passage in self._passages():
            if held and (isinstance(passage, list) or size >= BLOCK_CHARACTERS // 2):
                yield "\n".join(held)
                held = []
                size = 0
            if isinstance(passage, list):
                yield passage
            else:
                held.append(passage)
                size += len(passage)
        if held:
            yield "\n".join(held)

    def _passages(self) -> Iterator[str | list[str]]:
        """Give whole sentences: raw text with one on each line, or the tokens of one."""
        for path, (content, _, _) in self.source.records():
            if isinstance(content, list):
                yield content
                continue
            for text in filter(None, _whole_sentences(content, path, self._paragraphs)):
                if self._must_split_alike and lower_case(separate_words(text)).split() != text.split():
                    raise InputError(
                        f"{path} can be split in more than one way, and these vectors do not say how "
                        "their own text was: add --tokenized for white space alone, or else --no-tokenized"
                        + in_python("pass RawText(path), or RawText(path, tokenizer=str.split)")
                    )
                yield text


class Source:
    """The files or the frame behind a `RawText`, before anything is split into words."""

    def __init__(self, given: Any, field: Column | None, format: str | None, decoding: Decoding) -> None:
        self.frame: Any = given if is_frame(given) else None
        if self.frame is not None:
            read_table(self.frame, text_layout(field))  # so that a wrong field is refused at once
        self.paths = find_files(given) if self.frame is None else []
        self.has_pipe = not all(map(can_be_read_again, self.paths))
        self.decoding = decoding
        self._field = field
        self._format = format
        # Only a table's field can hold tokens. None means that no record has been seen yet.
        self._holds_tokens = False if field is None and self.frame is None else None
        self._begun: Iterator[tuple[FilePath, Document]] | None = None

    def is_table(self, path: FilePath) -> bool:
        return self.frame is not None or (self._format or format_by_name(path)) in TABLE_FORMATS

    def holds_tokens(self) -> bool:
        """Tell whether the first record is a list of tokens. What this takes from a pipe is kept."""
        if self._holds_tokens is None:
            records = self.records()
            self._begun = records if self.has_pipe else None
        return bool(self._holds_tokens)

    def records(self, columns: Sequence[Column] = ()) -> Iterator[tuple[FilePath, Document]]:
        """Start a pass over what the formats give, with each record's values in `columns`."""
        if self._begun and columns:
            raise InputError(f"the pipe was opened to find its recipe, without the column {columns[0]!r}")
        records = self._begun or self._read(columns)
        self._begun = None
        first = []
        for path, record in records:
            first.append((path, record))
            if record.content != "":  # a missing cell does not tell
                break
        if self._holds_tokens is None:
            self._holds_tokens = any(isinstance(record.content, list) for _, record in first)
        return chain(first, records)

    def documents(self, columns: Sequence[Column]) -> Iterator[tuple[FilePath, Document]]:
        """Give each row of a table, and each other file, whole: as its text, or as a list of sentences.

        The `line` of a file is None.
        """
        for path, group in groupby(self.records(columns), itemgetter(0)):
            records = (record for _, record in group)
            if columns or self.is_table(path):
                found: Iterable[Document] = (row._replace(content=_joined([row], path)) for row in records)
            else:
                found = [Document(_joined(records, path), None)]
            yield from ((path, document) for document in found if document.content)

    def other_columns(self, columns: Sequence[Column]) -> list[str]:
        """List the names, beside the text's and these, that every table has just once."""
        if self._field is None or self.has_pipe or not all(map(self.is_table, self.paths)):
            return []
        headers = []
        for source in self.paths or [self.frame]:
            table = read_table(source, text_layout(self._field, columns), self._format, self.decoding)
            header = table.header or []
            if table.places:
                others = (name for place, name in enumerate(header) if place not in table.places)
                headers.append([name for name in others if name and header.count(name) == 1])
        return [name for name in headers[0] if all(name in each for each in headers)] if headers else []

    def _read(self, columns: Sequence[Column]) -> Iterator[tuple[FilePath, Document]]:
        if self.frame is not None:
            table = read_table(self.frame, text_layout(self._field, columns))
            yield from ((FRAME, record) for record in documents(table, self._field, keeps_types=True))
        has_tables = any(map(self.is_table, self.paths))
        for path in self.paths:
            for record in read_documents(path, self._format, self._field, columns, self.decoding, has_tables):
                yield path, record


def _joined(records: Iterable[Document], path: FilePath) -> str | list[Any]:
    """Join records into one text, or into one list of sentences if they hold tokens."""
    parts: list[Any] = []
    for content, _, _ in records:
        parts += [content] if isinstance(content, list) else filter(None, _whole_sentences(content, path))
    return "\n".join(parts) if all(isinstance(part, str) for part in parts) else parts


def _plain_texts(pieces: Iterator[str], paragraphs: bool) -> Iterator[Document]:
    for is_text, run in groupby(enumerate(lines_of(pieces), 1), lambda each: bool(each[1].strip())):
        if is_text and paragraphs:
            numbers, lines = zip(*run, strict=True)
            yield Document("".join(lines).strip(), numbers[0])
        elif is_text:
            yield from (Document(line.strip(), number) for number, line in run)


def _whole_sentences(text: str | Iterable[str], path: FilePath, paragraphs: bool = False) -> Iterator[str]:
    """Turn a text, or pieces that end anywhere, into pieces that end with a sentence and have one a line."""
    if isinstance(text, str):
        whole = text.replace("\r\n", "\n").replace("\r", "\n")
        text = (whole[at : at + BLOCK_CHARACTERS] for at in range(0, len(whole), BLOCK_CHARACTERS))
    held = ""
    for piece in text:
        if paragraphs:
            *finished, held = _BLANK_LINE.split(held + piece)
            yield from (paragraph.replace("\n", " ") for paragraph in finished)
        else:
            lines, _, held = (held + piece).rpartition("\n")
            yield lines
        words = _UP_TO_LAST_SPACE.match(held) if len(held) > _LONG_LINE else None
        if words:
            yield words[0].replace("\n", " ")
            held = held[words.end() :]
        if len(held) > _MAX_UNBROKEN:
            raise InputError(f"{path} has over {_MAX_UNBROKEN:,} characters in a row with no white space")
    yield held.replace("\n", " ")
