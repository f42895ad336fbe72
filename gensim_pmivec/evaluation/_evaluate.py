"""One call that scores vectors on the test sets inside gensim."""

from itertools import combinations

import numpy as np
from gensim.models import KeyedVectors

from gensim_pmivec.evaluation._analogies import analogy_accuracy
from gensim_pmivec.evaluation._checks import check_vectors
from gensim_pmivec.evaluation._corpus_pmi import corpus_pmi
from gensim_pmivec.evaluation._criterion import pmi_correlation
from gensim_pmivec.evaluation._report import Report
from gensim_pmivec.evaluation._set_rows import read_lines
from gensim_pmivec.evaluation._similarity import sentence_similarity, word_similarity
from gensim_pmivec.evaluation._token_stream import Corpus

_PMI_WORDS = 10_000


def evaluate(vectors: KeyedVectors, *, corpus: Corpus | None = None, window: int = 5) -> Report:
    """Score vectors on the English test sets that come with gensim, and on a corpus if one is given.

    The sets are WordSim-353, SimLex-999, the Google analogies and Lee's 50 news stories.

    Parameters
    ----------
    vectors : KeyedVectors
    corpus : path, or iterable of lists of words, optional
        Adds the correlation of the dot product with PMI among the first 10,000 words.
    window : int
        The window for PMI.
    """
    # Importing this builds gensim's test corpora, which only this function has to wait for.
    from gensim.test.utils import datapath

    check_vectors(vectors)
    scores = {}
    for name, file in ("WordSim-353", "wordsim353.tsv"), ("SimLex-999", "simlex999.txt"):
        scores[f"{name}, Spearman"] = word_similarity(vectors, datapath(file))
        scores[f"{name}, Pearson"] = word_similarity(vectors, datapath(file), measure="pearson")
    scores["Google analogies, accuracy"] = analogy_accuracy(vectors, datapath("questions-words.txt"))
    stories = read_lines(datapath("lee.cor"), "latin-1")
    ratings = np.loadtxt(datapath("similarities0-1.txt"))
    pairs = [(stories[i], stories[j], ratings[i, j]) for i, j in combinations(range(len(stories)), 2)]
    scores["Lee news stories, Pearson"] = sentence_similarity(vectors, pairs)
    if corpus is not None:
        pmi = corpus_pmi(corpus, vectors.index_to_key[:_PMI_WORDS], window=window)
        scores["Corpus PMI, Pearson"] = pmi_correlation(vectors, pmi)
        scores["Corpus PMI (count >= 5), Pearson"] = pmi_correlation(vectors, pmi, min_count=5)
    return Report(scores)
