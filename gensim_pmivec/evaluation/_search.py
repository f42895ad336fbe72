"""Search for documents, scored on relevance judgements beside BM25."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np

from gensim_pmivec._queries.ranking import discounted_gains
from gensim_pmivec.documents import DocumentEncoder, documents_for
from gensim_pmivec.errors import InputTypeError
from gensim_pmivec.evaluation._bm25 import BM25
from gensim_pmivec.evaluation._inputs import check_count
from gensim_pmivec.evaluation._judgements import Grades, Texts, grades_by_query
from gensim_pmivec.evaluation._scores import Answers, Report, compare, summarise


def document_search(
    encoder: DocumentEncoder,
    documents: Any,
    queries: Any,
    judgements: Any,
    *,
    topn: int = 10,
    progress: bool = True,
) -> Report:
    """Score an encoder's search beside that of BM25, on the same words.

    The scores are "NDCG@10" and "Recall@10", for that `topn`. Each is followed by the same with ", BM25",
    and with ", difference" for the paired difference, encoder - BM25.

    Parameters
    ----------
    documents, queries
        A dict from ids to texts, or a pandas column, whose index has the ids. In anything else that
        `encode` takes, a text's id is its place from 0. They are read once.
    judgements
        For each query, its relevant documents' ids, or a dict from ids to grades; or a file or a frame for
        :func:`read_judgements`. A query with no grade above 0 is not scored. Such a grade for an unknown
        query or document is a ValueError.

    Examples
    --------
    >>> documents = {"a": "The cat purrs.", "b": "A dog barks.", "c": "Shares fell."}
    >>> report = document_search(DocumentEncoder(documents.values()), documents, {1: "dog"}, {1: ["b"]})
    >>> report.scores["NDCG@10, BM25"].value
    1.0
    """
    check_count("topn", topn)
    if not isinstance(encoder, DocumentEncoder):
        raise InputTypeError(f"encoder must be a DocumentEncoder, not {type(encoder).__name__}")
    searched = Texts(documents, "document")
    asked = Texts(queries, "query")
    query_words = list(documents_for(encoder, asked.contents()))
    grades = grades_by_query(judgements, asked, len(query_words))
    is_judged = np.array([bool(each) for each in grades])
    query_words = [words for words, each in zip(query_words, grades, strict=True) if each]

    bm25 = BM25(query_words)
    vectors = encoder.encode(_indexing(documents_for(encoder, searched.contents()), bm25), progress=progress)
    place_of = searched.places(chain.from_iterable(grades), len(vectors))
    relevant = [{place_of[name]: grade for name, grade in each.items()} for each in grades if each]
    ours = [[place for place, _ in best] for best in encoder.search(query_words, vectors, topn)]
    baseline = list(bm25.search(topn))

    scores = {}
    most_grades = np.array([max(each.values(), default=0) for each in grades])
    for name, measure in ("NDCG", _ndcg), ("Recall", _recall):
        for method, lists in ("", ours), (", BM25", baseline):
            values = np.zeros(len(grades))
            values[is_judged] = [measure(*pair, topn) for pair in zip(lists, relevant, strict=True)]
            answers = replace(Answers.independent(values, most_grades), known=is_judged)
            scores[f"{name}@{topn}{method}"] = summarise(name.lower(), answers)
        paired = compare(scores[f"{name}@{topn}"], scores[f"{name}@{topn}, BM25"])
        scores[f"{name}@{topn}, difference"] = paired.difference
    return Report(scores)


def _indexing(documents: Iterable[list[Any]], bm25: BM25) -> Iterator[list[Any]]:
    for words in documents:
        bm25.add(words)
        yield words


def _ndcg(found: list[int], grades: Grades, topn: int) -> float:
    """A document's gain is its grade, as in trec_eval."""
    gains = [grades.get(place, 0) for place in found]
    return min(_dcg(gains) / _dcg(sorted(grades.values(), reverse=True)[:topn]), 1)


def _dcg(gains: list[float]) -> float:
    return sum(gains * discounted_gains(np.arange(len(gains)) + 1))


def _recall(found: list[int], grades: Grades, topn: int) -> float:
    return len(grades.keys() & found[:topn]) / len(grades)
