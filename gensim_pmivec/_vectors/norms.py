"""The lengths of the vectors, which `wv` keeps between queries."""

import threading
from typing import Any

import numpy as np
from gensim.models import KeyedVectors
from numpy.lib.mixins import NDArrayOperatorsMixin


def outdate_norms(wv: KeyedVectors) -> None:
    """The next query measures the vectors again.

    gensim's sign for that is None, but a query on another thread may be past the point where it looks.
    Measuring them now would miss what is done to `wv` before the next query, such as `add_vectors`.
    """
    if wv.norms is not None:
        wv.norms = _NormsOnDemand(wv) if threading.active_count() > 1 else None


class _NormsOnDemand(NDArrayOperatorsMixin):
    """Acts as the array of norms, and is replaced by it when it is first used."""

    def __init__(self, wv: KeyedVectors) -> None:
        self._wv = wv

    def _measured(self) -> np.ndarray:
        norms = np.linalg.norm(self._wv.vectors, axis=1)
        if self._wv.norms is self:  # or else they were outdated again meanwhile
            self._wv.norms = norms
        return norms

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray:
        return np.asarray(self._measured(), dtype)

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, /, *inputs: Any, **options: Any) -> Any:
        return getattr(ufunc, method)(*map(np.asarray, inputs), **options)

    def __getitem__(self, rows: Any) -> Any:
        return self._measured()[rows]

    def __len__(self) -> int:
        return len(self._wv.vectors)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return getattr(self._measured(), name)

    def __reduce__(self) -> tuple[Any, ...]:
        """A saved `wv` holds None, so that it opens where this package is absent."""
        return type(None), ()
