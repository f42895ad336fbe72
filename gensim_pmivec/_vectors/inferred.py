"""Vectors for the words and phrases that a user names, from their uses in some text."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from gensim.models import KeyedVectors

from gensim_pmivec._analysis.inferring import infer
from gensim_pmivec._core.state import ModelState
from gensim_pmivec._text.corpus import Sentences
from gensim_pmivec._text.iterables import IterableCorpus
from gensim_pmivec._text.recipe import Recipe, set_recipe
from gensim_pmivec._vectors.int_keys import fitted_to_keys
from gensim_pmivec._vectors.sentences import WORDS_AT_A_TIME, word_lists
from gensim_pmivec._warning import warn


def inferred_vectors(
    state: ModelState,
    wv: KeyedVectors,
    is_known: np.ndarray,
    sentences: Sentences,
    words: Iterable[Any],
    recipe: Recipe | None,
) -> KeyedVectors:
    numbers, phrases = dict(wv.key_to_index), dict[tuple[int, ...], int]()
    readings = {
        word: [
            phrases.setdefault(tuple(numbers.setdefault(part, len(numbers)) for part in parts), len(phrases))
            for parts in _readings(word, recipe)
        ]
        for word in words
    }
    pending = IterableCorpus(word_lists(wv, sentences, recipe)).batches(numbers, WORDS_AT_A_TIME)
    found = infer(state.weights, state.words, is_known, (each() for each in pending), list(phrases))
    chosen = {
        word: used[0] for word, each in readings.items() if (used := [n for n in each if found.uses[n]])
    }
    if lacking := [word for word in readings if word not in chosen]:
        more = f" and {len(lacking) - 20:,} more" if len(lacking) > 20 else ""
        warn(f"left out, since the text never has them near a known word: {lacking[:20]!r}{more}")
    result, rows = KeyedVectors(wv.vector_size), list(chosen.values())
    result.index_to_key, result.key_to_index = list(chosen), {word: row for row, word in enumerate(chosen)}
    result.vectors, result.next_index, result.expandos = (
        found.context[rows],
        len(rows),
        {"count": found.uses[rows]},
    )
    set_recipe(result, recipe)
    return fitted_to_keys(result)


def _readings(word: Any, recipe: Recipe | None) -> list[list[Any]]:
    """The word as it is, and then split as the model's text was."""
    if isinstance(word, str):
        parts = (recipe or Recipe(tokenized=True)).words(word)
    else:
        parts = list(word) if isinstance(word, tuple) else []
    return [[word], parts] if parts else [[word]]
