"""Helpers for gensim's `KeyedVectors`: counts, copies, int keys and cached norms."""

import copy
import threading
from collections.abc import Iterable
from numbers import Integral
from typing import Any

import numpy as np
from gensim.models import KeyedVectors
from gensim.models.keyedvectors import _ensure_list
from numpy.lib.mixins import NDArrayOperatorsMixin

from gensim_pmivec._core import hyperparameters as hp
from gensim_pmivec._corpus.recipe import Recipe, recipe_of, set_recipe
from gensim_pmivec.errors import InputError, UnknownWordError


def counts(wv: KeyedVectors) -> np.ndarray:
    """Each word's count. One without is taken to occur once, or less if so many would outweigh a text."""
    stored = wv.expandos.get("count")
    if stored is None or not np.isfinite(stored).all():
        raise InputError("the vocabulary has no usable word counts: call build_vocab")
    stored = np.pad(stored, (0, max(len(wv) - len(stored), 0)))[: len(wv)]  # add_vectors gives no counts
    uncounted = int(np.count_nonzero(stored <= 0))
    return np.where(stored > 0, stored, min(hp.ASSUMED_COUNTS / max(uncounted, 1), 1)).astype(np.float64)


def commonest_first(wv: KeyedVectors) -> np.ndarray:
    """The rows by falling count. An update puts new words last, so their own order will not do."""
    known = np.zeros(len(wv))
    stored = wv.expandos.get("count", known)[: len(wv)]
    known[: len(stored)] = stored
    return np.argsort(-known, kind="stable")


def commonest_words(wv: KeyedVectors, limit: int | None = None) -> list[Any]:
    return [wv.index_to_key[row] for row in commonest_first(wv)[:limit]]


def keyed_vectors(
    keys: Iterable[Any], vectors: np.ndarray, expandos: dict[str, np.ndarray], recipe: Recipe | None
) -> KeyedVectors:
    """Make `KeyedVectors` of these arrays, without the copies that `add_vectors` takes."""
    result = KeyedVectors(vectors.shape[1])
    result.index_to_key = list(keys)
    result.key_to_index = {key: row for row, key in enumerate(result.index_to_key)}
    result.vectors = vectors
    result.expandos = expandos
    result.next_index = len(result.index_to_key)
    set_recipe(result, recipe)
    return adapt_to_keys(result)


def with_vectors(wv: KeyedVectors, vectors: np.ndarray) -> KeyedVectors:
    """A copy of the words and counts of `wv`, with other vectors."""
    return keyed_vectors(wv.index_to_key, vectors, _expandos(wv, np.arange(len(wv))), recipe_of(wv))


def with_rows(wv: KeyedVectors, rows: np.ndarray) -> KeyedVectors:
    """A copy of these rows of `wv`, in this order."""
    keys = (wv.index_to_key[row] for row in rows)
    return keyed_vectors(keys, wv.vectors[rows], _expandos(wv, rows), recipe_of(wv))


def _expandos(wv: KeyedVectors, rows: np.ndarray) -> dict[str, np.ndarray]:
    """These rows' attributes, with 0 for a word that was added without them."""
    return {name: np.pad(values, (0, len(wv)))[rows] for name, values in wv.expandos.items()}


def rows_of(wv: KeyedVectors, words: Any) -> np.ndarray:
    try:
        return np.array([wv.key_to_index[word] for word in words], dtype=np.intp)
    except KeyError as error:
        raise UnknownWordError(f"the word {error.args[0]!r} is not in the vocabulary") from None


def nearest(
    wv: KeyedVectors, added: list[Any], subtracted: list[Any], topn: int, own: KeyedVectors | None = None
) -> list[tuple[Any, float]]:
    """`most_similar`, whatever the type of the keys. The added words may have vectors of their `own`."""
    # gensim takes a key that is neither a string nor an int only with its weight, and then lists it too.
    asked = [(key if own is None else own.get_vector(key, norm=True), 1.0) for key in added]
    asked += [(key, -1.0) for key in subtracted]
    found = wv.most_similar(asked, topn=topn + len(asked))
    return [(word, cosine) for word, cosine in found if word not in added + subtracted][:topn]


class IntKeyedVectors(KeyedVectors):
    """`KeyedVectors` in which an int is always a key, and never a row. It is saved as `KeyedVectors`."""

    def get_index(self, key: Any, default: int | None = None) -> int:
        row = self.key_to_index.get(key, default)
        if row is None:
            raise UnknownWordError(f"Key '{key}' not present")
        return row

    def save_word2vec_format(self, *args: Any, **options: Any) -> None:
        """Write the keys as strings, since gensim would write a key twice if it equals its row."""
        self._with_string_keys().save_word2vec_format(*args, **options)

    def _with_string_keys(self) -> KeyedVectors:
        """The same vectors, with the keys as strings."""
        spelled = KeyedVectors(self.vector_size)
        vars(spelled).update(vars(self), index_to_key=[*map(str, self.index_to_key)])
        spelled.key_to_index = {key: row for row, key in enumerate(spelled.index_to_key)}
        if len(spelled.key_to_index) < len(self):
            twin = next(
                key for row, key in enumerate(spelled.index_to_key) if spelled.key_to_index[key] != row
            )
            raise InputError(f"two keys would both be written as {twin}")
        return spelled

    def most_similar_cosmul(
        self, positive: Any = None, negative: Any = None, topn: int = 10, restrict_vocab: int | None = None
    ) -> Any:
        """Search by the keys as strings, since gensim would take an int for a vector of one number."""
        positive, negative = (
            [str(each) if isinstance(each, Integral) else each for each in _ensure_list(keys)]
            for keys in (positive, negative)
        )
        spelled = self._with_string_keys()
        found = spelled.most_similar_cosmul(positive, negative, topn, restrict_vocab)
        return [(self.index_to_key[spelled.get_index(key)], score) for key, score in found] if topn else found

    def vectors_for_all(self, *args: Any, **options: Any) -> KeyedVectors:
        return adapt_to_keys(super().vectors_for_all(*args, **options))

    def __reduce__(self) -> tuple[Any, ...]:
        return KeyedVectors, (self.vector_size,), vars(self)

    def __deepcopy__(self, memo: dict[int, Any]) -> KeyedVectors:
        memo[id(self)] = result = IntKeyedVectors(self.vector_size)
        result.__dict__ = copy.deepcopy(self.__dict__, memo)
        return result


def adapt_to_keys(wv: KeyedVectors) -> KeyedVectors:
    """Give `wv` the class that its keys need. It stays the same object, since users may hold it."""
    if type(wv) in (KeyedVectors, IntKeyedVectors):
        has_ints = any(issubclass(kind, Integral) for kind in set(map(type, wv.index_to_key)))
        wv.__class__ = IntKeyedVectors if has_ints else KeyedVectors
    return wv


def outdate_norms(wv: KeyedVectors) -> None:
    """Make the next query measure the vectors again.

    gensim's sign for that is None, but a query on another thread may be past the point where it looks.
    Measuring them now would miss what is done to `wv` before the next query, such as `add_vectors`.
    """
    if wv.norms is not None:
        wv.norms = _NormsOnDemand(wv) if threading.active_count() > 1 else None


class _NormsOnDemand(NDArrayOperatorsMixin):
    """Acts as the array of norms, and is replaced by it when it is first used."""

    def __init__(self, wv: KeyedVectors) -> None:
        self._wv = wv

    def _measured(self) -> np.ndarray:
        norms = np.linalg.norm(self._wv.vectors, axis=1)
        if self._wv.norms is self:  # or else they were outdated again meanwhile
            self._wv.norms = norms
        return norms

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray:
        return np.asarray(self._measured(), dtype)

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, /, *inputs: Any, **options: Any) -> Any:
        return getattr(ufunc, method)(*map(np.asarray, inputs), **options)

    def __getitem__(self, rows: Any) -> Any:
        return self._measured()[rows]

    def __len__(self) -> int:
        return len(self._wv.vectors)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return getattr(self._measured(), name)

    def __reduce__(self) -> tuple[Any, ...]:
        """A saved `wv` holds None, so that it opens where this package is absent."""
        return type(None), ()
