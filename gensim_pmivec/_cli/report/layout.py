"""Places on a plane for labels, near where their vectors are near."""

import numpy as np

_PERPLEXITY = 12
_GRID = 4  # pixels between the places that a label may take


def flatten(vectors: np.ndarray) -> np.ndarray:
    """Points in the unit square, by t-SNE."""
    from sklearn.manifold import TSNE
    from sklearn.preprocessing import minmax_scale

    if len(vectors) == 1:
        return np.full((1, 2), 0.5)
    perplexity = min(_PERPLEXITY, len(vectors) / 3)
    # The exact method does not depend on threads, and a random start works even for equal vectors.
    tsne = TSNE(
        perplexity=perplexity,
        early_exaggeration=4,
        max_iter=500,
        method="exact",
        init="random",
        random_state=0,
    )
    return minmax_scale(tsne.fit_transform(vectors))


def spread(points: np.ndarray, sizes: np.ndarray, area: tuple[int, int]) -> list[tuple[float, float] | None]:
    """Give each label in turn the free place nearest its point, or None if there is no room left."""
    xs, ys = np.ogrid[0 : area[0] : _GRID, 0 : area[1] : _GRID]
    taken: list[tuple[float, float, float, float]] = []
    places: list[tuple[float, float] | None] = []
    for (x, y), (width, height) in zip((0.06 + 0.88 * points) * area, sizes, strict=True):
        cost = (xs - x) ** 2 + (ys - y) ** 2
        cost[
            (abs(xs - area[0] / 2) > (area[0] - width) / 2) | (abs(ys - area[1] / 2) > area[1] / 2 - height)
        ] = np.inf
        for other_x, other_y, other_width, other_height in taken:
            cost[_span(other_x, width + other_width), _span(other_y, height + other_height)] = np.inf
        column, row = np.unravel_index(cost.argmin(), cost.shape)
        place = (float(column * _GRID), float(row * _GRID)) if np.isfinite(cost[column, row]) else None
        places.append(place)
        if place:
            taken.append((*place, width, height))
    return places


def _span(centre: float, length: float) -> slice:
    """The grid lines strictly inside a stretch."""
    return slice(max(int((centre - length / 2) // _GRID) + 1, 0), -int(-(centre + length / 2) // _GRID))
