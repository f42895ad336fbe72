"""How far a vector moves for a given gradient g: AdaGrad, with one sum for each vector.

    step = alpha * rate * g / sqrt(start + the sum of all its |g|^2 so far)

Nothing here follows from counts, so the rule fits any kind of data. The large starting sum keeps a rare
word's few gradients from all being blown up to one length.
"""

from dataclasses import dataclass

# The sum that stands for a vector that is trained but can still learn.
SETTLED_SQUARES = 1e6


@dataclass(frozen=True)
class StepRule:
    context_rate: float
    context_start: float
    longest_step: float
    decay: float = 0  # the pull of a context vector towards 0, for each time that it is a context
    tie: float = 0  # the pull of a word's two vectors towards each other, which fades as its steps do
    word_rate: float = 230
    word_start: float = 1e5
    normaliser_rate: float = 90  # it shares the word vector's sum


FOR_SCALED_CONTEXTS = StepRule(context_rate=520, context_start=1e4, longest_step=1.5, decay=0.016, tie=1.5)
FOR_PLAIN_CONTEXTS = StepRule(context_rate=350, context_start=5e4, longest_step=0.5)
