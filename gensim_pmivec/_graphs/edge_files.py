"""Graphs in files: edge lists, adjacency lists and Matrix Market's format."""

import io
import re
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any

import numpy as np
from scipy import sparse

from gensim_pmivec._corpus import _words
from gensim_pmivec._graphs.edge_tables import EdgeColumns
from gensim_pmivec._graphs.graph import Edges, as_weights, first_bad_weight, weight_problem
from gensim_pmivec._io.paths import FilePath, suffixes
from gensim_pmivec._io.tables import MISSING, Table, as_id, read_table
from gensim_pmivec._io.tables.delimited import read_delimited, whole_lines
from gensim_pmivec._io.text_files import Decoding, lines_of
from gensim_pmivec._warning import warn
from gensim_pmivec.errors import InputError, InputTypeError

_OTHER_FORMATS = {
    r"<\?xml|<graphml|<gexf|\*[Vv]ertices|\*[Nn]etwork": "is XML or Pajek's format: read it with NetworkX",
    r"(Creator .*\s+)?graph\s*\[|(strict |di)*graph\b.*\{\n": "is GML or DOT: read it with NetworkX",
    r'\[?\s*\{\s*"|\[\s*\[': "is JSON: read it into a list or a DataFrame, or name JSON Lines .jsonl",
    r"(([^\s,;|]+ +){2}\d+,\d+\n){2}": "may have spaces or commas between its cells: write 0,5 as 0.5",
}
_KONECT = re.compile(r"% *(sym|asym|bip)\b[ \t]*(\w*)")
# Whether the third column holds weights. In a "dynamic" graph, it says whether an edge comes or goes.
_KONECT_WEIGHTS = {"unweighted": False} | dict.fromkeys(
    ["positive", "posweighted", "multiposweighted", "weighted", "multiweighted", "signed", "multisigned"],
    True,
)
_SIDES = "left:", "right:"  # of a bipartite graph, whose sides both count from 1
# NetworkX's write_edgelist ends each line with the edge's attributes.
_ATTRIBUTES = re.compile(r"(?<=[ \t,;|])\{(?:'.*)?\}$", re.MULTILINE)
_WEIGHT_ATTRIBUTE = re.compile(r"'weight': (?:np\.\w+\()?([^,})]+)")
_LAST_COMMENT = re.compile(r"^((?:[^\s,;|#]+ +){2,3})# .*", re.MULTILINE)
_SPACED_NUMBERS = re.compile(r"^[-+.\de\t]*\d +\d[-+.\de \t]*$", re.MULTILINE)
# In a longer list, a first row whose names never come again is more likely a header than an edge.
_FEW_EDGES = 10


class EdgeFiles:
    """Gathers the edges of several files. A file's format may say that they are `directed`."""

    def __init__(self, decoding: Decoding, wanted: EdgeColumns, directed: bool | None) -> None:
        self._decoding, self._wanted, self.directed = decoding, wanted, directed
        self._numbers: dict[Any, int] = {}
        # Buffers grow in place, whereas joining blocks would hold everything twice.
        self._sources, self._targets, self._weights = bytearray(), bytearray(), bytearray()
        self._have_weights: dict[bool, FilePath] = {}

    def read(self, paths: Sequence[FilePath]) -> Edges:
        for path in paths:
            if suffixes(path)[0] in (".parquet", ".jsonl", ".ndjson"):
                self._add_table(read_table(path, self._wanted.layout(), decoding=self._decoding), path)
            else:
                self._add_text(whole_lines(self._decoding.read(path)), path)
        if len(found := self._have_weights) > 1:
            raise InputError(f"{found[True]} has weights, and {found[False]} has none")
        nodes, (sources, targets) = list(self._numbers), self._ends()
        weights = np.frombuffer(self._weights) if True in found else None
        self._numbers.clear()
        if any(not isinstance(node, str) or node.endswith(".0") for node in nodes):
            numbers: dict[Any, int] = {}
            merged = np.array([numbers.setdefault(as_id(node), len(numbers)) for node in nodes], np.int32)
            sources, targets = merged[sources], merged[targets]
            if None in (nodes := list(numbers)):
                raise InputError(f"a node's name is missing in {', '.join(map(str, paths)):.200}")
        return Edges(nodes, sources, targets, weights)

    def _ends(self) -> list[np.ndarray]:
        return [np.frombuffer(buffer, np.int32) for buffer in (self._sources, self._targets)]

    def _add_ends(self, sources: np.ndarray, targets: np.ndarray) -> None:
        self._sources += sources.tobytes()
        self._targets += targets.tobytes()

    def _add_text(self, texts: Iterator[str], path: FilePath) -> None:
        start = next(texts, "")
        texts, format = chain([start] if start else [], texts), suffixes(path)[0]
        for mark, problem in _OTHER_FORMATS.items():
            if re.match(mark, start.lstrip()):
                raise InputError(f"{path} {problem}")
        is_matrix = re.match(r"\s*%+MatrixMarket", start, re.IGNORECASE) or format == ".mtx"
        if (is_matrix or format == ".adjlist") and self._wanted.columns:
            raise InputError(f"{path} is an adjacency list or matrix, so it has no columns to give")
        if is_matrix:
            return self._add_matrix(texts, path)
        if format == ".adjlist":
            return self._add_adjacency_lists(texts, path)
        kind, has_weights = "", None
        if konect := _KONECT.match(start.lstrip()):
            kind, has_weights = konect[1], _KONECT_WEIGHTS.get(konect[2])
            self._assume_directed(kind == "asym")
        elif "}" in start and _ATTRIBUTES.search(start):
            texts, has_weights = (_ATTRIBUTES.sub(_weight_among, text) for text in texts), True
        if konect or ("\t" in start and " " in start and _SPACED_NUMBERS.search(start)):
            texts = (text.replace("\t", " ") for text in texts)
        if format not in (".csv", ".tsv"):
            texts = (_LAST_COMMENT.sub(r"\1", text) if "#" in text else text for text in texts)
        table, first = (
            read_delimited(texts, path, self._wanted.layout(has_weights), format == ".csv"),
            len(self._ends()[0]),
        )
        self._add_table(table, path, kind == "bip")
        if not self._wanted.columns and not konect and len(self._ends()[0]) > first:
            self._check_first_row(table, [column[first:] for column in self._ends()], path)

    def _add_table(self, table: Table, path: FilePath, is_bipartite: bool = False) -> None:
        if not table.places:
            return
        self._wanted.check(table, path)
        self._have_weights[len(table.places) == 3] = path
        for block in table:
            sources, targets, *written = block.columns
            if is_bipartite:
                sources, targets = (
                    [_SIDES[place > 0] + name for name in names]
                    for place, names in zip(table.places, (sources, targets), strict=False)
                )
            ends = numbered_ends(sources, targets, self._numbers)
            self._add_ends(ends[::2], ends[1::2])
            for name in filter(self._numbers.__contains__, (None, *MISSING)):
                at = int((ends == self._numbers[name]).argmax()) // 2
                raise block.error(
                    at, f"a node's name is missing ({name!r}): delete the row, or rename the node"
                )
            for cells in written:
                self._weights += (weights := as_weights(cells)).tobytes()
                if (bad := first_bad_weight(weights)) is not None:
                    raise block.error(bad, weight_problem(sources[bad], targets[bad], cells[bad]))

    def _check_first_row(self, table: Table, ends: list[np.ndarray], path: FilePath) -> None:
        """Neither a header nor a comment may pass for an edge, nor an edge for a header."""
        if table.header:
            if any(table.header[place] in self._numbers for place in table.places[:2]):
                raise InputError(
                    f"{path}: {table.header!r:.80} may be a header or an edge. If it is a header, give the "
                    "columns by name; if not, put the header source, target above it"
                )
            return
        nodes = list(self._numbers)
        marked = [
            at for at, node in enumerate(nodes) if node[0] in "#%" and not re.match("%[0-9A-F]{2}", node)
        ]
        if marked and not np.isin(ends[1], marked).any():
            raise InputError(
                f"{path}: {nodes[marked[0]]!r:.60} may start a comment or be a node. Put a space after a "
                "comment's mark, or give the columns as 0 and 1"
            )
        first = [nodes[column[0]] for column in ends]
        if len(ends[0]) <= _FEW_EDGES or first[0][0].isdigit():
            return
        if sum(np.count_nonzero(column == other[0]) for column in ends for other in ends) == 2:
            warn(
                f"{path}: {first!r:.80} was read as an edge, but its nodes have no other. If it is a header, "
                "give the columns by name; if not, give them as 0 and 1"
            )

    def _add_adjacency_lists(self, texts: Iterator[str], path: FilePath) -> None:
        """As DeepWalk and NetworkX write them: a node and its neighbours on each line."""
        self._have_weights[False] = path
        for text in texts:
            rows = [row for line in lines_of([text]) if (row := line.partition("#")[0].split())]
            for row in rows:
                self._numbers.setdefault(row[0], len(self._numbers))
            sources = [row[0] for row in rows for _ in row[1:]]
            ends = numbered_ends(sources, [node for row in rows for node in row[1:]], self._numbers)
            self._add_ends(ends[::2], ends[1::2])

    def _add_matrix(self, texts: Iterator[str], path: FilePath) -> None:
        """Nodes are named as the file numbers them, from 1."""
        from scipy.io import mmread

        try:
            matrix = sparse.csr_array(mmread(io.BytesIO(b"".join(map(str.encode, texts)).lstrip())))
        except (ValueError, OverflowError) as error:
            raise InputError(f"{path} is not in Matrix Market's format: {error}") from None
        if matrix.dtype.kind == "c":
            raise InputError(f"{path} holds complex numbers, which are no weights")
        matrix.eliminate_zeros()
        is_square = matrix.shape[0] == matrix.shape[1]
        is_symmetric = is_square and not (matrix != matrix.T).nnz
        self._assume_directed(is_square and not is_symmetric)
        listed = sparse.triu(matrix, format="coo") if is_symmetric and not self.directed else matrix.tocoo()
        rows, columns = (
            np.array(
                [self._numbers.setdefault(f"{side}{at + 1}", len(self._numbers)) for at in range(size)],
                np.int32,
            )
            for side, size in zip(("", "") if is_square else _SIDES, matrix.shape, strict=True)
        )
        self._add_ends(rows[listed.row], columns[listed.col])
        self._weights += listed.data.astype(np.float64).tobytes()
        self._have_weights[self._wanted.weighted is not False] = path

    def _assume_directed(self, directed: bool) -> None:
        self.directed = directed if self.directed is None else self.directed


def numbered_ends(sources: Sequence[Any], targets: Sequence[Any], numbers: dict[Any, int]) -> np.ndarray:
    """The numbers of each source and its target, in turn. A new node gets the next number."""
    names: list[Any] = [None] * (2 * len(sources))
    names[::2], names[1::2] = sources, targets
    try:
        _words.look_up(names, numbers, ids := np.empty(len(names), np.int32), 0, True)
    except TypeError as error:
        raise InputTypeError(f"a node must be hashable, as a string or a number is ({error})") from None
    return ids


def _weight_among(attributes: re.Match[str]) -> str:
    weight = _WEIGHT_ATTRIBUTE.search(attributes[0])
    return weight[1] if weight else "1"
