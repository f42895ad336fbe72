"""Between epochs, turning each context vector towards its own word vector.

The two are estimates of nearly the same direction, from different draws. Their blend is a better
place to go on from than either, and the epoch that follows restores whatever should differ.
"""

import numpy as np
from gensim.models import Word2Vec

from gensim_pmivec import _vocabulary, _weights

# Below this rate an epoch can restore less, so the turn shrinks with it.
FULL_TURN_ALPHA = 0.005
NUMBERS_AT_A_TIME = 1 << 16


def blend(model: Word2Vec, trained: np.ndarray, alpha: float) -> None:
    """Turn the `trained` words by up to half of the angle. Both vectors are taken from their means."""
    context, word = model.wv.vectors, model.syn1neg
    shares = _vocabulary.token_shares(model).astype(np.float32)
    context_mean, word_mean = np.einsum("i,ij->j", shares, context), np.einsum("i,ij->j", shares, word)
    strengths = trained * np.minimum(_weights.locks(model), 1) * np.float32(min(alpha / FULL_TURN_ALPHA, 1))
    strengths *= _weights.ties(model)
    chosen = np.flatnonzero(strengths)
    for rows in np.array_split(chosen, len(chosen) * model.vector_size // NUMBERS_AT_A_TIME + 1):
        own, other = context[rows] - context_mean, word[rows] - word_mean
        # Where the two disagree, as on the sides of a bipartite graph, the difference is no noise.
        agree = np.einsum("ij,ij->i", own, other) > 1e-9
        rows, own, other = rows[agree], own[agree], other[agree]
        lengths = _weights.row_lengths(own)
        own += other * (strengths[rows] * lengths / _weights.row_lengths(other))[:, None]
        own *= (lengths / _weights.row_lengths(own))[:, None]
        context[rows] = own + context_mean
