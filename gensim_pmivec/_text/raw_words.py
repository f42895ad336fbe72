"""What a word is. Text is classified by table look-up, so a large block is quick in any script."""

import re
import sys
import unicodedata

import numpy as np

_UNSEEN, _IGNORED, _GAP, _LINE_END, _APOSTROPHE, _MARK, _LETTER = range(7)

_APOSTROPHES = "'\u2018\u2019\u02bc\uff07"
_JOINERS = "\u200c\u200d"  # part of the spelling in Persian and in the scripts of India

# Filled in as characters are met: all of Unicode would take a noticeable time.
_kinds = np.full(sys.maxunicode + 1, _UNSEEN, np.uint8)


def separate_words(text: str) -> str:
    """The words of `text` in NFC, with only spaces and its own line feeds between them."""
    codes = np.frombuffer(f" {_composed(text)} ".encode("utf-32-le", "surrogatepass"), "<u4")
    kinds = _classify(codes)
    if kinds.min() == _IGNORED:
        return separate_words(_decoded(codes[kinds != _IGNORED])[1:-1])

    marks = np.flatnonzero(kinds == _MARK)
    first_in_run = np.maximum.accumulate(np.where(kinds[marks - 1] == _MARK, 0, marks))
    kinds[marks[kinds[first_in_run - 1] != _LETTER]] = _GAP

    apostrophes = np.flatnonzero(kinds == _APOSTROPHE)
    inner = (kinds[apostrophes - 1] >= _MARK) & (kinds[apostrophes + 1] == _LETTER)
    result = np.maximum(codes * (kinds != _GAP), (kinds == _GAP) * np.uint8(ord(" ")))
    result[apostrophes] = np.where(inner, ord("'"), ord(" "))
    return _decoded(result[1:-1])


def lower_case(text: str) -> str:
    """`text` in lower case and NFC, with straight apostrophes: the one way that words are folded."""
    if text.isascii():
        return text.lower()
    for apostrophe in _APOSTROPHES[1:]:
        text = text.replace(apostrophe, "'")
    # str.lower gives the Turkish capital İ a second dot.
    return _composed(re.sub("i\N{COMBINING DOT ABOVE}+", "i", text.lower()))


def _composed(text: str) -> str:
    # By lines, so that one stray accent does not send a whole block the slow way.
    return "\n".join([unicodedata.normalize("NFC", line) for line in text.split("\n")])


def _decoded(codes: np.ndarray) -> str:
    return codes.astype("<u4", copy=False).tobytes().decode("utf-32-le", "surrogatepass")


def _classify(codes: np.ndarray) -> np.ndarray:
    kinds = _kinds.take(codes)
    if kinds.min() != _UNSEEN:
        return kinds
    for code in np.unique(codes[kinds == _UNSEEN]):
        _kinds[code] = _kind_of(chr(code))
    return _kinds.take(codes)


def _kind_of(character: str) -> int:
    category = unicodedata.category(character)
    if character == "\n":
        return _LINE_END
    if character in _APOSTROPHES:
        return _APOSTROPHE
    if category[0] in "LN":
        return _LETTER
    if unicodedata.name(character, "").startswith("VARIATION SELECTOR"):
        return _IGNORED
    if category in ("Mn", "Mc") or character in _JOINERS:
        return _MARK
    # Soft hyphens, direction marks and the like are invisible, and do not end a word.
    return _IGNORED if category == "Cf" and character != "\N{ZERO WIDTH SPACE}" else _GAP
