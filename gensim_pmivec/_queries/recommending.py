"""Recommending the next item by one inner product. docs/recommending.md has the formulas."""

from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence, Set
from functools import cached_property
from itertools import chain, islice
from typing import Any

import numpy as np

from gensim_pmivec._core import hyperparameters as hp
from gensim_pmivec._core.linalg import row_lengths, unit
from gensim_pmivec._core.settings import check_number
from gensim_pmivec._queries.ranking import MOST_QUERIES_AT_A_TIME, best_items, queries_at_a_time
from gensim_pmivec._warning import warn
from gensim_pmivec.errors import InputError, InputTypeError

SAMPLED_ITEMS, NEIGHBOUR = 64, 10

History = Iterable[Any]


class Recommender:
    """What `PMIVec.recommender` returns: a copy of what recommending needs, which training does not change.

    Attributes
    ----------
    items : list
        The model's keys.
    item_vectors : array
        A row for each item. Its inner product with a row of `query_vectors` is the item's score.
    """

    def __init__(
        self,
        items: Sequence[Any],
        context: np.ndarray,
        word: np.ndarray,
        counts: np.ndarray,
        is_trained: np.ndarray,
    ) -> None:
        # Items that never met another are all alike, so only their counts can rank them.
        self.items, self._is_trained = list(items), is_trained if is_trained.any() else ~is_trained
        shares = (counts * self._is_trained / (counts @ self._is_trained)).astype(np.float32)
        self.item_vectors = np.zeros((len(counts), context.shape[1] + 1), np.float32)
        directions = np.subtract(context, shares @ context, out=self.item_vectors[:, :-1])
        directions *= (self._is_trained / np.maximum(row_lengths(directions), 1e-30))[:, None]
        if not np.isfinite(self.item_vectors.sum()):
            raise InputError("wv.vectors holds values that are NaN or infinite")
        weight = max(
            hp.POPULARITY * _usual_distance(self.item_vectors, shares.astype(np.float64)), hp.LEAST_POPULARITY
        )
        self.item_vectors[:, -1] = weight * np.log(counts / counts.max())
        self._word = np.subtract(word, shares @ word, dtype=np.float32)

    @cached_property
    def _rows(self) -> dict[Any, int]:
        return dict(zip(self.items, range(len(self.items)), strict=True))

    def query_vectors(self, histories: Iterable[History]) -> np.ndarray:
        """A row for each history, with which to search an inner-product index of `item_vectors`."""
        blocks = map(self._queries, self._blocks(histories, MOST_QUERIES_AT_A_TIME))
        return np.concatenate([self.item_vectors[:0], *blocks])

    def recommend(
        self,
        histories: Iterable[History],
        topn: int = 10,
        *,
        exclude_seen: bool = True,
        candidates: Iterable[Any] | None = None,
    ) -> list[list[tuple[Any, float]]]:
        """As `PMIVec.recommend`."""
        check_number("topn", topn, 1, whole=True)
        allowed, vectors = np.arange(len(self.items)), self.item_vectors
        if candidates is not None:
            if isinstance(candidates, str | bytes) or not isinstance(candidates, Iterable):
                raise InputTypeError(f"candidates must be a list of items, not {candidates!r:.60}")
            allowed = np.unique(np.array(self._known(list(candidates)), np.intp))
            vectors = vectors[allowed]
        places = np.full(len(self.items), -1)
        places[allowed] = np.arange(len(allowed))
        topn, result = max(min(int(topn), len(allowed)), 1), []
        for block in self._blocks(histories, queries_at_a_time(topn)):
            seen = block if exclude_seen else []
            owners = np.repeat(np.arange(len(seen)), np.fromiter(map(len, seen), np.intp))
            barred = owners, places[np.fromiter(chain.from_iterable(seen), np.intp)]
            for found, scores in zip(*best_items(vectors, self._queries(block), topn, barred), strict=True):
                rows = allowed[found[scores > -np.inf]].tolist()
                result.append(list(zip(map(self.items.__getitem__, rows), scores.tolist(), strict=False)))
        return result

    def _blocks(self, histories: Iterable[History], size: int) -> Iterator[list[list[int]]]:
        if isinstance(histories, str | bytes | Mapping) or not isinstance(histories, Iterable):
            raise InputTypeError(f"give a list of histories, each a list of items, not {histories!r:.60}")
        known = (self._known(self._checked(history)) for history in histories)
        while block := list(islice(known, size)):
            yield block

    def _checked(self, history: Any) -> list[Any]:
        is_item = isinstance(history, tuple) and all(isinstance(each, Hashable) for each in history)
        if (
            isinstance(history, str | bytes)
            or not isinstance(history, Iterable)
            or (is_item and history in self._rows)
        ):
            raise InputTypeError(
                f"give a list of histories, each a list of items, and not one history: {history!r:.60} is an "
                "item. For one history, write recommend([history])[0]"
            )
        if isinstance(history, Mapping | Set):
            raise InputTypeError(f"a history must be in order, oldest item first, not {history!r:.60}")
        return history.tolist() if hasattr(history, "tolist") else list(history)

    def _known(self, items: list[Any]) -> list[int]:
        rows = [row for row in map(self._rows.get, items) if row is not None]
        if items and not rows and isinstance(items[0], str) != isinstance(self.items[0], str):
            kinds = (type(each[0]).__name__ for each in (items, self.items))
            warn("items of type {} are unknown to a model whose items are of type {}".format(*kinds))
        return rows

    def _queries(self, histories: list[list[int]]) -> np.ndarray:
        recent = np.full((len(histories), hp.RECENT_ITEMS), -1)
        for row, history in zip(recent, histories, strict=True):
            latest = list(islice(filter(self._is_trained.__getitem__, reversed(history)), hp.RECENT_ITEMS))
            row[: len(latest)] = latest
        is_item = (recent >= 0)[:, :, None]
        directions = self.item_vectors[recent, :-1] * is_item
        gram = directions @ directions.transpose(0, 2, 1) + hp.HISTORY_RIDGE * np.eye(
            hp.RECENT_ITEMS, dtype=np.float32
        )
        wanted = np.arange(1, hp.RECENT_ITEMS + 1, dtype=np.float32)[:, None] ** hp.AGE_POWER * is_item
        both = unit(directions + unit(self._word[recent])) * is_item
        result = np.ones((len(histories), self.item_vectors.shape[1]), np.float32)
        result[:, :-1] = unit((np.linalg.solve(gram, wanted) * both).sum(axis=1))
        return result


def _usual_distance(directions: np.ndarray, counts: np.ndarray) -> float:
    """The median cosine distance from an item, drawn by its count, to its tenth neighbour."""
    shares = counts.cumsum() / counts.sum()
    sample = np.searchsorted(shares, (np.arange(SAMPLED_ITEMS) + 0.5) / SAMPLED_ITEMS)
    nothing = np.zeros(0, np.intp)
    _, cosines = best_items(
        directions, directions[sample], min(NEIGHBOUR + 1, len(counts)), (nothing, nothing)
    )
    return float(1 - np.median(cosines[:, -1]))
