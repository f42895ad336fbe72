"""The paper's criterion: how closely the similarity of vectors follows corpus PMI."""

from typing import Literal

import numpy as np
from gensim.models import KeyedVectors
from scipy import sparse

from gensim_pmivec.evaluation._checks import check_choice, check_vectors
from gensim_pmivec.evaluation._corpus_pmi import CorpusPMI
from gensim_pmivec.evaluation._scores import Answers, Score, summarise
from gensim_pmivec.evaluation._vocabulary import gather, has_vector, unit_rows

Similarity = Literal["dot", "cosine"]


def pmi_correlation(
    vectors: KeyedVectors, pmi: CorpusPMI, *, similarity: Similarity = "dot", min_count: int = 1
) -> Score:
    """Find the Pearson correlation between the similarity of two words and their PMI in a corpus.

    Parameters
    ----------
    vectors : KeyedVectors
    pmi : CorpusPMI
        From :func:`corpus_pmi`. Its words are looked up as they are spelled.
    similarity : "dot" or "cosine"
    min_count : int
        The items are the pairs of different words seen together at least this often. The PMI of a pair
        seen once is mostly chance.
    """
    return summarise("pearson", pmi_answers(vectors, pmi, similarity, min_count))


def pmi_answers(vectors: KeyedVectors, pmi: CorpusPMI, similarity: str, min_count: int) -> Answers:
    check_vectors(vectors)
    check_choice("similarity", similarity, ("dot", "cosine"))
    if not isinstance(pmi, CorpusPMI):
        raise TypeError(f"pmi must be the result of corpus_pmi, not {type(pmi).__name__}")
    pairs = sparse.triu(pmi.matrix(min_count=min_count), k=1)
    matrix = gather(vectors, np.array([vectors.key_to_index.get(word, -1) for word in pmi.words]))
    if similarity == "cosine":
        matrix = unit_rows(matrix)
    # Row by row, the work follows the pairs that were seen and not the square of the vocabulary.
    partners = np.split(pairs.col, np.searchsorted(pairs.row, np.arange(1, len(matrix))))
    found = np.concatenate([matrix.take(p, axis=0) @ row for row, p in zip(matrix, partners, strict=True)])
    members = np.stack([pairs.row, pairs.col])
    return Answers(found, pairs.data, has_vector(matrix)[members].all(axis=0), members)
