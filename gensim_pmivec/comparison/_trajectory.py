"""A word's course through the groups, in the space of the one pooled model."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse, stats

from gensim_pmivec._core import hyperparameters as hp
from gensim_pmivec._core.linalg import unit
from gensim_pmivec._queries.inference import ContextMap, context_weights
from gensim_pmivec.comparison._change import HALF_WEIGHT_USES
from gensim_pmivec.comparison._stability import Interval
from gensim_pmivec.comparison._uses import Places, Uses

_USES_AT_A_TIME = 1 << 17


@dataclass(frozen=True)
class Trajectory:
    """What `CorpusComparison.trajectory` returns. Each list has an entry for each of `groups`.

    Attributes
    ----------
    counts, per_million : list
        The word's uses, and their rate.
    similarity : dict of lists of Interval
        To each chosen word, on the scale of a cosine. NaN stands for too few uses or clusters.
    axis : list of Interval, or None
        Its similarity to the second pole, less that to the first.
    neighbours : list of lists of (word, cosine)
    changed_most : str or None
        The first period after the greatest change. It is None unless the groups are periods and the word's
        q-value is at most 0.05.
    """

    word: Any
    groups: list[str]
    counts: list[int]
    per_million: list[float]
    similarity: dict[Any, list[Interval]]
    axis: list[Interval] | None
    neighbours: list[list[tuple[Any, float]]]
    changed_most: str | None

    def table(self) -> list[dict[str, Any]]:
        """A row for each group and measure. `pandas.DataFrame` takes it as it is."""
        series = {f"similarity to {word}": each for word, each in self.similarity.items()}
        return [
            {"word": self.word, "measure": measure, "group": group, "count": count, **interval._asdict()}
            for measure, intervals in (series | ({"axis": self.axis} if self.axis else {})).items()
            for group, count, interval in zip(self.groups, self.counts, intervals, strict=True)
        ]


@dataclass(frozen=True)
class Space:
    """The pooled model. Its arrays have a row for each of `ids`."""

    ids: np.ndarray
    context: np.ndarray
    word: np.ndarray
    keep_chances: np.ndarray
    shares: np.ndarray

    @cached_property
    def directions(self) -> np.ndarray:
        return unit(self.context - self.shares.astype(np.float32) @ self.context)

    @cached_property
    def _map(self) -> ContextMap:
        return ContextMap(self.word, self.shares)

    @cached_property
    def _rows(self) -> np.ndarray:
        rows = np.full(self.ids.max() + 3, -1, np.int32)
        rows[self.ids + 1] = np.arange(len(self.ids))
        return rows

    def rows_of(self, ids: np.ndarray) -> np.ndarray:
        return self._rows.take(ids + 1, mode="clip")

    def embed(self, uses: Uses, places: Places, groups: np.ndarray, count: int) -> "Embedded":
        """`groups` has the group of each passage, of which there are `count`."""
        clusters = uses.study.cluster[places.passages]
        cells, owners, sizes = np.unique(clusters * count + groups[places.passages], False, True, True)
        order, sums = np.argsort(owners, kind="stable"), np.zeros((len(cells), self.word.shape[1]))
        for part in (order[at : at + _USES_AT_A_TIME] for at in range(0, len(order), _USES_AT_A_TIME)):
            near = self.rows_of(uses.around(places.taking(part), hp.INFERENCE_WINDOW))
            sums += self._map(context_weights(near, self.keep_chances, owners[part], len(cells)))
        cluster = np.unique(cells // count, return_inverse=True)[1]
        return Embedded(
            sums / sizes[:, None], sizes / (sizes + HALF_WEIGHT_USES), cluster, cells % count, count
        )


@dataclass(frozen=True)
class Embedded:
    """A word's mean context for each cluster in each group, where it has uses."""

    vectors: np.ndarray
    weights: np.ndarray
    cluster: np.ndarray
    group: np.ndarray
    groups: int

    def _sums(self, owners: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
        weights = sparse.csr_array((self.weights, (owners, np.arange(len(owners)))), (count, len(owners)))
        return weights @ self.vectors, weights.sum(axis=1)

    def means(self) -> np.ndarray:
        sums, weights = self._sums(self.group, self.groups)
        return sums / weights.clip(1e-30)[:, None]

    def along(self, direction: np.ndarray) -> list[Interval]:
        """Each group's mean along a direction, over the length of the word's mean in all groups.

        Noise lengthens a group's own mean, so its cosine would rise and fall with the number of uses.
        The 95% interval is by the jackknife over clusters.
        """
        whole, without = self._lengths()
        values, result = self.vectors @ direction, []
        for own in (np.flatnonzero(self.group == group) for group in range(self.groups)):
            weights, total = self.weights[own], self.weights[own].sum()
            mean = weights @ values[own] / total if len(own) else np.nan
            margin = np.nan
            if len(own) > 1:
                means = np.full(len(without), mean)
                means[self.cluster[own]] += weights * (mean - values[own]) / (total - weights)
                variance = np.square(means / without - mean / whole).sum()
                margin = np.sqrt(variance) * stats.t.ppf(0.975, max(total**2 / (weights @ weights) - 1, 1))
            result.append(
                Interval(
                    *(float(mean / whole + side * margin if side else mean / whole) for side in (0, -1, 1))
                )
            )
        return result

    def _lengths(self) -> tuple[float, np.ndarray]:
        """The length of the mean of all uses, less what noise adds; and the same without each cluster."""
        sums, weights = self._sums(self.cluster, self.cluster.max(initial=0) + 1)
        # The first row leaves nothing out.
        sums, weights = np.pad(sums, [(1, 0), (0, 0)]), np.append(0, weights)
        squares, rest = np.square(sums).sum(axis=1), weights.sum() - weights
        plain = np.square(sums.sum(axis=0) - sums).sum(axis=1)
        pairs = rest**2 - (weights @ weights - weights**2)
        agreed = (plain - (squares.sum() - squares)) / pairs.clip(1e-9)
        lengths = np.sqrt(np.maximum(agreed, plain / rest.clip(1e-9) ** 2 / 4).clip(1e-18))
        return lengths[0], lengths[1:]

    def greatest_change(self) -> int | None:
        """The first group after the cut that best splits the uses in two."""
        sums, weights = (each.cumsum(axis=0) for each in self._sums(self.group, self.groups))
        cuts = np.flatnonzero((weights[:-1] > 0) & (np.diff(weights) > 0))
        if not len(cuts):
            return None
        share = weights[cuts] / weights[-1]
        gains = np.square(sums[cuts] - share[:, None] * sums[-1]).sum(axis=1) / (share * (1 - share))
        return int(cuts[gains.argmax()]) + 1


def nearest_words(
    space: Space, words: Sequence[Any], vectors: np.ndarray, allowed: np.ndarray, topn: int
) -> list[list[tuple[Any, float]]]:
    """For each vector, among the rows of the space that its own row of `allowed` marks."""
    cosines = np.where(
        allowed & vectors.any(axis=1, keepdims=True),
        unit(vectors).astype(np.float32) @ space.directions.T,
        -2,
    )
    topn = min(topn, cosines.shape[1])
    best = np.argpartition(-cosines, topn - 1, axis=1)[:, :topn]
    return [
        [(words[space.ids[n]], float(row[n])) for n in rows[np.argsort(-row[rows])] if row[n] > -2]
        for row, rows in zip(cosines, best, strict=True)
    ]
