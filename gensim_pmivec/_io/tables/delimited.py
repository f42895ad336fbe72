"""Delimited text, such as CSV. Its first rows are split in each dialect, to find the one that it is in.

1. A row that has the names of the wanted columns is the header, and proves the separator.
2. Without one, the separator is that which gives most rows the same width. The first such row is a header
   only if it has words above numbers or dates.
3. The lines above the first row are titles. What could be read in two ways is refused.
"""

import csv
import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain, islice
from typing import NamedTuple

from gensim_pmivec._io.dates import NUMBER
from gensim_pmivec._io.paths import FilePath
from gensim_pmivec._io.tables.layout import MISSING, Block, Layout, Table, places_named
from gensim_pmivec._io.text_files import whole_lines
from gensim_pmivec.errors import InputError

_MAX_TITLE_ROWS = 20
_SAMPLE_ROWS = 200
_UNIT_SEPARATOR = "\x1f"  # stands for "::", which the csv module cannot take, or for no separator
_COMMENT = re.compile(r"\s*([#%])( |\1|$)")
_NUMBER_OR_DATE = re.compile(rf"{NUMBER.pattern}|(\d+[-/.]){{2}}\d+([ T].*)?", re.IGNORECASE)
_BACKSLASHED_QUOTE = re.compile(r'\\"[^",;\t|\n]')  # as Spark writes, and no standard quoted cell holds
_QUOTED_CELL = re.compile(r'"((?:[^"]|"")*)"')


class Row(NamedTuple):
    line: int  # the number of its first line
    cells: list[str]  # none, if the line is blank


@dataclass(frozen=True)
class Dialect:
    """A way to split lines into cells."""

    separator: str
    is_quoted: bool  # or else a quotation mark is text, unless two enclose a whole cell
    has_comments: bool

    def rows(self, lines: Iterable[str], path: FilePath, first: int, strict: bool = False) -> Iterator[Row]:
        """Split lines that are numbered from `first`. `strict` refuses a quoted cell that does not end."""
        reader = csv.reader(
            map(self._standardize, lines),
            delimiter=_UNIT_SEPARATOR if self.separator == "::" else self.separator,
            quoting=csv.QUOTE_MINIMAL if self.is_quoted else csv.QUOTE_NONE,
            skipinitialspace=True,
            strict=strict,
        )
        clean = str.strip if self.is_quoted else _unquote
        line = first
        try:
            for written in reader:
                yield Row(line, list(map(clean, written)))
                line = first + reader.line_num
        except csv.Error as error:
            problem = f"the row is malformed: a quoted cell must end at a separator or a line's end ({error})"
            raise InputError(f"{path}, line {line}: {problem}") from None

    def names(self, header: Row) -> list[str]:
        """Return a header's cells without the mark of a comment."""
        first, *others = header.cells
        return [first.lstrip("#% "), *others] if self.has_comments else header.cells

    def _standardize(self, line: str) -> str:
        """Rewrite a line as the csv module needs it."""
        if self.has_comments and _COMMENT.match(line):
            return "\n"
        if self.is_quoted and '\\"' in line and (_BACKSLASHED_QUOTE.search(line) or line.count('"') % 2):
            line = re.sub(r'\\(["\\])', lambda match: match[1].replace('"', '""'), line)
        if self.separator == " ":
            line = line.replace("\t", " ").strip()
        elif self.separator == "::":
            line = line.replace("::", _UNIT_SEPARATOR)
        return line.rstrip(" \n") + "\n"


class Start(NamedTuple):
    """How a table is written, and where it starts."""

    dialect: Dialect
    row: Row
    is_header: bool


Samples = dict[Dialect, list[Row]]  # the first rows that are not empty, in each dialect


def read_delimited(pieces: Iterator[str], path: FilePath, layout: Layout, format: str | None) -> Table:
    """Read text whose `format` is "csv", "tsv" or unknown. The separator is found from the text itself."""
    csv.field_size_limit(max(csv.field_size_limit(), 1 << 27))
    texts = whole_lines(pieces)
    lines = _first_lines(texts)
    samples = _sample_dialects(lines, path, layout, format)
    if not next(iter(samples.values())):
        return Table()

    start = _start_by_names(samples, lines, path, layout) or _start_by_shape(samples, path, layout)
    dialect, first, is_header = start
    if not is_header and format != "csv":
        _refuse_two_separators(dialect, samples, path)
    header = dialect.names(first) if is_header else None
    places = layout.places(path, header, header or first.cells)

    line = first.line
    if is_header:
        line += 1 + "".join(first.cells).count("\n")
    rest = "".join(f"{each}\n" for each in lines[line - 1 :])
    body = _Body(chain([rest], texts), line, path, layout, start, places)
    return Table(header, places, body.blocks(), dialect.separator)


def _first_lines(texts: Iterator[str]) -> list[str]:
    lines: list[str] = []
    for text in texts:
        lines += text[:-1].split("\n")
        if sum(1 for line in lines if line.strip() and not _COMMENT.match(line)) > _SAMPLE_ROWS:
            break
    return lines


def _sample_dialects(lines: list[str], path: FilePath, layout: Layout, format: str | None) -> Samples:
    """Split the first lines in each dialect that the table may be in, starting with that of tabs."""

    def sample(dialect: Dialect) -> list[Row]:
        return list(islice((row for row in dialect.rows(lines, path, 1) if any(row.cells)), _SAMPLE_ROWS))

    # pandas quotes a TSV's cell of several lines, whereas other programs leave quotation marks as text.
    tabs = Dialect("\t", format == "csv", layout.has_comments)
    quoted_tabs = replace(tabs, is_quoted=True)
    if len(_widths(sample(quoted_tabs))) == 1 and len(_widths(sample(tabs))) > 1:
        tabs = quoted_tabs

    if not layout.has_prose:
        separators = ["::", ";", ",", "|", " "]
    elif format == "tsv" and not layout.names:
        separators = []  # no header can prove that a comma is a separator
    else:
        separators = [";", ",", "|"]
    others = [Dialect(separator, True, layout.has_comments) for separator in separators]
    return {dialect: sample(dialect) for dialect in [tabs, *others]}


def _start_by_names(samples: Samples, lines: list[str], path: FilePath, layout: Layout) -> Start | None:
    """Find the header that has the user's names, or names that the caller knows."""

    def names_found(dialect: Dialect, row: Row) -> int:
        return sum(1 for name in layout.names if places_named(name, dialect.names(row)))

    def rank(start: Start) -> tuple[int, ...]:
        width = len(start.row.cells)
        # A title may name the columns in words, but is then seldom as wide as the last row.
        is_title = start.dialect.separator == " " and width != len(samples[start.dialect][-1].cells)
        return names_found(start.dialect, start.row), not is_title, width > 1, -start.row.line, width

    starts = [
        Start(dialect, row, True)
        for dialect, rows in samples.items()
        for row in _possible_headers(dialect, rows, lines, path)
        if names_found(dialect, row) or layout.by_header(dialect.names(row))
    ]
    if not starts and layout.names:
        first = next(filter(str.strip, lines)).strip()
        name = layout.names[0]
        raise InputError(f"{path} has no header with the field {name!r}: it starts with {first[:200]!r}")
    best = max(starts, key=rank, default=None)
    if best and len(best.row.cells) == 1:  # a table of one column has no separator, so a comma is text
        return best._replace(dialect=replace(best.dialect, separator=_UNIT_SEPARATOR))
    return best


def _possible_headers(dialect: Dialect, rows: list[Row], lines: list[str], path: FilePath) -> Iterator[Row]:
    """Yield the top rows that do not follow a full row of their width, and the comment just above them."""
    full_width = 0
    for row in rows[: _MAX_TITLE_ROWS + 1]:
        if len(row.cells) != full_width or full_width == 1:
            yield row
        full_width = len(row.cells) if all(row.cells) else 0
    above = rows[0].line - 1 if rows else 0
    if dialect.has_comments and above and _COMMENT.match(lines[above - 1]):
        comment = dialect.rows([lines[above - 1].lstrip("#% \t")], path, above)
        yield from (row for row in comment if any(row.cells) and len(row.cells) == len(rows[0].cells))


def _start_by_shape(samples: Samples, path: FilePath, layout: Layout) -> Start:
    """Find the first row of the usual width, and whether it is a header."""
    dialect, width = _best_fit(samples, layout)
    rows = samples[dialect]
    place = next(place for place, row in enumerate(rows) if len(row.cells) == width)
    for line, cells in rows[:place]:
        may_be_row = _opens_quote(cells[0]) or sum(map(bool, cells)) > 1 or len(cells[0].split()) == width
        if may_be_row or place > _MAX_TITLE_ROWS:
            problem = f"{cells!r:.80} may be a title or a row, but the others have {width} cells"
            raise InputError(f"{path}, line {line}: {problem}. Separate all alike, or delete a title")

    first, *below = rows[place:]
    is_padded = width > 1 and not any(first.cells[1:])  # as a spreadsheet saves a title
    if is_padded and below and _is_header(below[0], below[1:], dialect):
        return Start(dialect, below[0], True)
    if layout.columns and first.cells == ["0", "1"]:  # whoever meant a header would give its names
        return Start(dialect, first, False)
    return Start(dialect, first, _is_header(first, below, dialect))


def _best_fit(samples: Samples, layout: Layout) -> tuple[Dialect, int]:
    """Choose a dialect that splits at least half of the rows to one width, and return that width too."""
    fits = []
    for dialect, rows in samples.items():
        width, count = max(_widths(rows).items(), key=lambda item: item[1], default=(0, 0))
        if width < 2 or 2 * count < len(rows):
            continue
        # Prose holds other separators too, so one that gives every row a known layout goes first.
        is_specified = layout.has_prose and all(n > 1 and layout.by_specification(n) for n in _widths(rows))
        broken_quotes = sum(cell.count('"') % 2 for row in rows for cell in row.cells)
        rank = is_specified, dialect.separator == "\t", dialect.separator != " ", count, -broken_quotes
        fits.append((rank, dialect, width))
    if not fits:
        tabs, rows = next(iter(samples.items()))
        return tabs, len(rows[0].cells)
    _, dialect, width = max(fits, key=lambda fit: fit[0])
    return dialect, width


def _is_header(row: Row, below: list[Row], dialect: Dialect) -> bool:
    """Tell whether a row has words above numbers or dates, or pandas' names for unnamed columns."""
    columns = list(zip(*(other.cells for other in below if other.cells != row.cells), strict=False))
    numbered = [str(place) for place in range(len(row.cells))]
    if row.cells == ["", *numbered[:-1]]:
        return True
    if row.cells == numbered and below:
        # 0 and 1 are also the first edge of many a graph, and then they come again.
        values = set(chain(*columns[:2]))
        come_again = len({"0", "1"} & values) >= (1 if len(numbered) <= 2 else 2)
        return not (come_again or (dialect.separator == " " and all(map(str.isdigit, values))))
    if any(map(_NUMBER_OR_DATE.fullmatch, row.cells)) or set(filter(None, row.cells)) & set(chain(*columns)):
        return False
    return any(
        all(map(_NUMBER_OR_DATE.fullmatch, column)) and (not name or name not in MISSING)
        for name, column in zip(row.cells, columns, strict=False)
    )


def _refuse_two_separators(chosen: Dialect, samples: Samples, path: FilePath) -> None:
    """Refuse rows that spaces split as evenly, since a name may hold a bar or a comma, as sp|P69905 does."""
    rows = samples[chosen]
    spaced = _widths(samples.get(replace(chosen, separator=" "), []))
    all_have_spaces = all(" " in "".join(row.cells) for row in rows)
    fits_spaces = all_have_spaces and len(spaced) == 1 and min(spaced) >= min(_widths(rows))
    if chosen.separator in (",", "|", ";") and fits_spaces:
        problem = f"its cells may be separated by {chosen.separator!r} or by spaces"
        raise InputError(f"{path}: {problem}. Put a header above them, with the same separator")


class _Body:
    """The rows below the header. `texts` are runs of whole lines, which are numbered from `line`."""

    def __init__(
        self, texts: Iterator[str], line: int, path: FilePath, layout: Layout, start: Start, places: list[int]
    ) -> None:
        self._texts = filter(None, texts)
        self._line = line
        self._path = str(path)
        self._dialect = start.dialect
        self._places = places
        self._header = start.row.cells if start.is_header else None
        self._width = len(start.row.cells)
        # A row may lack its last cell, unless that is needed.
        last_needed = places[0] if layout.has_metadata else max(places)
        self._min_width = max(last_needed + 1, self._width - 1)
        self._may_hold_line_breaks = layout.has_prose and any(places)
        self._keeps_empty_rows = layout.keeps_empty_rows
        self._previous_width = self._width + 1

    def blocks(self) -> Iterator[Block]:
        for text in self._texts:
            block = self._split_at_once(text) or self._split_by_row(text)
            if block.rows:
                yield block

    def _split_at_once(self, text: str) -> Block | None:
        """Split a text whose rows are all alike and unquoted, ten times as fast as the csv module does."""
        if any(mark in text for mark in ('"#%\0' if self._dialect.has_comments else '"\0')):
            return None
        separator = self._dialect.separator
        count = text.count("\n")
        stride = self._width + 1  # each row gets a last cell of NUL, so that a wrong width shows
        marked = text.replace("\n", f"{separator}\0{separator}")
        cells = marked.split() if separator == " " else marked.split(separator)[:-1]
        if len(cells) != count * stride or cells[self._width :: stride].count("\0") != count:
            return None
        columns = [cells[place::stride] for place in self._places]
        may_be_padded = not text.isascii() or any(space in text for space in set(" \t\v\f") - {separator})
        if separator != " " and may_be_padded:
            columns = [list(map(str.strip, column)) for column in columns]
        may_repeat_header = self._header and self._header[self._places[0]] in columns[0]
        may_have_empty_row = not any(map(all, columns))
        if may_repeat_header or may_have_empty_row:
            return None
        lines = range(self._line, self._line + count)
        self._line = lines.stop
        self._previous_width = self._width
        return Block(self._path, lines, columns)

    def _split_by_row(self, text: str) -> Block:
        waiting = deque(text[:-1].split("\n"))
        lines, rows = [], []
        for line, cells in self._dialect.rows(self._feed(waiting), self._path, self._line, self._width > 1):
            is_header = cells == self._header and self._width > 1  # files that were joined repeat it
            if any(cells) and not is_header:
                self._check(line, cells)
                lines.append(line)
                rows.append([*cells, ""])
            elif cells and not is_header and self._keeps_empty_rows:
                lines.append(line)
                rows.append([""] * self._width)
            if not waiting:
                break
        return Block(self._path, lines, [[row[place] for row in rows] for place in self._places])

    def _feed(self, waiting: deque[str]) -> Iterator[str]:
        """Yield the waiting lines, and then those of the next texts, into which a quoted cell may go on."""
        for text in chain([""], self._texts):
            waiting.extend(text.split("\n")[:-1])
            while waiting:
                self._line += 1
                yield waiting.popleft()

    def _check(self, line: int, cells: list[str]) -> None:
        if len(cells) < self._width and _opens_quote(cells[-1]):
            problem = "a quoted cell may go on in the next line: give format 'csv' if it does"
        elif len(cells) < self._min_width or any(cells[self._width :]):
            widths = f"{len(cells)} cells, where the others have {self._width}"
            problem = f"the row is malformed ({widths}); quote cells that hold separators"
        elif self._may_hold_line_breaks and self._previous_width + len(cells) - 1 <= self._width:
            problem = "this short row may be the rest of a cell above: quote a cell of several lines"
        else:
            self._previous_width = len(cells)
            return
        raise InputError(f"{self._path}, line {line}: {problem}")


def _widths(rows: list[Row]) -> Counter[int]:
    """Count the rows of each width. The last row's comes first, so that a title loses a tie."""
    return Counter(len(row.cells) for row in reversed(rows))


def _opens_quote(cell: str) -> bool:
    return cell.startswith('"') and cell.count('"') % 2 == 1


def _unquote(cell: str) -> str:
    cell = cell.strip()
    whole = cell.startswith('"') and _QUOTED_CELL.fullmatch(cell)
    return whole[1].replace('""', '"').strip() if whole else cell
