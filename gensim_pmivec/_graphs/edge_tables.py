"""Which columns of a table hold its edges."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from gensim_pmivec._io.tables import Column, Layout, Table, places_matching
from gensim_pmivec.errors import InputError

Columns = Sequence[Column]

# The names that a header may have, as regular expressions.
_END = r"({})[ _.]?(node|vertex)?[ _.]?(id|name)?|(node|vertex|id|protein|gene)[ _.]?({})"
_SOURCE = _END.format("source|src|from|start", "1|a")
_TARGET = _END.format("target|dst|dest|destination|to|end", "2|b")
_HEAD_OR_TAIL = r"(head|tail)[ _.]?(node|vertex|entity)?[ _.]?(id|name)?"
_WEIGHT = r"(edge[ _.]?)?(weights?|count|strength|value)|combined_score"
_ROW_NUMBER = r"(edge[ _.]?|row[ _.]?)?id|index|unnamed: 0|__index_level_0__|"
_NO_WEIGHT = rf"{_ROW_NUMBER}|(edge[ _.]?)?(type|label|key|name|relation|interaction|time(stamp|set)?|date)"

_ADVICE = (
    "give the columns of the source, the target and any weight; or say whether a third column holds weights, "
    "with weighted=True or weighted=False (--weighted or --no-weighted)"
)


@dataclass(frozen=True)
class EdgeColumns:
    """What the user said of the columns."""

    columns: Columns | None
    weighted: bool | None

    def __post_init__(self) -> None:
        columns = Layout(_ADVICE, self.columns).columns
        if columns is not None and len(columns) not in (2, 3):
            raise InputError(f"columns must be the source, the target and perhaps the weight, not {columns}")

    def layout(self, has_weights: bool | None = None) -> Layout:
        """Describe the wanted columns. `has_weights` is what the file's format says of a third one."""
        weighted = has_weights if self.weighted is None else self.weighted

        def by_specification(width: int) -> list[int] | None:
            if width <= 2 or weighted is False:
                return [0, 1]
            return [0, 1, 2] if weighted and (width == 3 or has_weights) else None

        columns = self.columns[:2] if self.columns and self.weighted is False else self.columns
        return Layout(_ADVICE, columns, self._by_header, by_specification, has_comments=True)

    def check(self, table: Table, name: object) -> None:
        """Refuse to use or to leave out a column that may hold weights, unless the user said so."""
        header = table.header or []
        has_weights = len(table.places) == 3
        if not self.columns and set(table.places[:2]) & set(places_matching(_WEIGHT, header)):
            raise InputError(f"{name} has the columns {header!r:.200}, and weights are no nodes: {_ADVICE}")
        unknown = [header[place] for place in _places_except(_NO_WEIGHT, header, table.places)]
        if unknown and not has_weights and not self.columns and self.weighted is not False:
            raise InputError(f"{name} has the columns {unknown!r:.200}, which may be weights: {_ADVICE}")
        if self.weighted and not has_weights:
            raise InputError(f"weighted=True, but {name} has no column of weights")

    def _by_header(self, header: list[str]) -> list[int] | None:
        ends = _source_and_target(header)
        if not ends or self.weighted is False:
            return ends
        weights = places_matching(_WEIGHT, header)
        if self.weighted and not weights:
            weights = _places_except(_NO_WEIGHT, header, ends)
        return ends + weights if len(weights) == 1 else ends


def _source_and_target(header: list[str]) -> list[int] | None:
    sources = places_matching(_SOURCE, header)
    targets = places_matching(_TARGET, header)
    if len(sources) == len(targets) == 1:
        return sources + targets
    # Arcs go from tail to head, and a knowledge graph's triples from head to tail. The source is first.
    ends = places_matching(_HEAD_OR_TAIL, header)
    if len(ends) == 2:
        return ends
    # Beside a row number or a weight, the other two columns can only be the nodes.
    ends = _places_except(f"{_ROW_NUMBER}|{_WEIGHT}", header)
    has_names = all(header[1:]) and not any(re.match(r"[-+.]?\d", cell) for cell in header)
    return ends if len(ends) == 2 < len(header) and (has_names or header == ["", "0", "1"]) else None


def _places_except(pattern: str, header: list[str], used: Sequence[int] = ()) -> list[int]:
    known = [*used, *places_matching(pattern, header)]
    return [place for place in range(len(header)) if place not in known]
