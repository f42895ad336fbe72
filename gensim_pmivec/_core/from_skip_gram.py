"""Weights that start from those of a trained skip-gram model."""

from dataclasses import replace

import numpy as np

from gensim_pmivec._core.linalg import row_lengths, unit
from gensim_pmivec._core.normalisers import fit_normalisers
from gensim_pmivec._core.state import ModelState
from gensim_pmivec._core.tying import tied
from gensim_pmivec._core.weights import WORD_SQUARES, Weights

# The usual rate would wash out most of what the source knows.
ALPHA = 0.005
# Of skip-gram's scores. The pair loss punishes longer vectors.
ENERGY_SHARE = 0.5


def skip_gram_weights(
    state: ModelState, inputs: np.ndarray, outputs: np.ndarray, random: np.random.RandomState
) -> Weights:
    """Keep each vector's direction, and choose lengths that give energies like skip-gram's scores."""
    inputs, outputs = np.asarray(inputs, np.float32), np.asarray(outputs, np.float32)
    if inputs.shape != outputs.shape or not (np.isfinite(inputs).all() and np.isfinite(outputs).all()):
        raise ValueError("the model's wv.vectors and syn1neg differ in shape, or are not finite")
    weights, is_trained = state.weights, (row_lengths(inputs) * row_lengths(outputs) > 0)
    context = inputs * np.float32(ENERGY_SHARE * (state.words.token_shares @ row_lengths(outputs)))
    weights.vectors[:] = weights.transform.forward(context, np.zeros(0))
    weights.scalars[is_trained, WORD_SQUARES] = 1
    if not isinstance(weights.word, np.ndarray):
        return tied(replace(state, weights=replace(weights, word=unit(outputs))), is_trained, random)
    weights.word[is_trained] = unit(outputs[is_trained])
    fit_normalisers(state, np.arange(len(inputs)), random)
    return weights
