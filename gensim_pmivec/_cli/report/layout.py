"""Places on a plane for labels, near where their vectors are near."""

import numpy as np
from scipy.spatial.distance import cdist

_NEIGHBOURS = 12
_STEPS = 400
_GRID = 4  # pixels between the places that a label may take


def flatten(vectors: np.ndarray) -> np.ndarray:
    """Points in the unit square, by a plain t-SNE that starts from the principal components."""
    count = len(vectors)
    centred = vectors.astype(np.float64) - vectors.mean(axis=0)
    points = centred @ np.linalg.eigh(centred.T @ centred)[1][:, -2:]
    if count > 3:
        points *= 0.01 / (points.std() + 1e-12)
        wanted, velocity = _affinities(centred), np.zeros_like(points)
        for step in range(_STEPS):
            closeness = 1 / (1 + cdist(points, points, "sqeuclidean"))
            np.fill_diagonal(closeness, 0)
            exaggeration = 4 if step < _STEPS // 4 else 1
            pull = (exaggeration * wanted - closeness / closeness.sum()) * closeness
            velocity = 0.8 * velocity + count / 4 * (pull @ points - pull.sum(axis=1)[:, None] * points)
            points += velocity
    return (points - points.min(axis=0) + 1e-9) / (np.ptp(points, axis=0) + 2e-9)


def _affinities(vectors: np.ndarray) -> np.ndarray:
    """By the rank of each neighbour, which spares the search for a width for each word."""
    distances = cdist(vectors, vectors)
    np.fill_diagonal(distances, np.inf)
    ranks = distances.argsort(axis=1).argsort(axis=1)
    weights = np.exp(-3.0 * ranks / _NEIGHBOURS)
    np.fill_diagonal(weights, 0)
    return (weights + weights.T) / (2 * weights.sum())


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
