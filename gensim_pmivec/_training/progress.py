"""What a pass is given, its learning rates, and the totals of what it has done."""

import math
from dataclasses import dataclass
from threading import Lock
from typing import Any

import numpy as np

from gensim_pmivec._core.run import Run
from gensim_pmivec._core.state import State


@dataclass
class Totals:
    sentences: float = 0
    words: int = 0
    known_words: int = 0
    kept_words: int = 0  # by subsampling
    paired_words: int = 0  # of those, the ones that had a neighbour
    loss: float = 0  # over the tiles that were measured
    contexts: float = 0  # in those tiles
    late_steps: float = 0  # of rows that had taken many before
    cut_steps: float = 0  # of those, the ones that the bound cut short
    words_checksum: int = 0  # which does not depend on their order
    order_checksum: int = 0

    @property
    def mean_loss(self) -> float:
        return self.loss / self.contexts if self.contexts else math.nan

    def add(self, other: "Totals") -> None:
        for name, value in vars(other).items():
            vars(self)[name] += value


class Schedule:
    """Hands each batch of a pass its stretch of a straight line between two rates."""

    def __init__(self, start: float, end: float, total: float, by_sentences: bool = False) -> None:
        self.start = start
        self.end = end
        self._total = total
        self._by_sentences = by_sentences
        self._done = 0.0
        self._lock = Lock()

    @classmethod
    def for_epoch(cls, run: Run, state: State) -> "Schedule":
        settings = state.settings
        line = cls(max(settings.alpha, settings.min_alpha), settings.min_alpha, settings.epochs)
        start, end = (
            line.alpha_at(epoch / settings.epochs) for epoch in (run.epochs_done, run.epochs_done + 1)
        )
        # build_vocab_from_freq leaves both totals at 0.
        total = run.total_words or run.total_examples or state.words.counts.sum()
        return cls(start, end, total, by_sentences=bool(run.total_examples and not run.total_words))

    def alpha_at(self, share: float) -> float:
        """The rate after this share. One past 1 counts as 1, so that a wrong total does no harm."""
        return self.end + (self.start - self.end) * (1 - min(share, 1))

    @property
    def alpha(self) -> float:
        return self.alpha_at(self._done)

    def share_of(self, words: float, sentences: float) -> float:
        return min((sentences if self._by_sentences else words) / self._total, 1)

    def claim(self, words: float, sentences: float) -> tuple[float, float]:
        """The rates at the start and the end of the next batch."""
        with self._lock:
            before = self.alpha
            self._done += self.share_of(words, sentences)
            return before, self.alpha


@dataclass(frozen=True)
class Epoch:
    """All that a pass needs."""

    run: Run
    state: State
    rows: dict[Any, int]
    lock_factors: np.ndarray
    schedule: Schedule
    measure_all: bool  # the loss of every tile, and not of a sample


def checksum(ids: np.ndarray, counts: np.ndarray | None = None) -> int:
    """A sum over the ids, each so many times, that other ids would hardly give."""
    mixed = ids.astype(np.int32, copy=False).view(np.uint32) * np.uint32(2654435761)
    mixed = (mixed ^ mixed >> np.uint32(15)) >> np.uint32(12)
    return int(mixed.sum(dtype=np.uint64) if counts is None else mixed @ counts.astype(np.uint64))
