"""Evaluate vectors, from this package or any other, on labelled test sets or against a corpus.

>>> from gensim.models import Word2Vec
>>> from gensim.test.utils import datapath
>>> from gensim_pmivec import RawText
>>> from gensim_pmivec.evaluation import evaluate
>>> corpus = RawText(datapath("lee_background.cor"))
>>> report = evaluate(Word2Vec(corpus).wv, corpus=corpus)
>>> report.scores["SimLex-999, Spearman"].total
999
"""

from gensim_pmivec.evaluation._analogies import analogy_accuracy
from gensim_pmivec.evaluation._classification import sentence_classification
from gensim_pmivec.evaluation._evaluate import evaluate
from gensim_pmivec.evaluation._graphs import hide_edges, link_prediction, node_classification
from gensim_pmivec.evaluation._inputs import tokenize
from gensim_pmivec.evaluation._next_item import hold_out_last, next_item
from gensim_pmivec.evaluation._pmi import CorpusPMI, corpus_pmi, plot_pmi, pmi_correlation
from gensim_pmivec.evaluation._readers import (
    read_analogies,
    read_judgements,
    read_labelled_sentences,
    read_node_labels,
    read_sentence_pairs,
    read_word_pairs,
)
from gensim_pmivec.evaluation._scores import Comparison, Report, Score, average, compare
from gensim_pmivec.evaluation._search import document_search
from gensim_pmivec.evaluation._similarity import sentence_similarity, word_similarity

__all__ = [
    "Comparison",
    "CorpusPMI",
    "Report",
    "Score",
    "analogy_accuracy",
    "average",
    "compare",
    "corpus_pmi",
    "document_search",
    "evaluate",
    "hide_edges",
    "hold_out_last",
    "link_prediction",
    "next_item",
    "node_classification",
    "plot_pmi",
    "pmi_correlation",
    "read_analogies",
    "read_judgements",
    "read_labelled_sentences",
    "read_node_labels",
    "read_sentence_pairs",
    "read_word_pairs",
    "sentence_classification",
    "sentence_similarity",
    "tokenize",
    "word_similarity",
]
