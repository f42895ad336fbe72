"""Which of the counted words a vocabulary keeps, by gensim's rules."""

from collections.abc import Callable, Mapping
from itertools import compress
from typing import Any, NamedTuple

import numpy as np

Keep = Callable[[Any, int, float], bool]


class Trimmed(NamedTuple):
    words: list[Any]  # in the order in which they were counted
    counts: np.ndarray
    min_count: float  # which a limit on the vocabulary may have raised


def trim(counted: Mapping[Any, int], min_count: float, most_words: int | None, keep: Keep | None) -> Trimmed:
    """`keep` is asked about every word, in place of `min_count`."""
    counts = np.array(list(counted.values()))
    if most_words is not None:
        beyond = np.sort(counts)[::-1][most_words:]
        min_count = max(beyond[0].item() + 1 if len(beyond) else 1, min_count)
    kept = (
        np.array([keep(*each, min_count) for each in counted.items()], bool) if keep else counts >= min_count
    )
    return Trimmed(list(compress(counted, kept.tolist())), counts[kept], min_count)
