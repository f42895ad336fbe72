"""What many tests ask of a model."""

import os
import sys
import traceback

import numpy as np
import pytest

needs_fork = pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")


def in_child(action):
    """Whether it ran to its end, in a process of its own."""
    if not (child := os.fork()):
        sys.dont_write_bytecode = True  # under a limit on files' size, an import would leave a cut .pyc
        try:
            action()
            os._exit(0)
        except BaseException:
            os.write(2, traceback.format_exc().encode())
        finally:
            os._exit(1)
    return os.waitpid(child, 0)[1] == 0


def train(model, sentences, **changes):
    return model.train(sentences, **{"total_examples": len(sentences), "epochs": 1} | changes)


def arrays(model):
    return model.wv.vectors, model.syn1neg, model._state.weights.scalars


def assert_sound(model):
    words = len(model.wv)
    assert [array.shape for array in arrays(model)] == [(words, model.vector_size)] * 2 + [(words, 4)]
    for array in arrays(model):
        assert array.dtype == np.float32
        assert array.flags.c_contiguous
        assert np.isfinite(array).all()
    np.testing.assert_allclose(np.linalg.norm(model.syn1neg, axis=1), 1, atol=1e-4)


def assert_same(model, other):
    assert model.wv.index_to_key == other.wv.index_to_key
    for ours, theirs in zip(arrays(model), arrays(other), strict=True):
        np.testing.assert_array_equal(ours, theirs)


def counts_of(model):
    return [(word, model.wv.get_vecattr(word, "count")) for word in model.wv.index_to_key]


def purity(vectors, among=5):
    """The share of nearest neighbours that start with the same letter as their word."""
    words = vectors.index_to_key
    return np.mean(
        [near[0] == word[0] for word in words for near, _ in vectors.most_similar(word, topn=among)]
    )
