"""The rows that a pass trains, and how they become the vectors of `wv`.

A model's first run trains `wv.vectors` in place, and post-processes them at its end. After that, each pass
trains a copy from which the post-processing is undone, and writes back the rows that it has moved.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from gensim_pmivec._core.linalg import row_lengths
from gensim_pmivec._core.parallel import for_row_blocks
from gensim_pmivec._core.postprocessing import MEDIAN_LENGTH, SAMPLED_WORDS, fit_transform, rarity_of
from gensim_pmivec._core.state import ModelState
from gensim_pmivec._core.step_rule import GUESSED_SQUARES
from gensim_pmivec._core.weights import CONTEXT_SQUARES, Reflection, Weights, return_to_sphere

# Post-processing is fitted afresh only if training has moved the words of this share of the text, and an
# update is this share of all the text. Otherwise the other words would be left in another space.
LEAST_MOVED_SHARE, LEAST_NEW_SHARE = 0.9, 0.5


@dataclass(frozen=True)
class Rows:
    context: np.ndarray
    word: np.ndarray | None
    scalars: np.ndarray
    scale: float  # a row of `context` times this is X. If it is 0, the row is O.
    reflected: int
    scalars_before: np.ndarray | None  # None if `context` is `wv.vectors` itself

    @classmethod
    def of(cls, state: ModelState) -> "Rows":
        weights, transform, word = state.weights, state.weights.transform, state.weights.word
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


def published(state: ModelState, rows: Rows, locks: np.ndarray) -> Weights:
    """The weights after a pass has trained these rows."""
    weights = state.weights
    if rows.word is not None:
        return_to_sphere(rows.word)
    if rows.scalars_before is None or not isinstance(weights.word, Reflection):
        return weights
    axes, has_moved = weights.word.axes, (rows.scalars != rows.scalars_before).any(axis=1) & (locks > 0)
    return _postprocess(
        state,
        has_moved,
        _length_to_keep(weights, rows.scalars_before),
        lambda at: rows.context[at] if axes is None else rows.context[at] @ axes.T,
    )


def finished(state: ModelState, locks: np.ndarray) -> Weights:
    """The weights at the end of a run."""
    weights = state.weights
    has_moved = weights.is_trained & (locks > 0)
    if not (weights.is_tied and weights.transform.only_scales and _may_refit(state, has_moved)):
        return weights
    scale = np.float32(weights.transform.scale)
    return _postprocess(state, has_moved, MEDIAN_LENGTH, lambda at: weights.vectors[at] * scale)


def _may_refit(state: ModelState, has_moved: np.ndarray) -> bool:
    """A word that is still at its start is in no space, so it does not count."""
    shares, has_vector = state.words.token_shares, state.weights.scalars[:, CONTEXT_SQUARES] > 0
    return bool(
        np.count_nonzero(has_moved) > 2
        and shares @ has_moved >= LEAST_MOVED_SHARE * (shares @ has_vector)
        and state.words.new_share >= LEAST_NEW_SHARE
    )


def _length_to_keep(weights: Weights, scalars_before: np.ndarray) -> float:
    """The median length of the vectors that the model has handed out, which a later fit must keep."""
    known = np.flatnonzero(scalars_before[:, CONTEXT_SQUARES] > GUESSED_SQUARES)
    if weights.transform.median_length or not len(known):
        return weights.transform.median_length or MEDIAN_LENGTH
    sample = weights.vectors[known[:: len(known) // SAMPLED_WORDS + 1], : weights.trained_size]
    return float(np.median(row_lengths(sample))) or MEDIAN_LENGTH


def _postprocess(
    state: ModelState,
    has_moved: np.ndarray,
    median_length: float,
    trained: Callable[[np.ndarray | slice], np.ndarray],
) -> Weights:
    """Write the vectors of the words that have moved. `trained` gives X for some rows."""
    weights, shares, moved = state.weights, state.words.token_shares, np.flatnonzero(has_moved)
    transform, size, rarity = weights.transform, weights.trained_size, rarity_of(state.words.counts)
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
