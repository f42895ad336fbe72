import copy
import pickle

import numpy as np
import pytest
from checks import assert_same, assert_sound, counts_of, purity, train
from gensim.models.phrases import Phrases
from gensim.utils import RULE_DEFAULT, RULE_DISCARD

from gensim_pmivec import PMIVec, RawText
from gensim_pmivec._core import rare_counts
from gensim_pmivec.callbacks import Checkpoint


def day_of(random, sessions=40, shelves=20, each=15):
    """A session has five items from one shelf. An item's name starts with its shelf."""
    return [
        [f"{chr(97 + shelf)}{n}" for n in random.integers(each, size=5)]
        for shelf in random.integers(shelves, size=sessions)
    ]


@pytest.fixture(scope="module")
def _shop():
    return PMIVec(day_of(np.random.default_rng(0), 2000), vector_size=32, workers=1)


@pytest.fixture
def shop(_shop):
    return copy.deepcopy(_shop)


def median_length(model):
    return np.median(np.linalg.norm(model.wv.vectors, axis=1))


def test_update_is_gensims_two_calls(shop):
    other, day = copy.deepcopy(shop), [["a1", "a-new", "a2"]] * 5
    assert shop.update(iter(day)) == ["a-new"]
    other.build_vocab(day, update=True)
    other.train(day, total_examples=len(day), total_words=15, epochs=other.epochs)
    assert_same(shop, other)


def test_lengths_and_quality_hold_over_400_updates(shop):
    random, before = np.random.default_rng(1), median_length(shop)
    for _ in range(400):
        shop.update(day_of(random))
    assert median_length(shop) == pytest.approx(before, rel=0.1) and purity(shop.wv) == 1


def test_an_item_that_sells_twice_a_day_joins_on_the_third_and_is_recommended(shop):
    random, joined = np.random.default_rng(1), []
    for _ in range(3):
        shop = pickle.loads(pickle.dumps(shop))
        joined.append(shop.update([*day_of(random), ["c1", "c-new", "c2"], ["c3", "c4", "c-new"]]))
    assert joined == [[], [], ["c-new"]] and shop.wv.get_vecattr("c-new", "count") == 6
    assert "c-new" in dict(shop.recommend([["c7", "c8"]], 14)[0])


def test_a_known_word_is_counted_however_rare_in_the_update(shop):
    before = shop.wv.get_vecattr("a1", "count")
    shop.update([["a1", "a2"]])
    assert shop.wv.get_vecattr("a1", "count") == before + 1


def test_rare_words_are_remembered_in_bounded_memory_and_not_spelled_out(shop, monkeypatch):
    monkeypatch.setattr(rare_counts, "MOST_WORDS", 50)
    for day in range(5):
        joined = shop.update([["a1", "a2"] * 9 + ["steady"], [f"secret-{day}-{n}" for n in range(40)] * 4])
    assert joined == ["steady"] and len(shop._state.rare_counts.words) == 50
    assert b"secret" not in pickle.dumps(shop)


def test_a_saved_model_cannot_confirm_a_guess_at_a_rare_word(shop):
    codes = [f"{n:06}" for n in np.random.default_rng(0).choice(10**6, 500, replace=False)]
    with pytest.warns(UserWarning, match="next to nothing"):
        shop.update([codes * 4])
    saved = pickle.loads(pickle.dumps(shop))
    guesses = [f"guess{n}" for n in range(1000)]
    assert len(copy.deepcopy(saved).update([codes])) == 500
    assert 25 < len(saved.update([guesses])) < 75


def test_nothing_is_kept_of_a_discarded_word(topics, small):
    def rule(word, count, min_count):
        return RULE_DISCARD if word.isdigit() else RULE_DEFAULT

    model = PMIVec([*topics, ["123456"] * 3], trim_rule=rule, **small | {"min_count": 5})
    model.update([["a1", "a2", "123456"]], trim_rule=rule)
    assert model._state.rare_counts.sketched() == rare_counts.RareCounts()
    assert model.update([["a1", "a2"], ["123456"] * 4]) == []


@pytest.mark.parametrize(
    ("refusal", "error"),
    [("checkpoint", FileExistsError), ("rule", ZeroDivisionError), ("key type", ValueError)],
)
def test_a_refused_update_changes_nothing(shop, tmp_path, refusal, error):
    before, day = copy.deepcopy(shop), [["a1", "a-new", "a2", "7"]] * 5 + [["a1", "rare"]] * 3
    (tmp_path / "taken").write_text("another run")
    if refusal == "key type":
        for model in shop, before:
            model.update([[8, "a1"]] * 5)
    with pytest.raises(error):
        shop.update(
            [*day, ["8"]],
            callbacks=[Checkpoint(tmp_path / "taken")] * (refusal == "checkpoint"),
            trim_rule=(lambda *_: 1 / 0) if refusal == "rule" else None,
        )
    assert shop.update(day) == before.update(day) == ["a-new", "7"]
    assert counts_of(shop) == counts_of(before)
    assert_same(shop, before)


def test_gensims_two_calls_join_the_models_phrases_as_update_does(topics_file, small):
    model = PMIVec(RawText(topics_file), **small)
    model.phrases = Phrases([["new", "york"]] * 9, min_count=1, threshold=0.1).freeze()
    topics_file.write_text("a1 New York a2\n" * 9)
    other = copy.deepcopy(model)
    assert model.update(RawText(topics_file)) == ["new_york"]
    other.build_vocab(RawText(topics_file), update=True)
    other.train(RawText(topics_file), total_examples=9, total_words=27, epochs=other.epochs)
    assert_same(model, other)


def test_a_new_word_starts_among_its_contexts(shop):
    shop.build_vocab([["d1", "d2", "d-new", "d3"]] * 5 + [["alone"]] * 5, update=True)
    assert {word[0] for word, _ in shop.wv.most_similar("d-new")} == {"d"} and "alone" in shop.wv
    with pytest.raises(KeyError, match="no text has trained it"):
        shop.pmi("d-new", "d1")


def test_an_empty_update_warns_and_a_blank_model_is_built(shop, topics, small):
    before = copy.deepcopy(shop)
    with pytest.warns(UserWarning, match="no words"):
        assert shop.update([]) == []
    assert_same(shop, before)
    blank = PMIVec(**small)
    assert len(blank.update(topics)) == 40
    assert_same(blank, PMIVec(topics, **small))


def test_dropping_keeps_all_else_in_step(shop):
    wv, before = shop.wv, copy.deepcopy(shop)
    wv.vectors_lockf[wv.get_index("b1")] = 0
    wv.most_similar("a9")
    gone = [f"a{n}" for n in range(8)]
    assert shop.drop([*gone, "a0", "unknown"]) == gone and shop.wv is wv
    assert wv.index_to_key == [word for word in before.wv.index_to_key if word not in gone]
    np.testing.assert_array_equal(wv.vectors, before.wv[wv.index_to_key])
    np.testing.assert_allclose(shop.syn1neg, before.word_vectors[wv.index_to_key], atol=1e-6)  # computed
    assert shop.pmi("c1", "c2") == before.pmi("c1", "c2") and len(shop.cum_table) == len(wv)
    assert not {*dict(wv.most_similar("a9")), *dict(shop.recommend([["a9"]])[0])} & {*gone}
    train(shop, day_of(np.random.default_rng(1), 400))
    assert_sound(shop)
    np.testing.assert_array_equal(wv["b1"], before.wv["b1"])
    with pytest.raises(TypeError, match="list of words"):
        shop.drop("b1")
    with pytest.raises(ValueError, match="every word"):
        shop.drop(wv.index_to_key)


def test_vectors_are_inferred_for_words_phrases_and_senses_and_the_model_stays(shop):
    before = pickle.dumps(shop)
    text = [["e1", "typo", "e2"], ["f1", "big", "box", "f2"], ["g1", "a1", "g2"], ["lonely", "big"], ["box"]]
    with pytest.warns(UserWarning, match=r"left out.*\['lonely', 'absent'\]"):
        found = shop.infer_vectors(iter(text), ["typo", "big box", ("big", "box"), "a1", "lonely", "absent"])
    assert pickle.dumps(shop) == before and found.expandos["count"].tolist() == [1] * 4
    assert [shop.wv.similar_by_vector(vector, 1)[0][0][0] for vector in found.vectors] == [*"effg"]
    assert np.linalg.norm(found["typo"]) == pytest.approx(median_length(shop), rel=0.2)


def test_raw_text_is_split_by_the_recipe(topics_file, small):
    model = PMIVec(RawText(topics_file), **small)
    found = model.infer_vectors(["B1, Self-Rule; b2!"], ["Self-Rule"])
    assert model.wv.similar_by_vector(found["Self-Rule"], 1)[0][0][0] == "b"
    with pytest.raises(TypeError, match="list of words"):
        model.infer_vectors(["b1 x"], "x")
    model.init_weights()
    with pytest.raises(RuntimeError, match="trained model"):
        model.infer_vectors(["b1 x"], ["x"])


def test_counting_in_parts_before_any_training_is_no_update(topics, small):
    whole, parts = PMIVec(**small), PMIVec(**small)
    whole.build_vocab(topics)
    parts.build_vocab(topics[:-4])
    parts.build_vocab(topics[-4:], update=True)
    for model in whole, parts:
        train(model, topics)
    assert median_length(parts) == pytest.approx(median_length(whole), rel=0.1)


@pytest.mark.parametrize(("old", "new"), [(int, str), (str, int), (str, "{}.0".format)])
def test_items_that_are_spelled_otherwise_are_refused(small, old, new):
    model = PMIVec([[old(n), old(n + 1)] for n in range(20)] * 5, **small)
    for call in lambda words: model.update([words]), model.drop:
        with pytest.raises(ValueError, match="as the model has them"):
            call([*map(old, range(20)), new(3)])
    assert len(model.wv) == 21


def test_text_that_is_split_otherwise_gets_a_warning(topics_file, small):
    model = PMIVec(RawText(topics_file), **small)
    topics_file.write_text(topics_file.read_text().replace("a1", "A1").replace("a2", "A2"))
    with pytest.warns(UserWarning, match="cased otherwise"):
        model.update(corpus_file=topics_file)


def test_items_that_never_met_another_are_recommended_only_by_their_counts():
    random = np.random.default_rng(0)
    sessions = [*day_of(random, 2000), *([f"lone{n}"] for n in range(100))]
    model = PMIVec([sessions[n] for n in random.permutation(2100)], min_count=1, workers=1)
    after_lone, after_both, after_none = model.recommend([["lone1"], ["a1", "lone1"], []])
    assert after_lone == after_none and {item[0] for item, _ in after_both} == {"a"}
