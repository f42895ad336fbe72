"""PMIVec as a scikit-learn transformer, from documents to vectors."""

from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Mapping
from typing import Any, Literal

import numpy as np
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from gensim_pmivec._core.settings import check_seed
from gensim_pmivec._corpus.iterables import from_arrow
from gensim_pmivec._corpus.tokenizer import built_in_words
from gensim_pmivec._queries.sentences import check_weighting
from gensim_pmivec.errors import InputError
from gensim_pmivec.model import PMIVec

__all__ = ["PMIVecTransformer"]

_Documents = Iterable[str | Iterable[Any]]
_Tokenizer = Callable[[str], Iterable[str]] | None


class PMIVecTransformer(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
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
    workers: int
    deterministic: bool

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
        tokenizer: _Tokenizer = None,
    ) -> None:
        self.__dict__.update({name: value for name, value in locals().items() if name != "self"})

    def __setstate__(self, state: dict[str, Any]) -> None:
        """A setting that is newer than the pickle gets its default."""
        fitted = {"subword_vectors_": None} if "model_" in state else {}
        super().__setstate__(PMIVecTransformer().get_params(deep=False) | fitted | state)

    def fit(self, X: _Documents, y: object = None) -> "PMIVecTransformer":
        """Train on the documents. `y` is ignored."""
        self._fit(X)
        return self

    def fit_transform(self, X: _Documents, y: object = None) -> np.ndarray:
        """`fit` and `transform`, reading the documents once."""
        return self._rows(self._fit(X))

    def transform(self, X: _Documents) -> np.ndarray:
        """A row for each document: zeros if none of its words has a vector."""
        check_is_fitted(self)
        return self._rows(_token_lists(X, self.tokenizer, self.model_.wv.key_to_index))

    def _rows(self, sentences: Iterable[list[Any]]) -> np.ndarray:
        subwords = False if self.subword_vectors_ is None else self.subword_vectors_
        return self.model_.sentence_vectors(sentences, weighting=self.weighting, subwords=subwords)

    def _fit(self, documents: _Documents) -> list[list[Any]]:
        settings = self.get_params(deep=False)
        check_weighting(settings.pop("weighting"))
        subwords = settings.pop("subwords")
        if not isinstance(subwords, bool | np.bool_):
            raise InputError(f"subwords must be True or False, not {subwords!r:.60}")
        random_state = settings.pop("random_state")
        if random_state is not None:
            settings["seed"] = _seed_from(random_state)
        sentences = list(_token_lists(documents, settings.pop("tokenizer")))
        try:
            model = PMIVec(sentences, **settings)
            self.model_, self.subword_vectors_ = model, model.subword_vectors() if subwords else None
        except RuntimeError as error:  # scikit-learn expects a ValueError for an empty vocabulary
            raise InputError(str(error)) from error
        return sentences

    @property
    def _n_features_out(self) -> int:
        return self.model_.vector_size

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        tags.transformer_tags.preserves_dtype = []
        tags.non_deterministic = self.workers != 1 and not self.deterministic
        return tags


def _seed_from(random_state: int | np.random.RandomState) -> int:
    if isinstance(random_state, np.random.RandomState):
        return int(random_state.randint(2**32, dtype=np.uint32))
    check_seed("random_state", random_state)
    return random_state


def _token_lists(
    documents: _Documents, tokenizer: _Tokenizer, known: Collection[Any] | None = None
) -> Iterator[list[Any]]:
    """Each document's tokens. `known` is the vocabulary, once there is one."""
    if isinstance(documents, str | bytes | Mapping):
        raise InputError(f"X must be a sequence of documents, not one {type(documents).__name__}")
    # A DataFrame would give its column names, and a column of an array one-token documents.
    shape: tuple[int, ...] = getattr(documents, "shape", ())
    if len(shape) > 1 and (shape[1] == 1 or hasattr(documents, "columns")):
        raise InputError(f"X must be one column, such as frame['text'], not a table of shape {shape}")
    table = _TableOfTexts(tokenizer, known)
    for place, document in enumerate(map(from_arrow, documents)):
        tokens = _split(document, tokenizer) if isinstance(document, str) else document
        if isinstance(tokens, str | bytes | Mapping) or not isinstance(tokens, Iterable):
            raise InputError(f"document {place} gives {tokens!r:.60}, not a list of tokens or text to split")
        tokens = list(tokens)
        if tokens and not isinstance(tokens[0], Hashable):
            raise InputError(f"document {place} holds {tokens[0]!r:.60}, where a token was expected")
        table.add([] if isinstance(document, str) else tokens)
        yield tokens
    table.refuse()


def _split(text: str, tokenizer: _Tokenizer) -> Iterable[str]:
    return tokenizer(text) if tokenizer else built_in_words(text)


class _TableOfTexts:
    """Tells rows of whole texts, such as [[text], [text]], from lists of tokens, which may hold spaces too.

    A table's rows are all of one length. Before there is a vocabulary, that must be 1, from which nothing
    could be learned. After, a row must have no known token, but known words inside an overlong one.
    """

    def __init__(self, tokenizer: _Tokenizer, known: Collection[Any] | None) -> None:
        self._tokenizer, self._known = tokenizer, known
        self._lengths: set[int] = set()
        self._longest = ""

    def add(self, row: list[Any]) -> None:
        self._lengths.add(len(row))
        known = self._known
        if len(self._lengths) > 1 or (len(row) > 1 if known is None else any(cell in known for cell in row)):
            return
        for cell in row:
            if _word_count(cell) > max(_word_count(self._longest), 1) and (
                known is None or any(word in known for word in _split(cell, self._tokenizer))
            ):
                self._longest = str(cell)

    def refuse(self) -> None:
        is_table = self._longest and len(self._lengths) == 1
        if is_table and _word_count(self._longest) > max(map(_word_count, self._known or ()), default=0):
            raise InputError(
                f"X must be one column, [text, text], not rows of texts, [[text], [text]]: a list is taken "
                f"for a document's tokens, and {self._longest!r:.60} is not one"
            )


def _word_count(token: Any) -> int:
    return len(token.split()) if isinstance(token, str) else 1
