"""A model that starts from vectors, or from another of ours."""

import copy
import os
from collections.abc import Callable
from typing import Any

import numpy as np
from gensim.models import KeyedVectors, Word2Vec

from gensim_pmivec._adapter import state as states
from gensim_pmivec._adapter.growing import drop_words
from gensim_pmivec._adapter.vocabulary import set_subsampling
from gensim_pmivec._core.from_vectors import ASSUMED_WORDS, assumed_counts, completed_weights
from gensim_pmivec._core.linalg import row_lengths
from gensim_pmivec._core.settings import STRUCTURAL, check_number
from gensim_pmivec._core.source_fit import words_worth
from gensim_pmivec._paths import located
from gensim_pmivec._vectors.keyed import commonest_first, commonest_words, with_rows
from gensim_pmivec._vectors.published import read_vectors


def started_model(
    make: Callable[..., Word2Vec], source: Any, limit: int | None, settings: dict[str, Any]
) -> Word2Vec:
    """`source` is left as it is."""
    if limit is not None:
        check_number("limit", limit, 2, whole=True)
        limit = int(limit)
    make(**settings)  # so that a bad setting shows before the long reading
    if is_read := isinstance(source, str | os.PathLike):
        source = read_vectors(located(source), limit)
    wv = getattr(source, "wv", source)
    if not isinstance(wv, KeyedVectors):
        raise TypeError(
            f"a model can start from a path, KeyedVectors or a model, not a {type(source).__name__}"
        )
    if len(wv.vectors) < 2:
        raise ValueError("there are no vectors to start from")
    if settings.setdefault("vector_size", wv.vector_size) != wv.vector_size:
        raise ValueError(
            f"the given vectors have {wv.vector_size} dimensions, so vector_size cannot be "
            f"{settings['vector_size']}"
        )
    if hasattr(source, "_row_keys"):
        return _from_model(source if is_read else copy.deepcopy(source), limit, settings)
    rows = commonest_first(wv)[:limit]
    is_ready = is_read and type(wv) is KeyedVectors and np.array_equal(rows, np.arange(len(wv)))
    # By Heaps' law, a vocabulary of V words comes from about V^1.5 words of text.
    size = ASSUMED_WORDS if is_read and len(wv) == limit else len(wv) ** 1.5
    size = getattr(source, "corpus_total_words", 0) or size
    return _from_vectors(make(**settings), wv if is_ready else with_rows(wv, rows), size)


def _from_model(model: Word2Vec, limit: int | None, settings: dict[str, Any]) -> Word2Vec:
    for name in (
        name for name in STRUCTURAL if settings.get(name, getattr(model, name)) != getattr(model, name)
    ):
        raise ValueError(f"the given model has {name}={getattr(model, name)!r}, which cannot be changed")
    vars(model).update(settings)
    if limit is not None:
        drop_words(model, commonest_words(model.wv)[limit:])
    return model


def _from_vectors(model: Word2Vec, wv: KeyedVectors, corpus_size: float) -> Word2Vec:
    wv.vectors = np.require(wv.vectors, np.float32, ["C", "W"])
    for row in np.flatnonzero(~np.isfinite(row_lengths(wv.vectors))):
        raise ValueError(f"the given vector of {wv.index_to_key[row]!r} is NaN, infinite or far too large")
    model.wv, wv.expandos = wv, {"count": assumed_counts(len(wv))}
    set_subsampling(model)
    model.make_cum_table()
    states.initialise(model, given=wv.vectors)
    states.store(model, completed_weights(states.current_state(model), model.random))
    model._assumed_words, model._source_worth = ASSUMED_WORDS, max(words_worth(wv.vectors, corpus_size), 1)
    return model
