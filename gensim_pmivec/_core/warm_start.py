"""Weights that start from vectors which were trained elsewhere. docs/updating.md has the reasons."""

from dataclasses import replace

import numpy as np
from scipy.special import logsumexp

from gensim_pmivec._core import hyperparameters as hp
from gensim_pmivec._core.initialization import reflected_axes
from gensim_pmivec._core.linalg import for_row_blocks, row_lengths, unit, with_lengths
from gensim_pmivec._core.postprocessing import SAMPLED_WORDS
from gensim_pmivec._core.state import State
from gensim_pmivec._core.weights import CONTEXT_SQUARES, LOG_Z, WORD_SQUARES, Reflection, Weights
from gensim_pmivec.errors import InputError

LENGTH_SAMPLE, FLATNESS_SAMPLE, SAMPLED_TOKENS = 30_000, 10_000, 100_000
MOST_AXES = 100
DRAWS, WORDS_AT_A_TIME = 256, 4096


def assumed_counts(words: int) -> np.ndarray:
    """Counts by Zipf's law, in whole numbers, so most are 0."""
    counts = 1 / np.arange(1, words + 1)
    return (counts * (min(hp.ASSUMED_COUNTS, words) / counts.sum())).astype(np.int64)


def from_vectors(state: State) -> Weights:
    """Scale all vectors by one factor, which keeps every cosine, and guess the rest from them."""
    weights, vectors = state.weights, state.weights.vectors
    mean = np.einsum("i,ij->j", state.words.token_shares.astype(np.float32), vectors)
    length = np.median(row_lengths(vectors[:LENGTH_SAMPLE] - mean))
    if not length > 0:
        raise InputError("the given vectors are nearly all the same")
    factor = np.float32(hp.TRAINED_LENGTH / length)

    def complete(rows: slice) -> None:
        if isinstance(weights.word, np.ndarray):
            differs = (vectors[rows] != mean).any(axis=1)
            weights.word[rows][differs] = unit(vectors[rows][differs] - mean)
        vectors[rows] = weights.transform.forward(vectors[rows] * factor, np.zeros(0))

    for_row_blocks(complete, len(vectors), len(mean), state.settings.workers)
    weights.scalars[:, CONTEXT_SQUARES] = hp.PRETRAINED_SQUARES
    if weights.is_tied:  # one matrix cannot tell which axes to negate
        weights = replace(
            weights, transform=replace(weights.transform, mean=-factor * mean), word=Reflection(0)
        )
    fit_normalisers(replace(state, weights=weights), np.arange(len(vectors)))
    return weights


def from_skip_gram(state: State, outputs: np.ndarray) -> Weights:
    """Keep the directions of both of skip-gram's matrices, at lengths that give energies like its scores."""
    weights, outputs = state.weights, np.asarray(outputs, np.float32)
    if not np.isfinite(outputs).all():
        raise InputError("the model's syn1neg holds values that are NaN or infinite")
    is_trained = row_lengths(weights.vectors) * row_lengths(outputs) > 0
    factor = np.float32(hp.SKIP_GRAM_ENERGY_SHARE * (state.words.token_shares @ row_lengths(outputs)))
    weights.vectors[:] = weights.transform.forward(weights.vectors * factor, np.zeros(0))
    weights.scalars[is_trained, CONTEXT_SQUARES] = hp.SKIP_GRAM_SQUARES
    weights.scalars[is_trained, WORD_SQUARES] = 1
    if not isinstance(weights.word, np.ndarray):
        return tied(replace(state, weights=replace(weights, word=unit(outputs))), is_trained)
    weights.word[is_trained] = unit(outputs[is_trained])
    fit_normalisers(state, np.arange(len(outputs)))
    return weights


def as_start_values(weights: Weights, squares: float) -> Weights:
    """Let training move given vectors more freely, by lowering their AdaGrad sums to `squares`."""
    scalars = weights.scalars.copy()  # so that a refused call can put the old ones back
    scalars[scalars[:, CONTEXT_SQUARES] >= hp.PRETRAINED_SQUARES, CONTEXT_SQUARES] = squares
    if weights.is_tied:
        given = ~weights.is_trained
        scalars[given, LOG_Z:] = np.minimum(scalars[given, LOG_Z:], hp.MOST_GUESSED_NORMALISERS)
    return replace(weights, scalars=scalars)


def tied(state: State, is_known: np.ndarray) -> Weights:
    """Turn two matrices into one: the same `vectors`, and the reflection that best gives the others."""
    weights, size = state.weights, state.weights.trained_size
    shares = state.words.token_shares * is_known
    sample = np.argsort(-shares, kind="stable")[: min(SAMPLED_WORDS, np.count_nonzero(is_known))]
    if len(sample) < 2:
        return replace(weights, word=Reflection(reflected_axes(size)))
    shares = (shares[sample] / shares[sample].sum()).astype(np.float32)
    context, word = (each[:, :size] for each in weights.both_vectors(sample))
    mean = shares @ context
    # The axes along which the two vectors disagree have negative eigenvalues.
    covariance = (unit(context - mean) * shares[:, None]).T @ unit(word - shares @ word)
    values, found = np.linalg.eigh((covariance + covariance.T).astype(np.float64))
    axes = np.eye(weights.vectors.shape[1], dtype=np.float32)
    axes[:size, :size] = found
    reflection = Reflection(int(np.count_nonzero(values < 0)) // 2 * 2, axes)
    transform = replace(weights.transform, mean=-mean)
    result = replace(weights, transform=transform, word=reflection, scalars=weights.scalars.copy())
    fit_normalisers(replace(state, weights=result), np.arange(len(weights.keys)))
    return result


def fit_normalisers(state: State, rows: np.ndarray) -> None:
    """Estimate log Z and log Z' of these words from a sample of words and of pairs."""
    weights, shares = state.weights, state.words.token_shares
    first, second = state.random.choice(len(shares), (2, DRAWS), p=shares)
    log_weights = (state.objective.log_base(state.words) - np.log(shares)).astype(np.float32)
    singles, partners = weights.context_vectors(first), weights.context_vectors(second)
    sums = np.add(*(with_lengths(each, np.sqrt(row_lengths(each))) for each in (singles, partners)))
    pairs = state.objective.pair_energy * row_lengths(sums)[:, None] * sums
    samples = [(singles, log_weights[first]), (pairs, log_weights[first] + log_weights[second])]
    for start in range(0, len(rows), WORDS_AT_A_TIME):
        part = rows[start : start + WORDS_AT_A_TIME]
        centres = weights.word_vectors(part)
        for column, (contexts, log_weight) in enumerate(samples, LOG_Z):
            energies = centres @ contexts.T + log_weight
            weights.scalars[part, column] = logsumexp(energies, axis=1) - np.log(DRAWS)


def effective_corpus_size(vectors: np.ndarray, corpus_size: float) -> float:
    """The size of the source's corpus, discounted if its vectors, commonest first, are undertrained.

    Such vectors lie along a few axes, so the spectral flatness of their covariance is low.
    """
    directions = _directions(vectors[:FLATNESS_SAMPLE])
    axes = int(np.clip(len(directions) // 4, 1, MOST_AXES))
    variances = np.linalg.eigvalsh(directions.T @ directions)[-axes:].clip(1e-12)
    flatness = np.exp(np.log(variances).mean()) / variances.mean()
    return float(corpus_size * min(flatness / hp.FULL_FLATNESS, 1) ** 3)


def may_fit(vectors: np.ndarray, tokens: np.ndarray) -> bool:
    """False if adjacent words are clearly not closer than random ones, by Cohen's d.

    `tokens` is the start of the text, subsampled, as rows of `vectors`.
    """
    tokens = tokens[:SAMPLED_TOKENS]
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
    return bool(adjacent.mean() - shuffled.mean() >= (hp.LEAST_EFFECT_SIZE - margin) * shuffled.std())


def _directions(vectors: np.ndarray) -> np.ndarray:
    directions = unit(vectors - vectors.mean(axis=0))
    return directions - directions.mean(axis=0)
