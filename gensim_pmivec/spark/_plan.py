"""How an epoch is cut into rounds, and at what rate they train. docs/spark.md has the measurements."""

import math
from itertools import pairwise

import numpy as np

# Up to here, quality has been measured to stay near one machine's.
PROVEN_PARTITIONS = 32
# About 20 seconds of training, which is long enough to pay for a merge.
MOST_WORDS_IN_A_TASK = 50_000_000


def usual_rounds(partitions: int, words: int) -> int:
    if partitions == 1:
        return 1
    return max(math.isqrt(2 * partitions) - 1, math.ceil(words / partitions / MOST_WORDS_IN_A_TASK))


def spans(epoch: int, rounds: int, partitions: int) -> list[tuple[float, float]]:
    """Where in the epoch each round starts and ends, from 0 to 1."""
    cuts = np.linspace(0, 1, rounds + 1)
    if epoch == 0:
        # From the random start, partitions would drift to different axes. Short rounds agree on them first.
        halvings = math.ceil(math.log2(partitions)) - 1
        cuts = np.union1d(cuts, cuts[1] * 0.5 ** np.arange(1, halvings + 1))
    return list(pairwise(cuts.tolist()))


def rate_factor(partitions: int) -> float:
    """A merge shortens the steps on which partitions agree. A higher rate makes up for that."""
    return min(partitions**0.125, 2)
