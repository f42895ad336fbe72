"""Time what it costs PMIVec's workers to share one model, and to be deterministic."""

import argparse
from concurrent.futures import ThreadPoolExecutor
from copy import deepcopy
from pathlib import Path

import numpy as np

from gensim_pmivec import PMIVec

from .measure import machine, print_header, print_row, timed


def print_ratio(title: str, ratios: np.ndarray) -> None:
    print_row(title, f"{np.median(ratios):.2f}", f"{ratios.min():.2f} to {ratios.max():.2f}")


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.workers", description=__doc__)
    parser.add_argument("corpus", type=Path, help="text with a sentence a line")
    parser.add_argument("--workers", type=int, default=2)
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    corpus, workers = arguments.corpus, arguments.workers
    untrained = PMIVec(workers=1)
    untrained.build_vocab(corpus_file=corpus)

    def train(model: PMIVec) -> None:
        model.train(corpus_file=corpus, total_words=model.corpus_total_words, epochs=2)

    def time_shared(deterministic: bool) -> float:
        model = deepcopy(untrained)
        model.workers = workers
        model.deterministic = deterministic
        return timed(train, model)[0]

    def time_separate() -> float:
        """Time models that share nothing, which shows what the machine itself gains from more cores."""
        models = [deepcopy(untrained) for _ in range(workers)]
        with ThreadPoolExecutor(workers) as pool:
            return timed(lambda: list(pool.map(train, models)))[0] / workers

    # The rounds are interleaved, so that a change in the machine's speed affects all three alike.
    rounds = [(time_separate(), time_shared(False), time_shared(True)) for _ in range(arguments.rounds)]
    separate, shared, deterministic = np.transpose(rounds)
    print(machine())
    print_header("Training time", "Median ratio", "Range")
    print_ratio(f"{workers} workers, against the time per model of {workers} at once", shared / separate)
    print_ratio("deterministic=True, against the default", deterministic / shared)


if __name__ == "__main__":
    main()
