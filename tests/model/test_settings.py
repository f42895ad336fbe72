"""The constructor, the transformer and the command offer the declared settings and defaults."""

import inspect
import pickle

import numpy as np
import pytest

from gensim_pmivec import PMIVec
from gensim_pmivec._cli.train import train
from gensim_pmivec._core.hyperparameters import NOISE_PAIRS
from gensim_pmivec._core.settings import DEFAULTS, SETTINGS
from gensim_pmivec._native import _kernel
from gensim_pmivec.sklearn import PMIVecTransformer

OFFERED = {name: setting.default for name, setting in SETTINGS.items() if not setting.python_only}


def defaults_of(kind):
    return {name: parameter.default for name, parameter in inspect.signature(kind).parameters.items()}


def test_the_constructor_has_every_setting_and_no_undeclared_one_of_its_own():
    assert DEFAULTS.items() <= defaults_of(PMIVec).items()
    assert PMIVec.__init__.__kwdefaults__.keys() <= SETTINGS.keys()


def test_the_transformer_has_every_setting():
    own = {"workers": 1, "weighting": "uniform", "subwords": False, "tokenizer": None, "random_state": None}
    assert defaults_of(PMIVecTransformer) == OFFERED | own


def test_the_command_has_every_setting():
    assert OFFERED.keys() <= {option.name for option in train.params}


def test_the_limits_are_the_kernels():
    most = [SETTINGS[name].limits[1] for name in ("vector_size", "window", "shared_negatives")]
    assert most == [_kernel.MAX_VECTOR_SIZE, _kernel.MAX_WINDOW, _kernel.MAX_SHARED_NEGATIVES]
    assert NOISE_PAIRS == _kernel.PAIR_NEGATIVE


@pytest.mark.parametrize("kind", [PMIVec, PMIVecTransformer])
def test_a_pickle_that_is_older_than_a_setting_gets_its_default(kind):
    old = kind(pair_weight=3)
    del old.pair_weight
    assert pickle.loads(pickle.dumps(old)).pair_weight == 1


@pytest.mark.parametrize("seed", [0, 2**32 - 1, None, True, np.uint8(3), [1, 2], np.arange(3)])
def test_any_seed_that_gensim_takes_trains(seed, topics, small):
    assert len(PMIVec(topics, seed=seed, **small).loss_history) == 2


@pytest.mark.parametrize(
    ("seed", "error"), [(-1, ValueError), (2**32, ValueError), (1.5, TypeError), ("one", TypeError)]
)
def test_a_bad_seed_is_refused_by_name(seed, error):
    with pytest.raises(error, match="seed must be an int from 0 to 4,294,967,295"):
        PMIVec(seed=seed)
