"""Subword vectors in the .bin format of Facebook's fastText."""

from types import SimpleNamespace

import numpy as np
from gensim.models.fasttext import FastTextKeyedVectors, save_facebook_model

from gensim_pmivec._io.binary_vectors import END_OF_LINE, ngram_counts
from gensim_pmivec._io.paths import FilePath, redact_url, suffixes
from gensim_pmivec._io.writing import write_file
from gensim_pmivec._keyed_vectors import commonest_first, counts
from gensim_pmivec._queries.subwords import keeping_words, require_text
from gensim_pmivec.errors import InputError, InputTypeError


def save_facebook_vectors(vectors: FastTextKeyedVectors, path: FilePath) -> None:
    """Write the result of `PMIVec.subword_vectors` as a .bin file of Facebook's fastText.

    gensim's `load_facebook_vectors` and fastText's `load_model` read it.
    """
    if not isinstance(vectors, FastTextKeyedVectors):
        raise InputTypeError(
            f"Facebook's format needs the result of model.subword_vectors(), not a {type(vectors).__name__}"
        )
    refuse_compression(path)
    require_text(vectors.index_to_key)
    for word in vectors.index_to_key:
        if "\0" in word:
            raise InputError(f"Facebook's format cannot hold the word {word!r:.60}, since a NUL ends a word")
    model = _as_model(vectors)
    write_file(path, lambda file: save_facebook_model(model, file))


def refuse_compression(path: FilePath) -> None:
    compression = suffixes(path)[1]
    if compression:
        raise InputError(
            f"cannot write {redact_url(path)}: no program reads Facebook's format compressed, "
            f"so leave out {compression}"
        )


def _as_model(vectors: FastTextKeyedVectors) -> SimpleNamespace:
    """What gensim's writer reads. The settings and the empty output layer are those of a new fastText."""
    wv = keeping_words(vectors, commonest_first(vectors))
    wv.vectors_ngrams = np.asarray(wv.vectors_ngrams, np.float32)
    wv.expandos = {"count": counts(wv)}
    # The own rows are worked out from what queries see, since gensim's methods leave them behind.
    ngrams = ngram_counts(wv.index_to_key, (wv.min_n, wv.max_n), wv.bucket)
    own = wv.vectors * (np.diff(ngrams.indptr).astype(np.float32)[:, None] + 1) - ngrams @ wv.vectors_ngrams
    wv.vectors_vocab = own.astype(np.float32, copy=False)
    row = wv.key_to_index.get(END_OF_LINE)
    if row is not None and np.linalg.norm(own[row] - wv.vectors[row]) > 1e-4 * np.linalg.norm(own[row]):
        raise InputError(
            f"the vector of {END_OF_LINE} was changed after the fit, and fastText and gensim would now read "
            "different ones: call subword_vectors again"
        )
    # fastText reads this row alone, so rounding in the sum of n-grams must stay out of it.
    if row is not None:
        wv.vectors_vocab[row] = wv.vectors[row]
    settings = {"sg": 1, "hs": 0, "negative": 5, "window": 5, "epochs": 5, "min_count": 1, "sample": 1e-4}
    sizes = {"vector_size": wv.vector_size, "corpus_total_words": counts(wv).sum()}
    return SimpleNamespace(wv=wv, syn1neg=np.zeros_like(wv.vectors_vocab), **sizes, **settings)
