"""Scores as a table, and which of them rest on too few of a test's words to be taken at face value."""

import math
from dataclasses import dataclass, field

from gensim_pmivec.evaluation._scores import Score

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
