"""The two objectives. Both model p(i | k) = b(i) exp(e(i; k)) / Z(k), and differ in the base b."""

from dataclasses import dataclass

import numpy as np

from gensim_pmivec._core.words import WordStatistics

NOISE_PAIRS = 25


@dataclass(frozen=True)
class Objective:
    models_pmi: bool  # b is a word's share of the text, and not 1
    pair_energy: float  # what a pair's energy is multiplied by
    noise_factor: int  # light noise cannot tell a high PMI from a very high one

    def log_base(self, words: WordStatistics) -> np.ndarray:
        return np.log(words.token_shares) if self.models_pmi else np.zeros(len(words.counts))

    def adjacent_weight(self, window: int) -> float:
        """In a wide window, the words beside the centre keep the third of the weight that they have at 5.

        A window of hundreds stands for a set, in which no word is nearer than another.
        """
        return min(max((window - 1) / 4, 1), 3) if self.models_pmi and window <= 100 else 1

    def offsets(self, words: WordStatistics, negative: int) -> np.ndarray:
        """What to take from e - log Z for the log odds that a word is text and not noise."""
        return np.log(negative * words.noise_shares) - self.log_base(words)

    def normalisers(self, energy: float, vocabulary_size: int) -> tuple[float, float]:
        """log Z and log Z' that make the probabilities add up to 1, if every word has this energy."""
        log_total_base = 0 if self.models_pmi else np.log(vocabulary_size)
        return energy + log_total_base, 4 * self.pair_energy * energy + 2 * log_total_base


OBJECTIVES = {
    "calibrated": Objective(models_pmi=True, pair_energy=0.75, noise_factor=20),
    "paper": Objective(models_pmi=False, pair_energy=1.0, noise_factor=1),
}


def chance_loss(negative: int, pair_weight: float) -> float:
    """The loss per context word of a model that knows only how much noise there is."""
    noise = np.array([negative, NOISE_PAIRS], dtype=float)
    single, pair = np.log1p(noise) + noise * np.log1p(1 / noise)
    return float(single + pair_weight * pair)
