"""Checks on the paper's theorem: that 2 <O_i, O_j> is PMI, given that the vectors stay in a narrow cone."""

from functools import partial

import numpy as np
from scipy import sparse

from .experiment import Experiment, kept
from .results import Results


def slope_and_angle(results: Results, row: str) -> tuple[float, float]:
    """The slope of PMI on the dot product, and the median angle in degrees, over pairs seen together."""
    return kept(results.folder(row) / "geometry", partial(_measure, results.experiment, row))


def _measure(experiment: Experiment, row: str) -> tuple[float, float]:
    pairs = sparse.triu(experiment.pmi.matrix(), k=1)
    matrix = experiment.vectors(row)[experiment.pmi.words]
    dots = (matrix @ matrix.T)[pairs.row, pairs.col]
    lengths = np.linalg.norm(matrix, axis=1)
    cosine = np.median(dots / (lengths[pairs.row] * lengths[pairs.col]))
    covariance = np.cov(dots, pairs.data)
    return covariance[0, 1] / covariance[0, 0], np.degrees(np.arccos(cosine))
