"""Time PMIVec and other trainers at equal settings, score their vectors, and save them."""

import argparse
import json
from collections.abc import Iterator
from importlib.util import find_spec
from itertools import product
from pathlib import Path
from typing import Any

from gensim.models import KeyedVectors
from gensim.models.word2vec import LineSentence
from gensim.test.utils import datapath

from gensim_pmivec import available_instruction_sets, get_instruction_set
from gensim_pmivec.evaluation import analogy_accuracy, average, read_word_pairs, word_similarity

from ..measure import in_new_process, machine, print_header, print_row
from .trainers import MODELS, run_program, train_model

SETTINGS = {"vector_size": 100, "window": 5, "negative": 5, "min_count": 5, "sample": 1e-4, "seed": 1}


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser("python -m benchmarks.speed", description=__doc__)
    add = parser.add_argument
    add("corpus", type=Path, help="text with a sentence a line, and white space between words")
    add("--out", type=Path, default=Path("benchmark-results"), help="the folder for vectors and the plot")
    add("--trainers", nargs="+", choices=MODELS, default=["pmivec", "skip-gram"])
    add(
        "--outside", nargs=2, action="append", default=[], metavar=("NAME", "COMMAND"),
        help="a program that reads {corpus} and writes binary word2vec vectors to {output}; "
        f"the command may also hold {{epochs}}, {{workers}}, {{{'}, {'.join(SETTINGS)}}}",
    )  # fmt: skip
    add("--epochs", type=int, nargs="+", default=[5])
    add("--workers", type=int, nargs="+", default=[1])
    add("--feed", choices=["lines", "file", "iterable"], default="lines",
        help="LineSentence (the default), corpus_file, or sentences from Python code")  # fmt: skip
    add(
        "--instruction-sets", nargs="+", choices=available_instruction_sets(), default=[get_instruction_set()]
    )
    add("--word-sets", type=Path, nargs="+", default=[datapath("wordsim353.tsv"), datapath("simlex999.txt")])
    for name, value in SETTINGS.items():
        add(f"--{name.replace('_', '-')}", type=type(value), default=value)
    arguments = parser.parse_args()
    if not arguments.corpus.is_file():
        parser.error(f"{arguments.corpus} is not a file")
    return arguments


def runs(arguments: argparse.Namespace) -> Iterator[dict[str, Any]]:
    word_sets = [read_word_pairs(path) for path in arguments.word_sets]
    outside, fastest = dict(arguments.outside), arguments.instruction_sets[0]
    for epochs, workers, name in product(
        arguments.epochs, arguments.workers, [*arguments.trainers, *outside]
    ):
        settings = {name: getattr(arguments, name) for name in SETTINGS} | {
            "epochs": epochs,
            "workers": workers,
        }
        for build in arguments.instruction_sets if name == "pmivec" else [fastest]:
            label = (
                name
                + (f"-{build}" if build != fastest else "")
                + (f"-{workers}-workers" if workers > 1 else "")
            )
            output = arguments.out / f"{label}-{epochs}-epochs.kv"
            if name in outside:
                cost = in_new_process(run_program, outside[name], arguments.corpus, settings, output)
            else:
                cost = in_new_process(
                    train_model, name, arguments.corpus, arguments.feed, settings, build, output
                )
            vectors = KeyedVectors.load(str(output))
            yield settings | cost._asdict() | {
                "label": label,
                "similarity": average(word_similarity(vectors, pairs) for pairs in word_sets).value,
                "analogy": analogy_accuracy(vectors, datapath("questions-words.txt")).value,
            }  # fmt: skip


def main() -> None:
    arguments = parse_arguments()
    arguments.out.mkdir(parents=True, exist_ok=True)
    words = sum(map(len, LineSentence(str(arguments.corpus))))
    print(f"{machine()}; {words:,} words. Ratios are to the first row with as many epochs.\n")
    times = {"Training": "training_seconds", "File to vectors": "whole_seconds", "CPU time": "cpu_seconds"}
    print_header("Trainer", "Epochs", *times, "Words/s", "Peak MB", "Similarity", "Analogy")
    done: list[dict[str, Any]] = []
    for run in runs(arguments):
        done.append(run)
        first = next(other for other in done if other["epochs"] == run["epochs"])
        seconds = (
            f"{run[key]:.1f} s ({run[key] / first[key]:.2f}x)" if run[key] else "" for key in times.values()
        )
        speed = words * run["epochs"] / (run["training_seconds"] or run["whole_seconds"])
        scores = (f"{run[key]:.3f}" for key in ("similarity", "analogy"))
        print_row(run["label"], run["epochs"], *seconds, f"{speed:,.0f}", round(run["megabytes"]), *scores)
        (arguments.out / "runs.json").write_text(json.dumps(done, indent=1))
    if find_spec("matplotlib"):
        from .plot import draw

        draw(done, arguments.out / "quality-against-time.png")
    print(f"\nThe vectors are in {arguments.out}")


if __name__ == "__main__":
    main()
