import json
import math

import numpy as np
import pytest
from gensim.models import Word2Vec
from gensim.test.utils import datapath
from scipy.stats import pearsonr

from gensim_pmivec._corpus.tokenizer import lower_case
from gensim_pmivec.evaluation import (
    analogy_accuracy,
    corpus_pmi,
    evaluate,
    pmi_correlation,
    sentence_classification,
    sentence_similarity,
    tokenize,
    word_similarity,
)


def test_word_similarity_matches_gensim(news_vectors):
    path = datapath("wordsim353.tsv")
    pearson, spearman, unknown = news_vectors.evaluate_word_pairs(path)
    score = word_similarity(news_vectors, path)
    assert score.value == pytest.approx(spearman.statistic, abs=1e-6)
    assert score.coverage == pytest.approx(1 - unknown / 100)
    assert word_similarity(news_vectors, path, measure="pearson").value == pytest.approx(pearson[0], abs=1e-5)


def test_analogies_match_gensim(news_vectors):
    words = news_vectors.index_to_key
    rng = np.random.default_rng(0)
    questions = []
    for rank in [0, 0, 1] * 20:
        a, b, c = (words[i] for i in rng.choice(500, 3, replace=False))
        questions.append((a, b, c, news_vectors.most_similar([b, c], [a], restrict_vocab=500)[rank][0]))
    score = analogy_accuracy(news_vectors, [*questions, (*words[:3], words[500])], restrict_vocab=500)
    assert (score.value, score.covered, score.total) == (pytest.approx(2 / 3), 60, 61)


def test_the_commonest_spelling_stands_for_all(keyed):
    rows = {"Man": [1, 0, 0], "king": [1, 1, 0], "woman": [0, 0, 1], "queen": [1, 9, 9], "Woman": [0, 1, 1]}
    vectors = keyed(rows | {7: [0, 1, 1]})
    assert analogy_accuracy(vectors, [("man", "KING", "woman", "Queen")]).value == 1
    assert analogy_accuracy(vectors, [("man", "king", "woman", "queen")], case_sensitive=True).covered == 0
    assert analogy_accuracy(vectors, [("Man", "king", "woman", "queen")], case_sensitive=True).value == 0


def test_a_sentence_is_the_mean_of_its_known_words(news, news_vectors):
    rng = np.random.default_rng(0)
    pairs = [(news[i][:12], news[i + 1][:12], rng.random()) for i in range(40)]
    cosines = [news_vectors.n_similarity(a, b) for a, b, _ in pairs]
    expected = pearsonr(cosines, [rating for *_, rating in pairs]).statistic
    as_text = [(", ".join(a).title(), " ".join(b) + "!", rating) for a, b, rating in pairs]

    def encoder(sentences):
        return [news_vectors.get_mean_vector(words, pre_normalize=False) for words in sentences]

    for score in (
        sentence_similarity(news_vectors, pairs),
        sentence_similarity(news_vectors, [*as_text, ("the", "qqq", 1), ("", "the", 1)]),
        sentence_similarity(encoder, pairs),
    ):
        assert (score.value, score.covered) == (pytest.approx(expected, abs=1e-4), 40)


def test_tokenize_keeps_words_whole_in_any_script():
    assert tokenize("Don\u2019t 'quote' U.S.-made: हिन्दी, café!") == [
        *["Don't", "quote", "U", "S", "made", "हिन्दी", "café"]
    ]


@pytest.mark.parametrize("size", [200, 2000])
def test_the_perceptron_learns_what_no_line_divides_and_does_not_see_its_test(keyed, size):
    rng = np.random.default_rng(0)
    points = rng.choice([-1, 1], (size, 2)) + rng.normal(0, 0.1, (size, 2))
    vectors = keyed({f"w{n}": point for n, point in enumerate(points)})
    examples = [(f"w{n}", x * y > 0) for n, (x, y) in enumerate(points)]
    score = sentence_classification(vectors, [*examples, ("unknown", True)], folds=3)
    assert score.value > 0.99
    assert (score.covered, score.total) == (size, size + 1)
    noise = keyed({f"w{n}": rng.normal(size=50) for n in range(size)})
    chance = sentence_classification(noise, examples, folds=3)
    assert chance.low < 0.5 < chance.high
    assert chance == sentence_classification(noise, examples, folds=3)


def test_evaluate_gives_a_table_and_json(news, news_vectors):
    report = evaluate(news_vectors, corpus=news)
    data = json.loads(json.dumps(report.to_dict(), allow_nan=False))
    assert [row["total"] for row in data.values()][:6] == [353, 353, 999, 999, 19544, 1225]
    expected = pmi_correlation(news_vectors, corpus_pmi(news, news_vectors.index_to_key), min_count=5)
    assert data["Corpus PMI (count >= 5), Pearson"] == pytest.approx(expected.to_dict())
    table = str(report).split("\n\n")[0].splitlines()[1:]
    shown = {name: row for name, row in data.items() if name not in report.left_out}
    for line, (name, row) in zip(table, shown.items(), strict=True):
        assert line.startswith(name) and f"{row['value']:.3f}  " in line


def test_vectors_of_another_language_get_empty_scores(keyed):
    vectors = keyed({"собака": [1, 0], "кошка": [0, 1]})
    report = evaluate(vectors)
    assert all(row["value"] is None and row["covered"] == 0 for row in report.to_dict().values())
    assert "nan" not in str(report)
    assert math.isnan(sentence_classification(vectors, [(f"dog {n}", n % 2) for n in range(10)]).value)


@pytest.mark.parametrize(
    ("call", "error", "cause"),
    [
        (lambda v: evaluate(Word2Vec()), TypeError, r"pass the model's \.wv"),
        (lambda v: word_similarity(v, []), ValueError, "empty"),
        (lambda v: word_similarity(v, [("a", "b")]), ValueError, r"\(word, word, rating\)"),
        (lambda v: word_similarity(v, [("a", "b", math.nan)]), ValueError, "not a finite number"),
        (lambda v: word_similarity(v, [(3.0, "a", "b")]), ValueError, "must come last"),
        (lambda v: word_similarity(v, [("a", "b", 1)], measure="tau"), ValueError, "'spearman' or"),
        (lambda v: word_similarity(v, [("a", "broken", 1)]), ValueError, "'broken' holds NaN"),
        (lambda v: sentence_similarity(lambda s: [[1]], [("a", "b", 1)]), ValueError, "for 2 sentences"),
        (lambda v: sentence_classification(v, [("a", "x")] * 9), ValueError, "every label is 'x'"),
        (lambda v: sentence_classification(v, [("a", "x")] * 9 + [("b", "y")]), ValueError, "'y' has 1"),
    ],
)
def test_bad_input_is_named(keyed, call, error, cause):
    with pytest.raises(error, match=cause):
        call(keyed({"a": [1, 0], "b": [0, 1], "broken": [math.nan, 1]}))


@pytest.mark.parametrize("fold", [lower_case, str.lower, str])
def test_words_are_folded_as_raw_text_folds_them(keyed, fold):
    words = ["İstanbul", "L\u2019eau", "Cafe\u0301"]
    vectors = keyed({fold(word): [1, place] for place, word in enumerate(words)})
    pairs = [(word, plain, 1) for word in words for plain in ("istanbul", "l'eau", "café")]
    assert word_similarity(vectors, pairs).covered == 9
    assert sentence_similarity(vectors, pairs).covered == 9
    assert word_similarity(vectors, pairs, case_sensitive=True).covered == 0


def encode_at_random(sentences):
    return np.array([np.random.default_rng(int(sentence)).normal(size=30) for sentence in sentences])


def test_a_sentence_is_not_classified_by_its_own_copies():
    examples = [(str(number), number % 2) for number in range(100)] * 4
    score = sentence_classification(encode_at_random, examples)
    assert score.low < 0.5 < score.high < 0.7
    with pytest.raises(ValueError, match="not counting copies"):
        sentence_classification(encode_at_random, examples[:4] * 9)


def test_a_sentence_without_a_label_is_left_out():
    examples = [(str(number), number % 2) for number in range(40)]
    gaps = [(str(number), label) for number, label in enumerate([None, math.nan] * 10, 40)]
    expected = sentence_classification(encode_at_random, examples)
    assert sentence_classification(encode_at_random, examples + gaps) == expected
