"""One call that scores vectors on the test sets inside gensim."""

from itertools import combinations

import numpy as np
from gensim.models import KeyedVectors

from gensim_pmivec._corpus.corpus import Sentences
from gensim_pmivec._corpus.recipe import recipe_of
from gensim_pmivec._corpus.sources import by_recipe
from gensim_pmivec._io.paths import FilePath
from gensim_pmivec._keyed_vectors import commonest_words
from gensim_pmivec.evaluation._analogies import analogy_accuracy
from gensim_pmivec.evaluation._checks import check_vectors
from gensim_pmivec.evaluation._corpus_pmi import CorpusPMI, corpus_pmi
from gensim_pmivec.evaluation._criterion import pmi_correlation
from gensim_pmivec.evaluation._scores import Report, Score, scant_coverage
from gensim_pmivec.evaluation._similarity import sentence_similarity, word_similarity
from gensim_pmivec.evaluation._sources import read_lines

PMI_WORDS = 10_000
MIN_PAIR_COUNT = 5
FREQUENT_PAIRS_TEST = f"Corpus PMI (count >= {MIN_PAIR_COUNT}), Pearson"


def evaluate(vectors: KeyedVectors, *, corpus: Sentences | FilePath | None = None, window: int = 5) -> Report:
    """Score vectors on the English test sets that come with gensim, and on a corpus if one is given.

    The sets are WordSim-353, SimLex-999, the Google analogies and Lee's 50 news stories. If the vocabulary
    has less than half of a set's words, the report's table leaves the set out and says why.

    Parameters
    ----------
    vectors : KeyedVectors
    corpus : path, or iterable of lists of words, optional
        Adds the correlation of the dot product with PMI among the 10,000 commonest words. A file or folder is
        split by the recipe that the vectors carry. If they have none, say how: pass a `RawText`.
    window : int
        The window for PMI.
    """
    # Importing this builds gensim's test corpora, which only this function has to wait for.
    from gensim.test.utils import datapath

    check_vectors(vectors)
    pmi = None if corpus is None else pmi_for(vectors, corpus, window)
    sets: dict[str, dict[str, Score]] = {}
    for name, file in ("WordSim-353", "wordsim353.tsv"), ("SimLex-999", "simlex999.txt"):
        sets[name] = {
            "Spearman": word_similarity(vectors, datapath(file)),
            "Pearson": word_similarity(vectors, datapath(file), measure="pearson"),
        }
    sets["Google analogies"] = {"accuracy": analogy_accuracy(vectors, datapath("questions-words.txt"))}
    stories = [line.strip() for line in read_lines(datapath("lee.cor"), "latin-1") if line.strip()]
    ratings = np.loadtxt(datapath("similarities0-1.txt"))
    pairs = [(stories[i], stories[j], ratings[i, j]) for i, j in combinations(range(len(stories)), 2)]
    sets["Lee news stories"] = {"Pearson": sentence_similarity(vectors, pairs)}
    scores, left_out = {}, {}
    for name, by_measure in sets.items():
        for measure, score in by_measure.items():
            scores[f"{name}, {measure}"] = score
            if reason := scant_coverage(score):
                left_out[f"{name}, {measure}"] = f"The English set {name} is left out: {reason}."
    return Report(scores | (pmi_scores(vectors, pmi) if pmi else {}), left_out)


def pmi_for(vectors: KeyedVectors, corpus: Sentences | FilePath, window: int) -> CorpusPMI:
    """PMI among the commonest words of `vectors`, in text that their recipe turns into words."""
    return corpus_pmi(
        by_recipe(corpus, recipe_of(vectors)), commonest_words(vectors, PMI_WORDS), window=window
    )


def pmi_scores(vectors: KeyedVectors, pmi: CorpusPMI) -> dict[str, Score]:
    return {
        "Corpus PMI, Pearson": pmi_correlation(vectors, pmi),
        FREQUENT_PAIRS_TEST: pmi_correlation(vectors, pmi, min_count=MIN_PAIR_COUNT),
    }
