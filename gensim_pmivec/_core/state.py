"""A whole model, as plain values."""

from dataclasses import dataclass

from gensim_pmivec._core.objective import OBJECTIVES, Objective
from gensim_pmivec._core.settings import Settings
from gensim_pmivec._core.weights import Weights
from gensim_pmivec._core.words import WordStatistics


@dataclass(frozen=True)
class ModelState:
    settings: Settings
    words: WordStatistics
    weights: Weights

    @property
    def objective(self) -> Objective:
        return OBJECTIVES[self.settings.objective]
