"""Score PMIVec beside gensim's skip-gram on text, graphs and sessions.

A corpus has a sentence or a session a line, with white space between its words. It may be compressed.
"""

import argparse
from ast import literal_eval
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from statistics import fmean
from typing import Any

from gensim.models import KeyedVectors, Word2Vec
from gensim.models.word2vec import LineSentence
from gensim.test.utils import datapath

from gensim_pmivec import PMIVec, RandomWalks, evaluation

from .measure import print_header, print_row
from .reproduction.suite import SENTENCE_SETS, SPEARMAN_SETS

Scores = dict[str, float]
Train = Callable[..., Word2Vec]

TRAINERS = {"pmivec": PMIVec, "skip-gram": Word2Vec}


def similarity_score(vectors: KeyedVectors, test_sets: Path) -> float:
    """Return the mean Spearman correlation on five sets of word pairs."""
    files = (test_sets / "wordsim" / f"{name}.txt" for name in SPEARMAN_SETS)
    return evaluation.average(evaluation.word_similarity(vectors, file) for file in files).value


def sentence_score(encoder: Any, test_sets: Path) -> float:
    """Return the mean Pearson correlation on STS 2014 to 2016 and SICK."""
    tasks = (
        evaluation.average(evaluation.sentence_similarity(encoder, file) for file in test_sets.glob(pattern))
        for pattern in SENTENCE_SETS.values()
    )
    return evaluation.average(tasks).value


def english_scores(vectors: KeyedVectors, test_sets: Path) -> Scores:
    return {
        "Similarity": similarity_score(vectors, test_sets),
        "Analogy": evaluation.analogy_accuracy(vectors, datapath("questions-words.txt")).value,
        "Sentences": sentence_score(vectors, test_sets),
    }


def english(train: Train, corpus: Path, test_sets: Path) -> Scores:
    """English text, and a folder with wordsim/ and sts/."""
    return english_scores(train(LineSentence(corpus)).wv, test_sets)


def text(train: Train, corpus: Path, analogies: Path) -> Scores:
    """Text in any language, and analogies of four words a line."""
    questions = evaluation.read_analogies(analogies)
    return {"Analogy": evaluation.analogy_accuracy(train(LineSentence(corpus)).wv, questions).value}


def graph(train: Train, edges: Path, labels: Path) -> Scores:
    """An edge list, and rows of a node and a label. DeepWalk trains on nine tenths of the edges."""
    shown, hidden = evaluation.hide_edges(edges)
    vectors = train(list(RandomWalks(shown)), vector_size=128, window=10, epochs=1, min_count=0).wv
    classes = evaluation.node_classification(vectors, labels)
    links = evaluation.link_prediction(vectors, shown, hidden)
    return {name: score.value for name, score in (classes.scores | links.scores).items()}


def sessions(train: Train, corpus: Path) -> Scores:
    """Sessions. The last item is sought among ten suggestions for the item before it."""
    training, test = evaluation.hold_out_last(LineSentence(corpus))
    model = train(training)

    def hit_rate(suggest: Callable[[list[str]], list[tuple[str, float]]]) -> float:
        @cache
        def ten_others(item: str) -> list[str]:
            return [other for other, _ in suggest([item]) if other != item][:10]

        return fmean(before in model.wv and last in ten_others(before) for *_, before, last in test)

    return {
        "Hit rate, `most_similar`": hit_rate(model.wv.most_similar),
        "Hit rate, `predict_output_word`": hit_rate(partial(model.predict_output_word, topn=11)),
    }


def existing_path(name: str) -> Path:
    if not Path(name).exists():
        raise argparse.ArgumentTypeError(f"{name} does not exist")
    return Path(name)


def setting(assignment: str) -> tuple[str, Any]:
    """Parse NAME=VALUE. A value that is no Python literal is a string."""
    name, value = assignment.split("=")
    try:
        return name, literal_eval(value)
    except (ValueError, SyntaxError):
        return name, value


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser("python -m benchmarks.quality", description=__doc__)
    tasks = parser.add_subparsers(required=True)
    for task, paths in {
        english: ("corpus", "test_sets"),
        text: ("corpus", "analogies"),
        graph: ("edges", "labels"),
        sessions: ("corpus",),
    }.items():
        command = tasks.add_parser(task.__name__, help=task.__doc__, description=task.__doc__)
        command.set_defaults(task=task)
        for path in paths:
            command.add_argument("paths", metavar=path.upper(), type=existing_path, action="append")
        command.add_argument("--trainers", nargs="+", choices=TRAINERS, default=list(TRAINERS))
        command.add_argument(
            "--set", nargs="+", type=setting, default=[], metavar="NAME=VALUE", help="for each trainer"
        )
    return parser.parse_args()


def train_model(trainer: str, chosen: dict[str, Any], corpus: Any, **usual: Any) -> Word2Vec:
    """Train on one worker, so that a seed gives one result. The chosen settings override the task's."""
    return TRAINERS[trainer](corpus, **{"sg": 1, "workers": 1} | usual | chosen)


def main() -> None:
    arguments = parse_arguments()
    for trainer in arguments.trainers:
        scores = arguments.task(partial(train_model, trainer, dict(arguments.set)), *arguments.paths)
        if trainer == arguments.trainers[0]:
            print_header("Trainer", *scores)
        print_row(trainer, *(f"{value:.3f}" for value in scores.values()))


if __name__ == "__main__":
    main()
