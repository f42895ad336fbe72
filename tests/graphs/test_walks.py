import pickle
import time
from collections import Counter
from itertools import pairwise

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from checks import assert_same, assert_sound, purity
from gensim.models import Word2Vec
from gensim.models.callbacks import CallbackAny2Vec
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse, stats

from gensim_pmivec import PMIVec, RandomWalks
from gensim_pmivec._gensim.state import sync
from gensim_pmivec.callbacks import Checkpoint


def steps_of(walks):
    return {step for walk in walks for step in pairwise(walk)}


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("spread", [0, 1.5, 30])
@pytest.mark.parametrize(
    ("p", "q"), [(1, 1), (0.25, 0.25), (4, 0.5), (0.1, 3), (1, 1000), (1000, 1000), (1, 0.001), (1e12, 1e-9)]
)
def test_the_transitions_have_node2vecs_frequencies(p, q, spread, directed):
    random = np.random.default_rng(0)
    weights = (random.random((9, 9)) < 0.45) * np.exp(random.uniform(-spread, spread, (9, 9)))
    weights[0, 1:] = weights[1:, 0] = 1  # a hub
    weights = weights if directed else np.triu(weights) + np.triu(weights, 1).T
    found = np.zeros((9, 9, 9))
    walks = np.array(list(RandomWalks(sparse.csr_array(weights), p, q, num_walks=400, walk_length=30)))
    np.add.at(found, (walks[:, :-2], walks[:, 1:-1], walks[:, 2:]), 1)
    bias = np.where(np.eye(9), 1 / p, np.where(weights > 0, 1, 1 / q))
    exact = bias[:, None, :] * weights
    exact /= exact.sum(axis=2, keepdims=True)
    assert not found[exact == 0].any()
    trials = found.sum(axis=2, keepdims=True)
    tails = np.minimum(stats.binom.cdf(found, trials, exact), stats.binom.sf(found - 1, trials, exact))
    assert tails.min() > 1e-6


def hubs(shape, leaves):
    """Nodes 0 and 1 have an edge of weight 1e9."""
    edges = [(0, 1, 1e9), *((0, leaf, 1) for leaf in range(3, leaves))]
    return (
        edges
        + {
            "one hub": [],
            "heavy triangle": [(0, 2, 1e9), (1, 2, 1e9)],
            "two hubs": [(1, leaves + leaf, 1) for leaf in range(leaves)],
        }[shape]
    )


@pytest.mark.parametrize("shape", ["one hub", "heavy triangle", "two hubs"])
@pytest.mark.parametrize(("p", "q"), [(4, 0.25), (1e6, 1), (1e9, 1e-6), (1e-6, 1e6)])
def test_a_step_takes_no_longer_on_a_larger_hub(shape, p, q):
    def seconds_a_step(leaves):
        walks, times = RandomWalks(hubs(shape, leaves), p, q, num_walks=4000 // leaves, walk_length=12), []
        for _ in range(5):
            start = time.thread_time()
            steps = sum(map(len, walks))
            times.append((time.thread_time() - start) / steps)
        return min(times)

    assert seconds_a_step(4000) <= 5 * seconds_a_step(100)  # a scan of the hub would take 40 times as long


EDGES = [(0, 1), (1, 2), (2, 0), (2, 3)]


@pytest.mark.parametrize(
    "form",
    [
        list,
        iter,
        np.array,
        nx.Graph,
        lambda edges: nx.to_scipy_sparse_array(nx.Graph(edges)),
        lambda edges: pd.DataFrame(edges, columns=["source", "target"]),
        lambda edges: np.array([(*edge, 2.5) for edge in edges]),
        lambda edges: [*edges, *edges, (1, 0)],
    ],
)
def test_every_form_of_a_graph_gives_the_same_walks(form):
    walks = list(RandomWalks(form(EDGES)))
    assert walks == list(RandomWalks(EDGES))
    assert {type(node) for walk in walks for node in walk} == {int}


@pytest.mark.parametrize(
    "text",
    [
        "a b\nb c\nc a\n",
        "\ufeffa\tb\r\n\r\nb\tc\r\nc\ta",
        "# Nodes: 3\n% more\na  b\nb  c\nc  a\n",
        "Source,Target\na,b\nb,c\nc,a\n",
        'My graph\nid;to;from\n1;"b";"a"\n2;c;b\n3;a;c\n',
        "a b {}\nb c {}\nc a {}\n",
        "from,to,weight\na,b,2\nb,c,2.0\nc,a,2\n",
        "0,1\na,b\nb,c\nc,a\n",
        ",0,1\n0,a,b\n1,b,c\n2,c,a\n",
        "tail,head\na,b\nb,c\nc,a\n",
        "head,relation,tail\na,x,b\nb,x,c\nc,x,a\n",
        "# FromNodeId\tToNodeId\na\tb\nb\tc\nc\ta\n",
        "a b # first\nb c\nc a\n",
    ],
)
def test_edge_lists_as_people_save_them(text, tmp_path):
    (tmp_path / "edges").write_bytes(text.encode())
    assert steps_of(RandomWalks(tmp_path / "edges", directed=True)) == {("a", "b"), ("b", "c"), ("c", "a")}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("from to weight\na b 1\nb c -2\n", "line 3.*from 'b' to 'c' is negative"),
        ("from to weight\na b 1\nb c nan\n", "line 3.*not a number"),
        ("a b\nb c\nc\nc d\n", "line 3"),
        ("\n", "no edges"),
        ("%%MatrixMarket matrix\n3 3 1\n1 2 1\n", "Matrix Market"),
        ("1 2 5 1700000000\n2 3 4 1700000001\n", "give the columns"),
        ("a b\nb\tc\nc\td\nd\te\n", "line 1.*a title or a row"),
        ("from,to,rating\na,b,1\n", "'rating'.*weighted=True"),
        ("a,b\nb,NA\n", "line 2.*missing"),
        ("node1,node2\nnode2,node3\n", "a header or an edge"),
        ("source,weight\na,1\nb,2\n", "weights are no nodes"),
        ("#my graph\na b\n", "comment"),
    ],
)
def test_a_bad_edge_list_is_refused_by_name(text, cause, tmp_path):
    (tmp_path / "edges").write_text(text)
    with pytest.raises(ValueError, match=cause):
        RandomWalks(tmp_path / "edges")


@pytest.mark.parametrize(("weight", "cause"), [(-1, "negative"), (np.nan, "NaN"), (np.inf, "too large")])
def test_a_bad_weight_names_its_edge(weight, cause):
    for graph in [(0, 1, 1), (1, 2, weight)], sparse.coo_array(([1, weight], ([0, 1], [1, 2])), (3, 3)):
        with pytest.raises(ValueError, match=f"from 1 to 2 is {cause}"):
            RandomWalks(graph)


def test_the_weights_of_a_repeated_edge_add_up():
    walks = RandomWalks([("a", "b", 1), ("b", "a", 2), ("a", "c", 1)], num_walks=200)
    counts = Counter(step for walk in walks for step in pairwise(walk))
    assert counts["a", "b"] / counts["a", "c"] == pytest.approx(3, rel=0.05)


@pytest.mark.filterwarnings("ignore:PMIVec learned")
@settings(max_examples=30)
@given(
    st.lists(st.tuples(st.integers(0, 12), st.integers(0, 12)), min_size=1),
    st.booleans(),
    st.sampled_from([0.2, 1, 9]),
)
def test_any_graph_is_walked_along_its_edges_and_every_node_gets_a_vector(edges, directed, q):
    graph = (nx.DiGraph if directed else nx.Graph)(edges)
    graph.add_node(("all", "alone"))
    corpus = RandomWalks(graph, q=q, num_walks=2, walk_length=6)
    walks = list(corpus)
    assert Counter(walk[0] for walk in walks) == dict.fromkeys(graph, 2)
    assert all(graph.has_edge(*step) for step in steps_of(walks))
    assert all(len(walk) == 6 or not graph[walk[-1]] for walk in walks)
    model = PMIVec(corpus, vector_size=4, min_count=1000, epochs=1, sample=0)
    assert set(model.wv.index_to_key) == set(graph)
    assert_sound(model)


def test_a_seed_repeats_the_walks_and_each_pass_is_new(communities):
    one, other = RandomWalks(communities), pickle.loads(pickle.dumps(RandomWalks(communities)))
    first, second = list(one), list(one)
    assert [first, second] == [list(other), list(other)]
    assert first != second
    assert first != list(RandomWalks(communities, seed=2))


def test_both_trainers_find_the_communities(communities):
    walks = RandomWalks(communities, num_walks=5, walk_length=30)
    assert purity(PMIVec(walks, vector_size=32).wv) > 0.98
    assert purity(Word2Vec(walks, vector_size=32, sg=1).wv) > 0.98


def test_each_epoch_has_its_own_walks_for_any_number_of_workers(communities):
    options = {"vector_size": 8, "epochs": 3, "deterministic": True}
    one, other = (PMIVec(RandomWalks(communities, 2, 0.5, num_walks=2), workers=n, **options) for n in (1, 3))
    assert_same(one, other)
    assert len({words for words, _ in sync(one).run.checksums}) == 3


class Interrupt(CallbackAny2Vec):
    def on_epoch_begin(self, model):
        if len(model.loss_history) == 2:
            raise KeyboardInterrupt


def test_a_checkpoint_resumes_on_the_same_graph_only(communities, tmp_path):
    options, path = {"vector_size": 8, "epochs": 4, "workers": 1}, tmp_path / "run"
    with pytest.raises(KeyboardInterrupt):
        PMIVec(RandomWalks(communities, num_walks=2), callbacks=[Interrupt(), Checkpoint(path)], **options)
    for changed in RandomWalks(communities[1:], num_walks=2), RandomWalks(communities, q=2, num_walks=2):
        with pytest.raises(ValueError, match="corpus has changed"):
            PMIVec.resume(path, changed)
    resumed = PMIVec.resume(path, RandomWalks(communities, num_walks=2))
    assert_same(resumed, PMIVec(RandomWalks(communities, num_walks=2), **options))


@pytest.mark.parametrize(
    "row", ["id,follower,followee\n1,{},{}", "weight,a,b\n2,{},{}", "Unnamed: 0,x,y\n0,{},{}"]
)
def test_a_leading_column_of_numbers_holds_no_nodes(tmp_path, row):
    (tmp_path / "edges.csv").write_text(row.format("ann", "bob") + "\n")
    assert RandomWalks(tmp_path / "edges.csv").nodes == ["ann", "bob"]
