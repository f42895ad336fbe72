"""Whether a text is cased and split as the words of some vectors are."""

import re
from collections.abc import Mapping
from itertools import islice
from typing import Any

from gensim_pmivec._warning import in_python, warn

SAMPLED_WORDS = 5000


def refuse_twins(counts: Mapping[Any, int], known: Mapping[Any, int]) -> None:
    """A file spells the item 7 as "7", or even as "7.0"."""
    twins = {word: twin for word in counts if word not in known for twin in _spellings(word) if twin in known}
    if 2 * sum(counts[word] for word in twins) > sum(counts.values()):
        word, twin = next(iter(twins.items()))
        raise ValueError(
            f"the model has {twin!r}, and this has {word!r}: give the words as the model has them"
        )


def _spellings(word: Any) -> list[Any]:
    number = re.fullmatch(r"(-?\d{1,30})(\.0)?", str(word))
    return [number[1], int(number[1])] if number else []


def check_match(counts: Mapping[Any, int], given: Mapping[Any, int]) -> None:
    """`given` has its commonest words first."""
    total, missing = sum(counts.values()), {word: n for word, n in counts.items() if word not in given}
    if len(missing) == len(counts):
        own, theirs = (list(islice(words, 3)) for words in (counts, given))
        raise ValueError(f"the text has none of the given words: it has {own}, and they have {theirs}")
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
