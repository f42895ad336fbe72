"""Figure 1: the dot product against corpus PMI."""

import math
from pathlib import Path

from matplotlib.figure import Figure

from gensim_pmivec.evaluation import plot_pmi

from .models import LABELS
from .results import Results

_PANELS = (
    *("paper-O", "calibrated-O", "sg-I", "paper-I", "calibrated-I", "sg-O"),
    *("fasttext-I", "glove", "jose", "bert", "sge-I", "sge-O"),
)
_COLUMNS = 3


def draw_figure(results: Results, path: Path) -> None:
    rows = [row for row in _PANELS if results.score(row, "PMI")]
    if not rows:
        return
    lines = math.ceil(len(rows) / _COLUMNS)
    figure = Figure(figsize=(4.4 * _COLUMNS, 3.3 * lines), layout="constrained")
    for place, row in enumerate(rows, 1):
        axes = figure.add_subplot(lines, _COLUMNS, place)
        plot_pmi(results.experiment.vectors(row), results.experiment.pmi, title=LABELS[row], ax=axes)
    figure.savefig(path, dpi=80)
