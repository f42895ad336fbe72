"""A word's trajectory through the groups, in the space of the one pooled model."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse, stats

from gensim_pmivec._core import hyperparameters as hp
from gensim_pmivec._core.linalg import unit
from gensim_pmivec._queries.inference import ContextMap, context_weights
from gensim_pmivec.comparison._concordance import USES_AT_A_TIME, Concordance, Uses


class Interval(NamedTuple):
    mean: float
    low: float
    high: float

    def with_margin(self) -> str:
        """Write it as "0.48 ± 0.26", without what is NaN."""
        margin = "" if np.isnan(self.high) else f" ± {self.high - self.mean:.2f}"
        return "" if np.isnan(self.mean) else f"{self.mean: .2f}{margin}"


@dataclass(frozen=True)
class Trajectory:
    """What `CorpusComparison.trajectory` returns for a word. Each list has an entry for each of `groups`.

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

    @property
    def measures(self) -> dict[str, list[Interval]]:
        """The similarities and the axis, by the names that `table` gives them."""
        series = {f"similarity to {word}": each for word, each in self.similarity.items()}
        return series | ({"axis": self.axis} if self.axis else {})

    def table(self) -> list[dict[str, Any]]:
        """Return a row for each group and measure. `pandas.DataFrame` takes them as they are."""
        return [
            {"word": self.word, "measure": measure, "group": group, "count": count, **interval._asdict()}
            for measure, intervals in self.measures.items()
            for group, count, interval in zip(self.groups, self.counts, intervals, strict=True)
        ]

    def _repr_html_(self) -> str:
        from gensim_pmivec.comparison._page import trajectory_view

        return trajectory_view(self)


class Trajectories(list[Trajectory]):
    """What `CorpusComparison.trajectory` returns for a list of words: a list with each word's."""

    def table(self) -> list[dict[str, Any]]:
        """Return the rows of all the words' tables."""
        return [row for each in self for row in each.table()]

    def _repr_html_(self) -> str:
        from gensim_pmivec.comparison._page import trajectory_view

        return "".join(map(trajectory_view, self))


@dataclass(frozen=True)
class Space:
    """The pooled model. Its arrays have a row for each of `ids`."""

    ids: np.ndarray
    context: np.ndarray
    word: np.ndarray
    keep_probabilities: np.ndarray
    shares: np.ndarray

    @cached_property
    def directions(self) -> np.ndarray:
        return unit(self.context - self.shares.astype(np.float32) @ self.context)

    @cached_property
    def _map(self) -> ContextMap:
        return ContextMap(self.word, self.shares)

    @cached_property
    def _rows(self) -> np.ndarray:
        rows = np.full(self.ids.max() + 3, -1, np.int32)  # with room for -1, and for any higher id
        rows[self.ids + 1] = np.arange(len(self.ids))
        return rows

    def rows_of(self, ids: Any) -> np.ndarray:
        """Return each id's row, or -1 if the model lacks it."""
        return self._rows.take(ids + 1, mode="clip")

    def embed(self, concordance: Concordance, uses: Uses, group_of_passage: np.ndarray) -> "Embedding":
        """Infer a word's vector from its uses in each cluster and group."""
        groups = int(group_of_passage[-1]) + 1
        keys = concordance.study.cluster[uses.passages] * groups + group_of_passage[uses.passages]
        keys, owners, sizes = np.unique(keys, return_inverse=True, return_counts=True)
        order = np.argsort(owners, kind="stable")
        sums = np.zeros((len(keys), self.word.shape[1]))
        for first in range(0, len(order), USES_AT_A_TIME):
            some = order[first : first + USES_AT_A_TIME]
            near = self.rows_of(concordance.around(uses.taking(some), hp.INFERENCE_WINDOW))
            sums += self._map(context_weights(near, self.keep_probabilities, owners[some], len(keys)))
        cluster = np.unique(keys // groups, return_inverse=True)[1]
        return Embedding(
            sums / sizes[:, None], sizes / (sizes + hp.HALF_WEIGHT_USES), cluster, keys % groups, groups
        )

    def nearest(self, vectors: np.ndarray, allowed: np.ndarray, topn: int) -> list[list[tuple[int, float]]]:
        """List the ids and cosines nearest to each vector, among those that its row of `allowed` marks."""
        cosines = unit(vectors).astype(np.float32) @ self.directions.T
        cosines[~(allowed & vectors.any(axis=1, keepdims=True))] = -2
        topn = min(topn, cosines.shape[1])
        best = np.argpartition(-cosines, topn - 1, axis=1)[:, :topn]
        return [
            [(self.ids[n], float(row[n])) for n in rows[np.argsort(-row[rows])] if row[n] > -2]
            for row, rows in zip(cosines, best, strict=True)
        ]


@dataclass(frozen=True)
class Embedding:
    """A word's vector in each cluster-by-group combination that has uses of it."""

    vectors: np.ndarray
    weights: np.ndarray
    cluster: np.ndarray
    group: np.ndarray
    groups: int

    def means(self) -> np.ndarray:
        """Return the word's vector in each group."""
        sums, weights = self._sums(self.group, self.groups)
        return sums / weights.clip(1e-30)[:, None]

    def along(self, direction: np.ndarray) -> list[Interval]:
        """Project each group's mean on a direction, with a 95% interval by the jackknife over clusters.

        The unit is the length of the word's mean in all groups. Noise lengthens a group's own mean, so its
        cosine would rise and fall with the number of uses.
        """
        length, jackknife_lengths = self._lengths()
        values = self.vectors @ direction
        result = []
        for group in range(self.groups):
            own = np.flatnonzero(self.group == group)
            weights = self.weights[own]
            total = weights.sum()
            mean = weights @ values[own] / total if len(own) else np.nan
            centre = float(mean / length)
            margin = np.nan
            if len(own) > 1:
                jackknife_means = np.full(len(jackknife_lengths), mean)
                jackknife_means[self.cluster[own]] += weights * (mean - values[own]) / (total - weights)
                variance = np.square(jackknife_means / jackknife_lengths - centre).sum()
                degrees_of_freedom = max(total**2 / (weights @ weights) - 1, 1)
                margin = float(np.sqrt(variance) * stats.t.ppf(0.975, degrees_of_freedom))
            result.append(Interval(centre, centre - margin, centre + margin))
        return result

    def change_point(self) -> int | None:
        """Find the first group after the cut that best splits the uses in two."""
        sums, weights = (each.cumsum(axis=0) for each in self._sums(self.group, self.groups))
        cuts = np.flatnonzero((weights[:-1] > 0) & (np.diff(weights) > 0))
        if not len(cuts):
            return None
        share = weights[cuts] / weights[-1]
        gains = np.square(sums[cuts] - share[:, None] * sums[-1]).sum(axis=1) / (share * (1 - share))
        return int(cuts[gains.argmax()]) + 1

    def _sums(self, owners: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
        weights = sparse.csr_array((self.weights, (owners, np.arange(len(owners)))), (count, len(owners)))
        return weights @ self.vectors, weights.sum(axis=1)

    def _lengths(self) -> tuple[float, np.ndarray]:
        """Estimate the length of the mean of all uses, less what noise adds, and its jackknife values."""
        # The first row is empty, so it leaves nothing out.
        sums, weights = self._sums(self.cluster + 1, self.cluster.max(initial=0) + 2)
        squares = np.square(sums).sum(axis=1)
        rest = weights.sum() - weights
        biased = np.square(sums.sum(axis=0) - sums).sum(axis=1)
        pairs = rest**2 - (weights @ weights - weights**2)
        unbiased = (biased - (squares.sum() - squares)) / pairs.clip(1e-9)
        lengths = np.sqrt(np.maximum(unbiased, biased / rest.clip(1e-9) ** 2 / 4).clip(1e-18))
        return lengths[0], lengths[1:]
