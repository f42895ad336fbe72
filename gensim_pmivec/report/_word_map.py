"""Which words are on the map, and where."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from sklearn.manifold import TSNE
from sklearn.preprocessing import minmax_scale
from wcwidth import wcswidth

from gensim_pmivec.report._word_lists import neighbour_rows

AREA = 860, 620
MAPPED_WORDS = 240
MAX_WANTED = 100
_COMMON_WORDS = 3000
_AROUND_WANTED = 6
_COLOURS = 8
_PERPLEXITY = 12
_GRID = 4  # pixels between the places that a label may take
_LABEL_HEIGHT, _LABEL_GAP = 16, 6
_LONGEST_LABEL = 18


class Label(NamedTuple):
    word: int  # its place in the script's data
    text: str
    x: float
    y: float
    colour: int


def mapped_rows(units: np.ndarray, counts: np.ndarray, wanted: Sequence[int]) -> list[int]:
    """Choose the map's words: those that are wanted, their neighbours, and then common ones."""
    around = [row for near in neighbour_rows(units, wanted) for row in near[:_AROUND_WANTED]]
    return list(dict.fromkeys([*wanted, *around, *_most_distinctive_first(units, counts)]))[:MAPPED_WORDS]


def _most_distinctive_first(units: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Order common words by their angle from the mean, since "the" and its like lie near it."""
    common = np.argsort(-counts, kind="stable")[:_COMMON_WORDS]
    candidates = common[: 5 * MAPPED_WORDS]
    mean = np.sqrt(counts[common]) @ units[common]
    return candidates[np.argsort(units[candidates] @ mean, kind="stable")]


def place_labels(words: list[str], units: np.ndarray) -> list[Label]:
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
    """Project the vectors into the unit square, by t-SNE."""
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
    """Estimate the width in pixels, near enough for any common sans-serif font."""
    narrow, wide = (sum(character in kind for character in label) for kind in ("fijlrt'", "mwMW"))
    return 7.6 * wcswidth(label) - 3.2 * narrow + 4 * wide
