"""The arrays that training changes, and the words that their rows belong to."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from gensim_pmivec._core.linalg import row_lengths, unit
from gensim_pmivec._core.postprocessing import Transform
from gensim_pmivec.errors import InputError

# The columns of `Weights.scalars`. The first two are AdaGrad's sums. A tied model has no use for the second,
# and sums the weights of a word's contexts there. So in any model it is 0 until text has trained the word.
CONTEXT_SQUARES, WORD_SQUARES, LOG_Z, PAIR_LOG_Z = range(4)
NO_ROWS = np.zeros((0, 4), np.float32)


@dataclass(frozen=True)
class Reflection:
    """S, in the word vector I = S X / |X| of a tied model. It negates the first `count` of `axes`."""

    count: int
    axes: np.ndarray | None = None  # as columns; None for the coordinate axes

    def __call__(self, rows: np.ndarray) -> np.ndarray:
        if self.axes is None:
            return rows * np.where(np.arange(rows.shape[1]) < self.count, np.float32(-1), np.float32(1))
        negated = self.axes[:, : self.count]
        return rows - 2 * (rows @ negated) @ negated.T


@dataclass(frozen=True)
class Weights:
    keys: list[Any] = field(default_factory=list)
    vectors: np.ndarray = field(default_factory=lambda: NO_ROWS)  # those of `wv`
    transform: Transform = field(default_factory=Transform)  # from X = |O| O to `vectors`
    word: np.ndarray | Reflection = field(default_factory=lambda: NO_ROWS)  # I, or how it follows from X
    scalars: np.ndarray = field(default_factory=lambda: NO_ROWS)
    has_rarity: bool = False  # the last coordinate is not trained, but says how rare the word is

    @property
    def is_tied(self) -> bool:
        return isinstance(self.word, Reflection)

    @property
    def is_trained(self) -> np.ndarray:
        """For each word, whether text has trained it."""
        return self.scalars[:, WORD_SQUARES] > 0

    @property
    def trained_size(self) -> int:
        return self.vectors.shape[1] - self.has_rarity

    def context_vectors(self, rows: Any = slice(None)) -> np.ndarray:
        """X, whose dot product with a word vector is the energy."""
        return self.transform.inverse(self.vectors[rows])

    def word_vectors(self, rows: Any = slice(None)) -> np.ndarray:
        if isinstance(self.word, Reflection):
            return self.word(unit(self.context_vectors(rows)))
        return self.word[rows]

    def both_vectors(self, rows: Any = slice(None)) -> tuple[np.ndarray, np.ndarray]:
        """X and I, with the transform undone only once."""
        context = self.context_vectors(rows)
        return context, self.word(unit(context)) if isinstance(self.word, Reflection) else self.word[rows]

    def energies(self, rows: np.ndarray, among: Any = slice(None)) -> tuple[np.ndarray, np.ndarray]:
        """For each of `rows`, its energy as the context of each of `among`, and as their centre."""
        context, word = self.both_vectors(rows)
        if not isinstance(self.word, Reflection):
            return context @ self.word[among].T, self.transform.products(self.vectors[among], word)[0]
        products, lengths = self.transform.products(
            self.vectors[among], np.vstack([self.word(context), word])
        )
        return products[: len(rows)] / lengths.clip(1e-20), products[len(rows) :]

    def trained_coordinates(self) -> tuple[np.ndarray, np.ndarray]:
        """`vectors` and the word vectors, without any coordinate for rarity."""
        return self.vectors[:, : self.trained_size], self.word_vectors()[:, : self.trained_size]

    def is_normalised(self) -> bool:
        """Whether the trained vectors were scaled to length 1, judging by a sample."""
        trained = np.flatnonzero(self.scalars[:, CONTEXT_SQUARES])
        rows = trained if len(trained) else np.arange(len(self.vectors))
        lengths = row_lengths(np.asarray(self.vectors[rows[:: len(rows) // 100 + 1]], np.float32))
        return bool(2 * np.count_nonzero(abs(lengths - 1) < 1e-5) > np.count_nonzero(lengths > 0))

    @cached_property
    def rows(self) -> dict[Any, int]:
        return {key: row for row, key in enumerate(self.keys)}

    def rows_of(self, keys: Sequence[Any]) -> np.ndarray:
        """Each key's row, or -1."""
        known = len(self.keys)
        if keys[:known] == self.keys:  # words were only added, as by an update
            return np.append(np.arange(known), np.full(len(keys) - known, -1))
        return np.array([self.rows.get(key, -1) for key in keys])

    def validated(self, vector_size: int) -> "Weights":
        """Arrays that native code may write, copied if need be. Errors give them their names in gensim."""

        def checked(array: np.ndarray, name: str, columns: int) -> np.ndarray:
            array = np.require(array, np.float32, ["C", "ALIGNED", "WRITEABLE"])
            shape = (len(self.keys), columns)
            if array.shape != shape:
                raise InputError(f"{name} must have the shape {shape}, not {array.shape}")
            if not np.isfinite(row_lengths(array) if columns == vector_size else array).all():
                raise InputError(f"{name} holds values that are NaN, infinite or far too large")
            return array

        vectors, word = checked(self.vectors, "wv.vectors", vector_size), self.word
        if isinstance(word, np.ndarray):
            word = checked(word, "syn1neg", vector_size)
            word = word.copy() if np.may_share_memory(vectors, word) else word
        return replace(self, vectors=vectors, word=word, scalars=checked(self.scalars, "the normalisers", 4))


def renormalise(vectors: np.ndarray) -> None:
    """Scale rows back to length 1, from which two threads that write at once can move them a little."""
    lengths = row_lengths(vectors)
    off = np.flatnonzero((abs(lengths - 1) > 1e-5) & (lengths > 0))
    vectors[off] /= lengths[off, None]
