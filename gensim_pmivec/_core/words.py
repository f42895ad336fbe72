"""Word counts, and the distributions that training makes of them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

ALWAYS_KEPT = 2**32 - 1
GENSIMS_SAMPLE, LOWEST_SAMPLE = 1e-3, 1e-4
# sample="auto" leaves a word alone up to this count, or up to this many times the average word's.
AMPLE_COUNT, AMPLE_MULTIPLE = 3500, 10


@dataclass(frozen=True)
class WordStatistics:
    counts: np.ndarray
    keep_thresholds: np.ndarray  # each word's chance of surviving subsampling, out of ALWAYS_KEPT
    ns_exponent: float

    @cached_property
    def kept_counts(self) -> np.ndarray:
        """How often each word is expected in one epoch, after subsampling."""
        return self.counts * ((self.keep_thresholds + 1.0) / 2**32)

    @cached_property
    def token_shares(self) -> np.ndarray:
        return self.kept_counts / self.kept_counts.sum()

    @cached_property
    def noise_shares(self) -> np.ndarray:
        return noise_shares(self.counts, self.ns_exponent)


def noise_shares(counts: np.ndarray, ns_exponent: float) -> np.ndarray:
    weights = counts ** float(ns_exponent)
    return weights / weights.sum()


def automatic_sample(vocabulary_size: int, corpus_size: float | None) -> float:
    """gensim's default, but lower where text is plentiful, and higher where every word is common."""
    by_size = (
        np.clip(AMPLE_COUNT / corpus_size, LOWEST_SAMPLE, GENSIMS_SAMPLE) if corpus_size else GENSIMS_SAMPLE
    )
    by_vocabulary = min(AMPLE_MULTIPLE / vocabulary_size, 0.5)  # from 1 up, gensim reads a count
    return float(f"{max(by_size, by_vocabulary):.2g}")


def keep_thresholds(counts: np.ndarray, sample: float | None) -> np.ndarray:
    return (_chances_of_keeping(counts, sample) * ALWAYS_KEPT).astype(np.uint32)


def _chances_of_keeping(counts: np.ndarray, sample: float | None) -> np.ndarray:
    """gensim's formula."""
    if not sample:
        return np.ones(len(counts))
    threshold = sample * counts.sum() if sample < 1 else int(sample * (3 + np.sqrt(5)) / 2)
    return np.minimum((np.sqrt(counts / threshold) + 1) * (threshold / counts), 1)
