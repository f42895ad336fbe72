from itertools import compress

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from gensim.models import KeyedVectors
from sklearn.metrics import f1_score, roc_auc_score

from gensim_pmivec import PMIVec, RandomWalks, evaluation
from gensim_pmivec.evaluation import _statistics, read_node_labels


@pytest.fixture(scope="module")
def split(communities):
    shown, hidden = evaluation.hide_edges(communities)
    return PMIVec(RandomWalks(shown), vector_size=32, epochs=1, workers=1).wv, shown, hidden


def test_hidden_edges_are_a_share_of_all_and_cut_nothing_off():
    graph = nx.barabasi_albert_graph(200, 2, seed=0)
    shown, hidden = (nx.Graph(list(part)) for part in evaluation.hide_edges(graph, 0.3))
    assert nx.utils.edges_equal(nx.compose(shown, hidden).edges, graph.edges)
    assert len(hidden.edges) == len(graph.edges) - len(shown.edges) == round(0.3 * len(graph.edges))
    assert len(shown) == 200
    assert nx.is_connected(shown)
    with pytest.raises(ValueError, match="cutting the graph apart"):
        evaluation.hide_edges(nx.path_graph(5))


def test_vectors_predict_links_where_degree_cannot(split):
    scores = evaluation.link_prediction(*split).scores
    assert scores["AUC"].low > 0.65
    assert scores["AUC, degree"].low < 0.5 < scores["AUC, degree"].high
    assert evaluation.compare(scores["AUC"], scores["AUC, degree"]).significant
    with pytest.raises(ValueError, match="among the shown"):
        evaluation.link_prediction(split[0], split[1], split[1])


def followers(nodes, links, back):
    """A random directed graph, in which this share of the edges have a reverse."""
    edges = list(nx.gnm_random_graph(nodes, links, seed=0).edges)
    is_mutual = np.random.default_rng(0).random(links) < back
    return nx.DiGraph(edges + [edge[::-1] for edge in compress(edges, is_mutual)])


def scores_of(shown, hidden):
    walks = RandomWalks(shown, num_walks=5, walk_length=30)
    vectors = PMIVec(walks, vector_size=32, epochs=1, workers=1).wv
    return evaluation.link_prediction(vectors, shown, hidden).scores


@pytest.mark.filterwarnings("ignore:PMIVec learned")
def test_a_reverse_edge_does_not_give_a_hidden_one_away():
    graph = followers(600, 6000, 0.9)
    shown, hidden = evaluation.hide_edges(graph)
    assert {*shown, *hidden} == set(graph.edges)
    assert not set(shown) & {edge[::-1] for edge in hidden}
    assert all(abs(score.value - 0.5) < 0.05 for score in scores_of(shown, hidden).values())
    edges = np.random.default_rng(0).permutation(graph.edges).tolist()  # a split of the user's own
    assert abs(scores_of(nx.DiGraph(edges[3000:]), edges[:3000])["AUC"].value - 0.5) < 0.06


def noise_for(nodes, size):
    vectors = KeyedVectors(size)
    vectors.add_vectors(list(nodes), np.random.default_rng(0).normal(size=(len(nodes), size)))
    return vectors


def test_no_pair_is_both_fitted_and_asked_about():
    graph = nx.relabel_nodes(nx.gnp_random_graph(40, 0.5, seed=0), str)
    splits = (evaluation.hide_edges(graph, seed=seed) for seed in range(10))
    scores = [evaluation.link_prediction(noise_for(graph, 1000), *split).scores["AUC"] for split in splits]
    assert abs(evaluation.average(scores).value - 0.5) < 0.07


def test_link_scores_tell_their_coverage_and_can_be_compared(split):
    vectors, shown, hidden = split
    fewer = noise_for(vectors.index_to_key[::-1][:100], 8)
    ours, noise = (evaluation.link_prediction(each, shown, hidden).scores["AUC"] for each in (vectors, fewer))
    assert noise.covered < noise.total == ours.covered == 2 * len(hidden)
    assert evaluation.compare(ours, noise).difference.low > 0


@pytest.mark.parametrize(
    "missing", [np.nan, None, pd.NA, pd.NaT, np.float32("nan"), "", "nan", [np.nan], (np.nan,), ()]
)
def test_a_missing_label_is_no_class(split, missing):
    vectors = split[0]
    labels = {node: node[0] for node in vectors.index_to_key[::2]}
    gaps = dict.fromkeys(vectors.index_to_key[1::2], missing)
    expected = evaluation.node_classification(vectors, labels).scores
    assert evaluation.node_classification(vectors, pd.Series(labels | gaps)).scores == expected
    with pytest.raises(ValueError, match="every label is missing"):
        evaluation.node_classification(vectors, gaps)


def test_labels_that_would_give_a_false_score_are_refused(split, tmp_path):
    vectors = split[0]
    rows = {node: [int(node[0] == group) for group in "abc"] for node in vectors.index_to_key}
    with pytest.raises(ValueError, match="not a row of 0 and 1"):
        evaluation.node_classification(vectors, rows)
    with pytest.raises(ValueError, match="all nodes with a vector have the same"):
        evaluation.node_classification(vectors, dict.fromkeys(rows, "red") | {"stranger": "blue"})
    (tmp_path / "labels.csv").write_text("node,label\nann,red\nbob,NA\n")
    with pytest.raises(ValueError, match="'NA' of 'bob' may be a class or a missing value"):
        read_node_labels(tmp_path / "labels.csv")


def test_nodes_are_classified_from_a_dict_or_a_file(split, tmp_path):
    vectors = split[0]
    labels = {node: [node[0], "early" if node[0] < "c" else "late"] for node in [*vectors.index_to_key, "x9"]}
    scores = evaluation.node_classification(vectors, labels).scores
    assert scores["Micro-F1"].value > 0.99
    assert (scores["Macro-F1"].covered, scores["Macro-F1"].total) == (120, 121)
    rows = "".join(f"{node},{label}\r\n" for node, own in labels.items() for label in own)
    (tmp_path / "labels.csv").write_bytes(f"\ufeffNode,Label\r\n{rows}".encode())
    assert evaluation.node_classification(vectors, tmp_path / "labels.csv").scores == scores
    noise = noise_for(vectors.index_to_key, 32)
    chance = evaluation.node_classification(noise, {n: n[0] for n in labels}).scores["Micro-F1"]
    assert chance.low < 1 / 4 < chance.high < 0.4


@pytest.mark.parametrize("measure", ["auc", "micro-f1", "macro-f1"])
def test_the_measures_are_scikit_learns_and_their_variances_the_jackknifes(measure):
    random = np.random.default_rng(0)
    truth = random.random(300 if measure == "auc" else (300, 3)) < 0.3
    found = truth + random.normal(size=truth.shape)
    found = found if measure == "auc" else found > 0.5
    estimate = _statistics.MEASURES[measure]
    value, influence = estimate(found, truth)
    theirs = roc_auc_score(truth, found) if measure == "auc" else f1_score(truth, found, average=measure[:5])
    assert value == pytest.approx(theirs)
    without = [estimate(np.delete(found, n, axis=0), np.delete(truth, n, axis=0))[0] for n in range(300)]
    assert influence @ influence == pytest.approx(299 * np.var(without), rel=0.02)


@pytest.mark.parametrize(
    "content", ["ann,red\n", "label,node\nred,ann\n", "node,label,remarks\nann,red,new\n"]
)
def test_labels_are_found_by_their_header(tmp_path, content):
    (tmp_path / "labels.csv").write_text(content)
    assert read_node_labels(tmp_path / "labels.csv") == [("ann", "red")]
