"""How far a row moves for a gradient g: AdaGrad, with one sum for each row.

    step = alpha * rate * g / sqrt(initial squares + the sum of all its |g|^2 so far)

No rate follows from counts, so the rule fits any kind of data.
"""

from dataclasses import dataclass, replace

import numpy as np

from gensim_pmivec._core.words import WordStatistics, scarcity

# A large initial sum keeps a rare word's few gradients from all being blown up to one length.
INITIAL_SQUARES = 1e4
# The sum of a vector that is trained but can still learn, and that of one which is only a start value.
PRETRAINED_SQUARES, GUESSED_SQUARES = 1e6, 1.0
# A word that has n contexts while its row is stale gets (this n)^2 more initial squares.
STALE_GRADIENT = 30
LEAST_RATE_SCALE = 0.25
AMPLE_USES = 800  # of the average word


@dataclass(frozen=True)
class StepRule:
    context_rate: float
    normaliser_rate: float
    longest_step: float
    word_rate: float = 0  # of I, if it has a row of its own
    decay: float = 0  # the pull of X towards 0, for each time that it is a context

    def divided(self, by: float) -> "StepRule":
        names = "context_rate", "normaliser_rate", "longest_step", "word_rate"
        return replace(self, **{name: getattr(self, name) / by for name in names})


PAPER_RULE = StepRule(context_rate=300, normaliser_rate=60, longest_step=0.5, word_rate=170)


def tied_rule(words: WordStatistics) -> StepRule:
    # Decay keeps vectors from fitting noise. There is less of that in a large corpus, or of common words.
    uses = (words.corpus_size or 0) / len(words.counts)
    decay = 0.023 * scarcity(words.corpus_size) * AMPLE_USES / max(uses, AMPLE_USES) + 0.001
    scale = rate_scale(words)
    return StepRule(850 * scale, 68 * scale, longest_step=1.5, decay=decay)


def rate_scale(words: WordStatistics) -> float:
    """A small update is like the end of a long run, so its rates are lower."""
    return max(words.new_share**0.25, LEAST_RATE_SCALE)


def initial_squares(words: WordStatistics, stale_contexts: float) -> np.ndarray:
    """`stale_contexts` are the contexts whose steps are found at once.

    The steps of a word that is many of them add up, and would overshoot.
    """
    return INITIAL_SQUARES + (STALE_GRADIENT * stale_contexts * words.token_shares) ** 2
