"""What every benchmark needs: the machine's name, and runs in a process of their own."""

import platform
import resource
import sys
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from time import perf_counter
from typing import Any, TypeVar

from gensim_pmivec import get_instruction_set

Result = TypeVar("Result")


def machine() -> str:
    details = Path("/proc/cpuinfo")
    lines = details.read_text().splitlines() if details.exists() else []
    names = (line.partition(":")[2].strip() for line in lines if line.startswith("model name"))
    return f"Processor: {next(names, platform.processor())}; instruction set: {get_instruction_set()}"


def peak_megabytes(who: int = resource.RUSAGE_SELF) -> float:
    return resource.getrusage(who).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e6 / 1024)


def timed(function: Callable[..., Result], *arguments: Any, **options: Any) -> tuple[float, Result]:
    started = perf_counter()
    result = function(*arguments, **options)
    return perf_counter() - started, result


def in_new_process(function: Callable[..., Result], *arguments: Any) -> Result:
    """So that one run's memory does not count towards another's peak."""
    with ProcessPoolExecutor(1, get_context("forkserver")) as pool:
        return pool.submit(function, *arguments).result()


def print_row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def print_header(*names: str) -> None:
    print_row(*names)
    print("|---" * len(names) + "|")
