"""Word counts: which words are kept, and the distributions that training makes of them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from gensim_pmivec._core import hyperparameters as hp

ALWAYS_KEPT = 2**32 - 1

RULE_DISCARD, RULE_KEEP = 1, 2  # gensim's answers of a trim rule; any other leaves the word to min_count

TrimRule = Callable[[Any, int, float], int] | None


@dataclass(frozen=True)
class WordStatistics:
    counts: np.ndarray = field(default_factory=lambda: np.zeros(0))
    # Each word's probability of surviving subsampling, out of ALWAYS_KEPT.
    keep_thresholds: np.ndarray = field(default_factory=lambda: np.zeros(0, np.uint32))
    ns_exponent: float = 0.75
    corpus_size: float | None = None  # unknown if the counts were given, since they may be on any scale
    new_share: float = 1  # of all the text, that this run has, if it is an update

    @cached_property
    def keep_probabilities(self) -> np.ndarray:
        return (self.keep_thresholds + 1.0) / 2**32

    @cached_property
    def kept_counts(self) -> np.ndarray:
        """How often each word is expected in one epoch, after subsampling."""
        return self.counts * self.keep_probabilities

    @cached_property
    def token_shares(self) -> np.ndarray:
        return self.kept_counts / self.kept_counts.sum()

    @cached_property
    def noise_shares(self) -> np.ndarray:
        return noise_shares(self.counts, self.ns_exponent)


def noise_shares(counts: np.ndarray, ns_exponent: float) -> np.ndarray:
    weights = counts ** float(ns_exponent)
    return weights / weights.sum()


def small_corpus_factor(corpus_size: float | None) -> float:
    """1 for a small corpus, or one of unknown size, and falling towards 0 as text gets plentiful."""
    return min(hp.AMPLE_TEXT / corpus_size, 1) ** 2 if corpus_size else 1


def automatic_sample(vocabulary_size: int, corpus_size: float | None) -> float:
    """gensim's default, but lower where text is plentiful, and higher where every word is common."""
    sample = hp.GENSIMS_SAMPLE * max(
        small_corpus_factor(corpus_size), (hp.SMALL_VOCABULARY / vocabulary_size) ** 2
    )
    return float(f"{np.clip(sample, hp.LOWEST_SAMPLE, 0.5):.2g}")  # from 1 up, gensim reads a count


def keep_thresholds(counts: np.ndarray, sample: float | None) -> np.ndarray:
    return (_keep_probabilities(counts, sample) * ALWAYS_KEPT).astype(np.uint32)


def _keep_probabilities(counts: np.ndarray, sample: float | None) -> np.ndarray:
    """min((sqrt(count / t) + 1) t / count, 1), with the threshold t that gensim takes."""
    if not sample:
        return np.ones(len(counts))
    threshold = sample * counts.sum() if sample < 1 else int(sample * (3 + np.sqrt(5)) / 2)
    return np.minimum((np.sqrt(counts / threshold) + 1) * (threshold / counts), 1)


class Trimmed(NamedTuple):
    is_kept: np.ndarray
    is_discarded: np.ndarray  # by the rule, and not for being rare
    min_count: float  # which a limit on the vocabulary may have raised


def trim(
    words: Sequence[Any], counts: np.ndarray, min_count: float, most_words: int | None, rule: TrimRule
) -> Trimmed:
    if most_words is not None:
        beyond = np.sort(counts)[::-1][most_words:]
        min_count = max(beyond[0].item() + 1 if len(beyond) else 1, min_count)
    answers = np.zeros(len(words), object)
    if rule:
        answers[:] = [rule(*pair, min_count) for pair in zip(words, counts.tolist(), strict=True)]
    is_discarded = answers == RULE_DISCARD
    return Trimmed((answers == RULE_KEEP) | ((counts >= min_count) & ~is_discarded), is_discarded, min_count)
