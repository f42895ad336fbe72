"""RandomWalks: a graph as a corpus."""

import hashlib
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import islice, pairwise
from typing import Any

import numpy as np
from gensim.models.word2vec import MAX_WORDS_IN_BATCH

from gensim_pmivec._core.run import Fingerprint
from gensim_pmivec._core.settings import check_number, check_seed
from gensim_pmivec._corpus import _words
from gensim_pmivec._corpus.batches import LARGEST_BATCH, Batch, Batches
from gensim_pmivec._corpus.corpus import Counts, DrawnCorpus, OnBatch, WordIds
from gensim_pmivec._graphs import _walker
from gensim_pmivec._graphs.edge_tables import Columns
from gensim_pmivec._graphs.sources import as_graph, files_of

# A small graph's start nodes are shuffled for several rounds at once, so that its batches can be full.
STARTS_AT_A_TIME = 1 << 16
COUNTING_BATCH_WORDS = 1 << 17


class RandomWalks(DrawnCorpus):
    """Random walks on a graph, as in DeepWalk and node2vec. Each walk is a sentence of nodes.

    `PMIVec` has its workers make new walks for each epoch, and gives every node a vector, whatever
    `min_count`. Iterating gives one pass of walks as lists, and new walks each time.

    A walk stops at a dead end, so an isolated node's walks are that node alone. A self-loop is an edge like
    any other. The weights of a repeated edge add up; without weights, it counts once.

    Parameters
    ----------
    edges
        Rows of (source, target) or (source, target, weight), as a list, an array or a table of pandas, polars
        or Arrow; a SciPy sparse adjacency matrix; a NetworkX graph; or the path or URL of a file or a folder.
        The nodes keep their names: a text file's are strings, and a matrix's are the numbers of its rows.
    p, q : float
        node2vec's biases. A step back has its weight divided by `p`, and a step to a node that the
        previous one has no edge to by `q`.
    num_walks, walk_length : int
        The walks from each node in one pass, and the nodes in each walk.
    directed : bool, optional
        By default a NetworkX graph or a KONECT file says, a matrix is directed unless it is symmetric, and
        rows are not.
    weighted : bool, optional
        By default, weights are used if there are any. A table's third column needs True or False, unless
        its header or the file's format says what it holds.
    columns : sequence of str or int, optional
        The source, the target and perhaps the weight in a file or a DataFrame, by name or by place from 0.
    encoding : str
        That of a file.
    seed : int
        Fixes the walks of each pass. In training, the model's own seed joins it.

    Examples
    --------
    >>> walks = RandomWalks([("a", "b"), ("b", "c")], directed=True, num_walks=1)
    >>> sorted(walks)
    [['a', 'b', 'c'], ['b', 'c'], ['c']]
    """

    keeps_rare_words = True

    def __init__(
        self,
        edges: Any,
        p: float = 1,
        q: float = 1,
        *,
        num_walks: int = 10,
        walk_length: int = 80,
        directed: bool | None = None,
        weighted: bool | None = None,
        columns: Columns | None = None,
        encoding: str = "utf-8",
        seed: int | None = 1,
    ) -> None:
        check_number("p", p, 1e-30, 1e18)
        check_number("q", q, 1e-30, 1e18)
        check_number("num_walks", num_walks, 1, 10**9, whole=True)
        check_number("walk_length", walk_length, 2, MAX_WORDS_IN_BATCH, whole=True)
        check_seed("seed", seed)
        self._biases = float(p), float(q)
        self._num_walks = int(num_walks)
        self._length = int(walk_length)
        self._entropy = np.random.SeedSequence(seed).generate_state(2).tolist()
        self._passes_iterated = 0
        self.paths = files_of(edges)
        self._graph = as_graph(edges, directed, weighted, columns, encoding)
        self._walker = self._new_walker()

    @property
    def nodes(self) -> list[Any]:
        """The names of all the nodes."""
        return list(self._graph.nodes)

    def __len__(self) -> int:
        return self._num_walks * len(self._graph.nodes)

    def __repr__(self) -> str:
        return f"<{len(self):,} random walks on a graph of {len(self._graph.nodes):,} nodes>"

    def __iter__(self) -> Iterator[list[Any]]:
        self._passes_iterated += 1
        return self._as_lists(self._pass(self._passes_iterated - 1, MAX_WORDS_IN_BATCH))

    def count(self, batch_words: int, on_batch: OnBatch = None, workers: int = 1) -> Counts:
        counts = np.zeros(len(self._graph.nodes), np.int64)
        pending = self._pass(0, batch_words if on_batch else COUNTING_BATCH_WORDS)
        with ThreadPoolExecutor(workers) as pool:
            while jobs := [pool.submit(each) for each in islice(pending, 4 * workers)]:
                for batch in (job.result() for job in jobs):
                    if on_batch:
                        on_batch(batch)
                    np.add.at(counts, batch.ids, 1)
        by_node = dict(zip(self._graph.nodes, counts.tolist(), strict=True))
        return Counts(by_node, int(counts.sum()), len(self))

    def drawn_batches(self, rows: WordIds, batch_words: int, draw: int) -> Batches:
        return self._pass(draw, batch_words, self._rows_of_nodes(rows))

    def fingerprint(self, rows: WordIds) -> Fingerprint:
        """Hash the graph and the settings. Nodes count by row, as names may print otherwise elsewhere."""
        digest = hashlib.sha256(repr((self._biases, self._num_walks, self._length, self._entropy)).encode())
        matrix = self._graph.matrix
        digest.update(np.ascontiguousarray(self._rows_of_nodes(rows), "<i4").data)
        digest.update(np.ascontiguousarray(matrix.indptr, "<i8").data)
        digest.update(np.ascontiguousarray(matrix.indices, "<i4").data)
        weights = self._uneven_weights()
        if weights is not None:
            digest.update(np.ascontiguousarray(weights, "<f8").data)
        return {"unit": "edges", "size": len(self._graph), "sha256": digest.hexdigest()}

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_walker"}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._walker = self._new_walker()

    def _new_walker(self) -> _walker.Walker:
        matrix = self._graph.matrix
        return _walker.Walker(matrix.indptr, matrix.indices, self._uneven_weights(), *self._biases)

    def _uneven_weights(self) -> np.ndarray | None:
        weights = self._graph.weights
        return weights if weights is not None and np.ptp(weights) else None

    def _rows_of_nodes(self, rows: WordIds) -> np.ndarray:
        found = np.empty(len(self._graph.nodes), np.int32)
        _words.look_up(self._graph.nodes, rows, found, 0, False)
        return found

    def _pass(self, draw: int, batch_words: int, rows: np.ndarray | None = None) -> Batches:
        """Yield the batches of one pass. Each round starts a walk at every node, in a new random order."""
        random = np.random.default_rng([*self._entropy, draw])
        nodes = len(self._graph.nodes)
        number = int(random.integers(2**62))  # of the first walk; each walk's number seeds it
        size = max(min(batch_words, LARGEST_BATCH) // self._length, 1)
        rounds = max(STARTS_AT_A_TIME // nodes, 1)
        for done in range(0, self._num_walks, rounds):
            in_order = np.tile(np.arange(nodes, dtype=np.int32), (min(rounds, self._num_walks - done), 1))
            starts = random.permuted(in_order, axis=1).ravel()
            for first in range(0, len(starts), size):
                yield partial(self._batch, starts[first : first + size], number + done * nodes + first, rows)

    def _batch(self, starts: np.ndarray, first_number: int, rows: np.ndarray | None) -> Batch:
        nodes, ends = self._walker.walk(starts, self._length, first_number)
        return Batch(nodes if rows is None else rows.take(nodes), ends, len(ends))

    def _as_lists(self, batches: Batches) -> Iterator[list[Any]]:
        names = np.fromiter(self._graph.nodes, object)
        for batch in (pending() for pending in batches):
            in_order = names[batch.ids].tolist()
            yield from (in_order[start:end] for start, end in pairwise([0, *batch.ends.tolist()]))
