"""Edge lists in files, and which columns of a table hold its edges."""

import re
from collections.abc import Sequence
from numbers import Integral
from typing import Any

import numpy as np

from gensim_pmivec._graphs.graph import Edges, as_number, as_weights, first_bad_weight, weight_problem
from gensim_pmivec._graphs.tables import Table
from gensim_pmivec._paths import FilePath
from gensim_pmivec._text import _words
from gensim_pmivec._text.raw_files import Decoding
from gensim_pmivec._text.table import place_of, places_named
from gensim_pmivec._warning import warn

Columns = Sequence[str | int]

_SOURCE, _TARGET = (
    re.compile(
        rf"({words})[ _.]?(node|vertex)?[ _.]?(id|name)?|(node|vertex|id)[ _.]?({marks})", re.IGNORECASE
    )
    for words, marks in (
        ("source|src|from|start|head", "1|a"),
        ("target|dst|dest|destination|to|end|tail", "2|b"),
    )
)
_WEIGHT = re.compile(r"(edge[ _.]?)?(weights?|count|strength|value)", re.IGNORECASE)
_ROW_NUMBER = re.compile(r"(edge[ _.]?|row[ _.]?)?id|index|unnamed: 0", re.IGNORECASE)
# In a longer list, a first row whose names never come again is more likely a header than an edge.
_FEW_EDGES = 10


def read_edge_files(
    paths: Sequence[FilePath], decoding: Decoding, columns: Columns | None, weighted: bool | None
) -> Edges:
    numbers: dict[str, int] = {}
    ends, weights, have_weights = [np.zeros(0, np.int32)], [np.zeros(0)], {}
    for path in paths:
        table = Table(path, decoding, lambda cells: _is_header(cells, columns))
        if not table.sample:
            continue
        places = edge_columns(table.header, table.sample[0].cells, table.width, columns, weighted, path)
        have_weights[len(places) == 3], first_block = path, len(ends)
        for lines, (sources, targets, *written) in table.blocks(places):
            ends.append(numbered_ends(sources, targets, numbers))
            for cells in written:
                weights.append(as_weights(cells))
                if (bad := first_bad_weight(weights[-1])) is not None:
                    problem = weight_problem(sources[bad], targets[bad], cells[bad])
                    raise ValueError(f"{path}, line {lines[bad]}: {problem}")
        if not table.header and not columns:
            _warn_of_header(table, ends[first_block:])
    if len(have_weights) > 1:
        raise ValueError(f"{have_weights[True]} has weights, and {have_weights[False]} has none")
    both = np.concatenate(ends)
    return Edges(
        list(numbers), both[::2], both[1::2], np.concatenate(weights) if True in have_weights else None
    )


def numbered_ends(sources: Sequence[Any], targets: Sequence[Any], numbers: dict[Any, int]) -> np.ndarray:
    """The numbers of each source and its target, in turn. A new node gets the next number."""
    names: list[Any] = [None] * (2 * len(sources))
    names[::2], names[1::2] = sources, targets
    _words.look_up(names, numbers, ids := np.empty(len(names), np.int32), 0, True)
    return ids


def check_columns(columns: Columns | None) -> None:
    if columns is not None and not (
        isinstance(columns, list | tuple)
        and all(isinstance(each, str) or (isinstance(each, Integral) and int(each) >= 0) for each in columns)
        and len(set(columns)) == len(columns) in (2, 3)
    ):
        raise ValueError(
            "columns must be the names, or the places from 0, of the source, the target and perhaps the "
            f"weight, not {columns!r:.80}"
        )


def edge_columns(
    header: list[str] | None,
    first_row: Sequence[Any],
    width: int,
    columns: Columns | None,
    weighted: bool | None,
    name: FilePath,
) -> list[int]:
    """The places of the source, the target and any weight. A column that may be either is not guessed at."""
    has = (
        f"{name} has the columns {header!r:.200}" if header else f"{name} has rows such as {first_row!r:.80}"
    )
    if columns:
        places = [place_of(c, header or [], name) if isinstance(c, str) else int(c) for c in columns]
        ends, weights = places[:2], places[2:]
    else:
        named = [place for place in range(width) if not header or header[place]]
        if header and len(named) > 2:
            named = [place for place in named if not _ROW_NUMBER.fullmatch(header[place])]
        nodes = [place for place in named if not (header and _WEIGHT.fullmatch(header[place]))]
        ends = _named_ends(header or []) or (nodes if len(nodes) > 1 else named)[:2]
        others = [place for place in named if place not in ends]
        if header and len(others) > 1 and not _named_ends(header):
            raise ValueError(f"{has}: give the columns of the source, the target and any weight")
        weights = [place for place in others if not header or _WEIGHT.fullmatch(header[place])]
        is_clear = len(weights) == 1 or not others
        weights = weights or [
            p for p in others if p < len(first_row) and not np.isnan(as_number(first_row[p]))
        ]
        if weighted is not False and not is_clear and len(weights) > bool(weighted):
            raise ValueError(
                f"{has}, and which holds weights, if any, is not clear: give the columns of the source, "
                "the target and any weight"
            )
    if len(ends) < 2 or max(ends + weights) >= width:
        raise ValueError(f"{has}, which is too few: an edge needs a source and a target")
    if weighted and not weights:
        raise ValueError(f"{has}, and so no weights")
    return ends if weighted is False else ends + weights


def _named_ends(header: list[str]) -> list[int]:
    found = [
        [place for place, cell in enumerate(header) if end.fullmatch(cell)] for end in (_SOURCE, _TARGET)
    ]
    return found[0] + found[1] if len(found[0]) == len(found[1]) == 1 else []


def _is_header(cells: list[str], columns: Columns | None) -> bool:
    if names := [each for each in columns or () if isinstance(each, str)]:
        return any(places_named(name, cells) for name in names) or bool(_named_ends(cells))
    marks = (pattern.fullmatch(cell) for cell in cells for pattern in (_ROW_NUMBER, _WEIGHT))
    return bool(_named_ends(cells)) or (len(cells) > 2 and any(marks) and all(np.isnan(as_weights(cells))))


def _warn_of_header(table: Table, ends: list[np.ndarray]) -> None:
    first = table.sample[0]
    if len(table.sample) <= _FEW_EDGES or any(character.isdigit() for character in first.cells[0][:1]):
        return
    if sum(int(np.isin(block, ends[0][:2]).sum()) for block in ends) == 2:
        warn(
            f"{table.path}, line {first.number}: {first.cells!r:.80} was read as an edge, but its nodes have "
            "no other. If it is a header, give the columns by name; if not, give them as 0 and 1"
        )
