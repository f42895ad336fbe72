"""A whole model, as plain values."""

from dataclasses import dataclass

from gensim_pmivec._core.objective import OBJECTIVES, Objective
from gensim_pmivec._core.settings import MOST_NEGATIVES, Settings
from gensim_pmivec._core.step_rule import StepRule, step_rule
from gensim_pmivec._core.weights import Weights
from gensim_pmivec._core.words import WordStatistics


@dataclass(frozen=True)
class ModelState:
    settings: Settings
    words: WordStatistics
    weights: Weights
    noise_factor: int  # the objective's when the model was made, so that its losses stay on one scale

    @property
    def objective(self) -> Objective:
        return OBJECTIVES[self.settings.objective]

    @property
    def noise_weight(self) -> int:
        """K, the noise words for each context word."""
        return min(self.settings.negative * self.noise_factor, MOST_NEGATIVES)

    @property
    def step_rule(self) -> StepRule:
        return step_rule(self.weights.scaled, self.words, self.settings.pair_weight)
