"""Node classification and link prediction, as in the papers on DeepWalk and node2vec."""

import os
import re
import warnings
from collections.abc import Hashable, Iterable, Mapping
from typing import Any

import numpy as np
from gensim.models import KeyedVectors
from scipy import sparse
from scipy.sparse.csgraph import minimum_spanning_tree

from gensim_pmivec._core.settings import check_number
from gensim_pmivec._graphs.graph import Edges, Graph
from gensim_pmivec._graphs.sources import as_graph
from gensim_pmivec._graphs.tables import Table
from gensim_pmivec._paths import FilePath, located
from gensim_pmivec._text.raw_files import Decoding
from gensim_pmivec.evaluation._checks import check_count, check_vectors
from gensim_pmivec.evaluation._report import Report
from gensim_pmivec.evaluation._scores import Answers, numbered, summarise

_MOST_EDGES = 10_000  # for fitting, and for testing
_LABEL_COLUMN = re.compile(r"(label|class|group|category|community|target)s?([ _]?id)?", re.IGNORECASE)


def read_node_labels(path: FilePath, *, encoding: str = "utf-8") -> list[tuple[str, str]]:
    """Read rows of a node and its label. A node with several labels has a row for each."""
    table = Table(located(path), Decoding(encoding), lambda cells: any(map(_LABEL_COLUMN.fullmatch, cells)))
    header = table.header or []
    labels = [place for place, name in enumerate(header) if _LABEL_COLUMN.fullmatch(name)]
    nodes = [place for place, name in enumerate(header) if name and place not in labels]
    is_named = len(labels) == 1 and bool(nodes)
    if table.sample and not is_named and table.width != 2:
        raise table.sample[0].error("each row must be a node and one label")
    blocks = table.blocks([nodes[0], labels[0]] if is_named else [0, 1])
    return [pair for block in blocks for pair in zip(*block.columns, strict=True)]


def node_classification(
    vectors: KeyedVectors,
    labels: FilePath | Mapping[Any, Any] | Iterable[tuple[Any, Hashable]],
    *,
    folds: int = 2,
    seed: int = 0,
) -> Report:
    """Find "Micro-F1" and "Macro-F1" of one-against-the-rest logistic regression on the nodes' vectors.

    Each node is classified once, by models of the other folds, and gets as many labels as it truly has.
    Nodes without a vector are left out.

    Parameters
    ----------
    labels : path, dict or iterable of (node, label)
        A dict has a label, or a list or set of them, for each node. A path goes to `read_node_labels`.
    """
    check_vectors(vectors)
    check_count("folds", folds, 2)
    pairs, rows = _label_pairs(labels), vectors.key_to_index
    if isinstance(labels, str | os.PathLike):  # a file can only spell the names
        rows = {str(key): row for key, row in rows.items()}
    if len({label for _, label in pairs}) < 2:
        raise ValueError("classification needs two labels or more")
    nodes, classes = (numbered(column) for column in zip(*pairs, strict=True))
    expected = np.zeros((nodes.max() + 1, classes.max() + 1), bool)
    expected[nodes, classes] = True
    places = np.array([rows.get(node, -1) for node in dict.fromkeys(node for node, _ in pairs)])
    if (known := places >= 0).sum() < 2 * folds:
        raise ValueError(f"only {known.sum()} labelled nodes have a vector: the first is {pairs[0][0]!r:.60}")
    fold = np.random.default_rng(seed).permutation(len(places)) % folds
    features, odds = vectors.vectors[places], np.zeros(expected.shape)
    for held_out in (fold == number for number in range(folds)):
        fitted = known & ~held_out
        for column, truth in enumerate(expected[fitted].T):
            odds[held_out, column] = _log_odds(features[fitted], truth, features[held_out])
    found = (-odds).argsort(axis=1).argsort(axis=1) < expected.sum(axis=1, keepdims=True)
    answers = Answers(found, expected, known, np.tile(np.arange(len(places)), (2, 1)))
    return Report({name: summarise(name.lower(), answers) for name in ("Micro-F1", "Macro-F1")})


def _label_pairs(labels: Any) -> list[tuple[Any, Any]]:
    if isinstance(labels, str | os.PathLike):
        return read_node_labels(labels)
    pairs = list(labels.items() if hasattr(labels, "items") else labels)
    if any(isinstance(pair, str) or not hasattr(pair, "__len__") or len(pair) != 2 for pair in pairs):
        raise TypeError("labels must be a path, a dict of each node's labels, or pairs of a node and a label")
    several = list | set | frozenset | np.ndarray
    return [(node, each) for node, own in pairs for each in (own if isinstance(own, several) else [own])]


def _log_odds(features: np.ndarray, truth: np.ndarray, asked: np.ndarray) -> np.ndarray:
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.linear_model import LogisticRegression

    if truth.all() or not truth.any() or not len(asked):
        return np.full(len(asked), np.inf if truth.any() else -np.inf)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)  # callers have no option to raise the limit
        return LogisticRegression(max_iter=1000).fit(features, truth).decision_function(asked)


def hide_edges(edges: Any, share: float = 0.1, *, seed: int = 0, **options: Any) -> tuple[Graph, Graph]:
    """Return a graph to train on, and a `share` of its edges that it lacks. No component is cut apart.

    `edges` and `options`, such as `directed`, are as for `RandomWalks`. It takes either result, and each
    iterates as its edges.
    """
    check_number("share", share, 1e-9, 0.9)
    graph, random = as_graph(edges, **options), np.random.default_rng(seed)
    nodes, sources, targets, weights = graph.edges()
    order = random.permutation(len(sources))
    # The tree's weights say which edges it is made of.
    ranked = sparse.csr_array(
        (np.arange(1.0, len(order) + 1), (sources[order], targets[order])), graph.matrix.shape
    )
    spare = np.delete(order, minimum_spanning_tree(ranked).data.astype(np.intp) - 1)
    spare = spare[sources[spare] != targets[spare]]
    if not len(spare):
        raise ValueError("no edge can be hidden without cutting the graph apart")
    is_hidden = np.zeros(len(order), bool)
    is_hidden[random.permutation(spare)[: max(round(share * len(order)), 1)]] = True
    shown, hidden = (
        Edges(nodes, sources[part], targets[part], None if weights is None else weights[part])
        for part in (~is_hidden, is_hidden)
    )
    return Graph.of(shown, graph.directed), Graph.of(hidden, graph.directed)


def link_prediction(vectors: KeyedVectors, shown: Any, hidden: Any, *, seed: int = 0) -> Report:
    """Find the "AUC" of telling hidden edges from pairs with no edge, and the "AUC, degree" without vectors.

    Logistic regression is fitted to the `shown` edges, on the elementwise product of the two nodes' vectors,
    or on the logarithms of their degrees. Both graphs are as for `RandomWalks`, and `hide_edges` makes
    them. Directions are ignored, and at most 10,000 edges of each graph are used.
    """
    check_vectors(vectors)
    random, size = np.random.default_rng(seed), len(vectors)
    fitted, tested = (_row_pairs(as_graph(each), vectors.key_to_index) for each in (shown, hidden))
    if np.isin(_codes(tested, size), _codes(fitted, size)).all():
        raise ValueError("every hidden edge is among the shown ones, so there is nothing to predict")
    degrees, real = np.bincount(fitted.ravel(), minlength=size), _codes(np.vstack([fitted, tested]), size)

    def examples(edges: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        true = random.permutation(edges)[:_MOST_EDGES]
        false = random.choice(np.flatnonzero(degrees), (20 * len(true) + 100, 2))
        false = false[(false[:, 0] != false[:, 1]) & ~np.isin(_codes(false, size), real)][: len(true)]
        if not len(false):
            raise ValueError("nearly every pair of nodes has an edge, so there is nothing to predict")
        return np.vstack([true, false]).T, np.arange(len(true) + len(false)) < len(true)

    (pairs, truth), (asked, expected), scores = examples(fitted), examples(tested), {}
    for name, features in {
        "AUC": lambda ends: vectors.vectors[ends].prod(axis=0),
        "AUC, degree": lambda ends: np.sort(np.log1p(degrees[ends]), axis=0).T,
    }.items():
        found = _log_odds(features(pairs), truth, features(asked))
        scores[name] = summarise("auc", Answers(found, expected, np.ones(len(found), bool), asked))
    return Report(scores)


def _row_pairs(graph: Graph, rows: dict[Any, int]) -> np.ndarray:
    nodes, sources, targets, _ = graph.edges()
    pairs = np.array([rows.get(node, -1) for node in nodes])[np.stack([sources, targets], axis=1)]
    pairs = pairs[(pairs >= 0).all(axis=1) & (sources != targets)]
    if not len(pairs):
        raise ValueError(f"no edge joins two nodes that have vectors: the first node is {nodes[0]!r:.60}")
    return pairs


def _codes(pairs: np.ndarray, size: int) -> np.ndarray:
    return pairs.min(axis=1).astype(np.int64) * size + pairs.max(axis=1)
