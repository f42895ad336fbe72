import math

import numpy as np
import pandas
import pytest

from gensim_pmivec import DocumentEncoder
from gensim_pmivec.errors import UserError
from gensim_pmivec.evaluation import compare, document_search, read_judgements

DOCUMENTS = {7: "The cat purrs.", 8: "A dog barks at a cat.", 9: "Shares fell.", 10: None}
TEXTS = list(DOCUMENTS.values())
QUERIES = {1: "Cat", 2: "shares"}


@pytest.fixture(scope="module")
def encoder():
    return DocumentEncoder(TEXTS, 64, workers=1)


def values(report):
    return {name: score.value for name, score in report.scores.items()}


def bm25_ranking(query, documents):
    usual = np.mean([len(words) for words in documents])
    scores = np.zeros(len(documents))
    for word in query:
        df = sum(word in words for words in documents)
        idf = math.log(1 + (len(documents) - df + 0.5) / (df + 0.5))
        for place, words in enumerate(documents):
            tf = words.count(word)
            scores[place] += idf * tf * 2.2 / (tf + 1.2 * (0.25 + 0.75 * len(words) / usual))
    return [place for place in np.argsort(-scores, kind="stable") if scores[place]]


def dcg(gains):
    return sum(gain / math.log2(rank + 2) for rank, gain in enumerate(gains[:5]))


def test_scores_follow_the_formulas_and_bm25_knows_words_that_the_encoder_lacks():
    random = np.random.default_rng(0)
    documents = [[f"w{n}" for n in random.zipf(1.3, random.integers(40)) % 60] for _ in range(80)]
    queries = [[f"w{n}" for n in random.integers(70, size=4)] for _ in range(30)] + [[], ["w1", "w1", "w9"]]
    grades = [{int(n): int(random.integers(1, 4)) for n in random.integers(80, size=20)} for _ in queries]
    encoder = DocumentEncoder(documents, 32, max_final_vocab=20, workers=1)
    scores = document_search(encoder, iter(documents), queries, grades, topn=5).scores
    rankings = {
        "": [[place for place, _ in best] for best in encoder.search(queries, documents)],
        ", BM25": [bm25_ranking(query, documents) for query in queries],
    }
    for method, lists in rankings.items():
        pairs = list(zip(lists, grades, strict=True))
        ndcg = [dcg([g.get(n, 0) for n in found]) / dcg(sorted(g.values())[::-1]) for found, g in pairs]
        recall = [len(g.keys() & found[:5]) / len(g) for found, g in pairs]
        assert scores[f"NDCG@5{method}"].value == pytest.approx(np.mean(ndcg))
        assert scores[f"Recall@5{method}"].value == pytest.approx(np.mean(recall))
    assert scores["NDCG@5, difference"] == compare(scores["NDCG@5"], scores["NDCG@5, BM25"]).difference


def test_every_form_of_ids_gives_the_same(encoder, tmp_path):
    (path := tmp_path / "qrels.txt").write_text("1 0 8 1\n1 0 7 0\n2 0 9 1\n2 0 77 -1\n")
    frame = pandas.DataFrame({"qid": [1, 2], "docid": [8.0, 9.0]})
    expected = values(document_search(encoder, TEXTS, ["Cat", "shares"], [[1], [2]]))
    assert expected["NDCG@10, BM25"] == pytest.approx((1 / math.log2(3) + 1) / 2)
    for judgements in path, frame, {"1": ["8"], 2: 9}, {np.int64(1): {8: True}, 2.0: {9}}:
        for documents in DOCUMENTS, pandas.Series(DOCUMENTS), {str(n): t for n, t in DOCUMENTS.items()}:
            assert values(document_search(encoder, documents, QUERIES, judgements)) == expected


def test_a_query_without_judgements_is_not_scored_and_one_without_known_words_scores_zero(encoder):
    report = document_search(
        encoder, DOCUMENTS, QUERIES | {3: "zebra", 4: "dog"}, {2: [9], 3: [7], 4: {8: 0}}
    )
    assert [(s.value, s.covered, s.total) for s in report.scores.values()][:3] == [
        (0.5, 2, 4),
        (0.5, 2, 4),
        (0, 2, 4),
    ]
    assert "2 of 4" in report._repr_html_()


@pytest.mark.parametrize(
    "documents, queries, judgements, message",
    [
        (DOCUMENTS, QUERIES, {1: [7, 11]}, "no document for 1 of the 2 judged ids, such as 11"),
        (DOCUMENTS, QUERIES, {1: [7], 3: [7]}, "no query for 1 of the 2"),
        (DOCUMENTS | {"7": "cat"}, QUERIES, {1: [7]}, "document id '7' is used twice"),
        (DOCUMENTS, pandas.Series(["a", "b"], [1, 1]), {1: [7]}, "query id '1' is used twice"),
        (DOCUMENTS, QUERIES, {1: [7], "1": [8]}, "the query '1' twice"),
        (DOCUMENTS, QUERIES, {1: [7, "7"]}, "in two ways"),
        (DOCUMENTS, QUERIES, {1: {7: 0}}, "no document is judged relevant"),
        (DOCUMENTS, QUERIES, {1: {7: math.nan}}, "not a number"),
        (DOCUMENTS, QUERIES, [[7], [9]], "list of judgements"),
        (TEXTS, ["cat"], [(0, 1, 1)], "list of judgements"),
        (TEXTS, ["cat"], [[0], [1]], "list of judgements"),
        (TEXTS, ["cat"], [[True, False, False, False]], "list of ids"),
        (TEXTS, ["cat"], [["1"]], "only places"),
        (TEXTS, ["cat"], [[-1]], "only places"),
        ("docs.csv", QUERIES, {1: [7]}, "expected a dict"),
    ],
)
def test_what_could_give_a_wrong_score_is_refused(encoder, documents, queries, judgements, message):
    with pytest.raises(UserError, match=message):
        document_search(encoder, documents, queries, judgements)


@pytest.mark.parametrize(
    "content, columns",
    [
        ("1 0 d1 1\n1 0 d2 1\n", None),
        ("1\tQ0\td1\t1\r\n1\tQ0\td2\t1\r\n1\tQ0\td2\t1\r\n", None),
        ("query-id\tcorpus-id\tscore\n1\td1\t1\n1\td2\t1\n", None),
        ("doc_id,query_id\nd1,1\nd2,1\n", None),
        ("x,y,z\nd1,1,1\nd2,1,1\n", ["y", "x", "z"]),
        ("1 d1\n1 d2\n", [0, 1]),
    ],
)
def test_judgements_are_read(content, columns, tmp_path):
    (path := tmp_path / "qrels").write_bytes(content.encode())
    assert read_judgements(path, columns=columns) == {"1": {"d1": 1, "d2": 1}}


@pytest.mark.parametrize(
    "content, message",
    [
        ("1 5 1\n1 6 1\n", "nothing says which"),
        ("qid,docid,stars\n1,5,0\n", "nothing says which"),
        ("a,b,c,d\n1,5,2,3\n", "not a known one"),
        ("1 0 5 1\n1 0 5 2\n", "line 2: the document '5' has two grades"),
        ("qid,docid,rel\n1,5,high\n", "line 2: the grade 'high'"),
        ("qid,docid,rel\n1,5,\n", "line 2: .* is missing"),
        ("", "has no judgements"),
    ],
)
def test_unclear_judgements_are_refused(content, message, tmp_path):
    (path := tmp_path / "qrels").write_text(content)
    with pytest.raises(ValueError, match=message):
        read_judgements(path)
