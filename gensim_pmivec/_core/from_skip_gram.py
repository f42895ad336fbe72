"""Weights that start from those of a trained skip-gram model."""

import numpy as np

from gensim_pmivec._core.state import ModelState
from gensim_pmivec._core.weights import row_lengths, unscaled

# The usual rate would wash out most of what the source knows.
ALPHA = 0.005
# Of skip-gram's scores. The pair loss punishes longer vectors.
ENERGY_SHARE = 0.5
NORMALISER_DRAWS = 256
WORDS_AT_A_TIME = 4096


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
    _fit_normalisers(state, random)


def _fit_normalisers(state: ModelState, random: np.random.RandomState) -> None:
    """Estimate each word's log Z and log Z' from a sample of words and of pairs."""
    weights, shares = state.weights, state.words.token_shares
    first, second = random.choice(len(shares), (2, NORMALISER_DRAWS), p=shares)
    log_weights = (state.objective.log_base(state.words) - np.log(shares)).astype(np.float32)
    singles = weights.energy_vectors(first)
    sums = unscaled(singles) + unscaled(weights.energy_vectors(second))
    pairs = state.objective.pair_energy * row_lengths(sums)[:, None] * sums
    samples = [(singles, log_weights[first]), (pairs, log_weights[first] + log_weights[second])]
    for start in range(0, len(shares), WORDS_AT_A_TIME):
        rows = slice(start, start + WORDS_AT_A_TIME)
        for column, (pulls, log_weight) in enumerate(samples):
            energies = weights.word[rows] @ pulls.T + log_weight
            weights.normalisers[rows, column] = np.logaddexp.reduce(energies, 1) - np.log(NORMALISER_DRAWS)
