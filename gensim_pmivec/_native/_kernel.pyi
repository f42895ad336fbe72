from typing import Any

from numpy import ndarray

MAX_VECTOR_SIZE: int
MAX_WINDOW: int
MAX_BATCH_WORDS: int
MAX_SHARED_NEGATIVES: int
MAX_ROUND_TILES: int
TILE_TOKENS: int
PAIR_NEGATIVE: int

def runnable_builds() -> tuple[str, ...]: ...
def alias_table(probabilities: ndarray) -> ndarray: ...

class Kernel:
    def __init__(
        self,
        *,
        context: ndarray,
        word: ndarray | None,
        scalars: ndarray,
        constants: ndarray,
        noise: ndarray,
        keep: ndarray,
        means: ndarray,
        reflected: int,
        scale: float,
        window: int,
        shrink_windows: bool,
        shared_negatives: int,
        adjacent_weight: float,
        pair_weight: float,
        pair_energy: float,
        pair_share: float,
        negative: float,
        mean_rate: float,
        rule: dict[str, float],
        build: str,
        learn: bool,
    ) -> None: ...
    def stop(self) -> None: ...

class Stream:
    def __init__(self, kernel: Kernel, round_tiles: int = 1) -> None: ...

class Job:
    def __init__(
        self,
        kernel: Kernel,
        ids: ndarray,
        ends: ndarray,
        seed: int,
        start_alpha: float,
        end_alpha: float,
        measure_every: int = 1,
        round_tiles: int = 1,
        parts: int = 1,
    ) -> None: ...
    def outcome(self) -> dict[str, Any]: ...
    def draws(self) -> tuple[ndarray, ndarray, ndarray, list[dict[str, Any]]]: ...

class Worker:
    def __init__(self, kernel: Kernel) -> None: ...
    def train(self, job: Job, stream: Stream) -> None: ...
