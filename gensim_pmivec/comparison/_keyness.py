"""Which words became commoner or rarer, over the same clusters as the changes of use."""

from typing import Any, NamedTuple

import numpy as np
from scipy import sparse, special, stats

from gensim_pmivec.comparison._testing import Cells, distances

_NUMBERS_AT_A_TIME = 1 << 21


class Keyness(NamedTuple):
    """`log_ratio` is log2 of a word's second rate over its first, and `g2` is Dunning's log-likelihood."""

    word: Any
    first_count: int
    second_count: int
    log_ratio: float
    g2: float
    q_value: float


def log_likelihood(found: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """Dunning's G² for each column of counts out of `sizes`, summed over the hits and the misses."""
    table = np.array([found, sizes - found], np.float64)
    expected = sizes * table.sum(axis=1, keepdims=True) / sizes.sum(axis=0).clip(1e-30)
    return 2 * special.rel_entr(table, expected.clip(1e-30)).sum(axis=(0, 1)).clip(0)


def keyness(ids: np.ndarray, table: sparse.csr_array, cells: Cells) -> np.ndarray:
    """Three rows: each word's log ratio, G² and p-value. `table` has every word's count in each cell."""
    size = len(cells.era)
    sizes, step = table.sum(axis=0).astype(np.float64), _NUMBERS_AT_A_TIME // size**2 + 1
    return np.hstack(
        [_tested(table[ids[at : at + step]].toarray(), sizes, cells) for at in range(0, len(ids), step)]
    )


def _tested(counts: np.ndarray, sizes: np.ndarray, cells: Cells) -> np.ndarray:
    in_eras, totals = counts @ cells.in_era, (sizes @ cells.in_era).clip(1)
    g2, rates = log_likelihood(in_eras.T, totals[:, None]), in_eras / totals
    # Half a use stands for none, as in Hardie's Log Ratio.
    ratio = np.log2(in_eras[:, -1].clip(0.5) / totals[-1] / (in_eras[:, 0].clip(0.5) / totals[0]))
    # Blocks that all lack a bursty word agree perfectly, so G² must also stand out from their dispersion.
    expected = rates[:, cells.era] * sizes
    freedom = ((in_eras > 0) @ (cells.in_era.sum(axis=0) - 1)).clip(1)
    dispersion = (np.square(counts - expected) / expected.clip(1e-30)).sum(axis=1) / freedom
    by_size = stats.chi2.sf(g2 / dispersion.clip(1), len(totals) - 1)
    relative = counts / sizes.clip(1) / rates.mean(axis=1, keepdims=True).clip(1e-30)
    by_sign = distances(relative[..., None], np.broadcast_to(sizes, counts.shape), cells).p_values
    return np.array([ratio, g2, np.maximum(by_size, by_sign)])
