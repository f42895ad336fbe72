"""The weights' start values: a narrow cone of vectors around one axis."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from gensim_pmivec._core.objective import OBJECTIVES
from gensim_pmivec._core.settings import Settings
from gensim_pmivec._core.step_rule import pull_to_word_vectors
from gensim_pmivec._core.weights import Weights, row_lengths

CONTEXT_LENGTH = 0.5
NUMBERS_AT_A_TIME = 1 << 18


def random_axis(random: np.random.RandomState, vector_size: int) -> np.ndarray:
    axis = random.standard_normal(vector_size)
    return (axis / np.linalg.norm(axis)).astype(np.float32)


@dataclass(frozen=True)
class Start:
    axis: np.ndarray
    settings: Settings
    token_shares: np.ndarray  # of the whole vocabulary
    random: np.random.RandomState

    def weights(self, keys: list[Any]) -> Weights:
        word = self._word_vectors(len(keys))
        return Weights(keys, self._contexts(word), word, self._normalisers(len(keys)))

    def rearranged(self, old: Weights, keys: list[Any]) -> Weights:
        """Weights for `keys`: the old ones, or start values for a new word.

        `old.context` is in the order of `keys` already, since gensim moves it, but may lack the last rows.
        """
        rows = old.rows_of(keys)
        is_new = rows < 0
        word, normalisers, context = (
            np.asarray(old.word)[rows],
            np.asarray(old.normalisers)[rows],
            old.context,
        )
        word[is_new], normalisers[is_new] = self._word_vectors(is_new.sum()), self._normalisers(is_new.sum())
        if len(context) < len(keys):
            context = np.vstack([context, self._contexts(word[len(context) :])])
        return Weights(keys, context, word, normalisers)

    @property
    def _tilt(self) -> float:
        return np.radians(self.settings.init_angle / 2)

    def _word_vectors(self, count: int) -> np.ndarray:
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

    def _contexts(self, word_vectors: np.ndarray) -> np.ndarray:
        """For the last rows of the vocabulary, each tilted the way that its word vector is."""
        rows = word_vectors - self.axis
        rows *= pull_to_word_vectors(self.token_shares)[len(self.token_shares) - len(rows) :, None]
        rows += self.axis
        rows *= (CONTEXT_LENGTH / np.maximum(row_lengths(rows), 1e-30))[:, None]
        return rows

    def _normalisers(self, count: int) -> np.ndarray:
        energy = (CONTEXT_LENGTH * np.cos(self._tilt)) ** 2
        values = OBJECTIVES[self.settings.objective].normalisers(energy, len(self.token_shares))
        return np.full((count, 2), values, np.float32)
