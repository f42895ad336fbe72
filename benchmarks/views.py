"""Score what a model offers besides `wv`: its PMI, its word vectors and its sentence vectors."""

import argparse
from functools import partial
from pathlib import Path

import numpy as np
from scipy import sparse, stats

from gensim_pmivec import PMIVec, evaluation

from .measure import print_header, print_row, timed
from .quality import english_scores, sentence_score
from .reproduction.experiment import PMI_WORDS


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
        print_row(name, *(f"{score:.3f}" for score in english_scores(vectors, test_sets).values()))
    for weighting in "uniform", "length", "sif":
        print_row(weighting, "", "", f"{sentence_score(partial(encode, model, weighting), test_sets):.3f}")

    seconds, truth = timed(evaluation.corpus_pmi, corpus, model.wv.index_to_key[:PMI_WORDS])
    pairs, words = sparse.triu(truth.matrix(min_count=5), k=1), np.array(truth.words, object)
    line = stats.linregress(model.pmi(words[pairs.row], words[pairs.col]), pairs.data)
    print(f"\nCorpus PMI, counted in {seconds:.1f} s, on pmi(): r {line.rvalue:.3f}, slope {line.slope:.2f}")


if __name__ == "__main__":
    main()
