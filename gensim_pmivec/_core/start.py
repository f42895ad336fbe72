"""The weights' start values: a narrow cone of vectors around one axis."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from gensim_pmivec._core.objective import OBJECTIVES
from gensim_pmivec._core.settings import Settings
from gensim_pmivec._core.step_rule import PRETRAINED_SQUARES
from gensim_pmivec._core.weights import CONTEXT_SQUARES, WORD_SQUARES, Weights, row_lengths

CONTEXT_LENGTH = 0.5
NUMBERS_AT_A_TIME = 1 << 18


def random_axis(random: np.random.RandomState, vector_size: int) -> np.ndarray:
    axis = random.standard_normal(vector_size)
    return (axis / np.linalg.norm(axis)).astype(np.float32)


@dataclass(frozen=True)
class Start:
    axis: np.ndarray
    settings: Settings
    random: np.random.RandomState

    def weights(self, keys: list[Any]) -> Weights:
        word, scaled = self._in_cone(len(keys)), OBJECTIVES[self.settings.objective].models_pmi
        normalisers = np.full((len(keys), 2), self._normalisers(len(keys)), np.float32)
        accumulators = np.zeros((len(keys), 3), np.float32)
        return Weights(keys, self._contexts(len(keys), scaled), word, normalisers, accumulators, scaled)

    def rearranged(self, old: Weights, keys: list[Any]) -> Weights:
        """Weights for `keys`: the old ones, or start values for a new word.

        `old.context` is in the order of `keys` already, since gensim moves it, but may lack the last rows.
        """
        rows, context = old.rows_of(keys), old.context
        word, normalisers, accumulators = (
            np.asarray(a)[rows] for a in (old.word, old.normalisers, old.accumulators)
        )
        is_new = rows < 0
        word[is_new], normalisers[is_new] = self._in_cone(is_new.sum()), self._normalisers(len(keys))
        accumulators[is_new] = 0
        if len(context) < len(keys):
            context = np.vstack([context, self._contexts(len(keys) - len(context), old.scaled)])
        return Weights(keys, context, word, normalisers, accumulators, old.scaled)

    def has_left(self, weights: Weights) -> np.ndarray:
        """For each context vector, whether it has left its start."""
        return abs(row_lengths(weights.context) - _context_length(weights.scaled)) > 1e-4

    def mark_imported(self, weights: Weights) -> None:
        """A vector that has taken no step, and yet is not at its start, was trained elsewhere."""
        word_moved = abs(np.einsum("ij,j->i", weights.word, self.axis) - np.cos(self._tilt)) > 1e-4
        for column, moved in (CONTEXT_SQUARES, self.has_left(weights)), (WORD_SQUARES, word_moved):
            weights.accumulators[moved & (weights.accumulators[:, column] == 0), column] = PRETRAINED_SQUARES

    @property
    def _tilt(self) -> float:
        return np.radians(self.settings.init_angle / 2)

    def _in_cone(self, count: int) -> np.ndarray:
        """The axis, tilted in a random direction for each row."""
        random = np.random.default_rng(self.random.randint(2**32, dtype=np.uint32))
        rows = np.empty((count, len(self.axis)), np.float32)
        for block in np.array_split(rows, rows.size // NUMBERS_AT_A_TIME + 1):
            random.standard_normal(out=block, dtype=np.float32)
            for _ in range(2):  # twice, since rounding spoils a draw that lies near the axis
                block -= np.einsum("ij,j->i", block, self.axis)[:, None] * self.axis
                block /= np.maximum(row_lengths(block), 1e-30)[:, None]
            block *= np.float32(np.sin(self._tilt))
            block += np.float32(np.cos(self._tilt)) * self.axis
        return rows

    def _contexts(self, count: int, scaled: bool) -> np.ndarray:
        rows = self._in_cone(count)
        rows *= _context_length(scaled)
        return rows

    def _normalisers(self, vocabulary_size: int) -> tuple[float, float]:
        energy = (CONTEXT_LENGTH * np.cos(self._tilt)) ** 2
        return OBJECTIVES[self.settings.objective].normalisers(energy, vocabulary_size)


def _context_length(scaled: bool) -> float:
    return CONTEXT_LENGTH**2 if scaled else CONTEXT_LENGTH
