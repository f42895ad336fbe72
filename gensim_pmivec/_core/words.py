"""Word counts, and the distributions that training makes of them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

ALWAYS_KEPT = 2**32 - 1
AUTOMATIC_SAMPLES = (1e-4, 2e-4, 3e-4, 5e-4, 1e-3)
LEAST_SHARE_KEPT = 0.45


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


def automatic_sample(counts: np.ndarray) -> float:
    """The lowest, unless it would leave too little of the corpus, as it does if there are few words."""
    spared = (
        sample
        for sample in AUTOMATIC_SAMPLES
        if np.average(_chances_of_keeping(counts, sample), weights=counts) >= LEAST_SHARE_KEPT
    )
    return next(spared, AUTOMATIC_SAMPLES[-1])


def keep_thresholds(counts: np.ndarray, sample: float | None) -> np.ndarray:
    return (_chances_of_keeping(counts, sample) * ALWAYS_KEPT).astype(np.uint32)


def _chances_of_keeping(counts: np.ndarray, sample: float | None) -> np.ndarray:
    """gensim's formula."""
    if not sample:
        return np.ones(len(counts))
    threshold = sample * counts.sum() if sample < 1 else int(sample * (3 + np.sqrt(5)) / 2)
    return np.minimum((np.sqrt(counts / threshold) + 1) * (threshold / counts), 1)
