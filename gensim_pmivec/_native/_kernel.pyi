from typing import Any

from numpy import ndarray

MAX_VECTOR_SIZE: int
MAX_WINDOW: int
MAX_NEGATIVE: int
MAX_SHARED_NEGATIVES: int
MAX_BATCH_WORDS: int
MOST_STREAMS: int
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
        accumulators: ndarray,
        terms: ndarray,
        noise: ndarray,
        keep: ndarray,
        window: int,
        shrink_windows: bool,
        negative: int,
        shared_negatives: int,
        pair_weight: float,
        pair_energy: float,
        adjacent_weight: float,
        scaled: bool,
        rule: dict[str, float],
        build: str,
        learn: bool,
        hot_words: int = 0,
    ) -> None: ...
    def stop(self) -> None: ...

class Worker:
    def __init__(self, kernel: Kernel, seed: int, measure_every: int = 1) -> None: ...
    def train(self, ids: ndarray, ends: ndarray, start_alpha: float, end_alpha: float) -> dict[str, Any]: ...
    def begin(self, ids: ndarray, ends: ndarray, start_alpha: float, end_alpha: float) -> None: ...
    def take_turn(self, turns: int = 1) -> dict[str, Any] | None: ...
    def join(self, batch: SharedBatch) -> None: ...
    def draws(
        self, ids: ndarray, ends: ndarray, start_alpha: float, end_alpha: float
    ) -> list[dict[str, Any]]: ...

class Dealer:
    def __init__(self, kernel: Kernel, seed: int) -> None: ...

class SharedBatch:
    def __init__(
        self,
        dealer: Dealer,
        ids: ndarray,
        ends: ndarray,
        start_alpha: float,
        end_alpha: float,
        streams: int,
        parts: int,
    ) -> None: ...
    def outcome(self) -> dict[str, Any]: ...
    def draws(self) -> list[list[dict[str, Any]]]: ...
