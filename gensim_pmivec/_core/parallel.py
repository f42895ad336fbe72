"""Work on the rows of large arrays, shared among threads. NumPy releases the GIL for it."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

NUMBERS_AT_A_TIME = 1 << 17


def for_row_blocks(work: Callable[[slice], object], rows: int, columns: int, workers: int) -> None:
    """The blocks do not depend on `workers`, so neither does the result."""
    step = max(NUMBERS_AT_A_TIME // columns, 1)
    blocks = [slice(start, start + step) for start in range(0, rows, step)]
    if len(blocks) < 2:
        list(map(work, blocks))
        return
    with ThreadPoolExecutor(workers) as pool:
        list(pool.map(work, blocks))
