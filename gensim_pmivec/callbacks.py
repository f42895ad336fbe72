"""Callbacks for long runs. They go in the `callbacks=` of `PMIVec`, `train` or `resume`, in any order."""

import logging
import math
from collections.abc import Iterable
from pathlib import Path
from time import perf_counter
from typing import Any

import numpy as np

from gensim_pmivec._core.settings import check_number
from gensim_pmivec._corpus.corpus import Corpus, Sentences
from gensim_pmivec._corpus.sources import as_corpus, require_rereading
from gensim_pmivec._gensim.state import Model
from gensim_pmivec._gensim.training import RunCallback, latest_run
from gensim_pmivec._io.paths import FilePath, is_remote, local_path, normalize_path, opened
from gensim_pmivec._queries.ranking import discounted_gains, ranks_of
from gensim_pmivec._training.progress import Totals
from gensim_pmivec.errors import InputError

__all__ = ["Checkpoint", "EarlyStopping", "ProgressBar"]

logger = logging.getLogger(__name__)

MEASURES = "loss", "hit_rate", "ndcg"


class ProgressBar(RunCallback):
    """A bar on standard error, or in a notebook, with time left, words read a second and the loss."""

    _STEPS = 10_000  # in an epoch
    _bar: Any = None

    def on_epoch_begin(self, model: Model) -> None:
        # In a notebook without widgets this import warns, so only those who want a bar make it.
        from tqdm.auto import tqdm

        self._epoch, self._started = latest_run(model).epochs_done, perf_counter()
        title = f"epoch {self._epoch + 1}/{model.epochs}"
        if self._bar is None:
            self._bar = tqdm(
                desc=title,
                total=model.epochs * self._STEPS,
                initial=self._epoch * self._STEPS,
                miniters=0,
                smoothing=0,
                dynamic_ncols=True,
                bar_format="{l_bar}{bar}| {remaining} left{postfix}",
            )
        self._bar.set_description_str(title, refresh=False)

    def on_epoch_end(self, model: Model) -> None:
        self._move_to(1)

    def _on_progress(self, share: float, so_far: Totals) -> None:
        speed = self._bar.format_sizeof(so_far.words / (perf_counter() - self._started + 1e-9))
        loss = f", loss {so_far.mean_loss:.4f}" if so_far.contexts else ""
        self._bar.set_postfix_str(f"{speed} words/s{loss}", refresh=False)
        self._move_to(share)

    def _move_to(self, share: float) -> None:
        self._bar.update(int((self._epoch + share) * self._STEPS) - self._bar.n)

    def _on_exit(self, finished: bool) -> None:
        bar, self._bar = self._bar, None
        if bar is not None:
            if finished:
                bar.total = bar.n  # a run that stopped early has no time left
            bar.close()


class EarlyStopping(RunCallback):
    """End the run when it stops improving on held-out text or sessions. The model keeps its last weights.

    Parameters
    ----------
    sentences, corpus_file
        The held-out text, in either of the forms that `PMIVec` takes. It is read after every epoch.
    patience : int
        Stop after this many epochs in a row without an improvement.
    min_delta : float
        An epoch improves if its loss is more than this below that of the last epoch that improved.
    measure : {"loss", "hit_rate", "ndcg"}
        The last two judge `recommend` by the last item of each session, and count 1 less that as the loss.
    topn, exclude_seen
        What those two ask of `recommend`.

    Attributes
    ----------
    losses : list of float
        The held-out loss after each epoch of the latest run, including those before a resume.
    stopped : bool
        Whether this ended the run before its last epoch.
    """

    def __init__(
        self,
        sentences: Sentences | None = None,
        corpus_file: FilePath | None = None,
        *,
        patience: int = 1,
        min_delta: float = 0.0,
        measure: str = "loss",
        topn: int = 10,
        exclude_seen: bool = True,
    ) -> None:
        if measure not in MEASURES:
            raise InputError(f"measure must be {' or '.join(map(repr, MEASURES))}, not {measure!r}")
        check_number("topn", topn, 1, whole=True)
        self._measure = measure
        self._topn = int(topn)
        self._exclude_seen = bool(exclude_seen)
        check_number("patience", patience, 1, 10**9, whole=True)
        check_number("min_delta", min_delta, 0, 10**9)
        self._corpus = as_corpus(sentences, corpus_file, strict=True)
        require_rereading(self._corpus, "for held-out text")
        self._patience, self._min_delta = int(patience), float(min_delta)
        self.losses: list[float] = []
        self.stopped = False

    def on_train_begin(self, model: Model) -> None:
        super().on_train_begin(model)
        try:
            self._loss(model)
        except UnicodeError:
            raise
        except ValueError as error:
            raise InputError(f"cannot stop early on this held-out text: {error}") from error
        # The losses live in the run, so that a checkpoint has them.
        self._key = self._rule(model.wv.key_to_index, latest_run(model).early_stopping)
        self.losses = list(latest_run(model).early_stopping.setdefault(self._key, []))
        self.stopped = self._should_stop(model.epochs)

    def on_epoch_end(self, model: Model) -> None:
        run = latest_run(model)
        self.losses.append(self._loss(model))
        run.early_stopping[self._key] = list(self.losses)
        logger.info("held-out loss after %i epochs: %.4f", run.epochs_done, self.losses[-1])
        self.stopped = self._should_stop(model.epochs)
        if self.stopped:
            run.epochs = run.epochs_done

    def _loss(self, model: Model) -> float:
        if self._measure == "loss":
            return model.held_out_loss(self._corpus)
        sessions = [list(session) for session in self._corpus if len(session) > 1]
        if not any(session[-1] in model.wv.key_to_index for session in sessions):
            raise InputError("no session has two items or more, and ends in one that the model knows")
        lists = model.recommend([each[:-1] for each in sessions], self._topn, exclude_seen=self._exclude_seen)
        ranks = ranks_of([each[-1] for each in sessions], ([item for item, _ in each] for each in lists))
        return float(1 - np.mean(discounted_gains(ranks) if self._measure == "ndcg" else ranks <= self._topn))

    def _should_stop(self, epochs: int) -> bool:
        best, waited = math.inf, 0
        for loss in self.losses:
            best, waited = (loss, 0) if loss < best - self._min_delta else (best, waited + 1)
        return waited >= self._patience and len(self.losses) < epochs

    def _rule(self, rows: dict[Any, int], saved: Iterable[str]) -> str:
        """All that decides when to stop, or the `saved` rule that it may be. Its form must not change."""
        text = self._corpus.fingerprint(rows)["sha256"][:12]  # which is empty if the text cannot be checked
        rule = f"patience={self._patience}, min_delta={self._min_delta}, held-out text {text}"
        if self._measure != "loss":
            rule = f"{self._measure} at {self._topn}, exclude_seen={self._exclude_seen}, {rule}"
        return next((each for each in saved if each.startswith(rule) or rule.startswith(each)), rule)


class Checkpoint(RunCallback):
    """Save the model to `path` before the first epoch and after each, for `PMIVec.resume`.

    Each save replaces the last, whole or not at all.
    A new run refuses a file that is at `path` already, unless `overwrite` is set.
    """

    def __init__(self, path: FilePath, *, overwrite: bool = False) -> None:
        self._path, self._overwrite = normalize_path(path), overwrite
        self._file = None if is_remote(path) else Path(local_path(path))
        if self._file and not self._file.parent.is_dir():
            raise FileNotFoundError(f"cannot save {path}: there is no folder {self._file.parent}")
        self._holds_finished_run = False

    def on_train_begin(self, model: Model) -> None:
        super().on_train_begin(model)
        may_replace = self._overwrite or self._holds_finished_run or latest_run(model).corpus
        if not may_replace and self._exists():
            raise FileExistsError(
                f"{self._path} exists: go on from it with PMIVec.resume, or give Checkpoint overwrite=True"
            )

    def _exists(self) -> bool:
        if self._file:
            return self._file.exists()
        try:
            with opened(self._path, compressed=False) as file:
                return bool(file.read(1))
        except Exception:  # each transport has its own error for a missing file; any other stops the save too
            return False

    def _on_exit(self, finished: bool) -> None:
        self._holds_finished_run = finished

    def _on_resumable(self, model: Model, corpus: Corpus) -> None:
        run = latest_run(model)
        if not run.corpus:
            self._refuse_own_corpus(corpus)
            run.corpus = corpus.fingerprint(model.wv.key_to_index)
        model.save(self._path)

    def _refuse_own_corpus(self, corpus: Corpus) -> None:
        paths = [path for path in corpus.paths if isinstance(path, str | Path)]
        if self._file and self._file.resolve() in (Path(local_path(path)).resolve() for path in paths):
            raise InputError(f"the checkpoint {self._path} would overwrite the corpus")
