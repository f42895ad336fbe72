import numpy as np
import pytest
from twin import Objective, Term, Weights


@pytest.mark.parametrize("pair_energy", [1, 0.6])
@pytest.mark.parametrize("is_true", [True, False])
@pytest.mark.parametrize("words", [(1,), (0,), (1, 2), (2, 2)])
@pytest.mark.parametrize("scaled", [True, False])
def test_the_gradient_matches_finite_differences(words, is_true, pair_energy, scaled):
    random = np.random.default_rng(0)
    weights = Weights(*(random.normal(0, 0.5, (3, columns)) for columns in (4, 4, 2)))
    objective, terms = (
        Objective(random.normal(size=3), pair_energy, scaled=scaled),
        [Term(0, words, is_true, 0.7)],
    )
    gradient = objective.gradient(weights, terms)
    for array, slopes in zip(weights.arrays(), gradient.arrays(), strict=True):
        assert slopes.any()
        for place in np.ndindex(array.shape):
            array[place] += 1e-6
            above = objective.loss(weights, terms)
            array[place] -= 2e-6
            below = objective.loss(weights, terms)
            array[place] += 1e-6
            assert slopes[place] == pytest.approx((above - below) / 2e-6, abs=1e-7)


def test_the_losses_on_numbers_worked_by_hand():
    context = np.array([[3.0, 4], [1, -1]])
    weights = Weights(context, np.array([[1.0, 0], [0, 1]]), np.array([[14.0, 18], [0, 0]]))
    objective = Objective(np.array([1, 2.0]), pair_energy=1)
    # |(3, 4)| 3 - 14 - 1 = 0, and |(4, 3)| 4 - 18 - 1 - 2 = -1
    assert objective.loss(weights, [Term(0, (0,), True, 1)]) == pytest.approx(np.log(2))
    assert objective.loss(weights, [Term(0, (0, 1), True, 1)]) == pytest.approx(np.log(1 + np.e))
    assert objective.loss(weights, [Term(0, (0, 1), False, 2)]) == pytest.approx(2 * np.log(1 + 1 / np.e))
