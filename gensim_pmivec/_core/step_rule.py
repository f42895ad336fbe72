"""How far each word moves for a given gradient, and the turn between epochs.

A word that is met more often needs shorter steps. So rates fall with a word's own count, and with
the count of the corpus's typical word, which grows with the corpus and as the vocabulary shrinks.
"""

import numpy as np

from gensim_pmivec._core.weights import Weights, row_lengths

# For a typical word that is met USUAL_COUNT times an epoch.
WORD_RATE, NORMALISER_RATE = 0.12, 0.08
USUAL_COUNT = 1000
CORPUS_POWER, MAX_CORPUS_FACTOR = -0.4, 4
WORD_POWER, MAX_WORD_FACTOR = -0.25, 9
# A word with much more than this share of the text is met several times in a tile, and its steps add up.
CROWDING_SHARE = 0.005
# With fewer noise words than this in a tile, the gradient is too noisy for the full rate.
ENOUGH_SHARED_NEGATIVES = 16
# A word above this share says little about its neighbours, so its word vector keeps its random start.
UNINFORMATIVE_SHARE = 0.002
# Below this rate an epoch can restore less, so the turn shrinks with it.
FULL_TURN_ALPHA = 0.005
NUMBERS_AT_A_TIME = 1 << 16


def word_rates(kept_counts: np.ndarray, context_rate: float, shared_negatives: int) -> np.ndarray:
    """The rates of O, I and the normalisers, as multiples of alpha: a row for each word."""
    typical = np.exp(np.average(np.log(kept_counts), weights=kept_counts))
    for_corpus = min((typical / USUAL_COUNT) ** CORPUS_POWER, MAX_CORPUS_FACTOR)
    for_words = np.minimum((kept_counts / typical) ** WORD_POWER, MAX_WORD_FACTOR)
    crowding = kept_counts / kept_counts.sum() / CROWDING_SHARE
    for_noise = min(shared_negatives / ENOUGH_SHARED_NEGATIVES, 1) ** 0.5
    factors = for_noise / (1 / (for_corpus * for_words) + crowding)
    return np.outer(factors, (context_rate, WORD_RATE, NORMALISER_RATE))


def pull_to_word_vectors(token_shares: np.ndarray) -> np.ndarray:
    """How far, from 0 to 1, each context vector should follow its own word vector."""
    return (1 / (1 + (token_shares / UNINFORMATIVE_SHARE) ** 2)).astype(np.float32)


def blend(weights: Weights, token_shares: np.ndarray, freedom: np.ndarray, alpha: float) -> None:
    """Turn each context vector up to halfway to its word vector, which estimates the same direction."""
    context, word, shares = weights.context, weights.word, token_shares.astype(np.float32)
    context_mean, word_mean = np.einsum("i,ij->j", shares, context), np.einsum("i,ij->j", shares, word)
    strengths = freedom * np.float32(min(alpha / FULL_TURN_ALPHA, 1)) * pull_to_word_vectors(token_shares)
    chosen = np.flatnonzero(strengths)
    for rows in np.array_split(chosen, len(chosen) * context.shape[1] // NUMBERS_AT_A_TIME + 1):
        own, other = context[rows] - context_mean, word[rows] - word_mean
        # Where the two disagree, as on the sides of a bipartite graph, the difference is no noise.
        agree = np.einsum("ij,ij->i", own, other) > 1e-9
        rows, own, other = rows[agree], own[agree], other[agree]
        lengths = row_lengths(own)
        own += other * (strengths[rows] * lengths / row_lengths(other))[:, None]
        own *= (lengths / row_lengths(own))[:, None]
        context[rows] = own + context_mean
