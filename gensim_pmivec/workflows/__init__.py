"""Whole jobs in one call each: what the `pmivec` command does, for use from Python."""

from gensim_pmivec.workflows._documents import (
    encode_documents,
    evaluate_search,
    fit_encoder,
    search_documents,
)
from gensim_pmivec.workflows._evaluation import evaluate_graph, evaluate_sessions, evaluate_vectors
from gensim_pmivec.workflows._export import export_vectors
from gensim_pmivec.workflows._models import describe
from gensim_pmivec.workflows._training import train_model

__all__ = [
    "describe",
    "encode_documents",
    "evaluate_graph",
    "evaluate_search",
    "evaluate_sessions",
    "evaluate_vectors",
    "export_vectors",
    "fit_encoder",
    "search_documents",
    "train_model",
]
