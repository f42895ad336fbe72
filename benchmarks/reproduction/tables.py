"""The results as Markdown."""

import math
from collections.abc import Iterable, Sequence

from gensim_pmivec.evaluation import Score

from .geometry import slope_and_angle
from .models import LABELS
from .results import Results
from .suite import CLASS_SETS, MEANS, PMI_TESTS, SENTENCE_SETS, WORD_SETS

_TABLES = {
    "Figure 1: Pearson correlation with corpus PMI": [*PMI_TESTS],
    "Table 1: word similarity (Pearson)": [*WORD_SETS, "Words", "Spearman", "Analogy"],
    "Table 2: sentence similarity (Pearson)": [*SENTENCE_SETS, "Sentences"],
    "Table 3: sentence classification (accuracy)": [*CLASS_SETS, "Classes"],
}
_CONTRASTS = [
    *(("paper-O", peer) for peer in ("sg-I", "sge-I", "fasttext-I", "glove", "jose", "bert", "paper-I")),
    *((ours, peer) for ours in ("paper-I", "calibrated-O") for peer in ("sg-I", "sge-I", "fasttext-I")),
    ("calibrated-as-sge-O", "sge-I"),
    ("sge-I", "sg-I"),
    ("sg-I", "sg-O"),
    ("calibrated-O", "sg-refined"),
    ("calibrated-O", "sg-refined-plain"),
    ("calibrated-sif", "sg-sif"),
    ("paper-O", "paper-no-pairs-O"),
    ("paper-O", "paper-wide-start-O"),
    ("calibrated-O", "calibrated-no-pairs-O"),
    ("calibrated-O", "calibrated-seed-2-O"),
]


def write_up(results: Results) -> str:
    sections = [_scores(results, title, tests) for title, tests in _TABLES.items()]
    return "\n\n".join([*sections, _differences(results), _geometry(results)]) + "\n"


def _table(title: str, header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = (f"| {' | '.join(cells)} |" for cells in (header, ["---"] * len(header), *rows))
    return f"## {title}\n\n" + "\n".join(lines)


def _cell(score: Score | None, *, difference: bool = False) -> str:
    if score is None:
        return "not run"
    if math.isnan(score.value):
        return "too few items"
    if difference:
        text = f"{score.value:+.3f} ± {(score.high - score.low) / 2:.3f}"
        return text if score.low <= 0 <= score.high else f"**{text}**"
    return f"{score.value:.3f} ({score.low:.3f} to {score.high:.3f}; {score.coverage:.0%})"


def _scores(results: Results, title: str, tests: Sequence[str]) -> str:
    rows = ([LABELS[row], *(_cell(results.score(row, test)) for test in tests)] for row in results.rows())
    return _table(f"{title}, with 95% intervals and coverage", ["", *tests], rows)


def _differences(results: Results) -> str:
    tests = ["PMI", *MEANS, "Analogy"]
    rows = (
        [LABELS[a], LABELS[b], *(_cell(results.difference(a, b, test), difference=True) for test in tests)]
        for a, b in _CONTRASTS
        if {a, b} <= set(results.rows())
    )
    return _table(
        "First less second, in bold if the 95% interval leaves out 0", ["First", "Second", *tests], rows
    )


def _geometry(results: Results) -> str:
    rows = (
        [LABELS[row], *map("{:.2f}".format, slope_and_angle(results, row))]
        for row in ("paper-O", "calibrated-O", "sg-I")
        if results.score(row, "PMI")
    )
    return _table("The theorem", ["", "Slope of PMI on the dot product", "Median angle (degrees)"], rows)
