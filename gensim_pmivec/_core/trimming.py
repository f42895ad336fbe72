"""Which of the counted words a vocabulary keeps, by gensim's rules."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

Keep = Callable[[Any, int, float], bool]


class Trimmed(NamedTuple):
    is_kept: np.ndarray
    min_count: float  # which a limit on the vocabulary may have raised


def trim(
    words: Sequence[Any], counts: np.ndarray, min_count: float, most_words: int | None, keep: Keep | None
) -> Trimmed:
    """`keep` is asked about every word, in place of `min_count`."""
    if most_words is not None:
        beyond = np.sort(counts)[::-1][most_words:]
        min_count = max(beyond[0].item() + 1 if len(beyond) else 1, min_count)
    if keep is None:
        return Trimmed(counts >= min_count, min_count)
    pairs = zip(words, counts.tolist(), strict=True)
    return Trimmed(np.array([keep(*pair, min_count) for pair in pairs], bool), min_count)
