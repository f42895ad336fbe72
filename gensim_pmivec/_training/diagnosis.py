"""Noticing a run that learns nothing, or that has gone wrong."""

import warnings

import numpy as np

from gensim_pmivec._core.settings import Settings
from gensim_pmivec._core.state import ModelState
from gensim_pmivec._core.weights import row_lengths
from gensim_pmivec._training.run import Tally

# A run is idle if it trains on less than this share of its words,
LEAST_SHARE_TRAINED = 0.02
# or at a lower rate than this.
LEAST_ALPHA = 1e-5
# In nats. Real text has far less, since an energy is a log of odds.
WILDEST_ENERGY = 1e9


def warn_if_idle(tally: Tally, settings: Settings, locks: np.ndarray) -> None:
    if tally.paired_words < LEAST_SHARE_TRAINED * tally.words:
        shares_left = {
            "its words are not in the vocabulary: check how they are split and cased, and min_count":
                tally.known_words / tally.words,
            f"subsampling drops its words: raise sample={settings.sample}, or set it to 0":
                tally.kept_words / max(tally.known_words, 1) if tally.known_words else 1,
            "its sentences have one known word each: a sentence must be a list of several":
                tally.paired_words / max(tally.kept_words, 1) if tally.kept_words else 1,
        }  # fmt: skip
        cause = min(shares_left, key=shares_left.__getitem__)
        cause = f"it used {tally.paired_words:,.0f} of the corpus's {tally.words:,.0f} words, since {cause}"
    elif max(settings.alpha, settings.min_alpha) < LEAST_ALPHA:
        cause = f"alpha={settings.alpha:g} is too low to move the vectors; the default is {Settings.alpha}"
    elif not locks.any():
        cause = "wv.vectors_lockf locks every word"
    else:
        return
    warnings.warn(f"PMIVec learned next to nothing: {cause}", stacklevel=2)


def refuse_divergence(state: ModelState, *, is_final: bool) -> None:
    weights = state.weights
    if not np.isfinite(row_lengths(weights.context) + row_lengths(weights.word)).all():
        raise RuntimeError(
            f"training diverged. Start again with a lower rate than alpha={state.settings.alpha:g}; the default is 0.025"
        )
