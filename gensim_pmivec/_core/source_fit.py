"""Whether given vectors know more of a text than it could teach by itself. See docs/updating.md."""

import numpy as np

from gensim_pmivec._core.linalg import unit

SAMPLED_WORDS, SAMPLED_TOKENS, MOST_AXES = 10_000, 100_000, 100
FULL_FLATNESS = 0.7  # of well-trained vectors
LEAST_LEAD = 4  # the source's worth, over the size of the text
LEAST_EFFECT_SIZE = 0.15


def words_worth(vectors: np.ndarray, corpus_size: float) -> float:
    """The size of the source's corpus, discounted if its vectors, commonest first, are undertrained.

    Such vectors lie along a few axes, so the spectral flatness of their covariance is low.
    """
    directions = _directions(vectors[:SAMPLED_WORDS])
    axes = int(np.clip(len(directions) // 4, 1, MOST_AXES))
    variances = np.linalg.eigvalsh(directions.T @ directions)[-axes:].clip(1e-12)
    flatness = np.exp(np.log(variances).mean()) / variances.mean()
    return float(corpus_size * min(flatness / FULL_FLATNESS, 1) ** 3)


def deserves_trust(vectors: np.ndarray, worth: float, tokens: np.ndarray, text_size: float) -> bool:
    """`tokens` is the start of the text, subsampled, as rows of `vectors`."""
    return worth >= LEAST_LEAD * text_size and _may_fit(vectors, tokens[:SAMPLED_TOKENS])


def _may_fit(vectors: np.ndarray, tokens: np.ndarray) -> bool:
    """False if adjacent words are clearly not closer than random ones, by Cohen's d."""
    if len(tokens) < 100:
        return True
    directions, places = _directions(vectors[tokens]), np.arange(len(tokens))
    adjacent, shuffled = (
        np.einsum("ij,ij->i", directions, directions[partners])[tokens != tokens[partners]]
        for partners in (np.roll(places, 1), np.random.default_rng(0).permutation(places))
    )
    if min(len(adjacent), len(shuffled)) < 2:
        return True
    margin = 3 * np.sqrt(1 / len(adjacent) + 1 / len(shuffled))  # three standard errors
    return bool(adjacent.mean() - shuffled.mean() >= (LEAST_EFFECT_SIZE - margin) * shuffled.std())


def _directions(vectors: np.ndarray) -> np.ndarray:
    directions = unit(vectors - vectors.mean(axis=0))
    return directions - directions.mean(axis=0)
