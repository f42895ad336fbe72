"""Weights that start from one matrix of vectors, as people publish them. docs/updating.md has the reasons."""

import numpy as np

from gensim_pmivec._core.normalisers import fit_normalisers
from gensim_pmivec._core.parallel import for_row_blocks
from gensim_pmivec._core.state import ModelState
from gensim_pmivec._core.step_rule import GUESSED_SQUARES
from gensim_pmivec._core.weights import CONTEXT_SQUARES, WORD_SQUARES, row_lengths, unit, unscaled

# Trusted vectors are taken to know what so many words of text teach, but of counts only as much as these.
ASSUMED_WORDS, ASSUMED_COUNTS = 1_000_000_000, 10_000
ASSUMED_USES = 100  # that a given vector was learnt from
USUAL_LENGTH, SAMPLED_WORDS = 4.5, 30_000


def assumed_counts(words: int) -> np.ndarray:
    """By Zipf's law, in whole numbers, so most are 0."""
    counts = 1 / np.arange(1, words + 1)
    return (counts * (ASSUMED_COUNTS / counts.sum())).astype(np.int64)


def complete_weights(state: ModelState, random: np.random.RandomState) -> None:
    """Scale all context vectors by one factor, which keeps every cosine, and guess the rest from them."""
    weights = state.weights
    mean = weights.centre(state.words.token_shares)
    if not (length := np.median(row_lengths(weights.context[:SAMPLED_WORDS] - mean))) > 0:
        raise ValueError("the given vectors are nearly all the same")

    def complete(rows: slice) -> None:
        context = weights.context[rows]
        differs = (context != mean).any(axis=1)
        weights.word[rows][differs] = unit(context[differs] - mean)
        context *= np.float32(USUAL_LENGTH / length)
        if not weights.scaled:
            context[:] = unscaled(context)

    for_row_blocks(complete, len(weights.keys), len(mean), state.settings.workers)
    weights.accumulators[:, WORD_SQUARES] = GUESSED_SQUARES
    fit_normalisers(state, np.arange(len(weights.keys)), random)


def use_as_start_values(state: ModelState, rows: np.ndarray, random: np.random.RandomState) -> None:
    """These words keep only their direction from their mean, and learn as fast as new ones."""
    weights = state.weights
    directions = unit(weights.context[rows] - weights.context[rows].mean(axis=0))
    rows, directions = rows[directions.any(axis=1)], directions[directions.any(axis=1)]
    weights.word[rows] = directions
    weights.context[rows] = directions * (USUAL_LENGTH if weights.scaled else USUAL_LENGTH**0.5)
    weights.accumulators[rows, CONTEXT_SQUARES] = GUESSED_SQUARES
    fit_normalisers(state, rows, random)
