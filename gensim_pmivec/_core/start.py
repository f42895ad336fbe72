"""The weights' start values: a narrow cone of vectors around one axis."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from gensim_pmivec._core.objective import OBJECTIVES
from gensim_pmivec._core.parallel import for_row_blocks
from gensim_pmivec._core.settings import Settings
from gensim_pmivec._core.step_rule import PRETRAINED_SQUARES
from gensim_pmivec._core.weights import CONTEXT_SQUARES, WORD_SQUARES, Weights, row_lengths

CONTEXT_LENGTH = 0.5
LEAST_SIZE_FOR_RARITY = 32  # fewer dimensions cannot spare one


def has_room_for_rarity(settings: Settings) -> bool:
    return OBJECTIVES[settings.objective].models_pmi and settings.vector_size >= LEAST_SIZE_FOR_RARITY


def random_axis(random: np.random.RandomState, vector_size: int, has_rarity: bool) -> np.ndarray:
    axis = random.standard_normal(vector_size)
    axis[-1] *= not has_rarity
    return (axis / np.linalg.norm(axis)).astype(np.float32)


@dataclass(frozen=True)
class Start:
    axis: np.ndarray
    settings: Settings
    random: np.random.RandomState
    has_rarity: bool

    def weights(self, keys: list[Any], context: np.ndarray | None = None) -> Weights:
        word, scaled = self._in_cone(len(keys)), OBJECTIVES[self.settings.objective].models_pmi
        normalisers = np.full((len(keys), 2), self._normalisers(len(keys)), np.float32)
        accumulators = np.zeros((len(keys), 3), np.float32)
        context = self._contexts(len(keys), scaled) if context is None else context
        before = np.zeros((len(keys), 2), np.float32)
        return Weights(keys, context, word, normalisers, accumulators, before, scaled, self.has_rarity)

    def rearranged(self, old: Weights, keys: list[Any]) -> Weights:
        """Weights for `keys`: the old ones, or start values for a new word.

        `old.context` is in the order of `keys` already, since gensim moves it, but may lack the last rows.
        """
        rows, context = old.rows_of(keys), old.context
        arrays = old.word, old.normalisers, old.accumulators, old.before_run
        word, normalisers, accumulators, before = (np.asarray(array)[rows] for array in arrays)
        is_new = rows < 0
        word[is_new], normalisers[is_new] = self._in_cone(is_new.sum()), self._normalisers(len(keys))
        accumulators[is_new] = before[is_new] = 0
        if len(context) < len(keys):
            context = np.vstack([context, self._contexts(len(keys) - len(context), old.scaled)])
        return Weights(keys, context, word, normalisers, accumulators, before, old.scaled, old.has_rarity)

    def has_left(self, weights: Weights, rows: Any = slice(None)) -> np.ndarray:
        """For each context vector, whether it has left its start."""
        return abs(row_lengths(weights.context[rows]) - _context_length(weights.scaled)) > 1e-4

    def word_has_left(self, weights: Weights, rows: Any = slice(None)) -> np.ndarray:
        return abs(np.einsum("ij,j->i", weights.word[rows], self.axis) - np.cos(self._tilt)) > 1e-4

    def mark_imported(self, weights: Weights) -> None:
        """A vector that has taken no step, and yet is not at its start, was trained elsewhere."""
        for column, has_left in (CONTEXT_SQUARES, self.has_left), (WORD_SQUARES, self.word_has_left):
            unstepped = weights.accumulators[:, column] == 0
            rows = slice(None) if unstepped.mean() > 0.1 else unstepped  # picking rows copies them
            unstepped[rows] &= has_left(weights, rows)
            weights.accumulators[unstepped, column] = PRETRAINED_SQUARES

    @property
    def _tilt(self) -> float:
        return np.radians(self.settings.init_angle / 2)

    def _in_cone(self, count: int, length: float = 1) -> np.ndarray:
        """The axis, tilted in a random direction for each row."""
        seed, rows = (
            self.random.randint(2**32, dtype=np.uint32),
            np.empty((count, len(self.axis)), np.float32),
        )

        def fill(part: slice) -> None:
            block = np.random.default_rng([seed, part.start]).random(out=rows[part], dtype=np.float32)
            block -= 0.5
            block[:, -1] *= not self.has_rarity
            # In few dimensions a draw may lie near the axis, where rounding spoils the first projection.
            for _ in range(2 if len(self.axis) < 16 else 1):
                block -= np.einsum("ij,j->i", block, self.axis)[:, None] * self.axis
                block *= (
                    np.float32(length * np.sin(self._tilt)) / np.maximum(row_lengths(block), 1e-30)[:, None]
                )
            block += np.float32(length * np.cos(self._tilt)) * self.axis

        for_row_blocks(fill, *rows.shape, self.settings.workers)
        return rows

    def _contexts(self, count: int, scaled: bool) -> np.ndarray:
        return self._in_cone(count, _context_length(scaled))

    def _normalisers(self, vocabulary_size: int) -> tuple[float, float]:
        energy = (CONTEXT_LENGTH * np.cos(self._tilt)) ** 2
        return OBJECTIVES[self.settings.objective].normalisers(energy, vocabulary_size)


def _context_length(scaled: bool) -> float:
    return CONTEXT_LENGTH**2 if scaled else CONTEXT_LENGTH
