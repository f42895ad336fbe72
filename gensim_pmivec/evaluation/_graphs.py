"""Node classification and link prediction, as in the papers on DeepWalk and node2vec."""

import os
import warnings
from collections.abc import Hashable, Iterable, Mapping
from typing import Any

import numpy as np
from gensim.models import KeyedVectors
from scipy import sparse
from scipy.sparse.csgraph import minimum_spanning_tree

from gensim_pmivec._core.settings import check_number
from gensim_pmivec._graphs.edge_tables import Columns
from gensim_pmivec._graphs.graph import Edges, Graph
from gensim_pmivec._graphs.sources import as_graph
from gensim_pmivec._io.paths import FilePath
from gensim_pmivec._io.tables import Layout, as_id, is_frame, places_matching, read_table
from gensim_pmivec._io.text_files import Decoding, find_files
from gensim_pmivec.errors import InputError, InputTypeError
from gensim_pmivec.evaluation._checks import check_count, check_vectors
from gensim_pmivec.evaluation._labels import check_written_labels, labelled
from gensim_pmivec.evaluation._lookup import gather, has_vector
from gensim_pmivec.evaluation._scores import Answers, Report, numbered, summarise

_MOST_EDGES = 10_000  # for fitting, and for testing
_LABEL_COLUMN = r"(label|class|group|category|community|target)s?([ _]?id)?"


def read_node_labels(
    path: Any, *, columns: Columns | None = None, encoding: str = "utf-8"
) -> list[tuple[Any, Any]]:
    """Read rows of a node and its label, from a file or a DataFrame. A node has a row for each of its labels.

    `columns` are those of the node and the label, by name or by place from 0.
    """
    advice = "give read_node_labels the columns of the node and one label (--label-columns)"
    layout = Layout(
        advice, columns, _node_and_label, lambda width: [0, 1] if width == 2 else None, has_comments=True
    )
    if columns is not None and len(columns) != 2:
        raise InputError(f"columns must be the node and the label, not {columns!r:.80}")
    pairs = []
    for source in [path] if is_frame(path) else find_files(path):
        for block in read_table(source, layout, decoding=Decoding(encoding, advice="give its encoding")):
            rows = [(as_id(node), label) for node, label in block.records()]
            if None in (nodes := [node for node, _ in rows]):
                raise block.error(nodes.index(None), "the node's name is missing")
            check_written_labels([row for row in rows if isinstance(row[1], str)], block.origin)
            pairs += rows
    return pairs


def _node_and_label(header: list[str]) -> list[int] | None:
    labels = places_matching(_LABEL_COLUMN, header)
    skipped = labels + places_matching("|unnamed: 0", header)
    nodes = (
        places_matching(r"(node|vertex)[ _]?(id|name)?", header)
        or places_matching("id", header)
        or [place for place in range(len(header)) if place not in skipped]
    )
    return nodes + labels if len(nodes) == len(labels) == 1 else None


def node_classification(
    vectors: KeyedVectors,
    labels: FilePath | Mapping[Any, Any] | Iterable[tuple[Any, Hashable]],
    *,
    folds: int = 2,
    seed: int = 0,
) -> Report:
    """Find "Micro-F1" and "Macro-F1" of one-against-the-rest logistic regression on the nodes' vectors.

    Each node is classified once, by models of the other folds, and gets as many labels as it truly has.
    Nodes without a vector are left out, and so are missing labels, such as None and NaN.

    Parameters
    ----------
    labels : path, DataFrame, dict or iterable of (node, label)
        A dict has a label, or a list, tuple or set of them, for each node.
        A path or a DataFrame goes to `read_node_labels`.
    """
    check_vectors(vectors)
    check_count("folds", folds, 2)
    pairs, rows = labelled(_label_pairs(labels)), vectors.key_to_index
    if isinstance(labels, str | os.PathLike):  # a file can only spell the names
        rows = {str(key): row for key, row in rows.items()}
        pairs = [(str(node), label) for node, label in pairs]
    nodes, classes = (numbered(column) for column in zip(*pairs, strict=True))
    expected = np.zeros((nodes.max() + 1, classes.max() + 1), bool)
    expected[nodes, classes] = True
    features = _vectors_of(dict.fromkeys(node for node, _ in pairs), vectors, rows)
    if (known := has_vector(features)).sum() < 2 * folds:
        raise InputError(f"only {known.sum()} labelled nodes have a vector: the first is {pairs[0][0]!r:.60}")
    if (expected[known] == expected[known][0]).all():
        raise InputError("classification needs two labels or more, but all nodes with a vector have the same")
    fold, odds = np.random.default_rng(seed).permutation(len(known)) % folds, np.zeros(expected.shape)
    for held_out in (fold == number for number in range(folds)):
        fitted = known & ~held_out
        for column, truth in enumerate(expected[fitted].T):
            odds[held_out, column] = _log_odds(features[fitted], truth, features[held_out])
    found = (-odds).argsort(axis=1).argsort(axis=1) < expected.sum(axis=1, keepdims=True)
    answers = Answers(found, expected, known, np.tile(np.arange(len(known)), (2, 1)))
    return Report({name: summarise(name.lower(), answers) for name in ("Micro-F1", "Macro-F1")})


def _label_pairs(labels: Any) -> list[tuple[Any, Any]]:
    if isinstance(labels, str | os.PathLike) or is_frame(labels):
        labels = read_node_labels(labels)
    pairs = list(labels.items() if hasattr(labels, "items") else labels)
    if any(isinstance(pair, str) or not hasattr(pair, "__len__") or len(pair) != 2 for pair in pairs):
        raise InputTypeError(
            "labels must be a path, a dict of each node's labels, or pairs of a node and a label"
        )
    listed = [
        (node, own if isinstance(own, list | tuple | set | frozenset | np.ndarray) else [own])
        for node, own in pairs
    ]
    if all(len(own) > 2 and set(own) <= {0, 1} for _, own in listed) and listed:
        raise InputError("give each node's labels, not a row of 0 and 1: numpy.flatnonzero(row) finds them")
    return [(node, label) for node, own in listed for label in own]


def _vectors_of(nodes: Iterable[Any], vectors: KeyedVectors, rows: Mapping[Any, int]) -> np.ndarray:
    return gather(vectors, np.array([rows.get(node, -1) for node in nodes], np.intp))


def _log_odds(features: np.ndarray, truth: np.ndarray, asked: np.ndarray) -> np.ndarray:
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.linear_model import LogisticRegression

    if truth.all() or not truth.any() or not len(asked):
        return np.full(len(asked), np.inf if truth.any() else -np.inf)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)  # callers have no option to raise the limit
        return LogisticRegression(max_iter=1000).fit(features, truth).decision_function(asked)


def hide_edges(edges: Any, share: float = 0.1, *, seed: int = 0, **options: Any) -> tuple[Graph, Graph]:
    """Return a graph to train on, and a `share` of its links that it lacks. No component is cut apart.

    A link is a pair of nodes with an edge in either direction, so an edge is hidden with its reverse.
    `edges` and `options`, such as `directed`, are as for `RandomWalks`. It takes either result, and each
    iterates as its edges.
    """
    check_number("share", share, 1e-9, 0.9)
    graph, random = as_graph(edges, **options), np.random.default_rng(seed)
    nodes, sources, targets, weights = graph.edges()
    codes = _codes(sources, targets, len(nodes))
    links = random.permutation(np.unique(codes[sources != targets]))
    # The tree's weights say which links it is made of.
    ends = _ends(links, len(nodes)).astype(sources.dtype)
    ranked = sparse.csr_array((np.arange(1.0, len(links) + 1), tuple(ends)), graph.matrix.shape)
    spare = np.delete(links, minimum_spanning_tree(ranked).data.astype(np.intp) - 1)
    if not len(spare):
        raise InputError("no edge can be hidden without cutting the graph apart")
    is_hidden = np.isin(codes, random.permutation(spare)[: max(round(share * len(links)), 1)])
    shown, hidden = (
        Edges(nodes, sources[part], targets[part], None if weights is None else weights[part])
        for part in (~is_hidden, is_hidden)
    )
    return Graph.of(shown, graph.directed), Graph.of(hidden, graph.directed)


def link_prediction(vectors: KeyedVectors, shown: Any, hidden: Any, *, seed: int = 0) -> Report:
    """Find the "AUC" of telling hidden links from pairs with no edge, and the "AUC, degree" without vectors.

    Logistic regression is fitted to the `shown` links, on the elementwise product of the two nodes' vectors,
    or on the logarithms of their degrees. Both graphs are as for `RandomWalks`, and `hide_edges` makes
    them. Directions are ignored, so a hidden edge is left out if it or its reverse is shown. So is one whose
    node has no shown link or no vector. At most 10,000 links of each graph are used.
    """
    check_vectors(vectors)
    graph, random = as_graph(shown), np.random.default_rng(seed)
    places, size = {node: place for place, node in enumerate(graph.nodes)}, len(graph.nodes)
    features = _vectors_of(graph.nodes, vectors, vectors.key_to_index)
    fitted, tested = _links(graph, places), _links(as_graph(hidden), places)
    degrees = np.bincount(_ends(fitted, size).ravel(), minlength=size)
    # The unlinked pairs are of nodes with shown links, so any other node would give a hidden link away.
    tested = tested[degrees[_ends(tested, size)].all(axis=0)]
    if not len(tested):
        raise InputError(f"no hidden edge joins two nodes of the shown ones, such as {graph.nodes[0]!r:.60}")
    if not len(tested := np.setdiff1d(tested, fitted)):
        raise InputError("every hidden edge is among the shown ones, so there is nothing to predict")

    # A pair that the regression is fitted to must not be asked about.
    real = np.concatenate([fitted, tested])
    fitted, tested = (random.permutation(links)[:_MOST_EDGES] for links in (fitted, tested))
    unlinked = _unlinked(np.flatnonzero(degrees), real, size, len(fitted) + len(tested), random)
    for_testing = max(len(unlinked) * len(tested) // (len(fitted) + len(tested)), 1)
    asked, expected = _examples(tested, unlinked[:for_testing], size)
    pairs, truth = _examples(fitted, unlinked[for_testing:], size)
    known, usable = (has_vector(features)[ends].all(axis=0) for ends in (asked, pairs))
    if not (expected[known].any() and truth[usable].any()):
        raise InputError(
            f"no edge joins two nodes that have vectors: the first node is {graph.nodes[0]!r:.60}"
        )

    scores = {}
    for name, describe in {
        "AUC": lambda ends: features[ends].prod(axis=0),
        "AUC, degree": lambda ends: np.sort(np.log1p(degrees[ends]), axis=0).T,
    }.items():
        found = _log_odds(describe(pairs[:, usable]), truth[usable], describe(asked))
        scores[name] = summarise("auc", Answers(found, expected, known, asked))
    return Report(scores)


def _codes(first: np.ndarray, second: np.ndarray, size: int) -> np.ndarray:
    """One number for each pair of nodes, whatever their order."""
    return np.minimum(first, second).astype(np.int64) * size + np.maximum(first, second)


def _ends(codes: np.ndarray, size: int) -> np.ndarray:
    return np.stack(np.divmod(codes, size))


def _links(graph: Graph, places: dict[Any, int]) -> np.ndarray:
    """The codes of the linked pairs of different nodes among `places`, each once."""
    nodes, sources, targets, _ = graph.edges()
    first, second = np.array([places.get(node, -1) for node in nodes])[np.stack([sources, targets])]
    return np.unique(_codes(first, second, len(places))[(first >= 0) & (second >= 0) & (first != second)])


def _unlinked(
    nodes: np.ndarray, links: np.ndarray, size: int, count: int, random: np.random.Generator
) -> np.ndarray:
    """The codes of up to `count` different pairs of `nodes` that are not `links`, in a random order."""
    first, second = random.choice(nodes, (2, 20 * count + 100))
    codes = np.setdiff1d(_codes(first, second, size)[first != second], links)
    if len(codes) < 2:
        raise InputError("nearly every pair of nodes has an edge, so there is nothing to predict")
    return random.permutation(codes)[:count]


def _examples(linked: np.ndarray, unlinked: np.ndarray, size: int) -> tuple[np.ndarray, np.ndarray]:
    codes = np.concatenate([linked, unlinked])
    return _ends(codes, size), np.arange(len(codes)) < len(linked)
