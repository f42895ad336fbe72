import copy
import math
from functools import partial

import numpy as np
import pytest
from gensim.models import FastText
from gensim.test.utils import datapath

from gensim_pmivec.evaluation import (
    Report,
    analogy_accuracy,
    average,
    compare,
    evaluate,
    read_word_pairs,
    sentence_classification,
    sentence_similarity,
    word_similarity,
)

GERMAN = ["der", "die", "das", "in", "an", "so", "war", "a", "the", "of", "häuser", "haus", "hause"]


@pytest.fixture(scope="module")
def with_ngrams():
    return FastText([GERMAN] * 9, vector_size=8, bucket=2000, min_count=1, workers=1).wv


def test_only_the_sets_that_are_hardly_covered_are_left_out(keyed):
    words = {word.lower() for pair in read_word_pairs(datapath("wordsim353.tsv")) for word in pair[:2]}
    rng = np.random.default_rng(0)
    report = evaluate(keyed({word: rng.normal(size=4) for word in [*sorted(words), *GERMAN]}))
    table, notes = str(report).split("\n\n")
    assert [line[:11] for line in table.splitlines()[1:]] == ["WordSim-353"] * 2
    assert list(report.left_out) == list(report.scores)[2:]
    assert notes.splitlines() == list(dict.fromkeys(report.left_out.values()))
    # Every story has a known word, and so a vector. Programs can still read the score.
    stories = report.to_dict()["Lee news stories, Pearson"]
    assert stories["covered"] == 1225 and stories["word_coverage"] < 0.2 and math.isfinite(stories["value"])
    assert f"only {stories['word_coverage']:.1%} of its words" in stories["note"]
    assert "note" not in report.to_dict()["WordSim-353, Pearson"]


def test_word_coverage_counts_each_word_once_whatever_its_case(keyed):
    vectors = keyed({"a": [1, 0], "b": [0, 1], "zero": [0, 0]})
    sentences = ["A a a b", "a x", "a Y y", "b zero"]
    scores = [
        word_similarity(vectors, [("a", "A", 1), ("b", "x", 2), ("y", "zero", 3)]),
        analogy_accuracy(vectors, [("a", "A", "b", "x"), ("Y", "y", "a", "zero")]),
        sentence_similarity(vectors, [(*sentences[:2], 1), (*sentences[2:], 2)]),
        sentence_classification(vectors, zip(sentences, [0, 1, 0, 1], strict=True), folds=2),
    ]
    assert [score.word_coverage for score in scores] == [2 / 5] * 4
    assert "40.0% of words known" in str(scores[2])
    assert "mine is hardly covered: only 40.0%" in str(Report({"mine": scores[0]}))
    half = word_similarity(vectors, [("a", "x", 1)])
    assert "hardly" not in str(Report({"mine": half}))
    assert average([scores[0], half]).word_coverage == pytest.approx(0.45)
    assert sentence_similarity(lambda texts: np.eye(2), [("a", "b", 1)]).word_coverage is None
    assert sentence_similarity(vectors, [("", "!", 1)]).word_coverage == 0


def test_unknown_words_are_scored_by_the_ngrams_of_their_folded_spelling(with_ngrams, keyed):
    unknown = ["häusern", "hauses", "l'eau", "waren", "dieser", "anders"]
    stored = keyed({word: with_ngrams[word] for word in GERMAN + unknown})
    typed = [word.upper().replace("'", "\u2019") for word in unknown]
    pairs = [(a, b, n % 7) for n, (a, b) in enumerate((a, b) for a in typed for b in GERMAN)]
    sentences = [(f"{a} der", f"{b} {a}", rating) for a, b, rating in pairs]
    examples = [(word, word in typed[:3]) for word in typed * 6]
    for test, items in (
        (word_similarity, pairs),
        (sentence_similarity, sentences),
        (partial(sentence_classification, folds=3), examples),
    ):
        score, expected = test(with_ngrams, items), test(stored, items)
        assert (score.value, score.covered) == (pytest.approx(expected.value, abs=1e-6), len(items))
        assert score.word_coverage == (0 if items is examples else 13 / 19)
    as_typed = keyed({word: with_ngrams[word] for word in GERMAN + typed})
    assert word_similarity(with_ngrams, pairs, case_sensitive=True) == word_similarity(
        as_typed, pairs, case_sensitive=True
    )


def test_scores_with_and_without_ngrams_compare_on_the_stored_words(with_ngrams, keyed):
    plain = keyed({word: with_ngrams[word] for word in GERMAN})
    pairs = [(word, "haus", len(word)) for word in [*GERMAN, "hauses"]]
    result = compare(word_similarity(with_ngrams, pairs), word_similarity(plain, pairs))
    assert (result.difference.value, result.difference.covered) == (0, len(GERMAN))


def test_ngrams_do_not_make_a_foreign_set_covered_nor_enter_analogies(with_ngrams):
    report = evaluate(with_ngrams)
    assert report.scores["SimLex-999, Spearman"].covered == 999
    assert report.left_out.keys() == report.scores.keys() and "Spearman" not in str(report)
    questions = [("der", "die", "haus", "häuser"), ("der", "die", "hauses", "häuser")]
    assert analogy_accuracy(with_ngrams, questions).covered == 1


def test_missing_or_broken_ngrams(with_ngrams):
    pairs = [("haus", "x", 1), ("haus", "der", 2)]
    for settings in {"max_n": 0}, {"min_n": 5, "bucket": 10}:
        vectors = FastText([GERMAN], vector_size=8, min_count=1, workers=1, **settings).wv
        assert word_similarity(vectors, pairs).covered == 1
    broken = copy.deepcopy(with_ngrams)
    broken.vectors_ngrams[:] = np.nan
    with pytest.raises(ValueError, match="n-grams of 'x' hold NaN"):
        word_similarity(broken, pairs)
