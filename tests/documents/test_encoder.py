import pickle
import tracemalloc

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from gensim.models import Phrases
from gensim.models.doc2vec import TaggedDocument
from gensim.models.word2vec import LineSentence
from gensim.test.utils import datapath
from gensim.utils import RULE_DISCARD, RULE_KEEP
from hypothesis import given
from hypothesis import strategies as st
from sklearn.feature_extraction.text import TfidfVectorizer
from threadpoolctl import threadpool_info, threadpool_limits

from gensim_pmivec import DocumentEncoder, RandomWalks, RawText, Recipe
from gensim_pmivec.documents import _training
from gensim_pmivec.errors import InputError, InputTypeError

SMALL = {"vector_size": 16, "workers": 1}
TEXTS = ["The cat purrs.", "A dog barks, and the cat runs.", "Shares fell by 3.5%.", "Shares and bonds rose."]


def test_similarities_agree_with_peoples_better_than_tf_idfs(articles):
    with open(datapath("lee.cor"), encoding="latin1") as file:  # noqa: PTH123
        rated = file.read().splitlines()
    pairs = np.triu_indices(len(rated), 1)
    ratings = np.loadtxt(datapath("similarities0-1.txt"))[pairs]
    ours = DocumentEncoder(articles + rated, workers=1).encode(rated)
    theirs = TfidfVectorizer().fit(articles + rated).transform(rated).toarray()
    our_score, their_score = (np.corrcoef((each @ each.T)[pairs], ratings)[0, 1] for each in (ours, theirs))
    assert our_score > max(their_score + 0.03, 0.6)


def test_a_text_finds_its_topic_through_words_that_it_lacks(topics):
    encoder = DocumentEncoder(topics, **SMALL)
    documents = [[f"{topic}{n}" for n in range(1, 10)] for topic in "abcd"]
    assert [found[0][0] for found in encoder.search([["a0"], ["b0"], ["c0"], ["d0"]], documents)] == [
        0,
        1,
        2,
        3,
    ]


def test_words_that_start_alike_are_near_but_numbers_are_not():
    words = ["magnetic", "magnetism", "100001", "100002", *(f"w{n}" for n in range(50))]
    table = DocumentEncoder([[word] for word in words], workers=1).table
    assert table.similarity("magnetic", "magnetism") > 0.4
    assert table.similarity("100001", "100002") < 0.2


@given(st.lists(st.lists(st.sampled_from(["police", "the", "fire", "zzz", "qqq"]), max_size=6), max_size=5))
def test_a_vector_is_the_direction_of_the_mean_row(encoder, texts):
    vectors = encoder.encode(texts)
    assert (vectors.shape, vectors.dtype) == ((len(texts), 64), np.float32)
    for words, vector in zip(texts, vectors, strict=True):
        total = sum((encoder.table[word] for word in words if word in encoder.table), np.zeros(64))
        np.testing.assert_allclose(vector, total / (np.linalg.norm(total) or 1), atol=1e-6)


@given(st.lists(st.text("The police’s FIRE,\n\r\x85é\ud800", max_size=30) | st.none(), max_size=6))  # noqa: RUF001
def test_strings_are_split_as_raw_text_is(encoder, texts):
    words = [Recipe().words(text or "") for text in texts]
    np.testing.assert_array_equal(encoder.encode(texts), encoder.encode(words))


def test_one_string_gives_one_vector(encoder):
    np.testing.assert_array_equal(encoder.encode("Police!"), encoder.encode([["police"]])[0])


@pytest.mark.parametrize(
    "form",
    [
        iter,
        tuple,
        np.array,
        pd.Series,
        pl.Series,
        pa.array,
        lambda texts: [Recipe().words(text) for text in texts],
        lambda texts: pl.Series([Recipe().words(text) for text in texts]),
        lambda texts: pa.array([Recipe().words(text) for text in texts]),
        lambda texts: RawText(pd.DataFrame({"text": texts}), field="text"),
    ],
)
def test_every_form_of_the_documents_gives_the_same_vectors(form):
    expected = DocumentEncoder(TEXTS, **SMALL).encode(TEXTS)
    encoder = DocumentEncoder(form(TEXTS), **SMALL)
    np.testing.assert_array_equal(encoder.encode(TEXTS), expected)
    np.testing.assert_array_equal(encoder.encode(form(TEXTS)), expected)


def test_a_row_of_a_table_is_one_document_even_if_it_is_missing_or_has_lines(encoder, tmp_path):
    cells = [None, "police\n\nfire", "", "minister"]
    frame = pd.DataFrame({"id": range(4), "text": cells})
    frame.to_csv(tmp_path / "a.csv", index=False)
    frame.to_parquet(tmp_path / "a.parquet")
    frame.to_json(tmp_path / "a.jsonl", orient="records", lines=True)
    expected = encoder.encode([[], ["police", "fire"], [], ["minister"]])
    for source in frame, *tmp_path.iterdir():
        np.testing.assert_array_equal(encoder.encode(RawText(source, field="text")), expected)
    for column in frame["text"], frame["text"].astype("string"), pl.Series(cells), pa.array(cells):
        np.testing.assert_array_equal(encoder.encode(column), expected)


def test_a_document_of_a_text_file_is_a_line_a_paragraph_or_the_file(encoder, tmp_path):
    (path := tmp_path / "a.txt").write_bytes(b"\xef\xbb\xbfPolice\r\nfire\r\n \r\n\r\nminister")
    by_line = encoder.encode(["police", "fire", "minister"])
    np.testing.assert_array_equal(encoder.encode(RawText(path)), by_line)
    by_paragraph = encoder.encode(["police fire", "minister"])
    np.testing.assert_array_equal(encoder.encode(RawText(path, paragraphs=True)), by_paragraph)
    by_file = encoder.encode(["police fire minister"])
    np.testing.assert_array_equal(encoder.encode(RawText(path, whole_files=True)), by_file)


def test_walks_are_documents(communities):
    table = DocumentEncoder(RandomWalks(communities), **SMALL).table
    assert (
        np.mean([table.most_similar(node, topn=1)[0][0][0] == node[0] for node in table.index_to_key]) > 0.95
    )


def test_ints_are_words(topics):
    numbered = [[100 * ord(word[0]) + int(word[1]) for word in text] for text in topics]
    first, second, other = DocumentEncoder(numbered, **SMALL).encode([[9700], [9701], [9800, 3]])
    assert first @ second > 0.5 > first @ other


def test_a_tokenizer_splits_the_documents_and_later_texts():
    encoder = DocumentEncoder(["猫が鳴く", "犬が吠える", "株が下がる"], tokenizer=list, **SMALL)
    assert encoder.search(["犬"], ["猫が鳴く", "犬が吠える"], 1)[0][0][0] == 1


def test_phrases_are_joined_in_later_texts(tmp_path):
    (path := tmp_path / "a.txt").write_text("new york is big\n" * 20 + "big is a\na is old\n")
    corpus = LineSentence(path)
    phrases = Phrases(corpus, threshold=0.01).freeze()
    encoder = DocumentEncoder(phrases[corpus], **SMALL)
    assert encoder.encode("new york").any()
    np.testing.assert_array_equal(encoder.encode("new york"), encoder.encode([["new_york"]])[0])


def test_words_of_another_tokenizer_are_split_at_white_space():
    encoder = DocumentEncoder([["U.S.", "shares"], ["the", "cat"]], **SMALL)
    np.testing.assert_array_equal(encoder.encode("U.S. dog cat"), encoder.encode([["U.S.", "cat"]])[0])
    with pytest.warns(UserWarning, match="'Cat,' is left out.*tokenizer=") as warnings:
        encoder.encode(["the Cat,"] * 3)
    assert len(warnings) == 1


@pytest.mark.parametrize("documents", [[], [""], [[], []], ["?!"], [None], iter(())])
def test_no_words_are_refused(documents):
    with pytest.raises(InputError, match="no words"):
        DocumentEncoder(documents)


@pytest.mark.parametrize(
    "documents", [["one"], ["one two three"], ["one two"] * 9, ["one", "two"], ["one", ""]]
)
def test_the_smallest_corpora_give_unit_vectors(documents):
    encoder = DocumentEncoder(documents)
    vectors = encoder.encode([*encoder.table.index_to_key, documents[0]])
    np.testing.assert_allclose(np.linalg.norm(vectors, axis=1), 1, rtol=1e-5)


@given(st.lists(st.lists(st.sampled_from("abcdef"), max_size=40), min_size=1, max_size=8).filter(any))
def test_any_small_corpus_gives_a_finite_table(documents):
    lengths = np.linalg.norm(DocumentEncoder(documents, vector_size=4, workers=1).table.vectors, axis=1)
    assert np.isfinite(lengths).all()
    assert lengths.all()


def test_a_text_of_a_million_words_is_fitted_and_encoded_whole(encoder):
    text = "police " * 999_000 + "fire " * 1000
    expected = 999 * encoder.table["police"].astype(float) + encoder.table["fire"]
    np.testing.assert_allclose(encoder.encode(text), expected / np.linalg.norm(expected), atol=1e-6)
    assert DocumentEncoder([text + "end"], **SMALL).table.index_to_key == ["police", "fire", "end"]


def test_memory_does_not_follow_the_corpus(topics, monkeypatch):
    monkeypatch.setattr(_training, "BLOCK_WORDS", 20_000)
    monkeypatch.setattr("gensim_pmivec._corpus.cache.MEMORY_BYTES", 1000)

    def peak(copies):
        tracemalloc.start()
        DocumentEncoder((text for _ in range(copies) for text in topics), **SMALL)
        result = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return result

    assert peak(200) < 1.2 * peak(10)


def test_the_settings_choose_the_vocabulary():
    def words(**settings):
        return DocumentEncoder(["a a a b b c d"], **SMALL, **settings).table.index_to_key

    assert words() == ["a", "b", "c", "d"]
    assert words(min_count=2) == ["a", "b"]
    assert words(max_final_vocab=3) == words(max_vocab_size=3) == ["a", "b", "c"]
    rule = {"a": RULE_DISCARD, "d": RULE_KEEP}
    assert words(min_count=2, trim_rule=lambda word, *_: rule.get(word)) == ["b", "d"]
    with pytest.raises(InputError, match=r"min_count=4.*highest count is 3"):
        words(min_count=4)


def test_a_seed_fixes_the_table(articles):
    def table(**settings):
        return DocumentEncoder(articles[:60], 32, deterministic=True, **settings).table.vectors

    one = table(workers=1)
    np.testing.assert_array_equal(table(workers=3), one)
    assert not np.allclose(table(workers=1, seed=2), one, atol=0.01)


@pytest.mark.parametrize(
    "settings",
    [
        {"vector_size": 1},
        {"vector_size": "8"},
        {"workers": 0},
        {"seed": -1},
        {"size": 8},
        {"tokenizer": "words"},
    ],
)
def test_bad_settings_are_refused_before_reading(settings):
    documents = iter(TEXTS)
    with pytest.raises((InputError, TypeError), match=next(iter(settings))):
        DocumentEncoder(documents, **settings)
    assert list(documents) == TEXTS


@pytest.mark.parametrize(
    ("documents", "advice"),
    [
        ("corpus.txt", "RawText"),
        ({"id": "text"}, "values"),
        (pd.DataFrame({"text": TEXTS}), "column"),
        ([TaggedDocument(["a"], [0])], "PMIDoc2Vec"),
        (["a", b"b"], "document 1 is b'b'"),
        (["a", 7], "document 1 is 7"),
        ([{"text": "a"}], "document 0"),
        ([[["a"]]], "document 0 holds"),
        ([(text,) for text in TEXTS], "rows of texts"),
        (list(enumerate(text * 5 for text in TEXTS)), "rows of texts"),
    ],
)
def test_what_is_no_document_is_refused(documents, advice):
    with pytest.raises((InputError, InputTypeError), match=advice):
        DocumentEncoder(documents)


def test_only_long_work_shows_progress(articles, capsys, monkeypatch):
    DocumentEncoder(articles[:60], **SMALL).encode(TEXTS)
    monkeypatch.setattr(_training, "QUIET_SECONDS", 0)
    monkeypatch.setattr(_training, "QUIET_WORDS", 0)
    encoder = DocumentEncoder(articles[:60], **SMALL, progress=False)
    encoder.encode(TEXTS, progress=False)
    assert capsys.readouterr() == ("", "")
    DocumentEncoder(articles[:60], **SMALL).encode(TEXTS)
    shown = capsys.readouterr().err
    assert all(step in shown for step in ("reading", "epoch 2/2", "fitting the table: 100%", "encoding"))


def test_search_ranks_by_cosine(encoder, articles):
    queries = ["bushfire near Sydney", "Arafat and Hamas"]
    vectors = encoder.encode(articles)
    results = encoder.search(queries, articles, 5)
    assert results == encoder.search(queries, vectors, 5)
    for found, cosines in zip(results, encoder.encode(queries) @ vectors.T, strict=True):
        np.testing.assert_allclose([cosine for _, cosine in found], np.sort(cosines)[:-6:-1], atol=1e-6)
        np.testing.assert_allclose(
            *zip(*((cosines[place], cosine) for place, cosine in found), strict=True), 1e-5
        )
    assert "Arafat" in articles[results[1][0][0]]


def test_search_passes_over_texts_with_no_known_word(encoder):
    unknown, found = encoder.search(["zzz", "police"], ["zzz", "fire", None, "police"], 10**9)
    assert unknown == []
    assert [place for place, _ in found] == [3, 1]
    assert encoder.search(["police"], []) == [[]]


def test_search_refuses_mistakes(encoder):
    with pytest.raises(InputTypeError, match="list of queries"):
        encoder.search("police", TEXTS)
    with pytest.raises(InputTypeError, match="several documents"):
        encoder.search(["police"], "police")
    with pytest.raises(InputError, match="rows of 64"):
        encoder.search(["police"], np.ones((3, 5)))
    with pytest.raises(InputError, match="is a vector"):
        encoder.search(["police"], pd.Series(list(encoder.encode(["", "fire"]))))
    with pytest.raises(InputError, match="rows of texts"):
        encoder.search(["police"], np.array([[7, "the police said"]], object))


def test_search_takes_vectors_of_any_length_on_either_side(encoder, articles):
    vectors = encoder.encode(articles)
    [[(place, cosine)]] = encoder.search(2 * vectors[7:8], 3 * vectors, 1)
    assert (place, cosine) == (7, pytest.approx(1))


def test_the_default_limit_on_words_warns(monkeypatch):
    monkeypatch.setattr(_training.hp, "MOST_TABLE_WORDS", 3)
    with pytest.warns(UserWarning, match="rarest 2 of 5 words"):
        DocumentEncoder(["a b c d e"], max_final_vocab=3)


def test_fitting_never_raises_the_users_limit_on_threads(monkeypatch):
    seen = []
    fit = _training.fit_table
    monkeypatch.setattr(_training, "fit_table", lambda *given: seen.extend(threadpool_info()) or fit(*given))
    with threadpool_limits(1):
        DocumentEncoder(TEXTS, workers=4)
    assert {library["num_threads"] for library in seen} == {1}


def test_an_encoder_can_be_pickled(encoder):
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(encoder)).encode(TEXTS), encoder.encode(TEXTS))
