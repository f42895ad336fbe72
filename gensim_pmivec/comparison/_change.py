"""How far a word's mean context moved, with an interval and a p-value. See docs/comparing.md."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import stats

from gensim_pmivec.comparison._contexts import REACH, Contexts
from gensim_pmivec.comparison._testing import ROUNDING, Cells, contrasts, distances, shares_in_eras
from gensim_pmivec.comparison._uses import Uses

# A cell with this many uses of a word has half the weight of one with very many.
HALF_WEIGHT_USES = 4
# A word whose cells have twice this much weight in each era has its score halved, as mostly noise.
LITTLE_WEIGHT = 4
# A distance is measured against the contexts' own size, and this many times its spread by chance.
SPREADS = 10
_NUMBERS_AT_A_TIME = 1 << 21


class Changes(NamedTuple):
    scores: np.ndarray
    lows: np.ndarray
    highs: np.ndarray
    p_values: np.ndarray


def changes(phrases: Sequence[Sequence[int]], uses: Uses, contexts: Contexts, cells: Cells) -> Changes:
    """Each phrase is the ids of one word or more."""
    size = len(cells.era)
    step, parts = _NUMBERS_AT_A_TIME // (size * max(contexts.drift.shape[1], size, 300)) + 1, []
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
        parts.append(_measured(means, sizes / (sizes + HALF_WEIGHT_USES), contexts.drift, cells))
    return Changes(*np.hstack(parts))


def _measured(means: np.ndarray, weights: np.ndarray, drift: np.ndarray, cells: Cells) -> np.ndarray:
    form, shares = contrasts(weights, cells), shares_in_eras(weights, cells)
    of_eras = (shares[:, None] * cells.in_era.T).astype(np.float32) @ means
    # A word may follow the drift of the whole text, as "and" does, or not, as a term does. Neither is change.
    drifts = form @ drift
    followed = ((drifts * of_eras).sum((1, 2)) / ((drifts * drift).sum((1, 2)) + ROUNDING**2)).clip(0, 1)
    taken = followed.astype(np.float32)[:, None, None] * drift
    means, of_eras = means - taken[:, cells.era], of_eras - taken
    found = distances(means, weights, cells)

    # How much a block's straying from its eras' means adds along the direction of the change.
    direction = (form @ of_eras).astype(np.float32)
    along = np.einsum("wcd,wcd->wc", means - of_eras[:, cells.era], direction[:, cells.era])
    strays = (along * shares / np.sqrt((1 - shares).clip(0.01))) @ cells.in_block
    slope = 4 * np.square(strays).sum(axis=1) / ((direction * of_eras).sum((1, 2)) + ROUNDING)
    low = _bound(found.excess, found.spread, slope, stats.pearson3.isf(0.025, found.skew))
    high = _bound(found.excess, found.spread, slope, stats.norm.ppf(0.025))

    in_eras = weights @ cells.in_era
    present = (in_eras > 0) / (in_eras > 0).sum(axis=1, keepdims=True).clip(1)
    size = (np.square(of_eras).sum(axis=2) * present).sum(axis=1)
    trust = 1 / (1 + (2 * LITTLE_WEIGHT * present / in_eras.clip(1e-30)).sum(axis=1) ** 2)
    scale = trust / (size + SPREADS * found.spread)
    return np.array([found.excess * scale, low * scale, high * scale, found.p_values])


def _bound(excess: np.ndarray, spread: np.ndarray, slope: np.ndarray, quantile: np.ndarray) -> np.ndarray:
    """The true distance d from which `excess` lies so many spreads, if its variance is spread² + slope d."""
    plain, half = excess - quantile * spread, quantile**2 * slope / 2
    root = np.sqrt((half**2 + 2 * half * excess + (quantile * spread) ** 2).clip(0))
    return np.where(plain > 0, excess + half - np.sign(quantile) * root, plain)
