"""What a word is. Text is classified by table look-up, so a large block is quick in any script."""

import re
import sys
import unicodedata

import numpy as np

# The scripts that put no spaces between words. The second are Thai, Lao, Tibetan, Burmese, Khmer and Tai.
CHINESE_AND_KANA = "\u3005-\u3007\u3041-\u30ff\u3400-\u9fff\uf900-\ufaff\uff66-\uff9f\U00020000-\U0003ffff"
SOUTHEAST_ASIAN = "\u0e00-\u109f\u1780-\u17ff\u1950-\u19df\u1a20-\u1aaf\uaa60-\uaadf"
UNSPACED = re.compile(f"[{CHINESE_AND_KANA}{SOUTHEAST_ASIAN}]+")

# The kinds of character. Those from _APOSTROPHE to _MIDDLE are part of a word only between letters.
_UNSEEN, _IGNORED, _GAP, _LINE_END, _APOSTROPHE, _QUOTE, _MIDDLE, _MARK = range(8)
# Each of these is also all that those before it are. The first has digits, and the scripts without spaces.
_LETTER, _ALPHABETIC, _HEBREW = range(8, 11)

APOSTROPHES = "'\u2018\u2019\u02bc\uff07"
TIE = "\N{UNDERTIE}"  # stands for a space within a word, until the words are split
JOINERS = "\u200c\u200d"  # part of the spelling in Persian and in the scripts of India
# The next two follow Unicode's word rules (UAX #29), but for colons, which people put between words too.
BETWEEN_LETTERS = "\u00b7\u055f\u05f4\u2027"  # as in Catalan's double l, and Hebrew's abbreviations
# Signs that count as letters: tone marks, Armenian's marks of stress, Hebrew's geresh, kana's voicing marks.
SPELLING_SIGNS = (
    "\u02c2-\u02c5\u02d2-\u02d7\u02de\u02df\u02e5-\u02ff\u055a-\u055c\u055e\u058a\u05f3"
    "\u309b\u309c\u30a0\ua708-\ua716\ua720\ua721\ua789\ua78a\uab5b"
)

# Filled in as characters are met: all of Unicode would take a noticeable time.
_kinds = np.full(sys.maxunicode + 1, _UNSEEN, np.uint8)


def separate_words(text: str) -> str:
    """Return the words of `text` in NFC, with only spaces and its own line feeds between them."""
    codes = np.frombuffer(f" {_composed(text)} ".encode("utf-32-le", "surrogatepass"), "<u4")
    kinds = _classify(codes)
    if kinds.min() == _IGNORED:
        return separate_words(_decoded(codes[kinds != _IGNORED])[1:-1])

    # A run of combining marks is of the kind of the letter before it.
    marks = np.flatnonzero(kinds == _MARK)
    first_in_run = np.maximum.accumulate(np.where(kinds[marks - 1] == _MARK, 0, marks))
    bases = kinds[first_in_run - 1]
    kinds[marks] = np.where(bases >= _LETTER, bases, _GAP)

    # A sign stays if both of its neighbours are letters of the kind that it needs.
    signs = np.flatnonzero((kinds >= _APOSTROPHE) & (kinds <= _MIDDLE))
    kind = kinds[signs]
    before = kinds[signs - 1]
    needed = np.select([kind == _APOSTROPHE, kind == _MIDDLE], [_LETTER, _ALPHABETIC], _HEBREW)
    inner = np.minimum(before, kinds[signs + 1]) >= needed
    inner |= (before == _HEBREW) & (codes[signs] == ord("'"))  # typed for a geresh, which may end a word
    result = np.maximum(codes * (kinds != _GAP), (kinds == _GAP) * np.uint8(ord(" ")))
    result[signs] = np.where(inner, np.where(kind == _APOSTROPHE, ord("'"), codes[signs]), ord(" "))
    return _decoded(result[1:-1])


def built_in_words(text: str) -> list[str]:
    """Split `text` as the built-in tokenizer does."""
    return lower_case(separate_words(text)).split()


def lower_case(text: str) -> str:
    """Fold `text` to lower case and NFC, with straight apostrophes. All words are folded this way."""
    if text.isascii():
        return text.lower()
    for apostrophe in APOSTROPHES[1:]:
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
    if character in APOSTROPHES:
        return _APOSTROPHE
    if character == '"':
        return _QUOTE
    if character in BETWEEN_LETTERS:
        return _MIDDLE
    if category[0] == "L" and not UNSPACED.match(character):
        return _HEBREW if unicodedata.name(character, "").startswith("HEBREW") else _ALPHABETIC
    if category[0] in "LN":
        return _LETTER
    if unicodedata.name(character, "").startswith("VARIATION SELECTOR"):
        return _IGNORED
    if category[0] == "M" or character in JOINERS + TIE or re.match(f"[{SPELLING_SIGNS}]", character):
        return _MARK
    # Soft hyphens, direction marks and the like are invisible, and do not end a word.
    return _IGNORED if category == "Cf" and character != "\N{ZERO WIDTH SPACE}" else _GAP
