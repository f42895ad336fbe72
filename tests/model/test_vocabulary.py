import copy

import numpy as np
import pytest
from checks import arrays, assert_same, assert_sound, counts_of, purity, train
from gensim.models import KeyedVectors, Word2Vec

from gensim_pmivec import PMIVec

NEW_TEXT = [["e1", "e2", "e3", "a1"] * 3] * 50


@pytest.mark.parametrize(
    "settings", [{}, {"max_vocab_size": 2000}, {"max_final_vocab": 300}, {"sorted_vocab": 0}, {"sample": 20}]
)
def test_a_files_vocabulary_is_gensims(lee, tmp_path, settings):
    path = tmp_path / "lee.txt"
    path.write_text("\n".join(map(" ".join, lee)), encoding="utf-8")
    ours, theirs = (kind(**{"sample": 1e-3} | settings) for kind in (PMIVec, Word2Vec))
    ours.build_vocab(corpus_file=path), theirs.build_vocab(lee)
    assert counts_of(ours) == counts_of(theirs)
    np.testing.assert_allclose(ours.wv.expandos["sample_int"], theirs.wv.expandos["sample_int"], rtol=1e-6)
    np.testing.assert_allclose(ours.cum_table, theirs.cum_table, atol=1)


def test_an_update_keeps_old_rows_and_trains_new_ones(model):
    before = [array.copy() for array in arrays(model)]
    model.build_vocab(NEW_TEXT, update=True)
    for old, new in zip(before, arrays(model), strict=True):
        np.testing.assert_array_equal(new[:40], old)
    train(model, NEW_TEXT, epochs=10)
    assert model.wv.most_similar("e1")[0][0] in NEW_TEXT[0]
    assert_sound(model)


@pytest.mark.parametrize("sample", [0.01, "auto"])
def test_an_update_subsamples_by_the_merged_counts(topics, sample):
    stepwise, at_once = PMIVec(sample=sample), PMIVec(sample=sample)
    stepwise.build_vocab(topics), stepwise.build_vocab(NEW_TEXT, update=True)
    at_once.build_vocab(topics + NEW_TEXT)
    for word in at_once.wv.index_to_key:
        assert stepwise.wv.get_vecattr(word, "sample_int") == at_once.wv.get_vecattr(word, "sample_int")


def test_new_int_tokens_are_not_taken_for_rows(small):
    model = PMIVec([[10, 11, 12]], **small)
    model.build_vocab([[0, 1, 10]], update=True)
    assert dict(counts_of(model)) == {10: 2, 11: 1, 12: 1, 0: 1, 1: 1}


@pytest.mark.parametrize(
    ("words", "size", "sample"),
    [
        (20_000, 10**6, 1e-3),
        (60_000, 12 * 10**6, 2.5e-4),
        (60_000, 10**9, 1e-4),
        (12_000, 10**9, 1e-3),
        (50, 10**6, 0.5),
    ],
)
def test_the_automatic_sample_is_gensims_but_for_much_text_or_few_words(words, size, sample):
    model = PMIVec(vector_size=2)
    model.corpus_total_words = size
    model.build_vocab_from_freq(dict.fromkeys(range(words), size // words))
    assert model.sample == sample


def test_a_sample_set_later_is_kept(topics):
    model = PMIVec()
    model.sample = 0.02
    model.build_vocab(topics)
    assert model.sample == 0.02


def test_locked_words_do_not_move(model, topics):
    before = model.wv.vectors.copy()
    model.wv.vectors_lockf[::2] = 0
    train(model, topics, epochs=3)
    assert (model.wv.vectors != before).any(axis=1).tolist() == [False, True] * 20
    before = model.wv.vectors.copy()
    model.wv.vectors_lockf = np.zeros(1)
    model.build_vocab(NEW_TEXT, update=True)
    with pytest.warns(UserWarning, match="locks every word"):
        train(model, topics, epochs=3)
    np.testing.assert_array_equal(model.wv.vectors[:40], before)


def test_vectors_from_a_file_can_be_locked_in(model, topics, tmp_path):
    (tmp_path / "v.txt").write_text("2 12\nb3" + " 0.25" * 12 + "\nc3" + " 0" * 12 + "\n")
    model.wv.intersect_word2vec_format(tmp_path / "v.txt", lockf=0)
    train(model, topics, epochs=2)
    assert model.wv[["b3", "c3"]].tolist() == [[0.25] * 12, [0] * 12]
    assert_sound(model)


@pytest.mark.parametrize("kind", [PMIVec, Word2Vec])
def test_reset_from_trains_and_shares_nothing(kind, topics, small):
    other, model = kind(topics, **small), PMIVec(**small)
    model.reset_from(other)
    train(model, topics, epochs=2)
    assert purity(model.wv) == 1
    model.build_vocab(NEW_TEXT, update=True)
    assert len(other.wv) == 40


def test_rows_follow_added_and_sorted_words(model, topics):
    pmi = model.pmi("a1", "a2")
    model.wv.add_vectors(["extra"], np.full((1, 12), 0.1))
    model.wv.set_vecattr("extra", "count", 1000)
    model.wv.sort_by_descending_frequency()
    assert model.wv.index_to_key[0] == "extra"
    assert model.pmi("a1", "a2") == pmi
    train(model, [*topics, ["extra", "a1"]])
    assert_sound(model)


def test_locks_are_never_silently_reordered(model, topics):
    model.wv.vectors_lockf[model.wv.get_index("c5")] = 0
    before = model.wv["c5"].copy()
    model.wv.set_vecattr("c5", "count", 1000)
    model.wv.sort_by_descending_frequency()
    with pytest.raises(ValueError, match="update_weights"):
        train(model, topics)
    model.update_weights()
    train(model, topics)
    np.testing.assert_array_equal(model.wv["c5"], before)


def test_a_second_build_vocab_starts_afresh_unless_it_fails(model, small):
    before = copy.deepcopy(model)
    with pytest.raises(RuntimeError, match="leaves no words"):
        model.build_vocab(NEW_TEXT, min_count=9999)
    assert_same(model, before)
    model.build_vocab(NEW_TEXT, min_count=1)
    train(model, NEW_TEXT, epochs=2)
    assert_same(model, PMIVec(NEW_TEXT, **small))


def test_the_null_word_has_one_row(topics, small):
    model = PMIVec(topics, null_word=1, **small)
    model.build_vocab(NEW_TEXT, update=True)
    train(model, NEW_TEXT)
    assert model.wv.index_to_key.count("\0") == 1
    assert_sound(model)


def test_the_steps_of_build_vocab_and_a_dry_run(topics, small, model):
    stepwise = PMIVec(**small)
    assert stepwise.scan_vocab(topics) == (7200, 600)
    assert stepwise.prepare_vocab(dry_run=True, min_count=180)["num_retained_words"] < 40
    assert stepwise.prepare_vocab()["num_retained_words"] == 40
    stepwise.prepare_weights()
    train(stepwise, topics, epochs=2)
    assert_same(stepwise, model)


@pytest.mark.parametrize("objective", ["calibrated", "paper"])
def test_estimate_memory_counts_our_arrays(topics, small, objective):
    model = PMIVec(topics, objective=objective, **small)
    report, (vectors, word, scalars) = model.estimate_memory(), (a.nbytes for a in arrays(model))
    expected = [vectors, word if objective == "paper" else None, scalars]
    assert [report.get(part) for part in ("vectors", "syn1neg", "scalars")] == expected
    assert report.pop("total") == sum(report.values())


@pytest.mark.parametrize("change", [np.float64, np.asfortranarray, lambda array: np.repeat(array, 2, 0)[::2]])
@pytest.mark.parametrize("objective", ["calibrated", "paper"])
def test_arrays_of_another_layout_are_copied(topics, small, change, objective):
    expected = copy.deepcopy(model := PMIVec(topics, objective=objective, **small))
    model.wv.vectors = change(model.wv.vectors)
    if objective == "paper":
        model.syn1neg = change(model.syn1neg)
    train(model, topics), train(expected, topics)
    assert_same(model, expected)


@pytest.mark.parametrize("change", [lambda a: a[:9], lambda a: a[:, :5], lambda a: a * np.nan, np.ravel])
@pytest.mark.parametrize("name", ["vectors", "syn1neg"])
def test_arrays_that_cannot_be_trained_are_named(topics, small, change, name):
    model = PMIVec(topics, objective="calibrated" if name == "vectors" else "paper", **small)
    owner = model.wv if name == "vectors" else model
    setattr(owner, name, change(getattr(owner, name)))
    with pytest.raises(ValueError, match=name):
        train(model, topics)


def test_what_needs_hierarchical_softmax_says_so(model, topics):
    for call in lambda: model.score(topics), model.create_binary_tree:
        with pytest.raises(RuntimeError, match="hierarchical softmax"):
            call()


def test_the_remaining_inherited_methods(model, topics):
    assert str(model) == "PMIVec<vocab=40, vector_size=12, alpha=0.025>"
    assert [event["event"] for event in model.lifecycle_events][-3:] == ["train", "train", "created"]
    with pytest.deprecated_call():
        assert model.seeded_vector("a", 12).shape == (12,)
    with pytest.deprecated_call():
        model.init_sims(replace=True)
    np.testing.assert_allclose(np.linalg.norm(model.wv.vectors, axis=1), 1, rtol=1e-5)
    train(model, topics)
    assert purity(model.wv) == 1


def test_a_replaced_wv_is_followed(model, topics):
    replacement = KeyedVectors(12)
    replacement.add_vectors(["b1", "a1"], model.wv[["b1", "a1"]])
    replacement.set_vecattr("a1", "count", 5)
    expected = model.word_vectors["a1"].copy()
    model.wv = replacement
    np.testing.assert_array_equal(model.word_vectors["a1"], expected)
    assert train(model, topics)[1] == 7200
