"""The counts, rows and copies of a `KeyedVectors`."""

from typing import Any

import numpy as np
from gensim.models import KeyedVectors

from gensim_pmivec._core.from_vectors import ASSUMED_COUNTS
from gensim_pmivec._text.recipe import recipe_of, set_recipe
from gensim_pmivec._vectors.int_keys import fitted_to_keys


def counts(wv: KeyedVectors) -> np.ndarray:
    """A word without a count is taken to occur once, or less if so many would outweigh a text."""
    stored = wv.expandos.get("count")
    if stored is None or not np.isfinite(stored).all():
        raise ValueError("the vocabulary has no usable word counts: call build_vocab")
    uncounted = int(np.count_nonzero(stored <= 0))
    return np.where(stored > 0, stored, min(ASSUMED_COUNTS / max(uncounted, 1), 1)).astype(np.float64)


def commonest_first(wv: KeyedVectors) -> np.ndarray:
    """The rows by falling count. An update puts new words last, so their own order will not do."""
    known = np.zeros(len(wv))
    stored = wv.expandos.get("count", known)[: len(wv)]
    known[: len(stored)] = stored
    return np.argsort(-known, kind="stable")


def commonest_words(wv: KeyedVectors, limit: int | None = None) -> list[Any]:
    return [wv.index_to_key[row] for row in commonest_first(wv)[:limit]]


def with_vectors(wv: KeyedVectors, vectors: np.ndarray) -> KeyedVectors:
    """A copy of the words and counts of `wv`, with other vectors."""
    result = KeyedVectors(vectors.shape[1])
    result.index_to_key, result.key_to_index = list(wv.index_to_key), dict(wv.key_to_index)
    result.expandos = {name: np.array(values) for name, values in wv.expandos.items()}
    result.allocate_vecattrs()
    result.vectors, result.next_index = vectors, len(wv)
    set_recipe(result, recipe_of(wv))
    return fitted_to_keys(result)


def with_rows(wv: KeyedVectors, rows: np.ndarray) -> KeyedVectors:
    """A copy of these rows of `wv`, in this order."""
    result = KeyedVectors(wv.vector_size)
    result.index_to_key = [wv.index_to_key[row] for row in rows]
    result.key_to_index = {key: row for row, key in enumerate(result.index_to_key)}
    # Words that were added may lack their attributes.
    result.expandos = {name: np.pad(each, (0, len(wv)))[rows] for name, each in wv.expandos.items()}
    result.vectors, result.next_index = wv.vectors[rows], len(rows)
    set_recipe(result, recipe_of(wv))
    return fitted_to_keys(result)


def rows_of(wv: KeyedVectors, words: Any) -> np.ndarray:
    try:
        return np.array([wv.key_to_index[word] for word in words], dtype=np.intp)
    except KeyError as error:
        raise KeyError(f"the word {error.args[0]!r} is not in the vocabulary") from None


def nearest(
    wv: KeyedVectors, added: list[Any], subtracted: list[Any], topn: int, own: KeyedVectors | None = None
) -> list[tuple[Any, float]]:
    """`most_similar`, whatever the type of the keys. The added words may have vectors of their `own`."""
    # gensim takes a key that is neither a string nor an int only with its weight, and then lists it too.
    asked = [(key if own is None else own.get_vector(key, norm=True), 1.0) for key in added]
    asked += [(key, -1.0) for key in subtracted]
    found = wv.most_similar(asked, topn=topn + len(asked))
    return [(word, cosine) for word, cosine in found if word not in added + subtracted][:topn]
