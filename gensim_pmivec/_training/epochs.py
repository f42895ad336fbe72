"""A training run, an epoch at a time.

Its state is the plain dict `model._run`, which is saved with the model. So a model that was saved
after an epoch can go on with `finish_run`, exactly as it would have.

Besides gensim's four methods, a callback may have these:

- `_on_progress(share, tally)`, after each batch;
- `_on_settled(model, corpus)`, before the first epoch and after each, when every callback has had its say;
- `_on_exit(finished)`, when the epochs are over, even through an error.
"""

import logging
import math
from collections.abc import Iterator, Sequence
from contextlib import closing
from itertools import chain, islice
from time import perf_counter
from typing import Any

import numpy as np
from gensim.models import Word2Vec

from gensim_pmivec import _objective, _weights
from gensim_pmivec._text.corpus import Corpus, FileCorpus, PendingBatch
from gensim_pmivec._training.blending import blend
from gensim_pmivec._training.schedule import Schedule
from gensim_pmivec._training.setup_kernel import kernel_for
from gensim_pmivec._training.threads import Tally, run_pass

logger = logging.getLogger(__name__)

# Without compute_loss, the loss is measured on one tile in this many.
LOSS_SAMPLING = 16
# A run has diverged if it ends with this many times the loss of its start, and of chance.
DIVERGED = 2
# Steps are bounded, so past this rate vectors just wander. Then ending above the start is enough.
WANDERING_ALPHA = 1


def start_run(model: Word2Vec, total_examples: int | None, total_words: int | None) -> None:
    model.running_training_loss = 0.0
    model._run = {
        "epochs": int(model.epochs),  # a callback may lower this, to stop early
        "epochs_done": 0,
        "total_examples": total_examples,
        "total_words": total_words,
        "start_loss": math.nan,
        "trained": None,  # which words the last epoch met
    }


def finish_run(
    model: Word2Vec,
    corpus: Corpus,
    callbacks: Sequence[Any],
    queue_factor: int = 2,
    report_delay: float = 1.0,
) -> tuple[int, int]:
    """Train the epochs that are left. Returns the numbers of words trained on and read."""
    run, total, started = model._run, Tally(), perf_counter()
    finished = False
    try:
        for callback in callbacks:
            callback.on_train_begin(model)
        if run["epochs_done"] < run["epochs"]:
            _call_hooks(callbacks, "_on_settled", model, corpus)
        while run["epochs_done"] < run["epochs"]:
            for callback in callbacks:
                callback.on_epoch_begin(model)
            tally = _train_epoch(model, corpus, callbacks, queue_factor, report_delay)
            total.add(tally)
            for callback in callbacks:
                callback.on_epoch_end(model)
            if run["epochs_done"] == run["epochs"] < model.epochs:
                refuse_divergence(model, tally)  # a callback has just made this the last epoch
            _call_hooks(callbacks, "_on_settled", model, corpus)
        finished = True
    finally:
        _call_hooks(callbacks, "_on_exit", finished)
    model._log_train_end(total.words, total.kept_words, perf_counter() - started + 1e-9, 0)
    if run["trained"] is not None:  # or else the run was over, and counted, before it was saved
        model.train_count += 1
    run["trained"] = None
    for callback in callbacks:
        callback.on_train_end(model)
    return total.kept_words, total.words


def measure_loss(model: Word2Vec, batches: Iterator[PendingBatch]) -> float:
    """The mean loss, on draws that are the same every time. Nothing is learned."""
    return run_pass(kernel_for(model, learn=False), batches, seed=0).mean_loss


def _call_hooks(callbacks: Sequence[Any], name: str, *arguments: Any) -> None:
    for callback in callbacks:
        if hasattr(callback, name):
            getattr(callback, name)(*arguments)


def _train_epoch(
    model: Word2Vec, corpus: Corpus, callbacks: Sequence[Any], queue_factor: int, report_delay: float
) -> Tally:
    run, started = model._run, perf_counter()
    epoch, next_report = run["epochs_done"], started + report_delay
    kernel = kernel_for(model, learn=True)
    schedule = Schedule(model, epoch, run["total_words"], run["total_examples"])
    if model.objective == "calibrated" and np.shape(run["trained"]) == (len(model.wv),):
        blend(model, run["trained"], schedule.alpha)
    normalisers = model._normalisers[:, 0].copy()

    def report(so_far: Tally) -> None:
        nonlocal next_report
        share, now = schedule.share_done(so_far.words, so_far.sentences), perf_counter()
        _call_hooks(callbacks, "_on_progress", share, so_far)
        if now >= next_report:
            next_report = now + report_delay
            speed = so_far.kept_words / (now - started)
            logger.info("EPOCH %i - PROGRESS: at %.2f%%, %.0f words/s", epoch, 100 * share, speed)

    try:
        with closing(corpus.batches(model.wv, int(model.batch_words))) as batches:
            first = list(islice(batches, 1))
            if epoch == 0:
                run["start_loss"] = measure_loss(model, iter(first))
            tally = run_pass(
                kernel,
                chain(first, batches),
                seed=int(model.random.randint(2**63, dtype=np.int64)),
                workers=int(model.workers),
                queue_factor=queue_factor,
                measure_every=1 if model.compute_loss else LOSS_SAMPLING,
                rates=schedule.claim,
                report=report,
            )
    finally:
        _weights.return_to_sphere(model.syn1neg)
        model.wv.norms = None
        model.min_alpha_yet_reached = schedule.alpha
        elapsed = perf_counter() - started
        model.total_train_time += elapsed

    if not tally.words:
        raise RuntimeError(
            f"the corpus gave no words in epoch {epoch + 1}: it is empty, or can be read only once"
        )
    model._log_epoch_end(
        epoch, tally.sentences, run["total_examples"], tally.words, run["total_words"],
        tally.kept_words, elapsed, isinstance(corpus, FileCorpus),
    )  # fmt: skip
    run["epochs_done"] += 1
    run["trained"] = model._normalisers[:, 0] != normalisers
    if epoch == 0 and not tally.contexts and not run["trained"].any():
        logger.warning("Nothing was learned: no sentence had two known words left after subsampling.")
    model.loss_history.append(tally.mean_loss)
    if model.compute_loss:
        model.running_training_loss += tally.loss
    refuse_divergence(model, tally)
    return tally


def refuse_divergence(model: Word2Vec, tally: Tally) -> None:
    run = model._run
    # A high rate may recover as it falls, so a finite loss is judged only in the last epoch.
    limit = DIVERGED * np.fmax(run["start_loss"], _objective.chance_loss(model))
    if model.alpha > WANDERING_ALPHA:
        limit = run["start_loss"]
    too_high = run["epochs_done"] == run["epochs"] and tally.mean_loss > limit
    lengths = _weights.row_lengths(model.wv.vectors) + _weights.row_lengths(model.syn1neg)
    if too_high or not np.isfinite(lengths).all():
        raise RuntimeError(
            f"training diverged: the loss went from {run['start_loss']:.3g} to {tally.mean_loss:.3g}. "
            f"Start again with a lower rate than alpha={model.alpha:g}; the default is 0.025"
        )
