"""gensim's vocabulary: building it safely, and the statistics that training takes from it."""

import copy
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import numpy as np
from gensim.models import KeyedVectors, Word2Vec

from gensim_pmivec._adapter.settings import has_automatic_sample
from gensim_pmivec._core.words import WordStatistics, automatic_sample, keep_thresholds
from gensim_pmivec._vectors.keyed import counts, with_vectors

TrimRule = Callable[[Any, int, int], int] | None


def word_statistics(model: Word2Vec) -> WordStatistics:
    count = counts(model.wv)
    thresholds = np.ascontiguousarray(model.wv.expandos["sample_int"], np.uint32)
    return WordStatistics(count, thresholds, model.ns_exponent, _corpus_size(model, count))


def _corpus_size(model: Word2Vec, count: np.ndarray) -> float | None:
    """build_vocab_from_freq leaves `corpus_total_words` at 0."""
    return count.sum() if model.corpus_total_words else None


def set_subsampling(model: Word2Vec, sample: float | None = None) -> None:
    """Use all the counts: after an update, gensim uses only the new text's."""
    count = counts(model.wv)
    if not sample and has_automatic_sample(model):
        model.sample = model._chosen_sample = automatic_sample(len(count), _corpus_size(model, count))
    model.wv.expandos["sample_int"] = keep_thresholds(count, sample or model.sample)
    model._built_with = model._built_with | {"sample": model.sample}


@contextmanager
def rebuilding(wv: KeyedVectors, vector_size: int) -> Iterator[None]:
    """Empty `wv` for a new vocabulary, and put the old one back if that fails."""
    before = dict(vars(wv))
    vars(wv).update(vars(KeyedVectors(vector_size)))
    try:
        yield
    except BaseException:
        vars(wv).update(before)
        raise


@contextmanager
def extending(wv: KeyedVectors) -> Iterator[None]:
    """While gensim adds words to `wv`, keep it from taking a new int token for a row's number."""
    wv.has_index_for = wv.key_to_index.__contains__
    try:
        yield
    finally:
        del wv.has_index_for


def with_own_vocabulary(model: Word2Vec) -> Word2Vec:
    """A stand-in for the model, whose vocabulary is free to change."""
    result = copy.copy(model)
    result.wv = with_vectors(model.wv, model.wv.vectors[:0])
    return result


def require_words(model: Word2Vec, counted: Mapping[Any, int], trim_rule: TrimRule) -> None:
    # Sentences that are strings, and so count as letters, get only a warning here, as in gensim.
    if len(model.wv) > bool(model.null_word) or all(isinstance(w, str) and len(w) == 1 for w in counted):
        return
    cause, needed = f"min_count={model.min_count}", model.effective_min_count
    if needed > model.min_count:
        cause = f"max_final_vocab={model.max_final_vocab}, which needs a count of {needed},"
    if trim_rule:
        cause += " with trim_rule"
    raise RuntimeError(
        f"the vocabulary is empty: {cause} leaves no words, as the highest count is {max(counted.values())}"
    )


def text_size(model: Word2Vec) -> tuple[int, int]:
    """The words and sentences of all the text that was counted. gensim keeps only the last update's."""
    words, sentences = getattr(model, "_earlier_text", (0, 0))
    return words + int(model.corpus_total_words), sentences + int(model.corpus_count)
