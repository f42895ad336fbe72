"""The formats of text files. Each has one function from a file to its documents."""

import html
import re
from collections.abc import Iterator, Sequence
from itertools import chain, groupby
from typing import Any, NamedTuple

from gensim_pmivec._corpus.iterables import is_missing
from gensim_pmivec._corpus.tokenizer import TIE
from gensim_pmivec._io.paths import FilePath, suffixes
from gensim_pmivec._io.tables import (
    FORMAT_BY_SUFFIX,
    TABLE_FORMATS,
    Column,
    Layout,
    Table,
    read_json_lines,
    read_table,
)
from gensim_pmivec._io.text_files import BLOCK_CHARACTERS, Decoding, lines_of
from gensim_pmivec.errors import InputError

FORMATS = ("text", *TABLE_FORMATS, "conllu", "subtitles", "wikiextractor")

# A file's format by its suffix, and by how it starts. Those in FORMATS are read, and the others are refused.
_BY_SUFFIX = FORMAT_BY_SUFFIX | {
    ".conllu": "conllu", ".srt": "subtitles", ".vtt": "subtitles",
    ".html": "HTML", ".htm": "HTML", ".xhtml": "HTML", ".xml": "XML", ".sgml": "SGML", ".rtf": "RTF",
    ".tex": "LaTeX", ".ipynb": "a notebook", ".ass": "SubStation subtitles", ".ssa": "SubStation subtitles",
    ".conll": "CoNLL columns", ".warc": "a web archive", ".wet": "a web archive",
}  # fmt: skip
_BY_START = {
    "wikiextractor": r'<doc [^\n]*title=|\{"id": ?"\d+", (?=[^\n]*"url": )(?=[^\n]*"title": )[^\n]*"text": ',
    "jsonl": r'(\[\s*)?\{\s*"[^"\n]*"\s*:',
    "subtitles": r"WEBVTT|\d+\s+\d+:\d\d:\d\d[,.]\d+ *-->",
    "conllu": r"(#[^\n]*\n)*\d+(-\d+)?(\t[^\t\n]+){9}\n",
    "HTML": r"(?i:<!doctype html|<(html|head|body|p|div|h1)[\s>])",
    "XML": r"""<[?!]|<[\w:]+\s+[\w:]+=["']|<(?!s>|unk>)([\w:]+)>(\s*<(?!s>|unk>)|(?s:.*)</\1>)""",
    "RTF": r"\{\\rtf",
    "LaTeX": r"\\documentclass",
    "SubStation subtitles": r"\[Script Info\]",
    "a web archive": r"WARC/\d",
    "SubViewer subtitles": r"\d+:\d\d:\d\d\.\d+,\d+:\d\d:\d\d\.\d+\n",
}

# A name, with attributes or a speaker. In "a<b and c>d" there is no tag.
_TAG = re.compile(
    r"</?[a-zA-Z][\w.]*(\s+[\w-]+=[^<>\n]*|\s*/)?>|<(v|lang)\b[^<>\n]*>|<\d[\d:.]+>|\{\\[^{}\n]*\}"
)
# What WikiExtractor leaves in place of a formula or of code.
_PLACEHOLDER = re.compile(r"(?<![^\W\d])(formula|codice)_\d+")
# A ruby annotation is a reading of its base, and its end tag may be left out.
_RUBY_TEXT = re.compile(r"<r[tp]\b[^<>\n]*>.*?(</r[tp]>|(?=</ruby>)|$)")
_TIMING = re.compile(r"\s*\d+:[\d:,.]+ *--> *\d+:\d")
_WORD_TIMING = re.compile(r"<\d[\d:.]+>")


class Document(NamedTuple):
    content: Iterator[str] | str | list[Any]  # pieces of a long text, a text, or one sentence's tokens
    line: Any  # or a table's row, as `Block` names it
    values: Sequence[Any] = ()  # of the other columns


def read_documents(
    path: FilePath,
    format: str | None,
    field: Column | None,
    columns: Sequence[Column],
    decoding: Decoding,
    beside_records: bool,
) -> Iterator[Document]:
    """Yield a file's documents. Unless a `format` is given, the suffix tells it, or else the file's start.

    `beside_records` says that the corpus has tables too, so that the `field` may be meant for those alone.
    """
    chosen = format or format_by_name(path)
    layout = text_layout(field, columns)
    # A file named as JSON may be WikiExtractor's, which only its start shows.
    may_be_wiki = not format and not columns and chosen == "jsonl" and field in (None, "text")
    if chosen in TABLE_FORMATS and field is not None and not may_be_wiki:
        return documents(read_table(path, layout, chosen, decoding), field)
    if chosen == "parquet":
        raise _needs_field(path, chosen)

    pieces = decoding.read(path)
    start = next(pieces, "")
    pieces = chain([start], pieces)
    if not start.strip() and len(start) < BLOCK_CHARACTERS:
        return iter(())
    if may_be_wiki or chosen not in FORMATS:
        by_start = (name for name, pattern in _BY_START.items() if re.match(pattern, start.lstrip()))
        chosen = next(by_start, chosen or "text")
    if chosen not in FORMATS:
        raise InputError(f"{path} is {chosen}, not prose: extract its text first, or give format 'text'")
    if chosen in TABLE_FORMATS:
        if field is None:
            raise _needs_field(path, chosen)
        return documents(read_json_lines(pieces, path, layout, decoding.errors), field)

    if columns:
        raise InputError(f"{path} is taken for {chosen}, which has no column {columns[0]!r}")
    if chosen == "text":
        # With a field, it may be a table with an odd suffix.
        if field not in (None, "") and not (beside_records and is_named_as_prose(path)):
            raise InputError(f"{path} is taken for plain text, which has no field {field!r}: give its format")
        return iter([Document(pieces, 1)])
    if isinstance(field, int):
        raise InputError(f"{path} is taken for {chosen}, which has no field {field}: give its format")
    if chosen == "wikiextractor":
        return _read_wikiextractor(lines_of(pieces), path, field, decoding.errors)
    if chosen == "conllu":
        return _read_conllu(lines_of(pieces), path, field)
    return _read_subtitles("".join(pieces), path)


def format_by_name(path: FilePath) -> str | None:
    return _BY_SUFFIX.get(suffixes(path)[0])


def is_named_as_prose(path: FilePath) -> bool:
    return suffixes(path)[0] in (".txt", ".md")


def text_layout(field: Column | None, columns: Sequence[Column] = ()) -> Layout:
    """Describe a table with text in `field`, and metadata in `columns`."""
    advice = "give the field that holds the text, by its name or its place from 0"
    wanted = None if field is None else [field, *columns]
    return Layout(advice, wanted, has_prose=True, has_metadata=True, keeps_empty_rows=True)


def documents(table: Table, field: Column | None, keeps_types: bool = False) -> Iterator[Document]:
    """Yield a document for each row, and an empty one for a missing cell.

    Unless it `keeps_types`, a token that is an integer becomes a string.
    """
    for block in table:
        for at, (line, (value, *others)) in enumerate(zip(block.rows, block.records(), strict=True)):
            value = value.tolist() if hasattr(value, "tolist") else value
            is_list = isinstance(value, list | tuple)
            if isinstance(value, str):
                yield Document(value, line, others)
            elif is_list and (keeps_types or all(isinstance(word, str | int | None) for word in value)):
                words = [word if keeps_types else str(word) for word in value if word is not None]
                yield Document(words, line, others)
            elif is_missing(value):
                yield Document("", line, others)
            else:
                problem = f"the field {field!r} holds {value!r:.40}, not a string or a list of tokens"
                raise block.error(at, problem)


def _needs_field(path: FilePath, format: str) -> InputError:
    return InputError(f"{path} is taken for {format}: give the field that holds the text, or format 'text'")


def _read_wikiextractor(
    lines: Iterator[str], path: FilePath, field: str | None, errors: str
) -> Iterator[Document]:
    """Yield the articles. Both of its forms escape the text as HTML, in which a few tags survive."""
    first = next(filter(str.strip, lines), "")
    lines = chain([first], lines)
    if first.lstrip().startswith("{"):
        articles = documents(read_json_lines(lines, path, text_layout(field or "text"), errors), field)
    else:
        articles = _tagged_articles(lines)
    for text, line, _ in articles:
        yield Document(_PLACEHOLDER.sub(" ", _TAG.sub(" ", html.unescape(str(text)))), line)


def _tagged_articles(lines: Iterator[str]) -> Iterator[Document]:
    for is_tag, group in groupby(enumerate(lines, 1), lambda each: each[1].startswith(("<doc ", "</doc>"))):
        if not is_tag:
            numbers, texts = zip(*group, strict=True)
            yield Document("".join(texts), numbers[0])


def _read_conllu(lines: Iterator[str], path: FilePath, field: str | None) -> Iterator[Document]:
    """Yield each sentence's syntactic words, so not the ranges (3-4) that join them, nor empty nodes."""
    field = (field or "form").lower()
    if field not in ("form", "lemma"):
        raise InputError(f"{path} is CoNLL-U, whose field must be 'form' or 'lemma', not {field!r}")
    for is_sentence, group in groupby(enumerate(lines, 1), lambda each: bool(each[1].strip())):
        words = []
        for number, line in group:
            if not is_sentence or line.startswith("#"):
                continue
            cells = line.rstrip().split("\t")
            if len(cells) != 10 or not re.fullmatch(r"\d+([-.]\d+)?", cells[0].strip()):
                raise InputError(f"{path}, line {number}: expected CoNLL-U's 10 columns, not {line[:60]!r}")
            if cells[0].strip().isdigit():
                words.append(cells[2] if field == "lemma" and cells[2] != "_" else cells[1])
        if words:
            yield Document(" ".join(TIE.join(word.split()) for word in words), number)


def _read_subtitles(text: str, path: FilePath) -> Iterator[Document]:
    """Yield a SubRip or WebVTT file as one document, in which each cue is a sentence."""
    cues: list[list[str]] = []
    is_vtt = text.lstrip().startswith("WEBVTT")
    for block in re.split(r"\n\n+" if is_vtt else r"\n\s*\n", text.strip()):
        lines = block.split("\n")
        if is_vtt and "-->" not in block and re.match(r"WEBVTT|(NOTE|STYLE|REGION)\b", block):
            continue
        for place, line in enumerate(lines):
            precedes_timing = place + 1 < len(lines) and _TIMING.match(lines[place + 1])
            names_cue = precedes_timing and (not place or line.strip().isdigit())
            if _TIMING.match(line):
                cues.append([])
            elif cues and not names_cue:
                cues[-1].append(html.unescape(_TAG.sub("", _RUBY_TEXT.sub("", line))).strip())
    if not cues and ("-->" in text or not is_vtt):
        raise InputError(f"{path} is taken for subtitles, but has no line of times: give format 'text'")
    # Automatic captions time each word, and repeat each line in the following cues as it scrolls up.
    scrolled = [line for line, _ in groupby(filter(None, chain(*cues)))]
    yield Document("\n\n".join(scrolled if _WORD_TIMING.search(text) else map(" ".join, cues)), 1)
