"""Whether periods differ by more than their clusters do, in a word's contexts and in its frequency.

Clusters are dealt into blocks, and a cell is a block-by-period group. See "Method" in docs/comparing.md.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy import special, stats

from gensim_pmivec._core import hyperparameters as hp
from gensim_pmivec._queries.inference import offsets, summed
from gensim_pmivec.comparison._concordance import Concordance, Uses
from gensim_pmivec.comparison._trajectory import Space

SIGNIFICANT = 0.05  # the greatest q-value that counts as beyond chance
_ROUNDING = 1e-6
_NUMBERS_AT_A_TIME = 1 << 21


class Changes(NamedTuple):
    scores: np.ndarray
    lows: np.ndarray
    highs: np.ndarray
    p_values: np.ndarray


class Collocate(NamedTuple):
    """A word whose PMI with another shifted, in nats, and how often the two met in each group."""

    word: Any
    shift: float
    first_meetings: int
    second_meetings: int


class Cells:
    """The cells, from each passage's period and cluster. A cluster stays in one block in all periods."""

    def __init__(self, periods: np.ndarray, clusters: np.ndarray) -> None:
        first_period = periods[np.unique(clusters, return_index=True)[1]]
        rank = stats.rankdata(first_period, "ordinal") - stats.rankdata(first_period, "min")
        count = len(first_period)
        pairs, pair_of_passage = np.unique(periods * count + clusters, return_inverse=True)
        for blocks in range(hp.MOST_BLOCKS, hp.LEAST_CLUSTERS - 1, -1):
            block_of = np.unique(first_period * blocks + rank % blocks, return_inverse=True)[1]
            cells, of_pair = np.unique(pairs // count * count + block_of[pairs % count], return_inverse=True)
            if len(cells) <= hp.MOST_CELLS:
                break
        self.count = len(cells)
        self.of_passage = of_pair[pair_of_passage].astype(np.int16)
        self.period, block = np.divmod(cells, count)
        self.in_period = self.period[:, None] == np.arange(self.period.max() + 1)
        self.in_block = (block[:, None] == np.arange(block.max() + 1)).astype(np.float64)

    def shares(self, weights: np.ndarray) -> np.ndarray:
        """Scale each word's weights of the cells to a sum of 1 in each period."""
        return weights / np.maximum(weights @ self.in_period, 1e-30)[:, self.period]

    def contrasts(self, weights: np.ndarray) -> np.ndarray:
        """Return each word's quadratic form of the mean squared distance between the periods that have it."""
        present = (weights @ self.in_period > 0).astype(np.float64)
        count = present.sum(axis=1)[:, None, None].clip(2)
        centring = np.eye(present.shape[1]) - 1 / count
        return present[:, None] * present[..., None] * centring * 2 / (count - 1)


class Distances(NamedTuple):
    """For each word, the mean squared distance between its periods' means, and its null distribution."""

    excess: np.ndarray  # beyond what chance adds
    deviation: np.ndarray
    skew: np.ndarray

    @property
    def p_values(self) -> np.ndarray:
        return stats.pearson3.sf(self.excess / self.deviation, self.skew)


def sign_flip_test(means: np.ndarray, weights: np.ndarray, cells: Cells) -> Distances:
    """Test whether the periods differ. `means` has a vector for each word and cell.

    The distance is a sum over pairs of blocks. Its distribution under random signs of the blocks' residuals
    is matched in three moments by a chi-square.
    """
    pooled = weights / weights.sum(axis=1, keepdims=True).clip(1e-30)
    residuals = means - pooled[:, None].astype(means.dtype) @ means
    shares = cells.shares(weights)
    blocks = cells.in_block
    form = cells.contrasts(weights)[:, cells.period][:, :, cells.period] * shares[:, None] * shares[..., None]
    pairs = blocks.T @ (form * (residuals @ residuals.transpose(0, 2, 1))) @ blocks
    distance = pairs.sum((1, 2))
    # A block pulls the pooled mean towards itself and shrinks its residual, unless it spans periods evenly.
    own = (form @ blocks * blocks).sum(axis=1)
    apart = np.einsum("wii->wi", form) @ blocks
    leverage = (own / apart.clip(1e-30)).clip(0, 1) * (pooled @ blocks)
    inflation = 1 / np.sqrt((1 - leverage).clip(0.01))
    pairs *= inflation[:, None] * inflation[..., None]
    # A block's product with itself is what it adds by chance. Only what blocks agree on is change.
    excess = distance - np.trace(pairs, axis1=1, axis2=2)
    pairs *= 1 - np.eye(blocks.shape[1])
    deviation = np.sqrt(2 * np.square(pairs).sum((1, 2))) + _ROUNDING
    skew = 8 * ((pairs @ pairs) * pairs).sum((1, 2)) / deviation**3
    return Distances(excess, deviation, skew.clip(0.1))


def q_values(p_values: np.ndarray) -> np.ndarray:
    """Adjust by Benjamini and Hochberg's method. The floor keeps 0 out of a significant word's interval."""
    return np.maximum(stats.false_discovery_control(p_values), np.minimum(2 * p_values, 1))


def log_likelihood(found: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """Return Dunning's G² for each column of counts out of `sizes`, summed over the hits and the misses."""
    table = np.array([found, sizes - found], np.float64)
    expected = sizes * table.sum(axis=1, keepdims=True) / sizes.sum(axis=0).clip(1e-30)
    return 2 * special.rel_entr(table, expected.clip(1e-30)).sum(axis=(0, 1)).clip(0)


class Analysis:
    """The statistics of one study. A use's context is a vector of its window and its two adjacent words."""

    def __init__(self, concordance: Concordance, space: Space) -> None:
        self._concordance = concordance
        self._space = space
        self._cells = Cells(concordance.study.period, concordance.study.cluster)
        self._counts = concordance.counts_in(self._cells.of_passage, self._cells.count)
        counts = concordance.original_counts[:, space.ids]
        shares = (counts / counts.sum(axis=1, keepdims=True).clip(1)).astype(np.float32).mean(axis=0)
        adjacent = _whitened(space.word, shares, hp.ADJACENT_POWER)
        window = hp.USE_WINDOW
        taper = window + 1 - np.abs(offsets(window))
        # Each part of a context has its vectors, the places around the word that it sums, and their weights.
        self._parts = [
            (_whitened(space.word, shares, hp.TOPIC_POWER), slice(None), taper / np.linalg.norm(taper)),
            (adjacent, slice(window - 1, window), np.array([hp.ADJACENT_WEIGHT])),
            (adjacent, slice(window, window + 1), np.array([hp.ADJACENT_WEIGHT])),
        ]

    def changes(self, phrases: Any) -> Changes:
        """Measure how far each phrase's mean context moved. A phrase is the ids of one word or more."""
        cells = self._cells
        of_cells = self._mean_contexts(self._counts.T)
        of_periods = self._mean_contexts((self._counts @ cells.in_period).T)[cells.period]
        step = _NUMBERS_AT_A_TIME // (cells.count * max(of_cells.shape[1], cells.count, 300)) + 1
        results = []
        for first in range(0, len(phrases), step):
            samples = list(map(self._concordance.sample, phrases[first : first + step]))
            near = np.vstack(list(map(self._concordance.around, samples)))
            owners = np.concatenate(
                [
                    cells.of_passage[uses.passages] + np.int64(n * cells.count)
                    for n, uses in enumerate(samples)
                ]
            )
            order = np.argsort(owners, kind="stable")
            sizes = np.bincount(owners, minlength=len(samples) * cells.count).reshape(-1, cells.count)
            sums = self._summed_contexts(near[order], owners[order], sizes.size).reshape(*sizes.shape, -1)
            means = sums / sizes.clip(1).astype(np.float32)[..., None]
            weights = sizes / (sizes + hp.HALF_WEIGHT_USES)
            # A word that is everywhere drifts with the text of each cell, and a rare one with its period's.
            coverage = weights.mean(axis=1, dtype=np.float32)[:, None, None]
            results.append(_change(means, weights, of_periods + coverage * (of_cells - of_periods), cells))
        return Changes(*np.hstack(results))

    def keyness(self, ids: np.ndarray) -> np.ndarray:
        """Test the frequencies of these words. Return three rows: the log ratios, G² and the p-values."""
        sizes = self._counts.sum(axis=0).astype(np.float64)
        step = _NUMBERS_AT_A_TIME // self._cells.count**2 + 1
        parts = (self._counts[ids[first : first + step]].toarray() for first in range(0, len(ids), step))
        return np.hstack([_keyness(counts, sizes, self._cells) for counts in parts])

    def collocates(self, ids: Sequence[int], topn: int) -> tuple[list[Collocate], list[Collocate]]:
        """List the collocates that were lost from the first period to the last, and those gained, by G²."""
        uses = self._concordance.original(ids)
        cell = self._cells.of_passage[uses.passages]
        in_side = self._cells.in_period.T[[0, -1]].astype(np.float64)
        others, by_cell = self._concordance.meetings(uses, cell, self._cells.count)
        met = in_side @ by_cell
        blocks = in_side @ (by_cell > 0)
        sizes = in_side @ np.bincount(cell, minlength=self._cells.count)[:, None]
        counts = self._concordance.original_counts[[0, -1]]
        # The collocate's share is of both periods together, since its own rise may be this word's doing.
        shares = counts[:, others].sum(axis=0).clip(1) / counts.sum().clip(1)
        expected = sizes * shares * (met.sum() / max(sizes.sum(), 1)) + 1e-30
        # Each period gets one more meeting, at the rate of both, so that little evidence shifts little.
        pmi = np.log((met + 1) / (expected + expected.sum(axis=0) / met.sum(axis=0).clip(1)))
        shifts = pmi[1] - pmi[0]
        g2 = log_likelihood(met, sizes)
        words = self._concordance.study.text.words

        def commoner_in(side: int) -> list[Collocate]:
            is_commoner = (pmi[side] - pmi[1 - side] > 1e-9) & (met[side] > met[1 - side])
            found = np.flatnonzero(
                is_commoner & (pmi[side] > 0) & (blocks[side] >= hp.LEAST_COLLOCATE_BLOCKS)
            )
            found = found[np.argsort(-g2[found], kind="stable")[:topn]]
            return [Collocate(words[others[n]], float(shifts[n]), *map(int, met[:, n])) for n in found]

        return commoner_in(0), commoner_in(1)

    def distinctive_uses(self, ids: Sequence[int], topn: int) -> list[Uses]:
        """Find each period's uses that are most like its other blocks and least like the other periods."""
        uses = self._concordance.sample(ids)
        if not len(uses.starts):
            uses = self._concordance.every(ids)
        cells = self._cells
        count = len(uses.starts)
        cell = cells.of_passage[uses.passages]
        vectors = self._summed_contexts(self._concordance.around(uses), np.arange(count), count)
        in_cell = (cell == np.arange(cells.count)[:, None]).astype(np.float32)
        sums = in_cell @ vectors
        sizes = in_cell.sum(axis=1, keepdims=True)
        period_sums = (cells.in_period.T @ sums)[cells.period]
        period_sizes = (cells.in_period.T @ sizes)[cells.period]
        other_blocks = (period_sums - sums) / (period_sizes - sizes).clip(1)
        other_periods = (sums.sum(axis=0) - period_sums) / (count - period_sizes).clip(1)
        order = np.argsort(-(vectors * (other_blocks - other_periods)[cell]).sum(axis=1), kind="stable")
        # The best of each block comes before the second best of any.
        ranks = in_cell[:, order].cumsum(axis=1)[cell[order], np.arange(count)]
        order = order[np.argsort(ranks, kind="stable")]
        return [uses.taking(order[is_in[cell[order]]][:topn]) for is_in in cells.in_period.T]

    def _mean_contexts(self, counts: Any) -> np.ndarray:
        """Average all the contexts in each text, of which a row of `counts` has the word counts."""
        counts = counts[:, self._space.ids].astype(np.float32)
        sums = np.hstack([counts @ vectors * float(weights.sum()) for vectors, _, weights in self._parts])
        return sums / counts.sum(axis=1).clip(1)[:, None]

    def _summed_contexts(self, near: np.ndarray, owners: np.ndarray, count: int) -> np.ndarray:
        """Sum the contexts in each owner's rows of `near`. `owners` must ascend."""
        rows = self._space.rows_of(near)
        shape = count, len(self._space.ids)
        return np.hstack(
            [summed(rows[:, at], weights, owners, shape) @ vectors for vectors, at, weights in self._parts]
        )


def _whitened(vectors: np.ndarray, shares: np.ndarray, power: float) -> np.ndarray:
    """Centre and weight the vectors, and scale each principal axis by its variance to this power."""
    weights = hp.USE_SMOOTHING / (hp.USE_SMOOTHING + shares)
    mean = np.average(vectors, axis=0, weights=shares * weights + 1e-30).astype(np.float32)
    weighted = (vectors - mean) * weights[:, None]
    variances, axes = np.linalg.eigh((weighted.T * shares) @ weighted)
    variances = variances.clip(0) + 1e-3 * variances.mean() + 1e-12  # few words leave some axes empty
    scales = variances**power / np.sqrt((variances ** (1 + 2 * power)).sum())
    return weighted @ (axes * scales).astype(np.float32)


def _change(means: np.ndarray, weights: np.ndarray, drift: np.ndarray, cells: Cells) -> np.ndarray:
    """Return the rows of `Changes`, from each word's mean context and the whole text's in each cell."""
    form = cells.contrasts(weights)
    shares = cells.shares(weights)
    averaging = (shares[:, None] * cells.in_period.T).astype(np.float32)
    of_periods = averaging @ means
    drift_of_periods = averaging @ drift

    # A word may follow the drift of the whole text, as "and" does, or not, as a term does. Neither is change.
    drifts = form @ drift_of_periods
    slope = (drifts * of_periods).sum((1, 2)) / ((drifts * drift_of_periods).sum((1, 2)) + _ROUNDING**2)
    followed = slope.clip(0, 1).astype(np.float32)[:, None, None]
    means = means - followed * drift
    of_periods = of_periods - followed * drift_of_periods
    residuals = means - of_periods[:, cells.period]

    def variance_along(path: np.ndarray) -> np.ndarray:
        """Estimate the cluster-robust variance of the change along a path through the periods."""
        direction = (form @ path).astype(np.float32)
        along = np.einsum("wcd,wcd->wc", residuals, direction[:, cells.period])
        of_blocks = (along * shares / np.sqrt((1 - shares).clip(0.01))) @ cells.in_block
        return np.square(of_blocks).sum(axis=1) / ((direction * path).sum((1, 2)) + _ROUNDING**2)

    found = sign_flip_test(means, weights, cells)
    # Where the slope was not clipped, fitting it took away the noise in the drift's direction.
    found = found._replace(excess=found.excess + (abs(slope - 0.5) < 0.5) * variance_along(drift_of_periods))
    growth = 4 * variance_along(of_periods)
    # The middle is positive exactly if the p-value is under a half, whatever the word's frequency.
    middle = found.excess - stats.pearson3.median(found.skew) * found.deviation
    low = _confidence_limit(found, growth, stats.pearson3.isf(0.025, found.skew))
    high = _confidence_limit(found, growth, stats.norm.ppf(0.025))

    # score = d / (s + FULL_WEIGHT |d| / w), where s is the mean squared length of the periods' means and w is
    # the harmonic mean of their weights. Scaling all rare words down would rank by frequency instead.
    period_weights = weights @ cells.in_period
    present = (period_weights > 0) / (period_weights > 0).sum(axis=1, keepdims=True).clip(1)
    size = (np.square(of_periods).sum(axis=2) * present).sum(axis=1)
    inverse_ceiling = (hp.FULL_WEIGHT * present / period_weights.clip(1e-30)).sum(axis=1)
    distances = np.array([middle, low, high])
    return np.vstack([distances / (size + inverse_ceiling * abs(distances) + _ROUNDING), found.p_values])


def _confidence_limit(found: Distances, growth: np.ndarray, quantile: np.ndarray) -> np.ndarray:
    """Solve excess = d + quantile * sqrt(deviation² + growth * max(d, 0)) for the true distance d."""
    without_growth = found.excess - quantile * found.deviation
    half = quantile**2 * growth / 2
    root = np.sqrt((half**2 + 2 * half * found.excess + (quantile * found.deviation) ** 2).clip(0))
    return np.where(without_growth > 0, found.excess + half - np.sign(quantile) * root, without_growth)


def _keyness(counts: np.ndarray, sizes: np.ndarray, cells: Cells) -> np.ndarray:
    in_periods = counts @ cells.in_period
    totals = (sizes @ cells.in_period).clip(1)
    g2 = log_likelihood(in_periods.T, totals[:, None])
    rates = in_periods / totals
    # Half a use stands for none, as in Hardie's Log Ratio.
    smoothed = in_periods.clip(0.5) / totals
    # Blocks that all lack a bursty word agree perfectly, so G² must also pass a quasi-Poisson test.
    expected = rates[:, cells.period] * sizes
    degrees_of_freedom = ((in_periods > 0) @ (cells.in_period.sum(axis=0) - 1)).clip(1)
    dispersion = (np.square(counts - expected) / expected.clip(1e-30)).sum(axis=1) / degrees_of_freedom
    by_size = stats.chi2.sf(g2 / dispersion.clip(1), len(totals) - 1)
    relative = counts / sizes.clip(1) / rates.mean(axis=1, keepdims=True).clip(1e-30)
    by_sign = sign_flip_test(relative[..., None], np.broadcast_to(sizes, counts.shape), cells).p_values
    return np.array([np.log2(smoothed[:, -1] / smoothed[:, 0]), g2, np.maximum(by_size, by_sign)])
