"""Going on from a checkpoint, once it is certain that the run is the same one."""

import inspect
from collections.abc import Iterable
from typing import Any

import numpy as np
from gensim.models import Word2Vec
from gensim.models.callbacks import CallbackAny2Vec

from gensim_pmivec._adapter.runs import checked_callbacks, for_many_passes, latest_run, train_here
from gensim_pmivec._adapter.settings import checked_settings, has_automatic_sample
from gensim_pmivec._core.run import UNCHECKED, Fingerprint, Run
from gensim_pmivec._core.settings import SETTINGS
from gensim_pmivec._paths import FilePath, located
from gensim_pmivec._text.corpus import Corpus, Passes
from gensim_pmivec._training.run import checksum
from gensim_pmivec._vectors.keyed import counts
from gensim_pmivec.callbacks import Checkpoint, EarlyStopping


def resume(
    model: Word2Vec, path: FilePath, corpus: Corpus, callbacks: Iterable[Any], settings: dict[str, Any]
) -> None:
    """Finish the run of `model`, which was loaded from `path`."""
    path = located(path)
    callbacks, run, rows = checked_callbacks(callbacks), latest_run(model), model.wv.key_to_index
    for name in settings.keys() & SETTINGS.keys():
        if SETTINGS[name].may_change_on_resume:
            setattr(model, name, settings[name])
    checked = checked_settings(vars(model))
    if not run.corpus:
        raise ValueError(f"cannot resume from {path}: it is a saved model, but not a checkpoint")
    rules = {
        callback._rule(rows, run.early_stopping)
        for callback in callbacks
        if isinstance(callback, EarlyStopping)
    }
    if reason := _changed_settings(model, settings) or _changed_stopping(run, rules):
        raise ValueError(f"cannot resume from {path}: {reason}")
    if not any(isinstance(callback, Checkpoint) for callback in callbacks):
        callbacks.append(Checkpoint(path))
    with for_many_passes(corpus, checked) as corpus:
        changed = f"cannot resume from {path}: the corpus has changed"
        reason = _difference(run.corpus, corpus.fingerprint(rows))
        words, orders = ({sums[kind] for sums in run.checksums} for kind in (0, 1))
        if reason and not (corpus.passes is Passes.FRESH and len(orders) > 1):
            raise ValueError(f"{changed}: {reason}")
        # Counting was a pass too. If all passes had the same words, in any order, the next one must.
        if len(words) == 1 and (run.checksums[1:] or _counted_checksum(model) in words):
            callbacks.insert(0, _SameWords(words.pop(), changed))
        model.add_lifecycle_event("resume", msg=f"after {run.epochs_done} of {model.epochs} epochs")
        train_here(model, corpus, callbacks)


def _difference(then: Fingerprint, now: Fingerprint) -> str | None:
    if UNCHECKED in (then, now):
        return None
    if then["unit"] != now["unit"]:
        # The two are cut into different batches, so even the same words would train differently.
        kinds = {"bytes": "a file", "words": "an iterable of sentences"}
        return f"it was {kinds[then['unit']]}, and is now {kinds[now['unit']]}"
    if then["size"] != now["size"]:
        return f"it had {then['size']:,} {then['unit']}, and now has {now['size']:,}"
    return (
        None
        if now["sha256"].startswith(then["sha256"])
        else "its size is the same, but its words or their order are not"
    )


def _counted_checksum(model: Word2Vec) -> int:
    known = counts(model.wv)
    return checksum(
        np.arange(-1, len(known)), np.append(max(model.corpus_total_words - known.sum(), 0), known)
    )


class _SameWords(CallbackAny2Vec):
    """Checks the first pass of a corpus that could not be checked beforehand, before it is checkpointed."""

    def __init__(self, expected: int, complaint: str) -> None:
        self._expected: int | None = expected
        self._complaint = complaint

    def on_epoch_end(self, model: Word2Vec) -> None:
        if self._expected not in (None, latest_run(model).checksums[-1][0]):
            raise ValueError(
                f"{self._complaint}: every pass of the run had the same words, and this one had others"
            )
        self._expected = None


def _changed_settings(model: Word2Vec, settings: dict[str, Any]) -> str | None:
    kinds = (kind for kind in type(model).__mro__ if issubclass(kind, Word2Vec))
    names = {name for kind in kinds for name in inspect.signature(kind).parameters}
    changes = []
    for name, given in settings.items():
        if name not in names:
            raise TypeError(f"{name} is not a setting of {type(model).__name__}")
        if name == "trim_rule" and given is not None:
            raise TypeError("leave out trim_rule: the checkpoint has its vocabulary, and not the rule")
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
