"""Named scores as a table."""

import math
from dataclasses import dataclass

from gensim_pmivec.evaluation._scores import Score


@dataclass(frozen=True, repr=False)
class Report:
    """Scores by name. It prints as a table."""

    scores: dict[str, Score]

    def to_dict(self) -> dict[str, dict[str, str | float | None]]:
        """Return the scores as data for JSON."""
        return {name: score.to_dict() for name, score in self.scores.items()}

    def __repr__(self) -> str:
        rows = [("Test", "Score", "95% interval", "Items", "Coverage")]
        rows += [(name, *_cells(score)) for name, score in self.scores.items()]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        return "\n".join(
            "  ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]) for row in rows
        )


def _cells(score: Score) -> tuple[str, str, str, str]:
    value = "-" if math.isnan(score.value) else f"{score.value:.3f}"
    interval = "-" if math.isnan(score.low) else f"{score.low:.3f} to {score.high:.3f}"
    return value, interval, f"{score.covered:,}", f"{score.coverage:.1%}"
