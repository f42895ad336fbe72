"""Training and scoring, each step kept as soon as it is done."""

import hashlib
import logging
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from gensim_pmivec.evaluation import Score, average, compare

from . import bert
from .experiment import Experiment, digest, kept, load, save
from .models import IMPORTED, LABELS, MODELS
from .suite import MEANS, PMI_TESTS, TESTS, Subject, find_files

logger = logging.getLogger(__name__)


class Results:
    def __init__(self, experiment: Experiment) -> None:
        self.experiment = experiment
        # Named after the test sets, so that other sets get new scores for the same vectors.
        self._scores = experiment.out / f"scores-{digest(find_files(experiment.test_sets))}"
        self._folders: dict[str, Path] = {}

    def rows(self) -> list[str]:
        """The rows whose vectors are there, from this run or an earlier one."""
        return [row for row in LABELS if self.experiment.vector_file(row).exists()]

    def run(self, model: str, tests: Iterable[str]) -> None:
        self._train(model)
        for row in (row for row in self.rows() if row in MODELS[model].rows):
            for test in tests:
                if test not in MODELS[model].skips and not (self.folder(row) / test).exists():
                    score = self._measure(row, test)
                    logger.info("%s, %s: %s", LABELS[row], test, score)
                    # The answers for millions of word pairs are quicker to find again than to store.
                    save(replace(score, _answers=()) if test in PMI_TESTS else score, self.folder(row) / test)

    def score(self, row: str, test: str) -> Score | None:
        """Return a test's score, or the mean of a group in MEANS; None if it has not been run."""
        if test in MEANS:
            scores = [self.score(row, member) for member in MEANS[test]]
            return average(filter(None, scores)) if all(scores) else None
        if not self.experiment.vector_file(row).exists() or not (self.folder(row) / test).exists():
            return None
        return load(self.folder(row) / test)

    def difference(self, first: str, second: str, test: str) -> Score | None:
        ours, theirs = self.score(first, test), self.score(second, test)
        if ours is None or theirs is None:
            return None
        if test not in PMI_TESTS:
            return compare(ours, theirs).difference
        return kept(
            self.folder(first) / f"{test} less {self.folder(second).name}",
            lambda: compare(self._measure(first, test), self._measure(second, test)).difference,
        )

    def folder(self, row: str) -> Path:
        """Where a row's scores are kept. It is named after the vectors, so new vectors get new scores."""
        if row not in self._folders:
            state = hashlib.sha256(self.experiment.vectors(row).vectors.tobytes()).hexdigest()
            self._folders[row] = self._scores / f"{row}-{state[:12]}"
        return self._folders[row]

    def _train(self, name: str) -> None:
        model = MODELS[name]
        # A file of vectors is read every time, since it may have changed.
        if set(model.rows) <= set(self.rows()) and name not in self.experiment.imported:
            return
        if name in IMPORTED and name not in self.experiment.imported:
            logger.info("leaving out %s: give its vectors with --%s", name, name)
            return
        for needed in model.needs:
            self._train(needed)
        logger.info("making %s", name)
        for row, vectors in zip(model.rows, model.make(self.experiment), strict=False):
            save(vectors, self.experiment.vector_file(row))

    def _measure(self, row: str, test: str) -> Score:
        vectors = self.experiment.vectors(row)
        return TESTS[test](Subject(vectors, bert.encode if row == "bert" else vectors), self.experiment)
