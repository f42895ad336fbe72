"""Time PMIVec by feed, by number of workers and in synchronous steps, in interleaved rounds."""

import argparse
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from copy import deepcopy
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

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


def compare(calls: dict[Any, Callable[[], object]], rounds: int) -> dict[Any, np.ndarray]:
    seconds = np.array([[timed(call)[0] for call in calls.values()] for _ in range(rounds)])
    return dict(zip(calls, seconds.T, strict=True))


def report(title: str, first: np.ndarray, second: np.ndarray) -> None:
    ratios = first / second
    spread = f"{ratios.min():.2f} to {ratios.max():.2f}"
    print_row(
        title, f"{np.median(first):.1f}", f"{np.median(second):.1f}", f"{np.median(ratios):.2f}", spread
    )


def time_training(path: Path, lists: list[list[str]], many: int, rounds: int) -> None:
    """Two epochs of `train`. Building the vocabulary is left out."""
    model = PMIVec(workers=1)
    model.build_vocab(lists)
    words, separate = model.corpus_total_words, [deepcopy(model) for _ in range(many)]

    def train(feed: str, workers: int) -> None:
        model.workers, model.deterministic = workers, feed == "sync"
        corpus = (lists, None) if feed == "list" else (None, path)
        model.train(*corpus, total_words=words, epochs=2)

    def train_apart() -> None:
        """Models that share nothing show how much the machine itself gains from more cores."""
        with ThreadPoolExecutor(many) as pool:
            list(pool.map(lambda own: own.train(None, path, total_words=words, epochs=2), separate))

    feeds = "file", "list", "sync"
    calls = {key: partial(train, *key) for key in product(feeds, (1, many))}
    seconds = compare(calls | {"apart": train_apart}, rounds)
    report(f"{many} models in turn against all at once", many * seconds["file", 1], seconds["apart"])
    for feed in feeds:
        report(f"One worker against {many}, {feed}", seconds[feed, 1], seconds[feed, many])
    for workers in 1, many:
        report(
            f"Deterministic against the default, {workers}",
            seconds["sync", workers],
            seconds["file", workers],
        )


def time_reading(path: Path, lists: list[list[str]], many: int, rounds: int) -> None:
    """Whole calls of the constructor, on `iter` of corpora that are slow to read."""
    slow = {"simple_preprocess": Tokenised(path), "Phrases": Phrases(lists).freeze()[Tokenised(path)]}
    calls: dict[Any, Callable[[], object]] = {"file": partial(PMIVec, corpus_file=path, workers=many)}
    for name, corpus in slow.items():
        calls[name, "read"] = partial(lambda corpus: sum(map(len, corpus)), corpus)
        calls[name] = partial(lambda corpus: PMIVec(iter(corpus), workers=many), corpus)
    seconds = compare(calls, rounds)
    for name in slow:
        report(
            f"{name} against one reading and a file", seconds[name], seconds[name, "read"] + seconds["file"]
        )


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.workers", description=__doc__)
    parser.add_argument("what", choices=["training", "reading"])
    parser.add_argument("corpus", type=Path, help="text that fits in memory, a sentence a line")
    parser.add_argument("--workers", type=int, default=2)
    parser.add_argument("--rounds", type=int, default=7)
    arguments = parser.parse_args()
    lists = [line.split() for line in arguments.corpus.read_text(encoding="utf-8").splitlines()]
    print(machine())
    print_header("First against second", "First, s", "Second, s", "Median ratio", "Range")
    measure = time_training if arguments.what == "training" else time_reading
    measure(arguments.corpus, lists, arguments.workers, arguments.rounds)


if __name__ == "__main__":
    main()
