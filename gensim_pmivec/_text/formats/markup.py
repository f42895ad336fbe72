"""The text within WikiExtractor's output, CoNLL-U and subtitles."""

import html
import re
from collections.abc import Iterator
from itertools import chain, groupby

from gensim_pmivec._paths import FilePath
from gensim_pmivec._text.formats.documents import Document, documents, text_layout
from gensim_pmivec._text.raw_words import TIE
from gensim_pmivec._text.tables.records import read_json_lines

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


def read_wikiextractor(
    lines: Iterator[str], path: FilePath, field: str | None, errors: str
) -> Iterator[Document]:
    """Both of its forms escape the text as HTML, in which a few tags survive."""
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


def read_conllu(lines: Iterator[str], path: FilePath, field: str | None) -> Iterator[Document]:
    """The syntactic words, so not the ranges (3-4) that join them, nor empty nodes (3.1)."""
    if (field := (field or "form").lower()) not in ("form", "lemma"):
        raise ValueError(f"{path} is CoNLL-U, whose field must be 'form' or 'lemma', not {field!r}")
    for is_sentence, group in groupby(enumerate(lines, 1), lambda each: bool(each[1].strip())):
        words, number = [], 0
        for number, line in group if is_sentence else ():
            if line.startswith("#"):
                continue
            cells = line.rstrip().split("\t")
            if len(cells) != 10 or not re.fullmatch(r"\d+([-.]\d+)?", cells[0].strip()):
                raise ValueError(f"{path}, line {number}: expected CoNLL-U's 10 columns, not {line[:60]!r}")
            if cells[0].strip().isdigit():
                words.append(cells[2] if field == "lemma" and cells[2] != "_" else cells[1])
        if words:
            yield Document(" ".join(TIE.join(word.split()) for word in words), number)


def read_subtitles(text: str, path: FilePath) -> Iterator[Document]:
    """SubRip or WebVTT. The file is a document, and each cue a sentence."""
    cues: list[list[str]] = []
    is_vtt = text.lstrip().startswith("WEBVTT")
    for block in re.split(r"\n\n+" if is_vtt else r"\n\s*\n", text.strip()):
        lines = block.split("\n")
        if is_vtt and "-->" not in block and re.match(r"WEBVTT|(NOTE|STYLE|REGION)\b", block):
            continue
        for place, line in enumerate(lines):
            precedes_timing = place + 1 < len(lines) and _TIMING.match(lines[place + 1])
            if _TIMING.match(line):
                cues.append([])
            elif cues and not (precedes_timing and (not place or line.strip().isdigit())):  # the cue's name
                cues[-1].append(html.unescape(_TAG.sub("", _RUBY_TEXT.sub("", line))).strip())
    if not cues and ("-->" in text or not is_vtt):
        raise ValueError(f"{path} is taken for subtitles, but has no line of times: give format 'text'")
    # Automatic captions time each word, and repeat each line in the following cues as it scrolls up.
    scrolled = [line for line, _ in groupby(filter(None, chain(*cues)))]
    yield Document("\n\n".join(scrolled if _WORD_TIMING.search(text) else map(" ".join, cues)), 1)
