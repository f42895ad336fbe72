import numpy as np
import pytest
from gensim.models import KeyedVectors
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import ortho_group

from gensim_pmivec import PMIVec
from gensim_pmivec.comparison import align, stability


def keyed(words, rows):
    result = KeyedVectors(rows.shape[1])
    result.add_vectors(list(words), rows)
    return result


@given(st.integers(0, 10**6), st.integers(2, 12))
def test_align_undoes_any_rotation_whatever_the_order_and_lengths(seed, size):
    random = np.random.default_rng(seed)
    rows = random.normal(size=(60, size))
    order = random.permutation(60)
    rows[7] = 0
    lengths = random.uniform(0.1, 10, (60, 1))
    rotated = keyed(order.tolist(), (rows * lengths @ ortho_group.rvs(size, random_state=seed))[order])
    before = rotated.vectors.copy()
    aligned = align(rotated, onto=keyed(range(50), rows[:50]))
    np.testing.assert_allclose(aligned.vectors, (rows * lengths)[order], atol=1e-4)
    np.testing.assert_array_equal(rotated.vectors, before)
    assert aligned.index_to_key == rotated.index_to_key


def test_align_rotates_ngrams_too(model):
    vectors = model.subword_vectors(min_n=2)
    rotation = ortho_group.rvs(vectors.vector_size, random_state=0)
    aligned = align(vectors, keyed(vectors.index_to_key, vectors.vectors @ rotation))
    np.testing.assert_allclose(aligned[["a1", "a1x"]], vectors[["a1", "a1x"]] @ rotation, atol=1e-3)


def test_align_names_what_is_wrong(model):
    rows = np.random.default_rng(0).normal(size=(3, 12))
    with pytest.raises(TypeError, match=r"model\.wv"):
        align(model, model.wv)
    with pytest.raises(ValueError, match="12 dimensions onto 5"):
        align(model.wv, keyed("xyz", rows[:, :5]))
    with pytest.raises(ValueError, match="share 0"):
        align(model.wv, keyed("xyz", rows))
    with pytest.warns(UserWarning, match="3 shared words are too few"):
        align(model.wv, keyed(["a1", "b1", "c1"], rows))


@pytest.fixture(scope="module")
def runs(text, settings):
    return stability(iter(text(0)), runs=8, **settings)


def test_an_interval_holds_what_a_new_sample_gives(runs, text, settings):
    fresh = PMIVec(text(5), **settings).wv
    pairs = [(f"{a}{n}", f"{b}{n + 1}") for a in "abcd" for b in "abcd" for n in range(5)]
    intervals = [runs.similarity(*pair) for pair in pairs]
    assert (
        np.mean(
            [
                low <= fresh.similarity(*pair) <= high
                for pair, (_, low, high) in zip(pairs, intervals, strict=True)
            ]
        )
        >= 0.85
    )
    same, other = runs.similarity("a0", "a1"), runs.similarity("a0", "b1")
    assert same.low > other.high
    assert same.mean == pytest.approx(np.mean([run.similarity("a0", "a1") for run in runs.runs]))
    assert other.low < runs.similarity("a0", "b1", confidence=0.5).low < other.mean


def test_true_neighbours_recur_and_accidental_ones_do_not(runs):
    assert dict(runs.neighbours("a0", 24)) == {f"a{n}": 1.0 for n in range(1, 25)}
    shares = [share for _, share in runs.neighbours("a0", 3)]
    assert sum(shares) == pytest.approx(3) and len(shares) > 3 and shares == sorted(shares, reverse=True)


@pytest.mark.parametrize("key", [str.encode, lambda word: (word, "NOUN")])
def test_bytes_and_tuples_are_as_stable_as_strings(runs, text, settings, key):
    other = stability([list(map(key, words)) for words in text(0)], runs=8, **settings)
    assert other.similarity(key("a0"), key("b1")) == runs.similarity("a0", "b1")
    assert other.neighbours(key("a0")) == [(key(word), share) for word, share in runs.neighbours("a0")]


def test_the_runs_see_different_samples(runs):
    assert len({run.get_vecattr("a0", "count") for run in runs.runs}) > 4


def test_stability_names_what_is_wrong(runs):
    with pytest.raises(KeyError, match="0 of the 8 runs have 'a0' and 'zebra'"):
        runs.similarity("a0", "zebra")
    with pytest.raises(ValueError, match="runs"):
        stability([["a", "b"]], runs=1)
