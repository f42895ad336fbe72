"""A training run as gensim's users see it: callbacks, counters and log lines."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager, nullcontext
from copy import copy, deepcopy
from dataclasses import dataclass
from threading import get_ident
from time import perf_counter
from typing import Any

import numpy as np
from gensim.models import Word2Vec
from gensim.models.callbacks import CallbackAny2Vec

from gensim_pmivec._adapter.settings import checked_settings
from gensim_pmivec._adapter.state import locks, prepare_epoch, store, trainable_state
from gensim_pmivec._core.run import Run
from gensim_pmivec._core.settings import Settings
from gensim_pmivec._core.weights import Weights
from gensim_pmivec._text import cache
from gensim_pmivec._text.corpus import Corpus, Passes
from gensim_pmivec._text.sources import as_corpus, require_rereading
from gensim_pmivec._training.epochs import Epoch, RunPass, train_epochs
from gensim_pmivec._training.local import LocalPass
from gensim_pmivec._training.rows import finished
from gensim_pmivec._training.run import Schedule, Tally
from gensim_pmivec._vectors.int_keys import fitted_to_keys
from gensim_pmivec._vectors.norms import outdate_norms


class RunCallback(CallbackAny2Vec):
    """A callback that hears more of a run than gensim's four methods tell."""

    def on_train_begin(self, model: Word2Vec) -> None:
        if not hasattr(model, "_run"):
            raise TypeError(f"{type(self).__name__} works with PMIVec, not with {type(model).__name__}")

    def _on_progress(self, share: float, so_far: Tally) -> None:
        """After each batch."""

    def _on_resumable(self, model: Word2Vec, corpus: Corpus) -> None:
        """Before the first epoch and after each, when every other callback has run."""

    def _on_exit(self, finished: bool) -> None:
        """When the epochs are over, even through an error."""


class Rollback(RunCallback):
    """A context in which an error puts the model back as it was, unless training has begun.

    Until then arrays are replaced and not overwritten, so only the containers need copying.
    """

    def __init__(self, model: Word2Vec) -> None:
        self._saved = [(owner, _copied(vars(owner))) for owner in (model, model.wv)]

    def __enter__(self) -> "Rollback":
        return self

    def __exit__(self, error_type: type | None, *details: Any) -> None:
        for owner, attributes in self._saved if error_type else ():
            owner.__dict__ = attributes
            fitted_to_keys(owner)

    def _on_progress(self, share: float, so_far: Tally) -> None:
        self._saved = []


def _copied(attributes: dict[str, Any]) -> dict[str, Any]:
    copiers: dict[type, Any] = {list: list, dict: dict, np.random.RandomState: deepcopy}
    return {name: copiers.get(type(each), lambda same: same)(each) for name, each in attributes.items()}


def checked_callbacks(callbacks: Iterable[Any] | None) -> list[Any]:
    """A missing method would otherwise come to light only after the work is done."""
    result, methods = (
        list(callbacks or ()),
        ["on_train_begin", "on_epoch_begin", "on_epoch_end", "on_train_end"],
    )
    for callback in result:
        if isinstance(callback, type) or not all(hasattr(callback, method) for method in methods):
            raise TypeError(f"a callback must be an instance of a CallbackAny2Vec, not {callback!r}")
    return result


def for_many_passes(corpus: Corpus, settings: Settings) -> AbstractContextManager[Corpus]:
    if settings.max_vocab_size and corpus.passes is not Passes.ONCE and settings.shuffle is not True:
        return nullcontext(corpus)  # numbering every word would take the memory that this setting is to save
    if settings.cache_corpus:
        return cache.for_many_passes(corpus, settings.batch_words, settings.workers, bool(settings.shuffle))
    require_rereading(corpus, "with cache_corpus=False")
    return nullcontext(corpus)


@contextmanager
def reading_once(model: Word2Vec, sentences: Any, path: Any, settings: Settings) -> Iterator[None]:
    """build_vocab and train share one reading of these arguments, which subclasses see as they are."""
    corpus = as_corpus(sentences, path)
    if settings.max_vocab_size:
        require_rereading(corpus, "with max_vocab_size")
    with for_many_passes(corpus, settings) as corpus, sharing(model, sentences, path, corpus):
        yield


@contextmanager
def sharing(model: Word2Vec, sentences: Any, path: Any, corpus: Corpus) -> Iterator[Corpus]:
    """Meanwhile, `corpus_of` gives this corpus for these arguments."""
    before, model._reading = getattr(model, "_reading", None), (sentences, path, corpus)
    try:
        yield corpus
    finally:
        model._reading = before


def corpus_of(model: Word2Vec, sentences: Any, path: Any) -> Corpus:
    given_sentences, given_path, corpus = getattr(model, "_reading", None) or (None, None, None)
    return (
        corpus
        if corpus and sentences is given_sentences and path is given_path
        else as_corpus(sentences, path)
    )


def attributes_now(model: Word2Vec) -> dict[str, Any]:
    """With copies of the weights if another thread is training, and so may change them under a pickler."""
    if vars(model).get("_training_thread") in (None, get_ident()):
        return vars(model)
    with model._lock:
        attributes = _copied(vars(model))
        attributes |= {name: deepcopy(attributes[name]) for name in ("syn1neg", "_scalars", "_run")}
        attributes["wv"] = copy(model.wv)
        attributes["wv"].vectors, attributes["wv"].norms = np.array(model.wv.vectors), None
    return attributes


def latest_run(model: Word2Vec) -> Run:
    """A model that was never trained has a run of no epochs."""
    return model._run or Run(0, None, None)


def start_run(model: Word2Vec, total_examples: int | None, total_words: int | None) -> None:
    model.running_training_loss = 0.0
    model._run = Run(int(model.epochs), total_examples, total_words)


def train_here(
    model: Word2Vec, corpus: Corpus, callbacks: Sequence[Any], queue_factor: int = 2, report_delay: float = 1
) -> Tally:
    """Train the run's remaining epochs on this machine."""
    owner = ModelInTraining(model, callbacks, corpus)
    local, done = LocalPass(corpus, owner.on_progress, queue_factor, report_delay), len(model._run.checksums)
    total = owner.finish_run(local)
    if corpus.passes is Passes.FRESH and model.cache_corpus and not isinstance(corpus, cache.Cache):
        local.watch.tell_of_rereading(model._run.checksums[done:])
    return total


@dataclass
class ModelInTraining:
    """The `Owner` that the epoch loop talks to."""

    model: Word2Vec
    callbacks: Sequence[Any] = ()
    corpus: Corpus | None = None
    seconds: float = 0  # of the last pass
    planned_epochs: int = 0  # a callback may change `model.epochs`

    def finish_run(self, run_pass: RunPass) -> Tally:
        model, run, started, is_finished = self.model, self.model._run, perf_counter(), False
        self.planned_epochs, model._training_thread = model.epochs, get_ident()
        try:
            for callback in self.callbacks:
                callback.on_train_begin(model)
            total, is_finished = train_epochs(run, self, run_pass), True
        finally:
            vars(model).pop("_training_thread", None)
            for callback in self._run_callbacks():
                callback._on_exit(is_finished)
        model._log_train_end(total.words, total.kept_words, perf_counter() - started + 1e-9, 0)
        model.train_count += not run.is_counted
        run.is_counted = True
        for callback in self.callbacks:
            callback.on_train_end(model)
        return total

    def begin_epoch(self) -> Epoch:
        model = self.model
        for callback in self.callbacks:
            callback.on_epoch_begin(model)
        if isinstance(self.corpus, cache.Cache) and len(self._run_callbacks()) < len(self.callbacks):
            self.corpus.refresh()  # a user's callback may have changed a list
        state = prepare_epoch(model)
        schedule = Schedule.for_epoch(model._run, state)
        return Epoch(
            model._run,
            state,
            model.wv.key_to_index,
            locks(model),
            schedule,
            model.random,
            bool(model.compute_loss),
        )

    def on_progress(self, share: float, so_far: Tally) -> None:
        for callback in self._run_callbacks():
            callback._on_progress(share, so_far)

    def after_pass(self, alpha: float, seconds: float) -> None:
        self.model.min_alpha_yet_reached, self.seconds = alpha, seconds
        self.model.total_train_time += seconds

    def change_weights(self, change: Callable[[], Weights]) -> None:
        def change_all() -> None:
            with self.model._lock:
                store(self.model, change())
                outdate_norms(self.model.wv)

        # Ctrl-C does not reach another thread, so it cannot leave half of the vectors post-processed.
        with ThreadPoolExecutor(1) as pool:
            pool.submit(change_all).result()

    def finish(self) -> None:
        state = trainable_state(self.model)
        self.change_weights(lambda: finished(state, locks(self.model)))

    def end_epoch(self, tally: Tally) -> None:
        model, run = self.model, self.model._run
        model._log_epoch_end(
            run.epochs_done - 1, tally.sentences, run.total_examples, tally.words, run.total_words,
            tally.kept_words, self.seconds, bool(self.corpus and self.corpus.paths),
        )  # fmt: skip
        model.loss_history.append(tally.mean_loss)
        if model.compute_loss:
            model.running_training_loss += tally.loss
        for callback in self.callbacks:
            callback.on_epoch_end(model)
        if not run.is_over or run.epochs == self.planned_epochs:  # or else it has stopped early
            self.planned_epochs = run.epochs = checked_settings(vars(model)).epochs

    def resumable(self) -> None:
        if self.corpus is not None:
            for callback in self._run_callbacks():
                callback._on_resumable(self.model, self.corpus)

    def _run_callbacks(self) -> list[RunCallback]:
        return [callback for callback in self.callbacks if isinstance(callback, RunCallback)]
