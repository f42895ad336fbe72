"""How much of the sum of the partitions' changes to a row is applied. docs/spark.md has the reasons."""

import numpy as np

# How fast a row of O, of I and of the normalisers settles, for each unit of learning rate spent on it.
SETTLING = (0.5, 0.5, 3.0)


def merged(array: int, sums: np.ndarray, path: np.ndarray) -> np.ndarray:
    """The step for each row. `path` is the sum of the rates of its steps in the round, over all partitions."""
    change, squares, movers = sums[:, :-2], sums[:, -2], sums[:, -1]
    settled = SETTLING[array] * path + 1e-12
    share = np.expm1(-settled) / (movers * np.expm1(-settled / movers))
    return change * share[:, None].astype(np.float32)
