"""Vectors for words and phrases from their contexts alone. docs/updating.md has the method."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from gensim_pmivec._analysis.contexts import REACH, ContextMap, context_ids, context_weights
from gensim_pmivec._core.linalg import unit
from gensim_pmivec._core.weights import Weights
from gensim_pmivec._core.words import WordStatistics
from gensim_pmivec._text.batches import Batch

Phrases = Sequence[Sequence[int]]


class Inferred(NamedTuple):
    context: np.ndarray  # as in `Weights`, with 0 for any rarity
    word: np.ndarray
    uses: np.ndarray  # that had a known word in their context


def infer(
    weights: Weights,
    words: WordStatistics,
    is_known: np.ndarray,
    batches: Iterable[Batch],
    phrases: Phrases,
    length: float = 1,
) -> Inferred:
    """`phrases` are distinct runs of ids. An id that is no row of a known word only takes up its place.

    `length` is that of the context vectors, as a share of the usual one.
    """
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
        summed = context_weights(near, words.keep_chances, owners, len(found))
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
        ids, bounds = batch.ids, np.append(0, batch.ends)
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
        near = context_ids(ids, (starts, ends), (bounds[sentence], bounds[sentence + 1]), REACH)
        yield owners[whole], near[whole]
