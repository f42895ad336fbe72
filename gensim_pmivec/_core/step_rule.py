"""How far a vector moves for a given gradient g: AdaGrad, with one sum for each vector.

    step = alpha * rate * g / sqrt(start + the sum of all its |g|^2 so far)

No rate follows from counts, so the rule fits any kind of data. The large starting sum keeps a rare
word's few gradients from all being blown up to one length.
"""

from dataclasses import dataclass

from gensim_pmivec._core.words import WordStatistics, scarcity

# The sum that stands for a vector that is trained but can still learn.
PRETRAINED_SQUARES = 1e6
# The one that marks a vector as a guess, which no text has trained yet.
GUESSED_SQUARES = 2.0**-60
LEAST_PACE = 0.25


@dataclass(frozen=True)
class StepRule:
    context_rate: float
    longest_step: float
    decay: float = 0  # the pull of a context vector towards 0, for each time that it is a context
    word_rate: float = 170
    normaliser_rate: float = 60  # it shares the word vector's sum
    start: float = 1e4


def step_rule(scaled: bool, words: WordStatistics, pair_weight: float) -> StepRule:
    if not scaled:
        return StepRule(context_rate=300, longest_step=0.5)
    loss_weight = (1 + pair_weight) / 2  # the decay keeps its proportion to the loss
    # Decay keeps vectors from fitting noise, of which a large corpus has less.
    decay = 0.016 * scarcity(words.corpus_size) * loss_weight
    # A small update is like the end of a long run. It slows old words, but not a new word's first steps.
    pace = max(words.new_share**0.25, LEAST_PACE)
    return StepRule(
        context_rate=620 * pace,
        word_rate=130 * pace,
        normaliser_rate=StepRule.normaliser_rate * pace,
        start=StepRule.start * pace**2,
        longest_step=1.5,
        decay=decay,
    )
