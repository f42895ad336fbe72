"""One call that scores vectors on the test sets inside gensim, and the table that it gives."""

import math
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from gensim.models import KeyedVectors

from gensim_pmivec.evaluation._analogies import analogy_accuracy
from gensim_pmivec.evaluation._checks import check_vectors
from gensim_pmivec.evaluation._cooccurrence import Corpus
from gensim_pmivec.evaluation._corpus_pmi import CorpusPMI
from gensim_pmivec.evaluation._criterion import pmi_correlation
from gensim_pmivec.evaluation._own_words import pmi_for
from gensim_pmivec.evaluation._scores import Score
from gensim_pmivec.evaluation._set_rows import read_lines
from gensim_pmivec.evaluation._similarity import sentence_similarity, word_similarity

PMI_WORDS = 10_000
MIN_PAIR_COUNT = 5
FREQUENT_PAIRS_TEST = f"Corpus PMI (count >= {MIN_PAIR_COUNT}), Pearson"


@dataclass(frozen=True, repr=False)
class Report:
    """Scores by name. It prints as a table."""

    scores: dict[str, Score]

    def to_dict(self) -> dict[str, dict[str, str | float | None]]:
        """Return the scores as data for JSON."""
        return {name: score.to_dict() for name, score in self.scores.items()}

    def __repr__(self) -> str:
        rows = [("Test", "Score", "95% interval", "Items", "Coverage")]
        rows += [(name, *_cells(score)) for name, score in self.scores.items()]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        return "\n".join(
            "  ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]) for row in rows
        )


def _cells(score: Score) -> tuple[str, str, str, str]:
    value = "-" if math.isnan(score.value) else f"{score.value:.3f}"
    interval = "-" if math.isnan(score.low) else f"{score.low:.3f} to {score.high:.3f}"
    return value, interval, f"{score.covered:,}", f"{score.coverage:.1%}"


def evaluate(vectors: KeyedVectors, *, corpus: Corpus | None = None, window: int = 5) -> Report:
    """Score vectors on the English test sets that come with gensim, and on a corpus if one is given.

    The sets are WordSim-353, SimLex-999, the Google analogies and Lee's 50 news stories.

    Parameters
    ----------
    vectors : KeyedVectors
    corpus : path, or iterable of lists of words, optional
        Adds the correlation of the dot product with PMI among the first 10,000 words. A file is split at
        white space or as `RawText` splits it, whichever the vectors' words show their own text was.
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
        scores |= pmi_scores(vectors, pmi_for(vectors, corpus, vectors.index_to_key[:PMI_WORDS], window))
    return Report(scores)


def pmi_scores(vectors: KeyedVectors, pmi: CorpusPMI) -> dict[str, Score]:
    return {
        "Corpus PMI, Pearson": pmi_correlation(vectors, pmi),
        FREQUENT_PAIRS_TEST: pmi_correlation(vectors, pmi, min_count=MIN_PAIR_COUNT),
    }
