"""The map of words, and the neighbours that its script looks up."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from gensim import matutils
from gensim.models import KeyedVectors
from scipy.cluster.hierarchy import fcluster, linkage
from sklearn.manifold import TSNE
from sklearn.preprocessing import minmax_scale
from wcwidth import wcswidth

from gensim_pmivec._cli.terminal import printable
from gensim_pmivec.evaluation._lookup import unit_rows

AREA = 860, 620
MAPPED_WORDS = 240
MAX_WANTED = 100
LISTED_WORDS = 3000
NEIGHBOURS = 12
_COLOURS = 8
_PERPLEXITY = 12
_GRID = 4  # pixels between the places that a label may take
_LABEL_HEIGHT, _LABEL_GAP = 16, 6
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
    """Give each word in turn the free place nearest its point. Words that find no room are left off."""
    points = _flatten(units)
    colours = fcluster(linkage(points, "ward"), _COLOURS, "maxclust") if len(words) > 1 else [1]
    xs, ys = np.ogrid[0 : AREA[0] : _GRID, 0 : AREA[1] : _GRID]
    # For each place, the widest label that could have its centre there.
    room = np.where(np.minimum(ys, AREA[1] - ys) < _LABEL_HEIGHT, 0.0, 2 * np.minimum(xs, AREA[0] - xs))
    labels = []
    for number, (word, (x, y)) in enumerate(zip(words, (0.06 + 0.88 * points) * AREA, strict=True)):
        text = word if len(word) <= _LONGEST_LABEL else f"{word[: _LONGEST_LABEL - 1]}…"
        width = _width(text) + _LABEL_GAP
        distances = np.where(room >= width, (xs - x) ** 2 + (ys - y) ** 2, np.inf)
        if np.isfinite(distances.min()):
            x, y = np.multiply(np.unravel_index(distances.argmin(), room.shape), _GRID)
            np.minimum(room, 2 * abs(xs - x) - width, out=room, where=abs(ys - y) < _LABEL_HEIGHT)
            labels.append(Label(number, text, float(x), float(y), colours[number]))
    return labels


def _flatten(units: np.ndarray) -> np.ndarray:
    """Points in the unit square, by t-SNE."""
    if len(units) == 1:
        return np.full((1, 2), 0.5)
    # The exact method does not depend on threads, and a random start works even for equal vectors.
    tsne = TSNE(
        perplexity=min(_PERPLEXITY, len(units) / 3),
        early_exaggeration=4,
        max_iter=500,
        method="exact",
        init="random",
        random_state=0,
    )
    return minmax_scale(tsne.fit_transform(units))


def _width(label: str) -> float:
    """In pixels, near enough for any common sans-serif font."""
    narrow, wide = (sum(character in kind for character in label) for kind in ("fijlrt'", "mwMW"))
    return 7.6 * wcswidth(label) - 3.2 * narrow + 4 * wide
