"""One call that scores vectors on the test sets inside gensim, and against a corpus."""

from itertools import combinations
from pathlib import Path

import numpy as np
from gensim.models import KeyedVectors

from gensim_pmivec._corpus.corpus import Sentences
from gensim_pmivec._corpus.recipe import recipe_of
from gensim_pmivec._corpus.sources import by_recipe
from gensim_pmivec._io.paths import FilePath
from gensim_pmivec._keyed_vectors import commonest_words
from gensim_pmivec.evaluation._analogies import analogy_accuracy
from gensim_pmivec.evaluation._inputs import check_vectors
from gensim_pmivec.evaluation._pmi import CorpusPMI, corpus_pmi, pmi_correlation
from gensim_pmivec.evaluation._scores import Report, Score, low_coverage
from gensim_pmivec.evaluation._similarity import sentence_similarity, word_similarity

PMI_WORDS = 10_000
MIN_PAIR_COUNT = 5
FREQUENT_PAIRS_TEST = f"Corpus PMI (count >= {MIN_PAIR_COUNT}), Pearson"


def evaluate(vectors: KeyedVectors, *, corpus: Sentences | FilePath | None = None, window: int = 5) -> Report:
    """Score vectors on WordSim-353, SimLex-999, the Google analogies and Lee's 50 news stories.

    The report's table leaves out a set if the vocabulary has less than half of its words. A `corpus` adds
    :func:`pmi_correlation` for the 10,000 commonest words, in this `window`. A file or folder is tokenized by
    the recipe that the vectors carry. If they have none, pass a `RawText` or lists of words.
    """
    # Importing this builds gensim's test corpora, which only this function has to wait for.
    from gensim.test.utils import datapath

    check_vectors(vectors)
    corpus_scores = {} if corpus is None else pmi_scores(vectors, pmi_for(vectors, corpus, window))
    scores = {}
    for name, file in ("WordSim-353", "wordsim353.tsv"), ("SimLex-999", "simlex999.txt"):
        scores[f"{name}, Spearman"] = word_similarity(vectors, datapath(file))
        scores[f"{name}, Pearson"] = word_similarity(vectors, datapath(file), measure="pearson")
    scores["Google analogies, accuracy"] = analogy_accuracy(vectors, datapath("questions-words.txt"))
    stories = Path(datapath("lee.cor")).read_text("latin-1").splitlines()
    ratings = np.loadtxt(datapath("similarities0-1.txt"))
    pairs = [(stories[i], stories[j], ratings[i, j]) for i, j in combinations(range(len(stories)), 2)]
    scores["Lee news stories, Pearson"] = sentence_similarity(vectors, pairs)
    left_out = {
        name: f"The English set {name.partition(',')[0]} is left out: {low_coverage(score)}."
        for name, score in scores.items()
        if low_coverage(score)
    }
    return Report(scores | corpus_scores, left_out)


def pmi_for(vectors: KeyedVectors, corpus: Sentences | FilePath, window: int) -> CorpusPMI:
    """Count PMI among the commonest words of `vectors`, in text that their recipe tokenizes."""
    sentences = by_recipe(corpus, recipe_of(vectors))
    return corpus_pmi(sentences, commonest_words(vectors, PMI_WORDS), window=window)


def pmi_scores(vectors: KeyedVectors, pmi: CorpusPMI) -> dict[str, Score]:
    return {
        "Corpus PMI, Pearson": pmi_correlation(vectors, pmi),
        FREQUENT_PAIRS_TEST: pmi_correlation(vectors, pmi, min_count=MIN_PAIR_COUNT),
    }
