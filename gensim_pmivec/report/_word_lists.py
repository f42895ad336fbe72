"""The words that the page holds, each with its neighbours and collocates.

The lists name only words of the page, so that a reader can follow every entry.
"""

import base64
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np
from gensim import matutils

from gensim_pmivec._core.state import State
from gensim_pmivec._queries.pmi import collocate_scorer

PAGE_WORDS = 10_000  # a word's number must fit in 15 bits
LIST_LENGTH = 10
_SCORES_AT_ONCE = 1 << 22

# Given the rows to choose among, a function that scores some rows against them; -inf rules a pair out.
Scorer = Callable[[np.ndarray], Callable[[np.ndarray], np.ndarray]]


def word_lists(
    units: np.ndarray, counts: np.ndarray, state: State | None, mapped: Sequence[int]
) -> tuple[np.ndarray, dict[str, Any]]:
    """Return the rows of the page's words, and their lists for the script.

    First come the `mapped` words, then all that their lists name in the whole vocabulary, then the commonest.
    """
    scorers: dict[str, tuple[Scorer, int]] = {"neighbours": (partial(_cosines, units), 3)}
    if state is not None:
        scorers["collocates"] = partial(collocate_scorer, state), 2
    every = np.arange(len(units))
    named = [
        row for scorer, _ in scorers.values() for best, _ in _best(scorer, mapped, every) for row in best
    ]
    common = np.argsort(-counts, kind="stable")[:PAGE_WORDS]
    rows = np.array(list(dict.fromkeys([*mapped, *named, *common]))[:PAGE_WORDS])
    lists = {name: _packed(scorer, rows, decimals) for name, (scorer, decimals) in scorers.items()}
    return rows, {"length": LIST_LENGTH, "lists": lists}


def neighbour_rows(units: np.ndarray, rows: Sequence[int]) -> list[np.ndarray]:
    return [best for best, _ in _best(partial(_cosines, units), rows, np.arange(len(units)))]


def _cosines(units: np.ndarray, among: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
    others = units[among]
    return lambda rows: units[rows] @ others.T


def _best(
    scorer: Scorer, rows: Sequence[int] | np.ndarray, among: np.ndarray
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Yield for each row the places in `among` of the other words that score highest, and their scores."""
    score, step = scorer(among), max(_SCORES_AT_ONCE // len(among), 16)
    for start in range(0, len(rows), step):
        part = np.array(rows[start : start + step])
        for row, scores in zip(part, score(part), strict=True):
            best = matutils.argsort(scores, LIST_LENGTH + 1, reverse=True)
            best = best[(among[best] != row) & np.isfinite(scores[best])][:LIST_LENGTH]
            yield best, scores[best]


def _packed(scorer: Scorer, rows: np.ndarray, decimals: int) -> dict[str, Any]:
    """Pack each entry as a word's number, or -1, and its score, in 16 bits each: half the size of JSON."""
    entries = np.full((len(rows), LIST_LENGTH, 2), -1, "<i2")
    for entry, (best, scores) in zip(entries, _best(scorer, rows, rows), strict=True):
        entry[: len(best), 0] = best
        entry[: len(best), 1] = np.minimum(np.rint(scores * 10**decimals), 2**15 - 1)
    return {"decimals": decimals, "entries": base64.b64encode(entries.tobytes()).decode()}
