"""Word counts, and the distributions that training makes of them."""

import copy
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import numpy as np
from gensim.models import KeyedVectors, Word2Vec

ALWAYS_KEPT = 2**32 - 1
AUTOMATIC_SAMPLES = (1e-4, 2e-4, 3e-4, 5e-4, 1e-3)
LEAST_SHARE_KEPT = 0.45


def counts(model: Word2Vec) -> np.ndarray:
    """A word that was added without a count is taken to occur once."""
    stored = model.wv.expandos.get("count")
    if stored is None or not np.isfinite(stored).all():
        raise ValueError("the vocabulary has no usable word counts: call build_vocab")
    return np.where(stored > 0, stored, 1).astype(np.float64)


def set_subsampling(model: Word2Vec, sample: float | None = None) -> None:
    """Use all the counts: after an update, gensim uses only the new text's."""
    count = counts(model)
    # A model's `sample` is automatic for as long as it is the one that was chosen for it.
    if not sample and model._chosen_sample is not None and model.sample == model._chosen_sample:
        model.sample = model._chosen_sample = _choose_sample(count)
    chances = _chances_of_keeping(count, sample or model.sample)
    model.wv.expandos["sample_int"] = (chances * ALWAYS_KEPT).astype(np.uint32)


def _choose_sample(count: np.ndarray) -> float:
    """The lowest, unless it would leave too little of the corpus, as it does if there are few words."""
    spared = (
        sample
        for sample in AUTOMATIC_SAMPLES
        if np.average(_chances_of_keeping(count, sample), weights=count) >= LEAST_SHARE_KEPT
    )
    return next(spared, AUTOMATIC_SAMPLES[-1])


def _chances_of_keeping(count: np.ndarray, sample: float | None) -> np.ndarray:
    """gensim's formula."""
    if not sample:
        threshold = count.sum()
    elif sample < 1:
        threshold = sample * count.sum()
    else:
        threshold = int(sample * (3 + np.sqrt(5)) / 2)
    return np.minimum((np.sqrt(count / threshold) + 1) * (threshold / count), 1)


def keep_thresholds(model: Word2Vec) -> np.ndarray:
    """Each word's chance of surviving subsampling, out of ALWAYS_KEPT."""
    if not model.sample:
        return np.full(len(model.wv), ALWAYS_KEPT, np.uint32)
    return np.ascontiguousarray(model.wv.expandos["sample_int"], np.uint32)


def kept_counts(model: Word2Vec) -> np.ndarray:
    """How often each word is expected in one epoch, after subsampling."""
    return counts(model) * ((keep_thresholds(model) + 1.0) / 2**32)


def token_shares(model: Word2Vec) -> np.ndarray:
    kept = kept_counts(model)
    return kept / kept.sum()


def noise_shares(model: Word2Vec) -> np.ndarray:
    weights = counts(model) ** float(model.ns_exponent)
    return weights / weights.sum()


@contextmanager
def rebuilding(wv: KeyedVectors) -> Iterator[None]:
    """Empty `wv` for a new vocabulary, and put the old one back if that fails."""
    before = dict(vars(wv))
    vars(wv).update(vars(KeyedVectors(wv.vector_size)))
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


def copy_of(wv: KeyedVectors, vectors: np.ndarray) -> KeyedVectors:
    """The words and counts of `wv`, with other vectors."""
    result = KeyedVectors(vectors.shape[1])
    result.index_to_key, result.key_to_index = list(wv.index_to_key), dict(wv.key_to_index)
    result.expandos = {name: np.array(values) for name, values in wv.expandos.items()}
    result.allocate_vecattrs()
    result.vectors, result.next_index = vectors, len(wv)
    return result


def stand_in(model: Word2Vec) -> Word2Vec:
    """The model, with a vocabulary that is free to change."""
    result = copy.copy(model)
    result.wv = copy_of(model.wv, model.wv.vectors[:0])
    return result


def are_letters(words: Iterable[Any]) -> bool:
    return all(isinstance(word, str) and len(word) == 1 for word in words)


def why_no_words(model: Word2Vec, counted: Mapping[Any, int], trim_rule: object) -> str:
    cause = f"min_count={model.min_count}"
    if model.effective_min_count > model.min_count:
        cause = (
            f"max_final_vocab={model.max_final_vocab}, which needs a count of {model.effective_min_count},"
        )
    if trim_rule:
        cause += " with trim_rule"
    return (
        f"the vocabulary is empty: {cause} leaves no words, as the highest count is {max(counted.values())}"
    )
