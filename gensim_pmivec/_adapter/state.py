"""A model's state, as it is now.

`wv.vectors` and the counts belong to gensim, which may add or reorder rows at any time. The other
arrays are in the order of `_row_keys`, and follow when they are next used.
"""

from dataclasses import replace

import numpy as np
from gensim.models import Word2Vec

from gensim_pmivec._adapter.settings import checked_settings
from gensim_pmivec._adapter.vocabulary import set_subsampling, word_statistics
from gensim_pmivec._core.settings import STRUCTURAL, Settings, check_seed
from gensim_pmivec._core.start import Start
from gensim_pmivec._core.state import ModelState
from gensim_pmivec._core.tying import tied
from gensim_pmivec._core.weights import Weights
from gensim_pmivec._vectors.int_keys import fitted_to_keys


def current_state(model: Word2Vec) -> ModelState:
    """Everything is checked afresh, since users and their callbacks may change any attribute."""
    follow_vocabulary(model)
    return ModelState(_settings(model), word_statistics(model), _weights(model))


def _settings(model: Word2Vec) -> Settings:
    settings = checked_settings(vars(model))
    for name in STRUCTURAL:
        if (now := getattr(settings, name)) != (then := model._built_with[name]):
            raise ValueError(
                f"the weights were made for {name}={then!r}, and cannot follow a change to {now!r}: "
                "set it back, or start afresh with model.init_weights()"
            )
    return settings


def checked_state(model: Word2Vec) -> ModelState:
    """The state, with arrays that native code may read and write."""
    state = current_state(model)
    store(model, weights := state.weights.trainable(state.settings.vector_size))
    return replace(state, weights=weights)


def trainable_state(model: Word2Vec) -> ModelState:
    """The checked state. A model that an older release saved with two matrices is tied first."""
    state = checked_state(model)
    if state.objective.models_pmi and not state.weights.is_tied:
        store(model, tied(state, state.weights.is_trained | given_rows(model), model.random))
        model._start = replace(model._start, axis=None)
        state = replace(state, weights=_weights(model))
    model._start.mark_imported(state.weights)
    return state


def prepare_epoch(model: Word2Vec) -> ModelState:
    """Follow the settings that act only in training, and note what training would hide."""
    follow_vocabulary(model)
    if model.sample != model._built_with["sample"]:
        _settings(model)
        set_subsampling(model)
    if not np.array_equal(model.seed, model._built_with["seed"]):
        check_seed("seed", model.seed)
        model.random = np.random.RandomState(model.seed)
        model._built_with = model._built_with | {"seed": model.seed}
    state = trainable_state(model)
    model._lengths_lost |= bool(state.weights.is_trained.any()) and state.weights.is_normalised()
    return state


def state_with_lengths(model: Word2Vec) -> ModelState:
    """The energies depend on the lengths of O, which gensim pipelines often discard."""
    state = current_state(model)
    if model._lengths_lost or state.weights.is_normalised():
        raise RuntimeError(
            "this needs the lengths of model.wv's vectors, but they were normalised in place, as by "
            "unit_normalize_all or init_sims(replace=True): normalise a copy, or use get_normed_vectors"
        )
    return state


def trained_state(model: Word2Vec) -> ModelState:
    """The state of a model whose vectors have lengths, and have left their start."""
    state = state_with_lengths(model)
    if not known_rows(model).any():
        raise RuntimeError("this needs a trained model, but every vector is still at its start: call train")
    return state


def known_rows(model: Word2Vec) -> np.ndarray:
    """Whether each vector was trained or given."""
    return _weights(model).is_trained | given_rows(model)


def given_rows(model: Word2Vec, rows: np.ndarray | None = None) -> np.ndarray:
    """Whether each vector was put in from outside, for a word that no text has trained."""
    weights = _weights(model)
    rows = np.arange(len(weights.keys)) if rows is None else rows
    result = ~weights.is_trained[rows]
    result[result] = model._start.has_moved(weights.vectors[rows[result]])
    return result


def locks(model: Word2Vec) -> np.ndarray:
    values = np.asarray(getattr(model.wv, "vectors_lockf", [1]), np.float32)
    if values.shape not in [(1,), (len(model.wv),)]:
        raise ValueError(f"wv.vectors_lockf must hold 1 or {len(model.wv)} values, not {values.shape}")
    if not (np.isfinite(values) & (values >= 0)).all():
        raise ValueError("wv.vectors_lockf must hold finite values that are not negative")
    return values


def initialise(model: Word2Vec, *, given: np.ndarray | None = None) -> None:
    """Context vectors that are `given` are taken over, and have all their dimensions trained."""
    check_seed("seed", model.seed)
    settings = checked_settings(vars(model))
    model._built_with = model._built_with | {name: getattr(settings, name) for name in (*STRUCTURAL, "seed")}
    model.wv.vector_size = model.layer1_size = settings.vector_size
    model._assumed_words, model._is_started, model._is_updated = 0, False, False
    model._source_worth = 0
    model._lengths_lost, model.random = False, np.random.RandomState(model.seed)
    model._start = Start.draw(settings, model.random)
    store(model, model._start.weights(list(model.wv.index_to_key), settings, model.random, given))
    model.wv.vectors_lockf, model.wv.norms = np.ones(len(model.wv), np.float32), None


def require_weights(model: Word2Vec) -> None:
    if getattr(model.wv, "vectors", None) is None:
        raise RuntimeError("this model was saved without its vectors: put them back in model.wv first")
    if not model._row_keys or not len(model.wv):
        cause = f"min_count={model.min_count} left it empty" if model.corpus_total_words else "it has none"
        raise RuntimeError(f"you must first build vocabulary for this model: {cause}")
    if model._scalars is None or (model._reflection is None and vars(model).get("syn1neg") is None):
        raise RuntimeError("this model's word vectors (syn1neg) were removed, so only its wv can be used")


def follow_vocabulary(model: Word2Vec, *, move_locks: bool = False) -> None:
    """Give every word in `wv` its own rows: the ones that it had, or start values if it is new."""
    require_weights(model)
    wv, old = model.wv, _weights(model)
    if isinstance(old.word, np.ndarray) and len(old.word) != len(old.keys):
        raise ValueError(f"syn1neg has {len(old.word)} rows for {len(old.keys)} words")
    if "sample_int" not in wv.expandos:  # `wv` was replaced
        set_subsampling(model)
    if wv.index_to_key == old.keys:
        return
    rows = old.rows_of(wv.index_to_key)
    moved_locks = _moved_locks(getattr(wv, "vectors_lockf", np.ones(1)), len(old.keys), rows, move_locks)
    fitted_to_keys(wv).allocate_vecattrs()
    if (rows < 0).any():
        set_subsampling(model)
    store(model, model._start.rearranged(old, list(wv.index_to_key), _settings(model), model.random))
    wv.vectors_lockf, wv.norms = moved_locks, None


def _moved_locks(values: np.ndarray, old_words: int, rows: np.ndarray, may_reorder: bool) -> np.ndarray:
    values = np.asarray(values, np.float32)
    if len(values) != old_words or (old_words == 1 and values[0] != 1):
        return values  # one lock for all, or set by the user for the words as they now are
    if not np.array_equal(rows[:old_words], np.arange(old_words)) and np.ptp(values) and not may_reorder:
        raise ValueError(
            "the vocabulary was reordered, so it is unclear which words wv.vectors_lockf locks: "
            "call model.update_weights(), which moves each lock with the word that had its row before"
        )
    return np.where(rows < 0, np.float32(1), values[rows])


def _weights(model: Word2Vec) -> Weights:
    word = model._reflection or vars(model)["syn1neg"]
    return Weights(
        model._row_keys, model.wv.vectors, model._transform, word, model._scalars, model._has_rarity
    )


def store(model: Word2Vec, weights: Weights) -> None:
    model._row_keys = weights.keys
    model.wv.vectors = weights.vectors
    model._transform = weights.transform
    model._reflection = weights.word if weights.is_tied else None
    vars(model)["syn1neg"] = None if weights.is_tied else weights.word
    model._scalars = weights.scalars
    model._has_rarity = weights.has_rarity
