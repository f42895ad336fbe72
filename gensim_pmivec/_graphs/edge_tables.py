"""Which columns of a table hold its edges."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from gensim_pmivec._io.tables import Column, Layout, Table, places_matching
from gensim_pmivec.errors import InputError

Columns = Sequence[Column]

ROW_NUMBER = r"(edge[ _.]?|row[ _.]?)?id|index|unnamed: 0|__index_level_0__|"
_END = r"({})[ _.]?(node|vertex)?[ _.]?(id|name)?|(node|vertex|id|protein|gene)[ _.]?({})"
_SOURCE, _TARGET = (
    _END.format("source|src|from|start", "1|a"),
    _END.format("target|dst|dest|destination|to|end", "2|b"),
)
_WEIGHT = r"(edge[ _.]?)?(weights?|count|strength|value)|combined_score"
_NO_WEIGHT = rf"{ROW_NUMBER}|(edge[ _.]?)?(type|label|key|name|relation|interaction|time(stamp|set)?|date)"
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
        if (columns := Layout(_ADVICE, self.columns).columns) is not None and len(columns) not in (2, 3):
            raise InputError(f"columns must be the source, the target and perhaps the weight, not {columns}")

    def layout(self, has_weights: bool | None = None) -> Layout:
        """`has_weights` is what the file's format says of a third column."""
        weighted = has_weights if self.weighted is None else self.weighted

        def by_specification(width: int) -> list[int] | None:
            if width <= 2 or weighted is False:
                return [0, 1]
            return [0, 1, 2] if weighted and (width == 3 or has_weights) else None

        columns = self.columns[:2] if self.columns and self.weighted is False else self.columns
        return Layout(_ADVICE, columns, self._by_header, by_specification, has_comments=True)

    def check(self, table: Table, name: object) -> None:
        """A column that may hold weights is neither used nor left out without the user's word."""
        header, has_weights = table.header or [], len(table.places) == 3
        if not self.columns and set(table.places[:2]) & set(places_matching(_WEIGHT, header)):
            raise InputError(f"{name} has the columns {header!r:.200}, and weights are no nodes: {_ADVICE}")
        unknown = [header[place] for place in _others(header, table.places)]
        if unknown and not has_weights and not self.columns and self.weighted is not False:
            raise InputError(f"{name} has the columns {unknown!r:.200}, which may be weights: {_ADVICE}")
        if self.weighted and not has_weights:
            raise InputError(f"weighted=True, but {name} has no column of weights")

    def _by_header(self, header: list[str]) -> list[int] | None:
        if not (ends := _ends(header)) or self.weighted is False:
            return ends
        weights = places_matching(_WEIGHT, header) or (_others(header, ends) if self.weighted else [])
        return ends + weights if len(weights) == 1 else ends


def _ends(header: list[str]) -> list[int] | None:
    sources, targets = places_matching(_SOURCE, header), places_matching(_TARGET, header)
    if len(sources) == len(targets) == 1:
        return sources + targets
    # Arcs go from tail to head, and a knowledge graph's triples from head to tail. The source is first.
    if len(arc := places_matching(r"(head|tail)[ _.]?(node|vertex|entity)?[ _.]?(id|name)?", header)) == 2:
        return arc
    known = places_matching(f"{ROW_NUMBER}|{_WEIGHT}", header)
    rest = [place for place in range(len(header)) if place not in known]
    has_names = all(header[1:]) and not any(re.match(r"[-+.]?\d", cell) for cell in header)
    return rest if known and len(rest) == 2 and (has_names or header == ["", "0", "1"]) else None


def _others(header: list[str], ends: list[int]) -> list[int]:
    known = ends + places_matching(_NO_WEIGHT, header)
    return [place for place in range(len(header)) if place not in known]
