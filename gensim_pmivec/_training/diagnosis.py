"""Noticing a run that learns nothing, or that has gone wrong."""

from collections.abc import Iterable, Iterator, Sequence
from time import perf_counter

import numpy as np

from gensim_pmivec._core.objective import OBJECTIVES
from gensim_pmivec._core.run import Run
from gensim_pmivec._core.settings import Settings
from gensim_pmivec._text.batches import PendingBatch
from gensim_pmivec._training.run import Tally
from gensim_pmivec._warning import in_python, warn

# A run is idle if it trains on less than this share of its words,
LEAST_SHARE_TRAINED = 0.02
# or at a lower rate than this.
LEAST_ALPHA = 1e-5
# Vectors wander if the bound cuts this share of their late steps. At the default rate it cuts none.
OVERSHOOTING_SHARE, DIVERGED_SHARE = 0.5, 0.95
# A corpus that is drawn afresh for each pass varies a little in size. More than this share is a change.
SIZE_TOLERANCE = 0.05


class CorpusWatch:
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

    def tell_of_rereading(self, checksums: list[list[int]]) -> None:
        """At the end of a run on a corpus that was read afresh for each of these passes."""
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

    def check(self, tally: Tally, run: Run, files: Sequence[object]) -> None:
        expected: float | None = self._words or run.total_words
        found, unit = (tally.words, "words") if expected else (tally.sentences, "sentences")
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
            self._words = tally.words
        self._words = self._words or tally.words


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


def refuse_non_finite(scalars: np.ndarray, settings: Settings) -> None:
    """Any row that is not finite has made its word's AdaGrad sum so."""
    if not np.isfinite(scalars).all():
        raise RuntimeError(f"training diverged: the vectors are not finite. {_advice(settings)}")


def judge_last_epoch(tally: Tally, settings: Settings) -> None:
    """Steps are bounded, so at too high a rate vectors wander. They may settle as the rate falls."""
    cut_share = tally.cut_steps / max(tally.late_steps, 1)
    chance_loss = OBJECTIVES[settings.objective].chance_loss(settings.negative, settings.pair_weight)
    if cut_share > OVERSHOOTING_SHARE and tally.mean_loss > chance_loss:
        problem = f"the vectors never settled, and fit the text no better than chance. {_advice(settings)}"
        if cut_share > DIVERGED_SHARE:
            raise RuntimeError(f"training diverged: {problem}")
        warn(f"PMIVec may have learned little: {problem}")


def _advice(settings: Settings) -> str:
    return f"Start again with a lower rate than alpha={settings.alpha:g}; the default is {Settings.alpha}"
