"""Recommendations, judged by the held-out last item of each session."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

import numpy as np
from scipy import sparse

from gensim_pmivec._corpus.sources import as_corpus
from gensim_pmivec._queries.ranking import discounted_gains, ranks_of
from gensim_pmivec.errors import InputError, InputTypeError
from gensim_pmivec.evaluation._checks import check_count
from gensim_pmivec.evaluation._scores import Answers, Report, Score, numbered, summarise
from gensim_pmivec.evaluation._statistics import difference_interval

Sessions = list[list[Any]]

_COUNTED_PLACES, _DECAY, _RECENT_ITEMS = 5, 0.6, 20


def hold_out_last(
    sessions: Iterable[Iterable[Any]], *, at_most: int = 10_000, seed: int = 0
) -> tuple[Sessions, Sessions]:
    """Return all the sessions for training, and a sample for testing, whose last items the first lack.

    The sample is half of the sessions that have two items or more, or `at_most` of them.
    """
    check_count("at_most", at_most)
    training = _as_lists(sessions)
    usable = [number for number, session in enumerate(training) if len(session) > 1]
    if not usable:
        raise InputError("no session has two items or more, so there is no last item to hold out")
    tested = np.sort(np.random.default_rng(seed).permutation(usable)[: min(at_most, -(-len(usable) // 2))])
    test = [training[number] for number in tested]
    for number in tested:
        training[number] = training[number][:-1]
    return training, test


def next_item(
    model: Any,
    test: Iterable[Iterable[Any]],
    training: Iterable[Iterable[Any]],
    *,
    topn: int = 10,
    exclude_seen: bool = True,
) -> Report:
    """Score `model.recommend` on the last item of each test session, beside popularity and plain counts.

    The report has the scores "Hit rate", "NDCG" and "Coverage", and the same with ", popularity" and
    ", counts". A last item that the model does not know is a miss.

    Parameters
    ----------
    model : PMIVec or Recommender
        It must not have been trained on the last items. `hold_out_last` makes such a split.
    test, training : iterables of sessions
        The two baselines are counted in `training`, which should be what the model was trained on.
    topn, exclude_seen
        As for `recommend`.
    """
    check_count("topn", topn)
    if not hasattr(model, "recommend"):
        raise InputTypeError(f"model must be a PMIVec or its recommender, not {type(model).__name__}")
    sessions, counted = [each for each in _as_lists(test) if len(each) > 1], _as_lists(training)
    if not sessions or not any(counted):
        raise InputError("training needs some items, and test a session of two items or more")
    histories, targets = [each[:-1] for each in sessions], [each[-1] for each in sessions]
    counts, ours = _Counts(counted), model.recommend(histories, topn, exclude_seen=exclude_seen)
    methods = {
        "": [[item for item, _ in each] for each in ours],
        ", popularity": list(counts.recommend(histories, 0, topn, exclude_seen)),
        ", counts": list(counts.recommend(histories, _RECENT_ITEMS, topn, exclude_seen)),
    }
    catalogue = len({*counts.items, *chain.from_iterable(methods[""])})
    scores = {method: _scores(lists, targets, catalogue) for method, lists in methods.items()}
    return Report({name + method: scores[method][name] for name in scores[""] for method in methods})


def _as_lists(sessions: Iterable[Iterable[Any]]) -> Sessions:
    return [list(session) for session in as_corpus(sessions, strict=True)]


def _scores(lists: Sessions, targets: list[Any], catalogue: int) -> dict[str, Score]:
    ranks, expected, count = ranks_of(targets, lists), numbered(targets), len(targets)
    rest = expected, np.ones(count, bool), np.tile(np.arange(count), (2, 1))
    uses = Counter(chain.from_iterable(lists))
    # By the jackknife: without a session, the items that only it was given would be missing.
    own = np.array([sum(uses[item] == 1 for item in items) for items in lists]) / catalogue
    coverage = len(uses) / catalogue
    low, high = np.clip(difference_interval(coverage, count * own.var(), count), 0, 1).tolist()
    return {
        "Hit rate": summarise("accuracy", Answers(np.where(ranks < np.inf, expected, -1), *rest)),
        "NDCG": summarise("ndcg", Answers(discounted_gains(ranks), *rest)),
        "Coverage": Score("coverage", coverage, low, high, count, count),
    }


class _Counts:
    """How often two items stand within five places of each other, each time over their distance."""

    def __init__(self, sessions: Sessions) -> None:
        self.items = [item for item, _ in Counter(chain.from_iterable(sessions)).most_common()]
        self._rows, size = {item: row for row, item in enumerate(self.items)}, len(self.items)
        rows = np.fromiter(map(self._rows.__getitem__, chain.from_iterable(sessions)), np.int32)
        owners = np.repeat(np.arange(len(sessions)), list(map(len, sessions)))
        table = sparse.csr_array((size, size), dtype=np.float32)
        for gap in range(1, _COUNTED_PLACES + 1):
            first = np.flatnonzero(owners[gap:] == owners[:-gap])
            entries = np.full(len(first), 1 / gap, np.float32), (rows[first], rows[first + gap])
            table += sparse.csr_array(entries, table.shape)
        self._table = sparse.csr_array(table + table.T)

    def recommend(
        self, histories: Sessions, recent: int, topn: int, exclude_seen: bool
    ) -> Iterator[list[Any]]:
        """By the rows of the `recent` last items. The commonest items fill what is left of a list."""
        for history in histories:
            known = [self._rows[item] for item in reversed(history) if item in self._rows]
            barred, ranked = set(known if exclude_seen else ()), []
            if used := known[:recent]:
                sums = sparse.csr_array(_DECAY ** np.arange(len(used))[None]) @ self._table[used]
                ranked = sums.indices[np.lexsort([sums.indices, -sums.data])][: topn + len(barred)].tolist()
            commonest = range(min(topn + len(barred), len(self.items)))
            yield [self.items[row] for row in dict.fromkeys([*ranked, *commonest]) if row not in barred][
                :topn
            ]
