"""A run that learns nothing, or goes wrong, says so. A sound one says nothing."""

import numpy as np
import pytest
from checks import assert_sound, train
from gensim.models.callbacks import CallbackAny2Vec
from gensim.test.utils import common_texts

from gensim_pmivec import PMIVec


@pytest.mark.parametrize(
    ("text", "cause"),
    [([["a1"], ["a2"]] * 50, "one known word each"), ([["A1", "A2", "A3"]] * 50, "not in the vocabulary")],
)
def test_text_with_no_pairs_names_the_cause(model, text, cause):
    with pytest.warns(UserWarning, match=f"next to nothing.*{cause}"):
        train(model, text)


@pytest.mark.parametrize(
    ("change", "cause"), [({"sample": 1e-7}, "raise sample=1e-07"), ({"alpha": 0}, "too low")]
)
def test_a_setting_that_leaves_nothing_is_named_at_the_users_line(topics, change, cause):
    with pytest.warns(UserWarning, match=cause) as caught:
        PMIVec(topics, **change)
    assert caught[0].filename == __file__


def test_a_rate_of_zero_moves_nothing_and_says_so(model, topics):
    before = model.wv.vectors.copy()
    with pytest.warns(UserWarning, match="alpha=0 is too low") as caught:
        train(model, topics, start_alpha=0, end_alpha=0, epochs=2)
    np.testing.assert_array_equal(model.wv.vectors, before)
    assert len(caught) == 1


def test_locking_every_word_is_named(model, topics):
    model.wv.vectors_lockf[:] = 0
    with pytest.warns(UserWarning, match="locks every word"):
        train(model, topics)


@pytest.mark.parametrize("objective", ["calibrated", "paper"])
@pytest.mark.parametrize(("alpha", "min_alpha"), [(1000, 0.0001), (1e9, 1e9)])
def test_vectors_that_never_settle_are_an_error(lee, alpha, min_alpha, objective):
    with pytest.raises(RuntimeError, match=r"diverged.*lower rate"):
        PMIVec(
            lee, alpha=alpha, min_alpha=min_alpha, vector_size=24, epochs=2, workers=1, objective=objective
        )


def test_vectors_that_mostly_overshoot_get_a_warning(lee):
    with pytest.warns(UserWarning, match="never settled.*lower rate than alpha=0.3"):
        PMIVec(lee, alpha=0.3, min_alpha=0.3, vector_size=24, epochs=2, workers=1)


class AfterFirstEpoch(CallbackAny2Vec):
    def __init__(self, action):
        self.actions = [action]

    def on_epoch_end(self, model):
        while self.actions:
            self.actions.pop()()


@pytest.mark.parametrize("lines", [300, 540, 1200])
def test_a_file_that_changes_during_training_is_named_once(topics_file, small, lines):
    changed = "".join((topics_file.read_text().splitlines(keepends=True) * 2)[:lines])
    change = AfterFirstEpoch(lambda: topics_file.write_text(changed))
    with pytest.warns(UserWarning, match=f"topics.txt gave {12 * lines:,} words in epoch 2.*7,200") as caught:
        PMIVec(corpus_file=topics_file, callbacks=[change], **small | {"epochs": 4})
    assert len(caught) == 1


@pytest.mark.parametrize("totals", [{"total_words": 7200}, {"total_examples": 600}])
def test_a_text_that_is_not_the_counted_one_is_named_and_still_watched(model, topics, totals):
    half = topics[:300]
    with pytest.warns(UserWarning, match="the corpus gave") as caught:
        model.train(half, epochs=3, callbacks=[AfterFirstEpoch(lambda: half.extend(topics))], **totals)
    first, second = (str(warning.message) for warning in caught)
    assert "in epoch 1" in first
    assert "10,800 words in epoch 2, where 3,600" in second


@pytest.mark.parametrize("batch_words", [1, 50])
def test_empty_and_long_sentences_are_not_taken_for_a_changed_corpus(topics, small, batch_words):
    text = [[]] * 600 + [["a1", "a2"] * 18_000] * 3 + topics[:2] + [[]] * 600
    model = PMIVec(batch_words=batch_words, **small)
    model.build_vocab(text)
    assert train(model, text)[1] == 108_024  # and a warning would be an error


def test_sound_runs_are_silent(topics, lee):
    noise = np.random.default_rng(0).integers(50, size=(40, 300)).tolist()
    assert_sound(PMIVec(common_texts, min_count=1))
    assert_sound(PMIVec(lee, epochs=1, objective="paper"))
    assert_sound(PMIVec(noise, window=100, min_alpha=0.025))
    assert_sound(PMIVec(topics * 3, alpha=2, workers=1))  # a high rate that recovers as it falls
