"""How far a word's mean context moved, with an interval and a p-value. See docs/comparing.md."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse, stats

from gensim_pmivec.comparison._contexts import REACH, Contexts
from gensim_pmivec.comparison._testing import ROUNDING, Cells, contrasts, distances, shares_in_eras
from gensim_pmivec.comparison._uses import Uses

# A cell with this many uses of a word has half the weight of one with very many.
HALF_WEIGHT_USES = 4
# A score stays under 1 if a word's cells have this much weight in each era, and in proportion if less.
FULL_WEIGHT = 15
_NUMBERS_AT_A_TIME = 1 << 21


class Changes(NamedTuple):
    scores: np.ndarray
    lows: np.ndarray
    highs: np.ndarray
    p_values: np.ndarray


def changes(
    phrases: Sequence[Sequence[int]], uses: Uses, contexts: Contexts, cells: Cells, counts: sparse.csr_array
) -> Changes:
    """Each phrase is the ids of one word or more. `counts` has every word's count in each cell."""
    size, of_cells = len(cells.era), contexts.means(counts.T)
    of_eras = contexts.means((counts @ cells.in_era).T)[cells.era]
    step, parts = _NUMBERS_AT_A_TIME // (size * max(of_cells.shape[1], size, 300)) + 1, []
    for first in range(0, len(phrases), step):
        samples = [uses.sample(ids) for ids in phrases[first : first + step]]
        owners = np.concatenate(
            [cells.of_passage[each.passages] + np.int64(n * size) for n, each in enumerate(samples)]
        )
        near, order = (
            np.vstack([uses.around(each, REACH) for each in samples]),
            np.argsort(owners, kind="stable"),
        )
        sizes = np.bincount(owners, minlength=len(samples) * size).reshape(-1, size)
        sums = contexts.sums(near[order], owners[order], sizes.size).reshape(*sizes.shape, -1)
        means = sums / sizes.clip(1).astype(np.float32)[..., None]
        weights = sizes / (sizes + HALF_WEIGHT_USES)
        # A word that is everywhere strays with the text of each cell, and a rare one with that of its era.
        drift = of_eras + weights.mean(axis=1, dtype=np.float32)[:, None, None] * (of_cells - of_eras)
        parts.append(_measured(means, weights, drift, cells))
    return Changes(*np.hstack(parts))


def _measured(means: np.ndarray, weights: np.ndarray, drift: np.ndarray, cells: Cells) -> np.ndarray:
    form, shares = contrasts(weights, cells), shares_in_eras(weights, cells)
    averaging = (shares[:, None] * cells.in_era.T).astype(np.float32)
    of_eras, drift_of_eras = averaging @ means, averaging @ drift

    def noise_along(course: np.ndarray) -> np.ndarray:
        """The variance of the change in the direction of a course through the eras, from how blocks stray."""
        direction = (form @ course).astype(np.float32)
        along = np.einsum("wcd,wcd->wc", means - of_eras[:, cells.era], direction[:, cells.era])
        strays = (along * shares / np.sqrt((1 - shares).clip(0.01))) @ cells.in_block
        return np.square(strays).sum(axis=1) / ((direction * course).sum((1, 2)) + ROUNDING**2)

    # A word may follow the drift of the whole text, as "and" does, or not, as a term does. Neither is change.
    drifts = form @ drift_of_eras
    followed = (drifts * of_eras).sum((1, 2)) / ((drifts * drift_of_eras).sum((1, 2)) + ROUNDING**2)
    taken = followed.clip(0, 1).astype(np.float32)[:, None, None]
    means, of_eras = means - taken * drift, of_eras - taken * drift_of_eras
    found, slope = distances(means, weights, cells), 4 * noise_along(of_eras)
    # Where the drift was fitted freely, it took the noise in its direction along.
    found = found._replace(excess=found.excess + (abs(followed - 0.5) < 0.5) * noise_along(drift_of_eras))

    # The middle is positive exactly if the p-value is under a half, whatever the word's frequency.
    middle = found.excess - stats.pearson3.median(found.skew) * found.spread
    low = _bound(found.excess, found.spread, slope, stats.pearson3.isf(0.025, found.skew))
    high = _bound(found.excess, found.spread, slope, stats.norm.ppf(0.025))

    in_eras = weights @ cells.in_era
    present = (in_eras > 0) / (in_eras > 0).sum(axis=1, keepdims=True).clip(1)
    size = (np.square(of_eras).sum(axis=2) * present).sum(axis=1)
    # A ceiling keeps rare words off the top. Scaling them all down would rank by frequency instead.
    inverse_ceiling = (FULL_WEIGHT * present / in_eras.clip(1e-30)).sum(axis=1)
    found_distances = np.array([middle, low, high])
    scores = found_distances / (size + inverse_ceiling * abs(found_distances) + ROUNDING)
    return np.vstack([scores, found.p_values])


def _bound(excess: np.ndarray, spread: np.ndarray, slope: np.ndarray, quantile: np.ndarray) -> np.ndarray:
    """The true distance d from which `excess` lies so many spreads, if its variance is spread² + slope d."""
    plain, half = excess - quantile * spread, quantile**2 * slope / 2
    root = np.sqrt((half**2 + 2 * half * excess + (quantile * spread) ** 2).clip(0))
    return np.where(plain > 0, excess + half - np.sign(quantile) * root, plain)
