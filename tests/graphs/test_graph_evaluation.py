import networkx as nx
import numpy as np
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
    assert scores["AUC, degree"].low < 0.5
    assert evaluation.compare(scores["AUC"], scores["AUC, degree"]).significant
    with pytest.raises(ValueError, match="among the shown"):
        evaluation.link_prediction(split[0], split[1], split[1])


def test_nodes_are_classified_from_a_dict_or_a_file(split, tmp_path):
    vectors = split[0]
    labels = {node: [node[0], "early" if node[0] < "c" else "late"] for node in [*vectors.index_to_key, "x9"]}
    scores = evaluation.node_classification(vectors, labels).scores
    assert scores["Micro-F1"].value > 0.99
    assert (scores["Macro-F1"].covered, scores["Macro-F1"].total) == (120, 121)
    rows = "".join(f"{node},{label}\r\n" for node, own in labels.items() for label in own)
    (tmp_path / "labels.csv").write_bytes(f"\ufeffNode,Label\r\n{rows}".encode())
    assert evaluation.node_classification(vectors, tmp_path / "labels.csv").scores == scores
    noise = KeyedVectors(32)
    noise.add_vectors(vectors.index_to_key, np.random.default_rng(0).normal(size=(120, 32)))
    assert evaluation.node_classification(noise, {n: n[0] for n in labels}).scores["Micro-F1"].high < 0.45


@pytest.mark.parametrize("measure", ["auc", "micro-f1", "macro-f1"])
def test_the_measures_are_scikit_learns_and_their_variances_are_true(measure):
    random, values, variances = np.random.default_rng(0), [], []
    for _ in range(400):
        truth = random.random(300 if measure == "auc" else (300, 3)) < 0.3
        found = truth + random.normal(size=truth.shape)
        found = found if measure == "auc" else found > 0.5
        value, influence = _statistics.MEASURES[measure](found, truth)
        values.append(value), variances.append(influence @ influence)
    theirs = roc_auc_score(truth, found) if measure == "auc" else f1_score(truth, found, average=measure[:5])
    assert value == pytest.approx(theirs)
    assert np.mean(variances) == pytest.approx(np.var(values), rel=0.2)


@pytest.mark.parametrize(
    "content", ["ann,red\n", "label,node\nred,ann\n", "node,label,remarks\nann,red,new\n"]
)
def test_labels_are_found_by_their_header(tmp_path, content):
    (tmp_path / "labels.csv").write_text(content)
    assert read_node_labels(tmp_path / "labels.csv") == [("ann", "red")]
