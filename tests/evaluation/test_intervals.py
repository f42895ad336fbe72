import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from gensim_pmivec.evaluation import analogy_accuracy, average, compare, word_similarity


def at_cosines(keyed, cosines):
    """Vectors in which a0 and b0 have the first cosine, a1 and b1 the second, and so on."""
    rows = {f"a{n}": [1, 0] for n in range(len(cosines))}
    return keyed(rows | {f"b{n}": [c, np.sqrt(1 - c * c)] for n, c in enumerate(cosines)})


def rated(ratings):
    return [(f"a{n}", f"b{n}", rating) for n, rating in enumerate(ratings)]


@pytest.mark.parametrize("measure", ["pearson", "spearman"])
def test_intervals_hold_the_truth_95_times_in_100(keyed, measure):
    rng = np.random.default_rng(0)
    r = np.array([0.8, 0.8 / np.sqrt(1 + 0.4**2)])
    truth = r if measure == "pearson" else 6 / np.pi * np.arcsin(r / 2)
    hits = []
    for _ in range(300):
        ratings, error, more_error = rng.normal(size=(3, 80))
        good = 0.8 * ratings + 0.6 * error
        first, second = (
            word_similarity(at_cosines(keyed, found / 10), rated(ratings), measure=measure)
            for found in (good, good + 0.4 * more_error)
        )
        gap = compare(first, second).difference
        hits.append([first.low < truth[0] < first.high, gap.low < truth[0] - truth[1] < gap.high])
    np.testing.assert_allclose(np.mean(hits, axis=0), 0.95, atol=0.035)


def test_accuracy_has_wilsons_interval_and_repeats_do_not_narrow_it(keyed):
    vectors = keyed({f"w{n}": row for n, row in enumerate(np.random.default_rng(0).normal(size=(1300, 8)))})
    questions = []
    for n in range(400):
        a, b, c = (f"w{3 * n + offset}" for offset in range(3))
        questions.append((a, b, c, vectors.most_similar([b, c], [a])[n % 4 == 0][0]))
    once, repeated = analogy_accuracy(vectors, questions), analogy_accuracy(vectors, questions * 9)
    wilson = stats.binomtest(300, 400).proportion_ci(method="wilson")
    assert (once.value, once.low, once.high) == pytest.approx((0.75, *wilson), abs=1e-3)
    assert repeated.high - repeated.low > once.high - once.low


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.lists(st.tuples(st.integers(-3, 3), st.integers(0, 3)), min_size=1, max_size=12))
def test_any_ratings_give_scipys_value_within_a_sound_interval(keyed, items):
    found, ratings = np.array(items).T
    score = word_similarity(at_cosines(keyed, found / 3), rated(ratings))
    if len(items) < 4 or np.ptp(found) == 0 or np.ptp(ratings) == 0:
        assert score.to_dict()["value"] is None
    else:
        assert score.value == pytest.approx(stats.spearmanr(found, ratings).statistic)
        assert -1 <= score.low <= score.value <= score.high <= 1
        assert not compare(score, score).significant


def test_a_comparison_uses_only_the_items_that_both_know(keyed):
    rng = np.random.default_rng(0)
    ratings = rng.random(100)
    good, poor = at_cosines(keyed, ratings**2), at_cosines(keyed, rng.random(60))
    result = compare(word_similarity(good, rated(ratings)), word_similarity(poor, rated(ratings)))
    assert (result.first.covered, result.difference.covered, result.difference.total) == (60, 60, 100)
    assert result.difference.value == pytest.approx(1 - word_similarity(poor, rated(ratings[:60])).value)
    assert result.significant


def test_an_average_weighs_sets_alike_and_can_be_compared(keyed):
    rng = np.random.default_rng(0)
    sets = rated(rng.random(30)), rated(rng.random(90))
    first, second = (
        [word_similarity(vectors, pairs) for pairs in sets]
        for vectors in (at_cosines(keyed, rng.random(90)), at_cosines(keyed, rng.random(90)))
    )
    mean = average(first)
    assert (mean.value, mean.total) == (pytest.approx((first[0].value + first[1].value) / 2), 120)
    assert average([mean, second[0]]).value == pytest.approx((mean.value + second[0].value) / 2)
    assert mean.high - mean.low < first[0].high - first[0].low
    assert compare(mean, average(second)).difference.value == pytest.approx(
        mean.value - average(second).value
    )


def test_unlike_scores_are_refused(keyed):
    vectors, pairs = at_cosines(keyed, np.linspace(0, 1, 5)), rated([1, 3, 2, 5, 4])
    score = word_similarity(vectors, pairs)
    with pytest.raises(ValueError, match="different test sets"):
        compare(score, word_similarity(vectors, pairs[::-1]))
    with pytest.raises(ValueError, match="pearson and spearman"):
        average([score, word_similarity(vectors, pairs, measure="pearson")])
    with pytest.raises(TypeError, match="expected a Score"):
        compare(vectors, vectors)
