"""The arrays that training changes, and the words that their rows belong to."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from gensim_pmivec._core.step_rule import PRETRAINED_SQUARES

# The columns of `Weights.accumulators`: AdaGrad's two sums, and 1 if this run's text has held the word.
CONTEXT_SQUARES, WORD_SQUARES, MET = range(3)


def row_lengths(vectors: np.ndarray) -> np.ndarray:
    return np.sqrt(np.einsum("ij,ij->i", vectors, vectors))


def unscaled(energy_vectors: np.ndarray) -> np.ndarray:
    """O, from |O| O."""
    return energy_vectors / np.sqrt(np.maximum(row_lengths(energy_vectors), 1e-30))[:, None]


@dataclass(frozen=True)
class Weights:
    keys: list[Any]
    context: np.ndarray  # O, or |O| O if `scaled`
    word: np.ndarray  # I, of length 1
    normalisers: np.ndarray  # log Z and log Z'
    accumulators: np.ndarray
    before_run: np.ndarray  # each context vector's AdaGrad sum and length when this run began
    scaled: bool
    has_rarity: bool  # the last coordinate of `context` is not trained, but says how rare the word is

    def energy_vectors(self, rows: Any) -> np.ndarray:
        """|O| O, whose dot product with a word vector is the energy."""
        vectors = self.context[rows]
        return vectors if self.scaled else vectors * row_lengths(vectors)[:, None]

    def trained_coordinates(self) -> tuple[np.ndarray, np.ndarray]:
        """Views of `context` and `word`, without any coordinate for rarity."""
        columns = slice(-1 if self.has_rarity else None)
        return self.context[:, columns], self.word[:, columns]

    def is_normalised(self) -> bool:
        """Whether the trained context vectors were scaled to length 1, judging by a sample."""
        trained = np.flatnonzero(self.accumulators[:, CONTEXT_SQUARES])
        rows = trained if len(trained) else np.arange(len(self.context))
        lengths = row_lengths(np.asarray(self.context[rows[:: len(rows) // 100 + 1]], np.float32))
        return bool(2 * np.count_nonzero(abs(lengths - 1) < 1e-5) > np.count_nonzero(lengths > 0))

    def centre(self, shares: np.ndarray) -> np.ndarray:
        """The weighted mean of the context vectors' trained coordinates."""
        return np.einsum("i,ij->j", shares.astype(np.float32), self.trained_coordinates()[0])

    def begin_run(self) -> None:
        """However long a vector has been trained, new text can still move it."""
        np.minimum(self.accumulators, PRETRAINED_SQUARES, out=self.accumulators)
        self.accumulators[:, MET] = 0
        self.before_run[:, 0] = self.accumulators[:, CONTEXT_SQUARES]
        self.before_run[:, 1] = row_lengths(self.trained_coordinates()[0])

    @cached_property
    def rows(self) -> dict[Any, int]:
        return {key: row for row, key in enumerate(self.keys)}

    def rows_of(self, keys: Sequence[Any]) -> np.ndarray:
        """Each key's row, or -1."""
        return np.array([self.rows.get(key, -1) for key in keys])

    def trainable(self, vector_size: int) -> "Weights":
        """Arrays that native code may write, copied if need be. Errors give them their names in gensim."""

        def checked(array: np.ndarray, name: str, columns: int) -> np.ndarray:
            array = np.require(array, np.float32, ["C", "ALIGNED", "WRITEABLE"])
            if array.shape != (shape := (len(self.keys), columns)):
                raise ValueError(f"{name} must have the shape {shape}, not {array.shape}")
            if not np.isfinite(row_lengths(array)).all():
                raise ValueError(f"{name} holds values that are NaN, infinite or far too large")
            return array

        context = checked(self.context, "wv.vectors", vector_size)
        word = checked(self.word, "syn1neg", vector_size)
        word = word.copy() if np.may_share_memory(context, word) else word
        normalisers = checked(self.normalisers, "the normalisers", 2)
        accumulators = np.require(self.accumulators, np.float32, ["C", "ALIGNED", "WRITEABLE"])
        return replace(
            self,
            context=context,
            word=word,
            normalisers=normalisers,
            accumulators=accumulators,
            before_run=np.array(self.before_run, np.float32),
        )


def return_to_sphere(vectors: np.ndarray) -> None:
    """Two threads that write one word vector at once can leave it a little off length 1."""
    lengths = row_lengths(vectors)
    off = np.flatnonzero((abs(lengths - 1) > 1e-5) & (lengths > 0))
    vectors[off] /= lengths[off, None]


def unit(vectors: np.ndarray) -> np.ndarray:
    """Along the last axis. Zeros stay so."""
    lengths = np.sqrt(np.einsum("...i,...i->...", vectors, vectors))
    return vectors / np.maximum(lengths, np.float32(1e-20))[..., None]
