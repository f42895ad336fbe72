"""A model's attributes as a pickle holds them, and one migration from each released format to the next."""

from dataclasses import fields
from threading import RLock
from typing import Any

import numpy as np

from gensim_pmivec._core.postprocessing import Transform
from gensim_pmivec._core.rare_counts import RareCounts
from gensim_pmivec._core.run import UNCHECKED, Run
from gensim_pmivec._core.settings import DEFAULTS, STRUCTURAL, usable_cores
from gensim_pmivec._core.start import Start
from gensim_pmivec._core.step_rule import GUESSED_SQUARES, PRETRAINED_SQUARES
from gensim_pmivec._core.weights import Reflection
from gensim_pmivec._paths import redacted_event
from gensim_pmivec._storage import TRAILING

Attributes = dict[str, Any]

_NOT_SAVED = "_reading", "_lock", "_training_thread"
# These are saved as dicts of their fields.
_RECORDS: dict[str, Any] = {
    "_run": Run,
    "_rare_counts": RareCounts,
    "_start": Start,
    "_transform": Transform,
    "_reflection": Reflection,
}


def pickled_state(attributes: Attributes) -> Attributes:
    """A pickle must name no private class, of ours or of NumPy's, since those change."""
    state = {name: value for name, value in attributes.items() if name not in _NOT_SAVED}
    if state.get("workers") == state.get("_chosen_workers"):  # another machine has cores of its own
        state["workers"] = state["_chosen_workers"] = None
    state["_rare_counts"] = state["_rare_counts"].sketched()
    for name in _RECORDS:  # `save` may have been told to ignore one
        record = state.get(name)
        state[name] = record and {each.name: getattr(record, each.name) for each in fields(record)}
    return state | {"random": state.get("random") and state["random"].get_state()}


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
    if (version := attributes.pop("_format_version", None)) is None:
        return
    state: Attributes = dict.fromkeys(attributes.get("__ignoreds", ())) | DEFAULTS | attributes
    for migration in _MIGRATIONS[version - 1 :]:
        state = migration(state)
    attributes.clear()
    attributes.update(state, random=np.random.RandomState(0), _lock=RLock())
    attributes.update({name: state[name] and kind(**state[name]) for name, kind in _RECORDS.items()})
    if state["workers"] is None:
        attributes["workers"] = attributes["_chosen_workers"] = usable_cores()
    if state["random"]:
        attributes["random"].set_state(state["random"])


def _from_format_1(state: Attributes) -> Attributes:
    """Format 1 has unscaled context vectors, which stay so, and no AdaGrad sums."""
    sums = np.zeros((len(state["_row_keys"]), 3), np.float32)
    if run := state["_run"]:
        run = {"corpus": None, "early_stopping": {}} | run  # which only callbacks added
        run.pop("start_loss", None)
        run["is_counted"] = run.pop("trained") is None and run["epochs_done"] > 0
    return state | {"_scaled": False, "_history": sums, "_run": run}


def _from_format_2(state: Attributes) -> Attributes:
    """Its log of events may hold whole URLs, which must not be saved again."""
    events, tokenized, phrases = (
        state.get("lifecycle_events", []),
        state.pop("_tokenized", None),
        state.pop("phrases", None),
    )
    if state["wv"] is not None and (tokenized is not None or phrases):
        state["wv"].pmivec_recipe = {"tokenized": bool(tokenized), "phrases": (phrases,) if phrases else ()}
        if run := state["_run"]:  # the command took fingerprints of a form of the text that is no longer made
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
    """It has two matrices, which stay until it trains on, and the whole hash of each rare word."""
    is_scaled, axis, assumed = state.pop("_scaled"), state.pop("_start_axis"), state["_assumed_words"]
    scalars = _scalars_of_format_3(state, state.pop("_history"), state.pop("_normalisers"), axis)
    for name in "_before_run", "_noise_factor":
        state.pop(name, None)
    if state["_run"]:
        state["_run"].pop("centre", None)
    return state | {
        "_scalars": scalars,
        "_start": {"length": 0.25 if is_scaled else 0.5, "axis": axis},
        "_transform": {"power": 1 if is_scaled else 0.5},
        "_reflection": None,
        "_rare_counts": vars(RareCounts().with_hashed(*state["_rare_counts"].T)),
        "_is_started": bool(assumed),
        "_source_worth": assumed,
    }


def _scalars_of_format_3(
    state: Attributes, sums: np.ndarray | None, normalisers: np.ndarray | None, axis: np.ndarray
) -> np.ndarray | None:
    """There a sum of 2^-60 marks a guess, and a word vector with a sum of 0 may have left its start."""
    word = state.get("syn1neg")
    if sums is None or normalisers is None or word is None or len(word) != len(sums):
        return None
    scalars = np.hstack([sums[:, :2], normalisers]).astype(np.float32)
    start_cosine = np.cos(np.radians(state["_built_with"]["init_angle"] / 2))
    unstepped = np.flatnonzero(sums[:, 1] == 0)
    scalars[unstepped[abs(word[unstepped] @ axis - start_cosine) > 1e-4], 1] = PRETRAINED_SQUARES
    scalars[sums[:, 0] == 2.0**-60, 0] = GUESSED_SQUARES
    scalars[sums[:, 1] == 2.0**-60, 1] = 0
    return scalars


_MIGRATIONS = [_from_format_1, _from_format_2, _from_format_3]
