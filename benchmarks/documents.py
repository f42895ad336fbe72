"""DocumentEncoder and PMIDoc2Vec beside BM25, LSA, Doc2Vec and all-MiniLM-L6-v2, in score and in time.

    python -m benchmarks.documents quality SET.json...
    python -m benchmarks.documents encoding SET.json...
    python -m benchmarks.documents memory CORPUS.txt...

A set is a JSON object, compressed or not. It has "documents", a list of strings, and either "labels", one for
each, or "queries" and "relevant", a list of the documents' places for each query. Search is scored by NDCG at
10, and labels by the share of a document's 10 nearest that have its label. Times are CPU seconds on one core.
The peers need PyStemmer, sentence-transformers and model2vec.
"""

import argparse
import json
import tempfile
from collections.abc import Callable
from functools import cache, partial
from time import process_time
from typing import Any

import numpy as np
import smart_open
from gensim.models.doc2vec import Doc2Vec, TaggedDocument
from gensim.models.word2vec import LineSentence
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import ndcg_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import normalize
from threadpoolctl import threadpool_limits

from benchmarks.measure import in_new_process, machine, peak_megabytes, print_header, print_row, timed
from gensim_pmivec import DocumentEncoder, PMIDoc2Vec, Recipe
from gensim_pmivec.evaluation._bm25 import BM25

TOPN = 10
MOST_QUERIES = 3000

Texts = list[str]
# From documents to their vectors, and to a function that encodes other texts.
Fit = Callable[[Texts], tuple[np.ndarray, Callable[[Texts], np.ndarray]]]


def split(texts: Texts) -> list[list[str]]:
    return list(Recipe().split(texts))


def encoder(documents: Texts) -> Any:
    encode = DocumentEncoder(documents, workers=1, progress=False).encode
    return encode(documents), encode


def lsa(documents: Texts) -> Any:
    steps = make_pipeline(
        TfidfVectorizer(analyzer=list, sublinear_tf=True), TruncatedSVD(256, random_state=0)
    )
    return steps.fit_transform(split(documents)), lambda texts: steps.transform(split(texts))


def doc2vec(kind: type, documents: Texts) -> Any:
    tagged = [TaggedDocument(words, [place]) for place, words in enumerate(split(documents))]
    model = kind(tagged, dm=0, epochs=20, min_count=2, workers=1)
    return model.dv.vectors, lambda texts: np.array([*map(model.infer_vector, split(texts))])


@cache
def pretrained() -> Any:
    import torch
    from sentence_transformers import SentenceTransformer

    torch.set_num_threads(1)
    return SentenceTransformer("sentence-transformers/all-MiniLM-L6-v2", device="cpu")


def minilm(documents: Texts) -> Any:
    return pretrained().encode(documents), pretrained().encode


def by_cosine(fit: Fit, documents: Texts, queries: Texts | None) -> tuple[float, Any]:
    """Return the time to make the index, and the best documents for each query or each first document."""
    started = process_time()
    vectors, encode = fit(documents)
    seconds = process_time() - started
    vectors = normalize(vectors)
    asked = vectors[:MOST_QUERIES] if queries is None else encode(queries)
    return seconds, np.argsort(-asked @ vectors.T, axis=1, kind="stable")[:, : TOPN + 1]


def by_bm25(is_stemmed: bool, documents: Texts, queries: Texts | None) -> tuple[float, Any]:
    stem: Any = list
    if is_stemmed:
        import Stemmer

        stem = Stemmer.Stemmer("english").stemWords
    index = BM25([*map(stem, split(queries or documents[:MOST_QUERIES]))])
    started = process_time()
    for words in split(documents):
        index.add(stem(words))
    return process_time() - started, list(index.search(TOPN + 1))


METHODS = {
    "DocumentEncoder": partial(by_cosine, encoder),
    "PMIDoc2Vec": partial(by_cosine, partial(doc2vec, PMIDoc2Vec)),
    "Doc2Vec": partial(by_cosine, partial(doc2vec, Doc2Vec)),
    "LSA": partial(by_cosine, lsa),
    "BM25": partial(by_bm25, False),
    "BM25-stemmed": partial(by_bm25, True),
    "all-MiniLM-L6-v2": partial(by_cosine, minilm),
}


def read_set(path: str) -> dict[str, Any]:
    with smart_open.open(path, encoding="utf-8") as file:
        return json.load(file)


def score(data: dict[str, Any], found: list[np.ndarray], order: np.ndarray) -> float:
    """`found` has places among the documents in that `order`."""
    if "labels" in data:
        labels = np.array(data["labels"])[order]
        others = (best[best != place][:TOPN] for place, best in enumerate(found))
        return np.mean([(labels[best] == labels[place]).sum() / TOPN for place, best in enumerate(others)])
    gains = np.zeros((len(found), len(order)))
    ranking = np.zeros_like(gains)
    for query, (best, relevant) in enumerate(zip(found, data["relevant"], strict=True)):
        gains[query, relevant] = 1
        ranking[query, order[best]] = np.arange(len(best), 0, -1)
    return ndcg_score(gains, ranking, k=TOPN)


def quality(paths: list[str], methods: list[str]) -> None:
    sets = [*map(read_set, paths)]
    if "all-MiniLM-L6-v2" in methods:
        pretrained()  # so that the download is not timed
    print_header("Method", *paths)
    for name in methods:
        cells = []
        for data in sets:
            # A file may be sorted by label, which would help ties.
            order = np.random.default_rng(0).permutation(len(data["documents"]))
            documents = [data["documents"][place] for place in order]
            with threadpool_limits(1):
                seconds, found = METHODS[name](documents, data.get("queries"))
            places = [np.array(best, int) for best in found]
            cells.append(f"{score(data, places, order):.3f} in {seconds:.1f} s")
        print_row(name, *cells)


def encoding(paths: list[str]) -> None:
    from model2vec import StaticModel

    print_header("Set", "Library", "Texts a CPU second, in one call", "Microseconds for a call with one text")
    for path in paths:
        texts = read_set(path)["documents"]
        ours = DocumentEncoder(texts)
        with tempfile.TemporaryDirectory() as folder:
            ours.save(folder)
            theirs = StaticModel.from_pretrained(folder)
        for name, encode in ("DocumentEncoder", ours.encode), ("model2vec", theirs.encode):
            encode(texts)  # which builds model2vec's backend
            started = process_time()
            encode(texts)
            rate = len(texts) / (process_time() - started)
            one_by_one = timed(list, map(encode, texts[:1000]))[0] / len(texts[:1000])
            print_row(path, name, f"{rate:,.0f}", f"{1e6 * one_by_one:,.0f}")


def fit_to_lines(path: str) -> tuple[str, ...]:
    seconds, fitted = timed(DocumentEncoder, LineSentence(path), workers=1, progress=False)
    return f"{len(fitted.table):,}", f"{seconds:.0f}", f"{peak_megabytes():,.0f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("measure", choices=["quality", "encoding", "memory"])
    parser.add_argument("paths", nargs="+")
    parser.add_argument("--methods", nargs="+", choices=METHODS, default=list(METHODS))
    arguments = parser.parse_args()
    print(machine())
    if arguments.measure == "quality":
        quality(arguments.paths, arguments.methods)
    elif arguments.measure == "encoding":
        encoding(arguments.paths)
    else:
        print_header("Corpus", "Words in the table", "Seconds", "Peak MB")
        for path in arguments.paths:
            print_row(path, *in_new_process(fit_to_lines, path))


if __name__ == "__main__":
    main()
