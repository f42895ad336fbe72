"""Subword vectors in gensim's `FastTextKeyedVectors`."""

import copy
import logging
from array import array
from collections.abc import Sequence
from typing import Any

import numpy as np
from gensim.models import KeyedVectors
from gensim.models.fasttext import FastTextKeyedVectors, ft_ngram_hashes
from scipy import sparse
from tqdm import tqdm

from gensim_pmivec._analysis.spelling import fit_spelling
from gensim_pmivec._core.settings import check_number
from gensim_pmivec._text.recipe import recipe_of, set_recipe
from gensim_pmivec._vectors.keyed import with_rows

logger = logging.getLogger(__name__)

LONGEST_NGRAM = 32  # so that the work for a word stays in proportion to its length
# Five rows a word score as well as thirty. A small vocabulary has more n-grams a word, and room for them.
BUCKETS_A_WORD, FEWEST_BUCKETS, MOST_BUCKETS = 5, 50_000, 2_000_000
END_OF_LINE = "</s>"
_BAR: dict[str, Any] = {"delay": 5, "leave": False}


def check_subword_settings(min_n: int, max_n: int, bucket: int | None, spelling_weight: float | str) -> None:
    check_number("min_n", min_n, 1, LONGEST_NGRAM, whole=True)
    check_number("max_n", max_n, 1, LONGEST_NGRAM, whole=True)
    if min_n > max_n:
        raise ValueError(f"min_n must not be greater than max_n, but they are {min_n} and {max_n}")
    if bucket is not None:
        check_number("bucket", bucket, 1, 10**9, whole=True)
    if not isinstance(spelling_weight, str):
        check_number("spelling_weight", spelling_weight, 0, 1)
    elif spelling_weight != "auto":
        raise ValueError(f"spelling_weight must be 'auto' or a number from 0 to 1, not {spelling_weight!r}")


def with_subwords(
    known: KeyedVectors,
    kept_counts: np.ndarray,
    is_given: np.ndarray,
    lengths: tuple[int, int],
    bucket: int | None,
    spelling_weight: float | None,
    workers: int,
) -> FastTextKeyedVectors:
    """The words of `known`, which is used up, with n-grams of these `lengths` fitted to their vectors."""
    require_text(known.index_to_key)
    words, size = len(known), known.vector_size
    bucket = int(bucket or np.clip(BUCKETS_A_WORD * words, FEWEST_BUCKETS, MOST_BUCKETS))
    result = FastTextKeyedVectors(size, *lengths, bucket)
    logger.info("fitting %i buckets of n-grams to %i words", bucket, words)
    words_shown = tqdm(known.index_to_key, "finding n-grams", unit=" words", unit_scale=True, **_BAR)
    ngrams = ngram_counts(words_shown, lengths, bucket)
    with tqdm(desc="fitting n-grams", total=size, unit=" dimensions", **_BAR) as bar:
        fit = fit_spelling(known.vectors, kept_counts, ngrams, is_given, spelling_weight, workers, bar.update)

    result.index_to_key, result.key_to_index = known.index_to_key, known.key_to_index
    result.expandos, result.next_index = known.expandos, words
    set_recipe(result, recipe_of(known))
    result.vectors, result.vectors_ngrams = fit.word_vectors, fit.ngram_vectors
    result.buckets_word = np.split(ngrams.indices.astype(np.uint32), ngrams.indptr[1:-1])
    row = known.key_to_index.get(END_OF_LINE)
    if row is not None and len(buckets := result.buckets_word[row]):
        # gensim adds n-grams to this word and fastText does not, so they must average to its vector.
        result.vectors_ngrams[buckets] += result.vectors[row] - result.vectors_ngrams[buckets].mean(axis=0)
    # Only these rows are saved. A known word is made again as the mean of its own and its n-grams'.
    result.vectors_vocab = np.multiply(
        result.vectors, np.diff(ngrams.indptr).astype(np.float32)[:, None] + 1, out=known.vectors
    )
    result.vectors_vocab -= ngrams @ result.vectors_ngrams
    result.vectors_vocab_lockf, result.vectors_ngrams_lockf = np.ones((2, 1), np.float32)
    result.add_lifecycle_event("subword_vectors", spelling_weight=fit.weight)
    return result


def ngram_counts(words: Sequence[str], lengths: tuple[int, int], bucket: int) -> sparse.csr_array:
    """A row for each word, with an entry for each of its n-grams in the column of its bucket."""
    hashes, bounds = array("i"), [0]
    for word in words:
        hashes.extend(ft_ngram_hashes(word, *lengths, bucket) if bucket else ())
        bounds.append(len(hashes))
    entries = np.ones(len(hashes), np.float32), np.frombuffer(hashes, np.int32), bounds
    return sparse.csr_array(entries, (len(words), bucket))


def require_text(keys: Sequence[Any]) -> None:
    for key in keys:
        if not isinstance(key, str):
            raise TypeError(
                f"subwords need keys that are strings, and {key!r:.40} is of type {type(key).__name__}"
            )
    try:
        "".join(keys).encode()
    except UnicodeEncodeError as error:
        near = error.object[max(error.start - 10, 0) : error.end]
        raise ValueError(f"subwords need words of valid Unicode, and one ends in {near!r}") from None


def keeping_words(vectors: FastTextKeyedVectors, rows: np.ndarray) -> FastTextKeyedVectors:
    """Only these words are known, in this order. The others are left to their n-grams."""
    result = copy.copy(vectors)
    vars(result).update(vars(with_rows(vectors, rows)))
    if len(vectors.vectors_vocab) == len(vectors):  # or else words were added, and have no rows there
        result.vectors_vocab = vectors.vectors_vocab[rows]
        result.buckets_word = [vectors.buckets_word[row] for row in rows]
    return result
