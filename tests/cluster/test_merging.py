import numpy as np
import pytest

from gensim_pmivec.spark import _merging, _rounds, _sharing


@pytest.mark.parametrize(
    ("changes", "step"),
    [
        ([[3, 4]], [3, 4]),
        ([[3, 0], [0, 4]], [3, 4]),
        ([[3, 4]] * 7, [3, 4]),
        ([[3, 0], [-2, 0]], [1, 0]),
        ([[3, 0], [-3, 0]], [0, 0]),
    ],
    ids=["alone", "at right angles", "equal", "opposed", "cancelling"],
)
def test_the_merge_rule(changes, step):
    parts = [(np.array([7]), _merging.to_bfloat16(np.array([change], np.float32))) for change in changes]
    rows, values = _merging.merged_vectors(parts)
    assert (rows.tolist(), _merging.from_bfloat16(values).tolist()) == ([7], [step])


def test_adagrads_sums_add_up_and_each_normaliser_merges_by_itself():
    changes = [[4096, 8, 0.5, 0.75], [4096, 16, 0.5, -0.25]]
    parts = [(np.array([7]), _merging.to_bfloat16(np.array([change], np.float32))) for change in changes]
    assert _merging.from_bfloat16(_merging.merged_scalars(parts)[1]).tolist() == [[8192, 24, 0.5, 0.5]]


def test_a_change_travels_closely_and_without_bias_at_any_size():
    random = np.random.default_rng(0)
    values = (random.normal(size=100_000) * 10 ** random.uniform(-20, 20, 100_000)).astype(np.float32)
    errors = _merging.from_bfloat16(_merging.to_bfloat16(values)) / values - 1
    assert abs(errors).max() <= 2**-8
    assert abs(errors.mean()) < 1e-4


def test_a_result_fits_an_arrow_column_on_any_heap(monkeypatch):
    monkeypatch.setattr(_sharing, "smallest_heap", lambda context: (2**40, "spark.driver.memory"))
    monkeypatch.setattr(_sharing, "most_result_bytes", lambda context: 2**40)
    assert _sharing.room_for_results(None) < 2**31


@pytest.mark.parametrize("partitions", [1, 2, 3, 32, 10_000])
@pytest.mark.parametrize("words", [1, 10**11])
@pytest.mark.parametrize("epoch", [0, 1])
def test_rounds_cover_an_epoch_once(partitions, words, epoch):
    rounds = _rounds.usual_rounds(partitions, words, 1)
    starts, ends, _ = zip(*_rounds.spans(epoch, rounds, partitions, words), strict=True)
    assert (*starts, 1) == (0, *ends)
    assert np.less(starts, ends).all()
