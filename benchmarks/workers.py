"""Time whole calls of PMIVec by feed, by number of workers and in lockstep, in interleaved rounds."""

import argparse
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
from gensim.models import Phrases
from gensim.utils import simple_preprocess

from gensim_pmivec import PMIVec

from .measure import machine, print_header, print_row, timed


class Tokenised:
    """A corpus as users commonly write one."""

    def __init__(self, path: Path) -> None:
        self.path = path

    def __iter__(self) -> Iterator[list[str]]:
        with self.path.open(encoding="utf-8") as lines:
            yield from map(simple_preprocess, lines)


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.workers", description=__doc__)
    parser.add_argument("corpus", type=Path, help="text that fits in memory, a sentence a line")
    parser.add_argument("--workers", type=int, default=2)
    parser.add_argument("--rounds", type=int, default=5)
    arguments = parser.parse_args()
    path, many = arguments.corpus, arguments.workers
    lists = [line.split() for line in path.read_text(encoding="utf-8").splitlines()]
    slow = {"simple_preprocess": Tokenised(path), "Phrases": Phrases(lists).freeze()[Tokenised(path)]}
    calls = {}
    for workers in 1, many:
        calls["file", workers] = partial(PMIVec, corpus_file=path, workers=workers)
        calls["list", workers] = partial(PMIVec, lists, workers=workers)
        calls["lockstep", workers] = partial(PMIVec, corpus_file=path, workers=workers, deterministic=True)
    for name, corpus in slow.items():
        calls[name, 0] = partial(lambda corpus: sum(map(len, corpus)), corpus)
        calls[name, many] = partial(PMIVec, corpus, workers=many)
    rounds = np.array([[timed(call)[0] for call in calls.values()] for _ in range(arguments.rounds)])
    seconds = dict(zip(calls, rounds.T, strict=True))

    def report(title: str, first: np.ndarray, second: np.ndarray) -> None:
        ratios = first / second
        spread = f"{ratios.min():.2f} to {ratios.max():.2f}"
        print_row(
            title, f"{np.median(first):.1f}", f"{np.median(second):.1f}", f"{np.median(ratios):.2f}", spread
        )

    print(machine())
    print_header("First against second", "First, s", "Second, s", "Median ratio", "Range")
    for feed in "file", "list", "lockstep":
        report(f"One worker against {many}, {feed}", seconds[feed, 1], seconds[feed, many])
    for workers in 1, many:
        report(
            f"Lockstep against the default, {workers}", seconds["lockstep", workers], seconds["file", workers]
        )
    for name in slow:
        report(
            f"{name} against one reading and a file",
            seconds[name, many],
            seconds[name, 0] + seconds["file", many],
        )


if __name__ == "__main__":
    main()
