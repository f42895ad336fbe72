from numpy import ndarray

class Walker:
    def __init__(
        self, offsets: ndarray, targets: ndarray, weights: ndarray | None, p: float, q: float
    ) -> None: ...
    def walk(self, starts: ndarray, length: int, first_number: int) -> tuple[ndarray, ndarray]: ...
