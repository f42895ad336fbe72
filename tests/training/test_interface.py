"""What the native routine refuses, and the distributions of its draws."""

import numpy as np
import pytest
from test_twin import WORDS, arguments_of

from gensim_pmivec._native._kernel import Job, Kernel, Stream, Worker, alias_table

KEEP_ALL = np.full(WORDS, 2**32 - 1, np.uint32)


def kernel_of(**changes):
    return Kernel(**arguments_of("tied", 8, keep=KEEP_ALL) | {"build": "portable", "learn": True} | changes)


def job_of(kernel, ids, ends, **more):
    return Job(kernel, np.int32(ids), np.int32(ends), 3, 0.025, 0.02, **more)


@pytest.mark.parametrize(
    ("ids", "ends"),
    [
        ([WORDS, 1], [2]),
        ([-2, 1], [2]),
        ([1, 1], [3]),
        ([1, 1], [1]),
        ([1, 1], [2, 1, 2]),
        ([1], []),
        ([], [-1]),
    ],
)
def test_bad_ids_and_ends_are_refused(ids, ends):
    with pytest.raises(ValueError, match="out of range"):
        job_of(kernel_of(), ids, ends)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"context": np.zeros((WORDS, 8))}, "dtype"),
        ({"word": np.zeros((WORDS - 1, 8), np.float32)}, "agree"),
        ({"scalars": np.zeros((WORDS, 3), np.float32)}, "agree"),
        ({"constants": np.zeros((WORDS - 1, 4), np.float32)}, "agree"),
        ({"scalars": np.frombuffer(bytes(16 * WORDS), np.float32).reshape(WORDS, 4)}, "read-only"),
        ({"means": np.zeros((2, 8), np.float32)}, "agree"),
        ({"keep": KEEP_ALL[1:]}, "agree"),
        ({"noise": np.full((WORDS, 2), WORDS, np.uint32)}, "not there"),
        ({"shared_negatives": 2000}, "shared_negatives.* out of range"),
        ({"reflected": 10}, "reflected is out of range"),
        ({"window": 0}, "window.* out of range"),
        ({"scale": 0}, "positive scale"),
        ({"build": "sse"}, "cannot run"),
    ],
)
def test_bad_arrays_and_settings_are_refused(change, message):
    with pytest.raises(ValueError, match=message):
        kernel_of(**change)


def test_a_job_needs_its_own_kernel_and_a_stream_with_room():
    kernel, other = kernel_of(), kernel_of()
    with pytest.raises(ValueError, match="another kernel"):
        Worker(other).train(job_of(kernel, [1, 2], [2]), Stream(other))
    with pytest.raises(ValueError, match="no room"):
        Worker(kernel).train(job_of(kernel, [1, 2], [2], round_tiles=2), Stream(kernel))
    with pytest.raises(ValueError, match="out of range"):
        job_of(kernel, [1, 2], [2], round_tiles=2, parts=3)


@pytest.mark.parametrize("shared_negatives", [2, 32])
def test_noise_follows_the_table_and_a_pair_is_independent(shared_negatives):
    shares = np.pad([0.5, 0.25, 0.13, 0.1, 0.02], (0, WORDS - 5))
    kernel = kernel_of(noise=alias_table(shares), shared_negatives=shared_negatives)
    *_, tiles = job_of(kernel, [0] * 256_000, [256_000]).draws()
    first, second = np.reshape([tile["noise"] for tile in tiles], (-1, 2)).T
    joint = np.bincount(first * WORDS + second, minlength=WORDS**2) / len(first)
    np.testing.assert_allclose(joint, np.outer(shares, shares).ravel(), atol=0.006)
    assert max(first.max(), second.max()) == 4


def test_subsampling_keeps_each_word_at_its_chance():
    keep = (np.resize([1, 0.5, 0.1], WORDS) * KEEP_ALL).astype(np.uint32)
    kept = np.bincount(job_of(kernel_of(keep=keep), [0, 1, 2, -1] * 10_000, [40_000]).draws()[0])
    assert kept[0] == 10_000
    assert kept[1:] == pytest.approx([5000, 1000], rel=0.08)


def test_a_wide_window_is_sampled_evenly():
    """With each meeting weighted by its stride, two places meet once, unless they are near opposite ends."""
    length, repeats, group = 10 * WORDS, 300, np.repeat(np.arange(WORDS), 10)
    job = job_of(kernel_of(window=10_000), np.tile(group, repeats), length * np.arange(1, repeats + 1))
    words, sentences, strides, tiles = job.draws()
    assert strides.min() > 1
    assert np.bincount(words).tolist() == [10 * repeats] * WORDS
    met = np.zeros((WORDS, WORDS))
    for gap in range(1, tiles[0]["reach"] + 1):
        np.add.at(met, (words[:-gap], words[gap:]), strides[gap:] * (sentences[:-gap] == sentences[gap:]))
    by_distance = [met.diagonal(distance).mean() / (100 * repeats) for distance in range(1, 2 * WORDS // 3)]
    np.testing.assert_allclose(by_distance, 1, atol=0.02)


@pytest.mark.parametrize("kind", ["tied", "paper"])
def test_any_number_of_parts_gives_the_same_result(kind):
    ids, results = np.random.default_rng(0).integers(WORDS, size=1500), []
    for parts in 1, 2, 3, 7:
        arguments = arguments_of(kind, 20)
        kernel = Kernel(**arguments, build="portable", learn=True)
        job = job_of(kernel, ids, [9, 700, 1500], round_tiles=7, parts=parts)
        Worker(kernel).train(job, Stream(kernel, 7))
        results.append([job.outcome(), *(arguments[name] for name in ("context", "word", "scalars"))])
    np.testing.assert_equal(results[1:], results[:1] * 3)
    assert (results[0][1] != arguments_of(kind, 20)["context"]).any()


def test_the_callers_floating_point_mode_is_restored():
    Worker(kernel := kernel_of()).train(job_of(kernel, [1, 2], [2]), Stream(kernel))
    assert np.float32(1e-38) / np.float32(100) > 0
