"""The invertible map from the trained rows X = |O| O to the vectors in `wv`. See docs/model.md."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from gensim_pmivec._core import hyperparameters as hp
from gensim_pmivec._core.linalg import NUMBERS_AT_A_TIME, row_lengths, unit, whitening_matrix, with_lengths

SAMPLED_WORDS = 8192


@dataclass(frozen=True)
class Transform:
    """A vector is (X - mean) @ whitening, at the length L (L / usual_length)^(power - 1) / scale.

    L is the length of X - mean. `mean` and `whitening` leave out a last coordinate that is kept for rarity.
    """

    scale: float = 1
    power: float = 1
    usual_length: float = 1
    mean: np.ndarray | None = None
    whitening: np.ndarray | None = None
    median_length: float = 0  # of the vectors, if their last coordinate is set to say how rare a word is

    @property
    def only_scales(self) -> bool:
        """Whether the kernel can train the vectors as they are."""
        return self.mean is None

    def forward(self, rows: np.ndarray, rarity: np.ndarray) -> np.ndarray:
        """Map rows X to vectors. `rarity` is from 0 for the commonest word to 1 for the rarest."""
        size = rows.shape[1] if self.mean is None else len(self.mean)
        centred = rows if self.mean is None else rows[:, :size] - self.mean
        lengths = self._forward_lengths(row_lengths(centred))
        result = np.zeros_like(rows)
        result[:, :size] = with_lengths(
            centred if self.whitening is None else centred @ self.whitening, lengths
        )
        if size < rows.shape[1]:
            # A short vector gets less, so that rarity never chooses its neighbours.
            result[:, -1] = hp.RARITY_LENGTH * rarity * np.minimum(lengths, self.median_length)
        return result

    def inverse(self, vectors: np.ndarray) -> np.ndarray:
        size = vectors.shape[1] if self.mean is None else len(self.mean)
        trained, result = np.asarray(vectors[:, :size], np.float32), np.zeros(vectors.shape, np.float32)
        relative = row_lengths(trained) * np.float32(self.scale / self.usual_length)
        lengths = relative ** np.float32(1 / self.power) * np.float32(self.usual_length)
        result[:, :size] = with_lengths(
            trained if self.whitening is None else trained @ self._colouring, lengths
        )
        if self.mean is not None:
            result[:, :size] += self.mean
        return result

    def products(self, vectors: np.ndarray, queries: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """queries @ X^T, and the lengths of the rows X, at the cost of two passes over `vectors`.

        The factors that this needs are kept for as long as a random projection of the vectors stays the same.
        """
        size = vectors.shape[1] if self.mean is None else len(self.mean)
        probe = vectors @ np.random.default_rng(0).random(vectors.shape[1], np.float32)
        kept = self.__dict__.get("_factors")
        if kept is None or not np.array_equal(kept[0], probe):
            blocks = np.array_split(vectors, vectors.size // NUMBERS_AT_A_TIME + 1)
            kept = self.__dict__["_factors"] = (
                probe,
                *np.hstack([self._factors_of(block, size) for block in blocks]),
            )
        projected = np.zeros_like(queries)
        projected[:, :size] = (
            queries[:, :size] if self.whitening is None else queries[:, :size] @ self._colouring.T
        )
        shifts = 0 if self.mean is None else (queries[:, :size] @ self.mean)[:, None]
        return projected @ vectors.T * kept[1] + shifts, kept[2]

    def _factors_of(self, vectors: np.ndarray, size: int) -> np.ndarray:
        """For each vector, what scales it to X - mean once it is unwhitened, and |X|."""
        rows, trained = self.inverse(vectors)[:, :size], vectors[:, :size]
        centred = rows if self.mean is None else rows - self.mean
        unwhitened = trained if self.whitening is None else trained @ self._colouring
        return np.array(
            [row_lengths(centred) / row_lengths(unwhitened).clip(1e-20), row_lengths(rows)], np.float32
        )

    def _forward_lengths(self, lengths: np.ndarray) -> np.ndarray:
        relative = lengths / np.float32(self.usual_length)
        return relative ** np.float32(self.power) * np.float32(self.usual_length / self.scale)

    @cached_property
    def _colouring(self) -> np.ndarray:
        assert self.whitening is not None
        return np.linalg.inv(self.whitening.astype(np.float64)).astype(np.float32)


def rarity_of(counts: np.ndarray) -> np.ndarray:
    logs = np.log(counts.max() / counts)
    return (logs / max(logs.max(), 1)).astype(np.float32)


def fit_transform(
    mean: np.ndarray, commonest: np.ndarray, shares: np.ndarray, typical: np.ndarray, median_length: float
) -> Transform:
    """Fit to the rows of the commonest words, with their shares of the text, and to an even sample."""
    shares = (shares / shares.sum()).astype(np.float32)
    centred = commonest - mean
    usual_length = float(np.exp(shares @ np.log(row_lengths(centred).clip(1e-6))))
    unscaled = Transform(1, hp.LENGTH_POWER, usual_length, mean, _whitening(unit(centred), shares))
    scale = max(float(np.median(row_lengths(unscaled.forward(typical, shares[:0])))), 1e-6) / median_length
    return replace(unscaled, scale=scale, median_length=median_length)


def _whitening(directions: np.ndarray, shares: np.ndarray) -> np.ndarray | None:
    if len(directions) <= 2 * directions.shape[1]:  # so few words say little of a covariance
        return None

    def deviations(variances: np.ndarray) -> np.ndarray:
        # In few dimensions even weak axes have large shares, so they count as if there were 100.
        share = variances / max(variances.sum(), 1e-20) * min(len(variances) / 100, 1)
        share = share.clip(hp.LEAST_AXIS_SHARE, hp.MOST_AXIS_SHARE)
        return (share + hp.NOISE_SHARE) / share * np.sqrt(1 + share / hp.STRONG_SHARE)

    return whitening_matrix((directions * shares[:, None]).T @ directions, deviations)
