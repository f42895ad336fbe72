"""Reading corpora and tables as documents, and undoing their typesetting."""

import os
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, islice
from typing import Any

from gensim_pmivec._core import hyperparameters as hp
from gensim_pmivec._corpus.corpus import Corpus
from gensim_pmivec._corpus.line_files import LineFiles
from gensim_pmivec._corpus.raw import RawText
from gensim_pmivec._corpus.recipe import Recipe
from gensim_pmivec._corpus.sources import as_corpus, by_recipe
from gensim_pmivec._corpus.tokenizer import lower_case
from gensim_pmivec._io.paths import redact_url
from gensim_pmivec._io.tables import Column, as_id, is_frame
from gensim_pmivec.errors import InputTypeError

LONGEST_VALUE = 200  # in characters; a longer cell is another text, and not metadata
LONGEST_SENTENCE = 1000  # a longer one is cut, so that text with few line breaks has passages too
_PASSAGE = re.compile(r"(?:\s*\S+){1,100}")
_LIGATURE = re.compile("[\ufb00-\ufb06]")
_BROKEN_WORD = re.compile(r"\b([^\W\d]+)[-\u00ad\u2010]([^\S\n]*\n[^\S\n]*| )([^\W\d]+)([^\s\w]*)")
_COMPOUND = re.compile(r"\b(?=([^\W\d]+-[^\W\d]+))")
_BREAK = re.compile(r"[-\u00ad\u2010]\s")


@dataclass
class Document:
    content: Any  # raw text, or an iterable of sentences
    source: str
    row: Any  # None, or a record's line in a file, its index label in pandas, or its place in another frame
    metadata: dict[str, str]
    split: Callable[[Sequence[str]], Iterable[list[str]]] = Recipe().split


def column_name(column: Column) -> str:
    """Return a column's key in the metadata."""
    return column if isinstance(column, str) else f"column {column}"


def cell_text(cell: Any) -> str:
    """Spell a file's cell and a frame's in one way, so that both give the same result."""
    value = cell if isinstance(cell, bytes) else as_id(cell)  # bytes may be no text at all
    return "" if value is None else str(value).strip()[:LONGEST_VALUE]


def open_corpora(
    sources: dict[str, Any], field: Column | None, recipe: Recipe | None
) -> tuple[dict[str, Corpus], Recipe | None]:
    """Make a corpus of each named source, reading nothing. Also return `recipe`, or else a corpus's own.

    That recipe splits the paths and the frames.
    """
    corpora: dict[str, Corpus] = {}
    for name, source in sources.items():
        if isinstance(source, str | os.PathLike) or is_frame(source):
            continue
        if isinstance(source, bytes) or not isinstance(source, Iterable):
            raise InputTypeError(
                f"{name} must be a path or an iterable of lists of words, not {source!r:.60}"
            )
        corpora[name] = as_corpus(source, strict=True)
        if not recipe:
            corpus = as_corpus(source)  # which knows a column of strings for raw text
            recipe = corpus.text_recipe if isinstance(corpus, RawText) else corpus.recipe
    for name, source in sources.items():
        if name not in corpora:
            corpora[name] = RawText(source, field=field).following(recipe or Recipe())
    return {name: corpora[name] for name in sources}, recipe


def read_documents(corpus: Corpus, name: str, columns: Sequence[Column], recipe: Recipe) -> list[Document]:
    """List a table's rows, with `columns` among their metadata, or else a corpus's files, or the corpus."""
    if not isinstance(corpus, RawText):
        parts = [LineFiles([path]) for path in corpus.paths] if isinstance(corpus, LineFiles) else [corpus]
        return [
            Document(by_recipe(part, recipe), redact_url(part.paths[0]) if part.paths else name, None, {})
            for part in parts
        ]

    def split(texts: Sequence[str]) -> Iterable[list[str]]:
        return map(recipe.joined, corpus.split(texts))

    columns = [*columns, *corpus.source.other_columns(columns)]
    names = list(map(column_name, columns))
    return [
        Document(content, redact_url(path), row, dict(zip(names, map(cell_text, cells), strict=True)), split)
        for path, (content, row, cells) in corpus.source.documents(columns)
    ]


def passages(documents: Sequence[Document]) -> Iterator[tuple[list[Any], int, int, str | None]]:
    """Give each passage that has words: those words, its document's number, its line, and any raw text."""
    for split, run in groupby(enumerate(documents), lambda pair: pair[1].split):
        pieces = ((number, *piece) for number, document in run for piece in _pieces(document.content))
        while block := list(islice(pieces, 300)):  # the tokenizer is quick only on many texts together
            split_texts = iter(split([piece for _, _, piece in block if isinstance(piece, str)]))
            for number, line, piece in block:
                written = piece if isinstance(piece, str) else None
                words = piece if written is None else next(split_texts)
                if len(words):
                    yield words, number, line, written


def _pieces(content: Any) -> Iterator[tuple[int, Any]]:
    """Cut raw text or sentences into passages, each with the number of its line."""
    if isinstance(content, str):
        line = 1
        for match in _PASSAGE.finditer(content.rstrip()):
            yield line, match[0]
            line += match[0].count("\n")
        return
    for line, words in enumerate(map(list, content), 1):
        for start in range(0, len(words), LONGEST_SENTENCE):
            yield line, words[start : start + LONGEST_SENTENCE]


def undo_typesetting(documents: Sequence[Document]) -> None:
    """Mend ligatures and broken words in raw text, and blank its running heads. Lines keep their numbers.

    A broken word keeps its hyphen if it has one in mid-line too, or else is joined if the text has it whole.
    """
    raw = [each for each in documents if isinstance(each.content, str)]
    texts = [_LIGATURE.sub(lambda match: unicodedata.normalize("NFKC", match[0]), d.content) for d in raw]
    vocabulary: set[str] = set()
    compounds: set[str] = set()
    if any(map(_BREAK.search, texts)):
        vocabulary = {word for words, *_ in passages(raw) for word in words}
        compounds = {word.lower() for text in texts for word in _COMPOUND.findall(text)}

    def mended(match: re.Match[str]) -> str:
        word = match[1] + match[3]
        compound = f"{match[1]}-{match[3]}"
        line_end = match[4] + "\n" * match[2].count("\n")
        if compound.lower() in compounds:
            return compound + line_end
        return word + line_end if word in vocabulary or lower_case(word) in vocabulary else match[0]

    for document, text in zip(raw, _without_heads(texts), strict=True):
        document.content = _BROKEN_WORD.sub(mended, text) if _BREAK.search(text) else text


def _without_heads(texts: list[str]) -> list[str]:
    """Blank the short lines that recur. Longer ones are found later, as repeated passages."""
    copies = Counter(_as_head(line) for text in texts for line in text.split("\n"))
    least = max(hp.LEAST_HEAD_COPIES, len(texts) / hp.DOCUMENTS_A_HEAD_COPY)
    heads = {head for head, count in copies.items() if head and count >= least}
    if not 0 < sum(copies[head] * len(head) for head in heads) < hp.MOST_HEAD_SHARE * sum(map(len, texts)):
        return texts
    bodies = []
    for text in texts:
        body = "\n".join("" if _as_head(line) in heads else line for line in text.split("\n"))
        bodies.append(body if body.strip() else text)
    return bodies


def _as_head(line: str) -> str:
    """Return a short line without its numbers, or "" if it could be part of a wrapped sentence."""
    words = [word for word in line.split(None, 2 * hp.SHINGLE) if not word.strip(".:/-").isdecimal()]
    head = " ".join(words) if len(words) < hp.SHINGLE else ""
    is_prose = head[:1].islower() or head.rstrip("\"'\u201d\u2019)").endswith((".", "!", "?", ",", ";"))
    return "" if is_prose else head
