"""Text with a row a line, whose cells the csv module splits."""

import csv
import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain, islice

from gensim_pmivec._io.paths import FilePath
from gensim_pmivec._io.tables.layout import MISSING, Block, Layout, Table, places_named
from gensim_pmivec.errors import InputError

ROWS_ABOVE_HEADER, SAMPLE_ROWS = 20, 200
_UNIT = "\x1f"  # stands for a separator that the csv module cannot take, or for none
_COMMENT = re.compile(r"\s*([#%])( |\1|$)")
_NUMBER_OR_DATE = re.compile(r"[-+]?(\d+[.,]?\d*|\.\d+)(e[-+]?\d+)?|(\d+[-/.]){2}\d+([ T].*)?", re.IGNORECASE)
_SPARKS_QUOTE = re.compile(r'\\"[^",;\t|\n]')  # which a standard quoted cell cannot hold
_QUOTED_CELL = re.compile(r'"((?:[^"]|"")*)"')

Row = tuple[int, list[str]]  # the number of its first line, and its cells


@dataclass(frozen=True)
class _Dialect:
    separator: str
    is_quoted: bool  # or else a quotation mark is text, unless two enclose a whole cell
    has_comments: bool

    def rows(self, lines: Iterable[str], path: FilePath, first: int, strict: bool) -> Iterator[Row]:
        """Rows without any text have no cells. `strict` refuses a quoted cell that does not end."""
        reader = csv.reader(
            map(self._standard, lines),
            delimiter=_UNIT if self.separator == "::" else self.separator,
            quoting=csv.QUOTE_MINIMAL if self.is_quoted else csv.QUOTE_NONE,
            skipinitialspace=True,
            strict=strict,
        )
        number = first
        try:
            for written in reader:
                cells = [self._unquoted(cell.strip()) for cell in written]
                yield number, cells if any(cells) else []
                number = first + reader.line_num
        except csv.Error as error:
            problem = f"the row is malformed: a quoted cell must end at a separator or a line's end ({error})"
            raise InputError(f"{path}, line {number}: {problem}") from None

    def sample(self, lines: list[str], path: FilePath) -> list[Row]:
        return list(islice((row for row in self.rows(lines, path, 1, False) if row[1]), SAMPLE_ROWS))

    def _standard(self, line: str) -> str:
        if self.has_comments and _COMMENT.match(line):
            return "\n"
        if self.is_quoted and '\\"' in line and (_SPARKS_QUOTE.search(line) or line.count('"') % 2):
            line = re.sub(r'\\(["\\])', lambda match: match[1].replace('"', '""'), line)
        if self.separator == " ":
            line = line.replace("\t", " ").strip()
        return (line.replace("::", _UNIT) if self.separator == "::" else line).rstrip(" \n") + "\n"

    def _unquoted(self, cell: str) -> str:
        whole = not self.is_quoted and cell.startswith('"') and _QUOTED_CELL.fullmatch(cell)
        return whole[1].replace('""', '"').strip() if whole else cell


def read_delimited(
    pieces: Iterator[str], path: FilePath, layout: Layout, is_csv: bool, is_tsv: bool = False
) -> Table:
    csv.field_size_limit(max(csv.field_size_limit(), 1 << 27))
    texts, lines = whole_lines(pieces), list[str]()
    for text in texts:
        lines += text[:-1].split("\n")
        if sum(bool(line.strip()) and not _COMMENT.match(line) for line in lines) > SAMPLE_ROWS:
            break
    separators = ["\t", ";", ",", "|"] if layout.has_prose else ["\t", "::", ";", ",", "|", " "]
    if is_tsv and layout.has_prose and not layout.names:  # no header can prove that a comma is a separator
        separators = ["\t"]
    dialects = [_Dialect(each, each != "\t" or is_csv, layout.has_comments) for each in separators]
    samples = {each: each.sample(lines, path) for each in dialects}
    # pandas quotes a TSV's cell of several lines, whereas other programs leave quotation marks as text.
    quoted = replace(dialects[0], is_quoted=True)
    if len(_widths(rows := quoted.sample(lines, path))) == 1 < len(_widths(samples[dialects[0]])):
        del samples[dialects[0]]
        dialects[0], samples = quoted, {quoted: rows, **samples}
    if not samples[dialects[0]]:
        return Table()
    dialect, (number, first), is_header = _named_header(lines, samples, layout, path) or _by_shape(
        samples, layout, path
    )
    if not is_header and not is_csv:
        _refuse_two_separators(dialect, samples, path)
    header = [first[0].lstrip("#% "), *first[1:]] if is_header and layout.has_comments else first
    places = layout.places(path, header if is_header else None, first)
    start = number + is_header * (1 + "".join(first).count("\n"))
    body = chain(["".join(f"{line}\n" for line in lines[start - 1 :])], texts)
    blocks = _blocks(body, path, dialect, start, first if is_header else None, len(first), places, layout)
    return Table(header if is_header else None, places, blocks, dialect.separator)


def _widths(rows: list[Row]) -> Counter[int]:
    return Counter(len(cells) for _, cells in reversed(rows))


def _named_header(
    lines: list[str], samples: dict[_Dialect, list[Row]], layout: Layout, path: FilePath
) -> tuple[_Dialect, Row, bool] | None:
    """The first row that has the user's names, or names that the caller knows. It proves the separator."""
    found = []
    for dialect, rows in samples.items():
        candidates, last_width = [], 0
        for number, cells in rows[: ROWS_ABOVE_HEADER + 1]:
            if len(cells) != last_width or last_width == 1:  # after a full row of its width, it is data
                candidates.append((number, cells))
            last_width = len(cells) if all(cells) else 0
        if rows and layout.has_comments and (number := rows[0][0] - 1) and _COMMENT.match(lines[number - 1]):
            last_comment = dialect.rows([lines[number - 1].lstrip("#% \t")], path, number, False)
            candidates += [row for row in last_comment if len(row[1]) == len(rows[0][1])]
        for row in candidates:
            cells = [row[1][0].lstrip("#% "), *row[1][1:]] if layout.has_comments else row[1]
            named = sum(bool(places_named(name, cells)) for name in layout.names)
            if named or layout.by_header(cells):
                # A title that names the columns in words must not win over their header.
                is_title = dialect.separator == " " and any(len(each) != len(cells) for _, each in rows[-1:])
                found.append(((-named, is_title, len(cells) == 1, row[0], -len(cells)), dialect, row))
    if not found and layout.names:
        start = next(filter(str.strip, lines)).strip()
        raise InputError(
            f"{path} has no header with the field {layout.names[0]!r}: it starts with {start[:200]!r}"
        )
    if not found:
        return None
    _, dialect, row = min(found, key=lambda each: each[0])
    # A table of one column has no separator, so a comma is text.
    return dialect if row[1][1:] else _Dialect(_UNIT, dialect.is_quoted, layout.has_comments), row, True


def _by_shape(
    samples: dict[_Dialect, list[Row]], layout: Layout, path: FilePath
) -> tuple[_Dialect, Row, bool]:
    """The separator that gives the most rows one width, and the first such row."""

    def fit(dialect: _Dialect) -> tuple[int, ...]:
        """Prose holds other separators too, so one that gives every row a known layout goes first."""
        rows = [cells for _, cells in samples[dialect]]
        is_specified = layout.has_prose and all(
            len(row) > 1 and layout.by_specification(len(row)) for row in rows
        )
        cut_cells = sum(cell.count('"') % 2 for row in rows for cell in row)
        is_tab, is_space = dialect.separator == "\t", dialect.separator == " "
        return is_specified, is_tab, not is_space, widths[dialect][1], -cut_cells

    widths = {each: _widths(rows).most_common(1)[0] for each, rows in samples.items() if rows}
    fitting = [
        each for each, (width, count) in widths.items() if width > 1 and 2 * count >= len(samples[each])
    ]
    dialect = max(fitting, key=fit, default=next(iter(samples)))
    rows = samples[dialect]
    width = widths[dialect][0] if fitting else len(rows[0][1])
    place = next(place for place, (_, cells) in enumerate(rows) if len(cells) == width)
    for number, cells in rows[:place]:
        is_cut = cells[0].startswith('"') and cells[0].count('"') % 2
        if is_cut or sum(map(bool, cells)) > 1 or len(cells[0].split()) == width or place > ROWS_ABOVE_HEADER:
            problem = f"{cells!r:.80} may be a title or a row, but the others have {width} cells"
            raise InputError(f"{path}, line {number}: {problem}. Separate all alike, or delete a title")
    below = [cells for _, cells in rows[place + 1 :]]
    # A spreadsheet pads the title above a header with empty cells.
    if (
        below
        and not any(rows[place][1][1:])
        and width > 1
        and _is_header(below[0], below[1:], dialect.separator)
    ):
        return dialect, rows[place + 1], True
    if layout.columns and rows[place][1] == ["0", "1"]:  # whoever meant a header would give its names
        return dialect, rows[place], False
    return dialect, rows[place], _is_header(rows[place][1], below, dialect.separator)


def _refuse_two_separators(chosen: _Dialect, samples: dict[_Dialect, list[Row]], path: FilePath) -> None:
    """Between spaces, a name may hold a bar or a comma, as `sp|P69905` does."""
    rows, spaced = samples[chosen], samples.get(replace(chosen, separator=" "))
    if chosen.separator in (",", "|", ";") and spaced and all(" " in "".join(cells) for _, cells in rows):
        widths = _widths(spaced)
        if len(widths) == 1 and min(widths) >= min(_widths(rows)):
            problem = f"its cells may be separated by {chosen.separator!r} or by spaces"
            raise InputError(f"{path}: {problem}. Put a header above them, with the same separator")


def _is_header(cells: list[str], below: list[list[str]], separator: str) -> bool:
    """Whether a row has words above numbers or dates, or pandas' names for unnamed columns."""
    columns = list(zip(*(each for each in below if each != cells), strict=False))
    unnamed = [str(place) for place in range(len(cells))]
    if cells == ["", *unnamed[:-1]] or (cells == unnamed and below):
        values = set(chain(*columns[:2]))  # 0 and 1 are also the first edge of many a graph
        is_row = len({"0", "1"} & values) > (len(cells) > 2) or (
            separator == " " and all(map(str.isdigit, values))
        )
        return not cells[0] or not is_row
    has_numbers = any(
        all(map(_NUMBER_OR_DATE.fullmatch, column)) and (not name or name not in MISSING)
        for name, column in zip(cells, columns, strict=False)
    )
    return (
        has_numbers
        and not any(map(_NUMBER_OR_DATE.fullmatch, cells))
        and not set(cells) & set(chain(*columns)) - {""}
    )


def _blocks(
    texts: Iterator[str],
    path: FilePath,
    dialect: _Dialect,
    line: int,
    header: list[str] | None,
    width: int,
    places: list[int],
    layout: Layout,
) -> Iterator[Block]:
    waiting: deque[str] = deque()

    def feed() -> Iterator[str]:
        """A quoted cell may go on into the next text."""
        nonlocal line
        while waiting or (more := next(texts, "")):
            waiting.extend(() if waiting else more[:-1].split("\n"))
            line += 1
            yield waiting.popleft()

    # A row may lack its last cell, unless that is needed.
    least = max(places[0] + 1 if layout.has_metadata else max(places) + 1, width - 1)
    last_width = width + 1
    for text in filter(None, texts):
        columns = _plain_columns(text, dialect, width, places)
        if columns and not (header and header[places[0]] in columns[0]):
            yield Block(str(path), range(line, line := line + len(columns[0])), columns)
            last_width = width
            continue
        waiting.extend(text[:-1].split("\n"))
        rows = []
        for number, cells in dialect.rows(feed(), path, line, strict=width > 1):
            if cells and (cells != header or width == 1):  # files that were joined repeat the header
                if len(cells) < width and cells[-1].startswith('"') and cells[-1].count('"') % 2:
                    problem = "a quoted cell may go on in the next line: give format 'csv' if it does"
                    raise InputError(f"{path}, line {number}: {problem}")
                if any(cells[width:]) or len(cells) < least:
                    problem = f"the row is malformed ({len(cells)} cells, where the others have {width})"
                    raise InputError(f"{path}, line {number}: {problem}; quote cells that hold separators")
                if layout.has_prose and any(places) and last_width + len(cells) - 1 <= width:
                    problem = "this short row may be the rest of a cell above: quote a cell of several lines"
                    raise InputError(f"{path}, line {number}: {problem}")
                last_width = len(cells)
                rows.append((number, [*cells, ""]))
            if not waiting:
                break
        if rows:
            yield Block(str(path), [row[0] for row in rows], [[row[1][at] for row in rows] for at in places])


def _plain_columns(text: str, dialect: _Dialect, width: int, places: list[int]) -> list[list[str]] | None:
    """One split serves a whole block whose rows are all alike, which is ten times as fast."""
    if any(mark in text for mark in ('"#%\0' if dialect.has_comments else '"\0')):
        return None
    separator, rows = dialect.separator, text.count("\n")
    marked = text.replace("\n", f"{separator}\0{separator}")
    cells = marked.split() if separator == " " else marked.split(separator)[:-1]
    if len(cells) != rows * (width + 1) or cells[width :: width + 1].count("\0") != rows:
        return None
    columns = [cells[place :: width + 1] for place in places]
    may_be_padded = not text.isascii() or any(space in text for space in set(" \t\v\f") - {separator})
    if separator != " " and may_be_padded:
        columns = [list(map(str.strip, column)) for column in columns]
    return columns if any(map(all, columns)) else None  # or else a row may be empty


def whole_lines(pieces: Iterator[str]) -> Iterator[str]:
    held: list[str] = []
    for piece in pieces:
        lines, end, rest = piece.rpartition("\n")
        if end:
            yield "".join([*held, lines, end])
            held = []
        held.append(rest)
    if any(held):
        yield "".join([*held, "\n"])
