"""A model's attributes as a pickle holds them, and one migration from each released format to the next."""

from typing import Any

import numpy as np

from gensim_pmivec._core.rare_counts import RareCounts
from gensim_pmivec._core.run import UNCHECKED, Run
from gensim_pmivec._core.settings import DEFAULTS, STRUCTURAL, usable_cores
from gensim_pmivec._core.weights import MET
from gensim_pmivec._paths import redacted_event
from gensim_pmivec._storage import TRAILING

Attributes = dict[str, Any]


def pickled_state(attributes: Attributes) -> Attributes:
    """A pickle must name no private class, of ours or of NumPy's, since those change."""
    state = {name: value for name, value in attributes.items() if name != "_reading"}
    random, run = state.get("random"), state.get("_run")  # `save` may have been told to ignore them
    if state.get("workers") == state.get("_chosen_workers"):  # another machine has cores of its own
        state["workers"] = state["_chosen_workers"] = None
    return state | {
        "random": random and random.get_state(),
        "_run": run and dict(vars(run)),
        "_rare_counts": dict(vars(state["_rare_counts"].sketched())),
    }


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
    attributes.update(state, random=np.random.RandomState(0), _run=state["_run"] and Run(**state["_run"]))
    attributes["_rare_counts"] = RareCounts(**state["_rare_counts"])
    if state["workers"] is None:
        attributes["workers"] = attributes["_chosen_workers"] = usable_cores()
    if state["random"]:
        attributes["random"].set_state(state["random"])


def _from_format_1(state: Attributes) -> Attributes:
    """Format 1 has unscaled context vectors, which stay so, and no AdaGrad sums."""
    accumulators = np.zeros((len(state["_row_keys"]), 3), np.float32)
    if run := state["_run"]:
        run = {"corpus": None, "early_stopping": {}} | run  # which only callbacks added
        run.pop("start_loss", None)
        met = run.pop("trained")
        run["is_counted"] = met is None and run["epochs_done"] > 0
        if met is not None and len(met) == len(accumulators):
            accumulators[:, MET] = met
    return state | {"_scaled": False, "_history": accumulators, "_run": run}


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
        "_noise_factor": 1,
        "_assumed_words": 0,
        "_is_updated": False,
        "_rare_counts": np.zeros((0, 2), np.uint32),
        "_chosen_workers": None,
        "workers": None if tokenized is not None else state["workers"],  # the command took all cores
        "_before_run": None,
    }


def _from_format_3(state: Attributes) -> Attributes:
    """It has a row for each rare word, with its whole hash and its count."""
    rare = RareCounts().with_hashed(*state["_rare_counts"].T)
    assumed = state["_assumed_words"]
    return state | {"_rare_counts": vars(rare), "_is_started": bool(assumed), "_source_worth": assumed}


_MIGRATIONS = [_from_format_1, _from_format_2, _from_format_3]
