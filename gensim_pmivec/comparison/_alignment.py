"""Turning one set of vectors onto another."""

import copy

import numpy as np
from gensim.models import KeyedVectors
from gensim.models.fasttext import FastTextKeyedVectors
from scipy.linalg import orthogonal_procrustes

from gensim_pmivec._core.linalg import row_lengths
from gensim_pmivec._warning import warn
from gensim_pmivec.errors import InputError, InputTypeError


def align(vectors: KeyedVectors, onto: KeyedVectors) -> KeyedVectors:
    """A copy of `vectors`, turned so that the words that it shares with `onto` point as nearly the same way.

    Lengths and cosines within `vectors` stay as they are, and every shared word has the same weight.
    """
    for name, value in ("vectors", vectors), ("onto", onto):
        if not isinstance(value, KeyedVectors):
            raise InputTypeError(
                f"{name} must be KeyedVectors, such as model.wv, not a {type(value).__name__}"
            )
    if vectors.vector_size != onto.vector_size:
        raise InputError(f"cannot align {vectors.vector_size} dimensions onto {onto.vector_size}")
    shared = [word for word in vectors.key_to_index if word in onto.key_to_index]
    if len(shared) < 2:
        raise InputError(f"aligning needs two shared words or more, and these vectors share {len(shared)}")
    if len(shared) < min(vectors.vector_size, len(vectors)):
        warn(
            f"{len(shared)} shared words are too few to fix where others lie in {onto.vector_size} dimensions"
        )
    rotation, _ = orthogonal_procrustes(_units(vectors, shared), _units(onto, shared))
    result = copy.deepcopy(vectors)
    tables = ["vectors_vocab", "vectors_ngrams"] if isinstance(result, FastTextKeyedVectors) else []
    for name in "vectors", *tables:
        table = getattr(result, name)
        setattr(result, name, table @ rotation.astype(table.dtype))
    return result


def _units(vectors: KeyedVectors, words: list[object]) -> np.ndarray:
    rows = vectors.vectors[[vectors.key_to_index[word] for word in words]].astype(np.float64)
    return rows / row_lengths(rows).clip(1e-30)[:, None]
