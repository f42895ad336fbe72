"""From a model's state to the arrays and numbers that the native routine takes."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from gensim_pmivec._core.state import ModelState
from gensim_pmivec._core.words import WordStatistics
from gensim_pmivec._native import _kernel
from gensim_pmivec._native.instruction_sets import get_instruction_set

USUAL_BAND = 26  # context rows in a tile


def changing_inputs(state: ModelState) -> tuple[np.ndarray, ...]:
    return state.weights.context, state.weights.word, state.weights.normalisers, state.weights.accumulators


def fixed_inputs(state: ModelState, locks: np.ndarray | float = 1) -> dict[str, Any]:
    """The kernel's arguments that depend neither on the weights nor on the machine."""
    settings, words, objective = state.settings, state.words, state.objective
    terms = np.empty((len(words.counts), 2), np.float32)
    terms[:, 0], terms[:, 1] = objective.offsets(words, state.noise_weight), locks
    names = "window", "shrink_windows", "shared_negatives", "pair_weight"
    return {name: getattr(settings, name) for name in names} | {
        "negative": state.noise_weight,
        "terms": terms,
        "noise": _kernel.alias_table(words.noise_shares),
        "keep": words.keep_thresholds,
        "pair_energy": objective.pair_energy,
        "adjacent_weight": objective.adjacent_weight(settings.window) if settings.shrink_windows else 1,
        "hot_words": _hot_words(words, settings.shared_negatives),
        "scaled": state.weights.scaled,
        "rule": vars(state.step_rule),
    }


def _hot_words(words: WordStatistics, shared_negatives: int) -> int:
    """How many of the first words are in over one tile in 16. gensim puts the commonest words first."""
    per_tile = shared_negatives * words.noise_shares + USUAL_BAND * words.token_shares
    return int(np.cumprod(per_tile > 1 / 16).sum())


def make_kernel(
    changing: Sequence[np.ndarray], fixed: dict[str, Any], *, workers: int = 1, learn: bool = True
) -> _kernel.Kernel:
    arrays: dict[str, Any] = dict(
        zip(("context", "word", "normalisers", "accumulators"), changing, strict=True)
    )
    fixed = fixed if workers > 1 else fixed | {"hot_words": 0}
    return _kernel.Kernel(**arrays, **fixed, build=get_instruction_set(), learn=learn)
