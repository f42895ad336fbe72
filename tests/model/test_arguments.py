import inspect

import numpy as np
import pytest
from checks import assert_same, train
from gensim.models import Word2Vec
from gensim.models.callbacks import CallbackAny2Vec

from gensim_pmivec import PMIVec
from gensim_pmivec.errors import UserError


def test_the_arguments_are_word2vecs():
    for method in "__init__", "train":
        theirs = inspect.signature(getattr(Word2Vec, method)).parameters.values()
        ours = inspect.signature(getattr(PMIVec, method)).parameters.values()
        ours, theirs = (
            [(each.name, each.default) for each in both if each.kind == each.POSITIONAL_OR_KEYWORD]
            for both in (ours, theirs)
        )
        changed = {"sg": 1, "sample": "auto", "workers": None}
        assert ours == [(name, changed.get(name, default)) for name, default in theirs]


class Unreadable:
    def __iter__(self):
        raise AssertionError("the corpus was read")


@pytest.mark.parametrize(
    ("name", "value", "complaint"),
    [
        ("negative", 0, "remove negative=0"),
        *((name, 0, name) for name in ("window", "workers", "epochs", "batch_words", "init_angle")),
        *(
            (name, 10**9, name)
            for name in ("window", "workers", "negative", "vector_size", "shared_negatives")
        ),
        *(
            (name, bad, name)
            for name in ("alpha", "min_alpha", "pair_weight")
            for bad in (-1, np.nan, np.inf)
        ),
        ("vector_size", 1, "vector_size must be a whole number from 2"),
        ("window", 2.5, "whole number"),
        ("window", "5", "window must be a number"),
        ("sample", -1, "sample"),
        ("sample", "none", "sample"),
        ("objective", "PMI", "'calibrated' or 'paper'"),
        ("callbacks", [CallbackAny2Vec], "instance"),
    ],
)
def test_a_bad_argument_is_named_before_the_corpus_is_read(name, value, complaint):
    with pytest.raises(UserError, match=complaint):
        PMIVec(Unreadable(), **{name: value})


@pytest.mark.parametrize(
    "given", [{"sg": 0}, {"hs": 1}, {"hs": 1, "negative": 0}, {"sg": 0, "hs": 1}], ids=str
)
def test_what_libraries_pass_for_their_users_gets_one_warning_and_trains(topics, small, model, given):
    with pytest.warns(UserWarning, match=f"ignores {next(iter(given))}=") as caught:
        other = PMIVec(topics, **small, **given)
        assert_same(other, model)
        train(other, topics)
    assert [warning.filename for warning in caught] == [__file__]


def test_numpy_numbers_are_numbers(topics, small, model):
    assert_same(PMIVec(topics, **{name: np.int64(value) for name, value in small.items()}), model)


def test_attributes_changed_later_are_checked_too(model, topics):
    model.window = -1
    with pytest.raises(ValueError, match="window"):
        train(model, topics)


def test_bad_arguments_to_train_leave_the_model_as_it_was(model, topics):
    for change in {"start_alpha": -1}, {"epochs": 0}, {"epochs": None}, {"total_examples": None}:
        with pytest.raises(ValueError, match=r"alpha|epochs|total_examples"):
            train(model, topics, **change)
    assert (model.alpha, model.epochs) == (0.025, 2)


def test_no_words_is_an_error_that_names_the_cause(topics):
    for empty in [], [[], []]:
        with pytest.raises(RuntimeError, match="corpus is empty"):
            PMIVec(empty)
    with pytest.raises(RuntimeError, match="min_count=9999 leaves no words"):
        PMIVec(topics, min_count=9999)
    with pytest.raises(RuntimeError, match="update=True needs a vocabulary"):
        PMIVec().build_vocab(topics, update=True)
    with pytest.raises(RuntimeError, match="first build vocabulary"):
        train(PMIVec(), topics)


def test_every_inherited_method_has_been_considered():
    """A gensim that gains a method fails here, until that method is tested on PMIVec."""
    inherited = {name for name in dir(Word2Vec) if not name.startswith("_")} - set(vars(PMIVec))
    assert inherited == {"get_latest_training_loss", "init_sims", "seeded_vector"}


@pytest.mark.parametrize("name", ["max_vocab_size", "max_final_vocab"])
def test_vocabulary_caps_are_checked(name, topics, small):
    with pytest.raises(ValueError, match=name):
        PMIVec(**{name: -5})
    assert len(PMIVec(topics, **small, **{name: 1e3}).wv) == 40
