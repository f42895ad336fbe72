"""Vectors for character n-grams, fitted to trained word vectors by one ridge regression.

A word's direction is taken to be the mean of its n-grams' vectors, plus a part of its own, plus noise
that shrinks as the word gets commoner. docs/coming-from-fasttext.md has the formulas.
"""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, cg

from gensim_pmivec._core.linalg import row_lengths

# The variances of a word's own part, and of the noise in a word that occurs once. An n-gram's is about 1.
OWN_VARIANCE, NOISE_VARIANCE = 0.05, 5.0
# Dimensions are independent, so they are solved a few at a time, in little memory and on several threads.
COLUMNS_AT_A_TIME = 25
TOLERANCE, MOST_ROUNDS = 0.02, 50
ONE_HELD_OUT_IN = 10
UNUSED_SCALE = 1e-3


class Spelling(NamedTuple):
    ngram_vectors: np.ndarray  # a row for each column of `ngrams`
    word_vectors: np.ndarray
    weight: float


def fit_spelling(
    vectors: np.ndarray,
    counts: np.ndarray,
    ngrams: sparse.csr_array,
    is_given: np.ndarray,
    weight: float | None,
    workers: int,
    on_progress: Callable[[int], object],
) -> Spelling:
    """`ngrams` counts each word's n-grams. A vector that `is_given` by the user stays as it is.

    `on_progress` hears of dimensions as they are done.
    """
    regression = _Regression(ngrams)
    variances = OWN_VARIANCE + NOISE_VARIANCE / counts
    # An n-gram that no word has says nothing. It is not 0, so that a word of only such ones has a direction.
    table = np.random.default_rng(0).random((ngrams.shape[1], vectors.shape[1]), np.float32)
    table -= 0.5
    table *= UNUSED_SCALE
    spelled = np.empty_like(vectors)
    # A length says how often and how narrowly a word is used. Long vectors must not outweigh the others.
    lengths = row_lengths(vectors)
    scales = (np.float32(np.median(lengths) or 1) / np.where(lengths > 0, lengths, 1))[:, None]

    def fit(start: int) -> int:
        part = slice(start, start + COLUMNS_AT_A_TIME)
        of_ngrams, of_words = regression.solve(vectors[:, part] * scales, variances)
        table[regression.used, part] = of_ngrams
        spelled[:, part] = of_words
        return of_words.shape[1]

    pool = ThreadPoolExecutor(workers)
    try:
        if weight is None:
            sample = vectors[:, :COLUMNS_AT_A_TIME] * scales
            sample = sample - np.average(sample, 0, 1 / counts).astype(np.float32)
            trial = pool.submit(_share_predicted, regression, sample, counts, variances)
        for columns in pool.map(fit, range(0, vectors.shape[1], COLUMNS_AT_A_TIME)):
            on_progress(columns)
        weight = _automatic_weight(trial.result()) if weight is None else weight
    finally:
        pool.shutdown(cancel_futures=True)
    own_shares = np.where((np.diff(ngrams.indptr) > 0) & ~is_given, _own_shares(counts, weight), 1)
    spelled /= scales
    return Spelling(table, _blend(vectors, spelled, own_shares), weight)


class _Regression:
    """Solved for one unknown a word, since there are several times as many n-grams."""

    def __init__(self, ngrams: sparse.csr_array) -> None:
        self.used, columns, uses = np.unique(ngrams.indices, return_inverse=True, return_counts=True)
        # An n-gram of one word says little of others, and one of thousands says little of each.
        variances = uses**0.25 / (uses + 4)
        # An n-gram that few words share has mostly learnt their own parts, which is not what spelling says.
        self._shared = (uses / (uses + 2)).astype(np.float32)
        self._spreads = np.sqrt(variances * uses.sum() / (variances @ uses)).astype(np.float32)
        lengths = np.diff(ngrams.indptr)
        entries = self._spreads[columns] * ngrams.data / np.repeat(lengths, lengths).astype(np.float32)
        layout = columns.astype(ngrams.indices.dtype), ngrams.indptr.copy()
        self._design = sparse.csr_array((entries, *layout), (len(lengths), len(self.used)))
        self._design.sum_duplicates()
        self._diagonal = self._design.power(2).sum(axis=1)

    def solve(self, targets: np.ndarray, variances: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The vectors of the used n-grams, and what spelling says of each word."""
        design, ridge = self._design, variances.astype(np.float32)[:, None]
        scales = 1 / (self._diagonal[:, None] + ridge)

        def operator(apply: Callable[[np.ndarray], np.ndarray]) -> LinearOperator:
            shape = targets.size, targets.size
            return LinearOperator(shape, lambda x: apply(x.reshape(targets.shape)).ravel(), dtype=np.float32)

        system, jacobi = operator(lambda x: design @ (design.T @ x) + ridge * x), operator(scales.__mul__)
        solution, _ = cg(system, targets.ravel(), M=jacobi, rtol=TOLERANCE, maxiter=MOST_ROUNDS)
        of_ngrams = design.T @ solution.reshape(targets.shape)
        return of_ngrams * self._spreads[:, None], design @ (of_ngrams * self._shared[:, None])


def _share_predicted(
    regression: _Regression, targets: np.ndarray, counts: np.ndarray, variances: np.ndarray
) -> float:
    """The share of held-out words' variance that spelling predicts.

    Rare words count most, since a word of a given count is about as noisy in a corpus of any size.
    """
    held_out = np.arange(len(targets)) % ONE_HELD_OUT_IN == ONE_HELD_OUT_IN - 1
    _, predicted = regression.solve(targets * ~held_out[:, None], np.where(held_out, 1e4, variances))
    total, missed = (
        row_lengths(values) ** 2 @ (held_out / counts) for values in (targets, targets - predicted)
    )
    return float(1 - missed / total) if total else 0.0


def _automatic_weight(share_predicted: float) -> float:
    """Spelling predicts up to .09 of English or German, .14 of Slovene, and nothing of random codes."""
    return round(float(np.interp(share_predicted, [0, 0.03, 0.14], [0, 0.6, 0.8])), 2)


def _own_shares(counts: np.ndarray, weight: float) -> np.ndarray:
    """How much a word keeps of what its spelling does not explain: less if it was seen only a few times."""
    return (1 - weight) / (1 + min(2 * weight, 1) / counts)


def _blend(vectors: np.ndarray, spelled: np.ndarray, own_shares: np.ndarray) -> np.ndarray:
    """Each word keeps its length, which is its weight in a sentence. `spelled` is overwritten."""
    own = own_shares.astype(np.float32)[:, None]
    spelled *= 1 - own
    spelled += own * vectors
    spelled *= (row_lengths(vectors) / np.maximum(row_lengths(spelled), 1e-30))[:, None]
    return spelled
