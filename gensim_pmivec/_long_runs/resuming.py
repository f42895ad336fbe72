"""Going on from a checkpoint, once it is certain that the run is the same one."""

import inspect
from collections.abc import Iterable
from typing import Any

from gensim.models import Word2Vec

from gensim_pmivec import _arguments
from gensim_pmivec._long_runs.fingerprint import difference, fingerprint
from gensim_pmivec._paths import FilePath
from gensim_pmivec._text.corpus import Corpus
from gensim_pmivec._training.epochs import finish_run
from gensim_pmivec.callbacks import Checkpoint, EarlyStopping


def resume(
    model: Word2Vec, path: FilePath, corpus: Corpus, callbacks: Iterable[Any], settings: dict[str, Any]
) -> None:
    """Finish the run of `model`, which was loaded from `path`."""
    callbacks = _arguments.checked_callbacks(callbacks)
    model.workers = settings.get("workers", model.workers)
    _arguments.check_settings(vars(model))
    reason = (
        _not_a_checkpoint(model)
        or _changed_settings(model, settings)
        or _changed_stopping(model, callbacks)
        or _changed_corpus(model, corpus)
    )
    if reason:
        raise ValueError(f"cannot resume from {path}: {reason}")
    if not any(isinstance(callback, Checkpoint) for callback in callbacks):
        callbacks.append(Checkpoint(path))
    model.add_lifecycle_event("resume", msg=f"after {model._run['epochs_done']} of {model.epochs} epochs")
    finish_run(model, corpus, callbacks)


def _not_a_checkpoint(model: Word2Vec) -> str | None:
    return None if "corpus" in (model._run or {}) else "it is a saved model, but not a checkpoint"


def _changed_settings(model: Word2Vec, settings: dict[str, Any]) -> str | None:
    names = {
        name
        for kind in type(model).__mro__
        if issubclass(kind, Word2Vec)
        for name in inspect.signature(kind).parameters
    }
    changes = []
    for name, given in settings.items():
        if name not in names:
            raise TypeError(f"{name} is not a setting of {type(model).__name__}")
        if name == "trim_rule" and given is not None:
            raise TypeError("leave out trim_rule: the checkpoint has its vocabulary, and not the rule")
        saved = getattr(model, name, None)
        if name == "sample":
            automatic = model._chosen_sample is not None and saved == model._chosen_sample
            saved, given = "auto" if automatic and given == "auto" else saved or 0, given or 0
        if given != saved:
            changes.append(f"{name}={saved!r}, not {given!r}")
    return f"the run has {'; '.join(changes)}" if changes else None


def _changed_stopping(model: Word2Vec, callbacks: list[Any]) -> str | None:
    saved = set(model._run.get("early_stopping", ()))
    given = {callback._rule(model) for callback in callbacks if isinstance(callback, EarlyStopping)}
    if given == saved:
        return None
    if not given:
        over = model._run["epochs_done"] >= model._run["epochs"]
        return None if over else f"the run stops early ({_listed(saved)}): give it that held-out text again"
    if not saved:
        return "the run has no early stopping"
    return f"the run stops early with {_listed(saved)}, not with {_listed(given)}"


def _changed_corpus(model: Word2Vec, corpus: Corpus) -> str | None:
    then, now = model._run["corpus"], fingerprint(corpus, model.wv)
    return None if now == then else f"the corpus has changed: {difference(then, now)}"


def _listed(rules: set[str]) -> str:
    return " and ".join(sorted(rules))
