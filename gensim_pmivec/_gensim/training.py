"""The one loop over epochs, with the callbacks, counters and log lines that gensim's users see.

Threads and Spark are two ways to run each pass.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager, nullcontext
from copy import deepcopy
from dataclasses import replace
from threading import get_ident
from time import perf_counter
from typing import Any

import numpy as np
from gensim.models.callbacks import CallbackAny2Vec

from gensim_pmivec._core import hyperparameters as hp
from gensim_pmivec._core.run import Run
from gensim_pmivec._core.settings import Settings, check_seed
from gensim_pmivec._core.weights import LOG_Z, Weights
from gensim_pmivec._corpus import cache
from gensim_pmivec._corpus.corpus import Corpus, Passes
from gensim_pmivec._corpus.sources import require_rereading
from gensim_pmivec._gensim.state import (
    Model,
    checked_settings,
    follow_vocabulary,
    lock_factors,
    note_settings,
    set_subsampling,
    set_weights,
    trainable_state,
)
from gensim_pmivec._keyed_vectors import adapt_to_keys, outdate_norms
from gensim_pmivec._training import diagnostics
from gensim_pmivec._training.local import LocalPass
from gensim_pmivec._training.progress import Epoch, Schedule, Totals
from gensim_pmivec._training.rows import Rows, postprocessed, written_back
from gensim_pmivec.errors import InputTypeError

RunPass = Callable[[Epoch, Rows], Totals]


class RunCallback(CallbackAny2Vec):
    """A callback that hears more of a run than gensim's four methods tell."""

    def on_train_begin(self, model: Model) -> None:
        if not isinstance(model, Model):
            raise InputTypeError(f"{type(self).__name__} works with PMIVec, not with {type(model).__name__}")

    def _on_progress(self, share: float, so_far: Totals) -> None:
        """After each batch."""

    def _on_resumable(self, model: Model, corpus: Corpus) -> None:
        """Before the first epoch and after each, when every other callback has run."""

    def _on_exit(self, finished: bool) -> None:
        """When the epochs are over, even through an error."""


class Rollback(RunCallback):
    """A context in which an error puts the model back as it was, unless training has begun.

    Until then arrays are replaced and not overwritten, so only the containers need copying.
    """

    def __init__(self, model: Model) -> None:
        self._saved = [(owner, _copied(owner.__dict__)) for owner in (model, model.wv)]

    def __enter__(self) -> "Rollback":
        return self

    def __exit__(self, error_type: type | None, *details: Any) -> None:
        for owner, attributes in self._saved if error_type else ():
            owner.__dict__ = attributes
            adapt_to_keys(owner)

    def _on_progress(self, share: float, so_far: Totals) -> None:
        self._saved = []


def _copied(attributes: dict[str, Any]) -> dict[str, Any]:
    copiers: dict[type, Any] = {list: list, dict: dict, np.random.RandomState: deepcopy}
    return {name: copiers.get(type(each), lambda same: same)(each) for name, each in attributes.items()}


def checked_callbacks(callbacks: Iterable[Any] | None) -> list[Any]:
    """List the callbacks. A missing method would otherwise come to light only after the work is done."""
    if not isinstance(callbacks, Iterable | None):
        raise InputTypeError(f"callbacks must be a list, such as [{type(callbacks).__name__}()]")
    result = list(callbacks or ())
    methods = "on_train_begin", "on_epoch_begin", "on_epoch_end", "on_train_end"
    for callback in result:
        if isinstance(callback, type) or not all(hasattr(callback, method) for method in methods):
            raise InputTypeError(f"a callback must be an instance of a CallbackAny2Vec, not {callback!r}")
    return result


def for_many_passes(corpus: Corpus, settings: Settings) -> AbstractContextManager[Corpus]:
    """Cache the corpus, if the settings and its kind allow that."""
    if settings.max_vocab_size and corpus.passes is not Passes.ONCE and settings.shuffle is not True:
        return nullcontext(corpus)  # numbering every word would take the memory that this setting is to save
    if settings.cache_corpus:
        return cache.cached_if_useful(corpus, settings.batch_words, settings.workers, bool(settings.shuffle))
    require_rereading(corpus, "with cache_corpus=False")
    return nullcontext(corpus)


def latest_run(model: Model) -> Run:
    """The model's latest run. One that was never trained has a run of no epochs."""
    return model._state.run or Run(0, None, None)


def start_run(model: Model, total_examples: int | None, total_words: int | None) -> None:
    model.running_training_loss = 0.0
    model._state = replace(model._state, run=Run(int(model.epochs), total_examples, total_words))


def train_on_threads(
    model: Model, corpus: Corpus, callbacks: Sequence[Any], queue_factor: int = 2, report_delay: float = 1
) -> Totals:
    """Train the run's remaining epochs on this machine."""

    def on_progress(share: float, so_far: Totals) -> None:
        for callback in _own(callbacks):
            callback._on_progress(share, so_far)

    local = LocalPass(corpus, on_progress, queue_factor, report_delay)
    checksums = latest_run(model).checksums
    passes_before = len(checksums)
    totals = train_epochs(model, local, callbacks, corpus)
    if corpus.passes is Passes.FRESH and model.cache_corpus and not isinstance(corpus, cache.Cache):
        local.monitor.warn_if_rereading_was_slow(checksums[passes_before:])
    return totals


def train_epochs(
    model: Model, run_pass: RunPass, callbacks: Sequence[Any] = (), corpus: Corpus | None = None
) -> Totals:
    """Train the run's remaining epochs. Callbacks may change anything between them."""
    run = latest_run(model)
    totals = Totals()
    started = perf_counter()
    with _training(model, callbacks):
        for callback in callbacks:
            callback.on_train_begin(model)
        if not run.is_over:
            _offer_checkpoint(model, callbacks, corpus)
        while not run.is_over:
            totals.add(_train_epoch(model, run_pass, callbacks, corpus))
            _offer_checkpoint(model, callbacks, corpus)
    model._log_train_end(totals.words, totals.kept_words, perf_counter() - started + 1e-9, 0)
    model.train_count += not run.is_counted
    run.is_counted = True
    for callback in callbacks:
        callback.on_train_end(model)
    return totals


def _train_epoch(model: Model, run_pass: RunPass, callbacks: Sequence[Any], corpus: Corpus | None) -> Totals:
    planned_epochs = latest_run(model).epochs
    for callback in callbacks:
        callback.on_epoch_begin(model)
    if isinstance(corpus, cache.Cache) and len(_own(callbacks)) < len(callbacks):
        corpus.refresh()  # a user's callback may have changed a list
    epoch = _prepare_epoch(model)
    run, started = epoch.run, perf_counter()
    totals = _run_pass(model, epoch, run_pass)
    seconds = perf_counter() - started

    is_planned_end = run.is_over
    if is_planned_end:  # so that the last epoch's callbacks see the final vectors
        _postprocess(model)
    model._log_epoch_end(
        run.epochs_done - 1, totals.sentences, run.total_examples, totals.words, run.total_words,
        totals.kept_words, seconds, bool(corpus and corpus.paths),
    )  # fmt: skip
    model.loss_history.append(totals.mean_loss)
    if model.compute_loss:
        model.running_training_loss += totals.loss
    for callback in callbacks:
        callback.on_epoch_end(model)

    if run.epochs == planned_epochs:  # or else it has stopped early
        run.epochs = checked_settings(vars(model)).epochs  # which a callback may have changed
    if run.is_over:
        if not is_planned_end:
            _postprocess(model)
        diagnostics.check_convergence(totals, epoch.state.settings)
    return totals


def _prepare_epoch(model: Model) -> Epoch:
    """Apply any changed `sample` or `seed`, and gather what the next pass needs."""
    built_with = follow_vocabulary(model).built_with
    if model.sample != built_with["sample"]:
        set_subsampling(model)
    if not np.array_equal(model.seed, built_with["seed"]):
        check_seed("seed", model.seed)
        model.random = np.random.RandomState(model.seed)
        note_settings(model, "seed")
    state, run = trainable_state(model), latest_run(model)
    if state.weights.is_trained.any() and state.weights.is_normalised():
        model._state = replace(model._state, lengths_lost=True)
    schedule = Schedule.for_epoch(run, state)
    return Epoch(run, state, model.wv.key_to_index, lock_factors(model), schedule, bool(model.compute_loss))


def _run_pass(model: Model, epoch: Epoch, run_pass: RunPass) -> Totals:
    run = epoch.run
    state = epoch.state
    started = perf_counter()
    if run.epochs_done == 0 and state.words.new_share < 1:
        # However long a vector has been trained, new text can still move it.
        sums = state.weights.scalars[:, :LOG_Z]
        np.minimum(sums, hp.PRETRAINED_SQUARES, out=sums)
    rows = Rows.of(state)
    try:
        totals = run_pass(epoch, rows)
    finally:
        locks = epoch.lock_factors * (epoch.schedule.start > 0)  # or rounding would move rows at a rate of 0
        _change_weights(model, lambda: written_back(state, rows, locks))
        model.min_alpha_yet_reached = epoch.schedule.alpha
        model.total_train_time += perf_counter() - started
    if run.epochs_done == 0:
        diagnostics.warn_if_idle(totals, state.settings, epoch.lock_factors)
    run.epochs_done += 1
    run.words_done += totals.words
    run.checksums.append([totals.words_checksum, totals.order_checksum])
    diagnostics.refuse_non_finite(state.weights.scalars, state.settings)
    return totals


def _postprocess(model: Model) -> None:
    state = trainable_state(model)
    _change_weights(model, lambda: postprocessed(state, lock_factors(model)))


def _change_weights(model: Model, change: Callable[[], Weights]) -> None:
    """Take the weights that `change` returns. No other thread can save the model meanwhile."""

    def change_all() -> None:
        with model._state.lock:
            set_weights(model, change())
            outdate_norms(model.wv)

    # Ctrl-C does not reach another thread, so it cannot leave half of the vectors post-processed.
    with ThreadPoolExecutor(1) as pool:
        pool.submit(change_all).result()


@contextmanager
def _training(model: Model, callbacks: Sequence[Any]) -> Iterator[None]:
    model._state = replace(model._state, training_thread=get_ident())
    is_finished = False
    try:
        yield
        is_finished = True
    finally:
        model._state = replace(model._state, training_thread=None)
        for callback in _own(callbacks):
            callback._on_exit(is_finished)


def _offer_checkpoint(model: Model, callbacks: Sequence[Any], corpus: Corpus | None) -> None:
    if corpus is not None:
        for callback in _own(callbacks):
            callback._on_resumable(model, corpus)


def _own(callbacks: Sequence[Any]) -> list[RunCallback]:
    return [callback for callback in callbacks if isinstance(callback, RunCallback)]
