"""The formats of text files. Each has one function from a file to its documents."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain

from gensim_pmivec._paths import FilePath, suffixes
from gensim_pmivec._text.formats import markup
from gensim_pmivec._text.formats.documents import Document, documents, text_layout
from gensim_pmivec._text.raw_files import BLOCK_CHARACTERS, Decoding, lines_of
from gensim_pmivec._text.tables import Column, read_table
from gensim_pmivec._text.tables.records import read_json_lines

FORMATS = ("text", "jsonl", "csv", "tsv", "parquet", "conllu", "subtitles", "wikiextractor")
RECORDS = ("jsonl", "csv", "tsv", "parquet")

_BY_SUFFIX = {
    ".jsonl": "jsonl", ".ndjson": "jsonl", ".json": "jsonl", ".csv": "csv", ".tsv": "tsv",
    ".parquet": "parquet", ".conllu": "conllu", ".srt": "subtitles", ".vtt": "subtitles",
    ".html": "HTML", ".htm": "HTML", ".xhtml": "HTML", ".xml": "XML", ".sgml": "SGML", ".rtf": "RTF",
    ".tex": "LaTeX", ".ipynb": "a notebook", ".ass": "SubStation subtitles", ".ssa": "SubStation subtitles",
    ".conll": "CoNLL columns", ".warc": "a web archive", ".wet": "a web archive",
}  # fmt: skip
# How a file starts. Names in FORMATS are read, and the others are refused.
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


def format_by_name(path: FilePath) -> str | None:
    return _BY_SUFFIX.get(suffixes(path)[0])


def is_named_as_prose(path: FilePath) -> bool:
    return suffixes(path)[0] in (".txt", ".md")


def read_documents(
    path: FilePath,
    format: str | None,
    field: Column | None,
    columns: Sequence[Column],
    decoding: Decoding,
    beside_records: bool,
) -> Iterator[Document]:
    """Unless a `format` is given, the suffix tells it, or else the start of the file."""
    chosen = format or format_by_name(path)
    layout = text_layout(field, columns)
    # A file named as JSON may be WikiExtractor's, which only its start shows.
    may_be_wiki = not format and not columns and chosen == "jsonl" and field in (None, "text")
    if chosen in RECORDS and field is not None and not may_be_wiki:
        yield from documents(read_table(path, layout, chosen, decoding), field)
        return
    if chosen == "parquet":
        raise _needs_field(path, chosen)
    pieces = decoding.read(path)
    start = next(pieces, "")
    pieces = chain([start], pieces)
    if may_be_wiki or chosen not in FORMATS:
        by_start = (name for name, mark in _BY_START.items() if re.match(mark, start.lstrip()))
        chosen = next(by_start, chosen or "text")
    if not start.strip() and len(start) < BLOCK_CHARACTERS:
        return
    if chosen not in FORMATS:
        raise ValueError(f"{path} is {chosen}, not prose: extract its text first, or give format 'text'")
    if chosen in RECORDS:
        if field is None:
            raise _needs_field(path, chosen)
        yield from documents(read_json_lines(pieces, path, layout, decoding.errors), field)
    elif columns:
        raise ValueError(f"{path} is taken for {chosen}, which has no column {columns[0]!r}")
    elif isinstance(field, int):
        if chosen != "text" or not (beside_records and is_named_as_prose(path)):
            raise ValueError(f"{path} is taken for {chosen}, which has no field {field}: give its format")
        yield Document(pieces, 1)
    elif chosen == "wikiextractor":
        yield from markup.read_wikiextractor(lines_of(pieces), path, field, decoding.errors)
    elif chosen == "conllu":
        yield from markup.read_conllu(lines_of(pieces), path, field)
    elif chosen == "subtitles":
        yield from markup.read_subtitles("".join(pieces), path)
    elif field and not (beside_records and is_named_as_prose(path)):  # it may be records with an odd suffix
        raise ValueError(f"{path} is taken for plain text, which has no field {field!r}: give its format")
    else:
        yield Document(pieces, 1)


def _needs_field(path: FilePath, format: str) -> ValueError:
    return ValueError(f"{path} is taken for {format}: give the field that holds the text, or format 'text'")
