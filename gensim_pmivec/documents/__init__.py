"""Vectors for documents: a table of words, fitted to the documents alone, whose mean encodes a text.

A pickled encoder names this module, so the class must stay in it.
"""

from collections.abc import Iterable
from typing import Any

import numpy as np
from gensim.models import KeyedVectors

from gensim_pmivec._core import hyperparameters as hp
from gensim_pmivec._core.linalg import row_lengths, unit
from gensim_pmivec._core.settings import check_number
from gensim_pmivec._corpus.batches import Batch
from gensim_pmivec._corpus.cache import Cache
from gensim_pmivec._corpus.checks import warn_if_unsegmented
from gensim_pmivec._gensim.training import checked_callbacks
from gensim_pmivec._io.paths import FilePath
from gensim_pmivec._keyed_vectors import keyed_vectors
from gensim_pmivec._queries.ranking import best_items, queries_at_a_time
from gensim_pmivec._queries.sentences import bags_of
from gensim_pmivec.documents import _folder
from gensim_pmivec.documents._reading import Documents, Tokenizer, tokenizer_of
from gensim_pmivec.documents._training import blocks, kept_words, progress_bars, trained_table, word_model
from gensim_pmivec.errors import InputError, InputTypeError

__all__ = ["DocumentEncoder"]

Text = str | Iterable[Any]

# The rounding of a float32 sum grows with its terms, so a longer text adds each word once, times its count.
LONG_TEXT = 1000


class DocumentEncoder:
    """Vectors for documents, from a table of words that is fitted to the documents alone.

    A text's vector is the mean of its words' rows, scaled to length 1.

    Parameters
    ----------
    documents : iterable
        Strings, lists of words, a column of a data frame, or a corpus such as `RawText`. It is read once.
    vector_size : int
        The number of dimensions.
    tokenizer : callable, optional
        From a string to its words. The default gives `RawText`'s lower-cased words.
        Only that and `str.split` can be saved.
    progress : bool
        Show bars on standard error for the steps that take more than a few seconds.
    **settings
        Those of `PMIVec`, such as `workers` and `seed`. Four defaults differ: `min_count` is 1 and
        `max_final_vocab` 250,000; and the word vectors, which are only a start, get 2 `epochs`
        and a `window` of 15.

    Attributes
    ----------
    table : KeyedVectors
        A row for each word, the commonest first.
    tokenizer : callable or None
        The function that splits strings, if it is the user's own.

    Examples
    --------
    >>> encoder = DocumentEncoder(["The cat purrs.", "A dog barks.", "Shares fell."], vector_size=64)
    >>> encoder.encode(["a purring cat", "unheard-of"]).shape
    (2, 64)
    >>> [place for place, cosine in encoder.search(["cat"], ["Shares fell.", "The cat purrs."])[0]]
    [1, 0]
    """

    table: KeyedVectors
    tokenizer: Tokenizer

    def __init__(
        self,
        documents: Iterable[Text],
        vector_size: int = hp.TABLE_DIMENSIONS,
        *,
        tokenizer: Tokenizer = None,
        progress: bool = True,
        **settings: Any,
    ) -> None:
        model = word_model(vector_size, settings)
        callbacks = checked_callbacks(settings.get("callbacks"))
        limits = [model.max_final_vocab, model.max_vocab_size or None]
        most_words = min((limit for limit in limits if limit is not None), default=None)
        source = Documents(documents, tokenizer)
        with Cache(source, model.batch_words) as corpus:
            with progress_bars(progress)(desc="reading") as bar:
                counts = corpus.count(model.batch_words, lambda batch: bar.update(len(batch.ids))).by_word
            warn_if_unsegmented(counts)
            words = kept_words(counts, model.min_count, most_words, settings.get("trim_rule"))
            rows = trained_table(corpus, words, int(vector_size), model, callbacks, progress)
        self.table = keyed_vectors(words, rows, {}, source.recipe_for(words))
        self.tokenizer = None if source.tokenizer is str.split else source.tokenizer

    @property
    def vector_size(self) -> int:
        return self.table.vector_size

    def __repr__(self) -> str:
        return f"DocumentEncoder<{len(self.table):,} words, {self.vector_size} dimensions>"

    def encode(self, texts: str | Iterable[Text], *, progress: bool = True) -> np.ndarray:
        """Return a float32 row of length 1 for each text, or zeros where no word is known.

        The texts take any form that the documents may. One string gives one vector.
        """
        return self._rows([texts], False)[0] if isinstance(texts, str) else self._rows(texts, progress)

    def search(
        self,
        queries: Iterable[Text] | np.ndarray,
        documents: Iterable[Text] | np.ndarray,
        topn: int = 10,
        *,
        progress: bool = True,
    ) -> list[list[tuple[int, float]]]:
        """Return, for each query, the places of the nearest documents and their cosines, the best first.

        Either may be given as the result of `encode`, which saves encoding the same documents again.
        A text with no known word finds nothing, and is never found.
        """
        if isinstance(queries, str):
            raise InputTypeError(f"search takes a list of queries, such as [{queries!r:.60}]")
        check_number("topn", topn, 1, whole=True)
        return _nearest(self._vectors(queries, progress), self._vectors(documents, progress), int(topn))

    def save(self, folder: FilePath, bits: int = 32) -> None:
        """Write a folder that model2vec and sentence-transformers open too, in 32, 16 or 8 bits."""
        _folder.save(folder, self.table, self.tokenizer, bits)

    @classmethod
    def load(cls, folder: FilePath) -> "DocumentEncoder":
        """Open a folder that `save` wrote. Nothing is unpickled."""
        encoder = cls.__new__(cls)
        encoder.table = _folder.load(folder)
        encoder.tokenizer = None
        return encoder

    def _vectors(self, given: Any, progress: bool) -> np.ndarray:
        """Encode texts, or check an array of vectors and scale them to length 1."""
        if not (isinstance(given, np.ndarray) and given.dtype.kind == "f"):
            return self._rows(given, progress)
        if given.shape[1:] != (self.vector_size,):
            raise InputError(f"expected rows of {self.vector_size} numbers, not the shape {given.shape}")
        lengths = row_lengths(given)
        if not np.isfinite(lengths).all():
            raise InputError("the vectors must be finite")
        return given if np.allclose(lengths[lengths > 0], 1) else unit(given)

    def _rows(self, texts: Iterable[Text], progress: bool) -> np.ndarray:
        corpus = documents_for(self, texts)
        parts = [np.zeros((0, self.vector_size), np.float32)]
        with progress_bars(progress)(desc="encoding") as bar:
            for block in blocks(corpus, self.table.key_to_index):
                parts.append(text_vectors(self.table.vectors, block))
                bar.update(len(block.ids))
        return np.concatenate(parts)


def documents_for(encoder: DocumentEncoder, texts: Iterable[Text]) -> Documents:
    """Return the texts as lists of words, split as the encoder's own documents were."""
    return Documents(texts, encoder.tokenizer or tokenizer_of(encoder.table), encoder.table.key_to_index)


def text_vectors(table: np.ndarray, block: Batch) -> np.ndarray:
    """Return the direction of the mean of each text's rows."""
    bags = bags_of(block.ids, block.ends, len(table))
    if np.diff(bags.indptr).max() > LONG_TEXT:
        bags.sum_duplicates()
    return unit(bags @ table)


def _nearest(queries: np.ndarray, documents: np.ndarray, topn: int) -> list[list[tuple[int, float]]]:
    places = np.flatnonzero(documents.any(axis=1))
    if len(places) < len(documents):
        documents = documents[places]
    topn = max(min(topn, len(places)), 1)
    step = queries_at_a_time(topn)
    none = np.zeros(0, np.intp)
    results = []
    for start in range(0, len(queries), step):
        block = queries[start : start + step]
        for query, rows, cosines in zip(
            block, *best_items(documents, block, topn, (none, none)), strict=True
        ):
            is_found = np.isfinite(cosines) & query.any()
            results.append(
                list(zip(places[rows[is_found]].tolist(), cosines[is_found].tolist(), strict=True))
            )
    return results
