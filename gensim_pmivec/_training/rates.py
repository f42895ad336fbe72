"""How far each word moves for a given gradient, as multiples of alpha.

A word that is met more often needs shorter steps. So rates fall with a word's own count, and with
the count of the corpus's typical word, which grows with the corpus and as the vocabulary shrinks.
"""

import numpy as np

# Of O, of I and of the normalisers, for a typical word that is met USUAL_COUNT times an epoch.
BASE_RATES = {"calibrated": (0.45, 0.12, 0.08), "paper": (0.2, 0.12, 0.08)}
USUAL_COUNT = 1000
CORPUS_POWER, MAX_CORPUS_FACTOR = -0.4, 4
WORD_POWER, MAX_WORD_FACTOR = -0.25, 9
# A word with much more than this share of the text is met several times in a tile, and its steps add up.
CROWDING_SHARE = 0.005
# With fewer noise words than this in a tile, the gradient is too noisy for the full rate.
ENOUGH_SHARED_NEGATIVES = 16


def word_rates(kept_counts: np.ndarray, objective: str, shared_negatives: int) -> np.ndarray:
    """The three rates: a row for each word."""
    typical = np.exp(np.average(np.log(kept_counts), weights=kept_counts))
    for_corpus = min((typical / USUAL_COUNT) ** CORPUS_POWER, MAX_CORPUS_FACTOR)
    for_words = np.minimum((kept_counts / typical) ** WORD_POWER, MAX_WORD_FACTOR)
    crowding = kept_counts / kept_counts.sum() / CROWDING_SHARE
    for_noise = min(shared_negatives / ENOUGH_SHARED_NEGATIVES, 1) ** 0.5
    return np.outer(for_noise / (1 / (for_corpus * for_words) + crowding), BASE_RATES[objective])
