"""The two objectives. Both model p(i | k) = b(i) exp(e(i; k)) / Z(k), and differ in the base b."""

from dataclasses import dataclass

import numpy as np

from gensim_pmivec._core import hyperparameters as hp
from gensim_pmivec._core.vocabulary import WordStatistics

MOST_NEGATIVES = 10_000


@dataclass(frozen=True)
class Objective:
    models_pmi: bool  # b is a word's share of the text, and not 1; and a word's two vectors are tied
    pair_energy: float  # what a pair's energy is multiplied by
    pair_factor: float  # what `pair_weight` is multiplied by
    noise_factor: int  # what `negative` is multiplied by

    def log_base(self, words: WordStatistics) -> np.ndarray:
        return np.log(words.token_shares) if self.models_pmi else np.zeros(len(words.counts))

    def adjacent_weight(self, window: int) -> float:
        """The weight of adjacent words. In a wide window, they keep the share that they have at 5.

        A window of hundreds stands for a set, in which no word is nearer than another.
        """
        return min(max((window - 1) / 4, 1), 3) if self.models_pmi and window <= 100 else 1

    def noise_weight(self, negative: int) -> int:
        """K, the noise words for each context word."""
        return min(negative * self.noise_factor, MOST_NEGATIVES)

    def baseline_loss(self, negative: int, pair_weight: float) -> float:
        """The loss per context word of a model that knows only how much noise there is."""
        noise = np.array([self.noise_weight(negative), hp.NOISE_PAIRS], dtype=float)
        single, pair = np.log1p(noise) + noise * np.log1p(1 / noise)
        return float(single + pair_weight * self.pair_factor * pair)


OBJECTIVES = {
    "calibrated": Objective(
        models_pmi=True,
        pair_energy=hp.PAIR_ENERGY_FACTOR,
        pair_factor=hp.PAIR_WEIGHT_FACTOR,
        noise_factor=hp.NEGATIVE_FACTOR,
    ),
    "paper": Objective(models_pmi=False, pair_energy=1.0, pair_factor=1.0, noise_factor=1),
}
