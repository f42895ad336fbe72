"""How far each word moves for a given gradient, as multiples of alpha."""

import numpy as np

CONTEXT_RATE, WORD_RATE, NORMALISER_RATE = 0.4, 0.16, 0.08


def word_rates(kept_counts: np.ndarray) -> np.ndarray:
    """The rates of O, of I and of the normalisers: a row for each word."""
    return np.outer(np.ones(len(kept_counts)), [CONTEXT_RATE, WORD_RATE, NORMALISER_RATE])
