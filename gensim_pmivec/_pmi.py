"""Reading the model's probabilities: PMI, collocates and likely words."""

import logging
from collections.abc import Hashable, Iterable
from typing import Any

import numpy as np
from gensim import matutils
from gensim.models import Word2Vec
from scipy.special import softmax

from gensim_pmivec import _arguments, _objective, _vocabulary, _weights

logger = logging.getLogger(__name__)

PAIRS_AT_A_TIME = 1 << 14
# A collocate must be common enough that, at its PMI, the two words would meet this often,
LEAST_MEETINGS = 5
# or, since a rare word meets few that often, that it would be this share of the word's neighbours.
LEAST_SHARE = 0.0005


def pmi(model: Word2Vec, a: Any, b: Any) -> float | np.ndarray:
    _weights.require_lengths(model)
    if _is_word(model, a) and _is_word(model, b):
        return float(_pmi_of_rows(model, _rows(model, [a]), _rows(model, [b]))[0])
    if _is_word(model, a) or _is_word(model, b):
        raise TypeError("pmi takes two words, or two sequences of words")
    left, right = _rows(model, a), _rows(model, b)
    if len(left) != len(right):
        raise ValueError(f"pmi takes sequences of equal length, not of {len(left)} and {len(right)} words")
    return _pmi_of_rows(model, left, right)


def most_associated(model: Word2Vec, word: Any, topn: int) -> list[tuple[Any, float]]:
    _arguments.check_number("topn", topn, 0, 10**18, whole=True)
    _weights.require_lengths(model)
    row, words = _rows(model, [word])[0], len(model.wv)
    values = _pmi_of_rows(model, np.full(words, row), np.arange(words))
    kept = _vocabulary.kept_counts(model)
    neighbours = kept[row] * (model.window + 1 if model.shrink_windows else 2 * model.window)
    log_shares = values + np.log(kept / kept.sum())
    least = min(LEAST_MEETINGS / neighbours, LEAST_SHARE)
    candidates = np.flatnonzero((log_shares >= np.log(least)) & (values > 0) & (np.arange(words) != row))
    best = candidates[matutils.argsort(values[candidates], int(topn), reverse=True)]
    return [(model.wv.index_to_key[other], float(values[other])) for other in best]


def likeliest_centres(model: Word2Vec, context: Iterable[Any], topn: int) -> list[tuple[Any, float]] | None:
    """Bayes' rule, with the evidence of the context words averaged, or added up if `cbow_mean` is 0."""
    _weights.require_lengths(model)
    rows = [model.wv.get_index(word) for word in context if word in model.wv]
    if not rows:
        logger.warning("All the input context words are out-of-vocabulary for the current model.")
        return None
    pull = _objective.scaled_by_length(model.wv.vectors[rows]).mean(axis=0)
    evidence = (model.syn1neg @ pull - model._normalisers[:, 0]) * (1 if model.cbow_mean else len(rows))
    chances = softmax(np.log(_vocabulary.token_shares(model)) + evidence)
    best = matutils.argsort(chances, topn, reverse=True)
    return [(model.wv.index_to_key[row], float(chances[row])) for row in best]


def _is_word(model: Word2Vec, value: Any) -> bool:
    if isinstance(value, str | bytes) or not isinstance(value, Iterable):
        return True
    return isinstance(value, Hashable) and value in model.wv.key_to_index


def _rows(model: Word2Vec, words: Iterable[Any]) -> np.ndarray:
    try:
        return np.array([model.wv.key_to_index[word] for word in words], dtype=np.intp)
    except KeyError as error:
        raise KeyError(f"the word {error.args[0]!r} is not in the vocabulary") from None


def _pmi_of_rows(model: Word2Vec, left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """The mean of log p(i | k) - log p(i) over the two directions."""
    result = np.zeros(len(left))
    for rows, centres in [(left, right), (right, left)]:
        result -= model._normalisers[centres, 0]
        for start in range(0, len(rows), PAIRS_AT_A_TIME):
            part = slice(start, start + PAIRS_AT_A_TIME)
            context = model.wv.vectors[rows[part]]
            scores = np.einsum("ij,ij->i", context, model.syn1neg[centres[part]])
            result[part] += _weights.row_lengths(context) * scores
    if model.objective == "paper":
        log_shares = np.log(_vocabulary.token_shares(model))
        result -= log_shares[left] + log_shares[right]
    return result / 2
