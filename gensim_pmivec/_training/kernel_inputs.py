"""From a model's state to the arrays and numbers that the native routine takes."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from gensim_pmivec._core.state import ModelState
from gensim_pmivec._native import _kernel
from gensim_pmivec._native.instruction_sets import get_instruction_set


def changing_inputs(state: ModelState) -> tuple[np.ndarray, ...]:
    return state.weights.context, state.weights.word, state.weights.normalisers, state.weights.history


def fixed_inputs(state: ModelState, locks: np.ndarray | float = 1) -> dict[str, Any]:
    """The kernel's arguments that depend neither on the weights nor on the machine."""
    settings, words, objective = state.settings, state.words, state.objective
    terms = np.empty((len(words.counts), 2), np.float32)
    terms[:, 0], terms[:, 1] = objective.offsets(words, settings.negative), locks
    names = "window", "shrink_windows", "negative", "shared_negatives", "pair_weight"
    return {name: getattr(settings, name) for name in names} | {
        "terms": terms,
        "noise": _kernel.alias_table(words.noise_shares),
        "keep": words.keep_thresholds,
        "pair_energy": objective.pair_energy,
        "scaled": state.weights.scaled,
        "rule": vars(state.step_rule),
    }


def make_kernel(changing: Sequence[np.ndarray], fixed: dict[str, Any], *, learn: bool) -> _kernel.Kernel:
    arrays: dict[str, Any] = dict(zip(("context", "word", "normalisers", "history"), changing, strict=True))
    return _kernel.Kernel(**arrays, **fixed, build=get_instruction_set(), learn=learn)
