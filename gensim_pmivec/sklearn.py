"""PMIVec as a scikit-learn transformer, from documents to vectors."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, Literal

import numpy as np
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from gensim_pmivec._analysis.sentences import check_weighting
from gensim_pmivec._core.settings import DEFAULTS
from gensim_pmivec._text.raw_words import lower_case, separate_words
from gensim_pmivec.model import PMIVec

__all__ = ["PMIVecTransformer"]

_Documents = Iterable[str | Iterable[Any]]
_Tokenizer = Callable[[str], Iterable[str]] | None


class PMIVecTransformer(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """Trains `PMIVec` on documents, and turns each document into the weighted mean of its words' vectors.

    A document is a string or a list of tokens. Other parameters than those below are `PMIVec`'s.

    Parameters
    ----------
    weighting : {"length", "sif", "uniform"}
        As in `PMIVec.sentence_vectors`.
    tokenizer : callable, optional
        From a string to its words. The default is `RawText`'s.
    workers : int
        1 by default, so that results repeat and `n_jobs` decides the number of cores.

    Attributes
    ----------
    model_ : PMIVec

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
        shared_negatives: int = 24,
        init_angle: float = 30.0,
        seed: int = 1,
        workers: int = 1,
        deterministic: bool = False,
        weighting: str = "sif",
        tokenizer: _Tokenizer = None,
    ) -> None:
        self.__dict__.update({name: value for name, value in locals().items() if name != "self"})

    def __setstate__(self, state: dict[str, Any]) -> None:
        """A setting that is newer than the pickle gets its default."""
        super().__setstate__({name: DEFAULTS.get(name) for name in self._get_param_names()} | state)

    def fit(self, X: _Documents, y: object = None) -> "PMIVecTransformer":
        """Train on the documents. `y` is ignored."""
        self._fit(X)
        return self

    def fit_transform(self, X: _Documents, y: object = None) -> np.ndarray:
        """`fit` and `transform`, reading the documents once."""
        sentences = self._fit(X)
        return self.model_.sentence_vectors(sentences, weighting=self.weighting)

    def transform(self, X: _Documents) -> np.ndarray:
        """A row for each document: zeros if it has no known word."""
        check_is_fitted(self)
        return self.model_.sentence_vectors(_token_lists(X, self.tokenizer), weighting=self.weighting)

    def _fit(self, documents: _Documents) -> list[list[Any]]:
        settings = self.get_params(deep=False)
        check_weighting(settings.pop("weighting"))
        sentences = list(_token_lists(documents, settings.pop("tokenizer")))
        try:
            self.model_ = PMIVec(sentences, **settings)
        except RuntimeError as error:  # scikit-learn expects a ValueError for an empty vocabulary
            raise ValueError(str(error)) from error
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


def _token_lists(documents: _Documents, tokenizer: _Tokenizer) -> Iterator[list[Any]]:
    if isinstance(documents, str | bytes | Mapping):
        raise ValueError(f"X must be a sequence of documents, not one {type(documents).__name__}")
    # A DataFrame would give its column names, and a column of an array one-token documents.
    shape: tuple[int, ...] = getattr(documents, "shape", ())
    if len(shape) > 1 and (shape[1] == 1 or hasattr(documents, "columns")):
        raise ValueError(f"X must be one column, such as frame['text'], not a table of shape {shape}")
    for place, document in enumerate(documents):
        if isinstance(document, str):
            tokens = tokenizer(document) if tokenizer else lower_case(separate_words(document)).split()
        else:
            tokens = document
        if isinstance(tokens, str | bytes | Mapping) or not isinstance(tokens, Iterable):
            raise ValueError(f"document {place} gives {tokens!r:.60}, not a list of tokens or text to split")
        yield list(tokens)
