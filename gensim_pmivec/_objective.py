"""The two objectives, as numbers for each word. docs/model.md has the formulas."""

import numpy as np
from gensim.models import Word2Vec

from gensim_pmivec._training._kernel import PAIR_NEGATIVE
from gensim_pmivec._vocabulary import noise_shares, token_shares

# What the pair's energy is multiplied by, under each objective.
PAIR_ENERGY = {"calibrated": 0.75, "paper": 1.0}


def log_base_shares(model: Word2Vec) -> np.ndarray:
    """log b(i), where the model has p(i | k) = b(i) exp(e(i; k)) / Z(k)."""
    return np.log(token_shares(model)) if model.objective == "calibrated" else np.zeros(len(model.wv))


def offsets(model: Word2Vec) -> np.ndarray:
    return np.log(model.negative * noise_shares(model)) - log_base_shares(model)


def start_normalisers(model: Word2Vec, energy: float) -> tuple[float, float]:
    """log Z and log Z' that make the probabilities add up to 1, if every word has this energy."""
    log_total_base = 0 if model.objective == "calibrated" else np.log(len(model.wv))
    return energy + log_total_base, 4 * PAIR_ENERGY[model.objective] * energy + 2 * log_total_base


def chance_loss(model: Word2Vec) -> float:
    """The loss per context word of a model that knows only how much noise there is."""
    noise = np.array([model.negative, PAIR_NEGATIVE], dtype=float)
    single, pair = np.log1p(noise) + noise * np.log1p(1 / noise)
    return float(single + model.pair_weight * pair)


def scaled_by_length(vectors: np.ndarray) -> np.ndarray:
    """|O| O: the energy is its dot product with a word vector."""
    return vectors * np.linalg.norm(vectors, axis=-1, keepdims=True)
