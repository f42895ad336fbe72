"""Reading the model's probabilities: PMI, collocates and likely words."""

import numpy as np
from scipy.special import softmax

from gensim_pmivec._core.state import ModelState

PAIRS_AT_A_TIME = 1 << 14
# A collocate must be common enough that, at its PMI, the two words would meet this often,
LEAST_MEETINGS = 5
# or, since a rare word meets few that often, that it would be this share of the word's neighbours.
LEAST_SHARE = 0.0005


def pmi(state: ModelState, left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """For pairs of rows, the mean of log p(i | k) - log p(i) over the two directions."""
    weights, result = state.weights, np.zeros(len(left))
    for rows, centres in [(left, right), (right, left)]:
        result -= weights.normalisers[centres, 0]
        for start in range(0, len(rows), PAIRS_AT_A_TIME):
            part = slice(start, start + PAIRS_AT_A_TIME)
            result[part] += np.einsum(
                "ij,ij->i", weights.energy_vectors(rows[part]), weights.word[centres[part]]
            )
    if not state.objective.models_pmi:
        result -= np.log(state.words.token_shares[left]) + np.log(state.words.token_shares[right])
    return result / 2


def collocates(state: ModelState, row: int) -> tuple[np.ndarray, np.ndarray]:
    """The rows of a word's collocates, highest PMI first, and their PMI."""
    rows, window = np.arange(len(state.weights.keys)), state.settings.window
    values = pmi(state, np.full_like(rows, row), rows)
    neighbours = state.words.kept_counts[row] * (window + 1 if state.settings.shrink_windows else 2 * window)
    least = min(LEAST_MEETINGS / neighbours, LEAST_SHARE)
    rows = rows[(values + np.log(state.words.token_shares) >= np.log(least)) & (values > 0) & (rows != row)]
    rows = rows[np.argsort(-values[rows], kind="stable")]
    return rows, values[rows]


def centre_probabilities(state: ModelState, context_rows: list[int], average: bool) -> np.ndarray:
    """Bayes' rule, with the evidence of the context words averaged or else added up."""
    pull = state.weights.energy_vectors(context_rows).mean(axis=0)
    evidence = state.weights.word @ pull - state.weights.normalisers[:, 0]
    return softmax(np.log(state.words.token_shares) + evidence * (1 if average else len(context_rows)))
