"""The measures, their empirical influence functions, and the 95% intervals that follow.

An item's influence is the first-order change in the measure that it causes. Influences give a variance in
one pass, and subtract to give that of a paired difference. SciPy and scikit-learn give only the values.
"""

import numpy as np
from scipy import stats

Estimate = tuple[float, np.ndarray]  # a measure's value, and each item's influence on it
_FEWEST_FOR_CORRELATION = 4


def undefined(items: int) -> Estimate:
    return np.nan, np.full(items, np.nan)


def _mean(values: np.ndarray) -> Estimate:
    return float(values.mean()), (values - values.mean()) / len(values)


def _z_scores(values: np.ndarray) -> np.ndarray:
    centred = values - values.mean(dtype=np.float64).reshape(1)
    centred /= centred.std()
    return centred


def _pearson(found: np.ndarray, expected: np.ndarray) -> Estimate:
    if len(found) < _FEWEST_FOR_CORRELATION or np.ptp(found) == 0 or np.ptp(expected) == 0:
        return undefined(len(found))
    x, y = _z_scores(found), _z_scores(expected)
    r = float(np.clip(x @ y / len(x), -1, 1))
    return r, (x * y - r / 2 * (x * x + y * y)) / len(x)


def _spearman(found: np.ndarray, expected: np.ndarray) -> Estimate:
    x, y = stats.rankdata(found), stats.rankdata(expected)
    r, influence = _pearson(x, y)
    if np.isnan(r):
        return r, influence
    # An item also moves every item above it up by one rank, and its ties by a half.
    for ranks, other_ranks in (x, y), (y, x):
        gradient = (_z_scores(other_ranks) - r * _z_scores(ranks)) / (len(ranks) * ranks.std())
        _, tie_group = np.unique(ranks, return_inverse=True)
        by_group = np.bincount(tie_group, gradient)
        shift = (by_group / 2 - np.cumsum(by_group))[tie_group]
        influence += shift - shift.mean()
    return r, influence


def _auc(found: np.ndarray, expected: np.ndarray) -> Estimate:
    """Find P(a positive outscores a negative), with the influences of DeLong et al. (1988)."""
    if expected.all() or not expected.any():
        return undefined(len(found))
    ranks = stats.rankdata(found)
    influence = np.empty(len(found))
    for in_class, sign in (~expected, -1), (expected, 1):
        placements = (ranks[in_class] - stats.rankdata(found[in_class])) / np.count_nonzero(~in_class)
        value, deviations = _mean(placements)
        influence[in_class] = sign * deviations
    return value, influence


def _f1(true_positives: np.ndarray, sizes: np.ndarray) -> Estimate:
    """Average F1 = 2 TP / (predicted + actual) over the columns that have any of either. Rows are items."""
    used = sizes.any(axis=0)
    numerators, sizes = 2.0 * true_positives[:, used], sizes[:, used]
    values = numerators.sum(axis=0) / sizes.sum(axis=0)
    return float(values.mean()), ((numerators - values * sizes) / sizes.sum(axis=0)).mean(axis=1)


def _micro_f1(found: np.ndarray, expected: np.ndarray) -> Estimate:
    return _f1((found & expected).sum(axis=1)[:, None], (found.sum(axis=1) + expected.sum(axis=1))[:, None])


MEASURES = {
    "pearson": _pearson,
    "spearman": _spearman,
    "accuracy": lambda found, expected: _mean(found == expected),
    "ndcg": lambda found, expected: _mean(found),  # `found` is each item's NDCG
    "recall": lambda found, expected: _mean(found),
    "auc": _auc,
    "micro-f1": _micro_f1,
    "macro-f1": lambda found, expected: _f1(found & expected, found.astype(float) + expected),
}


def clustered_variance(influence: np.ndarray, members: np.ndarray) -> float:
    """Find the dyadic cluster-robust variance: items that share one of their two members may err together."""
    if len(influence) < 2:
        return np.nan
    first, second = members
    on_second = np.where(first == second, 0, influence)
    size = members.max() + 1
    by_member = np.bincount(first, influence, size) + np.bincount(second, on_second, size)
    # An item's own square is in the sums of both its members, and must count only once.
    clustered = by_member @ by_member - on_second @ on_second
    return float(max(clustered, influence @ influence)) * len(influence) / (len(influence) - 1)


def _t_quantile(items: int) -> float:
    return stats.t.ppf(0.975, max(items - 2, 1))


def t_interval(value: float, variance: float, items: int) -> tuple[float, float]:
    margin = float(_t_quantile(items) * np.sqrt(variance))
    return value - margin, value + margin


def interval(measure: str, value: float, variance: float, items: int) -> tuple[float, float]:
    """Find an interval within the measure's range: by Fisher's z for a correlation, and else Wilson's."""
    if np.isnan(value):
        return value, value
    if measure in ("pearson", "spearman"):
        if abs(value) == 1:
            return value, value
        low, high = np.tanh(t_interval(np.arctanh(value), variance / (1 - value * value) ** 2, items))
        return min(float(low), value), max(float(high), value)
    # This is t² / n, for the effective sample size n = p (1 - p) / variance.
    shrinkage = _t_quantile(items) ** 2 * (variance / (value * (1 - value)) if variance > 0 else 1 / items)
    margin = np.sqrt(shrinkage * value * (1 - value) + shrinkage**2 / 4)
    low, high = (value + shrinkage / 2 + np.array([-margin, margin])) / (1 + shrinkage)
    return float(np.clip(low, 0, value)), float(np.clip(high, value, 1))
