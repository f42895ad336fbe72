"""Every build of the native tile against the NumPy twin. Nothing here needs gensim's model."""

from collections import Counter
from itertools import combinations, zip_longest

import numpy as np
import pytest
import twin

from gensim_pmivec._native._kernel import Dealer, Kernel, SharedBatch, Worker, alias_table, runnable_builds

SETTINGS = {"window": 5, "shrink_windows": True, "adjacent_weight": 1, "negative": 5, "pair_weight": 1.0}
RULE = {
    "context_rate": 20, "start": 900, "word_rate": 9, "normaliser_rate": 12,
    "longest_step": 0.5, "decay": 0.3,
}  # fmt: skip


def kernel_arguments(words=60, dims=8, shares=None, **changes):
    random = np.random.default_rng(0)
    word = random.normal(size=(words, dims))
    return {
        "context": random.normal(0, dims**-0.5, (words, dims)).astype(np.float32),
        "word": (word / np.linalg.norm(word, axis=1, keepdims=True)).astype(np.float32),
        "normalisers": random.normal(size=(words, 2)).astype(np.float32),
        "accumulators": (random.uniform(0, 900, (words, 3)) * (random.random((words, 3)) < 0.5)).astype(
            np.float32
        ),
        "terms": random.uniform(0.1, 1, (words, 2)).astype(np.float32),
        "noise": alias_table(np.full(words, 1 / words) if shares is None else shares),
        "keep": np.full(words, 2**32 - 1, np.uint32),
        "shared_negatives": 6,
        "pair_energy": 0.75,
        "scaled": True,
        "rule": RULE,
        "build": "portable",
        "learn": True,
        **SETTINGS,
        **changes,
    }


def draw(arguments, ids, lengths, seed=3, alpha=0):
    ids, ends = np.asarray(ids, np.int32), np.cumsum(lengths, dtype=np.int32)
    return Worker(Kernel(**arguments), seed).draws(ids, ends, alpha, alpha)


def terms_of(tiles, arguments):
    return [term for tile in tiles for term in twin.terms_of(tile, **{k: arguments[k] for k in SETTINGS})]


CASES = [
    *({"dims": dims} for dims in (2, 3, 7, 16, 20, 33, 52, 100, 300, 1024)),
    *({"shared_negatives": count} for count in (2, 3, 17, 32, 48, 130)),
    {"window": 1},
    {"window": 2, "lengths": [2, 3, 1, 0, 2, 3, 2, 2, 4, 2, 2]},
    {"window": 20, "lengths": [70], "adjacent_weight": 3},
    {"window": 10, "adjacent_weight": 2.25},
    {"window": 10_000, "lengths": [3, 52, 2, 20]},
    {"window": 3, "shrink_windows": False},
    {"negative": 1, "pair_weight": 0.3, "pair_energy": 1},
    {"negative": 30, "pair_weight": 0},
    {"negative": 30},
    {"words": 4, "alpha": 0.3},  # repeats, and steps that reach their bounds
    {"words": 1},
    *({"scaled": False, "rule": RULE | {"decay": 0}, "dims": dims} for dims in (7, 100)),
    {"streams": 3, "lengths": [19, 3, 44, 2, 30]},
    {"streams": 2, "words": 4, "dims": 100},
    {"streams": 3, "window": 10_000, "lengths": [3, 52, 2]},
]


@pytest.mark.parametrize("build", runnable_builds())
@pytest.mark.parametrize("case", CASES, ids=str)
def test_each_build_takes_the_twins_steps(case, build):
    case = dict(case)
    lengths, alpha = case.pop("lengths", [19, 3, 14]), case.pop("alpha", 0.004)
    streams = case.pop("streams", 0)
    arguments = kernel_arguments(build=build, **case)
    ours = twin.Weights(arguments["context"], arguments["word"], arguments["normalisers"])
    start, theirs = (twin.Weights(*(array.astype(float) for array in ours.arrays())) for _ in range(2))
    ids = np.random.default_rng(1).integers(len(ours.word), size=sum(lengths), dtype=np.int32)
    batch = ids, np.cumsum(lengths, dtype=np.int32), alpha, alpha / 2

    objective = twin.Objective(
        arguments["terms"][:, 0], arguments["pair_energy"], arguments["negative"], arguments["scaled"]
    )
    kernel, rule, accumulators = (
        Kernel(**arguments),
        arguments["rule"],
        arguments["accumulators"].astype(float),
    )
    drawn = (
        SharedBatch(Dealer(kernel, 7), *batch, streams, 1).draws()
        if streams
        else [Worker(kernel, 7).draws(*batch)]
    )
    expected_loss = 0
    for together in zip_longest(*drawn):
        tiles = list(filter(None, together))
        expected_loss += objective.loss(theirs, terms_of(tiles, arguments))
        gradient = objective.gradient(theirs, terms_of(tiles, arguments))
        twin.add_decay(gradient, theirs, rule, terms_of(tiles, arguments))
        in_text = [word for tile in tiles for word in tile["band"]]
        twin.step(theirs, accumulators, gradient, rule, tiles[-1]["alpha"], arguments["terms"][:, 1], in_text)
    if streams:
        Worker(kernel, 0).join(shared := SharedBatch(Dealer(kernel, 7), *batch, streams, 2))
    outcome = shared.outcome() if streams else Worker(kernel, 7).train(*batch)

    np.testing.assert_allclose(arguments["accumulators"][:, :2], accumulators[:, :2], rtol=3e-3, atol=0.01)
    assert outcome["kept_words"] == len(ids)
    assert outcome["loss"] == pytest.approx(expected_loss, rel=1e-3)
    for found, expected, before in zip(ours.arrays(), theirs.arrays(), start.arrays(), strict=True):
        assert abs(found - expected).max() < 3e-3 * abs(expected - before).max()


@pytest.mark.parametrize("shrink_windows", [True, False])
@pytest.mark.parametrize(
    ("window", "length"),
    [(1, 2), (1, 3), (1, 20), (2, 20), (5, 3), (5, 37), (10_000, 4), (10_000, 52), (18, 60)],
)
def test_a_context_word_gets_the_papers_terms_in_expectation(window, length, shrink_windows):
    """One true pair wherever the window holds two words, K noise words, and 25 noise pairs."""
    repeats = 40 if length > 48 else 3000 // length
    shape = {"window": window, "shrink_windows": shrink_windows, "adjacent_weight": 3 if window == 18 else 1}
    arguments = kernel_arguments(length, **shape, shared_negatives=2)
    tiles = draw(arguments, np.tile(np.arange(length), repeats), [length] * repeats)
    totals, singles = np.zeros((length, 2, 2)), np.zeros((length, length))
    for centre, words, is_true, weight in terms_of(tiles, arguments):
        totals[centre, len(words) - 1, int(is_true)] += weight / repeats
        singles[centre, words[0]] += weight / repeats * (is_true and len(words) == 1)

    places = range(length)
    held = np.array([[twin.window_weight(abs(i - k), **shape) for i in places] for k in places])
    pairs = held.sum(axis=1) * (np.count_nonzero(held, axis=1) > 1)
    np.testing.assert_allclose(singles, held, atol=1e-6)
    np.testing.assert_allclose(totals[:, 0, 0], 5 * held.sum(axis=1))
    np.testing.assert_allclose(totals[:, 1, 1], pairs, rtol=0.25)
    assert totals[:, 1, 1].sum() == pytest.approx(pairs.sum(), rel=0.04)
    np.testing.assert_allclose(totals[:, 1, 0], 25 * totals[:, 1, 1])


@pytest.mark.parametrize("shared_negatives", [2, 7])
def test_streams_have_the_centres_and_the_noise_of_one_worker(shared_negatives):
    kernel, lengths = Kernel(**kernel_arguments(shared_negatives=shared_negatives)), [2, 100, 3, 7, 48]
    batch = np.arange(160, dtype=np.int32) % 60, np.cumsum(lengths, dtype=np.int32), 0, 0
    alone = Worker(kernel, 1).draws(*batch)
    dealt = [tile for stream in SharedBatch(Dealer(kernel, 1), *batch, 5, 1).draws() for tile in stream]
    assert [tile["centres"] for tile in dealt] == [tile["centres"] for tile in alone]
    assert sorted(tile["noise"] for tile in dealt) == sorted(tile["noise"] for tile in alone)


def test_far_pairs_count_as_much_as_near_ones():
    arguments = kernel_arguments(7, window=10, shrink_windows=False, shared_negatives=2)
    weights = Counter()
    for term in terms_of(draw(arguments, np.tile(np.arange(7), 2000), [7] * 2000), arguments):
        if term.is_true and len(term.words) == 2 and term.centre == 3:
            weights[frozenset(term.words)] += term.weight / 2000
    # Six context words have a pair each, shared out over the 15 that there are.
    expected = {frozenset(pair): 6 / 15 for pair in combinations([0, 1, 2, 4, 5, 6], 2)}
    assert weights == pytest.approx(expected, rel=0.15)


@pytest.mark.parametrize("shared_negatives", [2, 3, 32])
def test_noise_follows_its_distribution_and_a_pair_is_independent(shared_negatives):
    shares = np.array([0.5, 0.25, 0.13, 0.1, 0.02])
    arguments = kernel_arguments(5, shares=shares, shared_negatives=shared_negatives)
    noise = np.array([tile["noise"] for tile in draw(arguments, [0] * 64_000, [64_000])])
    joint = np.bincount((noise * 5 + np.roll(noise, 1, axis=1)).ravel(), minlength=25) / noise.size
    np.testing.assert_allclose(joint, np.outer(shares, shares).ravel(), atol=0.006)


def test_subsampling_keeps_each_word_at_its_chance():
    arguments = kernel_arguments(3, keep=(np.array([1, 0.5, 0.1]) * (2**32 - 1)).astype(np.uint32))
    tiles = draw(arguments, [0, 1, 2, -1] * 10_000, [40_000])
    kept = np.bincount([word for tile in tiles for word in tile["centres"]])
    assert kept[0] == 10_000
    assert kept[1:] == pytest.approx([5000, 1000], rel=0.08)


@pytest.mark.parametrize(
    ("ids", "ends"), [([60, 1], [2]), ([-2, 1], [2]), ([1, 1], [3]), ([1, 1], [1]), ([1, 1], [2, 1, 2])]
)
def test_bad_ids_never_reach_the_tile(ids, ends):
    with pytest.raises(ValueError, match="out of range"):
        Worker(Kernel(**kernel_arguments()), 0).train(np.int32(ids), np.int32(ends), 0.1, 0.1)


@pytest.mark.parametrize(
    "change",
    [
        {"word": np.zeros((59, 8), np.float32)},
        {"context": np.zeros((60, 8))},
        {"noise": np.full((60, 2), 60, np.uint32)},
        {"shared_negatives": 2000},
        {"window": 0},
        {"build": "sse"},
    ],
    ids=lambda change: next(iter(change)),
)
def test_bad_arrays_and_settings_never_reach_the_tile(change):
    with pytest.raises(ValueError, match=r"agree|dtype|not there|out of range|cannot run"):
        Kernel(**kernel_arguments(**change))


def test_the_callers_floating_point_mode_is_restored():
    Worker(Kernel(**kernel_arguments()), 0).train(np.int32([1, 2]), np.int32([2]), 0.1, 0.1)
    assert np.float32(1e-38) / np.float32(100) > 0


@pytest.mark.parametrize("build", runnable_builds())
def test_hot_words_take_one_step_on_the_sum_of_many_tiles(build):
    """When every word is hot, a worker's 16 tiles are one step, as those of 16 streams are."""
    changes = []
    for hot_words in 60, 0:
        arguments = kernel_arguments(build=build, hot_words=hot_words)
        before = twin.Weights(*(arguments[name].astype(float) for name in ("context", "word", "normalisers")))
        ids = np.random.default_rng(1).integers(60, size=16 * 3000, dtype=np.int32)
        batch = ids[: 16 * 16], np.int32([16 * 16]), 0.01, 0.01
        worker, other = (Worker(Kernel(**arguments), 7) for _ in range(2))
        for each in worker, other:
            each.draws(ids, np.int32([len(ids)]), 0, 0)  # past the start, where less is held back
        tiles, accumulators = other.draws(*batch), arguments["accumulators"].astype(float)
        terms = terms_of(tiles, arguments)
        gradient = twin.Objective(arguments["terms"][:, 0], 0.75, scaled=True).gradient(before, terms)
        twin.add_decay(gradient, before, arguments["rule"], terms)
        twin.step(before, accumulators, gradient, arguments["rule"], 0.01, arguments["terms"][:, 1], batch[0])
        worker.train(*batch)
        changes.append(max(abs(arguments[name] - array).max() for name, array in vars(before).items()))
    assert changes[0] < 1e-3 < changes[1]
