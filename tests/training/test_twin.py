"""Every build of the native routine against its NumPy twin."""

import copy

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from twin import Twin, unit

from gensim_pmivec._native import _kernel

WORDS = 30


def arguments_of(kind, dims, seed=0, **changes):
    """`kind` is "tied", "paper", or "untied", which is how a model of an older release is read."""
    random = np.random.default_rng(seed)
    shares = random.dirichlet(np.full(WORDS, 3))

    def floats(low, high, *shape):
        return random.uniform(low, high, shape).astype(np.float32)

    def directions(count):
        return unit(random.normal(size=(count, dims))).astype(np.float32)

    return {
        "context": directions(WORDS) * floats(0.2, 1.5, WORDS, 1),
        "word": None if kind == "tied" else directions(WORDS),
        "scalars": np.hstack([floats(0, 50, WORDS, 2), floats(0, 1, WORDS, 2)]),
        "constants": np.hstack(
            [
                floats(0.05, 0.5, WORDS, 1),
                floats(-0.5, 0.5, WORDS, 1),
                floats(-0.3, 1, WORDS, 1).clip(0),
                floats(1e3, 1e4, WORDS, 1),
            ]
        ),
        "noise": _kernel.alias_table(shares),
        "keep": random.integers(2**31, 2**32, WORDS).astype(np.uint32),
        "means": 0.2 * directions(1 if kind == "tied" else 2),
        "reflected": 2 * (dims // 7) if kind == "tied" else 0,
        "scale": 0 if kind == "paper" else 2,
        "window": 5,
        "shrink_windows": True,
        "shared_negatives": 8,
        "adjacent_weight": 1.5,
        "pair_weight": 0.7,
        "pair_energy": 0.75,
        "pair_share": 0.7,
        "negative": 7,
        "mean_rate": 0.1,
        "rule": {
            "context_rate": 40,
            "word_rate": 20,
            "normaliser_rate": 10,
            "longest_step": 0.15,
            "decay": 0 if kind == "paper" else 0.05,
        },
    } | changes


def compare(arguments, lengths, round_tiles=1, seed=0):
    """Every build makes the same draws, so the twin, which is slow, trains only once."""
    ends = np.cumsum(lengths, dtype=np.int32)
    ids = np.random.default_rng(seed).integers(-1, WORDS, ends[-1], dtype=np.int32)
    twin = None
    for build in _kernel.runnable_builds():
        trained = copy.deepcopy(arguments)
        kernel = _kernel.Kernel(**trained, build=build, learn=True)
        job = _kernel.Job(kernel, ids, ends, seed, 0.025, 0.02, round_tiles=round_tiles)
        if twin is None:
            twin = Twin(**arguments)
            twin.train(job.draws(), round_tiles)
        _kernel.Worker(kernel).train(job, _kernel.Stream(kernel, round_tiles))
        assert_same_changes(arguments, trained, vars(twin), build)
        assert job.outcome()["contexts"] == pytest.approx(twin.contexts, rel=1e-5), build
        assert job.outcome()["loss"] == pytest.approx(twin.loss, rel=1e-3), build


def assert_same_changes(before, trained, expected, build):
    for name in "context", "word", "scalars":
        if before[name] is not None:
            for columns in np.eye(4, dtype=bool) if name == "scalars" else [slice(None)]:
                old, ours, theirs = (each[name][:, columns] for each in (before, trained, expected))
                # The x86 builds multiply in 16 bits.
                tolerance = 0.004 * np.linalg.norm(theirs - old) + 2e-6
                assert np.linalg.norm(ours - theirs) <= tolerance, (build, name)


@pytest.mark.parametrize("kind", ["tied", "paper", "untied"])
@pytest.mark.parametrize("dims", [2, 21, 100, 300])
def test_the_usual_sizes(kind, dims):
    compare(arguments_of(kind, dims), [40, 1, 2, 0, 130, 7])


@pytest.mark.parametrize("kind", ["tied", "paper"])
@pytest.mark.parametrize("window", [1, 32, 33, 10**8])
def test_the_narrowest_and_the_widest_windows(kind, window):
    compare(arguments_of(kind, 10, window=window, pair_share=1), [100, 5])


@settings(max_examples=25)
@given(
    kind=st.sampled_from(["tied", "paper"]),
    dims=st.integers(2, 70),
    window=st.integers(1, 12),
    shrink_windows=st.booleans(),
    shared_negatives=st.integers(2, 37),
    lengths=st.lists(st.integers(0, 40), min_size=1, max_size=8),
    round_tiles=st.integers(1, 3),
    seed=st.integers(0, 1000),
)
def test_any_shape(kind, dims, lengths, round_tiles, seed, window, shrink_windows, shared_negatives):
    changes = {"window": window, "shrink_windows": shrink_windows, "shared_negatives": shared_negatives}
    compare(arguments_of(kind, dims, seed, **changes), lengths, round_tiles, seed)


@pytest.mark.parametrize("members", [[1], [1, 2]])
def test_the_twins_gradients_are_those_of_its_loss(members):
    twin = Twin(**arguments_of("paper", 5))
    twin.exp = np.exp
    twin._read_weights()
    for is_true in True, False:
        error, loss, factor, by_length, total = twin._term(0, members, 0.6, is_true)
        for rows, row, gradient in (twin.o, 1, factor * twin.i[0] + by_length), (twin.i, 0, factor * total):
            for d in range(5):
                rows[row, d] += 1e-7
                slope = (twin._term(0, members, 0.6, is_true)[1] - loss) / 1e-7
                rows[row, d] -= 1e-7
                assert -slope == pytest.approx(error * gradient[d], abs=1e-5)
