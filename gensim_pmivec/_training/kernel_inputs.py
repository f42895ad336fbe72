"""From a model's state to the arrays and numbers that the native routine takes."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from gensim_pmivec._core.state import ModelState
from gensim_pmivec._core.step_rule import word_rates
from gensim_pmivec._native import _kernel
from gensim_pmivec._native.instruction_sets import get_instruction_set


def changing_inputs(state: ModelState) -> tuple[np.ndarray, ...]:
    return state.weights.context, state.weights.word, state.weights.normalisers


def fixed_inputs(state: ModelState, locks: np.ndarray | float = 1) -> dict[str, Any]:
    """The kernel's arguments that depend neither on the weights nor on the machine."""
    settings, words, objective = state.settings, state.words, state.objective
    terms = np.empty((len(words.counts), 4), np.float32)
    terms[:, 0] = objective.offsets(words, settings.negative)
    terms[:, 1:] = word_rates(words.kept_counts, objective.context_rate, settings.shared_negatives)
    terms[:, 1] *= locks
    names = "window", "shrink_windows", "negative", "shared_negatives", "pair_weight"
    return {name: getattr(settings, name) for name in names} | {
        "terms": terms,
        "noise": _kernel.alias_table(words.noise_shares),
        "keep": words.keep_thresholds,
        "pair_energy": objective.pair_energy,
    }


def make_kernel(changing: Sequence[np.ndarray], fixed: dict[str, Any], *, learn: bool) -> _kernel.Kernel:
    context, word, normalisers = changing
    return _kernel.Kernel(
        context=context, word=word, normalisers=normalisers, build=get_instruction_set(), learn=learn, **fixed
    )
