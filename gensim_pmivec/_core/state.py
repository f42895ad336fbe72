"""A whole model, as plain values."""

from dataclasses import dataclass, field, replace
from threading import RLock
from typing import Any

import numpy as np

from gensim_pmivec._core.initialization import Initializer
from gensim_pmivec._core.objective import OBJECTIVES, Objective
from gensim_pmivec._core.rare_counts import RareCounts
from gensim_pmivec._core.run import Run
from gensim_pmivec._core.settings import Settings
from gensim_pmivec._core.vocabulary import WordStatistics
from gensim_pmivec._core.weights import Weights
from gensim_pmivec.errors import ModelError


@dataclass(frozen=True)
class Source:
    """What is known of given vectors that a model started from. docs/updating.md has the reasons."""

    assumed_words: float = 0  # the text that they stand for while they are trusted, and 0 after
    trusted_words: float = 0  # a text that is larger than this can teach more than they know
    counted_words: int = 0  # of the source's own text, if the model took over its counts


@dataclass(frozen=True)
class State:
    """All that training and queries know of a model.

    Users may change gensim's attributes at any time, so the settings, the counts, `wv.vectors` and `syn1neg`
    are not kept here between calls. `_gensim.state.sync` fills them in.
    """

    settings: Settings = field(default_factory=Settings)
    words: WordStatistics = field(default_factory=WordStatistics)
    weights: Weights = field(default_factory=Weights)
    random: np.random.RandomState = field(default_factory=np.random.RandomState)

    initializer: Initializer = field(default_factory=Initializer)
    built_with: dict[str, Any] = field(default_factory=dict)  # the settings of the weights and subsampling
    run: Run | None = None  # the latest
    source: Source | None = None
    rare_counts: RareCounts = field(default_factory=RareCounts)
    earlier_text: tuple[int, int] = (0, 0)  # the words and sentences that were counted before the last update
    is_updated: bool = False  # the last text was added to a model that knew something already
    lengths_lost: bool = False  # it was trained after `wv` had been normalised in place
    # A setting is automatic for as long as it has the value that was chosen for it.
    chosen_sample: float | None = None
    chosen_workers: int | None = None

    training_thread: int | None = None
    lock: Any = field(default_factory=RLock)  # held while the vectors and their transform change together

    @property
    def objective(self) -> Objective:
        return OBJECTIVES[self.settings.objective]

    @property
    def assumed_words(self) -> float:
        return self.source.assumed_words if self.source else 0

    def is_given(self, rows: np.ndarray | None = None) -> np.ndarray:
        """Whether each vector was put in from outside, for a word that no text has trained."""
        rows = np.arange(len(self.weights.keys)) if rows is None else rows
        result = ~self.weights.is_trained[rows]
        result[result] = self.initializer.moved_from_init(self.weights.vectors[rows[result]])
        return result

    def is_known(self) -> np.ndarray:
        """Whether each vector was trained or given."""
        return self.weights.is_trained | self.is_given()

    def validated(self) -> "State":
        """The state with arrays that native code may read and write."""
        return replace(self, weights=self.weights.validated(self.settings.vector_size))

    def with_lengths(self) -> "State":
        """The state, if its vectors have their lengths, which energies need and pipelines often discard."""
        if self.lengths_lost or self.weights.is_normalised():
            raise ModelError(
                "this needs the lengths of model.wv's vectors, but they were normalised in place, as by "
                "unit_normalize_all or init_sims(replace=True): normalise a copy, or use get_normed_vectors"
            )
        return self
