"""The map of words, and the neighbours that its script looks up."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from gensim import matutils
from gensim.models import KeyedVectors
from scipy.cluster.hierarchy import fcluster, linkage

from gensim_pmivec._cli.report.layout import flatten, spread
from gensim_pmivec._cli.report.markup import Markup, tag
from gensim_pmivec._cli.terminal import display_width, printable
from gensim_pmivec.evaluation._vocabulary import unit_rows

AREA = 860, 620
MAPPED_WORDS = 240
MAX_WANTED = 100
LISTED_WORDS = 3000
NEIGHBOURS = 12
_COLOURS = 8
_LONGEST_LABEL = 18
_SCORES_AT_A_TIME = 1 << 23


def word_map(vectors: KeyedVectors, wanted: Sequence[Any]) -> tuple[Markup, dict[str, Any]]:
    """The SVG, and the data for the script. The two share the numbering of words."""
    if len(wanted) > MAX_WANTED:
        raise ValueError(f"the map has room for {MAX_WANTED} words of your own, not {len(wanted)}")
    units = unit_rows(vectors.vectors)
    common = np.argsort(-vectors.expandos["count"], kind="stable")[:LISTED_WORDS]
    asked = [vectors.key_to_index[word] for word in wanted]
    around = [row for near, _ in _neighbours(units, asked) for row in near[: NEIGHBOURS // 2]]
    mapped = list(dict.fromkeys([*asked, *around, *_telling(vectors, units, common)]))[:MAPPED_WORDS]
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
    return _drawing(data["words"][: len(mapped)], units[mapped]), data


def _telling(vectors: KeyedVectors, units: np.ndarray, common: np.ndarray) -> np.ndarray:
    """Common words, first those that point furthest from the mean: "the" and its like say little."""
    candidates = common[: 5 * MAPPED_WORDS]
    mean = np.sqrt(vectors.expandos["count"][common]) @ units[common]
    return candidates[np.argsort(units[candidates] @ mean, kind="stable")]


def _neighbours(units: np.ndarray, rows: Sequence[int]) -> list[tuple[np.ndarray, np.ndarray]]:
    results, step = [], max(_SCORES_AT_A_TIME // len(units), 16)
    for start in range(0, len(rows), step):
        part = list(rows[start : start + step])
        for row, cosines in zip(part, units[part] @ units.T, strict=True):
            best = matutils.argsort(cosines, NEIGHBOURS + 1, reverse=True)
            best = best[best != row][:NEIGHBOURS]
            results.append((best, cosines[best]))
    return results


def _drawing(words: list[str], units: np.ndarray) -> Markup:
    labels = [word if len(word) <= _LONGEST_LABEL else f"{word[: _LONGEST_LABEL - 1]}…" for word in words]
    widths = np.array([_width(label) for label in labels])
    points = flatten(units)
    places = spread(points, np.column_stack([widths + 6, np.full(len(words), 16)]), AREA)
    groups = fcluster(linkage(points, "ward"), _COLOURS, "maxclust") if len(words) > 1 else [1]
    texts = (
        tag("text", label, x=place[0], y=place[1], class_=f"group{group}", data_word=number)
        for number, (label, place, group) in enumerate(zip(labels, places, groups, strict=True))
        if place
    )
    box = f"0 0 {AREA[0]} {AREA[1]}"
    return tag("svg", tag("g", id="links"), *texts, id="map", viewBox=box, aria_label="A map of words")


def _width(label: str) -> float:
    """In pixels, near enough for any common sans-serif font."""
    narrow, wide = (sum(character in kind for character in label) for kind in ("fijlrt'", "mwMW"))
    return 7.6 * display_width(label) - 3.2 * narrow + 4 * wide
