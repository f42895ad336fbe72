"""Vectors for words and phrases from their contexts alone. docs/updating.md has the method.

This is an à la carte embedding (Khodak et al., 2018), whose matrix comes from the word vectors alone.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from gensim.models import KeyedVectors
from scipy import sparse

from gensim_pmivec._core import hyperparameters as hp
from gensim_pmivec._core.linalg import row_lengths, unit, whitening_matrix
from gensim_pmivec._core.state import State
from gensim_pmivec._corpus.batches import Batch
from gensim_pmivec._corpus.corpus import Sentences
from gensim_pmivec._corpus.iterables import IterableCorpus
from gensim_pmivec._corpus.recipe import Recipe, recipe_of
from gensim_pmivec._keyed_vectors import keyed_vectors
from gensim_pmivec._queries.sentences import WORDS_AT_A_TIME, word_lists
from gensim_pmivec._warning import warn
from gensim_pmivec.errors import InputError, ModelError

SAMPLED_WORDS = 32_768
# A direction with less variance than this share of the mean is scaled as if it had that much.
LEAST_VARIANCE = 1e-3

Phrases = Sequence[Sequence[int]]


def offsets(window: int) -> np.ndarray:
    return np.delete(np.arange(-window, window + 1), window)


def context_ids(
    ids: np.ndarray, uses: tuple[np.ndarray, np.ndarray], limits: tuple[np.ndarray, np.ndarray], window: int
) -> np.ndarray:
    """A row for each use, with `window` ids from each side, or -1 beyond its limits.

    `uses` and `limits` are the starts and the ends of spans in `ids`.
    """
    near = np.hstack([uses[0][:, None] + np.arange(-window, 0), uses[1][:, None] + np.arange(window)])
    inside = (near >= limits[0][:, None]) & (near < limits[1][:, None])
    return np.where(inside, ids.take(near, mode="clip") if len(ids) else -1, -1)


def summed(
    near: np.ndarray, weights: np.ndarray, owners: np.ndarray, shape: tuple[int, int]
) -> sparse.csr_array:
    """A row for each owner, with the weights of the ids in its rows of `near`. `owners` must be sorted."""
    known = near >= 0
    starts = np.append(0, known.sum(axis=1).cumsum())[np.searchsorted(owners, np.arange(shape[0] + 1))]
    entries = np.broadcast_to(weights.astype(np.float32), near.shape)[known]
    return sparse.csr_array((entries, near[known], starts), shape)


def context_weights(
    near: np.ndarray, keep_probabilities: np.ndarray, owners: np.ndarray, count: int
) -> sparse.csr_array:
    """Sum the contexts of each owner, with weight = P(a word survives subsampling) / its distance."""
    weights = keep_probabilities[near] / np.abs(offsets(near.shape[1] // 2))
    return summed(near, weights, owners, (count, len(keep_probabilities)))


class ContextMap:
    """Maps weights w over words to (sum of w(i) (v(i) - mean)) C^(-1/2), where C is the covariance of v."""

    def __init__(self, vectors: np.ndarray, shares: np.ndarray) -> None:
        self._vectors, known = vectors, np.flatnonzero(shares)
        self.mean = np.einsum("i,ij->j", (shares / shares.sum()).astype(np.float32), vectors)
        centred = vectors[known[:: len(known) // SAMPLED_WORDS + 1]] - self.mean
        self.usual_length = float(np.median(row_lengths(centred)))
        covariance = (centred.T @ centred).astype(np.float64) / len(centred)
        least = max(LEAST_VARIANCE * covariance.diagonal().mean(), 1e-12)
        self._matrix = whitening_matrix(covariance, lambda variances: np.sqrt(np.maximum(variances, least)))

    def __call__(self, weights: sparse.csr_array) -> np.ndarray:
        rows, columns = np.unique(weights.indices, return_inverse=True)
        compact = sparse.csr_array((weights.data, columns, weights.indptr), (weights.shape[0], len(rows)))
        return compact @ (self._vectors[rows] - self.mean) @ self._matrix


class Inferred(NamedTuple):
    context: np.ndarray  # as in `Weights`, with 0 for any rarity
    word: np.ndarray
    uses: np.ndarray  # that had a known word in their context


def infer(state: State, batches: Iterable[Batch], phrases: Phrases, length: float = 1) -> Inferred:
    """Infer vectors for `phrases`, which are distinct runs of ids.

    An id that is no row of a known word only takes up its place.
    `length` is that of the context vectors, as a share of the usual one.
    """
    weights = state.weights
    words = state.words
    is_known = state.is_known()
    # Each of a word's vectors is fitted to the other vectors of its contexts.
    of_contexts, of_words = (
        ContextMap(each, words.token_shares * is_known) for each in weights.trained_coordinates()
    )
    size, uses = len(of_words.mean), np.zeros(len(phrases), np.int64)
    context, word = np.zeros((2, len(phrases), weights.vectors.shape[1]), np.float32)
    for owners, near in _uses(batches, phrases):
        near = np.where((near < len(is_known)) & is_known.take(near, mode="clip"), near, -1)
        np.add.at(uses, owners, (near >= 0).any(axis=1))
        found, owners = np.unique(owners, return_inverse=True)
        summed = context_weights(near, words.keep_probabilities, owners, len(found))
        context[found, :size] += of_words(summed)
        word[found, :size] += of_contexts(summed)
    for sums, like, share in (context[:, :size], of_contexts, length), (word[:, :size], of_words, 1):
        sums[:] = like.mean + share * like.usual_length * unit(sums)
    return Inferred(context, unit(word), uses)


def _uses(batches: Iterable[Batch], phrases: Phrases) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """For each batch, the numbers of the phrases that it uses, ascending, and the ids around those uses."""
    single = np.full(max((phrase[0] for phrase in phrases), default=0) + 2, -1)  # the last is for all others
    longer = [(number, phrase) for number, phrase in enumerate(phrases) if len(phrase) > 1]
    for number, (first, *rest) in enumerate(phrases):
        if not rest:
            single[first] = number
    for batch in batches:
        ids, bounds = batch.ids, np.insert(batch.ends, 0, 0)
        numbers = single[np.minimum(ids, len(single) - 1)]
        starts = np.flatnonzero(numbers >= 0)
        found = [np.array([numbers[starts], starts, starts + 1])]
        for number, phrase in longer:
            starts = np.flatnonzero(ids[: max(len(ids) - len(phrase) + 1, 0)] == phrase[0])
            starts = starts[(ids[starts[:, None] + np.arange(len(phrase))] == phrase).all(axis=1)]
            found.append(np.array([np.full_like(starts, number), starts, starts + len(phrase)]))
        table = np.hstack(found)
        owners, starts, ends = table[:, np.argsort(table[0], kind="stable")]
        sentence = np.searchsorted(batch.ends, starts, side="right")
        whole = ends <= bounds[sentence + 1]
        near = context_ids(ids, (starts, ends), (bounds[sentence], bounds[sentence + 1]), hp.INFERENCE_WINDOW)
        yield owners[whole], near[whole]


def inferred_vectors(state: State, wv: KeyedVectors, sentences: Sentences, words: list[Any]) -> KeyedVectors:
    """Infer vectors for the words and phrases that a user names."""
    if not state.is_known().any():
        raise ModelError("infer_vectors needs a trained model: call train")
    if not np.isfinite(wv.vectors.sum()):
        raise InputError("wv.vectors holds values that are NaN, infinite or far too large")
    recipe, ids = recipe_of(wv), dict(wv.key_to_index)
    phrases: dict[tuple[int, ...], int] = {}
    candidates: dict[Any, list[int]] = {word: [] for word in words}
    for word, numbers in candidates.items():
        for parts in _readings(word, recipe):
            phrase = tuple(ids.setdefault(part, len(ids)) for part in parts)
            numbers.append(phrases.setdefault(phrase, len(phrases)))

    pending = IterableCorpus(word_lists(wv, sentences, recipe)).batches(ids, WORDS_AT_A_TIME)
    found = infer(state, (each() for each in pending), list(phrases))
    used = {word: [each for each in numbers if found.uses[each]] for word, numbers in candidates.items()}
    chosen = {word: numbers[0] for word, numbers in used.items() if numbers}
    lacking = [word for word in candidates if word not in chosen]
    if lacking:
        more = f" and {len(lacking) - 20:,} more" if len(lacking) > 20 else ""
        warn(f"left out, since the text never has them near a known word: {lacking[:20]!r}{more}")
    rows = list(chosen.values())
    return keyed_vectors(chosen, found.context[rows], {"count": found.uses[rows]}, recipe)


def _readings(word: Any, recipe: Recipe | None) -> list[list[Any]]:
    """The word as it is, and then split as the model's text was."""
    if isinstance(word, str):
        parts = (recipe or Recipe(tokenized=True)).words(word)
    else:
        parts = list(word) if isinstance(word, tuple) else []
    return [[word], parts] if parts else [[word]]
