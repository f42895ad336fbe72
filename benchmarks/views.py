"""Score what a model offers besides `wv`: its PMI, its word vectors and its sentence vectors."""

import argparse
from functools import partial
from pathlib import Path

import numpy as np
from gensim.test.utils import datapath
from scipy import sparse, stats

from gensim_pmivec import PMIVec, evaluation

from .measure import print_header, print_row, timed
from .reproduction.experiment import PMI_WORDS
from .reproduction.suite import SENTENCE_SETS, SPEARMAN_SETS


def sentence_score(encoder: object, test_sets: Path) -> str:
    tasks = (
        evaluation.average(evaluation.sentence_similarity(encoder, file) for file in test_sets.glob(pattern))
        for pattern in SENTENCE_SETS.values()
    )
    return f"{evaluation.average(tasks).value:.3f}"


def encode(model: PMIVec, weighting: str, sentences: list[str]) -> np.ndarray:
    words = [evaluation.tokenize(sentence.lower()) for sentence in sentences]
    return model.sentence_vectors(words, weighting=weighting)


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.views", description=__doc__)
    parser.add_argument("corpus", type=Path, help="lower-case text, a sentence or paragraph a line")
    parser.add_argument("test_sets", type=Path, help="the folder with wordsim/ and sts/")
    parser.add_argument("--min-count", type=int, default=5)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--objective", default="calibrated")
    settings = vars(parser.parse_args())
    corpus, test_sets = settings.pop("corpus"), settings.pop("test_sets")
    model = PMIVec(corpus_file=corpus, workers=1, **settings)

    print_header("Vectors", "Similarity", "Analogy", "Sentences")
    for name, vectors in ("wv", model.wv), ("word_vectors", model.word_vectors):
        files = (test_sets / "wordsim" / f"{file}.txt" for file in SPEARMAN_SETS)
        similarity = evaluation.average(evaluation.word_similarity(vectors, file) for file in files).value
        analogy = evaluation.analogy_accuracy(vectors, datapath("questions-words.txt")).value
        print_row(name, f"{similarity:.3f}", f"{analogy:.3f}", sentence_score(vectors, test_sets))
    for weighting in "uniform", "length", "sif":
        print_row(weighting, "", "", sentence_score(partial(encode, model, weighting), test_sets))

    seconds, truth = timed(evaluation.corpus_pmi, corpus, model.wv.index_to_key[:PMI_WORDS])
    pairs, words = sparse.triu(truth.matrix(min_count=5), k=1), np.array(truth.words, object)
    line = stats.linregress(model.pmi(words[pairs.row], words[pairs.col]), pairs.data)
    print(f"\nCorpus PMI, counted in {seconds:.1f} s, on pmi(): r {line.rvalue:.3f}, slope {line.slope:.2f}")


if __name__ == "__main__":
    main()
