"""The rows that a pass trains, and how they become the vectors of `wv`.

A model's first run trains `wv.vectors` in place, and post-processes them at its end. After that, each pass
trains a copy from which the post-processing is undone, and writes back the rows that it has moved.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from gensim_pmivec._core import hyperparameters as hp
from gensim_pmivec._core.linalg import for_row_blocks, row_lengths
from gensim_pmivec._core.postprocessing import SAMPLED_WORDS, fit_transform, rarity_of
from gensim_pmivec._core.state import State
from gensim_pmivec._core.weights import CONTEXT_SQUARES, Reflection, Weights, renormalise


@dataclass(frozen=True)
class Rows:
    context: np.ndarray
    word: np.ndarray | None
    scalars: np.ndarray
    scale: float  # a row of `context` times this is X. If it is 0, the row is O.
    reflected: int
    scalars_before: np.ndarray | None  # None if `context` is `wv.vectors` itself

    @classmethod
    def of(cls, state: State) -> "Rows":
        weights = state.weights
        transform = state.weights.transform
        word = state.weights.word
        if not isinstance(word, Reflection):
            return cls(
                weights.vectors, word, weights.scalars, transform.scale * (transform.power == 1), 0, None
            )
        if transform.only_scales:
            return cls(weights.vectors, None, weights.scalars, transform.scale, word.count, None)
        context = np.empty_like(weights.vectors)

        def undo(block: slice) -> None:
            rows = weights.context_vectors(block)
            context[block] = rows if word.axes is None else rows @ word.axes

        for_row_blocks(undo, len(context), context.shape[1], state.settings.workers)
        return cls(context, None, weights.scalars, 1, word.count, weights.scalars.copy())

    @property
    def arrays(self) -> list[np.ndarray]:
        return [self.scalars, self.context] if self.word is None else [self.scalars, self.context, self.word]


def written_back(state: State, rows: Rows, lock_factors: np.ndarray) -> Weights:
    """The weights after a pass has trained these rows."""
    weights = state.weights
    if rows.word is not None:
        renormalise(rows.word)
    if rows.scalars_before is None or not isinstance(weights.word, Reflection):
        return weights
    axes, has_moved = (
        weights.word.axes,
        (rows.scalars != rows.scalars_before).any(axis=1) & (lock_factors > 0),
    )
    return _postprocess(
        state,
        has_moved,
        _length_to_keep(weights, rows.scalars_before),
        lambda at: rows.context[at] if axes is None else rows.context[at] @ axes.T,
    )


def postprocessed(state: State, lock_factors: np.ndarray) -> Weights:
    """The weights at the end of a run."""
    weights = state.weights
    has_moved = weights.is_trained & (lock_factors > 0)
    if not (weights.is_tied and weights.transform.only_scales and _may_refit(state, has_moved)):
        return weights
    scale = np.float32(weights.transform.scale)
    return _postprocess(state, has_moved, hp.MEDIAN_LENGTH, lambda at: weights.vectors[at] * scale)


def refitted(state: State) -> Weights:
    """Post-process a tied model whose rows were all trained elsewhere, as the end of a run would."""
    weights = state.weights
    if not weights.is_tied:
        return weights
    return _postprocess(state, weights.is_trained, hp.MEDIAN_LENGTH, weights.context_vectors)


def _may_refit(state: State, has_moved: np.ndarray) -> bool:
    """Whether to fit the transform afresh. A word that is still at its start does not count."""
    shares, has_vector = state.words.token_shares, state.weights.scalars[:, CONTEXT_SQUARES] > 0
    return bool(
        np.count_nonzero(has_moved) > 2
        and shares @ has_moved >= hp.LEAST_MOVED_SHARE * (shares @ has_vector)
        and state.words.new_share >= hp.LEAST_NEW_SHARE
    )


def _length_to_keep(weights: Weights, scalars_before: np.ndarray) -> float:
    """The median length of the vectors that the model has handed out, which a later fit must keep."""
    known = np.flatnonzero(scalars_before[:, CONTEXT_SQUARES] > hp.GUESSED_SQUARES)
    if weights.transform.median_length or not len(known):
        return weights.transform.median_length or hp.MEDIAN_LENGTH
    sample = weights.vectors[known[:: len(known) // SAMPLED_WORDS + 1], : weights.trained_size]
    return float(np.median(row_lengths(sample))) or hp.MEDIAN_LENGTH


def _postprocess(
    state: State,
    has_moved: np.ndarray,
    median_length: float,
    trained: Callable[[np.ndarray | slice], np.ndarray],
) -> Weights:
    """Write the vectors of the words that have moved. `trained` gives X for some rows."""
    weights = state.weights
    shares = state.words.token_shares
    moved = np.flatnonzero(has_moved)
    transform = weights.transform
    size = weights.trained_size
    rarity = rarity_of(state.words.counts)
    if _may_refit(state, has_moved):
        commonest = moved[np.argsort(-shares[moved], kind="stable")[: max(SAMPLED_WORDS, 8 * size)]]
        typical = moved[:: len(moved) // SAMPLED_WORDS + 1]
        blocks = np.array_split(moved, len(moved) // SAMPLED_WORDS + 1)
        mean = np.sum([shares[at].astype(np.float32) @ trained(at)[:, :size] for at in blocks], axis=0)
        mean /= np.float32(shares[moved].sum())
        samples = trained(commonest)[:, :size], shares[commonest], trained(typical)[:, :size]
        transform = fit_transform(mean, *samples, median_length)

    def write(block: slice) -> None:
        at = block if len(moved) == len(has_moved) else moved[block]
        weights.vectors[at] = transform.forward(trained(at), rarity[at])

    for_row_blocks(write, len(moved), size, state.settings.workers)
    return replace(weights, transform=transform)
