"""From sentences to vectors."""

from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import numpy as np
from gensim.models import KeyedVectors

from gensim_pmivec._analysis.sentences import sentence_means
from gensim_pmivec._text.raw_words import separate_words
from gensim_pmivec.evaluation._vocabulary import Vocabulary, gather

Sentence = str | Sequence[str]
Encoder: TypeAlias = KeyedVectors | Callable[[list[Any]], np.ndarray]


def tokenize(sentence: str) -> list[str]:
    """Split at spaces, punctuation and symbols, keeping case and the apostrophes inside words.

    These are the words that `RawText` finds, before it lower-cases them.

    >>> tokenize("It's a well-made 'film'.")
    ["It's", 'a', 'well', 'made', 'film']
    """
    return separate_words(sentence).split()


def _mean_vectors(vectors: KeyedVectors, sentences: Sequence[Sentence], case_sensitive: bool) -> np.ndarray:
    tokens = [tokenize(sentence) if isinstance(sentence, str) else sentence for sentence in sentences]
    rows = Vocabulary(vectors, case_sensitive).find(word for words in tokens for word in words)
    used, places = np.unique(rows, return_inverse=True)
    ends = np.cumsum([len(words) for words in tokens])
    return sentence_means(gather(vectors, used), np.where(rows < 0, -1, places), ends)


def encode(
    encoder: Encoder, sentences: Sequence[Sentence], case_sensitive: bool
) -> tuple[np.ndarray, np.ndarray]:
    """Return a vector for each distinct sentence, and each sentence's place among them."""
    places: dict[Sentence, int] = {}
    place = [places.setdefault(s if isinstance(s, str) else tuple(s), len(places)) for s in sentences]
    distinct = [sentence if isinstance(sentence, str) else list(sentence) for sentence in places]
    if not callable(encoder):
        return _mean_vectors(encoder, distinct, case_sensitive), np.array(place)
    matrix = np.asarray(encoder(distinct), dtype=np.float32)
    if matrix.ndim != 2 or len(matrix) != len(distinct):
        raise ValueError(f"the encoder gave shape {matrix.shape} for {len(distinct)} sentences")
    if not np.isfinite(matrix).all():
        raise ValueError("the encoder gave NaN or infinity; give zeros for a sentence that it cannot encode")
    return matrix, np.array(place)
