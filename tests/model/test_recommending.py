import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gensim_pmivec import PMIVec, evaluation
from gensim_pmivec._queries import ranking
from gensim_pmivec.callbacks import EarlyStopping


@pytest.fixture(scope="module")
def split(visits):
    return evaluation.hold_out_last(visits, at_most=500)


@pytest.fixture(scope="module")
def shop(split):
    return PMIVec(split[0], vector_size=40, workers=1)


def items_of(ranked):
    return [item for item, _ in ranked]


def test_recent_items_count_more(shop):
    forward, backward = shop.recommend([["SKU-10", "SKU-200"], ["SKU-200", "SKU-10"]], topn=3)
    assert all(abs(int(item[4:]) - 200) < 6 for item in items_of(forward))
    assert all(abs(int(item[4:]) - 10) < 6 for item in items_of(backward))


def test_unknown_items_are_skipped_and_none_known_gives_the_commonest(shop):
    plain, mixed, unknown, empty = shop.recommend([["SKU-5"], ["gone", "SKU-5", "new"], ["gone"], []])
    assert mixed == plain
    assert items_of(unknown) == items_of(empty) == shop.wv.index_to_key[:10]


def test_seen_items_are_left_out_however_old_and_candidates_limit_the_rest(shop):
    history = [f"SKU-{n}" for n in [49, *range(100, 130), 50]]
    assert not set(items_of(shop.recommend([history], 10**6)[0])) & set(history)
    assert len(shop.recommend([history], 10**6)[0]) == 300 - len(history)
    assert "SKU-50" in items_of(shop.recommend([history], exclude_seen=False)[0])
    candidates = {"SKU-250", "SKU-51", "SKU-50", "gone"}
    assert items_of(shop.recommend([history], candidates=candidates)[0]) == ["SKU-51", "SKU-250"]
    assert shop.recommend([history], candidates=[]) == [[]]
    assert shop.recommend([]) == []


@pytest.mark.parametrize("histories", ["SKU-1", ["SKU-1", "SKU-2"], [1, 2], 7, [{"SKU-1"}], {"a": ["SKU-1"]}])
def test_what_is_not_a_list_of_histories_is_refused(shop, histories):
    with pytest.raises(TypeError, match="histor"):
        shop.recommend(histories)


def test_items_may_be_numbers_in_any_container(visits):
    numbers = [[int(item[4:]) + 1000 for item in session] for session in visits]
    model = PMIVec(numbers, vector_size=16, epochs=1)
    expected = model.recommend(numbers[:3])
    for histories in np.array(numbers[:3]), pd.Series(numbers[:3]), map(tuple, numbers[:3]):
        assert model.recommend(histories) == expected
    assert items_of(model.recommend([[7]])[0]) == model.wv.index_to_key[:10]  # 7 is a row, but not an item
    with pytest.warns(UserWarning, match="of type str.*of type int"):
        model.recommend([["1007"]])


@pytest.mark.parametrize("search", ["numpy", "faiss"])
def test_an_inner_product_index_gives_the_same_ranking(shop, visits, search):
    recommender = shop.recommender()
    queries, vectors = recommender.query_vectors(visits[:600]), recommender.item_vectors
    if search == "faiss":
        index = pytest.importorskip("faiss").IndexFlatIP(vectors.shape[1])
        index.add(vectors)
        rows = index.search(queries, 10)[1]
    else:
        rows = np.argsort(-queries @ vectors.T)[:, :10]
    found = shop.recommend(visits[:600], exclude_seen=False)
    scores = np.take_along_axis(queries @ vectors.T, rows, 1)
    np.testing.assert_allclose([[score for _, score in each] for each in found], scores, atol=1e-5)
    assert np.mean(np.array(recommender.items)[rows] == [items_of(each) for each in found]) > 0.999


@given(st.integers(1, 300), st.integers(1, 9), st.integers(1, 40), st.integers(10, 400))
def test_the_blocked_search_is_a_stable_sort(items, queries, topn, at_a_time):
    random = np.random.default_rng(items)
    vectors, asked = (random.integers(-3, 4, (count, 3)).astype(np.float32) for count in (items, queries))
    barred = np.nonzero(random.random((queries, items)) < 0.2)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(ranking, "SCORES_AT_A_TIME", at_a_time)
        rows, scores = ranking.best_items(vectors, asked, topn, barred)
    exact = asked @ vectors.T
    exact[barred] = -np.inf
    for found, values, row in zip(rows, scores, exact, strict=True):
        assert list(found[values > -np.inf]) == [
            n for n in np.argsort(-row, kind="stable")[:topn] if row[n] > -np.inf
        ]


def test_the_last_items_are_not_trained_on(visits, split):
    training, test = split
    assert len(test) == 500
    assert [whole for whole, part in zip(visits, training, strict=True) if part == whole[:-1]] == test
    assert sum(map(len, training)) == sum(map(len, visits)) - 500


def test_it_comes_near_counts_and_far_above_popularity(shop, split):
    scores = evaluation.next_item(shop, split[1], split[0]).scores
    assert scores["Hit rate"].value > 0.93 * scores["Hit rate, counts"].value > 0.9
    assert scores["Hit rate, popularity"].high < 0.1
    assert evaluation.compare(scores["NDCG"], scores["NDCG, popularity"]).significant
    assert scores["Coverage"].value > 0.95 > 0.1 > scores["Coverage, popularity"].value


def test_the_scores_on_numbers_worked_by_hand():
    class Fixed:
        def recommend(self, histories, topn, exclude_seen):
            return [[("a", 2), ("b", 1)] for _ in histories]

    training = [["c", "d"], ["c", "d"], ["c", "a"], ["b", "b", "b", "b"], ["e"]]
    scores = evaluation.next_item(Fixed(), [["c", last] for last in "abdx"], training, topn=2).scores
    assert {name: score.value for name, score in scores.items()} == pytest.approx({
        "Hit rate": 0.5, "Hit rate, popularity": 0.5, "Hit rate, counts": 0.5,
        "NDCG": (1 + 1 / np.log2(3)) / 4, "NDCG, popularity": (1 + 1 / np.log2(3)) / 4,
        "NDCG, counts": (1 + 1 / np.log2(3)) / 4,
        "Coverage": 0.4, "Coverage, popularity": 0.4, "Coverage, counts": 0.4,
    })  # fmt: skip


@pytest.mark.parametrize(("measure", "name"), [("hit_rate", "Hit rate"), ("ndcg", "NDCG")])
def test_early_stopping_follows_the_ranking(split, measure, name):
    training, test = split
    stopping = EarlyStopping(test, measure=measure, topn=3, patience=9)
    model = PMIVec(training, vector_size=16, epochs=2, workers=1, callbacks=[stopping])
    score = evaluation.next_item(model, test, training, topn=3).scores[name]
    assert stopping.losses[-1] == pytest.approx(1 - score.value)
    stopping = EarlyStopping(test, measure=measure, min_delta=0.05)
    assert len(PMIVec(training, vector_size=16, epochs=50, callbacks=[stopping]).loss_history) < 10
