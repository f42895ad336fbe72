"""Our two ways to split text, as a tokenizer.json of Hugging Face's tokenizers.

The built-in rules are those of `_corpus.tokenizer`, as regular expressions. A test compares the two.
"""

from collections.abc import Sequence
from typing import Any

from gensim_pmivec._corpus.tokenizer import (
    APOSTROPHES,
    BETWEEN_LETTERS,
    CHINESE_AND_KANA,
    JOINERS,
    SOUTHEAST_ASIAN,
    SPELLING_SIGNS,
    TIE,
)

# It is the last word, and has a row of zeros. No text gives it, since it holds a space.
UNKNOWN = "[unknown word]"

_LETTER = rf"[\p{{L}}\p{{N}}&&[^{APOSTROPHES}]]"
_ALPHABETIC = rf"[\p{{L}}&&[^{APOSTROPHES}{CHINESE_AND_KANA}{SOUTHEAST_ASIAN}]]"
_HEBREW = r"[\p{L}&&\p{Hebrew}]"
_MARK = rf"[\p{{M}}{JOINERS}{TIE}{SPELLING_SIGNS}&&\P{{L}}]"
_IGNORED = "[\\p{Cf}\ufe00-\ufe0f\U000e0100-\U000e01ef" + f"&&[^\N{ZERO WIDTH SPACE}{JOINERS}]]"

# A word is a run of letters, each with its marks and with any sign that may follow such a letter.
_WORD = (
    f"""(?:{_HEBREW}{_MARK}*(?:'|"(?={_HEBREW}))"""
    f"|{_ALPHABETIC}{_MARK}*[{BETWEEN_LETTERS}](?={_ALPHABETIC})"
    f"|{_LETTER}{_MARK}*(?:'(?={_LETTER}))?)+"
)
# Python splits at four control characters too.
_WHITE_SPACE = "[\\s\x1c-\x1f]+"

_SIGMA = "\N{GREEK CAPITAL LETTER SIGMA}"
_CASED = r"[\p{Lu}\p{Ll}\p{Lt}]"
# What may stand between two letters of a word without hiding the case of one from the other.
_CASELESS = rf"[{_MARK}&&\p{{Case_Ignorable}}]*['{BETWEEN_LETTERS}]?"


def tokenizer_json(words: Sequence[str], tokenized: bool) -> dict[str, Any]:
    pattern = _WHITE_SPACE if tokenized else _WORD
    return {
        "version": "1.0",
        "truncation": None,
        "padding": None,
        "added_tokens": [],
        "normalizer": None if tokenized else {"type": "Sequence", "normalizers": _normalizers()},
        "pre_tokenizer": {
            "type": "Split",
            "pattern": {"Regex": pattern},
            "behavior": "Removed",
            "invert": not tokenized,
        },
        "post_processor": None,
        "decoder": None,
        "model": {
            "type": "WordLevel",
            "vocab": {word: row for row, word in enumerate([*words, UNKNOWN])},
            "unk_token": UNKNOWN,
        },
    }


def _normalizers() -> list[dict[str, Any]]:
    return [
        _replacing(_IGNORED, ""),
        {"type": "NFC"},
        _replacing(f"[{APOSTROPHES[1:]}](?={_LETTER})", "'"),
        # Python gives a sigma its final form, and this Lowercase does not.
        _replacing(
            rf"{_CASED}{_CASELESS}\K{_SIGMA}(?!{_CASELESS}{_CASED})",
            "\N{GREEK SMALL LETTER FINAL SIGMA}",
        ),
        {"type": "Lowercase"},
        _replacing("i\N{COMBINING DOT ABOVE}+", "i"),
        {"type": "NFC"},
    ]


def _replacing(pattern: str, content: str) -> dict[str, Any]:
    return {"type": "Replace", "pattern": {"Regex": pattern}, "content": content}
