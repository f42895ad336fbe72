"""`compare` beside Procrustes on gensim's skip-gram: with no change, with planted changes, and in time.

    python -m benchmarks.comparing FIRST SECOND

Each file has a sentence a line, split into words.
"""

import argparse
import sys
from collections import Counter
from pathlib import Path
from time import perf_counter

import numpy as np
from gensim.models import Word2Vec
from gensim.models.word2vec import LineSentence
from scipy.stats import spearmanr

from benchmarks.measure import machine, print_header, print_row
from benchmarks.planting import LEAST_COUNT, Sentences, planted, random_halves
from gensim_pmivec.comparison import align, compare

PLANTED, TOP = 100, 150
# Each word's score, the share of words that are called significant, and the seconds.
Outcome = tuple[dict[str, float], float, float]


def ours(first: Sentences, second: Sentences, workers: int) -> Outcome:
    started = perf_counter()
    table = compare(first, second, workers=workers).table()
    significant = np.mean([row.q_value <= 0.05 for row in table])
    return {row.word: row.change for row in table}, significant, perf_counter() - started


def procrustes(first: Sentences, second: Sentences, workers: int) -> Outcome:
    """Only its training is timed. It has no test of significance."""
    started = perf_counter()
    before, after = (Word2Vec(corpus, sg=1, workers=workers).wv for corpus in (first, second))
    seconds, after = perf_counter() - started, align(after, before)
    shared = [word for word in before.index_to_key if word in after]
    cosines = (before.get_vector(word, norm=True) @ after.get_vector(word, norm=True) for word in shared)
    return {word: 1 - cosine for word, cosine in zip(shared, cosines, strict=True)}, np.nan, seconds


def found(scores: dict[str, float], truth: dict[str, float], among: set[str]) -> int:
    return len(truth.keys() & sorted(scores.keys() & among, key=scores.__getitem__)[-TOP:])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpora", type=Path, nargs=2)
    parser.add_argument("--workers", type=int, default=2)
    parser.add_argument("--seed", type=int, default=100, help="for the halves and the planted words")
    arguments = parser.parse_args()
    real = [[[*map(sys.intern, words)] for words in LineSentence(path)] for path in arguments.corpora]
    random = np.random.default_rng(arguments.seed)
    first, second = random_halves(real[0] + real[1], random)
    changed, truth = planted(second, [0.5] * PLANTED, random)
    counts = Counter(word for sentence in second for word in sentence)
    common = {word for word, count in counts.items() if count >= LEAST_COUNT}
    print(machine())
    print_header(
        "Method", "Significant, with no change", "Correlation with frequency",
        f"Planted in the top {TOP}", "The same, among common words", "Seconds",
    )  # fmt: skip
    for name, method in ("compare", ours), ("gensim and Procrustes", procrustes):
        null, significant, _ = method(first, second, arguments.workers)
        correlation = spearmanr(list(null.values()), [counts[word] for word in null])[0]
        scores = method(first, changed, arguments.workers)[0]
        hits = (found(scores, truth, among) for among in (set(counts), common))
        print_row(
            name,
            f"{significant:.2%}",
            f"{correlation:.2f}",
            *hits,
            f"{method(*real, arguments.workers)[2]:.0f}",
        )


if __name__ == "__main__":
    main()
