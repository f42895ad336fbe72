"""The one loop over epochs. Threads and Spark are two ways to run each pass."""

from collections.abc import Callable
from dataclasses import dataclass
from time import perf_counter
from typing import Any, Protocol

import numpy as np

from gensim_pmivec._core.run import Run
from gensim_pmivec._core.state import ModelState
from gensim_pmivec._core.step_rule import PRETRAINED_SQUARES
from gensim_pmivec._core.weights import LOG_Z, Weights
from gensim_pmivec._training.diagnosis import judge_last_epoch, refuse_non_finite, warn_if_idle
from gensim_pmivec._training.rows import Rows, published
from gensim_pmivec._training.run import Schedule, Tally


@dataclass(frozen=True)
class Epoch:
    """All that a pass needs."""

    run: Run
    state: ModelState
    rows: dict[Any, int]
    locks: np.ndarray
    schedule: Schedule
    random: np.random.RandomState
    measure_all: bool  # the loss of every tile, and not of a sample


RunPass = Callable[[Epoch, Rows], Tally]


class Owner(Protocol):
    """Whoever holds the model. Its users may change anything between epochs, so each is asked for afresh."""

    def begin_epoch(self) -> Epoch: ...
    def after_pass(self, alpha: float, seconds: float) -> None:
        """The weights have changed. This is called even if the pass failed."""

    def change_weights(self, change: Callable[[], Weights]) -> None:
        """Take the weights that `change` returns. No other thread may save the model meanwhile."""

    def finish(self) -> None:
        """Post-process the vectors, if they were trained in place."""

    def end_epoch(self, tally: Tally) -> None: ...
    def resumable(self) -> None:
        """The run is at a point that it could be resumed from."""


def train_epochs(run: Run, owner: Owner, run_pass: RunPass) -> Tally:
    """Train the epochs that are left."""
    total = Tally()
    if not run.is_over:
        owner.resumable()
    while not run.is_over:
        epoch = owner.begin_epoch()
        tally = _train_epoch(epoch, owner, run_pass)
        total.add(tally)
        refuse_non_finite(epoch.state.weights.scalars, epoch.state.settings)
        if is_planned_end := run.is_over:  # so that the last epoch's callbacks see the final vectors
            owner.finish()
        owner.end_epoch(tally)
        if run.is_over:  # asked again, since a callback may have ended it
            if not is_planned_end:
                owner.finish()
            judge_last_epoch(tally, epoch.state.settings)
        owner.resumable()
    return total


def _train_epoch(epoch: Epoch, owner: Owner, run_pass: RunPass) -> Tally:
    run, state, started = epoch.run, epoch.state, perf_counter()
    if run.epochs_done == 0 and state.words.new_share < 1:
        # However long a vector has been trained, new text can still move it.
        sums = state.weights.scalars[:, :LOG_Z]
        np.minimum(sums, PRETRAINED_SQUARES, out=sums)
    rows = Rows.of(state)
    try:
        tally = run_pass(epoch, rows)
    finally:
        locks = epoch.locks * (epoch.schedule.start > 0)  # or rounding would move what a rate of 0 does not
        owner.change_weights(lambda: published(state, rows, locks))
        owner.after_pass(epoch.schedule.alpha, perf_counter() - started)
    if run.epochs_done == 0:
        warn_if_idle(tally, state.settings, epoch.locks)
    run.epochs_done += 1
    run.words_done += tally.words
    run.checksums.append([tally.words_checksum, tally.order_checksum])
    return tally
