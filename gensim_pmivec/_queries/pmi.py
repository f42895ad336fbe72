"""Reading the model's probabilities: PMI, collocates and likely words."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np
from scipy.special import softmax

from gensim_pmivec._core import hyperparameters as hp
from gensim_pmivec._core.state import State
from gensim_pmivec._core.weights import LOG_Z
from gensim_pmivec.errors import UnknownWordError

PAIRS_AT_A_TIME = 1 << 14


def offsets(state: State) -> np.ndarray:
    """For each word, what PMI takes from the energies of any pair that it is in."""
    log_z = state.weights.scalars[:, LOG_Z]
    return log_z if state.objective.models_pmi else log_z + np.log(state.words.token_shares)


def rows_with_pmi(state: State, rows_of: Mapping[Any, int], words: Iterable[Any]) -> np.ndarray:
    """The rows of these words, which text must have trained."""
    try:
        rows = np.array([rows_of[word] for word in words], np.intp)
    except KeyError as error:
        raise UnknownWordError(f"the word {error.args[0]!r} is not in the vocabulary") from None
    is_given = state.is_given(rows)
    if is_given.any():
        word = state.weights.keys[rows[is_given.argmax()]]
        raise UnknownWordError(f"{word!r} has a vector but no PMI, since no text has trained it")
    return rows


def pmi(state: State, left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """For pairs of rows, the mean of log p(i | k) - log p(i) over the two directions."""
    by_word = offsets(state)
    result = -by_word[left].astype(np.float64) - by_word[right]
    for start in range(0, len(left), PAIRS_AT_A_TIME):
        part = slice(start, start + PAIRS_AT_A_TIME)
        context, word = state.weights.both_vectors(left[part])
        other_context, other_word = state.weights.both_vectors(right[part])
        forward = np.einsum("ij,ij->i", context, other_word)
        result[part] += forward + np.einsum("ij,ij->i", word, other_context)
    return result / 2


def collocate_scorer(state: State, among: np.ndarray | slice) -> Callable[[np.ndarray], np.ndarray]:
    """A function from some rows to their PMI with each of `among`, or -inf where that is no collocate."""
    weights, window = state.weights, state.settings.window
    by_word, is_trained = offsets(state).astype(np.float32), weights.is_trained
    neighbours = state.words.kept_counts * (window + 1 if state.settings.shrink_windows else 2 * window)
    log_least = np.log(np.minimum(hp.LEAST_MEETINGS / neighbours, hp.LEAST_COLLOCATE_SHARE)).astype(
        np.float32
    )
    log_shares = np.log(state.words.token_shares[among]).astype(np.float32)
    others = np.arange(len(weights.keys))[among]

    def score(rows: np.ndarray) -> np.ndarray:
        values = (np.add(*weights.energies(rows, among)) - by_word[rows, None] - by_word[among]) / 2
        is_collocate = (
            (values + log_shares >= log_least[rows, None]) & (values > 0) & (rows[:, None] != others)
        )
        return np.where(is_collocate & is_trained[rows, None] & is_trained[among], values, -np.inf)

    return score


def collocates(state: State, row: int, topn: int) -> list[tuple[Any, float]]:
    """A word's collocates, highest PMI first, each with its PMI."""
    values = collocate_scorer(state, slice(None))(np.array([row]))[0]
    rows = np.flatnonzero(values > 0)
    rows = rows[np.argsort(-values[rows], kind="stable")][:topn]
    return [(state.weights.keys[row], float(values[row])) for row in rows]


def centre_probabilities(state: State, context_rows: list[int], average: bool) -> np.ndarray:
    """p(centre | contexts) by Bayes' rule, with the context words' evidence averaged or else added up."""
    energies, _ = state.weights.energies(np.array(context_rows))
    evidence = energies.mean(axis=0) - state.weights.scalars[:, LOG_Z]
    return softmax(np.log(state.words.token_shares) + evidence * (1 if average else len(context_rows)))
