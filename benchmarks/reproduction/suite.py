"""The tests, by the names of their columns."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from gensim.models import KeyedVectors
from gensim.test.utils import datapath

from gensim_pmivec import evaluation
from gensim_pmivec.evaluation import Score

from .experiment import Experiment

WORD_SETS = {"MEN": "men", "WS353": "ws353", "SimLex": "simlex999", "RW": "rw", "RG65": "rg65"}
# RG-65 is too small to give a steady rank correlation.
SPEARMAN_SETS = ("men", "ws353", "simlex999", "rw", "mturk771")
SENTENCE_SETS = {
    "STS14": "sts/sts14/*.tsv",
    "STS15": "sts/sts15/*.tsv",
    "STS16": "sts/sts16/*.tsv",
    "SICK": "sts/sick/SICK_test_annotated.txt",
}
CLASS_SETS = {name: f"classification/{name.lower()}" for name in ("MR", "CR", "MPQA", "SUBJ")}
PMI_TESTS: dict[str, dict[str, Any]] = {
    "PMI": {},
    "PMI5": {"min_count": 5},
    "PMI-cos": {"similarity": "cosine"},
}
MEANS = {"Words": WORD_SETS, "Sentences": SENTENCE_SETS, "Classes": CLASS_SETS}
_WORD_FILES = {name: f"wordsim/{name}.txt" for name in (*WORD_SETS.values(), *SPEARMAN_SETS)}


class Subject(NamedTuple):
    words: KeyedVectors
    sentences: KeyedVectors | Callable


def find_files(folder: Path) -> list[Path]:
    """Return every file that the tests read, or name the ones that are missing."""
    classes = (f"{name}/*" for name in CLASS_SETS.values())
    wanted = (*_WORD_FILES.values(), *SENTENCE_SETS.values(), *classes)
    if missing := [pattern for pattern in wanted if not any(folder.glob(pattern))]:
        raise ValueError(f"{folder} lacks {', '.join(missing)}")
    return [file for pattern in wanted for file in sorted(folder.glob(pattern)) if file.is_file()]


def rated_words(folder: Path) -> set[str]:
    pairs = (pair for file in _WORD_FILES.values() for pair in evaluation.read_word_pairs(folder / file))
    return {word.lower() for first, second, _ in pairs for word in (first, second)}


def _words(names: list[str], measure: Any, subject: Subject, experiment: Experiment) -> Score:
    files = (experiment.test_sets / _WORD_FILES[name] for name in names)
    return evaluation.average(
        evaluation.word_similarity(subject.words, file, measure=measure) for file in files
    )


def _analogies(subject: Subject, experiment: Experiment) -> Score:
    return evaluation.analogy_accuracy(subject.words, datapath("questions-words.txt"))


def _sentences(pattern: str, subject: Subject, experiment: Experiment) -> Score:
    files = sorted(experiment.test_sets.glob(pattern))
    return evaluation.average(evaluation.sentence_similarity(subject.sentences, file) for file in files)


def _classes(folder: str, subject: Subject, experiment: Experiment) -> Score:
    return evaluation.sentence_classification(subject.sentences, experiment.test_sets / folder)


def _pmi(options: dict[str, Any], subject: Subject, experiment: Experiment) -> Score:
    return evaluation.pmi_correlation(subject.words, experiment.pmi, **options)


TESTS: dict[str, Callable[[Subject, Experiment], Score]] = {
    **{name: partial(_pmi, options) for name, options in PMI_TESTS.items()},
    **{name: partial(_words, [file], "pearson") for name, file in WORD_SETS.items()},
    "Spearman": partial(_words, list(SPEARMAN_SETS), "spearman"),
    "Analogy": _analogies,
    **{name: partial(_sentences, pattern) for name, pattern in SENTENCE_SETS.items()},
    **{name: partial(_classes, folder) for name, folder in CLASS_SETS.items()},
}
