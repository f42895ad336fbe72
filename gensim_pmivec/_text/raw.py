"""RawText: documents as people have them, read as a corpus."""

import io
import os
import re
from collections.abc import Callable, Iterable, Iterator

from gensim.models.word2vec import MAX_WORDS_IN_BATCH

from gensim_pmivec._paths import FilePath
from gensim_pmivec._text.raw_fields import json_field, table_field
from gensim_pmivec._text.raw_files import BLOCK_CHARACTERS, FORMATS, find_files, read_text, with_formats
from gensim_pmivec._text.raw_words import lower_case, separate_words

# A longer line is cut at white space, so that memory does not grow with it.
_LONG_LINE = 1 << 20
_MAX_UNBROKEN = 1 << 22
_BLANK_LINE = re.compile(r"\n\s*\n")
_UP_TO_LAST_SPACE = re.compile(r"(?s).*\s")


class RawText:
    """The words of text files, as a list for each line or paragraph. It can be read again and again.

    Parameters
    ----------
    paths : path or URL, or several
        Files, compressed or not, and folders. A folder stands for the files under it now, in order of
        name, without hidden ones or those that Spark leaves beside its output.
    field : str, optional
        The key or column that holds the text, in JSON Lines or a table.
    format : {"text", "jsonl", "csv", "tsv"}, optional
        The format of all the files. Without it, each file's suffix tells.
    encoding : str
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
        paths: FilePath | Iterable[FilePath],
        *,
        field: str | None = None,
        format: str | None = None,
        encoding: str = "utf-8",
        paragraphs: bool = False,
        tokenizer: Callable[[str], Iterable[str]] | None = None,
    ) -> None:
        if not isinstance(field, str | None):
            raise TypeError(f"field must be the name of a key or column, not {field!r}")
        if format is not None and format not in FORMATS:
            raise ValueError(f"format must be one of {', '.join(FORMATS)}, not {format!r}")
        if tokenizer is not None and not callable(tokenizer):
            raise TypeError(f"tokenizer must be a function from a string to its words, not {tokenizer!r}")
        try:
            io.TextIOWrapper(io.BytesIO(), encoding)
        except LookupError:
            raise ValueError(f"{encoding!r} is not the name of a text encoding") from None
        files = find_files([paths] if isinstance(paths, str | bytes | os.PathLike) else paths)
        self._files = with_formats(files, format, field)
        self._field, self._encoding, self._paragraphs = field or "", encoding, paragraphs
        self._tokenizer = tokenizer

    def __iter__(self) -> Iterator[list[str]]:
        for block in self._blocks(tokenize=self._tokenizer is None):
            for line in block.split("\n"):
                words = (self._tokenizer or str.split)(line) if line.strip() else []
                if isinstance(words, str) or not isinstance(words, Iterable):
                    raise TypeError(f"the tokenizer must return a list of words, not {words!r:.60}")
                words = list(words)
                # gensim's own models would ignore the rest of a longer sentence.
                for start in range(0, len(words), MAX_WORDS_IN_BATCH):
                    yield words[start : start + MAX_WORDS_IN_BATCH]

    def _blocks(self, *, tokenize: bool) -> Iterator[str]:
        """The text in blocks of whole sentences, one a line."""
        for block in _joined_into_blocks(text for file in self._files for text in self._texts(*file)):
            yield lower_case(separate_words(block)) if tokenize else block

    def _texts(self, path: FilePath, format: str) -> Iterator[str]:
        advice = "give its encoding, such as cp1252 or utf-16, or leave the file out"
        pieces = read_text(path, self._encoding, advice, by_line=format != "text")
        if format == "text":
            yield from self._whole_sentences(pieces, path)
            return
        if format == "jsonl":
            values = json_field(pieces, self._field, path)
        else:
            values = table_field(pieces, self._field, path, quoted=format == "csv")
        for value in values:
            text = value.replace("\r\n", "\n").replace("\r", "\n")
            starts = range(0, len(text), BLOCK_CHARACTERS)
            yield from self._whole_sentences((text[at : at + BLOCK_CHARACTERS] for at in starts), path)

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
                raise ValueError(f"{path} has over {_MAX_UNBROKEN:,} characters in a row with no white space")
        yield held.replace("\n", " ")


def _joined_into_blocks(texts: Iterable[str]) -> Iterator[str]:
    """Join short texts, as the tokeniser is quick only on long ones."""
    block, size = [], 0
    for text in filter(None, texts):
        block.append(text)
        size += len(text)
        if size >= BLOCK_CHARACTERS // 2:
            yield "\n".join(block)
            block, size = [], 0
    if block:
        yield "\n".join(block)
