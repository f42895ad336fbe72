"""How an epoch is cut into rounds, and at what rate they train. docs/spark.md has the measurements."""

import math
from itertools import pairwise

import numpy as np

# Up to here, quality has been measured to stay near one machine's.
PROVEN_PARTITIONS = 32
# Training on this many takes long enough to pay for a merge.
MOST_WORDS_IN_A_TASK = 50_000_000
# From the random start, partitions would drift to different axes. One task settles them first,
# on this many words, or on this share of a small corpus.
OPENING_WORDS, OPENING_SHARE = 2_500_000, 0.25


def usual_rounds(partitions: int, words: int, epochs: int) -> int:
    if partitions == 1:
        return 1
    in_each_epoch = math.isqrt(4 * partitions)
    in_the_run = 2 * in_each_epoch
    return max(
        in_each_epoch, math.ceil(in_the_run / epochs), math.ceil(words / partitions / MOST_WORDS_IN_A_TASK)
    )


def spans(epoch: int, rounds: int, partitions: int, words: int) -> list[tuple[float, float, int]]:
    """Where in the epoch each round starts and ends, from 0 to 1, and how many tasks train in it."""
    opening = min(OPENING_WORDS / words, OPENING_SHARE) if epoch == 0 and partitions > 1 else 0
    shared = [
        (start, end, partitions) for start, end in pairwise(np.linspace(opening, 1, rounds + 1).tolist())
    ]
    return [(0, opening, 1), *shared] if opening else shared


def rate_factor(partitions: int) -> float:
    """A merge shortens the steps on which partitions agree. A higher rate makes up for that."""
    return min(partitions**0.125, 2)
