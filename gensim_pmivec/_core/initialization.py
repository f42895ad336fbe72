"""The weights' start values."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from gensim_pmivec._core import hyperparameters as hp
from gensim_pmivec._core.linalg import for_row_blocks, row_lengths
from gensim_pmivec._core.objective import OBJECTIVES
from gensim_pmivec._core.postprocessing import Transform
from gensim_pmivec._core.settings import Settings
from gensim_pmivec._core.weights import CONTEXT_SQUARES, LOG_Z, Reflection, Weights


def reflected_axes(size: int) -> int:
    """The number of axes that a tied model negates. The kernel needs an even number."""
    return 2 * round(hp.REFLECTED_SHARE * size / 2)


@dataclass(frozen=True)
class Initializer:
    """A tied model's rows start in any direction, and the paper's in a narrow cone around one axis."""

    length: float = 0  # of a vector in `wv`
    axis: np.ndarray | None = None

    @classmethod
    def draw(cls, settings: Settings, random: np.random.RandomState) -> "Initializer":
        if OBJECTIVES[settings.objective].models_pmi:
            return cls(hp.INITIAL_LENGTH**2 / hp.TRAINING_SCALE)
        axis = random.standard_normal(settings.vector_size)
        return cls(hp.INITIAL_LENGTH, (axis / np.linalg.norm(axis)).astype(np.float32))

    def weights(
        self,
        keys: list[Any],
        settings: Settings,
        random: np.random.RandomState,
        given: np.ndarray | None = None,
    ) -> Weights:
        """Start weights. Vectors that are `given` are taken over, and have all their coordinates trained."""
        size, count = settings.vector_size, len(keys)
        has_rarity = self.axis is None and size >= hp.LEAST_SIZE_FOR_RARITY and given is None
        vectors = self._rows(count, self.length, has_rarity, settings, random) if given is None else given
        scalars = self._scalars(count, count, settings)
        if self.axis is None:
            return Weights(
                keys,
                vectors,
                Transform(hp.TRAINING_SCALE),
                Reflection(reflected_axes(size)),
                scalars,
                has_rarity,
            )
        word = self._rows(count, 1, False, settings, random)
        return Weights(keys, vectors, Transform(power=0.5), word, scalars, has_rarity)

    def rearranged(
        self, old: Weights, keys: list[Any], settings: Settings, random: np.random.RandomState
    ) -> Weights:
        """Weights for `keys`: the old ones, or start values for a new word.

        `old.vectors` is in the order of `keys` already, since gensim moves it, but may lack the last rows.
        """
        rows = old.rows_of(keys)
        vectors = old.vectors
        word = old.word
        is_new, scalars = rows < 0, np.asarray(old.scalars)[rows]
        scalars[is_new] = self._scalars(1, len(keys), settings)
        if isinstance(word, np.ndarray):
            word = np.asarray(word)[rows]
            word[is_new] = self._rows(is_new.sum(), 1, old.has_rarity, settings, random)
        lacking = max(len(keys) - len(vectors), 0)
        if lacking:
            vectors = np.vstack([vectors, self._rows(lacking, self.length, old.has_rarity, settings, random)])
        return replace(old, keys=keys, vectors=vectors, word=word, scalars=scalars)

    def moved_from_init(self, vectors: np.ndarray) -> np.ndarray:
        """For each of these rows of `wv`, whether it has left its start value."""
        return abs(row_lengths(vectors) - self.length) > 1e-4

    def mark_imported(self, weights: Weights) -> None:
        """Mark as trained elsewhere each vector that has taken no step, and yet is not at its start."""
        unstepped = weights.scalars[:, CONTEXT_SQUARES] == 0
        rows = slice(None) if unstepped.mean() > 0.1 else unstepped  # picking rows copies them
        unstepped[rows] &= self.moved_from_init(weights.vectors[rows])
        weights.scalars[unstepped, CONTEXT_SQUARES] = hp.PRETRAINED_SQUARES

    def _rows(
        self, count: int, length: float, has_rarity: bool, settings: Settings, random: np.random.RandomState
    ) -> np.ndarray:
        seed = random.randint(2**32, dtype=np.uint32)
        rows = np.empty((count, settings.vector_size), np.float32)
        tilt = np.pi / 2 if self.axis is None else np.radians(settings.init_angle / 2)

        def fill(part: slice) -> None:
            block = np.random.default_rng([seed, part.start]).random(out=rows[part], dtype=np.float32)
            block -= 0.5
            block[:, -1] *= not has_rarity
            # In few dimensions a draw may lie near the axis, where rounding spoils the first projection.
            for _ in range(2 if settings.vector_size < 16 else 1):
                if self.axis is not None:
                    block -= np.einsum("ij,j->i", block, self.axis)[:, None] * self.axis
                block *= np.float32(length * np.sin(tilt)) / np.maximum(row_lengths(block), 1e-30)[:, None]
            if self.axis is not None:
                block += np.float32(length * np.cos(tilt)) * self.axis

        for_row_blocks(fill, *rows.shape, settings.workers)
        return rows

    def _scalars(self, count: int, vocabulary_size: int, settings: Settings) -> np.ndarray:
        """Start scalars, with the normalisers that make the probabilities add up to 1."""
        scalars = np.zeros((count, 4), np.float32)
        if self.axis is not None:
            energy, log_size = (
                (hp.INITIAL_LENGTH * np.cos(np.radians(settings.init_angle / 2))) ** 2,
                np.log(vocabulary_size),
            )
            scalars[:, LOG_Z:] = energy + log_size, 4 * energy + 2 * log_size
        return scalars
