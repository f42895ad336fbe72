"""Scores with their coverage and interval, and what can be done with several."""

import math
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from gensim_pmivec.errors import InputError, InputTypeError
from gensim_pmivec.evaluation import _statistics


@dataclass(frozen=True, eq=False)
class Answers:
    """What a set of vectors made of each item in one test set."""

    found: np.ndarray
    expected: np.ndarray
    known: np.ndarray
    members: np.ndarray  # 2 x items: numbers for the words or sentences that make up each item
    word_coverage: float | None = None
    weight: float = 1.0  # its share in an average

    def estimate(self, measure: str) -> _statistics.Estimate:
        return _statistics.MEASURES[measure](self.found[self.known], self.expected[self.known])

    def variance(self, influence: np.ndarray) -> float:
        return _statistics.variance(influence, self.members.compress(self.known, axis=1))

    def same_items(self, other: "Answers") -> bool:
        compared = "weight", "expected", "members"
        return all(np.array_equal(getattr(self, name), getattr(other, name)) for name in compared)


def numbered(things: Iterable[Hashable]) -> np.ndarray:
    """Give equal things equal numbers, in order of first appearance."""
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(thing, len(numbers)) for thing in things], dtype=np.intp)


@dataclass(frozen=True)
class Score:
    """How well some vectors did on one test.

    Attributes
    ----------
    measure : str
        "pearson", "spearman", "accuracy", "ndcg", "coverage", "auc", "micro-f1" or "macro-f1".
    value : float
        NaN if the vectors know too few items, or the items do not vary.
    low, high : float
        The 95% interval. It allows for the choice of test items, not for the seed in training.
    covered, total : int
        The number of items that were scored, and the number in the test.
    word_coverage : float or None
        The share of the test's different words that are in the vocabulary. An item can be scored with few
        of them: a sentence by one word, or a word by its n-grams. None for a function's vectors, and for PMI.
    """

    measure: str
    value: float
    low: float
    high: float
    covered: int
    total: int
    _answers: tuple[Answers, ...] = field(default=(), repr=False, compare=False)
    word_coverage: float | None = field(default=None, compare=False, kw_only=True)

    @property
    def coverage(self) -> float:
        """The share of the test's items that were scored."""
        return self.covered / self.total if self.total else 0.0

    def to_dict(self) -> dict[str, str | float | None]:
        """Return the attributes as data for JSON, with None in place of NaN."""
        numbers = {name: getattr(self, name) for name in ("value", "low", "high", "covered", "total")}
        data = {name: None if math.isnan(number) else number for name, number in numbers.items()}
        return {"measure": self.measure, **data, "word_coverage": self.word_coverage}

    def __str__(self) -> str:
        words = "" if self.word_coverage in (None, 1) else f"; {self.word_coverage:.1%} of words known"
        return (
            f"{self.measure} {self.value:.3f} (95% interval {self.low:.3f} to {self.high:.3f}; "
            f"{self.covered:,} of {self.total:,} items{words})"
        )


@dataclass(frozen=True)
class Comparison:
    """Two scores on the items that both cover, and the first less the second."""

    first: Score
    second: Score
    difference: Score

    @property
    def significant(self) -> bool:
        """Whether the difference's 95% interval leaves out zero."""
        return self.difference.low > 0 or self.difference.high < 0

    def __str__(self) -> str:
        return f"{self.first.value:.3f} against {self.second.value:.3f}; difference in {self.difference}"


def _weighted_mean(estimates: Iterable[tuple[Answers, float, np.ndarray]]) -> tuple[float, float]:
    """Return the value and the variance, given each test set with its value and its items' influences."""
    parts = [(test.weight, value, test.variance(influence)) for test, value, influence in estimates]
    weights, values, variances = np.array(parts).T
    # Dividing by the sum keeps a mean of perfect scores at exactly 1.
    return float(np.average(values, weights=weights)), float(variances @ weights**2)


def summarise(measure: str, *tests: Answers) -> Score:
    """Score the answers to one test set, or take the mean over several."""
    value, variance = _weighted_mean((test, *test.estimate(measure)) for test in tests)
    covered = sum(int(test.known.sum()) for test in tests)
    interval = (
        _statistics.accuracy_interval if measure in _statistics.SHARES else _statistics.correlation_interval
    )
    low, high = interval(value, variance, covered)
    total = sum(len(test.known) for test in tests)
    return Score(measure, value, low, high, covered, total, tests, word_coverage=_mean_word_coverage(tests))


def _mean_word_coverage(tests: Sequence[Answers]) -> float | None:
    shares = [test.word_coverage for test in tests if test.word_coverage is not None]
    if len(shares) < len(tests):
        return None
    return float(np.average(shares, weights=[test.weight for test in tests]))


def _common_measure(scores: Sequence[Score]) -> str:
    for score in scores:
        if not isinstance(score, Score) or not score._answers:
            raise InputTypeError(f"expected a Score from a test such as word_similarity, not {score!r}")
    measures = sorted({score.measure for score in scores})
    if len(measures) != 1:
        raise InputError(f"expected scores by one measure, not by {' and '.join(measures) or 'none'}")
    return measures[0]


def average(scores: Iterable[Score]) -> Score:
    """Return the unweighted mean of scores on separate test sets, such as the files of one STS year."""
    scores = list(scores)
    measure = _common_measure(scores)
    tests = (replace(test, weight=test.weight / len(scores)) for score in scores for test in score._answers)
    return summarise(measure, *tests)


def compare(first: Score, second: Score) -> Comparison:
    """Compare the scores of two sets of vectors on one test, over the items that both know.

    The interval of the difference is paired, so it is usually much narrower than either score's.
    """
    measure = _common_measure([first, second])
    if len(first._answers) != len(second._answers) or not all(
        map(Answers.same_items, first._answers, second._answers)
    ):
        raise InputError("the two scores come from different test sets")
    firsts, seconds, differences = [], [], []
    for a, b in zip(first._answers, second._answers, strict=True):
        shared = a.known & b.known
        firsts.append(replace(a, known=shared))
        seconds.append(replace(b, known=shared))
        value_a, influence_a = firsts[-1].estimate(measure)
        value_b, influence_b = seconds[-1].estimate(measure)
        differences.append((firsts[-1], value_a - value_b, influence_a - influence_b))
    first, second = summarise(measure, *firsts), summarise(measure, *seconds)
    value, variance = _weighted_mean(differences)
    low, high = _statistics.difference_interval(value, variance, first.covered)
    return Comparison(first, second, Score(measure, value, low, high, first.covered, first.total))


# Different words are counted, not items or running words: one "in" or "a" gives any sentence a vector,
# and n-grams give one to any word.
_LEAST_WORD_COVERAGE = 0.5
HEADINGS = "Test", "Score", "95% interval", "Items scored", "Words known"


@dataclass(frozen=True, repr=False)
class Report:
    """Scores by name. It prints as a table, with a note on each set that the vocabulary hardly covers.

    Attributes
    ----------
    scores : dict of Score
    left_out : dict of str
        The names of the scores that the table leaves out, each with the reason.
    """

    scores: dict[str, Score]
    left_out: dict[str, str] = field(default_factory=dict)

    def to_dict(self) -> dict[str, dict[str, str | float | None]]:
        """Return the scores as data for JSON. Those that the table has a note on have it as "note"."""
        data = {name: score.to_dict() for name, score in self.scores.items()}
        return data | {name: data[name] | {"note": note} for name, note in notes(self).items()}

    def __repr__(self) -> str:
        rows: list[tuple[str, ...]] = [
            HEADINGS,
            *((name, *cells(score)) for name, score in reportable_scores(self).items()),
        ]
        if all(score.word_coverage is None for score in self.scores.values()):
            rows = [row[:-1] for row in rows]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        lines = ["  ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]) for row in rows]
        remarks = list(dict.fromkeys(notes(self).values()))
        if remarks and len(rows) == 1:
            return "\n".join(remarks)
        return "\n".join([*lines, "", *remarks] if remarks else lines)


def scant_coverage(score: Score) -> str | None:
    """Say how little of a set the vocabulary covers, if that is too little for the score to stand for it."""
    if score.word_coverage is None or score.word_coverage >= _LEAST_WORD_COVERAGE:
        return None
    return f"only {score.word_coverage:.1%} of its words are known, and a fair score needs half"


def reportable_scores(report: Report) -> dict[str, Score]:
    return {name: score for name, score in report.scores.items() if name not in report.left_out}


def notes(report: Report) -> dict[str, str]:
    """By the score's name. A set with two scores has the same note on both."""
    result = {}
    for name, score in report.scores.items():
        if name in report.left_out:
            result[name] = report.left_out[name]
        elif reason := scant_coverage(score):
            result[name] = f"{name} is hardly covered: {reason}."
    return result


def cells(score: Score) -> tuple[str, str, str, str]:
    value = "-" if math.isnan(score.value) else f"{score.value:.3f}"
    interval = "-" if math.isnan(score.low) else f"{score.low:.3f} to {score.high:.3f}"
    words = "-" if score.word_coverage is None else f"{score.word_coverage:.1%}"
    return value, interval, f"{score.covered:,} of {score.total:,}", words
