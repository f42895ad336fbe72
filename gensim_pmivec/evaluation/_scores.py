"""Scores with their coverage and intervals, their averages and differences, and reports.

A task gives its `Answers` to `summarise`, which makes the `Score` by one of `_statistics.MEASURES`.
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from html import escape

import numpy as np

from gensim_pmivec._pages.text import printable
from gensim_pmivec.errors import InputError, InputTypeError
from gensim_pmivec.evaluation import _statistics

_LEAST_WORD_COVERAGE = 0.5
HEADINGS = "Test", "Score", "95% interval", "Items scored", "Words known"


@dataclass(frozen=True, eq=False)
class Answers:
    """The result for each item of one test set."""

    found: np.ndarray
    expected: np.ndarray
    known: np.ndarray  # which items could be scored
    members: np.ndarray  # 2 x items: ids, such as of a pair's words. Items that share one may err together.
    word_coverage: float | None = None
    weight: float = 1.0  # the set's share in an average

    @classmethod
    def independent(cls, found: np.ndarray, expected: np.ndarray) -> "Answers":
        """Make the answers to items that were all scored and share nothing, such as sessions or queries."""
        return cls(found, expected, np.ones(len(found), bool), np.tile(np.arange(len(found)), (2, 1)))

    def estimate(self, measure: str) -> _statistics.Estimate:
        if not self.known.any():
            return _statistics.undefined(0)
        return _statistics.MEASURES[measure](self.found[self.known], self.expected[self.known])

    def same_items(self, other: "Answers") -> bool:
        compared = "weight", "expected", "members"
        return all(np.array_equal(getattr(self, name), getattr(other, name)) for name in compared)


@dataclass(frozen=True)
class Score:
    """The result of one test.

    Attributes
    ----------
    measure : str
        "pearson", "spearman", "accuracy", "ndcg", "recall", "coverage", "auc", "micro-f1" or "macro-f1".
    value : float
        NaN if the vectors know too few items, or the items do not vary.
    low, high : float
        The 95% confidence interval. It allows for the choice of test items, not for the seed in training.
    covered, total : int
        The number of items that were scored, and the number in the test.
    word_coverage : float or None
        The share of the test's distinct words that are in the vocabulary. An item can be scored with few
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

    def _repr_html_(self) -> str:
        return _html({self.measure: self})


@dataclass(frozen=True)
class Comparison:
    """Two scores on the items that both cover, and their difference, first - second."""

    first: Score
    second: Score
    difference: Score

    @property
    def significant(self) -> bool:
        """Whether the difference's 95% interval excludes zero."""
        return self.difference.low > 0 or self.difference.high < 0

    def __str__(self) -> str:
        return f"{self.first.value:.3f} against {self.second.value:.3f}; difference in {self.difference}"

    def _repr_html_(self) -> str:
        return _html({f"{name}, {score.measure}": score for name, score in vars(self).items()})


@dataclass(frozen=True, repr=False)
class Report:
    """Scores by name. It prints as a table, with a note on each set that the vocabulary hardly covers.

    `left_out` has the names of the scores that the table leaves out, each with the reason.
    """

    scores: dict[str, Score]
    left_out: dict[str, str] = field(default_factory=dict)

    def to_dict(self) -> dict[str, dict[str, str | float | None]]:
        """Return the scores as data for JSON. Those that the table has a note on have it as "note"."""
        data = {name: score.to_dict() for name, score in self.scores.items()}
        return data | {name: data[name] | {"note": note} for name, note in notes(self).items()}

    def __repr__(self) -> str:
        rows = _table(reportable_scores(self))
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        lines = ["  ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]) for row in rows]
        return "\n".join([*lines, "", *dict.fromkeys(notes(self).values())]).strip("\n")

    def _repr_html_(self) -> str:
        return _html(reportable_scores(self), dict.fromkeys(notes(self).values()))


def summarise(measure: str, *tests: Answers) -> Score:
    """Score the answers to one test set, or take the weighted mean over several."""
    value, variance = _weighted_mean(tests, (test.estimate(measure) for test in tests))
    covered = sum(int(test.known.sum()) for test in tests)
    total = sum(len(test.known) for test in tests)
    low, high = _statistics.interval(measure, value, variance, covered)
    shares = [test.word_coverage for test in tests if test.word_coverage is not None]
    weights = [test.weight for test in tests]
    word_coverage = float(np.average(shares, weights=weights)) if len(shares) == len(tests) else None
    return Score(measure, value, low, high, covered, total, tests, word_coverage=word_coverage)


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
    pairs = list(zip(first._answers, second._answers, strict=False))
    if len(first._answers) != len(second._answers) or not all(a.same_items(b) for a, b in pairs):
        raise InputError("the two scores come from different test sets")
    first = summarise(measure, *(replace(a, known=a.known & b.known) for a, b in pairs))
    second = summarise(measure, *(replace(b, known=a.known & b.known) for a, b in pairs))
    differences = []
    for a, b in zip(first._answers, second._answers, strict=True):
        value_a, influence_a = a.estimate(measure)
        value_b, influence_b = b.estimate(measure)
        differences.append((value_a - value_b, influence_a - influence_b))
    value, variance = _weighted_mean(first._answers, differences)
    low, high = _statistics.t_interval(value, variance, first.covered)
    return Comparison(first, second, Score(measure, value, low, high, first.covered, first.total))


def _common_measure(scores: Sequence[Score]) -> str:
    for score in scores:
        if not isinstance(score, Score) or not score._answers:
            raise InputTypeError(f"expected a Score from a test such as word_similarity, not {score!r}")
    measures = sorted({score.measure for score in scores})
    if len(measures) != 1:
        raise InputError(f"expected scores by one measure, not by {' and '.join(measures) or 'none'}")
    return measures[0]


def _weighted_mean(
    tests: Sequence[Answers], estimates: Iterable[_statistics.Estimate]
) -> tuple[float, float]:
    """Return the mean of the test sets' estimates, and its variance."""
    values, variances = [], []
    for test, (value, influence) in zip(tests, estimates, strict=True):
        values.append(value)
        variances.append(_statistics.clustered_variance(influence, test.members.compress(test.known, axis=1)))
    weights = np.array([test.weight for test in tests])
    # Dividing by the sum of the weights keeps a mean of perfect scores at exactly 1.
    return float(np.average(values, weights=weights)), float(variances @ weights**2)


def low_coverage(score: Score) -> str | None:
    """Say how few of a set's words are known, if that is too few for the score to stand for the set."""
    if score.word_coverage is None or score.word_coverage >= _LEAST_WORD_COVERAGE:
        return None
    return f"only {score.word_coverage:.1%} of its words are known, and a fair score needs half"


def reportable_scores(report: Report) -> dict[str, Score]:
    return {name: score for name, score in report.scores.items() if name not in report.left_out}


def notes(report: Report) -> dict[str, str]:
    """Return the notes by the name of their score. A set with two scores has the same note on both."""
    return {
        name: report.left_out.get(name, f"{name} is hardly covered: {low_coverage(score)}.")
        for name, score in report.scores.items()
        if name in report.left_out or low_coverage(score)
    }


def cells(score: Score) -> tuple[str, str, str, str]:
    value = "-" if math.isnan(score.value) else f"{score.value:.3f}"
    interval = "-" if math.isnan(score.low) else f"{score.low:.3f} to {score.high:.3f}"
    words = "-" if score.word_coverage is None else f"{score.word_coverage:.1%}"
    return value, interval, f"{score.covered:,} of {score.total:,}", words


def _table(scores: dict[str, Score]) -> list[tuple[str, ...]]:
    """Return the headings and a row for each score, or nothing if there are no scores."""
    rows = [HEADINGS, *((name, *cells(score)) for name, score in scores.items())] if scores else []
    has_words = any(score.word_coverage is not None for score in scores.values())
    return [row if has_words else row[:-1] for row in rows]


def _html(scores: dict[str, Score], remarks: Iterable[str] = ()) -> str:
    def elements(tag: str, texts: Iterable[str]) -> str:
        return "".join(f"<{tag}>{escape(printable(text))}</{tag}>" for text in texts)

    rows = [
        f"<tr>{elements('td' if number else 'th', row)}</tr>" for number, row in enumerate(_table(scores))
    ]
    table = f"<table>{''.join(rows)}</table>"
    # Without these classes, a notebook would typeset the text between two dollar signs.
    return f'<div class="tex2jax_ignore mathjax_ignore">{table}{elements("p", remarks)}</div>'
