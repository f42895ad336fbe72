"""Weights that start from those of a trained skip-gram model."""

import numpy as np

from gensim_pmivec._core.normalisers import fit_normalisers
from gensim_pmivec._core.state import ModelState
from gensim_pmivec._core.weights import row_lengths, unscaled

# The usual rate would wash out most of what the source knows.
ALPHA = 0.005
# Of skip-gram's scores. The pair loss punishes longer vectors.
ENERGY_SHARE = 0.5


def take_weights(
    state: ModelState, inputs: np.ndarray, outputs: np.ndarray, random: np.random.RandomState
) -> None:
    """Keep each vector's direction, and choose lengths that give energies like skip-gram's scores."""
    inputs, outputs = np.asarray(inputs, np.float32), np.asarray(outputs, np.float32)
    if inputs.shape != outputs.shape or not (np.isfinite(inputs).all() and np.isfinite(outputs).all()):
        raise ValueError("the model's wv.vectors and syn1neg differ in shape, or are not finite")
    input_lengths, output_lengths = row_lengths(inputs), row_lengths(outputs)
    trained = (input_lengths > 0) & (output_lengths > 0)
    energy_vectors = inputs[trained] * (ENERGY_SHARE * (state.words.token_shares @ output_lengths))
    state.weights.context[trained] = energy_vectors if state.weights.scaled else unscaled(energy_vectors)
    state.weights.word[trained] = outputs[trained] / output_lengths[trained, None]
    fit_normalisers(state, np.arange(len(inputs)), random)
