"""Checks of a corpus's words: whether they are segmented, and spelled as a model's are."""

import re
from collections.abc import Iterable, Mapping
from itertools import islice
from typing import Any

from gensim_pmivec._warning import in_python, warn
from gensim_pmivec.errors import InputError

# Chinese characters and Japanese kana. A word seldom has five.
_DENSE = "\u3005-\u3007\u3041-\u30ff\u3400-\u9fff\uf900-\ufaff\uff66-\uff9f\U00020000-\U0003ffff"
# Thai, Lao, Tibetan, Burmese, Khmer and the Tai scripts. A word seldom has twelve letters and marks.
_SPELLED = "\u0e00-\u109f\u1780-\u17ff\u1950-\u19df\u1a20-\u1aaf\uaa60-\uaadf"
UNSPACED = re.compile(f"[{_DENSE}{_SPELLED}]+")
_CLAUSE = re.compile(f"[{_DENSE}]{{5,}}|[{_SPELLED}]{{12,}}")

# The shares of the whole text, by its characters, at which a warning and the command's refusal are due.
SOME, MOST = 0.1, 0.5
_CURE = "it needs segmenting into words first, as by jieba (Chinese), Janome (Japanese) or PyThaiNLP (Thai)"

SAMPLED_WORDS, SAMPLED_KEYS = 5000, 200
_WHOLE_NUMBER = re.compile(r"(-?[1-9]\d{0,29}|0)(\.0)?")


def warn_if_unsegmented(counts: Mapping[Any, int]) -> None:
    if clause := _a_clause(counts, SOME):
        warn(
            f"the text has whole clauses for words, such as {clause!r}: {_CURE}"
            + in_python("RawText takes such a tokenizer=")
        )


def refuse_unsegmented(counts: Mapping[Any, int], name: str) -> None:
    if clause := _a_clause(counts, MOST):
        raise InputError(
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


def check_key_types(words: Iterable[Any], known: Mapping[Any, int]) -> None:
    """Refuse a whole number that is spelled otherwise than the model's: a file has 7 as "7", or as "7.0"."""
    sample = [(_spelling(key), key) for key in islice(known, SAMPLED_KEYS)]
    numbers = [(spelling, key) for spelling, key in sample if spelling]
    # In running text, "7.0" is a word of its own.
    examples, is_of_numbers = dict(numbers), 2 * len(numbers) > len(sample)
    for word in words:
        if word in known or not (spelling := _spelling(word)):
            continue
        number = int(str(word).removesuffix(".0"))
        twins = [twin for twin in ([number] if isinstance(word, str) else [str(number)]) if twin in known]
        if twins or (is_of_numbers and spelling not in examples):
            theirs = (twins or list(examples.values()))[0]
            raise InputError(
                f"the model has {theirs!r}, and this has {word!r}: give the words as the model has them"
            )


def _spelling(word: Any) -> str | None:
    if not (number := _WHOLE_NUMBER.fullmatch(str(word))):
        return None
    return "a number" if not isinstance(word, str) else "digits and .0" if number[2] else "digits"


def check_match(counts: Mapping[Any, int], given: Mapping[Any, int]) -> None:
    """`given` has its commonest words first."""
    total, missing = sum(counts.values()), {word: n for word, n in counts.items() if word not in given}
    if len(missing) == len(counts):
        own, theirs = (list(islice(words, 3)) for words in (counts, given))
        raise InputError(f"the text has none of the given words: it has {own}, and they have {theirs}")
    texts = {word: count for word, count in missing.items() if isinstance(word, str)}
    common = [word for word in islice(given, SAMPLED_WORDS) if isinstance(word, str)]
    cased = [word for word in common if word != word.lower()]
    recased = {
        w: n for w, n in texts.items() if any(each in given for each in (w.lower(), w.title(), w.upper()))
    }
    resplit = {
        w: n
        for w, n in texts.items()
        if len(parts := re.findall(r"[^\W_]+|[^\w\s]", w)) > 1 and parts[0] in given
    }
    remedy = "split the text as they were, with or without --tokenized" + in_python(
        "give a RawText, or lists of words"
    )
    if 20 * len(cased) > len(common) and all(word == word.lower() for word in map(str, counts)):
        warn(f"the given words have capitals, as in {cased[:3]}, but the text has none: {remedy}")
        return
    for cause, words, least in ("cased", recased, 0.02), ("split", resplit, 0.02), ("spelled", missing, 0.2):
        if (share := sum(words.values()) / total) > least:
            examples = sorted(words, key=words.__getitem__, reverse=True)[:5]
            warn(
                f"the given words lack {share:.0%} of the text, such as {examples}, which may be "
                f"{cause} otherwise: {remedy}"
            )
            return
