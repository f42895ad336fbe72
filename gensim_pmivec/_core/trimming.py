"""Which of the counted words a vocabulary keeps, by gensim's rules."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

RULE_DISCARD, RULE_KEEP = 1, 2  # gensim's answers of a trim rule; any other leaves the word to min_count

TrimRule = Callable[[Any, int, float], int] | None


class Trimmed(NamedTuple):
    is_kept: np.ndarray
    is_discarded: np.ndarray  # by the rule, and not for being rare
    min_count: float  # which a limit on the vocabulary may have raised


def trim(
    words: Sequence[Any], counts: np.ndarray, min_count: float, most_words: int | None, rule: TrimRule
) -> Trimmed:
    if most_words is not None:
        beyond = np.sort(counts)[::-1][most_words:]
        min_count = max(beyond[0].item() + 1 if len(beyond) else 1, min_count)
    answers = np.zeros(len(words), object)
    if rule:
        answers[:] = [rule(*pair, min_count) for pair in zip(words, counts.tolist(), strict=True)]
    is_discarded = answers == RULE_DISCARD
    return Trimmed((answers == RULE_KEEP) | ((counts >= min_count) & ~is_discarded), is_discarded, min_count)
