"""The one loop over epochs. Threads and Spark are two ways to run each pass."""

import logging
from collections.abc import Callable
from dataclasses import dataclass
from time import perf_counter
from typing import Protocol

import numpy as np

from gensim_pmivec._core.objective import chance_loss
from gensim_pmivec._core.state import ModelState
from gensim_pmivec._core.step_rule import blend
from gensim_pmivec._core.weights import return_to_sphere, row_lengths
from gensim_pmivec._training.run import Run, Schedule, Tally

logger = logging.getLogger(__name__)

# A run has diverged if it ends with this many times the loss of its start, and of chance.
DIVERGED = 2
# Steps are bounded, so past this rate vectors just wander. Then ending above the start is enough.
WANDERING_ALPHA = 1


@dataclass(frozen=True)
class Epoch:
    """All that a pass needs."""

    run: Run
    state: ModelState
    locks: np.ndarray
    schedule: Schedule
    random: np.random.RandomState
    measure_all: bool  # the loss of every tile, and not of a sample


RunPass = Callable[[Epoch], Tally]


class Owner(Protocol):
    """Whoever holds the model. Its users may change anything between epochs, so each is asked for afresh."""

    def begin_epoch(self) -> Epoch: ...
    def after_pass(self, alpha: float, seconds: float) -> None:
        """The weights have changed. This is called even if the pass failed."""

    def end_epoch(self, tally: Tally) -> None: ...
    def settle(self) -> None:
        """The run is at a point that it could be resumed from."""


def train_epochs(run: Run, owner: Owner, run_pass: RunPass) -> Tally:
    """Train the epochs that are left."""
    total = Tally()
    if not run.is_over:
        owner.settle()
    while not run.is_over:
        epoch = owner.begin_epoch()
        tally = _train_epoch(epoch, owner, run_pass)
        total.add(tally)
        _refuse_divergence(epoch, tally)
        owner.end_epoch(tally)
        if run.is_over:  # perhaps since a callback has just ended it
            _refuse_divergence(epoch, tally)
        owner.settle()
    return total


def _train_epoch(epoch: Epoch, owner: Owner, run_pass: RunPass) -> Tally:
    run, state, started = epoch.run, epoch.state, perf_counter()
    if state.objective.blends and run.trained is not None and len(run.trained) == len(state.weights.keys):
        freedom = run.trained * np.minimum(epoch.locks, 1)
        blend(state.weights, state.words.token_shares, freedom, epoch.schedule.start)
    normalisers = state.weights.normalisers[:, 0].copy()
    try:
        tally = run_pass(epoch)
    finally:
        return_to_sphere(state.weights.word)
        owner.after_pass(epoch.schedule.alpha, perf_counter() - started)
    run.epochs_done += 1
    run.trained = state.weights.normalisers[:, 0] != normalisers
    if run.epochs_done == 1 and not tally.contexts and not np.any(run.trained):
        logger.warning("Nothing was learned: no sentence had two known words left after subsampling.")
    return tally


def _refuse_divergence(epoch: Epoch, tally: Tally) -> None:
    run, settings, weights = epoch.run, epoch.state.settings, epoch.state.weights
    limit = DIVERGED * np.fmax(run.start_loss, chance_loss(settings.negative, settings.pair_weight))
    if settings.alpha > WANDERING_ALPHA:
        limit = run.start_loss
    # A high rate may recover as it falls, so a finite loss is judged only in the last epoch.
    too_high = run.is_over and tally.mean_loss > limit
    if too_high or not np.isfinite(row_lengths(weights.context) + row_lengths(weights.word)).all():
        raise RuntimeError(
            f"training diverged: the loss went from {run.start_loss:.3g} to {tally.mean_loss:.3g}. "
            f"Start again with a lower rate than alpha={settings.alpha:g}; the default is 0.025"
        )
