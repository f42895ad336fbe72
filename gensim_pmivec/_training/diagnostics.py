"""Noticing a run that learns nothing, or that has gone wrong."""

from collections.abc import Iterable, Iterator, Sequence
from time import perf_counter

import numpy as np

from gensim_pmivec._core.objective import OBJECTIVES
from gensim_pmivec._core.run import Run
from gensim_pmivec._core.settings import Settings
from gensim_pmivec._corpus.batches import PendingBatch
from gensim_pmivec._training.progress import Totals
from gensim_pmivec._warning import in_python, warn
from gensim_pmivec.errors import ModelError

# A run learns next to nothing if it trains on less than this share of its words,
LEAST_SHARE_TRAINED = 0.02
# or at a lower rate than this.
LEAST_ALPHA = 1e-5
# Vectors have not converged if this share of their late steps is clipped. At the default rate none is.
OVERSHOOTING_SHARE, DIVERGED_SHARE = 0.5, 0.95
# A corpus that is drawn afresh for each pass varies a little in size. More than this share is a change.
SIZE_TOLERANCE = 0.05


class CorpusMonitor:
    """Warns each time that a pass has another size than the run's totals, or than the passes before it."""

    def __init__(self) -> None:
        self._words: int | None = None
        self._started, self._reading_seconds = perf_counter(), 0.0

    def timing(self, batches: Iterable[PendingBatch]) -> Iterator[PendingBatch]:
        before = perf_counter()
        for batch in batches:
            self._reading_seconds += perf_counter() - before
            yield batch
            before = perf_counter()

    def warn_if_rereading_was_slow(self, checksums: list[list[int]]) -> None:
        """Warn if reading took most of a run whose passes, with these checksums, were all alike."""
        seconds, total = self._reading_seconds, perf_counter() - self._started
        if (
            checksums[1:]
            and checksums.count(checksums[0]) == len(checksums)
            and seconds > max(total / 2, 0.1)
        ):
            warn(
                f"reading the corpus took {seconds:,.1f} s of this run's {total:,.1f} s, and every pass gave "
                "the same text. Pass iter(corpus) to have it read once, which saves most of that time"
            )

    def check(self, totals: Totals, run: Run, files: Sequence[object]) -> None:
        expected: float | None = self._words or run.total_words
        found, unit = (totals.words, "words") if expected else (totals.sentences, "sentences")
        expected = expected or run.total_examples
        if expected and abs(found - expected) > SIZE_TOLERANCE * expected:
            cause = (
                "it changed during training"
                if self._words
                else "it changed, or is not the text that was counted"
            )
            warn(
                f"{files[0] if len(files) == 1 else 'the corpus'} gave {found:,.0f} {unit} in epoch "
                f"{run.epochs_done + 1}, where {expected:,.0f} were expected: {cause}"
                + ("" if self._words else in_python("give train this text's total_examples or total_words"))
            )
            self._words = totals.words
        self._words = self._words or totals.words


def warn_if_idle(totals: Totals, settings: Settings, lock_factors: np.ndarray) -> None:
    if totals.paired_words < LEAST_SHARE_TRAINED * totals.words:
        used = f"{totals.paired_words:,.0f} of the corpus's {totals.words:,.0f} words"
        cause = f"it used {used}, since {_where_words_went(totals, settings)}"
    elif settings.alpha < LEAST_ALPHA and settings.min_alpha <= Settings.min_alpha:
        cause = f"alpha={settings.alpha:g} is too low to move the vectors; the default is {Settings.alpha}"
    elif not lock_factors.any():
        cause = "wv.vectors_lockf locks every word"
    else:
        return
    warn(f"PMIVec learned next to nothing: {cause}")


def _where_words_went(totals: Totals, settings: Settings) -> str:
    known, kept = totals.known_words / totals.words, (totals.kept_words + 1) / (totals.known_words + 1)
    if min(known, kept) > 0.25:
        return "its sentences have one known word each: a sentence must be a list of several"
    if known < kept:
        return "its words are not in the vocabulary: check how they are split and cased, and min_count"
    return f"subsampling drops its words: raise sample={settings.sample}, or set it to 0"


def refuse_non_finite(scalars: np.ndarray, settings: Settings) -> None:
    """Refuse a run that diverged. Any row that is not finite has made its word's AdaGrad sum so."""
    if not np.isfinite(scalars).all():
        raise ModelError(f"training diverged: the vectors are not finite. {_advice(settings)}")


def check_convergence(totals: Totals, settings: Settings) -> None:
    """Judge the last epoch. Steps are bounded, so too high a rate shows in how many are clipped."""
    cut_share = totals.cut_steps / max(totals.late_steps, 1)
    baseline_loss = OBJECTIVES[settings.objective].baseline_loss(settings.negative, settings.pair_weight)
    if cut_share > OVERSHOOTING_SHARE and totals.mean_loss > baseline_loss:
        problem = f"the vectors never settled, and fit the text no better than chance. {_advice(settings)}"
        if cut_share > DIVERGED_SHARE:
            raise ModelError(f"training diverged: {problem}")
        warn(f"PMIVec may have learned little: {problem}")


def _advice(settings: Settings) -> str:
    return f"Start again with a lower rate than alpha={settings.alpha:g}; the default is {Settings.alpha}"
