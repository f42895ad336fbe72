"""Telling from a vocabulary how a text should be split to give its words."""

from collections import Counter
from collections.abc import Container

from gensim_pmivec._text.raw_words import lower_case, separate_words

# RawText's rules must find known words in this share of the tokens that are unknown as they stand,
LEAST_GAIN = 0.01
# and this many for each known one that they spoil. Words that were split at spaces include "The" and "said,".
GAIN_FOR_A_LOSS = 10


def needs_raw_splitting(sample: str, known: Container[object]) -> bool:
    """Whether the text gives the `known` words when split as `RawText` does, and not at white space."""
    counts = Counter(sample.split())
    split = lower_case(separate_words("\n".join(counts))).split("\n")
    gained = lost = 0
    for (token, count), words in zip(counts.items(), map(str.split, split), strict=False):
        if token in known:
            lost += count * (words != [token])
        else:
            gained += count * any(word in known for word in words)
    return gained > max(LEAST_GAIN * counts.total(), GAIN_FOR_A_LOSS * lost)
