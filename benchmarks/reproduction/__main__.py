"""Reproduce the PMIVec paper's Figure 1 and Tables 1 to 3. Run it again to resume."""

import argparse
import logging
from pathlib import Path

from .experiment import Experiment
from .figure import draw_figure
from .models import IMPORTED, MODELS
from .results import Results
from .suite import TESTS
from .tables import write_up


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser("python -m benchmarks.reproduction", description=__doc__)
    parser.add_argument("corpus", type=Path, help="lower-case text, a sentence or paragraph a line")
    parser.add_argument("test_sets", type=Path, help="the folder with wordsim/, sts/ and classification/")
    parser.add_argument("--out", type=Path, required=True, help="the folder for results and finished steps")
    parser.add_argument("--min-count", type=int, default=5)
    parser.add_argument("--workers", type=int, default=1, help="threads for each model (default: 1)")
    for option, names in ("--models", MODELS), ("--tests", TESTS):
        text = f"run only these, of: {', '.join(names)}"
        parser.add_argument(option, nargs="*", choices=names, default=list(names), metavar="NAME", help=text)
    for name in IMPORTED:
        parser.add_argument(f"--{name}", type=Path, metavar="FILE", help="its vectors, as word2vec text")
    return parser.parse_args()


def main() -> None:
    arguments = parse_arguments()
    logging.basicConfig(format="%(asctime)s %(message)s")
    logging.getLogger(__package__).setLevel(logging.INFO)
    imported = {name: file for name in IMPORTED if (file := getattr(arguments, name))}
    try:
        for file in arguments.corpus, *imported.values():
            if not file.is_file():
                raise ValueError(f"{file} is not a file")
        experiment = Experiment(
            arguments.corpus,
            arguments.test_sets,
            arguments.out,
            arguments.min_count,
            arguments.workers,
            imported,
        )
        results = Results(experiment)
        experiment.claim_folder()
        for name in dict.fromkeys([*imported, *arguments.models]):  # a bad file shows before any training
            results.run(name, arguments.tests)
    except (ValueError, ImportError, OSError) as error:
        raise SystemExit(f"error: {error}") from error
    (arguments.out / "results.md").write_text(write_up(results), encoding="utf-8")
    draw_figure(results, arguments.out / "figure1.png")
    print(f"Wrote {arguments.out / 'results.md'}")


if __name__ == "__main__":
    main()
