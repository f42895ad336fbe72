"""Undoing typesetting: ligatures, broken words and running heads. Lines keep their numbers."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable

from gensim_pmivec._corpus.tokenizer import lower_case
from gensim_pmivec.comparison._repeats import SHINGLE

# A running head has so many copies, and one for every so many documents. Heads are little of the text.
LEAST_COPIES, DOCUMENTS_FOR_A_COPY, MOST_SHARE = 10, 10, 0.1
_LIGATURE = re.compile("[\ufb00-\ufb06]")
_BROKEN_WORD = re.compile(r"\b([^\W\d]+)[-\u00ad\u2010]([^\S\n]*\n[^\S\n]*| )([^\W\d]+)([^\s\w]*)")
_COMPOUND = re.compile(r"\b(?=([^\W\d]+-[^\W\d]+))")
_BREAK = re.compile(r"[-\u00ad\u2010]\s")


def undo_layout(texts: list[str], vocabulary: Callable[[], set[str]]) -> list[str]:
    """A broken word keeps its hyphen if it has one in mid-line too, or else is joined if it is known."""
    texts = [_LIGATURE.sub(lambda match: unicodedata.normalize("NFKC", match[0]), text) for text in texts]
    whole = vocabulary() if any(map(_BREAK.search, texts)) else set()
    compounds = {word.lower() for text in texts for word in _COMPOUND.findall(text)} if whole else set()

    def mended(match: re.Match[str]) -> str:
        word, compound = match[1] + match[3], f"{match[1]}-{match[3]}"
        line_end = match[4] + "\n" * match[2].count("\n")
        if compound.lower() in compounds:
            return compound + line_end
        return word + line_end if word in whole or lower_case(word) in whole else match[0]

    return [_BROKEN_WORD.sub(mended, text) if _BREAK.search(text) else text for text in _without_heads(texts)]


def _without_heads(texts: list[str]) -> list[str]:
    """Longer ones are found as repeated passages."""
    copies = Counter(filter(None, (_as_head(line) for text in texts for line in text.split("\n"))))
    heads = {head for head, n in copies.items() if n >= max(LEAST_COPIES, len(texts) / DOCUMENTS_FOR_A_COPY)}
    if not 0 < sum(copies[head] * len(head) for head in heads) < MOST_SHARE * sum(map(len, texts)):
        return texts
    bodies = (
        "\n".join("" if _as_head(line) in heads else line for line in text.split("\n")) for text in texts
    )
    return [body if body.strip() else text for body, text in zip(bodies, texts, strict=True)]


def _as_head(line: str) -> str:
    """A short line without its numbers, unless it could be part of a wrapped sentence."""
    words = [word for word in line.split(None, 2 * SHINGLE) if not word.strip(".:/-").isdecimal()]
    head = " ".join(words) if len(words) < SHINGLE else ""
    return (
        ""
        if head[:1].islower() or head.rstrip("\"'\u201d\u2019)").endswith((".", "!", "?", ",", ";"))
        else head
    )
