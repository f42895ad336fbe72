from typing import Any

from numpy import ndarray

MAX_VECTOR_SIZE: int
MAX_WINDOW: int
MAX_NEGATIVE: int
MAX_SHARED_NEGATIVES: int
MAX_BATCH_WORDS: int
PAIR_NEGATIVE: int

def runnable_builds() -> tuple[str, ...]: ...
def alias_table(probabilities: ndarray) -> ndarray: ...

class Kernel:
    def __init__(
        self,
        *,
        context: ndarray,
        word: ndarray,
        normalisers: ndarray,
        terms: ndarray,
        noise: ndarray,
        keep: ndarray,
        window: int,
        shrink_windows: bool,
        negative: int,
        shared_negatives: int,
        pair_weight: float,
        pair_energy: float,
        build: str,
        learn: bool,
    ) -> None: ...
    def stop(self) -> None: ...

class Worker:
    def __init__(self, kernel: Kernel, seed: int) -> None: ...
    def train(
        self, ids: ndarray, ends: ndarray, start_alpha: float, end_alpha: float, measure_every: int
    ) -> tuple[int, float, float]: ...
    def draws(
        self, ids: ndarray, ends: ndarray, start_alpha: float, end_alpha: float
    ) -> list[dict[str, Any]]: ...
