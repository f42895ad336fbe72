"""Normalisers for vectors that were not trained here."""

import numpy as np
from scipy.special import logsumexp

from gensim_pmivec._core.linalg import row_lengths, with_lengths
from gensim_pmivec._core.state import ModelState
from gensim_pmivec._core.weights import LOG_Z

DRAWS, WORDS_AT_A_TIME = 256, 4096


def fit_normalisers(state: ModelState, rows: np.ndarray, random: np.random.RandomState) -> None:
    """Estimate log Z and log Z' of these words from a sample of words and of pairs."""
    weights, shares = state.weights, state.words.token_shares
    first, second = random.choice(len(shares), (2, DRAWS), p=shares)
    log_weights = (state.objective.log_base(state.words) - np.log(shares)).astype(np.float32)
    singles, partners = weights.context_vectors(first), weights.context_vectors(second)
    sums = np.add(*(with_lengths(each, np.sqrt(row_lengths(each))) for each in (singles, partners)))
    pairs = state.objective.pair_energy * row_lengths(sums)[:, None] * sums
    samples = [(singles, log_weights[first]), (pairs, log_weights[first] + log_weights[second])]
    for start in range(0, len(rows), WORDS_AT_A_TIME):
        part = rows[start : start + WORDS_AT_A_TIME]
        centres = weights.word_vectors(part)
        for column, (contexts, log_weight) in enumerate(samples, LOG_Z):
            weights.scalars[part, column] = logsumexp(centres @ contexts.T + log_weight, axis=1) - np.log(
                DRAWS
            )
