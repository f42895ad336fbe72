"""The items of highest inner product with each of many queries, in bounded memory; and their ranks."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

SCORES_AT_A_TIME = 1 << 22
MOST_QUERIES_AT_A_TIME = 512


def queries_at_a_time(topn: int) -> int:
    return int(np.clip(SCORES_AT_A_TIME // (16 * topn), 1, MOST_QUERIES_AT_A_TIME))


def best_items(
    items: np.ndarray, queries: np.ndarray, topn: int, barred: tuple[np.ndarray, np.ndarray]
) -> tuple[np.ndarray, np.ndarray]:
    """A row of items and of scores for each query, best first. Where items run out, the score is -inf.

    `barred` lists queries, and beside each an item that it must not get. Of equal items, the first wins.
    """
    count = len(queries)
    rows, scores = np.zeros((count, topn), np.intp), np.full((count, topn), -np.inf, np.float32)
    start = 0
    while start < len(items):
        # Few items of a block beat the best so far if the blocks grow, so hardly any scores are sorted.
        end = start + min(max(start, 2 * topn, 32), SCORES_AT_A_TIME // count)
        block = queries @ items[start:end].T
        here = (barred[1] >= start) & (barred[1] < end)
        block[barred[0][here], barred[1][here] - start] = -np.inf
        better = np.flatnonzero(block > scores[:, -1:])
        if len(better):
            query, column = np.divmod(better, block.shape[1])
            rows, scores = _merged(rows, scores, query, column + start, block.ravel()[better])
        start = end
    return rows, scores


def _merged(
    rows: np.ndarray, scores: np.ndarray, query: np.ndarray, new_rows: np.ndarray, new_scores: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Merge new items into each query's best so far. `query` must be sorted."""
    topn, place = rows.shape[1], np.arange(len(query)) - np.searchsorted(query, query)
    room = (0, 0), (0, place.max() + 1)
    rows, scores = np.pad(rows, room), np.pad(scores, room, constant_values=-np.inf)
    rows[query, topn + place], scores[query, topn + place] = new_rows, new_scores
    order = np.argsort(-scores, axis=1, kind="stable")[:, :topn]
    return np.take_along_axis(rows, order, 1), np.take_along_axis(scores, order, 1)


def ranks_of(targets: Sequence[Any], lists: Iterable[Sequence[Any]]) -> np.ndarray:
    """Each target's place in its list, from 1, or infinity."""
    pairs = zip(targets, lists, strict=True)
    return np.array([items.index(target) + 1 if target in items else np.inf for target, items in pairs])


def discounted_gains(ranks: np.ndarray) -> np.ndarray:
    return 1 / np.log2(ranks + 1)
