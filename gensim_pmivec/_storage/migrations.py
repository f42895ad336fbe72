"""A model's attributes as a pickle holds them, and one migration from each released format to the next."""

from copy import copy, deepcopy
from dataclasses import fields
from threading import get_ident
from typing import Any

import numpy as np

from gensim_pmivec._core import hyperparameters as hp
from gensim_pmivec._core.initialization import Initializer
from gensim_pmivec._core.postprocessing import Transform
from gensim_pmivec._core.rare_counts import RareCounts
from gensim_pmivec._core.run import UNCHECKED, Run
from gensim_pmivec._core.settings import DEFAULTS, STRUCTURAL, usable_cores
from gensim_pmivec._core.state import Source, State
from gensim_pmivec._core.weights import NO_ROWS, Reflection, Weights
from gensim_pmivec._io.paths import redacted_event
from gensim_pmivec._storage import TRAILING

Attributes = dict[str, Any]

# A pickle holds each of these fields of `State` as an attribute, with an underscore before its name.
_FIELDS = (
    "initializer", "built_with", "run", "source", "rare_counts", "earlier_text", "is_updated", "lengths_lost",
    "chosen_sample", "chosen_workers",
)  # fmt: skip
# These are saved as dicts of their fields, since a pickle must name no private class, ours or NumPy's.
_RECORDS: dict[str, Any] = {
    "_run": Run,
    "_source": Source,
    "_rare_counts": RareCounts,
    "_initializer": Initializer,
    "_transform": Transform,
    "_reflection": Reflection,
}


def pickled_attributes(attributes: Attributes) -> Attributes:
    """A model's attributes as a pickle holds them."""
    state: State | None = attributes.get("_state")
    if state is None:  # it is in this form already
        return {name: value for name, value in attributes.items() if name != "_format_version"}
    if state.training_thread in (None, get_ident()):
        return _flattened(attributes)
    with state.lock:  # another thread is training, and would change the weights under the pickler
        flat = _flattened(attributes)
        flat |= {name: deepcopy(flat[name]) for name in ("syn1neg", "_scalars", "_run", "loss_history")}
        flat["wv"] = wv = copy(flat["wv"])
        wv.vectors, wv.norms = np.array(wv.vectors), None
    return flat


def _flattened(attributes: Attributes) -> Attributes:
    flat = dict(attributes)
    state: State = flat.pop("_state")
    weights = state.weights
    flat |= {f"_{name}": getattr(state, name) for name in _FIELDS}
    flat |= {
        "_row_keys": weights.keys,
        "_transform": weights.transform,
        "_reflection": weights.word if weights.is_tied else None,
        "_scalars": weights.scalars,
        "_has_rarity": weights.has_rarity,
        "_rare_counts": state.rare_counts.sketched(),
        "random": flat.get("random") and flat["random"].get_state(),
    }
    if flat.get("workers") == state.chosen_workers:  # another machine has cores of its own
        flat["workers"] = flat["_chosen_workers"] = None
    for name in _RECORDS:
        record = flat[name]
        if record:
            flat[name] = {each.name: getattr(record, each.name) for each in fields(record)}
    return flat


def _unflattened(flat: Attributes) -> Attributes:
    flat = flat | {name: flat[name] and kind(**flat[name]) for name, kind in _RECORDS.items()}
    if flat["workers"] is None:
        flat["workers"] = flat["_chosen_workers"] = usable_cores()
    random = np.random.RandomState(0)
    if flat["random"]:
        random.set_state(flat["random"])
    scalars = flat.pop("_scalars")
    weights = Weights(
        keys=flat.pop("_row_keys"),
        transform=flat.pop("_transform"),
        word=flat.pop("_reflection") or NO_ROWS,
        scalars=NO_ROWS if scalars is None else scalars,
        has_rarity=flat.pop("_has_rarity"),
    )
    saved = {name: flat.pop(f"_{name}") for name in _FIELDS}
    state = State(weights=weights, **{name: value for name, value in saved.items() if value is not None})
    return flat | {"_state": state, "random": random}


def restore(attributes: Attributes, state: Attributes) -> None:
    """Fill in a blank model's `attributes`. If some arrays lie outside the pickle, their loader migrates."""
    attributes.update(state)
    if not _lacks_arrays(state):
        migrate(attributes)


def _lacks_arrays(state: Attributes) -> bool:
    in_side_files = [*state.get("__numpys", ()), *state.get("__scipys", ())]
    parts = (getattr(state.get(name), "__dict__", {}) for name in state.get("__recursive_saveloads", ()))
    return (
        bool(state.get(TRAILING))
        or any(name not in state for name in in_side_files)
        or any(map(_lacks_arrays, parts))
    )


def migrate(attributes: Attributes) -> None:
    """Bring a model that has all its arrays up to date, once. A newer setting gets its default.

    An array may be mapped read-only, and whatever `save` was told to ignore is None.
    """
    version = attributes.pop("_format_version", None)
    if version is None:
        return
    state: Attributes = dict.fromkeys(attributes.get("__ignoreds", ())) | DEFAULTS | attributes
    for migration in _MIGRATIONS[version - 1 :]:
        state = migration(state)
    attributes.clear()
    attributes.update(_unflattened(state))


def _from_format_1(state: Attributes) -> Attributes:
    """Add AdaGrad sums. The context vectors are unscaled, and stay so."""
    sums = np.zeros((len(state["_row_keys"]), 3), np.float32)
    run = state["_run"]
    if run:
        run = {"corpus": None, "early_stopping": {}} | run  # which only callbacks added
        run.pop("start_loss", None)
        run["is_counted"] = run.pop("trained") is None and run["epochs_done"] > 0
    return state | {"_scaled": False, "_history": sums, "_run": run}


def _from_format_2(state: Attributes) -> Attributes:
    """Add the recipe and the state of updates, and take the secrets out of URLs in the log of events."""
    events = state.get("lifecycle_events", [])
    tokenized, phrases = state.pop("_tokenized", None), state.pop("phrases", None)
    if state["wv"] is not None and (tokenized is not None or phrases):
        state["wv"].pmivec_recipe = {"tokenized": bool(tokenized), "phrases": (phrases,) if phrases else ()}
        run = state["_run"]
        if run:  # the command took fingerprints of a form of the text that is no longer made
            run["corpus"] = run["corpus"] and UNCHECKED | {"size": state["corpus_total_words"]}
            rules = run["early_stopping"].items()
            run["early_stopping"] = {rule.rpartition(" ")[0] + " ": losses for rule, losses in rules}
    return state | {
        "lifecycle_events": events and [redacted_event(event) for event in events],
        "_built_with": {name: state[name] for name in (*STRUCTURAL, "seed", "sample")},
        "_lengths_lost": False,
        "_has_rarity": False,
        "_assumed_words": 0,
        "_is_updated": False,
        "_rare_counts": np.zeros((0, 2), np.uint32),
        "_chosen_workers": None,
        "workers": None if tokenized is not None else state["workers"],  # the command took all cores
    }


def _from_format_3(state: Attributes) -> Attributes:
    """Sketch the hashes of rare words, and join the scalars. Both matrices stay until it trains on."""
    is_scaled = state.pop("_scaled")
    axis = state.pop("_start_axis")
    assumed = state.pop("_assumed_words")
    scalars = _scalars_of_format_3(state, state.pop("_history"), state.pop("_normalisers"), axis)
    source = {"assumed_words": assumed, "trusted_words": assumed / hp.LEAST_SIZE_RATIO}
    for name in "_before_run", "_noise_factor":
        state.pop(name, None)
    if state["_run"]:
        state["_run"].pop("centre", None)
    return state | {
        "_scalars": scalars,
        "_initializer": {"length": 0.25 if is_scaled else 0.5, "axis": axis},
        "_transform": {"power": 1 if is_scaled else 0.5},
        "_reflection": None,
        "_rare_counts": vars(RareCounts().with_hashed(*state["_rare_counts"].T)),
        "_source": source if assumed else None,
        "_earlier_text": state.get("_earlier_text"),
    }


def _scalars_of_format_3(
    state: Attributes, sums: np.ndarray | None, normalisers: np.ndarray | None, axis: np.ndarray
) -> np.ndarray | None:
    """Convert the sums. There 2^-60 marks a guess, and a word vector with a sum of 0 may have moved."""
    word = state.get("syn1neg")
    if sums is None or normalisers is None or word is None or len(word) != len(sums):
        return None
    scalars = np.hstack([sums[:, :2], normalisers]).astype(np.float32)
    start_cosine = np.cos(np.radians(state["_built_with"]["init_angle"] / 2))
    unstepped = np.flatnonzero(sums[:, 1] == 0)
    scalars[unstepped[abs(word[unstepped] @ axis - start_cosine) > 1e-4], 1] = hp.PRETRAINED_SQUARES
    scalars[sums[:, 0] == 2.0**-60, 0] = hp.GUESSED_SQUARES
    scalars[sums[:, 1] == 2.0**-60, 1] = 0
    return scalars


_MIGRATIONS = [_from_format_1, _from_format_2, _from_format_3]
