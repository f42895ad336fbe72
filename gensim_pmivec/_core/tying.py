"""Turning two matrices into one: those of skip-gram, or of a model that an older release saved."""

from dataclasses import replace

import numpy as np

from gensim_pmivec._core.linalg import unit
from gensim_pmivec._core.normalisers import fit_normalisers
from gensim_pmivec._core.postprocessing import SAMPLED_WORDS
from gensim_pmivec._core.start import reflected_axes
from gensim_pmivec._core.state import ModelState
from gensim_pmivec._core.weights import Reflection, Weights


def tied(state: ModelState, is_known: np.ndarray, random: np.random.RandomState) -> Weights:
    """The same `vectors`, centred for training, with the reflection that best gives their word vectors."""
    weights, size = state.weights, state.weights.trained_size
    shares = state.words.token_shares * is_known
    sample = np.argsort(-shares, kind="stable")[: min(SAMPLED_WORDS, np.count_nonzero(is_known))]
    if len(sample) < 2:
        return replace(weights, word=Reflection(reflected_axes(size)))
    shares = (shares[sample] / shares[sample].sum()).astype(np.float32)
    context, word = (each[:, :size] for each in weights.both_vectors(sample))
    mean = shares @ context
    # The axes along which the two vectors disagree have negative eigenvalues.
    covariance = (unit(context - mean) * shares[:, None]).T @ unit(word - shares @ word)
    values, found = np.linalg.eigh((covariance + covariance.T).astype(np.float64))
    axes = np.eye(weights.vectors.shape[1], dtype=np.float32)
    axes[:size, :size] = found
    reflection = Reflection(int(np.count_nonzero(values < 0)) // 2 * 2, axes)
    transform = replace(weights.transform, mean=-mean)
    result = replace(weights, transform=transform, word=reflection, scalars=weights.scalars.copy())
    fit_normalisers(replace(state, weights=result), np.arange(len(weights.keys)), random)
    return result
