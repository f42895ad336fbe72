"""Uses of word vectors beyond English text. A task trains with the function it is given, and scores."""

from collections.abc import Callable, Iterator
from functools import cache, partial
from pathlib import Path
from random import Random
from statistics import fmean
from sys import intern
from typing import NamedTuple

import numpy as np
import smart_open
from gensim.models import KeyedVectors, Word2Vec

from gensim_pmivec import RandomWalks
from gensim_pmivec.evaluation import analogy_accuracy, node_classification, read_analogies

Rows = list[list[str]]
Scores = dict[str, float]
Train = Callable[..., Word2Vec]


class Task(NamedTuple):
    name: str
    run: Callable[[Train, int], Scores]  # takes a trainer and a seed


def read_rows(path: Path) -> Rows:
    with smart_open.open(path, encoding="utf-8") as lines:
        # Interned, a corpus costs one pointer a token.
        return [row for line in lines if (row := list(map(intern, line.split())))]


def nearest(vectors: KeyedVectors, token: str, count: int = 10) -> list[str]:
    return [other for other, _ in vectors.most_similar(token, topn=count)]


def graph(edges: Path, labels: Path) -> Task:
    walks = list(RandomWalks(edges))

    def run(train: Train, seed: int) -> Scores:
        model = train(walks, seed=seed, vector_size=128, window=10, epochs=1, min_count=0)
        report = node_classification(model.wv, labels)
        return {name: report[name].value for name in ("Micro-F1", "Macro-F1")}

    return Task(edges.name, run)


def sessions(path: Path) -> Task:
    rows = [row for row in read_rows(path) if len(row) > 1]
    if not rows:
        raise ValueError(f"{path} has no session of two items or more")

    def recall(model: Word2Vec, suggest: Callable[[str], list[str]]) -> float:
        """An item without a vector counts as a miss."""
        suggest = cache(suggest)
        return fmean(before in model.wv and last in suggest(before) for *_, before, last in rows)

    def predicted(model: Word2Vec, item: str) -> list[str]:
        # most_similar never offers the item itself, so neither does this.
        return [other for other, _ in model.predict_output_word([item], topn=11) if other != item][:10]

    def run(train: Train, seed: int) -> Scores:
        model = train([row[:-1] for row in rows], seed=seed)
        return {
            "Recall at 10, `most_similar`": recall(model, partial(nearest, model.wv)),
            "Recall at 10, `predict_output_word`": recall(model, partial(predicted, model)),
        }

    return Task(path.name, run)


def stability(one: KeyedVectors, other: KeyedVectors) -> float:
    """The share of its 10 nearest that a word of rank 1,000 to 10,000 keeps. NaN if there is none."""
    words = one.index_to_key[999:10_000]
    kept = [len(set(nearest(one, word)).intersection(nearest(other, word))) for word in words]
    return fmean(kept) / 10 if kept else np.nan


def text(corpus: Path, analogies: Path) -> Task:
    questions, rows = read_analogies(analogies), read_rows(corpus)

    def run(train: Train, seed: int) -> Scores:
        vectors, again = train(rows, seed=seed).wv, train(rows, seed=seed + 1000).wv
        return {
            "Analogy accuracy": analogy_accuracy(vectors, questions).value,
            "Neighbours kept": stability(vectors, again),
        }

    return Task(corpus.name, run)


def purity(vectors: KeyedVectors) -> float:
    """The share of each token's five nearest that are of its group. A token is "group:number"."""
    return fmean(
        other.partition(":")[0] == token.partition(":")[0]
        for token in vectors.index_to_key
        for other in nearest(vectors, token, 5)
    )


def planted(name: str, *, rows: int, width: int, groups: int, members: int, strays: float) -> Task:
    """Each row is of one group, but for a share of strays from any. Members follow Zipf's law."""
    random, weights = Random(0), [1 / rank for rank in range(1, members + 1)]

    def row(own: int) -> list[str]:
        return [
            f"{random.randrange(groups) if random.random() < strays else own}:{member}"
            for member in random.choices(range(members), weights, k=width)
        ]

    data = [row(random.randrange(groups)) for _ in range(rows)]
    return Task(name, lambda train, seed: {"Purity": purity(train(data, seed=seed).wv)})


def planted_tasks() -> Iterator[Task]:
    yield planted("Rows of two tokens", rows=45_000, width=2, groups=20, members=25, strays=0.6)
    yield planted("Rows of three tokens", rows=30_000, width=3, groups=20, members=25, strays=0.65)
    yield planted("50 symbols", rows=10_000, width=20, groups=5, members=10, strays=0.88)
