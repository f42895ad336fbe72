"""Starting from a trained skip-gram model."""

from typing import Any

import numpy as np
from gensim.models import Word2Vec
from scipy.special import logsumexp

from gensim_pmivec import _objective, _vocabulary, _weights

TAKEN_OVER = [
    "vector_size", "window", "min_count", "max_vocab_size", "sample", "seed", "workers", "negative",
    "ns_exponent", "epochs", "null_word", "sorted_vocab", "batch_words", "max_final_vocab", "shrink_windows",
]  # fmt: skip
# The usual rate would wash out most of what the source knows.
ALPHA = 0.005
# Of skip-gram's scores. The pair loss punishes longer vectors.
ENERGY_SHARE = 0.5
NORMALISER_DRAWS = 256
WORDS_AT_A_TIME = 4096


def settings_of(source: Word2Vec, changes: dict[str, Any]) -> dict[str, Any]:
    if not isinstance(source, Word2Vec) or hasattr(source, "objective"):
        raise TypeError(f"from_word2vec takes a Word2Vec model, not a {type(source).__name__}")
    if not source.sg or not source.negative:
        raise ValueError(
            "from_word2vec takes a skip-gram model with negative sampling: sg=1 and negative > 0"
        )
    if not np.any(getattr(source, "syn1neg", 0)):
        raise ValueError("from_word2vec takes a trained model, with its output weights (syn1neg)")
    if changes.keys() & {"sentences", "corpus_file", "vector_size"}:
        raise TypeError("from_word2vec keeps the model's vector_size and takes no corpus: call train next")
    return {name: getattr(source, name) for name in TAKEN_OVER} | {"alpha": ALPHA} | changes


def take_weights(model: Word2Vec, source: Word2Vec) -> None:
    """Keep each vector's direction, and choose lengths that give energies like skip-gram's scores."""
    inputs, outputs = np.asarray(source.wv.vectors, np.float32), np.asarray(source.syn1neg, np.float32)
    if inputs.shape != outputs.shape or not (np.isfinite(inputs).all() and np.isfinite(outputs).all()):
        raise ValueError("the model's wv.vectors and syn1neg differ in shape, or are not finite")
    shares = _vocabulary.token_shares(model)
    input_lengths, output_lengths = _weights.row_lengths(inputs), _weights.row_lengths(outputs)
    trained = (input_lengths > 0) & (output_lengths > 0)
    scales = np.sqrt(ENERGY_SHARE * (shares @ output_lengths) / input_lengths[trained])
    model.wv.vectors[trained] = inputs[trained] * scales[:, None]
    model.syn1neg[trained] = outputs[trained] / output_lengths[trained, None]
    _fit_normalisers(model, shares)


def _fit_normalisers(model: Word2Vec, shares: np.ndarray) -> None:
    """Estimate each word's log Z and log Z' from a sample of words and of pairs."""
    first, second = model.random.choice(len(shares), (2, NORMALISER_DRAWS), p=shares)
    log_weights = (_objective.log_base_shares(model) - np.log(shares)).astype(np.float32)
    singles = _objective.scaled_by_length(model.wv.vectors[first])
    pairs = _objective.scaled_by_length(model.wv.vectors[first] + model.wv.vectors[second])
    pairs *= _objective.PAIR_ENERGY[model.objective]
    samples = [(singles, log_weights[first]), (pairs, log_weights[first] + log_weights[second])]
    for start in range(0, len(shares), WORDS_AT_A_TIME):
        rows = slice(start, start + WORDS_AT_A_TIME)
        for column, (pulls, log_weight) in enumerate(samples):
            energies = model.syn1neg[rows] @ pulls.T + log_weight
            model._normalisers[rows, column] = logsumexp(energies, axis=1) - np.log(NORMALISER_DRAWS)
