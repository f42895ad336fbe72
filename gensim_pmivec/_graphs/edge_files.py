"""Graphs in files.

Adjacency lists and Matrix Market's format have a reader each. Any other file is a table with a row for each
edge, once the habits of KONECT and NetworkX have been rewritten as plain columns.
"""

import io
import re
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any

import numpy as np
from scipy import sparse

from gensim_pmivec._graphs.edge_tables import EdgeColumns
from gensim_pmivec._graphs.graph import Edges, as_weights, find_bad_weight, number_ends, weight_problem
from gensim_pmivec._io.paths import FilePath, suffixes
from gensim_pmivec._io.tables import MISSING, Table, as_id, read_delimited, read_table
from gensim_pmivec._io.text_files import Decoding, whole_lines
from gensim_pmivec._warning import warn
from gensim_pmivec.errors import InputError

# How the files start that are refused, and why.
_REFUSED = {
    r"<\?xml|<graphml|<gexf|\*[Vv]ertices|\*[Nn]etwork": "is XML or Pajek's format: read it with NetworkX",
    r"(Creator .*\s+)?graph\s*\[|(strict |di)*graph\b.*\{\n": "is GML or DOT: read it with NetworkX",
    r'\[?\s*\{\s*"|\[\s*\[': "is JSON: read it into a list or a DataFrame, or name JSON Lines .jsonl",
    r"(([^\s,;|]+ +){2}\d+,\d+\n){2}": "may have spaces or commas between its cells: write 0,5 as 0.5",
}
_KONECT = re.compile(r"\s*% *(?P<kind>sym|asym|bip)\b[ \t]*(?P<weights>\w*)")
# Whether the third column holds weights. In a "dynamic" graph, it says whether an edge comes or goes.
_KONECT_WEIGHTS = {"unweighted": False} | dict.fromkeys(
    ["positive", "posweighted", "multiposweighted", "weighted", "multiweighted", "signed", "multisigned"],
    True,
)
_SIDES = "left:", "right:"  # of a bipartite graph, whose sides both count from 1
# NetworkX's write_edgelist ends each line with the edge's attributes.
_ATTRIBUTES = re.compile(r"(?<=[ \t,;|])\{(?:'.*)?\}$", re.MULTILINE)
_WEIGHT_ATTRIBUTE = re.compile(r"'weight': (?:np\.\w+\()?([^,})]+)")
_TRAILING_COMMENT = re.compile(r"^((?:[^\s,;|#]+ +){2,3})# .*", re.MULTILINE)
_SPACED_NUMBERS = re.compile(r"^[-+.\de\t]*\d +\d[-+.\de \t]*$", re.MULTILINE)
# In a longer list, a first row whose names never come again is more likely a header than an edge.
_FEW_EDGES = 10


class EdgeFiles:
    """Gathers the edges of several files. Unless the user said, a file's format sets `directed`."""

    def __init__(self, decoding: Decoding, wanted: EdgeColumns, directed: bool | None) -> None:
        self.directed = directed
        self._decoding = decoding
        self._wanted = wanted
        self._numbers: dict[Any, int] = {}  # of the nodes
        # Buffers grow in place, whereas joining blocks would hold everything twice.
        self._sources = bytearray()
        self._targets = bytearray()
        self._weights = bytearray()
        self._by_weights: dict[bool, FilePath] = {}  # an example of a file with weights, and of one without

    def read(self, paths: Sequence[FilePath]) -> Edges:
        for path in paths:
            self._read_file(path)
        if len(self._by_weights) > 1:
            raise InputError(f"{self._by_weights[True]} has weights, and {self._by_weights[False]} has none")
        weights = np.frombuffer(self._weights) if True in self._by_weights else None
        sources, targets = self._ends()
        nodes = list(self._numbers)
        self._numbers.clear()
        if all(isinstance(node, str) and not node.endswith(".0") for node in nodes):
            return Edges(nodes, sources, targets, weights)
        numbers: dict[Any, int] = {}  # 10 and 10.0 are one node
        merged = np.array([numbers.setdefault(as_id(node), len(numbers)) for node in nodes], np.int32)
        if None in numbers:
            raise InputError(f"a node's name is missing in {', '.join(map(str, paths)):.200}")
        return Edges(list(numbers), merged[sources], merged[targets], weights)

    def _read_file(self, path: FilePath) -> None:
        suffix = suffixes(path)[0]
        if suffix in (".parquet", ".jsonl", ".ndjson"):
            return self._add_table(read_table(path, self._wanted.layout(), decoding=self._decoding), path)
        texts = whole_lines(self._decoding.read(path))
        start = next(texts, "")
        texts = chain([start], texts)
        for pattern, problem in _REFUSED.items():
            if re.match(pattern, start.lstrip()):
                raise InputError(f"{path} {problem}")
        is_matrix = suffix == ".mtx" or re.match(r"\s*%+MatrixMarket", start, re.IGNORECASE)
        if not is_matrix and suffix != ".adjlist":
            return self._read_edge_list(texts, start, path)
        if self._wanted.columns:
            raise InputError(f"{path} is an adjacency list or matrix, so it has no columns to give")
        return self._read_matrix(texts, path) if is_matrix else self._read_adjacency_list(texts, path)

    def _read_edge_list(self, texts: Iterator[str], start: str, path: FilePath) -> None:
        """Read delimited text. `start` is the first of the `texts`, and shows who wrote it."""
        suffix = suffixes(path)[0]
        has_weights = None
        konect = _KONECT.match(start)
        if konect:
            has_weights = _KONECT_WEIGHTS.get(konect["weights"])
            self._default_to_directed(konect["kind"] == "asym")
        elif "}" in start and _ATTRIBUTES.search(start):
            has_weights = True
            texts = (_ATTRIBUTES.sub(_weight_attribute, text) for text in texts)
        if konect or ("\t" in start and " " in start and _SPACED_NUMBERS.search(start)):
            texts = (text.replace("\t", " ") for text in texts)
        if suffix not in (".csv", ".tsv"):
            texts = (_TRAILING_COMMENT.sub(r"\1", text) if "#" in text else text for text in texts)

        table = read_delimited(texts, path, self._wanted.layout(has_weights), suffix.removeprefix("."))
        first = len(self._ends()[0])
        self._add_table(table, path, is_bipartite=bool(konect and konect["kind"] == "bip"))
        sources, targets = self._ends(first)
        if len(sources) and not self._wanted.columns and not konect:
            if table.header:
                self._check_header([table.header[place] for place in table.places[:2]], path)
            else:
                self._check_first_edge(sources, targets, path)

    def _add_table(self, table: Table, path: FilePath, is_bipartite: bool = False) -> None:
        if not table.places:
            return
        self._wanted.check(table, path)
        has_weights = len(table.places) == 3
        self._by_weights[has_weights] = path
        for block in table:
            sources, targets = block.columns[:2]
            if is_bipartite:
                sources = [_SIDES[table.places[0] > 0] + name for name in sources]
                targets = [_SIDES[table.places[1] > 0] + name for name in targets]
            ends = number_ends(sources, targets, self._numbers)
            self._append(ends[::2], ends[1::2])
            for name in (None, *MISSING):
                if name in self._numbers:
                    problem = f"a node's name is missing ({name!r}): delete the row, or rename the node"
                    raise block.error(int((ends == self._numbers[name]).argmax()) // 2, problem)
            if has_weights:
                weights = as_weights(block.columns[2])
                self._weights += weights.tobytes()
                bad = find_bad_weight(weights)
                if bad is not None:
                    raise block.error(bad, weight_problem(sources[bad], targets[bad], block.columns[2][bad]))

    def _check_header(self, names: list[str], path: FilePath) -> None:
        """Refuse a header that may be an edge, since one of its names is also a node."""
        if any(name in self._numbers for name in names):
            raise InputError(
                f"{path}: {names!r:.80} may be a header or an edge. If it is a header, give the columns by "
                "name; if not, put the header source, target above it"
            )

    def _check_first_edge(self, sources: np.ndarray, targets: np.ndarray, path: FilePath) -> None:
        """Refuse edges that may be comments, and warn of a first edge that may be a header."""
        nodes = list(self._numbers)
        # A name in a URL's encoding may start with a percent sign too.
        marked = [at for at, node in enumerate(nodes) if isinstance(node, str) and node[0] in "#%"]
        marked = [at for at in marked if not re.match("%[0-9A-F]{2}", nodes[at])]
        if marked and not np.isin(targets, marked).any():
            raise InputError(
                f"{path}: {nodes[marked[0]]!r:.60} may start a comment or be a node. Put a space after a "
                "comment's mark, or give the columns as 0 and 1"
            )
        first = sources[0], targets[0]
        names = [nodes[node] for node in first]
        if len(sources) <= _FEW_EDGES or names[0][0].isdigit():
            return
        if sum(np.count_nonzero(column == node) for column in (sources, targets) for node in first) == 2:
            warn(
                f"{path}: {names!r:.80} was read as an edge, but its nodes have no other. If it is a header, "
                "give the columns by name; if not, give them as 0 and 1"
            )

    def _read_adjacency_list(self, texts: Iterator[str], path: FilePath) -> None:
        """Read a node and its neighbours from each line, as DeepWalk and NetworkX write them."""
        self._by_weights[False] = path
        for text in texts:
            rows = [line.partition("#")[0].split() for line in text.split("\n")]
            self._number([row[0] for row in rows if row])
            sources = [row[0] for row in rows for _ in row[1:]]
            targets = [node for row in rows for node in row[1:]]
            ends = number_ends(sources, targets, self._numbers)
            self._append(ends[::2], ends[1::2])

    def _read_matrix(self, texts: Iterator[str], path: FilePath) -> None:
        """Read Matrix Market's format. Nodes are named as the file numbers them, from 1."""
        from scipy.io import mmread

        content = b"".join(map(str.encode, texts)).lstrip()
        try:
            matrix = sparse.csr_array(mmread(io.BytesIO(content)))
        except (ValueError, OverflowError) as error:
            raise InputError(f"{path} is not in Matrix Market's format: {error}") from None
        del content
        if matrix.dtype.kind == "c":
            raise InputError(f"{path} holds complex numbers, which are no weights")
        matrix.eliminate_zeros()
        height, width = matrix.shape
        is_symmetric = height == width and not (matrix != matrix.T).nnz
        self._default_to_directed(height == width and not is_symmetric)
        listed = sparse.triu(matrix, format="coo") if is_symmetric and not self.directed else matrix.tocoo()
        left, right = ("", "") if height == width else _SIDES
        rows = self._number([f"{left}{row + 1}" for row in range(height)])
        columns = self._number([f"{right}{column + 1}" for column in range(width)])
        self._append(rows[listed.row], columns[listed.col])
        self._weights += listed.data.astype(np.float64).tobytes()
        self._by_weights[self._wanted.weighted is not False] = path

    def _default_to_directed(self, directed: bool) -> None:
        if self.directed is None:
            self.directed = directed

    def _number(self, nodes: list[str]) -> np.ndarray:
        return np.array([self._numbers.setdefault(node, len(self._numbers)) for node in nodes], np.int32)

    def _append(self, sources: np.ndarray, targets: np.ndarray) -> None:
        self._sources += sources.tobytes()
        self._targets += targets.tobytes()

    def _ends(self, first: int = 0) -> list[np.ndarray]:
        return [np.frombuffer(buffer, np.int32)[first:] for buffer in (self._sources, self._targets)]


def _weight_attribute(attributes: re.Match[str]) -> str:
    weight = _WEIGHT_ATTRIBUTE.search(attributes[0])
    return weight[1] if weight else "1"
