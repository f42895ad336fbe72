"""Word counts, and the distributions that training makes of them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

ALWAYS_KEPT = 2**32 - 1
GENSIMS_SAMPLE, LOWEST_SAMPLE = 1e-3, 1e-4
AMPLE_TEXT, SMALL_VOCABULARY = 6e6, 12_000  # in words


@dataclass(frozen=True)
class WordStatistics:
    counts: np.ndarray
    keep_thresholds: np.ndarray  # each word's chance of surviving subsampling, out of ALWAYS_KEPT
    ns_exponent: float
    corpus_size: float | None  # unknown if the counts were given, since they may be on any scale
    new_share: float = 1  # of all the text, that this run has, if it is an update

    @cached_property
    def keep_chances(self) -> np.ndarray:
        return (self.keep_thresholds + 1.0) / 2**32

    @cached_property
    def kept_counts(self) -> np.ndarray:
        """How often each word is expected in one epoch, after subsampling."""
        return self.counts * self.keep_chances

    @cached_property
    def token_shares(self) -> np.ndarray:
        return self.kept_counts / self.kept_counts.sum()

    @cached_property
    def noise_shares(self) -> np.ndarray:
        return noise_shares(self.counts, self.ns_exponent)


def noise_shares(counts: np.ndarray, ns_exponent: float) -> np.ndarray:
    weights = counts ** float(ns_exponent)
    return weights / weights.sum()


def scarcity(corpus_size: float | None) -> float:
    """1 for a small corpus, or one of unknown size, and falling towards 0 as text gets plentiful."""
    return min(AMPLE_TEXT / corpus_size, 1) ** 2 if corpus_size else 1


def automatic_sample(vocabulary_size: int, corpus_size: float | None) -> float:
    """gensim's default, but lower where text is plentiful, and higher where every word is common."""
    sample = GENSIMS_SAMPLE * max(scarcity(corpus_size), (SMALL_VOCABULARY / vocabulary_size) ** 2)
    return float(f"{np.clip(sample, LOWEST_SAMPLE, 0.5):.2g}")  # from 1 up, gensim reads a count


def keep_thresholds(counts: np.ndarray, sample: float | None) -> np.ndarray:
    return (_chances_of_keeping(counts, sample) * ALWAYS_KEPT).astype(np.uint32)


def _chances_of_keeping(counts: np.ndarray, sample: float | None) -> np.ndarray:
    """gensim's formula."""
    if not sample:
        return np.ones(len(counts))
    threshold = sample * counts.sum() if sample < 1 else int(sample * (3 + np.sqrt(5)) / 2)
    return np.minimum((np.sqrt(counts / threshold) + 1) * (threshold / counts), 1)
