"""scikit-learn transformers, from documents to vectors."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from typing import Any, Literal, TypeVar

import numpy as np
from gensim.models import KeyedVectors
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from gensim_pmivec._core import hyperparameters as hp
from gensim_pmivec._core.settings import check_seed
from gensim_pmivec._corpus.corpus import Corpus, Passes
from gensim_pmivec._io.tables import Layout, is_frame, read_table
from gensim_pmivec._queries.sentences import check_weighting
from gensim_pmivec.documents import DocumentEncoder
from gensim_pmivec.documents._reading import Documents, Tokenizer
from gensim_pmivec.errors import InputError, ModelError
from gensim_pmivec.model import PMIVec

__all__ = ["DocumentVectorizer", "PMIVecTransformer"]

_Documents = Iterable[str | Iterable[Any]]
_Self = TypeVar("_Self", bound="_Transformer")


class _Transformer(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator, ABC):
    """scikit-learn's interface to anything that fits word vectors and gives a row for each document."""

    tokenizer: Tokenizer
    workers: int
    deterministic: bool

    def fit(self: _Self, X: _Documents, y: object = None) -> _Self:
        """Train on the documents. `y` is ignored."""
        self._fit(_cells(X))
        return self

    def fit_transform(self, X: _Documents, y: object = None) -> np.ndarray:
        """`fit` and `transform`, also for an iterator that can be read only once."""
        return self._rows(self._fit(_cells(X)))

    def transform(self, X: _Documents) -> np.ndarray:
        """A row for each document: zeros if it is missing, or if none of its words has a vector."""
        check_is_fitted(self)
        return self._rows(_cells(X))

    @abstractmethod
    def _fit(self, X: _Documents) -> _Documents:
        """Train, and return the documents in a form that `_rows` can read again."""

    @abstractmethod
    def _rows(self, documents: Iterable[Any]) -> np.ndarray: ...

    @property
    @abstractmethod
    def _vectors(self) -> KeyedVectors: ...

    def _settings(self) -> dict[str, Any]:
        """Return the parameters, with `random_state` turned into `seed`."""
        settings = self.get_params(deep=False)
        random_state = settings.pop("random_state")
        if random_state is not None:
            settings["seed"] = _seed_from(random_state)
        return settings

    @property
    def _n_features_out(self) -> int:
        return self._vectors.vector_size

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        tags.transformer_tags.preserves_dtype = []
        tags.non_deterministic = self.workers != 1 and not self.deterministic
        return tags


class PMIVecTransformer(_Transformer):
    """Trains `PMIVec` on documents, and turns each document into the mean of its words' vectors.

    A document is a string or a list of tokens. Other parameters than those below are `PMIVec`'s.

    Parameters
    ----------
    weighting : {"uniform", "sif", "length"}
        As in `PMIVec.sentence_vectors`.
    subwords : bool
        Whether `fit` also fits `PMIVec.subword_vectors`, so that unknown words count.
    tokenizer : callable, optional
        From a string to its words. The default is `RawText`'s.
    random_state : int or RandomState, optional
        As in scikit-learn. If it is given, it takes the place of `seed`.
    workers : int
        1 by default, so that results repeat and `n_jobs` decides the number of cores.

    Attributes
    ----------
    model_ : PMIVec
    subword_vectors_ : FastTextKeyedVectors or None
        None unless `subwords` was true at the last `fit`.

    Examples
    --------
    >>> PMIVecTransformer(vector_size=8, min_count=1).fit_transform(["One fish,", ["two", "fish"]]).shape
    (2, 8)
    """

    weighting: str

    def __init__(
        self,
        *,
        vector_size: int = 100,
        window: int = 5,
        min_count: int = 5,
        epochs: int = 5,
        sample: float | Literal["auto"] = "auto",
        alpha: float = 0.025,
        min_alpha: float = 0.0001,
        negative: int = 5,
        ns_exponent: float = 0.75,
        shrink_windows: bool = True,
        max_vocab_size: int | None = None,
        max_final_vocab: int | None = None,
        objective: str = "calibrated",
        pair_weight: float = 1.0,
        shared_negatives: int = 32,
        init_angle: float = 30.0,
        seed: int = 1,
        random_state: int | np.random.RandomState | None = None,
        workers: int = 1,
        deterministic: bool = False,
        shuffle: bool | Literal["auto"] = "auto",
        weighting: str = "uniform",
        subwords: bool = False,
        tokenizer: Tokenizer = None,
    ) -> None:
        self.__dict__.update({name: value for name, value in locals().items() if name != "self"})

    def __setstate__(self, state: dict[str, Any]) -> None:
        """A setting that is newer than the pickle gets its default."""
        fitted = {"subword_vectors_": None} if "model_" in state else {}
        super().__setstate__(PMIVecTransformer().get_params(deep=False) | fitted | state)

    def _fit(self, X: _Documents) -> _Documents:
        settings = self._settings()
        check_weighting(settings.pop("weighting"))
        subwords = settings.pop("subwords")
        if not isinstance(subwords, bool | np.bool_):
            raise InputError(f"subwords must be True or False, not {subwords!r:.60}")
        del settings["tokenizer"]
        sentences = list(Documents(X, self.tokenizer))
        try:
            model = PMIVec(sentences, **settings)
            self.model_, self.subword_vectors_ = model, model.subword_vectors() if subwords else None
        except ModelError as error:  # scikit-learn expects a ValueError for an empty vocabulary
            raise InputError(str(error)) from error
        return sentences

    def _rows(self, documents: Iterable[Any]) -> np.ndarray:
        subwords = False if self.subword_vectors_ is None else self.subword_vectors_
        sentences = Documents(documents, self.tokenizer, self.model_.wv.key_to_index)
        return self.model_.sentence_vectors(iter(sentences), weighting=self.weighting, subwords=subwords)

    @property
    def _vectors(self) -> KeyedVectors:
        return self.model_.wv


class DocumentVectorizer(_Transformer):
    """Fits a `DocumentEncoder` to documents, and turns each document into a vector of length 1.

    A document is a string or a list of tokens. Other parameters than those below are `DocumentEncoder`'s.

    Parameters
    ----------
    random_state : int or RandomState, optional
        As in scikit-learn. If it is given, it takes the place of `seed`.
    workers : int
        1 by default, so that results repeat and `n_jobs` decides the number of cores.
    progress : bool
        False by default, since a search fits many times.

    Attributes
    ----------
    encoder_ : DocumentEncoder

    Examples
    --------
    >>> DocumentVectorizer().fit_transform(["One fish,", ["two", "fish"], None]).shape
    (3, 256)
    """

    progress: bool

    def __init__(
        self,
        *,
        vector_size: int = hp.TABLE_DIMENSIONS,
        min_count: int = 1,
        max_final_vocab: int | None = hp.MOST_TABLE_WORDS,
        window: int = hp.START_WINDOW,
        epochs: int = hp.START_EPOCHS,
        seed: int = 1,
        random_state: int | np.random.RandomState | None = None,
        workers: int = 1,
        deterministic: bool = False,
        tokenizer: Tokenizer = None,
        progress: bool = False,
    ) -> None:
        self.__dict__.update({name: value for name, value in locals().items() if name != "self"})

    def _fit(self, X: _Documents) -> _Documents:
        settings = self._settings()
        if not isinstance(X, Corpus):
            X = list(X)
        elif X.passes is Passes.ONCE:
            X = list(Documents(X, self.tokenizer))
        self.encoder_ = DocumentEncoder(X, **settings)
        return X

    def _rows(self, documents: Iterable[Any]) -> np.ndarray:
        return self.encoder_.encode(documents, progress=self.progress)

    @property
    def _vectors(self) -> KeyedVectors:
        return self.encoder_.table


def _seed_from(random_state: int | np.random.RandomState) -> int:
    if isinstance(random_state, np.random.RandomState):
        return int(random_state.randint(2**32, dtype=np.uint32))
    check_seed("random_state", random_state)
    return random_state


def _cells(X: _Documents) -> Iterable[Any]:
    if isinstance(X, Corpus):
        return X
    if isinstance(X, str | bytes | Mapping):
        raise InputError(f"X must be a sequence of documents, not one {type(X).__name__}")
    shape: tuple[int, ...] = getattr(X, "shape", ())
    if is_frame(X) and shape[1:] == (1,):
        blocks = read_table(X, Layout("give one column", [0]))
        return (cell for block in blocks for [cell] in block.records())
    # A DataFrame would give its column names, and a column of an array one-token documents.
    if len(shape) > 1 and (shape[1] == 1 or hasattr(X, "columns")):
        raise InputError(f"X must be one column, such as frame['text'], not a table of shape {shape}")
    return X
