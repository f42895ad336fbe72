"""A user's mistake raises a type from `gensim_pmivec.errors`, which is also a built-in type."""

import pickle

import pytest
from checks import train

from gensim_pmivec import PMIVec
from gensim_pmivec.callbacks import EarlyStopping
from gensim_pmivec.errors import InputError, InputTypeError, ModelError, UnknownWordError, UserError

TEXT = [["a1", "a2", "a3"]] * 9
BUILT_IN = {
    InputError: ValueError,
    InputTypeError: TypeError,
    UnknownWordError: KeyError,
    ModelError: RuntimeError,
}


def pmi_of_unit_vectors(model):
    model.wv.unit_normalize_all()
    model.pmi("a1", "a2")


def train_at_another_size(model):
    model.vector_size = 9
    train(model, TEXT)


MISTAKES = {
    InputError: {
        "a setting out of range": lambda model: PMIVec(window=0),
        "an unknown objective": lambda model: PMIVec(objective="PMI"),
        "a negative seed": lambda model: PMIVec(seed=-1),
        "no epochs": lambda model: model.train(TEXT, total_examples=9),
        "a size that the weights cannot follow": train_at_another_size,
        "unequal sequences": lambda model: model.pmi(["a1"], ["a1", "a2"]),
        "a negative topn": lambda model: model.most_associated("a1", topn=-1),
        "an unknown weighting": lambda model: model.sentence_vectors(TEXT, weighting="idf"),
        "no n-gram length": lambda model: model.subword_vectors(min_n=5, max_n=4),
        "text of unknown words": lambda model: model.held_out_loss([["x", "y"]]),
        "dropping every word": lambda model: model.drop(model.wv.index_to_key),
        "vectors of another size": lambda model: PMIVec.start_from(model.wv, vector_size=9),
        "no patience": lambda model: EarlyStopping(TEXT, patience=0),
    },
    InputTypeError: {
        "a string for a number": lambda model: PMIVec(window="5"),
        "a string for a seed": lambda model: PMIVec(seed="one"),
        "a string for a corpus": lambda model: PMIVec("text.txt"),
        "a number for a sentence": lambda model: PMIVec([1.5]),
        "an iterator that is not cached": lambda model: PMIVec(iter(TEXT), cache_corpus=False),
        "a function for a callback": lambda model: train(model, TEXT, callbacks=[print]),
        "unsplit text": lambda model: model.sentence_vectors(["a1 a2"]),
        "a word and a list": lambda model: model.pmi("a1", ["a2"]),
        "a word for a list": lambda model: model.drop("a1"),
        "a history for histories": lambda model: model.recommend(["a1", "a2"]),
        "an array for a source": lambda model: PMIVec.start_from(model.wv.vectors),
    },
    UnknownWordError: {
        "the PMI of an unknown word": lambda model: model.pmi("a1", "zebra"),
        "the collocates of an unknown word": lambda model: model.most_associated("zebra"),
        "the PMI of an untrained word": lambda model: PMIVec.start_from(model.wv).pmi("a1", "a2"),
    },
    ModelError: {
        "an empty corpus": lambda model: PMIVec([]),
        "too high a min_count": lambda model: PMIVec(TEXT, min_count=99),
        "training with no vocabulary": lambda model: train(PMIVec(), TEXT),
        "a query with no vocabulary": lambda model: PMIVec().pmi("a1", "a2"),
        "an update with no vocabulary": lambda model: PMIVec().build_vocab(TEXT, update=True),
        "hierarchical softmax": lambda model: model.score(TEXT),
        "normalised vectors": pmi_of_unit_vectors,
    },
}


@pytest.mark.parametrize(
    ("kind", "mistake"),
    [pytest.param(kind, call, id=name) for kind, calls in MISTAKES.items() for name, call in calls.items()],
)
def test_a_mistake_raises_its_type(model, kind, mistake):
    with pytest.raises(BUILT_IN[kind]) as caught:
        mistake(model)
    assert caught.type is kind
    assert isinstance(caught.value, UserError)
    from_a_worker_process = pickle.loads(pickle.dumps(caught.value))
    assert (type(from_a_worker_process), str(from_a_worker_process)) == (kind, str(caught.value))


def test_a_file_of_the_wrong_kind_is_an_input_error(model, topics_file, tmp_path):
    model.save(tmp_path / "model")
    with pytest.raises(InputError, match="not a checkpoint"):
        PMIVec.resume(tmp_path / "model", TEXT)
    with pytest.raises(InputError, match=topics_file.name):
        PMIVec.start_from(topics_file)


def test_an_error_in_the_users_own_code_keeps_its_type():
    def corpus():
        yield from TEXT
        raise ValueError("the user's own")

    with pytest.raises(ValueError, match="the user's own") as caught:
        PMIVec(corpus())
    assert not isinstance(caught.value, UserError)
