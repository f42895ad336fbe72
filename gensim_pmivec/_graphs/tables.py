"""Files with a few short cells on each line, such as edge lists and labels, read in blocks of columns."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import chain, islice
from typing import NamedTuple

from gensim_pmivec._paths import FilePath
from gensim_pmivec._text.raw_files import Decoding
from gensim_pmivec._text.table import ROWS_ABOVE_HEADER, Row, split_rows

SAMPLE_LINES = 200
_COMMENT = re.compile(r"\s*(#([\s#]|$)|%)")
_NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|\.\d+)(e[-+]?\d+)?|nan|inf", re.IGNORECASE)
# A tab or a comma in these lines does not make the spaces part of a name.
_SPACED = re.compile(r"[-+.\de\t]*\d +[-+.\de\s]+|([^\s,;|]+ +){2}\d+,\d+")
_SPACED_CELL = re.compile(r'"([^"]*)"(?!\S)|(\S+)')
_LAST_COMMENT = re.compile(r"\s#(\s.*)?$")
# NetworkX's write_edgelist ends each line with the edge's attributes.
_ATTRIBUTES = re.compile(r"(?<=[\s,;|])\{(?:'.*)?\}$")
_WEIGHT_ATTRIBUTE = re.compile(r"'weight': (?:np\.\w+\()?([^,})]+)")
_OTHER_FORMATS = {
    r"%%MatrixMarket": "in Matrix Market's format: read it with scipy.io.mmread",
    r"<\?xml|<graphml|<gexf|\*[Vv]ertices|\*[Nn]etwork": "XML or Pajek's format: read it with NetworkX",
    r"(Creator .*\s+)?graph\s*\[|(strict |di)*graph\b.*\{\n": "GML or DOT: read it with NetworkX",
    r'\[?\s*\{\s*"|\[\s*\[': "JSON: read it into a list or a DataFrame",
}


class Block(NamedTuple):
    lines: Sequence[int]  # the number of each row's line
    columns: list[Sequence[str]]


class Table:
    """Tabs, semicolons, commas, bars or spaces separate the cells. Comments and titles are dropped.

    The first row is the `header` if `is_header` knows its cells, or if it has words above numbers.
    """

    def __init__(self, path: FilePath, decoding: Decoding, is_header: Callable[[list[str]], bool]) -> None:
        self.path, self._texts, start = path, _whole_lines(decoding.read(path)), ""
        for text in self._texts:
            start += text
            if len(_data_lines(start)) >= SAMPLE_LINES:
                break
        for mark, kind in _OTHER_FORMATS.items():
            if re.match(mark, start.lstrip()):
                raise ValueError(f"{path} is not a table of one row a line, but {kind}")
        self._start, self._separator = start, _separator_of(_data_lines(start)[:SAMPLE_LINES])
        rows = list(islice(self._rows(start, 1), SAMPLE_LINES))
        # "#word" may start a comment, unless other columns show that hashtags are names here.
        self._has_hashtags = any(cell.startswith("#") for row in rows for cell in row.cells[1:])
        width = Counter(len(row.cells) for row in rows[::-1]).most_common(1)[0][0] if rows else 0
        self.header: list[str] | None = None
        self.sample = self._below_header(rows, width, is_header)
        self.width = len(self.header) if self.header else width

    def blocks(self, places: Sequence[int]) -> Iterator[Block]:
        """These columns, none of whose cells is empty."""
        if not self.sample:
            return
        if max(places) >= self.width:
            raise self.sample[0].error(f"{max(places) + 1} cells were expected")
        line = self.sample[0].number
        for text in chain([self._start.split("\n", line - 1)[-1]], self._texts):
            yield self._plain_block(text, line, places) or self._careful_block(text, line, places)
            line += text.count("\n")

    def _below_header(self, rows: list[Row], width: int, is_header: Callable[[list[str]], bool]) -> list[Row]:
        for place, row in enumerate(rows[: ROWS_ABOVE_HEADER + 1]):
            cells = [row.cells[0].removeprefix("#"), *row.cells[1:]]
            if len(cells) > 1 and (is_header(cells) or _stands_out(row, rows[place + 1 :], width)):
                self.header, self._written_header = cells, row.cells
                return [below for below in rows[place + 1 :] if below.cells != row.cells]
            if len(cells) == width and all(cells) and not row.cells[0].startswith("#"):
                break
        titles = next((place for place, row in enumerate(rows) if len(row.cells) > 1), 0)
        return rows[titles:]

    def _plain_block(self, text: str, line: int, places: Sequence[int]) -> Block | None:
        """One split serves a whole block whose rows are all alike, which is ten times as fast."""
        if any(mark in text for mark in '"#%{\0'):
            return None
        separator, rows, stride = self._separator, text.count("\n"), self.width + 1
        marked = text.replace("\n", f"{separator}\0{separator}")
        cells = marked.split() if separator == " " else marked.split(separator)[:-1]
        if len(cells) != rows * stride or cells[self.width :: stride].count("\0") != rows:
            return None
        columns = [cells[place::stride] for place in places]
        if separator != " ":
            columns = [list(map(str.strip, column)) for column in columns]
        if not all(map(all, columns)) or (self.header and self._written_header[places[0]] in columns[0]):
            return None
        return Block(range(line, line + rows), [*columns])

    def _careful_block(self, text: str, line: int, places: Sequence[int]) -> Block:
        lines, picked, written = [], [], text.split("\n")
        for row in self._rows(text, line):
            if self.header and row.cells == self._written_header:  # files that were joined end to end
                continue
            if not self._has_hashtags and written[row.number - line].lstrip().startswith("#"):
                if len(row.cells) != self.width:
                    continue
                raise row.error("this may be a comment or a name: put a space after the #, or quote the name")
            if len(row.cells) > self.width or row.width < self.width:
                raise row.error(f"the row has {len(row.cells)} cells, where the others have {self.width}")
            cells = [row.cells[place] if place < len(row.cells) else "" for place in places]
            if not all(cells):
                raise row.error("a cell is empty")
            lines.append(row.number)
            picked.append(cells)
        return Block(lines, [[cells[column] for cells in picked] for column in range(len(places))])

    def _rows(self, text: str, first: int) -> Iterator[Row]:
        lines = ["" if _COMMENT.match(line) else _with_plain_weight(line) for line in text.split("\n")]
        if self._separator == " ":
            split = enumerate(map(_spaced_cells, lines), first)
            rows: Iterator[Row] = (Row(self.path, number, cells, len(cells), " ") for number, cells in split)
        else:
            rows = split_rows(lines, self.path, self._separator, True, first)
        for row in rows:
            if any("\n" in cell for cell in row.cells):
                raise row.error("a quoted cell must end on its own line")
            if row.cells:
                yield row


def is_number(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(cell))


def _whole_lines(pieces: Iterator[str]) -> Iterator[str]:
    held: list[str] = []
    for piece in pieces:
        lines, end, rest = piece.rpartition("\n")
        if end:
            yield "".join([*held, lines, end])
            held = []
        held.append(rest)
    if any(held):
        yield "".join([*held, "\n"])


def _data_lines(text: str) -> list[str]:
    return [
        _with_plain_weight(line) for line in text.split("\n") if line.strip() and not _COMMENT.match(line)
    ]


def _with_plain_weight(line: str) -> str:
    if not (attributes := line.endswith("}") and _ATTRIBUTES.search(line)):
        return line
    weight = _WEIGHT_ATTRIBUTE.search(attributes[0])
    return line[: attributes.start()] + (weight[1] if weight else "1")


def _spaced_cells(line: str) -> list[str]:
    return [quoted or plain for quoted, plain in _SPACED_CELL.findall(_LAST_COMMENT.sub("", line))]


def _separator_of(lines: list[str]) -> str:
    """The first that most lines have outside their quoted cells."""
    bare = [re.sub('"[^"]*"', "x", line).strip() for line in lines]
    if 2 * sum(bool(_SPACED.fullmatch(line)) for line in bare) > len(bare):
        return " "
    for separator in "\t;,|":
        lacking = [line for line in bare[ROWS_ABOVE_HEADER:] if separator not in line]
        is_mixed = separator == "\t" and any(" " in line for line in lacking)
        if 2 * sum(separator in line for line in bare) >= max(len(bare), 1) and not is_mixed:
            return separator
    return " "


def _stands_out(row: Row, below: list[Row], width: int) -> bool:
    """Whether a row has words above numbers, or no name above the index that pandas and R write."""
    columns = list(zip(*(each.cells for each in below if each.cells != row.cells), strict=False))
    has_numbers = [all(map(is_number, column)) for column in columns]
    if len(row.cells) != width or not any(has_numbers):
        return False
    if not row.cells[0]:
        return has_numbers[0] and all(row.cells[1:])
    return not any(map(is_number, row.cells)) and not set(row.cells) & set(chain(*columns))
