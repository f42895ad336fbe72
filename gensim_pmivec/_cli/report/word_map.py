"""The map of words, and the neighbours that its script looks up."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from gensim import matutils
from gensim.models import KeyedVectors
from scipy.cluster.hierarchy import fcluster, linkage

from gensim_pmivec._cli.report.layout import flatten, spread
from gensim_pmivec._cli.terminal import display_width, printable
from gensim_pmivec.evaluation._vocabulary import unit_rows

AREA = 860, 620
MAPPED_WORDS = 240
MAX_WANTED = 100
LISTED_WORDS = 3000
NEIGHBOURS = 12
_COLOURS = 8
_LONGEST_LABEL = 18
_COSINES_AT_ONCE = 1 << 23


class Label(NamedTuple):
    word: int  # its place in the script's data
    text: str
    x: float
    y: float
    colour: int


def word_map(vectors: KeyedVectors, wanted: Sequence[Any]) -> tuple[list[Label], dict[str, Any]]:
    """The labels on the map, and the data for the script."""
    if len(wanted) > MAX_WANTED:
        raise ValueError(f"the map has room for {MAX_WANTED} words of your own, not {len(wanted)}")
    units = unit_rows(vectors.vectors)
    common = np.argsort(-vectors.expandos["count"], kind="stable")[:LISTED_WORDS]
    asked = [vectors.key_to_index[word] for word in wanted]
    around = [row for near, _ in _neighbours(units, asked) for row in near[: NEIGHBOURS // 2]]
    distinctive = _most_distinctive_first(vectors, units, common)
    mapped = list(dict.fromkeys([*asked, *around, *distinctive]))[:MAPPED_WORDS]
    listed = list(dict.fromkeys([*mapped, *common]))
    neighbours = _neighbours(units, listed)
    rows = list(dict.fromkeys([*listed, *(row for near, _ in neighbours for row in near)]))
    number = {row: place for place, row in enumerate(rows)}
    data = {
        "words": [printable(vectors.index_to_key[row]) for row in rows],
        "counts": vectors.expandos["count"][listed].tolist(),
        "neighbours": [
            [[number[row], round(float(cosine), 3)] for row, cosine in zip(*found, strict=True)]
            for found in neighbours
        ],
    }
    return _labels(data["words"][: len(mapped)], units[mapped]), data


def _most_distinctive_first(vectors: KeyedVectors, units: np.ndarray, common: np.ndarray) -> np.ndarray:
    """Common words, first those that point furthest from the mean: "the" and its like say little."""
    candidates = common[: 5 * MAPPED_WORDS]
    mean = np.sqrt(vectors.expandos["count"][common]) @ units[common]
    return candidates[np.argsort(units[candidates] @ mean, kind="stable")]


def _neighbours(units: np.ndarray, rows: Sequence[int]) -> list[tuple[np.ndarray, np.ndarray]]:
    results, step = [], max(_COSINES_AT_ONCE // len(units), 16)
    for start in range(0, len(rows), step):
        part = list(rows[start : start + step])
        for row, cosines in zip(part, units[part] @ units.T, strict=True):
            best = matutils.argsort(cosines, NEIGHBOURS + 1, reverse=True)
            best = best[best != row][:NEIGHBOURS]
            results.append((best, cosines[best]))
    return results


def _labels(words: list[str], units: np.ndarray) -> list[Label]:
    texts = [word if len(word) <= _LONGEST_LABEL else f"{word[: _LONGEST_LABEL - 1]}…" for word in words]
    widths = np.array([_width(text) for text in texts])
    points = flatten(units)
    places = spread(points, np.column_stack([widths + 6, np.full(len(words), 16)]), AREA)
    groups = fcluster(linkage(points, "ward"), _COLOURS, "maxclust") if len(words) > 1 else [1]
    return [
        Label(number, text, *place, group)
        for number, (text, place, group) in enumerate(zip(texts, places, groups, strict=True))
        if place
    ]


def _width(label: str) -> float:
    """In pixels, near enough for any common sans-serif font."""
    narrow, wide = (sum(character in kind for character in label) for kind in ("fijlrt'", "mwMW"))
    return 7.6 * display_width(label) - 3.2 * narrow + 4 * wide
