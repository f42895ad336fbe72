"""How often the 95% intervals of trajectories cover the truth, on real text with planted changes.

    python -m benchmarks.trajectories speeches.csv --field text

Documents are dealt at random into ten small groups and two large ones. The same changes are planted in half
of the small groups and in one of the large. A large group's value stands for the truth of its small ones.
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.measure import machine, print_header, print_row, timed
from benchmarks.planting import planted
from gensim_pmivec import Recipe
from gensim_pmivec.comparison import compare

# The first and the last group are the large ones, and changes are planted from the middle on.
SHARES = [0.42, *[0.016] * 10, 0.42]
MIDDLE = len(SHARES) // 2


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("table", type=Path)
    parser.add_argument("--field", required=True)
    arguments, random = parser.parse_args(), np.random.default_rng(1)
    texts = list(map(Recipe().words, pd.read_csv(arguments.table)[arguments.field]))
    groups = random.choice(len(SHARES), len(texts), p=SHARES)
    changed, words = planted(texts, [0.5] * 200, random)
    texts = [pair[int(group >= MIDDLE)] for *pair, group in zip(texts, changed, groups, strict=True)]
    result = compare(pd.DataFrame({"text": texts, "group": groups}), by="group", field="text", cluster=False)
    rows, seconds = [], []
    for word in (word for word in words if word in result):
        near = [side[0][0] for side in result.neighbours(word, 1)]
        took, course = timed(result.trajectory, word, near)
        seconds.append(took)
        rows += [
            (course.counts[group], low <= series[-(group >= MIDDLE)].mean <= high)
            for series in course.similarity.values()
            for group, (_, low, high) in enumerate(series[1:-1], 1)
            if np.isfinite(low)
        ]
    uses, covered = np.array(rows).T
    print(machine())
    print_header("Uses in the group", "Intervals", "Cover the truth")
    for name, chosen in ("Under 10", uses < 10), ("10 or more", uses >= 10), ("All", uses > 0):
        print_row(name, chosen.sum(), f"{covered[chosen].mean():.1%}")
    print(f"Median seconds for a trajectory: {np.median(seconds):.3f}")


if __name__ == "__main__":
    main()
