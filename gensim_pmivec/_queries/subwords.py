"""Subword vectors: character n-grams that are fitted to trained word vectors by one ridge regression.

A word's direction = the mean of its n-grams' vectors + a part of its own + noise that falls with its count.
docs/coming-from-fasttext.md has the formulas.
"""

import copy
import logging
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

import numpy as np
from gensim.models import KeyedVectors
from gensim.models.fasttext import FastTextKeyedVectors
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, cg
from tqdm import tqdm

from gensim_pmivec._core import hyperparameters as hp
from gensim_pmivec._core.linalg import row_lengths
from gensim_pmivec._core.settings import check_number, usable_cores
from gensim_pmivec._core.state import State
from gensim_pmivec._corpus.recipe import recipe_of, set_recipe
from gensim_pmivec._io.binary_vectors import END_OF_LINE, ngram_counts
from gensim_pmivec._keyed_vectors import commonest_first, with_rows
from gensim_pmivec.errors import InputError, InputTypeError, ModelError

logger = logging.getLogger(__name__)

LONGEST_NGRAM = 32  # so that the work for a word stays in proportion to its length
# A small vocabulary has more n-grams a word, and room for them.
FEWEST_BUCKETS, MOST_BUCKETS = 50_000, 2_000_000
_BAR: dict[str, Any] = {"delay": 5, "leave": False}

# Dimensions are independent, so they are solved a few at a time, in little memory and on several threads.
COLUMNS_AT_A_TIME = 25
TOLERANCE, MOST_ROUNDS = 0.02, 50
ONE_HELD_OUT_IN = 10
UNUSED_SCALE = 1e-3


def subword_vectors(
    state: State, wv: KeyedVectors, min_n: int, max_n: int, bucket: int | None, spelling_weight: float | str
) -> FastTextKeyedVectors:
    """Fit n-grams to the vectors of `wv`, whose words come out commonest first."""
    if not state.with_lengths().is_known().any():
        raise ModelError("this needs a trained model, but every vector is still at its start: call train")
    require_text(wv.index_to_key)
    rows, is_given = commonest_first(wv), state.is_given()
    known = with_rows(wv, rows)
    if state.weights.transform.power < 1:  # lengths of |O|^2 make better means than those of O
        known.vectors = state.weights.context_vectors(rows)
    known.vectors = np.asarray(known.vectors, np.float32)
    uses = state.words.kept_counts + hp.ASSUMED_USES * (is_given | bool(state.assumed_words))

    words, lengths = len(known), (int(min_n), int(max_n))
    bucket = int(bucket or np.clip(hp.BUCKETS_A_WORD * words, FEWEST_BUCKETS, MOST_BUCKETS))
    result = FastTextKeyedVectors(wv.vector_size, *lengths, bucket)
    logger.info("fitting %i buckets of n-grams to %i words", bucket, words)
    words_shown = tqdm(known.index_to_key, "finding n-grams", unit=" words", unit_scale=True, **_BAR)
    ngrams = ngram_counts(words_shown, lengths, bucket)
    weight = None if spelling_weight == "auto" else float(spelling_weight)
    workers = min(state.settings.workers, usable_cores())
    with tqdm(desc="fitting n-grams", total=wv.vector_size, unit=" dimensions", **_BAR) as bar:
        fit = fit_spelling(known.vectors, uses[rows], ngrams, is_given[rows], weight, workers, bar.update)
    _fill(result, known, ngrams, fit)
    return result


def check_subword_settings(min_n: int, max_n: int, bucket: int | None, spelling_weight: float | str) -> None:
    check_number("min_n", min_n, 1, LONGEST_NGRAM, whole=True)
    check_number("max_n", max_n, 1, LONGEST_NGRAM, whole=True)
    if min_n > max_n:
        raise InputError(f"min_n must not be greater than max_n, but they are {min_n} and {max_n}")
    if bucket is not None:
        check_number("bucket", bucket, 1, 10**9, whole=True)
    if not isinstance(spelling_weight, str):
        check_number("spelling_weight", spelling_weight, 0, 1)
    elif spelling_weight != "auto":
        raise InputError(f"spelling_weight must be 'auto' or a number from 0 to 1, not {spelling_weight!r}")


def _fill(
    result: FastTextKeyedVectors, known: KeyedVectors, ngrams: sparse.csr_array, fit: "Spelling"
) -> None:
    """Put a fit into the arrays that gensim expects. `known` is used up."""
    result.index_to_key, result.key_to_index = known.index_to_key, known.key_to_index
    result.expandos, result.next_index = known.expandos, len(known)
    set_recipe(result, recipe_of(known))
    result.vectors, result.vectors_ngrams = fit.word_vectors, fit.ngram_vectors
    result.buckets_word = np.split(ngrams.indices.astype(np.uint32), ngrams.indptr[1:-1])
    row = known.key_to_index.get(END_OF_LINE)
    buckets = [] if row is None else result.buckets_word[row]
    if len(buckets):
        # gensim adds n-grams to this word and fastText does not, so they must average to its vector.
        result.vectors_ngrams[buckets] += result.vectors[row] - result.vectors_ngrams[buckets].mean(axis=0)
    # Only these rows are saved. A known word is made again as the mean of its own and its n-grams'.
    result.vectors_vocab = np.multiply(
        result.vectors, np.diff(ngrams.indptr).astype(np.float32)[:, None] + 1, out=known.vectors
    )
    result.vectors_vocab -= ngrams @ result.vectors_ngrams
    result.vectors_vocab_lockf, result.vectors_ngrams_lockf = np.ones((2, 1), np.float32)
    result.add_lifecycle_event("subword_vectors", spelling_weight=fit.weight)


def require_text(keys: Sequence[Any]) -> None:
    for key in keys:
        if not isinstance(key, str):
            raise InputTypeError(
                f"subwords need keys that are strings, and {key!r:.40} is of type {type(key).__name__}"
            )
    try:
        "".join(keys).encode()
    except UnicodeEncodeError as error:
        near = error.object[max(error.start - 10, 0) : error.end]
        raise InputError(f"subwords need words of valid Unicode, and one ends in {near!r}") from None


def keeping_words(vectors: FastTextKeyedVectors, rows: np.ndarray) -> FastTextKeyedVectors:
    """A copy in which only these words are known, in this order. The others are left to their n-grams."""
    result = copy.copy(vectors)
    vars(result).update(vars(with_rows(vectors, rows)))
    if len(vectors.vectors_vocab) == len(vectors):  # or else words were added, and have no rows there
        result.vectors_vocab = vectors.vectors_vocab[rows]
        result.buckets_word = [vectors.buckets_word[row] for row in rows]
    return result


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
    """Fit n-gram vectors. `ngrams` counts each word's n-grams. A vector that `is_given` stays as it is.

    `on_progress` hears of dimensions as they are done.
    """
    regression = _Regression(ngrams)
    variances = hp.OWN_VARIANCE + hp.NOISE_VARIANCE / counts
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
    """Ridge regression in its dual form, since there are several times as many n-grams as words."""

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
    predicted, weights = zip(*hp.SPELLING_WEIGHTS.items(), strict=True)
    return round(float(np.interp(share_predicted, predicted, weights)), 2)


def _own_shares(counts: np.ndarray, weight: float) -> np.ndarray:
    """How much a word keeps of what its spelling does not explain: less if it was seen only a few times."""
    return (1 - weight) / (1 + min(2 * weight, 1) / counts)


def _blend(vectors: np.ndarray, spelled: np.ndarray, own_shares: np.ndarray) -> np.ndarray:
    """Mix the two in `spelled`. Each word keeps its length, which is its weight in a sentence."""
    own = own_shares.astype(np.float32)[:, None]
    spelled *= 1 - own
    spelled += own * vectors
    spelled *= (row_lengths(vectors) / np.maximum(row_lengths(spelled), 1e-30))[:, None]
    return spelled
