"""Compare PMIVec with gensim's skip-gram, each at its defaults, on graphs, sessions and any language.

Fields are separated by white space. Files may be compressed, and options that name files may be repeated.
Seconds are the CPU time of one training, with one worker.
"""

import argparse
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean
from time import process_time
from typing import Any, NamedTuple

from gensim.models import Word2Vec

from benchmarks.measure import machine, print_header, print_row
from benchmarks.other_tasks import Rows, Scores, Task, graph, planted_tasks, sessions, text
from gensim_pmivec import PMIVec

TRAINERS: dict[str, tuple[str, type[Word2Vec]]] = {
    "pmivec": ("PMIVec", PMIVec),
    "skip-gram": ("Skip-gram", Word2Vec),
}


class Result(NamedTuple):
    scores: Scores
    seconds: float


def measure(task: Task, trainer: type[Word2Vec], seeds: list[int]) -> Result:
    seconds = []

    def train(rows: Rows, **settings: Any) -> Word2Vec:
        started = process_time()
        model = trainer(rows, sg=1, workers=1, **settings)
        seconds.append(process_time() - started)
        return model

    runs = [task.run(train, seed) for seed in seeds]
    return Result({name: fmean(run[name] for run in runs) for name in runs[0]}, fmean(seconds))


def print_results(name: str, results: list[Result]) -> None:
    costs = [f"{result.seconds:.2f}" for result in results]
    if len(results) == 2:
        costs.append(f"{results[1].seconds / results[0].seconds:.1f}x")
    for score in results[0].scores:
        print_row(name, score, *(f"{result.scores[score]:.3f}" for result in results), *costs)
        name, costs = "", [""] * len(costs)  # a task's other scores come from the same training


def tasks(options: argparse.Namespace) -> Iterator[Task]:
    """Made as they are needed, so that the data of all is never in memory at once."""
    for make, uses in (graph, options.graph), (sessions, options.sessions), (text, options.text):
        yield from (make(*paths) for paths in uses)
    if options.planted:
        yield from planted_tasks()


def existing_file(name: str) -> Path:
    """So that a mistyped name fails now, and not after the tasks before it."""
    if not Path(name).is_file():
        raise argparse.ArgumentTypeError(f"no such file: {name}")
    return Path(name)


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser("python -m benchmarks.other_data", description=__doc__)
    for flag, files, about in (
        ("--graph", ("EDGES", "LABELS"), "DeepWalk; lines of 'node node', and lines of 'node label'"),
        ("--sessions", ("FILE",), "find a session's last item from the one before; a session a line"),
        ("--text", ("CORPUS", "ANALOGIES"), "a sentence a line, and four words a line"),
    ):
        parser.add_argument(
            flag, nargs=len(files), metavar=files, type=existing_file, action="append", default=[], help=about
        )
    parser.add_argument("--planted", action="store_true", help="generated short rows, and a small alphabet")
    parser.add_argument("--seeds", nargs="+", type=int, default=[1], help="average over these (default: 1)")
    parser.add_argument("--trainers", nargs="+", choices=TRAINERS, default=[*TRAINERS], help="default: both")
    options = parser.parse_args()
    if not (options.graph or options.sessions or options.text or options.planted):
        parser.error("give at least one of --graph, --sessions, --text and --planted")
    return options


def main() -> None:
    options = parse_options()
    chosen = dict(trainer for key, trainer in TRAINERS.items() if key in options.trainers)
    print(f"{machine()}; seeds: {', '.join(map(str, options.seeds))}\n")
    speed = ["Speed"] if len(chosen) == 2 else []
    print_header("Data", "Measure", *chosen, *(f"{name}, CPU s" for name in chosen), *speed)
    for task in tasks(options):
        print_results(task.name, [measure(task, trainer, options.seeds) for trainer in chosen.values()])


if __name__ == "__main__":
    main()
