"""From a model's state to the arrays and numbers that the native routine takes."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from gensim_pmivec._core import hyperparameters as hp
from gensim_pmivec._core.linalg import unit
from gensim_pmivec._core.state import State
from gensim_pmivec._core.vocabulary import WordStatistics, small_corpus_factor
from gensim_pmivec._native import _kernel
from gensim_pmivec._native.instruction_sets import get_instruction_set
from gensim_pmivec._training.rows import Rows

MEAN_SAMPLE = 2048  # the rows that the running mean of the noise rows starts from
MOST_WINDOW_WEIGHT = 64


def fixed_inputs(
    state: State, rows: Rows, lock_factors: np.ndarray | float = 1, tiles: int = 1
) -> dict[str, Any]:
    """The kernel's arguments that training does not change, if so many `tiles` are trained at once."""
    settings = state.settings
    words = state.words
    objective = state.objective
    shares, negative = words.token_shares, objective.noise_weight(settings.negative)
    pair_weight = settings.pair_weight * objective.pair_factor
    window_weight = min(
        settings.window + 1 if settings.shrink_windows else 2 * settings.window, MOST_WINDOW_WEIGHT
    )
    stale_tokens = tiles * _kernel.TILE_TOKENS
    # In a tiny vocabulary a word is in each tile several times, and its steps add up.
    repeats = max(_kernel.TILE_TOKENS * float(shares @ shares), 1)

    constants = np.empty((len(shares), 4), np.float32)
    constants[:, 0] = (shares / (negative * words.noise_shares + 1e-300)).clip(1e-8, 1e8)
    constants[:, 1] = np.log(shares) - objective.log_base(words)
    constants[:, 2] = lock_factors
    constants[:, 3] = hp.INITIAL_SQUARES + (hp.STALE_GRADIENT * (stale_tokens * window_weight) * shares) ** 2
    return {
        "constants": constants,
        "noise": _kernel.alias_table(shares),
        "keep": words.keep_thresholds,
        "sample": np.searchsorted(shares.cumsum(), (np.arange(MEAN_SAMPLE) + 0.5) / MEAN_SAMPLE),
        # In a small vocabulary the mean moves fast, and one that lagged would make the rows oscillate.
        "mean_rate": min(max(stale_tokens * float(shares @ shares), 1 / hp.MEAN_TILES), 1 / tiles),
        "reflected": rows.reflected,
        "scale": rows.scale,
        "window": settings.window,
        "shrink_windows": settings.shrink_windows,
        "shared_negatives": settings.shared_negatives,
        "adjacent_weight": objective.adjacent_weight(settings.window) if settings.shrink_windows else 1,
        "negative": negative,
        "pair_weight": pair_weight,
        "pair_energy": objective.pair_energy,
        "pair_share": min(pair_weight / hp.TILE_PAIR_WEIGHT, 1),
        "rule": _step_rule(words, objective.models_pmi, repeats),
    }


def make_kernel(arrays: Sequence[np.ndarray], fixed: dict[str, Any], *, learn: bool = True) -> _kernel.Kernel:
    """Make the native kernel. `arrays` are those of `Rows`, or copies of them."""
    (scalars, *matrices), arguments = arrays, dict(fixed)
    sample = arguments.pop("sample")
    return _kernel.Kernel(
        context=matrices[0],
        word=matrices[1] if matrices[1:] else None,
        scalars=scalars,
        means=np.array([unit(matrix[sample]).mean(axis=0) for matrix in matrices]),
        build=get_instruction_set(),
        learn=learn,
        **arguments,
    )


def _step_rule(words: WordStatistics, is_tied: bool, divisor: float) -> dict[str, float]:
    """AdaGrad's rates. None follows from a word's count, so the rule fits any kind of data."""
    if is_tied:
        lr_scale = max(words.new_share**hp.UPDATE_POWER, hp.LEAST_LR_SCALE)
        rates = hp.CONTEXT_RATE * lr_scale, hp.NORMALISER_RATE * lr_scale, hp.LONGEST_STEP, 0.0
        mean_count = (words.corpus_size or 0) / len(words.counts)
        decay = (
            hp.DECAY * small_corpus_factor(words.corpus_size) * hp.AMPLE_USES / max(mean_count, hp.AMPLE_USES)
        )
        decay += hp.LEAST_DECAY
    else:
        rates = hp.PAPER_CONTEXT_RATE, hp.PAPER_NORMALISER_RATE, hp.PAPER_LONGEST_STEP, hp.PAPER_WORD_RATE
        decay = 0
    names = "context_rate", "normaliser_rate", "longest_step", "word_rate"
    return {name: rate / divisor for name, rate in zip(names, rates, strict=True)} | {"decay": decay}
