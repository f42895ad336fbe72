"""Node classification and link prediction, as in the papers on DeepWalk and node2vec."""

import os
import warnings
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from gensim.models import KeyedVectors
from scipy import sparse
from scipy.sparse.csgraph import minimum_spanning_tree

from gensim_pmivec._core.settings import check_number
from gensim_pmivec._graphs.graph import Edges, Graph
from gensim_pmivec._graphs.sources import as_graph
from gensim_pmivec._io.paths import FilePath
from gensim_pmivec._io.tables import is_frame
from gensim_pmivec.errors import InputError, InputTypeError
from gensim_pmivec.evaluation._inputs import check_count, check_vectors, factorize, has_vector, look_up
from gensim_pmivec.evaluation._readers import drop_unlabelled, read_node_labels
from gensim_pmivec.evaluation._scores import Answers, Report, summarise

_MOST_LINKS = 10_000  # for training, and for testing


def node_classification(
    vectors: KeyedVectors,
    labels: FilePath | Mapping[Any, Any] | Iterable[tuple[Any, Hashable]],
    *,
    folds: int = 2,
    seed: int = 0,
) -> Report:
    """Find the cross-validated "Micro-F1" and "Macro-F1" of one-vs-rest logistic regression on node vectors.

    `labels` is a path or a data frame for :func:`read_node_labels`, pairs of a node and a label, or a dict
    with a label, or a list of them, for each node. A node gets as many labels as it truly has. Nodes
    without a vector are left out, and so are missing labels, such as None and NaN.
    """
    check_vectors(vectors)
    check_count("folds", folds, 2)
    nodes, classes = zip(*drop_unlabelled(_label_pairs(labels)), strict=True)
    index = vectors.key_to_index
    if isinstance(labels, str | os.PathLike):  # a file's nodes match any key with the same spelling
        index = {str(key): row for key, row in index.items()}
        nodes = tuple(map(str, nodes))
    expected = sparse.coo_array((np.ones(len(nodes), bool), (factorize(nodes), factorize(classes)))).toarray()
    features = look_up(vectors, dict.fromkeys(nodes), index)
    known = has_vector(features)
    if known.sum() < 2 * folds:
        raise InputError(f"only {known.sum()} labelled nodes have a vector: the first is {nodes[0]!r:.60}")
    if (expected[known] == expected[known][0]).all():
        raise InputError("classification needs two labels or more, but all nodes with a vector have the same")
    fold_of = np.random.default_rng(seed).permutation(len(known)) % folds
    logits = np.zeros(expected.shape)
    for fold in range(folds):
        test = fold_of == fold
        train = known & ~test
        for column, truth in enumerate(expected[train].T):
            logits[test, column] = _logits(features[train], truth, features[test])
    predicted = (-logits).argsort(axis=1).argsort(axis=1) < expected.sum(axis=1, keepdims=True)
    answers = replace(Answers.independent(predicted, expected), known=known)
    return Report({name: summarise(name.lower(), answers) for name in ("Micro-F1", "Macro-F1")})


def _label_pairs(labels: Any) -> list[tuple[Any, Any]]:
    if isinstance(labels, str | os.PathLike) or is_frame(labels):
        labels = read_node_labels(labels)
    pairs = list(labels.items() if hasattr(labels, "items") else labels)
    if any(isinstance(pair, str) or not hasattr(pair, "__len__") or len(pair) != 2 for pair in pairs):
        raise InputTypeError("labels must be a path, a dict of each node's labels, or (node, label) pairs")
    collection = list | tuple | set | frozenset | np.ndarray
    pairs = [(node, own if isinstance(own, collection) else [own]) for node, own in pairs]
    if pairs and all(len(own) > 2 and set(own) <= {0, 1} for _, own in pairs):
        raise InputError("give each node's labels, not a row of 0 and 1: numpy.flatnonzero(row) finds them")
    return [(node, label) for node, own in pairs for label in own]


def _logits(train: np.ndarray, truth: np.ndarray, test: np.ndarray) -> np.ndarray:
    """Fit a logistic regression to the features `train`, and return its logits for `test`."""
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.linear_model import LogisticRegression

    if truth.all() or not truth.any() or not len(test):
        return np.full(len(test), np.inf if truth.any() else -np.inf)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)  # callers have no option to raise the limit
        return LogisticRegression(max_iter=1000).fit(train, truth).decision_function(test)


def hide_edges(edges: Any, share: float = 0.1, *, seed: int = 0, **options: Any) -> tuple[Graph, Graph]:
    """Split a graph into one to train on and a held-out `share` of its links, keeping components connected.

    A link is a pair of nodes with an edge in either direction, so an edge is hidden with its reverse.
    `edges` and `options`, such as `directed`, are as for `RandomWalks`. It takes either result, and each
    iterates as its edges.
    """
    check_number("share", share, 1e-9, 0.9)
    graph = as_graph(edges, **options)
    random = np.random.default_rng(seed)
    nodes, sources, targets, weights = graph.edges()
    keys = _pair_keys(sources, targets, len(nodes))
    links = random.permutation(np.unique(keys[sources != targets]))
    # A random spanning forest stays. Each link's weight is its number, so the forest says which it has.
    ends = _endpoints(links, len(nodes)).astype(sources.dtype)
    numbered = sparse.csr_array((np.arange(1.0, len(links) + 1), tuple(ends)), graph.matrix.shape)
    removable = np.delete(links, minimum_spanning_tree(numbered).data.astype(np.intp) - 1)
    if not len(removable):
        raise InputError("no edge can be hidden without cutting the graph apart")
    is_hidden = np.isin(keys, random.permutation(removable)[: max(round(share * len(links)), 1)])
    shown, hidden = (
        Edges(nodes, sources[part], targets[part], None if weights is None else weights[part])
        for part in (~is_hidden, is_hidden)
    )
    return Graph.of(shown, graph.directed), Graph.of(hidden, graph.directed)


def link_prediction(vectors: KeyedVectors, shown: Any, hidden: Any, *, seed: int = 0) -> Report:
    """Find the "AUC" of telling hidden links from unlinked pairs, and the baseline's "AUC, degree".

    Logistic regression is fitted to the `shown` links, on the Hadamard product of the two nodes' vectors, or
    on their log(1 + degree). Both graphs are as for `RandomWalks`, and :func:`hide_edges` makes them.
    Directions are ignored, so a hidden edge is left out if it or its reverse is shown. So is one whose node
    has no shown link or no vector. At most 10,000 links of each graph are used.
    """
    check_vectors(vectors)
    graph = as_graph(shown)
    index = {node: row for row, node in enumerate(graph.nodes)}
    features = look_up(vectors, graph.nodes, vectors.key_to_index)
    shown_links, hidden_links = _links(graph, index), _links(as_graph(hidden), index)
    degrees = np.bincount(_endpoints(shown_links, len(index)).ravel(), minlength=len(index))
    # Negatives are drawn among nodes with shown links, so any other node would give a hidden link away.
    hidden_links = hidden_links[degrees[_endpoints(hidden_links, len(index))].all(axis=0)]
    if not len(hidden_links):
        raise InputError(f"no hidden edge joins two nodes of the shown ones, such as {graph.nodes[0]!r:.60}")
    hidden_links = np.setdiff1d(hidden_links, shown_links)
    if not len(hidden_links):
        raise InputError("every hidden edge is among the shown ones, so there is nothing to predict")
    (train, truth), (test, expected) = _sample_examples(shown_links, hidden_links, degrees, seed)
    usable, known = (has_vector(features)[pairs].all(axis=0) for pairs in (train, test))
    if not (expected[known].any() and truth[usable].any()):
        raise InputError(f"no edge joins two nodes with vectors: the first node is {graph.nodes[0]!r:.60}")
    scores = {}
    for name, pair_features in (
        ("AUC", lambda pairs: features[pairs].prod(axis=0)),
        ("AUC, degree", lambda pairs: np.sort(np.log1p(degrees[pairs]), axis=0).T),
    ):
        logits = _logits(pair_features(train[:, usable]), truth[usable], pair_features(test))
        scores[name] = summarise("auc", Answers(logits, expected, known, test))
    return Report(scores)


def _sample_examples(
    shown: np.ndarray, hidden: np.ndarray, degrees: np.ndarray, seed: int
) -> list[tuple[np.ndarray, np.ndarray]]:
    """Return node pairs and whether each is linked, for training and for testing. No pair is in both."""
    random = np.random.default_rng(seed)
    train, test = (random.permutation(links)[:_MOST_LINKS] for links in (shown, hidden))
    count = len(train) + len(test)
    first, second = random.choice(np.flatnonzero(degrees), (2, 20 * count + 100))
    negatives = np.setdiff1d(_pair_keys(first, second, len(degrees))[first != second], np.r_[shown, hidden])
    if len(negatives) < 2:
        raise InputError("nearly every pair of nodes has an edge, so there is nothing to predict")
    negatives = random.permutation(negatives)[:count]
    split = max(len(negatives) * len(test) // count, 1)
    return [
        (_endpoints(np.r_[links, others], len(degrees)), np.arange(len(links) + len(others)) < len(links))
        for links, others in ((train, negatives[split:]), (test, negatives[:split]))
    ]


def _pair_keys(first: np.ndarray, second: np.ndarray, size: int) -> np.ndarray:
    """Encode each unordered pair of nodes i <= j as i * size + j."""
    return np.minimum(first, second).astype(np.int64) * size + np.maximum(first, second)


def _endpoints(keys: np.ndarray, size: int) -> np.ndarray:
    return np.stack(np.divmod(keys, size))


def _links(graph: Graph, index: dict[Any, int]) -> np.ndarray:
    """Return the keys of the linked pairs of different nodes in `index`, each once."""
    nodes, sources, targets, _ = graph.edges()
    first, second = np.array([index.get(node, -1) for node in nodes])[np.stack([sources, targets])]
    return np.unique(_pair_keys(first, second, len(index))[(first >= 0) & (second >= 0) & (first != second)])
