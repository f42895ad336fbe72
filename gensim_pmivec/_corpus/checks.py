"""Checks of a corpus's words: whether they are segmented, and spelled as a model's are."""

import re
from collections.abc import Iterable, Mapping
from itertools import islice
from typing import Any

from gensim_pmivec._corpus.tokenizer import CHINESE_AND_KANA, SOUTHEAST_ASIAN, UNSPACED
from gensim_pmivec._warning import in_python, warn
from gensim_pmivec.errors import InputError

# A word seldom has five Chinese characters or kana, or twelve letters and marks of the other scripts.
_CLAUSE = re.compile(f"[{CHINESE_AND_KANA}]{{5,}}|[{SOUTHEAST_ASIAN}]{{12,}}")
_ADVICE = "it needs segmenting into words first, as by jieba (Chinese), Janome (Japanese) or PyThaiNLP (Thai)"

_SAMPLED_WORDS = 5000
_SAMPLED_KEYS = 200
_WHOLE_NUMBER = re.compile(r"(-?[1-9]\d{0,29}|0)(\.0)?")


def warn_if_unsegmented(counts: Mapping[Any, int]) -> None:
    """Warn if a tenth of the text has whole clauses for words."""
    clause = _find_clause(counts, min_share=0.1)
    if clause:
        advice = _ADVICE + in_python("RawText and DocumentEncoder take such a tokenizer=")
        warn(f"the text has whole clauses for words, such as {clause!r}: {advice}")


def refuse_unsegmented(counts: Mapping[Any, int], name: str) -> None:
    """Refuse a text of which half has whole clauses for words."""
    clause = _find_clause(counts, min_share=0.5)
    if clause:
        advice = f"{_ADVICE}; if these are its words, add --tokenized"
        raise InputError(f"{name:.200} has whole clauses for words, such as {clause!r}: {advice}")


def _find_clause(counts: Mapping[Any, int], min_share: float) -> str | None:
    """Return an example, if unspaced scripts are this share of the characters, and mostly in long runs."""
    words = [word for word in counts if isinstance(word, str) and not word.isascii()]
    clauses = _CLAUSE.findall(" ".join(words))
    if 1000 * len(clauses) <= len(counts):  # clauses are mostly unique, so would be many
        return None
    unspaced = sum(counts[word] * len(run) for word in words for run in UNSPACED.findall(word))
    in_clauses = sum(counts[word] * len(run) for word in words for run in _CLAUSE.findall(word))
    characters = sum(count * len(word) for word, count in counts.items() if isinstance(word, str))
    return clauses[0][:30] if 2 * in_clauses > unspaced >= min_share * characters else None


def check_key_types(words: Iterable[Any], known: Mapping[Any, int]) -> None:
    """Refuse a whole number that is spelled otherwise than the model's: a file has 7 as "7", or as "7.0"."""
    sample = list(islice(known, _SAMPLED_KEYS))
    numbers = [key for key in sample if _number_spelling(key)]
    examples = {_number_spelling(key): key for key in numbers}
    are_ids = 2 * len(numbers) > len(sample)  # in running text, "7.0" is a word of its own
    for word in words:
        spelling = word not in known and _number_spelling(word)
        if not spelling:
            continue
        number = int(str(word).removesuffix(".0"))
        theirs = number if isinstance(word, str) else str(number)
        if theirs not in known:
            if not are_ids or spelling in examples:
                continue
            theirs = next(iter(examples.values()))
        advice = "give the words as the model has them"
        raise InputError(f"the model has {theirs!r}, and this has {word!r}: {advice}")


def _number_spelling(word: Any) -> str | None:
    if not _WHOLE_NUMBER.fullmatch(str(word)):
        return None
    if not isinstance(word, str):
        return "a number"
    return "digits and .0" if word.endswith(".0") else "digits"


def check_match(counts: Mapping[Any, int], given: Mapping[Any, int]) -> None:
    """Warn if a text seems to be tokenized otherwise than the `given` words, whose commonest come first."""
    missing = [word for word in counts if word not in given]
    if len(missing) == len(counts):
        own, theirs = (list(islice(words, 3)) for words in (counts, given))
        raise InputError(f"the text has none of the given words: it has {own}, and they have {theirs}")
    advice = "split the text as they were, with or without --tokenized"
    advice += in_python("give a RawText, or lists of words")

    common = [word for word in islice(given, _SAMPLED_WORDS) if isinstance(word, str)]
    cased = [word for word in common if word != word.lower()]
    if 20 * len(cased) > len(common) and all(word == word.lower() for word in map(str, counts)):
        warn(f"the given words have capitals, as in {cased[:3]}, but the text has none: {advice}")
        return

    def is_recased(word: str) -> bool:
        return any(other in given for other in (word.lower(), word.title(), word.upper()))

    def is_resplit(word: str) -> bool:
        parts = re.findall(r"[^\W_]+|[^\w\s]", word)
        return len(parts) > 1 and parts[0] in given

    strings = [word for word in missing if isinstance(word, str)]
    total = sum(counts.values())
    for cause, words, max_share in (
        ("cased", list(filter(is_recased, strings)), 0.02),
        ("split", list(filter(is_resplit, strings)), 0.02),
        ("spelled", missing, 0.2),
    ):
        share = sum(counts[word] for word in words) / total
        if share > max_share:
            examples = sorted(words, key=counts.__getitem__, reverse=True)[:5]
            problem = f"the given words lack {share:.0%} of the text, such as {examples}"
            warn(f"{problem}, which may be {cause} otherwise: {advice}")
            return
