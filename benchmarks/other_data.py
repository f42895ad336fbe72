"""Compare PMIVec with skip-gram, each at its defaults, on data that is unlike long English paragraphs."""

import argparse
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from pathlib import Path
from time import perf_counter
from typing import Any, NamedTuple

import numpy as np
from gensim.models import KeyedVectors, Word2Vec
from gensim.models.word2vec import LineSentence
from gensim.test.utils import datapath, lee_corpus_list

from gensim_pmivec import PMIVec
from gensim_pmivec.evaluation import average, word_similarity

Sentences = list[list[str]]


class Task(NamedTuple):
    name: str
    make: Callable[[], Sentences]
    score: Callable[[KeyedVectors], float]
    settings: dict[str, Any]


def similarity(vectors: KeyedVectors) -> float:
    """The mean Spearman correlation on WordSim-353 and SimLex-999."""
    files = "wordsim353.tsv", "simlex999.txt"
    return average(word_similarity(vectors, datapath(file)) for file in files).value


def purity(vectors: KeyedVectors) -> float:
    """The share of each token's four nearest that are of its group. A token is "group:number"."""
    groups = np.array([token.split(":")[0] for token in vectors.index_to_key])
    cosines = vectors.get_normed_vectors() @ vectors.get_normed_vectors().T
    np.fill_diagonal(cosines, -1)
    return float(np.mean(groups[np.argpartition(-cosines, 4)[:, :4]] == groups[:, None]))


def walks(nodes: int, groups: int, links_out: int) -> Sentences:
    """Ten walks of 40 steps from each node. A node makes 3 links in its group, and others anywhere."""
    random, neighbours = np.random.default_rng(0), [list[int]() for _ in range(nodes)]
    for node in range(nodes):
        inside = random.integers(nodes // groups, size=3) * groups + node % groups
        for other in [*inside, *random.integers(nodes, size=links_out)]:
            neighbours[node].append(other)
            neighbours[other].append(node)
    paths = [[node] for node in random.permutation(10 * nodes) % nodes]
    for path in paths:
        for draw in random.random(39):
            path.append(neighbours[path[-1]][int(draw * len(neighbours[path[-1]]))])
    return [[f"{node % groups}:{node}" for node in path] for path in paths]


def symbols(lines: int) -> Sentences:
    """A Markov chain over ten groups of five symbols, which are of unequal frequency."""
    random = np.random.default_rng(0)
    onward = random.dirichlet(np.ones(10), size=10).cumsum(axis=1)
    states = [random.integers(10, size=lines)]
    for _ in range(49):
        states.append((random.random((lines, 1)) > onward[states[-1], :-1]).sum(axis=1))
    members = iter(random.choice(5, size=50 * lines, p=[0.44, 0.22, 0.14, 0.11, 0.09]))
    return [[f"{state}:{next(members)}" for state in line] for line in np.transpose(states)]


def baskets() -> Sentences:
    """Baskets of 2 to 20 of 2,000 items, in no order. A third are from the basket's own group."""
    random = np.random.default_rng(0)

    def basket(own: int) -> list[str]:
        size = random.integers(2, 21)
        groups = np.where(random.random(size) < 1 / 3, own, random.integers(40, size=size))
        return [f"{group}:{int(50 ** random.random())}" for group in groups]

    return [basket(own) for own in random.integers(40, size=20_000)]


def tasks(corpus: Path) -> Iterator[Task]:
    def text() -> Sentences:
        return list(islice(LineSentence(corpus), 20_000))

    def short() -> Sentences:
        return [words[start : start + 4] for words in text() for start in range(0, len(words), 4)]

    yield Task("Lee news corpus", lambda: lee_corpus_list, similarity, {})
    yield Task("Four-word sentences", short, similarity, {})
    yield Task("50 dimensions", text, similarity, {"vector_size": 50})
    yield Task("300 dimensions", text, similarity, {"vector_size": 300})
    yield Task("Walks, 100 nodes", partial(walks, 100, 5, 2), purity, {})
    yield Task("Walks, 2,000 nodes", partial(walks, 2000, 20, 4), purity, {})
    yield Task("50 symbols, 10,000 tokens", partial(symbols, 200), purity, {})
    yield Task("50 symbols, 500,000 tokens", partial(symbols, 10_000), purity, {})
    yield Task("Baskets, window=10000", baskets, purity, {"window": 10_000})


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.other_data", description=__doc__)
    parser.add_argument("corpus", type=Path, help="English text; its first 20,000 lines are used")
    print("| Data | Measure | PMIVec | Skip-gram | Speed |\n|---|---|---|---|---|")
    for task in tasks(parser.parse_args().corpus):
        sentences, scores, seconds = task.make(), [], []
        for kind in PMIVec, Word2Vec:
            started = perf_counter()
            model = kind(sentences, sg=1, workers=1, **task.settings)
            seconds.append(perf_counter() - started)
            scores.append(f"{task.score(model.wv):.3f}")
        cells = task.name, task.score.__name__, *scores, f"{seconds[1] / seconds[0]:.1f}x"
        print("|", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
