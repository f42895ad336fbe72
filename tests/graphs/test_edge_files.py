import networkx as nx
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from scipy import sparse
from scipy.io import mmwrite

from gensim_pmivec import RandomWalks
from gensim_pmivec.evaluation import read_node_labels


def edges_of(given, **options):
    return set(RandomWalks(given, **options)._graph)


@pytest.fixture
def saved(tmp_path):
    def save(text, name="edges"):
        (tmp_path / name).write_text(text)
        return tmp_path / name

    return save


@pytest.mark.parametrize(
    ("text", "edges"),
    [
        ("% bip unweighted\n% 2 2 1\n1 1 \n2 1 \n", {("left:1", "right:1"), ("right:1", "left:2")}),
        ("% asym posweighted\n1 2\t5\t1700000000\n2 1\t3\t1700000001\n", {("1", "2", 5), ("2", "1", 3)}),
        ("% sym unweighted\n1 2 1 1700000000\n", {("1", "2")}),
        ("protein1 protein2 combined_score\n9606.A 9606.B 490\n", {("9606.A", "9606.B", 490)}),
        ("%C3%85land\tFinland\nFinland\tOslo\n", {("%C3%85land", "Finland"), ("Finland", "Oslo")}),
        ("0 1\n2 3\n", {("0", "1"), ("2", "3")}),
        ("0,1\n1,2\n", {("0", "1"), ("1", "2")}),
        ("1 2\n2\t3\n3\t4\n", {("1", "2"), ("2", "3"), ("3", "4")}),
        ("from,to\n007,10.0\n10,8\n", {("007", "10"), ("10", "8")}),
    ],
)
def test_a_format_or_a_header_says_what_the_columns_mean(saved, text, edges):
    assert edges_of(saved(text)) == edges


def test_an_unnamed_third_column_needs_the_users_word(saved):
    rows = [["5", "6", 1700000000], ["6", "7", 1700000001]]
    for given in saved("".join(f"{a} {b} {time}\n" for a, b, time in rows)), pd.DataFrame(rows):
        with pytest.raises(ValueError, match="weighted=True or weighted=False"):
            RandomWalks(given)
        assert edges_of(given, weighted=False) == edges_of(given, columns=[0, 1]) == {("5", "6"), ("6", "7")}
        assert edges_of(given, weighted=True) == edges_of(given, columns=[0, 1, 2]) == set(map(tuple, rows))


def test_a_multigraphs_keys_are_no_weights():
    graph = nx.MultiGraph([(0, 1), (1, 2), (1, 2)])
    for view in graph, graph.edges, graph.edges(), graph.edges(keys=True), graph.edges(keys=True, data=True):
        assert edges_of(view) == {(0, 1), (1, 2)}


@pytest.mark.parametrize("kind", [pd.DataFrame, pl.DataFrame, pa.table, "parquet"])
def test_typed_tables_are_read_by_name(kind, tmp_path):
    def table(columns):
        pd.DataFrame(columns).to_parquet(tmp_path / "table.parquet")
        return tmp_path / "table.parquet" if kind == "parquet" else kind(columns)

    edges = table({"id": [7, 8], "target": [2, 3], "source": [1, 2]})
    assert edges_of(edges, directed=True) == {(1, 2), (2, 3)}
    assert {type(node) for node in RandomWalks(edges).nodes} == {int}
    with pytest.raises(ValueError, match=r"missing|no name"):
        RandomWalks(table({"source": [1, None], "target": [2, 3]}))
    assert read_node_labels(table({"label": ["red"], "node": [1]})) == [(1, "red")]
    assert read_node_labels(table({"x": [0], "y": ["red"], "z": [1]}), columns=["z", 1]) == [(1, "red")]


@pytest.mark.parametrize(
    ("rows", "edges"),
    [
        ([[0, 2], [2, 0]], {("1", "2", 2)}),
        ([[0, 2], [3, 0]], {("1", "2", 2), ("2", "1", 3)}),
        ([[0, 2]], {("left:1", "right:2", 2)}),
    ],
)
def test_matrix_market(tmp_path, rows, edges):
    mmwrite(tmp_path / "graph.mtx", sparse.coo_array(rows))
    assert edges_of(tmp_path / "graph.mtx") == edges


@pytest.mark.parametrize("delimiter", [" ", ",", "\t"])
def test_what_networkx_writes(tmp_path, delimiter):
    graph = nx.DiGraph([("a", "b", {"colour": "red", "weight": 2.5}), ("a", "c", {}), ("c", "b", {"n": 3})])
    graph.add_node("alone")
    nx.write_edgelist(graph, tmp_path / "edges", delimiter=delimiter)
    assert edges_of(tmp_path / "edges", directed=True) == {("a", "b", 2.5), ("a", "c", 1), ("c", "b", 1)}
    nx.write_adjlist(graph, tmp_path / "graph.adjlist")
    assert edges_of(tmp_path / "graph.adjlist", directed=True) == set(graph.edges)
    assert set(RandomWalks(tmp_path / "graph.adjlist").nodes) == set(graph)
