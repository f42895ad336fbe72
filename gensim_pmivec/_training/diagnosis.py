"""Noticing a run that learns nothing, or that has gone wrong."""

import numpy as np

from gensim_pmivec._core.objective import chance_loss
from gensim_pmivec._core.settings import Settings
from gensim_pmivec._core.state import ModelState
from gensim_pmivec._core.weights import row_lengths
from gensim_pmivec._training.run import Tally
from gensim_pmivec._warning import warn

# A run is idle if it trains on less than this share of its words,
LEAST_SHARE_TRAINED = 0.02
# or at a lower rate than this.
LEAST_ALPHA = 1e-5
# Vectors wander if the bound cuts this share of their late steps. At the default rate it cuts none.
OVERSHOOTING_SHARE, DIVERGED_SHARE = 0.5, 0.95


def warn_if_idle(tally: Tally, settings: Settings, locks: np.ndarray) -> None:
    if tally.paired_words < LEAST_SHARE_TRAINED * tally.words:
        used = f"{tally.paired_words:,.0f} of the corpus's {tally.words:,.0f} words"
        cause = f"it used {used}, since {_where_words_went(tally, settings)}"
    elif settings.alpha < LEAST_ALPHA and settings.min_alpha <= Settings.min_alpha:
        cause = f"alpha={settings.alpha:g} is too low to move the vectors; the default is {Settings.alpha}"
    elif not locks.any():
        cause = "wv.vectors_lockf locks every word"
    else:
        return
    warn(f"PMIVec learned next to nothing: {cause}")


def _where_words_went(tally: Tally, settings: Settings) -> str:
    known, kept = tally.known_words / tally.words, (tally.kept_words + 1) / (tally.known_words + 1)
    if min(known, kept) > 0.25:
        return "its sentences have one known word each: a sentence must be a list of several"
    if known < kept:
        return "its words are not in the vocabulary: check how they are split and cased, and min_count"
    return f"subsampling drops its words: raise sample={settings.sample}, or set it to 0"


def refuse_non_finite(state: ModelState) -> None:
    if not np.isfinite(row_lengths(state.weights.context) + row_lengths(state.weights.word)).all():
        raise RuntimeError(f"training diverged: the vectors are not finite. {_advice(state.settings)}")


def judge_last_epoch(tally: Tally, settings: Settings) -> None:
    """Steps are bounded, so at too high a rate vectors wander. They may settle as the rate falls."""
    cut_share = tally.cut_steps / max(tally.late_steps, 1)
    if cut_share > OVERSHOOTING_SHARE and tally.mean_loss > chance_loss(
        settings.negative, settings.pair_weight
    ):
        problem = f"the vectors never settled, and fit the text no better than chance. {_advice(settings)}"
        if cut_share > DIVERGED_SHARE:
            raise RuntimeError(f"training diverged: {problem}")
        warn(f"PMIVec may have learned little: {problem}")


def _advice(settings: Settings) -> str:
    return f"Start again with a lower rate than alpha={settings.alpha:g}; the default is {Settings.alpha}"
