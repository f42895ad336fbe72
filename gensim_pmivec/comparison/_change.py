"""How far a word's mean context moved, beyond what differs between blocks. See docs/comparing.md."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy import stats

from gensim_pmivec.comparison._contexts import Contexts
from gensim_pmivec.comparison._uses import BLOCKS, Uses

# A block with this many uses of a word has half the weight of one with very many.
HALF_WEIGHT_USES = 4
# A word whose blocks have twice this much weight in each corpus has its score halved, as mostly noise.
LITTLE_WEIGHT = 4
# A distance is measured against the contexts' own size, and this many times its spread by chance.
SPREADS = 10
WORDS_IN_A_BAND = 300
_NUMBERS_AT_A_TIME = 1 << 21
_ROUNDING = 1e-6
_IN_FIRST = np.arange(2 * BLOCKS) < BLOCKS


class Changes(NamedTuple):
    scores: np.ndarray
    q_values: np.ndarray
    by_chance: np.ndarray  # one draw of each word's score, had it not changed


def changes(uses: Uses, contexts: Contexts, counts: np.ndarray, random: np.random.Generator) -> Changes:
    """`counts` has each compared word's count in each corpus."""
    parts = [_distances(*part, contexts.drift, random) for part in _block_means(uses, contexts)]
    distances, drawn, p_values, trust = np.hstack(parts)
    usual = _usual_at((1 / counts).sum(axis=0), distances)
    return Changes(
        (distances - usual) * trust, stats.false_discovery_control(p_values), (drawn - usual) * trust
    )


def _block_means(uses: Uses, contexts: Contexts) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """For some words at a time: their mean context in each block, and their numbers of uses there."""
    step = _NUMBERS_AT_A_TIME // (2 * BLOCKS * max(len(contexts.drift), 300)) + 1
    for first in range(0, len(uses.counts), step):
        counts = uses.counts[first : first + step]
        places = uses.of(first, first + len(counts))
        cells = np.repeat(np.arange(len(counts)) * 2 * BLOCKS, counts) + places.blocks
        sizes = np.bincount(cells, minlength=len(counts) * 2 * BLOCKS)
        means = contexts.sums(places.positions, sizes) / sizes.clip(1).astype(np.float32)[:, None]
        yield means.reshape(len(counts), 2 * BLOCKS, -1), sizes.reshape(len(counts), -1)


def _distances(
    means: np.ndarray, sizes: np.ndarray, drift: np.ndarray, random: np.random.Generator
) -> np.ndarray:
    """Four rows: each word's distance, a draw of it by chance, its p-value, and how far to trust it."""
    weight = sizes / (sizes + HALF_WEIGHT_USES)
    pooled, first, second = (_shares(weight * where) for where in (1, _IN_FIRST, ~_IN_FIRST))
    contrast = second - first
    # A word may follow the drift of the whole text, as "and" does, or not, as a term does. Neither is change.
    followed = ((means @ drift * contrast).sum(1) / (drift @ drift + _ROUNDING**2)).clip(0, 1)
    means += (followed[:, None] * (_IN_FIRST - 0.5)).astype(np.float32)[..., None] * drift
    products = (means @ means.transpose(0, 2, 1)).astype(np.float64)
    to_mean = np.einsum("wij,wj->wi", products, pooled)
    centred = products - to_mean[:, None] - to_mean[..., None] + (to_mean * pooled).sum(1)[:, None, None]
    squared = _form(centred, contrast)
    # A block pulls the pooled mean towards itself, and so seems to stray less than it does.
    levered = contrast / np.sqrt(1 - pooled)
    pairs = centred * levered[:, None] * levered[..., None]
    # A block's product with itself is what it adds by chance. Only what blocks agree on is change.
    excess = squared - np.trace(pairs, axis1=1, axis2=2)
    pairs *= 1 - np.eye(2 * BLOCKS)
    spread = np.sqrt(2 * np.square(pairs).sum((1, 2)))
    scale = (_form(products, first + second) + squared) / 4 + SPREADS * spread + _ROUNDING
    drawn = _form(pairs, random.choice([-1.0, 1.0], sizes.shape))
    trust = 1 / (1 + (LITTLE_WEIGHT / weight.reshape(-1, 2, BLOCKS).sum(2)).sum(1) ** 2)
    return np.array([excess / scale, drawn / scale, _p_values(pairs, excess, spread), trust])


def _p_values(pairs: np.ndarray, excess: np.ndarray, spread: np.ndarray) -> np.ndarray:
    """With no change, each block might as well have strayed the opposite way.

    The sum over pairs of blocks, under such random signs, is matched in three moments by a chi-square.
    """
    spread = spread + _ROUNDING
    skew = 8 * ((pairs @ pairs) * pairs).sum((1, 2)) / spread**3
    return stats.pearson3.sf(excess / spread, skew.clip(0.1))


def _usual_at(rarity: np.ndarray, distances: np.ndarray) -> np.ndarray:
    """The median distance of the words that are about as rare as each."""
    bands = np.array_split(np.argsort(rarity, kind="stable"), max(len(rarity) // WORDS_IN_A_BAND, 1))
    middles, medians = ([np.median(values[band]) for band in bands] for values in (rarity, distances))
    return np.interp(rarity, middles, medians)


def _shares(weights: np.ndarray) -> np.ndarray:
    return weights / weights.sum(axis=1, keepdims=True)


def _form(matrices: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    return (vectors[:, None] @ matrices @ vectors[..., None])[:, 0, 0]
