"""A graph with named nodes, and the rules for making one of a list of edges."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from gensim_pmivec.errors import InputError

LARGEST_WEIGHT = 1e200  # so that no sum of weights overflows


class Edges(NamedTuple):
    """Edges as they were listed. Their ends are places in `nodes`."""

    nodes: list[Any]
    sources: np.ndarray
    targets: np.ndarray
    weights: np.ndarray | None


@dataclass(frozen=True, eq=False, repr=False)
class Graph:
    """It iterates as its edges: pairs of nodes, each with its weight if the graph has weights."""

    nodes: list[Any]
    matrix: sparse.csr_array  # sorted, without repeats or zeros; boolean if there are no weights
    directed: bool

    @classmethod
    def of(cls, edges: Edges, directed: bool) -> "Graph":
        """The weights of a repeated edge add up, and without weights it counts once."""
        nodes, sources, targets, weights = edges
        if weights is None:
            weights = np.ones(len(sources), bool)
        elif (bad := first_bad_weight(weights)) is not None:
            raise InputError(weight_problem(nodes[sources[bad]], nodes[targets[bad]], weights[bad].item()))
        matrix = sparse.csr_array((weights, (sources, targets)), shape=(len(nodes), len(nodes)))
        if not directed:
            mirrored = np.where(sources == targets, weights.dtype.type(0), weights)  # a self-loop has one way
            reverse = sparse.csr_array((mirrored, (targets, sources)), shape=matrix.shape)
            del mirrored  # the sum is the peak of memory
            matrix = matrix + reverse
        matrix.sum_duplicates()
        matrix.eliminate_zeros()
        return cls(nodes, matrix, directed)

    @property
    def weights(self) -> np.ndarray | None:
        return None if self.matrix.dtype == bool else self.matrix.data

    def edges(self) -> Edges:
        """Each edge once."""
        listed = self.matrix.tocoo() if self.directed else sparse.triu(self.matrix, format="coo")
        return Edges(self.nodes, listed.row, listed.col, None if self.weights is None else listed.data)

    def __len__(self) -> int:
        return (
            self.matrix.nnz
            if self.directed
            else (self.matrix.nnz + int(np.count_nonzero(self.matrix.diagonal()))) // 2
        )

    def __iter__(self) -> Iterator[tuple[Any, ...]]:
        nodes, sources, targets, weights = self.edges()
        ends = (map(nodes.__getitem__, column) for column in (sources, targets))
        return zip(*ends, *([] if weights is None else [map(float, weights)]), strict=True)

    def __repr__(self) -> str:
        kind = "directed" if self.directed else "undirected"
        return f"<{kind} graph of {len(self.nodes):,} nodes and {len(self):,} edges>"


def first_bad_weight(weights: np.ndarray) -> int | None:
    is_good = (weights >= 0) & (weights <= LARGEST_WEIGHT)
    return None if is_good.all() else int(is_good.argmin())


def as_weights(values: Any) -> np.ndarray:
    """What is not a number becomes NaN, which is then refused with the name of its edge."""
    try:
        return np.array(values, np.float64).reshape(len(values))
    except (TypeError, ValueError, OverflowError):
        return np.array([as_number(value) for value in values])


def as_number(value: Any) -> float:
    try:
        return float(value)
    except (TypeError, ValueError, OverflowError):
        return np.nan


def weight_problem(source: Any, target: Any, weight: Any) -> str:
    if as_number(weight) < 0:
        fault = "is negative"
    elif as_number(weight) > 0:
        fault = "is too large"
    else:
        fault = "is not a number such as 2 or 0.5" if isinstance(weight, str) else "is NaN or not a number"
    return f"the weight {weight!r:.40} of the edge from {source!r:.60} to {target!r:.60} {fault}"
