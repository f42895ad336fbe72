"""From whatever a user gives as a graph to a `Graph`."""

import os
from collections.abc import Iterable, Mapping, Sequence, Set
from itertools import chain, groupby
from typing import Any

import numpy as np
from scipy import sparse

from gensim_pmivec._core.linalg import renumbered
from gensim_pmivec._graphs.edge_files import EdgeFiles
from gensim_pmivec._graphs.edge_tables import Columns, EdgeColumns
from gensim_pmivec._graphs.graph import Edges, Graph, as_python, as_weights, number_ends
from gensim_pmivec._io.paths import FilePath, redact_url
from gensim_pmivec._io.tables import FRAME, MISSING, is_frame, read_table
from gensim_pmivec._io.text_files import Decoding, find_files
from gensim_pmivec.errors import InputError, InputTypeError

_AN_EDGE = "(source, target) or (source, target, weight)"


def as_graph(
    given: Any,
    directed: bool | None = None,
    weighted: bool | None = None,
    columns: Columns | None = None,
    encoding: str = "utf-8",
) -> Graph:
    """Read a graph. The arguments are those of `RandomWalks`."""
    for name, value in ("directed", directed), ("weighted", weighted):
        if not isinstance(value, bool | np.bool_ | None):
            raise InputTypeError(f"{name} must be True, False or None, not {value!r:.60}")
    weighted = None if weighted is None else bool(weighted)
    files = files_of(given)
    if files:
        return graph_of_files(files, directed, weighted, columns, encoding)
    is_directed = False  # unless the graph says, or the user does
    if is_frame(given):
        edges = _of_frame(given, EdgeColumns(columns, weighted))
    elif columns is not None:
        raise InputTypeError(f"columns is for files and DataFrames, not for a {type(given).__name__}")
    elif isinstance(given, Graph):
        if directed in (None, given.directed) and weighted is None:
            return given
        is_directed = given.directed
        edges = _both_ways(given.edges()) if directed and not is_directed else given.edges()
    elif sparse.issparse(given):
        edges, is_directed = _of_matrix(given, directed, weighted)
    elif hasattr(given, "is_directed") and hasattr(given, "adj"):
        is_directed = given.is_directed()
        edges = _of_rows(given.edges(data=True), weighted, given.nodes)
        edges = _both_ways(edges) if directed and not is_directed else edges
    elif hasattr(given, "__array__"):
        edges = _of_array(np.asarray(given), weighted)
    else:
        edges = _of_rows(given, weighted)
    return _checked(edges, is_directed if directed is None else bool(directed), weighted, "the graph")


def files_of(given: Any) -> list[FilePath]:
    """Find the files that `given` names. Two strings are more likely an edge, so several must be Paths."""
    is_several = isinstance(given, list | tuple) and given and all(isinstance(p, os.PathLike) for p in given)
    return find_files(given) if is_several or isinstance(given, str | os.PathLike) else []


def graph_of_files(
    files: Sequence[FilePath],
    directed: bool | None,
    weighted: bool | None,
    columns: Columns | None,
    encoding: str,
) -> Graph:
    """Read one graph from all the files."""
    decoding = Decoding(encoding, advice="give its encoding")
    reader = EdgeFiles(decoding, EdgeColumns(columns, weighted), directed)
    edges = reader.read(files)
    return _checked(edges, bool(reader.directed), weighted, ", ".join(map(redact_url, files)))


def _checked(edges: Edges, directed: bool, weighted: bool | None, name: str) -> Graph:
    if not len(edges.sources):
        raise InputError(f"{name:.200} has no edges")
    if weighted and edges.weights is None:
        raise InputError("weighted=True, but the edges have no weights")
    edges = edges._replace(weights=None) if weighted is False else edges
    graph = Graph.of(edges, directed)
    if not graph.matrix.nnz:
        raise InputError("the graph has no edges to walk on: every weight is 0")
    return graph


def _both_ways(edges: Edges) -> Edges:
    """List each undirected edge as two directed ones."""
    return Graph(edges.nodes, Graph.of(edges, False).matrix, True).edges()


def _of_matrix(matrix: Any, directed: bool | None, weighted: bool | None) -> tuple[Edges, bool]:
    """Return the edges, and whether they are directed. A symmetric matrix has each undirected edge twice."""
    if len(matrix.shape) != 2 or matrix.shape[0] != matrix.shape[1] or matrix.dtype.kind == "c":
        raise InputError(
            f"an adjacency matrix must be square and real, not {matrix.dtype} of shape {matrix.shape}; "
            "for two kinds of node, give scipy.sparse.block_array([[None, matrix], [matrix.T, None]])"
        )
    listed = sparse.coo_array(matrix)
    weights = listed.data != 0 if weighted is False else listed.data
    edges = Edges(list(range(matrix.shape[0])), listed.row, listed.col, weights.astype(np.float64))
    as_given = Graph.of(edges, True)
    is_directed = bool(directed or (as_given.matrix != as_given.matrix.T).nnz)
    return Graph(edges.nodes, as_given.matrix, is_directed).edges(), is_directed


def _of_frame(frame: Any, wanted: EdgeColumns) -> Edges:
    table = read_table(frame, wanted.layout())
    wanted.check(table, FRAME)
    columns = [_joined(parts) for parts in zip(*(block.columns for block in table), strict=True)]
    edges = _of_columns(*columns or ([], []))
    missing = MISSING.intersection(edges.nodes)
    if missing:
        raise InputError(f"a node's name is missing ({missing.pop()!r}): delete the row, or rename the node")
    return edges


def _joined(parts: Sequence[Any]) -> Any:
    if all(isinstance(part, np.ndarray) for part in parts):
        return np.concatenate(parts)
    return list(chain.from_iterable(parts))


def _of_array(array: np.ndarray, weighted: bool | None) -> Edges:
    if array.ndim == 1 or not array.size:
        return _of_rows(array.tolist(), weighted)
    if array.ndim != 2 or array.shape[1] not in (2, 3):
        raise InputError(
            f"an array of edges needs a row of {_AN_EDGE} for each, not the shape {array.shape}: transpose "
            "one that has a column for each, and give an adjacency matrix as scipy.sparse.csr_array(matrix)"
        )
    return _of_columns(*array.T[: 2 if weighted is False else 3])


def _of_rows(rows: Any, weighted: bool | None, nodes: Iterable[Any] = ()) -> Edges:
    """Read pairs or triples. A third item may be NetworkX's dict of attributes, whose default weight is 1."""
    # NetworkX's view of its edges is both a set and a mapping.
    if (isinstance(rows, Mapping | bytes) and not isinstance(rows, Set)) or not isinstance(rows, Iterable):
        raise InputTypeError(
            "the graph must be a list or an array of edges, a SciPy sparse matrix, a NetworkX graph or the "
            f"path of an edge list, not {redact_url(repr(rows)):.60}"
        )
    if "MultiEdge" in type(rows).__name__ and getattr(rows, "keys", False):
        rows = (row[:2] + row[3:] for row in rows)  # a multigraph's third item is a key, and no weight
    sources = []
    targets = []
    weights = []
    size = None
    has_weights = False
    for row in rows:
        if isinstance(row, str | bytes | Mapping) or not hasattr(row, "__len__") or len(row) not in (2, 3):
            advice = "; several files are given as a list of pathlib.Path" if isinstance(row, str) else ""
            raise InputTypeError(f"each edge must be {_AN_EDGE}, not {redact_url(repr(row)):.60}{advice}")
        size = size or len(row)
        if len(row) != size and weighted is not False:
            raise InputError(f"some edges have weights and some have none, from {row!r:.60} on")
        source, target, *more = row
        sources.append(source)
        targets.append(target)
        if more and weighted is not False:
            has_attributes = isinstance(more[0], Mapping)
            has_weights = has_weights or not has_attributes or "weight" in more[0]
            weights.append(more[0].get("weight", 1) if has_attributes else more[0])
    if has_weights and weighted is None and _may_be_keys(sources, targets, weights):
        raise InputError("the edges' third items may be a multigraph's keys: give weighted=False or True")
    return _of_columns(sources, targets, weights if has_weights else None, nodes)


def _may_be_keys(sources: list[Any], targets: list[Any], values: list[Any]) -> bool:
    """Tell whether the values number each run of parallel edges from 0, as NetworkX's keys do."""
    runs = groupby(zip(sources, targets, strict=True))
    keys = (key for _, parallel in runs for key, _ in enumerate(parallel))
    return all(type(value) is int and value == key for value, key in zip(values, keys, strict=True))


def _of_columns(sources: Any, targets: Any, written: Any = None, nodes: Iterable[Any] = ()) -> Edges:
    whole = [_as_whole(column) for column in (sources, targets)]
    if all(isinstance(column, np.ndarray) and column.dtype == np.int64 for column in whole):
        names, ends = _numbered_integers(np.stack(whole, axis=1).ravel())
    else:
        names, ends = _numbered_names(whole[0], whole[1], nodes)
    edges = Edges(names, ends[::2], ends[1::2], None if written is None else as_weights(written))
    edges.check_weights(written)
    return edges


def _as_whole(column: Any) -> Any:
    """Convert an array of whole numbers to int64. One that holds weights too has made floats of them."""
    if not isinstance(column, np.ndarray) or column.dtype.kind not in "iuf" or not len(column):
        return column
    if column.dtype.kind == "f":
        if not (np.isfinite(column) & (np.trunc(column) == column)).all():
            return column
        if np.abs(column).max() >= 2.0 ** (np.finfo(column.dtype).nmant + 1):
            raise InputError(
                f"the node {np.abs(column).max():.0f} is too large for {column.dtype} to tell from its "
                "neighbours: give the edges as a list of tuples, or as a DataFrame with columns of integers"
            )
    return column.astype(np.int64, copy=False) if int(column.max()) < 2**63 else column


def _numbered_integers(ends: np.ndarray) -> tuple[list[int], np.ndarray]:
    """Number the nodes in ascending order. A table is quicker than a sort, if they lie close together."""
    if ends.min() < 0 or ends.max() > 2 * len(ends):
        names, places = np.unique(ends, return_inverse=True)
        return names.tolist(), places.astype(np.int32)
    names, places = renumbered(ends, ends.max() + 1)
    return names.tolist(), places


def _numbered_names(sources: Any, targets: Any, nodes: Iterable[Any]) -> tuple[list[Any], np.ndarray]:
    numbers = {node: number for number, node in enumerate(nodes)}
    sources = sources.tolist() if isinstance(sources, np.ndarray) else sources
    targets = targets.tolist() if isinstance(targets, np.ndarray) else targets
    ends = number_ends(sources, targets, numbers)
    names = [as_python(name) for name in numbers]
    for number, name in enumerate(names):
        if name is None or (name == name) is not True:  # NaN and pandas' NA do not equal themselves
            edge = (ends == number).argmax() // 2
            raise InputError(f"a node has no name: edge {edge}, from 0, has {name!r}")
    return names, ends
