"""A model that starts from vectors, from a skip-gram model, or from another of ours."""

import copy
import os
from collections.abc import Callable
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np
from gensim.models import Doc2Vec, KeyedVectors, Word2Vec

from gensim_pmivec._core import hyperparameters as hp
from gensim_pmivec._core import warm_start
from gensim_pmivec._core.linalg import row_lengths
from gensim_pmivec._core.settings import STRUCTURAL, check_number
from gensim_pmivec._core.state import Source
from gensim_pmivec._gensim.state import Model, initialize, set_subsampling, set_weights, sync
from gensim_pmivec._gensim.updating import drop_words
from gensim_pmivec._io.paths import normalize_path
from gensim_pmivec._io.vector_files import read_vectors
from gensim_pmivec._keyed_vectors import adapt_to_keys, commonest_first, commonest_words, with_rows
from gensim_pmivec._training.rows import refitted
from gensim_pmivec.errors import InputError, InputTypeError

# These say what a skip-gram model's words and contexts are, so they are taken over with its weights.
_TAKEN_OVER = "window", "shrink_windows", "min_count", "negative", "ns_exponent"
_M = TypeVar("_M", bound=Model)


def started_model(make: Callable[..., _M], source: Any, limit: int | None, settings: dict[str, Any]) -> _M:
    """Make a model with the weights of `source`, which is left as it is."""
    if limit is not None:
        check_number("limit", limit, 2, whole=True)
        limit = int(limit)
    make(**settings)  # so that a bad setting shows before the long reading
    is_read = isinstance(source, str | os.PathLike)
    if is_read:
        source = read_vectors(normalize_path(source), limit)
    wv = _checked_vectors(source, settings.get("vector_size"))
    settings["vector_size"] = wv.vector_size
    if hasattr(source, "_state"):
        return _from_ours(source if is_read else copy.deepcopy(source), limit, settings)

    # By Heaps' law, a vocabulary of V words comes from about V^1.5 words of text.
    corpus_size = hp.ASSUMED_WORDS if is_read and len(wv) == limit else len(wv) ** 1.5
    corpus_size = getattr(source, "corpus_total_words", 0) or corpus_size
    rows = commonest_first(wv)[:limit]
    # Vectors that were just read need no copy, which may take gigabytes.
    if not (is_read and type(wv) is KeyedVectors and np.array_equal(rows, np.arange(len(wv)))):
        wv = with_rows(wv, rows)
    wv.vectors = np.require(wv.vectors, np.float32, ["C", "W"])
    _check_finite(wv)
    if _is_skip_gram(source):
        model = make(**{name: getattr(source, name) for name in _TAKEN_OVER} | settings)
        model.corpus_total_words, model.corpus_count = source.corpus_total_words, source.corpus_count
        _take_vectors(model, wv, wv.expandos["count"])
        set_weights(model, warm_start.from_skip_gram(sync(model), source.syn1neg[rows]))
        set_weights(model, refitted(sync(model)))
    else:
        model = make(**settings)
        _take_vectors(model, wv, warm_start.assumed_counts(len(wv)))
        set_weights(model, warm_start.from_vectors(sync(model)))
    effective_size = max(warm_start.effective_corpus_size(wv.vectors, corpus_size), 1)
    if model.corpus_total_words:  # so the rates of an update follow its true share, and hold little back
        known = Source(
            assumed_words=effective_size, trusted_words=effective_size, counted_words=model.corpus_total_words
        )
    else:
        known = Source(assumed_words=hp.ASSUMED_WORDS, trusted_words=effective_size / hp.LEAST_SIZE_RATIO)
    model._state = replace(model._state, source=known)
    return model


def _checked_vectors(source: Any, size: int | None) -> KeyedVectors:
    wv = getattr(source, "wv", source)
    if not isinstance(wv, KeyedVectors):
        kind = type(source).__name__
        raise InputTypeError(f"a model can start from a path, KeyedVectors or a model, not a {kind}")
    if len(wv.vectors) < 2:
        raise InputError("there are no vectors to start from")
    if size not in (None, wv.vector_size):
        raise InputError(
            f"the given vectors have {wv.vector_size} dimensions, so vector_size cannot be {size}"
        )
    return wv


def _is_skip_gram(source: Any) -> bool:
    """Whether it has two trained matrices. Doc2Vec's DBOW has sg=1 too, but leaves `wv` untrained."""
    if not isinstance(source, Word2Vec) or isinstance(source, Doc2Vec) or not source.sg:
        return False
    outputs = getattr(source, "syn1neg", None)
    return outputs is not None and outputs.shape == source.wv.vectors.shape and bool(outputs.any())


def _from_ours(model: _M, limit: int | None, settings: dict[str, Any]) -> _M:
    for name in STRUCTURAL:
        if settings.get(name, getattr(model, name)) != getattr(model, name):
            raise InputError(f"the given model has {name}={getattr(model, name)!r}, which cannot be changed")
    model.__dict__.update(settings)
    model._state = replace(model._state, source=model._state.source or Source())
    if limit is not None:
        drop_words(model, commonest_words(model.wv)[limit:])
    return model


def _check_finite(wv: KeyedVectors) -> None:
    is_finite = np.isfinite(row_lengths(wv.vectors))
    if not is_finite.all():
        word = wv.index_to_key[is_finite.argmin()]
        raise InputError(f"the given vector of {word!r} is NaN, infinite or far too large")


def _take_vectors(model: Model, wv: KeyedVectors, counts: np.ndarray) -> None:
    wv.expandos = {"count": counts}
    model.wv = adapt_to_keys(wv)
    set_subsampling(model)
    model.make_cum_table()
    initialize(model, wv.vectors)
