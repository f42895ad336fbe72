"""Reading the model's probabilities: PMI, collocates and likely words."""

from collections.abc import Callable

import numpy as np
from scipy.special import softmax

from gensim_pmivec._core.state import ModelState
from gensim_pmivec._core.weights import LOG_Z

PAIRS_AT_A_TIME = 1 << 14
# A collocate must be common enough that, at its PMI, the two words would meet this often,
LEAST_MEETINGS = 5
# or, since a rare word meets few that often, that it would be this share of the word's neighbours.
LEAST_SHARE = 0.0005


def offsets(state: ModelState) -> np.ndarray:
    """For each word, what PMI takes from the energies of any pair that it is in."""
    log_z = state.weights.scalars[:, LOG_Z]
    return log_z if state.objective.models_pmi else log_z + np.log(state.words.token_shares)


def pmi(state: ModelState, left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """For pairs of rows, the mean of log p(i | k) - log p(i) over the two directions."""
    by_word = offsets(state)
    result = -by_word[left].astype(np.float64) - by_word[right]
    for start in range(0, len(left), PAIRS_AT_A_TIME):
        part = slice(start, start + PAIRS_AT_A_TIME)
        (context, word), (other_context, other_word) = map(
            state.weights.both_vectors, (left[part], right[part])
        )
        result[part] += np.einsum("ij,ij->i", context, other_word) + np.einsum(
            "ij,ij->i", word, other_context
        )
    return result / 2


def collocate_scorer(state: ModelState, among: np.ndarray | slice) -> Callable[[np.ndarray], np.ndarray]:
    """A function from some rows to their PMI with each of `among`, or -inf where that is no collocate."""
    weights, window = state.weights, state.settings.window
    by_word, is_trained = offsets(state).astype(np.float32), weights.is_trained
    neighbours = state.words.kept_counts * (window + 1 if state.settings.shrink_windows else 2 * window)
    log_least = np.log(np.minimum(LEAST_MEETINGS / neighbours, LEAST_SHARE)).astype(np.float32)
    log_shares = np.log(state.words.token_shares[among]).astype(np.float32)
    others = np.arange(len(weights.keys))[among]

    def score(rows: np.ndarray) -> np.ndarray:
        values = (np.add(*weights.energies(rows, among)) - by_word[rows, None] - by_word[among]) / 2
        is_collocate = (
            (values + log_shares >= log_least[rows, None]) & (values > 0) & (rows[:, None] != others)
        )
        return np.where(is_collocate & is_trained[rows, None] & is_trained[among], values, -np.inf)

    return score


def collocates(state: ModelState, row: int) -> tuple[np.ndarray, np.ndarray]:
    """The rows of a word's collocates, highest PMI first, and their PMI."""
    values = collocate_scorer(state, slice(None))(np.array([row]))[0]
    rows = np.flatnonzero(values > 0)
    rows = rows[np.argsort(-values[rows], kind="stable")]
    return rows, values[rows]


def centre_probabilities(state: ModelState, context_rows: list[int], average: bool) -> np.ndarray:
    """Bayes' rule, with the evidence of the context words averaged or else added up."""
    energies, _ = state.weights.energies(np.array(context_rows))
    evidence = energies.mean(axis=0) - state.weights.scalars[:, LOG_Z]
    return softmax(np.log(state.words.token_shares) + evidence * (1 if average else len(context_rows)))
