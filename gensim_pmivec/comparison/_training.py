"""Training several models with one user's settings."""

from typing import Any

import numpy as np

from gensim_pmivec._gensim.training import checked_callbacks
from gensim_pmivec.callbacks import Checkpoint
from gensim_pmivec.comparison._text import Sample, Spans, Text
from gensim_pmivec.errors import InputError
from gensim_pmivec.model import PMIVec


class Trainer:
    """Making one checks the settings, before any text is read."""

    def __init__(self, settings: dict[str, Any]) -> None:
        self._settings: dict[str, Any] = (
            {"shuffle": True} | settings | {"callbacks": checked_callbacks(settings.get("callbacks"))}
        )
        blank = PMIVec(None, None, **self._settings)
        if any(isinstance(callback, Checkpoint) for callback in self._settings["callbacks"]):
            raise InputError("a Checkpoint keeps one run, and this trains models of its own: leave it out")
        self.seed = blank.seed
        self.min_count = max(blank.min_count, 1)
        self.random = np.random.default_rng(blank.random.randint(2**31))

    def train(self, text: Text, spans: Spans) -> PMIVec:
        """Each model has a seed of its own, and shuffles, so that no book has the last word."""
        self._settings["seed"] = int(self.random.integers(2**31))
        return PMIVec(Sample(text, spans), **self._settings)
