"""A query leaves the model as it is, even when `wv` has changed since training."""

import copy
import pickle

import numpy as np
import pytest
from checks import assert_same, train

from gensim_pmivec import PMIVec

TEXT = [["a1", "a2", "unknown", "a3"], ["b1", "b2"]]
QUERIES = {
    "pmi": lambda model: model.pmi(["a1", "b1"], ["a2", "c1"]),
    "most_associated": lambda model: model.most_associated("a1"),
    "predict_output_word": lambda model: model.predict_output_word(["a1", "a2"]),
    "recommend": lambda model: model.recommend(TEXT),
    "recommender": lambda model: model.recommender().item_vectors,
    "held_out_loss": lambda model: model.held_out_loss(TEXT),
    "infer_vectors": lambda model: model.infer_vectors(TEXT, ["unknown"]).vectors,
    "sentence_vectors": lambda model: model.sentence_vectors(TEXT),
    "subword_vectors": lambda model: model.subword_vectors(bucket=50).vectors,
    "word_vectors": lambda model: model.word_vectors.vectors,
    "syn1neg": lambda model: np.array(model.syn1neg),
    "estimate_memory": lambda model: model.estimate_memory(),
    "start_from": lambda model: PMIVec.start_from(model, limit=9).wv.vectors,
}


def leave(wv):
    pass


def add_a_word(wv):
    wv.add_vectors(["added"], np.full((1, 12), 0.1, np.float32))


def reorder(wv):
    wv.set_vecattr(wv.index_to_key[-1], "count", 1000)
    wv.sort_by_descending_frequency()


@pytest.fixture(scope="module", params=["calibrated", "paper"])
def trained(request, topics, small):
    return PMIVec(topics, objective=request.param, **small)


@pytest.mark.parametrize("change", [leave, add_a_word, reorder])
def test_queries_change_neither_the_pickle_nor_later_training(trained, topics, change):
    asked = copy.deepcopy(trained)
    change(asked.wv)
    unasked = copy.deepcopy(asked)
    before = pickle.dumps(asked)
    for name, query in QUERIES.items():
        np.testing.assert_equal(query(asked), query(asked), err_msg=name)
        assert pickle.dumps(asked) == before, name
    for model in asked, unasked:
        train(model, topics)
    assert_same(asked, unasked)


def test_a_model_that_is_mapped_read_only_gives_the_same_answers_and_stays_mapped(trained, tmp_path):
    copy.deepcopy(trained).save(tmp_path / "model", sep_limit=0)
    mapped = PMIVec.load(tmp_path / "model", mmap="r")
    before = pickle.dumps(mapped)
    for name, query in QUERIES.items():
        np.testing.assert_equal(query(mapped), query(trained), err_msg=name)
        assert pickle.dumps(mapped) == before, name
        assert isinstance(mapped.wv.vectors, np.memmap), name
        assert isinstance(mapped._state.weights.scalars, np.memmap), name
    assert not mapped.wv.vectors.flags.writeable
    assert isinstance(mapped.syn1neg, np.memmap) == (mapped.objective == "paper")
