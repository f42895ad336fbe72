"""What the end of a run does to the context vectors. docs/model.md has the formulas and the reasons.

A word's two vectors are two noisy estimates of one thing, in spaces that differ by a reflection. Once one is
turned onto the other, their mean is better than either. A word changes only as far as this run taught it.
"""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from gensim_pmivec._core.parallel import for_row_blocks
from gensim_pmivec._core.weights import CONTEXT_SQUARES, Weights, row_lengths, unit
from gensim_pmivec._core.words import WordStatistics

WHITENING_POWER, LEAST_VARIANCE = -0.15, 0.2  # of the mean variance; weaker directions are mostly noise
LENGTH_POWER = 0.5  # how much further long vectors stand out, so that they outweigh function words in a mean
RARITY_LENGTH = 0.35  # the rarest word's last coordinate, over the median length
SAMPLED_WORDS = 8192
_TINY = np.float32(1e-20)


def finish_vectors(
    weights: Weights, words: WordStatistics, locks: np.ndarray, pace: float, centre: list[float], workers: int
) -> None:
    """`pace` is the run's learning rate over the usual one. An update gives the `centre` that it found."""
    squares, before = weights.accumulators[:, CONTEXT_SQUARES], weights.before_run[:, 0]
    gained, freedom = np.maximum(squares - before, 0) * np.float32(min(pace, 1)), np.minimum(locks, 1)
    learned = gained / np.maximum(gained + before, _TINY) * freedom
    before[:] = squares
    if np.count_nonzero(learned) < 2:
        return
    if centre:
        _undo_drift(weights, words, learned, freedom, np.array(centre, np.float32))
    _blend(weights, words, learned, workers)
    if centre:
        _hold_lengths(weights, (1 - words.new_share) * (1 - learned) * (learned > 0))
    if weights.has_rarity:
        _set_rarity(weights, words.counts, learned)


# A word meets noise only in the updates that hold it. Left alone, all would grow, and drift the same way.


def _undo_drift(
    weights: Weights, words: WordStatistics, learned: np.ndarray, freedom: np.ndarray, centre: np.ndarray
) -> None:
    (context, word), rows = weights.trained_coordinates(), np.flatnonzero(learned)
    drift, shares = weights.centre(words.token_shares) - centre, np.broadcast_to(freedom, len(learned))[rows]
    context[rows] -= shares[:, None] * drift
    weights.normalisers[rows, 0] -= shares * (word[rows] @ drift)


def _hold_lengths(weights: Weights, held: np.ndarray) -> None:
    (context, _), rows = weights.trained_coordinates(), np.flatnonzero(held * weights.before_run[:, 1])
    context[rows] *= (weights.before_run[rows, 1:] / _lengths(context[rows])) ** held[rows, None]


def _set_rarity(weights: Weights, counts: np.ndarray, learned: np.ndarray) -> None:
    rows, trained = np.flatnonzero(learned), np.flatnonzero(weights.accumulators[:, CONTEXT_SQUARES])
    sample = weights.trained_coordinates()[0][trained[:: len(trained) // SAMPLED_WORDS + 1]]
    rarity = np.log(counts.max() / counts)
    wanted = rarity[rows] * (RARITY_LENGTH * np.median(row_lengths(sample)) / max(rarity.max(), 1))
    weights.context[rows, -1] += learned[rows] * (wanted - weights.context[rows, -1])


def _blend(weights: Weights, words: WordStatistics, learned: np.ndarray, workers: int) -> None:
    squares, rows = weights.accumulators[:, CONTEXT_SQUARES], np.flatnonzero(learned)
    context, word = weights.trained_coordinates()
    shares = (words.token_shares * (squares > 0)).astype(np.float32)
    shares /= shares.sum()
    # What all words share is changed only as far as this run has taught the text as a whole.
    strength = float(shares @ learned) * words.new_share
    mean, word_mean = ((shares @ array)[: context.shape[1]] for array in (weights.context, weights.word))
    sample = np.argsort(-shares, kind="stable")[
        : min(max(SAMPLED_WORDS, 8 * len(mean)), np.count_nonzero(shares))
    ]
    turn, whitening = _maps(context[sample] - mean, word[sample] - word_mean, shares[sample], strength)
    usual_length = np.exp(np.average(np.log(_lengths(context[sample] - mean)[:, 0]), weights=shares[sample]))

    def finish(block: slice) -> None:
        part = block if len(rows) == len(learned) else rows[block]
        own, share = context[part] - mean, learned[part, None]
        length = _lengths(own)
        both = (
            own / length if turn is None else (own / length) @ whitening + unit(word[part] - word_mean) @ turn
        )
        better = both * (
            length * (length / usual_length) ** np.float32(LENGTH_POWER * strength) / _lengths(both)
        )
        context[part] += share * (better - own - strength * mean)
        weights.normalisers[part, 0] -= strength * share[:, 0] * (word[part] @ mean)

    for_row_blocks(finish, len(rows), len(mean), workers)


def _maps(
    context: np.ndarray, word: np.ndarray, shares: np.ndarray, strength: float
) -> tuple[np.ndarray, np.ndarray] | tuple[None, None]:
    """The matrices that take unit word and context vectors into one, slightly whitened, space."""
    if len(context) <= 2 * context.shape[1]:  # so few words could be turned onto anything
        return None, None
    context, word = unit(context), unit(word)
    left, _, right = np.linalg.svd(((word * np.sqrt(shares)[:, None]).T @ context).astype(np.float64))
    turn = (left @ right).astype(np.float32)  # orthogonal Procrustes
    both = context + word @ turn
    variances, axes = np.linalg.eigh(((both * shares[:, None]).T @ both).astype(np.float64))
    scales = np.maximum(variances / max(variances.mean(), _TINY), LEAST_VARIANCE) ** (
        WHITENING_POWER * strength
    )
    # A Wiener filter: along an axis where the two estimates disagree, they are mostly noise.
    noise = shares @ ((context - word @ turn) @ axes) ** 2
    scales *= np.clip(1 - noise / np.maximum(variances, _TINY), 0.01, 1) ** strength
    whitening = ((axes * scales) @ axes.T).astype(np.float32)
    return turn @ whitening, whitening


def _lengths(vectors: np.ndarray) -> np.ndarray:
    return np.maximum(row_lengths(vectors), _TINY)[:, None]


@contextmanager
def rarity_set_aside(weights: Weights) -> Iterator[None]:
    """While a pass trains, the last coordinate is 0 in all vectors, and so has no gradient."""
    if not weights.has_rarity:
        yield
        return
    rarity = weights.context[:, -1].copy()
    weights.context[:, -1] = weights.word[:, -1] = 0
    try:
        yield
    finally:
        weights.context[:, -1] = rarity
