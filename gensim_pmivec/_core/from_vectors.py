"""Weights that start from one matrix of vectors, as people publish them. docs/updating.md has the reasons."""

from dataclasses import replace

import numpy as np

from gensim_pmivec._core.linalg import row_lengths, unit
from gensim_pmivec._core.normalisers import fit_normalisers
from gensim_pmivec._core.parallel import for_row_blocks
from gensim_pmivec._core.state import ModelState
from gensim_pmivec._core.step_rule import PRETRAINED_SQUARES
from gensim_pmivec._core.weights import CONTEXT_SQUARES, Reflection, Weights

# Trusted vectors are taken to know what so many words of text teach, but of counts only as much as these.
ASSUMED_WORDS, ASSUMED_COUNTS = 1_000_000_000, 10_000
ASSUMED_USES = 100  # that a given vector was learnt from
USUAL_LENGTH, SAMPLED_WORDS = 4.5, 30_000


def assumed_counts(words: int) -> np.ndarray:
    """By Zipf's law, in whole numbers, so most are 0."""
    counts = 1 / np.arange(1, words + 1)
    return (counts * (min(ASSUMED_COUNTS, words) / counts.sum())).astype(np.int64)


def completed_weights(state: ModelState, random: np.random.RandomState) -> Weights:
    """Scale all vectors by one factor, which keeps every cosine, and guess the rest from them."""
    weights, vectors = state.weights, state.weights.vectors
    mean = np.einsum("i,ij->j", state.words.token_shares.astype(np.float32), vectors)
    if not (length := np.median(row_lengths(vectors[:SAMPLED_WORDS] - mean))) > 0:
        raise ValueError("the given vectors are nearly all the same")
    factor = np.float32(USUAL_LENGTH / length)

    def complete(rows: slice) -> None:
        if isinstance(weights.word, np.ndarray):
            differs = (vectors[rows] != mean).any(axis=1)
            weights.word[rows][differs] = unit(vectors[rows][differs] - mean)
        vectors[rows] = weights.transform.forward(vectors[rows] * factor, np.zeros(0))

    for_row_blocks(complete, len(vectors), len(mean), state.settings.workers)
    weights.scalars[:, CONTEXT_SQUARES] = PRETRAINED_SQUARES
    if weights.is_tied:  # one matrix cannot tell which axes to negate
        weights = replace(
            weights, transform=replace(weights.transform, mean=-factor * mean), word=Reflection(0)
        )
    fit_normalisers(replace(state, weights=weights), np.arange(len(vectors)), random)
    return weights
