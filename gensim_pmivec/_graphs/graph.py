"""A graph with named nodes, and the rules for making one of a list of edges."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from gensim_pmivec._corpus import _words
from gensim_pmivec.errors import InputError, InputTypeError

LARGEST_WEIGHT = 1e200  # so that no sum of weights overflows


class Edges(NamedTuple):
    """Edges as they were listed. Their ends are places in `nodes`."""

    nodes: list[Any]
    sources: np.ndarray
    targets: np.ndarray
    weights: np.ndarray | None

    def check_weights(self, written: Any) -> None:
        """Refuse a bad weight, and quote it as it was `written`."""
        bad = None if self.weights is None else find_bad_weight(self.weights)
        if bad is not None:
            source, target = (self.nodes[ends[bad]] for ends in (self.sources, self.targets))
            raise InputError(weight_problem(source, target, as_python(written[bad])))


@dataclass(frozen=True, eq=False, repr=False)
class Graph:
    """Nodes and their adjacency matrix. It iterates as its edges: pairs of nodes, with any weight."""

    nodes: list[Any]
    matrix: sparse.csr_array  # sorted, without repeats or zeros; boolean if there are no weights
    directed: bool

    @classmethod
    def of(cls, edges: Edges, directed: bool) -> "Graph":
        """Make a graph. The weights of a repeated edge add up, and without weights it counts once."""
        nodes, sources, targets, weights = edges
        if weights is None:
            weights = np.ones(len(sources), bool)
        else:
            edges.check_weights(weights)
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
        """List each edge once."""
        listed = self.matrix.tocoo() if self.directed else sparse.triu(self.matrix, format="coo")
        return Edges(self.nodes, listed.row, listed.col, None if self.weights is None else listed.data)

    def __len__(self) -> int:
        if self.directed:
            return self.matrix.nnz
        return (self.matrix.nnz + int(np.count_nonzero(self.matrix.diagonal()))) // 2

    def __iter__(self) -> Iterator[tuple[Any, ...]]:
        nodes, sources, targets, weights = self.edges()
        ends = (map(nodes.__getitem__, column) for column in (sources, targets))
        return zip(*ends, *([] if weights is None else [map(float, weights)]), strict=True)

    def __repr__(self) -> str:
        kind = "directed" if self.directed else "undirected"
        return f"<{kind} graph of {len(self.nodes):,} nodes and {len(self):,} edges>"


def number_ends(sources: Sequence[Any], targets: Sequence[Any], numbers: dict[Any, int]) -> np.ndarray:
    """Return the numbers of each source and its target, in turn. A new node gets the next number."""
    names: list[Any] = [None] * (2 * len(sources))
    names[::2] = sources
    names[1::2] = targets
    ends = np.empty(len(names), np.int32)
    try:
        _words.look_up(names, numbers, ends, 0, True)
    except TypeError as error:
        raise InputTypeError(f"a node must be hashable, as a string or a number is ({error})") from None
    return ends


def as_python(value: Any) -> Any:
    return value.item() if isinstance(value, np.generic) else value


def find_bad_weight(weights: np.ndarray) -> int | None:
    is_good = (weights >= 0) & (weights <= LARGEST_WEIGHT)
    return None if is_good.all() else int(is_good.argmin())


def as_weights(values: Any) -> np.ndarray:
    """Convert to floats. What is not a number becomes NaN, which is later refused with its edge."""
    try:
        return np.array(values, np.float64).reshape(len(values))
    except (TypeError, ValueError, OverflowError):
        return np.array([_as_number(value) for value in values])


def _as_number(value: Any) -> float:
    try:
        return float(value)
    except (TypeError, ValueError, OverflowError):
        return np.nan


def weight_problem(source: Any, target: Any, weight: Any) -> str:
    if _as_number(weight) < 0:
        fault = "is negative"
    elif _as_number(weight) > 0:
        fault = "is too large"
    else:
        fault = "is not a number such as 2 or 0.5" if isinstance(weight, str) else "is NaN or not a number"
    return f"the weight {weight!r:.40} of the edge from {source!r:.60} to {target!r:.60} {fault}"
