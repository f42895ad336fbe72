"""Whether eras differ by more than their clusters do: a test by flipping signs. See docs/comparing.md."""

from typing import NamedTuple

import numpy as np
from scipy import stats

from gensim_pmivec.comparison._groups import LEAST_CLUSTERS

# Clusters are dealt into at most so many blocks an era, and fewer if that makes too many cells.
MOST_BLOCKS, MOST_CELLS = 40, 160
ROUNDING = 1e-6
SIGNIFICANT = 0.05  # the greatest q-value that counts as beyond chance


class Cells(NamedTuple):
    """A cell is what one block of clusters has in one era."""

    of_passage: np.ndarray
    era: np.ndarray
    block: np.ndarray

    @property
    def in_era(self) -> np.ndarray:
        return self.era[:, None] == np.arange(self.era.max() + 1)

    @property
    def in_block(self) -> np.ndarray:
        return (self.block[:, None] == np.arange(self.block.max() + 1)).astype(np.float64)


def cells_of(eras: np.ndarray, clusters: np.ndarray) -> Cells:
    """From each passage's era and cluster. A cluster is never split, even if it spans eras."""
    home = eras[np.unique(clusters, return_index=True)[1]]
    turn = stats.rankdata(home, "ordinal") - stats.rankdata(home, "min")
    pairs, of_passage = np.unique(eras * len(home) + clusters, return_inverse=True)
    for most in range(MOST_BLOCKS, LEAST_CLUSTERS - 1, -1):
        block = np.unique(home * most + turn % most, return_inverse=True)[1]
        cells, of_pair = np.unique(
            pairs // len(home) * len(home) + block[pairs % len(home)], return_inverse=True
        )
        if len(cells) <= MOST_CELLS:
            break
    return Cells(of_pair[of_passage].astype(np.int16), *np.divmod(cells, len(home)))


class Distances(NamedTuple):
    """For each word, the mean squared distance between its eras' means."""

    excess: np.ndarray  # beyond what chance adds
    spread: np.ndarray  # of the excess, if there is no change
    skew: np.ndarray

    @property
    def p_values(self) -> np.ndarray:
        return stats.pearson3.sf(self.excess / self.spread, self.skew)


def shares_in_eras(weights: np.ndarray, cells: Cells) -> np.ndarray:
    return weights / np.maximum(weights @ cells.in_era, 1e-30)[:, cells.era]


def contrasts(weights: np.ndarray, cells: Cells) -> np.ndarray:
    """For each word, the quadratic form of the mean squared distance between the eras that have it."""
    present = (weights @ cells.in_era > 0).astype(np.float64)
    count = present.sum(axis=1)[:, None, None].clip(2)
    return present[:, None] * present[..., None] * (np.eye(present.shape[1]) - 1 / count) * 2 / (count - 1)


def distances(means: np.ndarray, weights: np.ndarray, cells: Cells) -> Distances:
    """`means` has a vector for each word and cell.

    With no change, each block might as well have strayed the opposite way. The sum over pairs of blocks,
    under such random signs, is matched in three moments by a chi-square.
    """
    pooled, shares = weights / weights.sum(axis=1, keepdims=True).clip(1e-30), shares_in_eras(weights, cells)
    centred, blocks = means - pooled[:, None].astype(means.dtype) @ means, cells.in_block
    form = contrasts(weights, cells)[:, cells.era][:, :, cells.era] * shares[:, None] * shares[..., None]
    pairs = blocks.T @ (form * (centred @ centred.transpose(0, 2, 1))) @ blocks
    squared = pairs.sum((1, 2))
    # A block pulls the pooled mean towards itself, and seems to stray less, unless it is in all eras alike.
    own, apart = (form @ blocks * blocks).sum(axis=1), np.einsum("wii->wi", form) @ blocks
    leverage = (own / apart.clip(1e-30)).clip(0, 1) * (pooled @ blocks)
    levers = 1 / np.sqrt((1 - leverage).clip(0.01))
    pairs *= levers[:, None] * levers[..., None]
    # A block's product with itself is what it adds by chance. Only what blocks agree on is change.
    excess = squared - np.trace(pairs, axis1=1, axis2=2)
    pairs *= 1 - np.eye(blocks.shape[1])
    spread = np.sqrt(2 * np.square(pairs).sum((1, 2))) + ROUNDING
    return Distances(excess, spread, (8 * ((pairs @ pairs) * pairs).sum((1, 2)) / spread**3).clip(0.1))


def q_values(p_values: np.ndarray) -> np.ndarray:
    """Benjamini and Hochberg's. The floor keeps zero out of the interval of every significant word."""
    return np.maximum(stats.false_discovery_control(p_values), np.minimum(2 * p_values, 1))
