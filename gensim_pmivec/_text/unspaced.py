"""Noticing text in a script without spaces that nobody has cut into words."""

import re
from collections.abc import Mapping
from typing import Any

from gensim_pmivec._warning import in_python, warn

# Chinese characters and Japanese kana. A word seldom has five.
_DENSE = "\u3005-\u3007\u3041-\u30ff\u3400-\u9fff\uf900-\ufaff\uff66-\uff9f\U00020000-\U0003ffff"
# Thai, Lao, Tibetan, Burmese, Khmer and the Tai scripts. A word seldom has twelve letters and marks.
_SPELLED = "\u0e00-\u109f\u1780-\u17ff\u1950-\u19df\u1a20-\u1aaf\uaa60-\uaadf"
UNSPACED = re.compile(f"[{_DENSE}{_SPELLED}]+")
_CLAUSE = re.compile(f"[{_DENSE}]{{5,}}|[{_SPELLED}]{{12,}}")

# The shares of the whole text, by its characters, at which a warning and the command's refusal are due.
SOME, MOST = 0.1, 0.5
_CURE = "it needs segmenting into words first, as by jieba (Chinese), Janome (Japanese) or PyThaiNLP (Thai)"


def warn_if_unsegmented(counts: Mapping[Any, int]) -> None:
    if clause := _a_clause(counts, SOME):
        warn(
            f"the text has whole clauses for words, such as {clause!r}: {_CURE}"
            + in_python("RawText takes such a tokenizer=")
        )


def refuse_unsegmented(counts: Mapping[Any, int], name: str) -> None:
    if clause := _a_clause(counts, MOST):
        raise ValueError(
            f"{name:.200} has whole clauses for words, such as {clause!r}: {_CURE}; if these are its words, "
            "add --tokenized"
        )


def _a_clause(counts: Mapping[Any, int], least_share: float) -> str | None:
    """An example, if such scripts are this share of the text, and stand mostly in long runs."""
    spelled = " ".join([word for word in counts if isinstance(word, str) and not word.isascii()])
    if 1000 * len(_CLAUSE.findall(spelled)) <= len(counts):  # clauses are mostly unique, so would be many
        return None
    example, unspaced, in_clauses = None, 0, 0
    for word, count in counts.items():
        if isinstance(word, str) and not word.isascii() and (runs := UNSPACED.findall(word)):
            clauses = _CLAUSE.findall(word)
            example = example or next(iter(clauses), None)
            unspaced += count * sum(map(len, runs))
            in_clauses += count * sum(map(len, clauses))
    if not example or 2 * in_clauses <= unspaced:
        return None
    characters = sum(count * len(word) for word, count in counts.items() if isinstance(word, str))
    return example[:30] if unspaced >= least_share * characters else None
