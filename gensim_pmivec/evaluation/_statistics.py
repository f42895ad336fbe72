"""The measures, with each item's influence on them, and the intervals that follow.

An item's influence is the first-order change in the measure that it causes. Influences give a
variance in one pass, for millions of pairs as for dozens, and subtract to give that of a difference.
"""

import numpy as np
from scipy import stats

Estimate = tuple[float, np.ndarray]
_FEWEST_FOR_CORRELATION = 4


def _standardised(values: np.ndarray) -> np.ndarray:
    centred = values - values.mean(dtype=np.float64).reshape(1)
    centred /= centred.std()
    return centred


def _undefined(items: int) -> Estimate:
    return np.nan, np.full(items, np.nan)


def pearson(found: np.ndarray, expected: np.ndarray) -> Estimate:
    if len(found) < _FEWEST_FOR_CORRELATION or np.ptp(found) == 0 or np.ptp(expected) == 0:
        return _undefined(len(found))
    x, y = _standardised(found), _standardised(expected)
    r = float(np.clip(x @ y / len(x), -1, 1))
    return r, (x * y - r / 2 * (x * x + y * y)) / len(x)


def _influence_on_ranks(ranks: np.ndarray, other_ranks: np.ndarray, r: float) -> np.ndarray:
    """An item also moves every item above it up by one rank, and its ties by a half."""
    slope = (_standardised(other_ranks) - r * _standardised(ranks)) / (len(ranks) * ranks.std())
    _, level = np.unique(ranks, return_inverse=True)
    at_level = np.bincount(level, slope)
    shift = (at_level / 2 - np.cumsum(at_level))[level]
    return shift - shift.mean()


def spearman(found: np.ndarray, expected: np.ndarray) -> Estimate:
    x, y = stats.rankdata(found), stats.rankdata(expected)
    r, influence = pearson(x, y)
    if np.isnan(r):
        return r, influence
    return r, influence + _influence_on_ranks(x, y, r) + _influence_on_ranks(y, x, r)


def accuracy(found: np.ndarray, expected: np.ndarray) -> Estimate:
    if not len(found):
        return _undefined(0)
    right = found == expected
    return float(right.mean()), (right - right.mean()) / len(right)


def mean_gain(found: np.ndarray, expected: np.ndarray) -> Estimate:
    return (float(found.mean()), (found - found.mean()) / len(found)) if len(found) else _undefined(0)


def auc(found: np.ndarray, expected: np.ndarray) -> Estimate:
    """The chance that a true item outscores a false one, with the influences of DeLong et al. (1988)."""
    if expected.all() or not expected.any():
        return _undefined(len(found))
    ranks, influence = stats.rankdata(found), np.empty(len(found))
    for own, sign in (~expected, -1), (expected, 1):
        outscored = (ranks[own] - stats.rankdata(found[own])) / np.count_nonzero(~own)
        influence[own] = sign * (outscored - outscored.mean()) / len(outscored)
    return float(outscored.mean()), influence


def macro_f1(found: np.ndarray, expected: np.ndarray) -> Estimate:
    """Each item has a row, with a column for each label. Labels that none has or gets do not count."""
    if not len(found):
        return _undefined(0)
    return _f1(2.0 * (found & expected), found.astype(float) + expected)


def micro_f1(found: np.ndarray, expected: np.ndarray) -> Estimate:
    if not len(found):
        return _undefined(0)
    return _f1(2.0 * (found & expected).sum(1, keepdims=True), (found.sum(1) + expected.sum(1))[:, None])


def _f1(twice_right: np.ndarray, sizes: np.ndarray) -> Estimate:
    twice_right, sizes = (each[:, sizes.any(axis=0)] for each in (twice_right, sizes))
    values = twice_right.sum(axis=0) / sizes.sum(axis=0)
    return float(values.mean()), ((twice_right - values * sizes) / sizes.sum(axis=0)).mean(axis=1)


CORRELATIONS = {"pearson": pearson, "spearman": spearman}
SHARES = {"accuracy": accuracy, "ndcg": mean_gain, "auc": auc, "micro-f1": micro_f1, "macro-f1": macro_f1}
MEASURES = CORRELATIONS | SHARES


def variance(influence: np.ndarray, members: np.ndarray) -> float:
    """The variance of a measure, where items that share one of their two members may err together."""
    if len(influence) < 2:
        return np.nan
    first, second = members
    on_second = np.where(first == second, 0, influence)
    size = members.max() + 1
    by_member = np.bincount(first, influence, size) + np.bincount(second, on_second, size)
    # An item's own square is in the sums of both its members, and must count only once.
    clustered = by_member @ by_member - on_second @ on_second
    return float(max(clustered, influence @ influence)) * len(influence) / (len(influence) - 1)


def _quantile(items: int) -> float:
    return stats.t.ppf(0.975, max(items - 2, 1))


def difference_interval(value: float, variance: float, items: int) -> tuple[float, float]:
    margin = float(_quantile(items) * np.sqrt(variance))
    return value - margin, value + margin


def correlation_interval(r: float, variance: float, items: int) -> tuple[float, float]:
    """Symmetric on Fisher's scale, so that it stays between -1 and 1."""
    if abs(r) == 1:
        return r, r
    low, high = np.tanh(difference_interval(np.arctanh(r), variance / (1 - r * r) ** 2, items))
    return min(float(low), r), max(float(high), r)


def accuracy_interval(share: float, variance: float, items: int) -> tuple[float, float]:
    """Wilson's interval, for as many independent items as would have this variance."""
    if np.isnan(share):
        return share, share
    shrinkage = _quantile(items) ** 2 * (variance / (share * (1 - share)) if variance > 0 else 1 / items)
    margin = np.sqrt(shrinkage * share * (1 - share) + shrinkage**2 / 4)
    low, high = (share + shrinkage / 2 + np.array([-margin, margin])) / (1 + shrinkage)
    return float(np.clip(low, 0, share)), float(np.clip(high, share, 1))
