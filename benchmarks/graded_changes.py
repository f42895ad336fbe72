"""How well `compare` ranks changes of known size, between a small corpus and a large one.

    python -m benchmarks.graded_changes FIRST SECOND

Each file has a paragraph a line, split into words. The corpora's own differences stay, as noise.
"""

import argparse
import sys
from pathlib import Path

import numpy as np
from gensim.models.word2vec import LineSentence
from scipy.stats import spearmanr

from benchmarks.measure import machine, print_header, print_row
from benchmarks.planting import Sentences, as_sentences, planted
from gensim_pmivec.comparison import compare

WORDS = 500_000, 2_250_000
PLANTED, GREATEST_SHARE, TOP, COMMON = 240, 0.8, 300, 50


def sample(path: Path, words: int, random: np.random.Generator) -> Sentences:
    text = [[*map(sys.intern, line)] for line in LineSentence(path)]
    sentences = as_sentences(text, random)
    return sentences[: np.searchsorted(np.cumsum([*map(len, sentences)]), words)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpora", type=Path, nargs=2)
    parser.add_argument("--workers", type=int, default=2)
    parser.add_argument("--seed", type=int, default=100, help="for the samples and the planted words")
    arguments = parser.parse_args()
    random = np.random.default_rng(arguments.seed)
    small, large = (sample(path, words, random) for path, words in zip(arguments.corpora, WORDS, strict=True))
    changed, shares = planted(large, random.uniform(0, GREATEST_SHARE, PLANTED).tolist(), random)
    table = compare(small, changed, workers=arguments.workers).table()
    correlations = []
    for least in 0, COMMON:
        rows = [row for row in table if row.word in shares and row.first_count >= least]
        correlations.append(spearmanr([row.change for row in rows], [shares[row.word] for row in rows])[0])
    print(machine())
    print_header("Spearman", f"The same, from {COMMON} uses in the small corpus", f"Planted in the top {TOP}")
    print_row(*(f"{each:.2f}" for each in correlations), sum(row.word in shares for row in table[:TOP]))


if __name__ == "__main__":
    main()
