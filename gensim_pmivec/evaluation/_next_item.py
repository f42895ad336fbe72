"""Next-item recommendation, scored on the held-out last item of each session."""

from collections import Counter
from collections.abc import Iterable
from itertools import chain
from typing import Any

import numpy as np
from scipy import sparse

from gensim_pmivec._corpus.sources import as_corpus
from gensim_pmivec._queries.ranking import discounted_gains, ranks_of
from gensim_pmivec.errors import InputError, InputTypeError
from gensim_pmivec.evaluation._inputs import check_count, factorize
from gensim_pmivec.evaluation._scores import Answers, Report, Score, summarise
from gensim_pmivec.evaluation._statistics import t_interval

Sessions = list[list[Any]]

# The co-occurrence baseline scores item i by the sum of _DECAY^age C[k, i] over a history's last items k.
_WINDOW = 5
_DECAY = 0.6
_RECENT_ITEMS = 20


def hold_out_last(
    sessions: Iterable[Iterable[Any]], *, at_most: int = 10_000, seed: int = 0
) -> tuple[Sessions, Sessions]:
    """Split sessions into all of them for training, and a sample for testing whose last items training lacks.

    The sample is half of the sessions that have two items or more, or `at_most` of them.
    """
    check_count("at_most", at_most)
    training = _as_lists(sessions)
    usable = [number for number, session in enumerate(training) if len(session) > 1]
    if not usable:
        raise InputError("no session has two items or more, so there is no last item to hold out")
    sample = np.sort(np.random.default_rng(seed).permutation(usable)[: min(at_most, (len(usable) + 1) // 2)])
    test = [training[number] for number in sample]
    for number in sample:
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
    """Score `model.recommend` on the last item of each test session, beside two baselines.

    The scores are "Hit rate", "NDCG" and "Coverage", and the same with ", popularity" and ", counts" for the
    baselines, which are counted in `training`. `model` is a PMIVec or a Recommender that was trained on
    `training`, without the last items; :func:`hold_out_last` makes such a split. An unknown item is a miss.
    """
    check_count("topn", topn)
    if not hasattr(model, "recommend"):
        raise InputTypeError(f"model must be a PMIVec or its recommender, not {type(model).__name__}")
    test_sessions = [session for session in _as_lists(test) if len(session) > 1]
    training_sessions = _as_lists(training)
    if not test_sessions or not any(training_sessions):
        raise InputError("training needs some items, and test a session of two items or more")
    histories = [session[:-1] for session in test_sessions]
    targets = [session[-1] for session in test_sessions]
    ours = [[item for item, _ in top] for top in model.recommend(histories, topn, exclude_seen=exclude_seen)]
    methods = {"": ours, **_baselines(training_sessions, histories, topn, exclude_seen)}
    catalogue_size = len(set(chain(*training_sessions, *ours)))
    scores = {method: _ranking_scores(lists, targets, catalogue_size) for method, lists in methods.items()}
    return Report({name + method: scores[method][name] for name in scores[""] for method in methods})


def _as_lists(sessions: Iterable[Iterable[Any]]) -> Sessions:
    return [list(session) for session in as_corpus(sessions, strict=True)]


def _ranking_scores(lists: Sessions, targets: list[Any], catalogue_size: int) -> dict[str, Score]:
    ranks = ranks_of(targets, lists)
    expected = factorize(targets)
    uses = Counter(chain.from_iterable(lists))
    coverage = len(uses) / catalogue_size
    # The jackknife: without a session, the items that only it was given would be missing.
    losses = np.array([sum(uses[item] == 1 for item in items) for items in lists]) / catalogue_size
    low, high = np.clip(t_interval(coverage, len(lists) * losses.var(), len(lists)), 0, 1).tolist()
    return {
        "Hit rate": summarise(
            "accuracy", Answers.independent(np.where(ranks < np.inf, expected, -1), expected)
        ),
        "NDCG": summarise("ndcg", Answers.independent(discounted_gains(ranks), expected)),
        "Coverage": Score("coverage", coverage, low, high, len(lists), len(lists)),
    }


def _baselines(training: Sessions, histories: Sessions, topn: int, exclude_seen: bool) -> dict[str, Sessions]:
    """Recommend by popularity, and by co-occurrence with popularity to fill a short list."""
    items = [item for item, _ in Counter(chain.from_iterable(training)).most_common()]
    index = {item: row for row, item in enumerate(items)}
    counts = _cooccurrences(training, index)
    lists: dict[str, Sessions] = {", popularity": [], ", counts": []}
    for history in histories:
        latest_first = [index[item] for item in reversed(history) if item in index]
        seen = set(latest_first if exclude_seen else ())
        popular = range(min(topn + len(seen), len(items)))
        recent = latest_first[:_RECENT_ITEMS]
        sums = sparse.csr_array(_DECAY ** np.arange(len(recent))[None]) @ counts[recent]
        related = sums.indices[np.lexsort([sums.indices, -sums.data])][: len(popular)].tolist()
        for method, rows in (", popularity", popular), (", counts", dict.fromkeys([*related, *popular])):
            lists[method].append([items[row] for row in rows if row not in seen][:topn])
    return lists


def _cooccurrences(sessions: Sessions, index: dict[Any, int]) -> sparse.csr_array:
    """Return C, where C[k, i] sums 1 / distance over the times that items k and i share a window."""
    rows = np.fromiter(map(index.__getitem__, chain.from_iterable(sessions)), np.int32)
    session_ids = np.repeat(np.arange(len(sessions)), list(map(len, sessions)))
    counts = sparse.csr_array((len(index), len(index)), dtype=np.float32)
    for distance in range(1, _WINDOW + 1):
        first = np.flatnonzero(session_ids[distance:] == session_ids[:-distance])
        weights = np.full(len(first), 1 / distance, np.float32)
        counts += sparse.csr_array((weights, (rows[first], rows[first + distance])), counts.shape)
    return sparse.csr_array(counts + counts.T)
