import numpy as np
import pytest

from gensim_pmivec import PMIVec

STEMS = {"farm": ["plough", "harvest", "kartöffl"], "sea": ["anchor", "корабл", "lighthous"]}
ENDINGS = ["a", "ami", "ov", "em", "ach", "ou", "ich", "ej"]


@pytest.fixture(scope="session")
def inflected():
    """A model of two topics whose stems take endings. The ending "ungs" is never seen."""
    random = np.random.default_rng(0)
    text = [
        [random.choice(stems) + random.choice(ENDINGS) for _ in range(10)]
        for stems in [*STEMS.values()] * 300
    ]
    return PMIVec([list(map(str, words)) for words in text], vector_size=30, workers=2, deterministic=True)


@pytest.fixture(scope="session")
def subwords(inflected):
    return inflected.subword_vectors()
