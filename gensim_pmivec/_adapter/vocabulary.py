"""gensim's vocabulary: building it safely, and reading its counts."""

import copy
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import numpy as np
from gensim.models import KeyedVectors, Word2Vec

from gensim_pmivec._adapter.settings import has_automatic_sample
from gensim_pmivec._core.words import WordStatistics, automatic_sample, keep_thresholds

TrimRule = Callable[[Any, int, int], int] | None


def counts(wv: KeyedVectors) -> np.ndarray:
    """A word that was added without a count is taken to occur once."""
    stored = wv.expandos.get("count")
    if stored is None or not np.isfinite(stored).all():
        raise ValueError("the vocabulary has no usable word counts: call build_vocab")
    return np.where(stored > 0, stored, 1).astype(np.float64)


def commonest_first(wv: KeyedVectors) -> np.ndarray:
    """The rows by falling count. An update puts new words last, so their own order will not do."""
    known = np.zeros(len(wv))
    stored = wv.expandos.get("count", known)[: len(wv)]
    known[: len(stored)] = stored
    return np.argsort(-known, kind="stable")


def commonest_words(wv: KeyedVectors, limit: int | None = None) -> list[Any]:
    return [wv.index_to_key[row] for row in commonest_first(wv)[:limit]]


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


def with_vectors(wv: KeyedVectors, vectors: np.ndarray) -> KeyedVectors:
    """A copy of the words and counts of `wv`, with other vectors."""
    result = KeyedVectors(vectors.shape[1])
    result.index_to_key, result.key_to_index = list(wv.index_to_key), dict(wv.key_to_index)
    result.expandos = {name: np.array(values) for name, values in wv.expandos.items()}
    result.allocate_vecattrs()
    result.vectors, result.next_index = vectors, len(wv)
    return result


def with_rows(wv: KeyedVectors, rows: np.ndarray) -> KeyedVectors:
    """A copy of these rows of `wv`, in this order."""
    result = KeyedVectors(wv.vector_size)
    result.index_to_key = [wv.index_to_key[row] for row in rows]
    result.key_to_index = {key: row for row, key in enumerate(result.index_to_key)}
    # Words that were added may lack their attributes.
    result.expandos = {name: np.pad(each, (0, len(wv)))[rows] for name, each in wv.expandos.items()}
    result.vectors, result.next_index = wv.vectors[rows], len(rows)
    return result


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


def rows_of(wv: KeyedVectors, words: Any) -> np.ndarray:
    try:
        return np.array([wv.key_to_index[word] for word in words], dtype=np.intp)
    except KeyError as error:
        raise KeyError(f"the word {error.args[0]!r} is not in the vocabulary") from None


def nearest(wv: KeyedVectors, added: list[Any], subtracted: list[Any], topn: int) -> list[tuple[Any, float]]:
    """`most_similar`, whatever the type of the keys."""
    # gensim takes a key that is neither a string nor an int only with its weight, and then lists it too.
    asked = [(key, 1.0) for key in added] + [(key, -1.0) for key in subtracted]
    found = wv.most_similar(asked, topn=topn + len(asked))
    return [(word, cosine) for word, cosine in found if word not in added + subtracted][:topn]


def text_size(model: Word2Vec) -> tuple[int, int]:
    """The words and sentences of all the text that was counted. gensim keeps only the last update's."""
    words, sentences = getattr(model, "_earlier_text", (0, 0))
    return words + int(model.corpus_total_words), sentences + int(model.corpus_count)


def was_tokenized(model: Word2Vec) -> bool | None:
    """Whether `pmivec train` took the model's text as split already. None if it did not make the model."""
    return getattr(model, "_tokenized", None)


def set_tokenized(model: Word2Vec, tokenized: bool) -> None:
    model._tokenized = tokenized
