"""Going on from a checkpoint, once it is certain that the run is the same one."""

import inspect
from collections.abc import Iterable
from typing import Any

import numpy as np
from gensim.models import Word2Vec
from gensim.models.callbacks import CallbackAny2Vec

from gensim_pmivec._core.run import UNCHECKED, Fingerprint, Run
from gensim_pmivec._core.settings import SETTINGS, usable_cores
from gensim_pmivec._corpus.corpus import Corpus, DrawnCorpus, Passes, WordIds
from gensim_pmivec._gensim.state import Model, checked_settings, has_automatic_sample
from gensim_pmivec._gensim.training import (
    RunCallback,
    checked_callbacks,
    for_many_passes,
    latest_run,
    train_on_threads,
)
from gensim_pmivec._io.paths import FilePath, normalize_path
from gensim_pmivec._keyed_vectors import counts
from gensim_pmivec._training.progress import checksum
from gensim_pmivec.callbacks import Checkpoint, EarlyStopping
from gensim_pmivec.errors import InputError, InputTypeError


def resume(
    model: Model, path: FilePath, corpus: Corpus, callbacks: Iterable[Any], settings: dict[str, Any]
) -> None:
    """Finish the run of `model`, which was loaded from `path`."""
    refusal = f"cannot resume from {normalize_path(path)}"
    callbacks, run = checked_callbacks(callbacks), latest_run(model)
    for name, value in settings.items():
        if name in SETTINGS and SETTINGS[name].may_change_on_resume:
            settings[name] = usable_cores() if name == "workers" and value is None else value
            setattr(model, name, settings[name])
    checked = checked_settings(vars(model))
    if not run.corpus:
        raise InputError(f"{refusal}: it is a saved model, but not a checkpoint")
    stoppers = [each for each in callbacks if isinstance(each, EarlyStopping)]
    rules = {each._rule(model.wv.key_to_index, run.early_stopping) for each in stoppers}
    reason = _changed_settings(model, settings) or _changed_stopping(run, rules)
    if reason:
        raise InputError(f"{refusal}: {reason}")

    has_users_callbacks = not all(isinstance(each, RunCallback) for each in callbacks)
    if not any(isinstance(callback, Checkpoint) for callback in callbacks):
        callbacks.append(Checkpoint(path))
    with for_many_passes(corpus, checked) as corpus:
        refusal += ": the corpus has changed"
        reason = _changed_corpus(run, corpus, model.wv.key_to_index, has_users_callbacks)
        if reason:
            raise InputError(f"{refusal}: {reason}")
        callbacks.insert(0, _FirstPassCheck(_steady_checksum(model, corpus), refusal))
        model.add_lifecycle_event("resume", msg=f"after {run.epochs_done} of {model.epochs} epochs")
        train_on_threads(model, corpus, callbacks)


def _changed_corpus(run: Run, corpus: Corpus, rows: WordIds, has_users_callbacks: bool) -> str | None:
    """How the corpus differs from the run's. Of a list that may have been shuffled, only the size counts."""
    assert run.corpus
    now = corpus.fingerprint(rows)
    word_sums = {words for words, _ in run.checksums}
    order_sums = {order for _, order in run.checksums}
    # A drawn corpus's passes differ too, but its fingerprint is exact.
    may_vary = corpus.passes is Passes.FRESH and not isinstance(corpus, DrawnCorpus)
    may_be_shuffled = may_vary and (has_users_callbacks or len(order_sums) > 1)
    if may_be_shuffled and (len(word_sums) > 1 or now["size"] == run.corpus["size"]):
        return None
    return _difference(run.corpus, now)


def _steady_checksum(model: Model, corpus: Corpus) -> int | None:
    """The checksum that the next pass must have, if the counting and every pass so far had the same words."""
    checksums = [words for words, _ in latest_run(model).checksums]
    if len(checksums) == 1:
        known = counts(model.wv)
        unknown = max(model.corpus_total_words - known.sum(), 0)
        checksums.append(checksum(np.arange(-1, len(known)), np.concatenate([[unknown], known])))
    return checksums[0] if len(set(checksums)) == 1 and not isinstance(corpus, DrawnCorpus) else None


def _difference(then: Fingerprint, now: Fingerprint) -> str | None:
    if UNCHECKED in (then, now):
        return None
    if then["unit"] != now["unit"]:
        # The two are cut into different batches, so even the same words would train differently.
        kinds = {"bytes": "a file", "words": "an iterable of sentences", "edges": "walks on a graph"}
        return f"it was {kinds[then['unit']]}, and is now {kinds[now['unit']]}"
    if then["size"] != now["size"]:
        return f"it had {then['size']:,} {then['unit']}, and now has {now['size']:,}"
    if now["sha256"].startswith(then["sha256"]):
        return None
    if now["unit"] == "edges":
        return "it has as many edges, but they, their order, their weights or the walks' settings differ"
    return "its size is the same, but its words or their order are not"


class _FirstPassCheck(CallbackAny2Vec):
    """Checks what could not be checked beforehand, before the checkpoint is replaced."""

    def __init__(self, checksum: int | None, complaint: str) -> None:
        self._checksum = checksum
        self._complaint = complaint
        self._is_first = True

    def on_epoch_end(self, model: Model) -> None:
        if self._is_first and self._checksum not in (None, latest_run(model).checksums[-1][0]):
            raise InputError(
                f"{self._complaint}: the run's passes all had the same words, and this had others"
            )
        if self._is_first and np.isnan(model.loss_history[-1]):
            raise InputError(f"{self._complaint}: no sentence of it has two words of the vocabulary")
        self._is_first = False


def _changed_settings(model: Model, settings: dict[str, Any]) -> str | None:
    kinds = (kind for kind in type(model).__mro__ if issubclass(kind, Word2Vec))
    names = {name for kind in kinds for name in inspect.signature(kind).parameters}
    changes = []
    for name, given in settings.items():
        if name not in names:
            raise InputTypeError(f"{name} is not a setting of {type(model).__name__}")
        if name == "trim_rule" and given is not None:
            raise InputTypeError("leave out trim_rule: the checkpoint has its vocabulary, and not the rule")
        saved = getattr(model, name, None)
        if name == "sample":
            saved, given = (
                "auto" if has_automatic_sample(model) and given == "auto" else saved or 0,
                given or 0,
            )
        if given != saved:
            changes.append(f"{name}={saved!r}, not {given!r}")
    return f"the run has {'; '.join(changes)}" if changes else None


def _changed_stopping(run: Run, rules: set[str]) -> str | None:
    saved, given = (" and ".join(sorted(each)) for each in (run.early_stopping, rules))
    if given == saved or (run.is_over and not given):
        return None
    if not given:
        return f"the run stops early ({saved}): give it that held-out text again"
    return f"the run stops early with {saved}, not with {given}" if saved else "the run has no early stopping"
