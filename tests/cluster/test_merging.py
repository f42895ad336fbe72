import numpy as np
import pytest

from gensim_pmivec.spark import _merging, _plan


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
    sums = np.append(np.sum(changes, axis=0), np.square(changes).sum())
    np.testing.assert_allclose(_merging.merged(sums[None].astype(np.float32)), [step], rtol=1e-6)


@pytest.mark.parametrize("partitions", [1, 2, 3, 32, 10_000])
@pytest.mark.parametrize("words", [1, 10**11])
@pytest.mark.parametrize("epoch", [0, 1])
def test_rounds_cover_an_epoch_once(partitions, words, epoch):
    rounds = _plan.usual_rounds(partitions, words, 1)
    starts, ends, _ = zip(*_plan.spans(epoch, rounds, partitions, words), strict=True)
    assert (*starts, 1) == (0, *ends)
    assert np.less(starts, ends).all()
