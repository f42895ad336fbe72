"""Subword vectors in gensim's `FastTextKeyedVectors`, and in Facebook's format."""

import copy
import logging
from array import array
from collections.abc import Sequence
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np
import smart_open
from gensim.models import KeyedVectors
from gensim.models.fasttext import FastTextKeyedVectors, ft_ngram_hashes, save_facebook_model
from scipy import sparse

from gensim_pmivec._adapter.vocabulary import counts
from gensim_pmivec._analysis.spelling import fit_spelling
from gensim_pmivec._core.settings import check_number
from gensim_pmivec._paths import FilePath, local_path
from gensim_pmivec._storage.atomic import is_replaceable, naming, replacing

logger = logging.getLogger(__name__)

LONGEST_NGRAM = 32  # so that the work for a word stays in proportion to its length
# Five rows a word score as well as thirty. A small vocabulary has more n-grams a word, and room for them.
BUCKETS_A_WORD, FEWEST_BUCKETS, MOST_BUCKETS = 5, 50_000, 2_000_000
SECONDS_BEFORE_PROGRESS = 5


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
    lengths: tuple[int, int],
    bucket: int | None,
    spelling_weight: float | None,
    workers: int,
) -> FastTextKeyedVectors:
    """The words of `known`, which is used up, with n-grams of these `lengths` fitted to their vectors."""
    from tqdm import tqdm

    _require_text(known.index_to_key)
    words, size = len(known), known.vector_size
    bucket = int(bucket or np.clip(BUCKETS_A_WORD * words, FEWEST_BUCKETS, MOST_BUCKETS))
    result = FastTextKeyedVectors(size, *lengths, bucket)
    logger.info("fitting %i buckets of n-grams to %i words", bucket, words)
    shown: dict[str, Any] = {"delay": SECONDS_BEFORE_PROGRESS, "leave": False}
    hashes, bounds = array("I"), [0]
    for word in tqdm(known.index_to_key, "finding n-grams", unit=" words", unit_scale=True, **shown):
        hashes.extend(ft_ngram_hashes(word, *lengths, bucket))
        bounds.append(len(hashes))
    rows = np.frombuffer(hashes, np.uint32)
    ngrams = sparse.csr_array((np.ones(len(rows), np.float32), rows.view(np.int32), bounds), (words, bucket))
    with tqdm(desc="fitting n-grams", total=size, unit=" dimensions", **shown) as bar:
        fit = fit_spelling(known.vectors, kept_counts, ngrams, spelling_weight, workers, bar.update)

    result.index_to_key, result.key_to_index = known.index_to_key, known.key_to_index
    result.expandos, result.next_index = known.expandos, words
    result.vectors, result.vectors_ngrams = fit.word_vectors, fit.ngram_vectors
    result.buckets_word = np.split(rows, bounds[1:-1])
    # Only these rows are saved. A known word is made again as the mean of its own and its n-grams'.
    result.vectors_vocab = np.multiply(
        result.vectors, np.diff(bounds).astype(np.float32)[:, None] + 1, out=known.vectors
    )
    result.vectors_vocab -= ngrams @ result.vectors_ngrams
    result.vectors_vocab_lockf, result.vectors_ngrams_lockf = np.ones((2, 1), np.float32)
    result.add_lifecycle_event("subword_vectors", spelling_weight=fit.weight)
    return result


def _require_text(keys: Sequence[Any]) -> None:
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


def save_facebook_vectors(vectors: FastTextKeyedVectors, path: FilePath) -> None:
    """Write the result of `PMIVec.subword_vectors` as a .bin file of Facebook's fastText.

    gensim's `load_facebook_vectors` and fastText's `load_model` read it.
    """
    if not isinstance(vectors, FastTextKeyedVectors):
        raise TypeError(
            f"Facebook's format needs the result of model.subword_vectors(), not a {type(vectors).__name__}"
        )
    if len(vectors.vectors_vocab) != len(vectors):
        raise ValueError("words were added to these vectors after the fit: call subword_vectors again")
    for word in vectors.index_to_key:
        if "\0" in word:
            raise ValueError(f"Facebook's format cannot hold the word {word!r:.60}, since a NUL ends a word")
    if not is_replaceable(path):
        with naming(path), smart_open.open(str(path), "wb") as file:
            save_facebook_model(_as_model(vectors), file)
        return
    with replacing(Path(local_path(path))) as draft, smart_open.open(draft.path, "wb") as file:
        save_facebook_model(_as_model(vectors), file)


def _as_model(vectors: FastTextKeyedVectors) -> SimpleNamespace:
    """What gensim's writer reads. The settings and the empty output layer are those of a new fastText."""
    wv = copy.copy(vectors)
    wv.expandos = {"count": counts(vectors)}
    if (row := vectors.key_to_index.get("</s>")) is not None:  # fastText adds no n-grams to this word
        wv.vectors_vocab = vectors.vectors_vocab.copy()
        wv.vectors_vocab[row] = vectors.vectors[row]
    settings = {"sg": 1, "hs": 0, "negative": 5, "window": 5, "epochs": 5, "min_count": 1, "sample": 1e-4}
    sizes = {"vector_size": wv.vector_size, "corpus_total_words": counts(vectors).sum()}
    return SimpleNamespace(wv=wv, syn1neg=np.zeros_like(wv.vectors_vocab), **sizes, **settings)


def keeping_words(vectors: FastTextKeyedVectors, rows: np.ndarray) -> FastTextKeyedVectors:
    """Only these words are known. The others are left to their n-grams."""
    result = copy.copy(vectors)
    keys = [vectors.index_to_key[row] for row in rows]
    vars(result).update(
        index_to_key=keys,
        key_to_index={key: row for row, key in enumerate(keys)},
        next_index=len(keys),
        expandos={name: values[rows] for name, values in vectors.expandos.items()},
        buckets_word=[vectors.buckets_word[row] for row in rows],
        vectors=vectors.vectors[rows],
        vectors_vocab=vectors.vectors_vocab[rows],
        norms=None,
    )
    return result
