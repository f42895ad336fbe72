"""Bringing the engine's `State` in line with gensim's attributes, and writing weights back to them.

gensim may add or reorder the rows of `wv` at any time. The engine's other arrays then follow.
"""

from collections.abc import Mapping
from copy import deepcopy
from dataclasses import replace
from typing import Any

import numpy as np
from gensim.models import Word2Vec

from gensim_pmivec._core import hyperparameters as hp
from gensim_pmivec._core.initialization import Initializer
from gensim_pmivec._core.settings import STRUCTURAL, Settings, check_seed, usable_cores
from gensim_pmivec._core.state import State
from gensim_pmivec._core.vocabulary import WordStatistics, automatic_sample, keep_thresholds
from gensim_pmivec._core.warm_start import tied
from gensim_pmivec._core.weights import NO_ROWS, Weights
from gensim_pmivec._keyed_vectors import adapt_to_keys, counts
from gensim_pmivec._warning import warn
from gensim_pmivec.errors import InputError, ModelError


class Model(Word2Vec):
    """A `Word2Vec` with the engine's state, which is its only private attribute."""

    _state: State
    sample: Any
    workers: Any


def sync(model: Model) -> State:
    """Return the state in line with gensim's attributes as they are now. The model is not changed."""
    _require_weights(model)
    state = model._state
    wv = model.wv
    random = model.random
    settings = _settings(model)
    word = state.weights.word if state.weights.is_tied else vars(model)["syn1neg"]
    weights = replace(state.weights, vectors=wv.vectors, word=word)
    if isinstance(word, np.ndarray) and len(word) != len(weights.keys):
        raise InputError(f"syn1neg has {len(word)} rows for {len(weights.keys)} words")
    if wv.index_to_key != weights.keys:
        random = deepcopy(random)
        weights = state.initializer.rearranged(weights, list(wv.index_to_key), settings, random)
    count = counts(wv)
    if _lacks_thresholds(model, weights.keys):
        thresholds = keep_thresholds(count, _sample(model))
    else:
        thresholds = np.ascontiguousarray(wv.expandos["sample_int"], np.uint32)
    words = WordStatistics(count, thresholds, model.ns_exponent, _corpus_size(model), _new_share(model))
    return replace(state, settings=settings, words=words, weights=weights, random=random)


def follow_vocabulary(model: Model, *, move_locks: bool = False) -> State:
    """Make the result of `sync` the model's own, as every call does that goes on to change the model."""
    old = model._state.weights
    state = sync(model)
    wv = model.wv
    lacks_thresholds = _lacks_thresholds(model, state.weights.keys)
    if state.weights.keys is not old.keys:
        rows = old.rows_of(state.weights.keys)
        wv.vectors_lockf = _moved_locks(getattr(wv, "vectors_lockf", [1]), len(old.keys), rows, move_locks)
        adapt_to_keys(wv).allocate_vecattrs()
        wv.norms, model.random = None, state.random
        set_weights(model, state.weights)
    if not lacks_thresholds:
        return state
    set_subsampling(model)
    return sync(model)


def trainable_state(model: Model) -> State:
    """Make the model ready for native code. One that an older release saved with two matrices is tied."""
    state = follow_vocabulary(model).validated()
    if state.objective.models_pmi and not state.weights.is_tied:
        initializer = replace(state.initializer, axis=None)
        state = replace(state, weights=tied(state, state.is_known()), initializer=initializer)
        model._state = replace(model._state, initializer=initializer)
    state.initializer.mark_imported(state.weights)
    set_weights(model, state.weights)
    return state


def set_weights(model: Model, weights: Weights) -> None:
    """Give gensim's attributes their matrices, and the state the rest."""
    model.wv.vectors = weights.vectors
    model.__dict__["syn1neg"] = None if weights.is_tied else weights.word
    own = replace(weights, vectors=NO_ROWS, word=weights.word if weights.is_tied else NO_ROWS)
    model._state = replace(model._state, weights=own)


def initialize(model: Model, given: np.ndarray | None = None) -> None:
    """Give all weights their start values. Context vectors that are `given` are taken over."""
    check_seed("seed", model.seed)
    settings = checked_settings(vars(model))
    model.wv.vector_size = model.layer1_size = settings.vector_size
    model.random = np.random.RandomState(model.seed)
    initializer = Initializer.draw(settings, model.random)
    note_settings(model, *STRUCTURAL, "seed")
    model._state = replace(
        model._state, initializer=initializer, source=None, is_updated=False, lengths_lost=False
    )
    set_weights(model, initializer.weights(list(model.wv.index_to_key), settings, model.random, given))
    model.wv.vectors_lockf = np.ones(len(model.wv), np.float32)
    model.wv.norms = None


def note_settings(model: Model, *names: str) -> None:
    """Record that the weights or the subsampling now follow these settings."""
    built_with = model._state.built_with | {name: getattr(model, name) for name in names}
    model._state = replace(model._state, built_with=built_with)


def checked_settings(values: Mapping[str, Any]) -> Settings:
    """The settings among gensim's arguments or attributes, which have the same names."""
    if values["negative"] == 0:
        raise InputError("remove negative=0: PMIVec trains with noise words, and needs at least one")
    return Settings.checked(values)


def as_skip_gram(arguments: dict[str, Any]) -> dict[str, Any]:
    """Replace sg=0 and hs=1, with a warning. Libraries pass them for users, who cannot remove them."""
    usual = {"sg": 1, "hs": 0}
    ignored = {name: value for name, value in usual.items() if bool(arguments.get(name, value)) != value}
    if "hs" in ignored and arguments.get("negative") == 0:
        ignored["negative"] = Settings.negative
    if ignored:
        given = " and ".join(f"{name}={arguments[name]}" for name in ignored)
        warn(f"PMIVec ignores {given}: it has no CBOW or hierarchical softmax, and trains as usual")
    return arguments | ignored


def follow_settings(model: Model) -> None:
    """Treat settings that were assigned as attributes as the constructor treats its arguments."""
    model.__dict__.update(as_skip_gram(model.__dict__))
    if model.workers is None:
        model.workers = usable_cores()
        model._state = replace(model._state, chosen_workers=model.workers)
    checked_settings(vars(model))
    if model.sample == "auto":
        note_settings(model, "sample")  # so that the next epoch sees a change, and chooses
        model.sample = hp.GENSIMS_SAMPLE
        model._state = replace(model._state, chosen_sample=hp.GENSIMS_SAMPLE)


def has_automatic_sample(model: Model) -> bool:
    chosen = model._state.chosen_sample
    return model.sample == "auto" or (chosen is not None and model.sample == chosen)


def set_subsampling(model: Model, sample: float | None = None) -> None:
    """Set each word's threshold from all the counts. After an update, gensim uses only the new text's."""
    if not sample and has_automatic_sample(model):
        model.sample = _sample(model)
        model._state = replace(model._state, chosen_sample=model.sample)
    model.wv.expandos["sample_int"] = keep_thresholds(counts(model.wv), sample or model.sample)
    note_settings(model, "sample")


def lock_factors(model: Model) -> np.ndarray:
    values = np.asarray(getattr(model.wv, "vectors_lockf", [1]), np.float32)
    if values.shape not in [(1,), (len(model.wv),)]:
        raise InputError(f"wv.vectors_lockf must hold 1 or {len(model.wv)} values, not {values.shape}")
    if not (np.isfinite(values) & (values >= 0)).all():
        raise InputError("wv.vectors_lockf must hold finite values that are not negative")
    return values


def text_size(model: Model) -> tuple[int, int]:
    """The words and sentences of all the text that was counted. gensim keeps only the last update's."""
    words, sentences = model._state.earlier_text
    return words + int(model.corpus_total_words), sentences + int(model.corpus_count)


def _require_weights(model: Model) -> None:
    weights = model._state.weights
    if getattr(model.wv, "vectors", None) is None:
        raise ModelError("this model was saved without its vectors: put them back in model.wv first")
    if not weights.keys or not len(model.wv):
        cause = f"min_count={model.min_count} left it empty" if model.corpus_total_words else "it has none"
        raise ModelError(f"you must first build vocabulary for this model: {cause}")
    if not len(weights.scalars) or (not weights.is_tied and vars(model).get("syn1neg") is None):
        raise ModelError("this model's word vectors (syn1neg) were removed, so only its wv can be used")


def _settings(model: Model) -> Settings:
    settings = checked_settings(vars(model))
    for name in STRUCTURAL:
        now, then = getattr(settings, name), model._state.built_with[name]
        if now != then:
            raise InputError(
                f"the weights were made for {name}={then!r}, and cannot follow a change to {now!r}: "
                "set it back, or start afresh with model.init_weights()"
            )
    return settings


def _lacks_thresholds(model: Model, keys: list[Any]) -> bool:
    """Whether `wv` was replaced, or has gained words."""
    old = model._state.weights
    has_new_words = keys is not old.keys and bool((old.rows_of(keys) < 0).any())
    return has_new_words or "sample_int" not in model.wv.expandos


def _sample(model: Model) -> float | None:
    if has_automatic_sample(model):
        return automatic_sample(len(model.wv), _corpus_size(model))
    return model.sample


def _corpus_size(model: Model) -> float | None:
    """None after build_vocab_from_freq, whose counts may be on any scale."""
    return counts(model.wv).sum() if model.corpus_total_words else None


def _new_share(model: Model) -> float:
    """After an update to a trained model, the size of the latest run's text over that of all the text."""
    state, run = model._state, model._state.run
    if not (state.is_updated and run and model.corpus_count):
        return 1
    words = run.total_words or (run.total_examples or 0) * model.corpus_total_words / model.corpus_count
    return min(words / (text_size(model)[0] + state.assumed_words), 1) if words else 1


def _moved_locks(values: Any, old_words: int, rows: np.ndarray, may_reorder: bool) -> np.ndarray:
    values = np.asarray(values, np.float32)
    if len(values) != old_words or (old_words == 1 and values[0] != 1):
        return values  # one lock for all, or set by the user for the words as they now are
    if not np.array_equal(rows[:old_words], np.arange(old_words)) and np.ptp(values) and not may_reorder:
        raise InputError(
            "the vocabulary was reordered, so it is unclear which words wv.vectors_lockf locks: "
            "call model.update_weights(), which moves each lock with the word that had its row before"
        )
    return np.where(rows < 0, np.float32(1), values[rows])
