import copy
import signal

import numpy as np
import pytest
from gensim.test.utils import lee_corpus_list
from hypothesis import HealthCheck, settings

from gensim_pmivec import PMIVec

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

# A shell's background job starts with Ctrl-C ignored, and the tests that send it would never end.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session")
def topics():
    """Sentences from four topics of ten words. A word such as "c7" starts with its topic."""
    random = np.random.default_rng(0)
    return [[f"{topic}{n}" for n in random.integers(10, size=12)] for topic in "abcd" * 150]


@pytest.fixture(scope="session")
def lee():
    return lee_corpus_list


@pytest.fixture(scope="session")
def small():
    """Settings that train in a moment, and the same way every time."""
    return {"vector_size": 12, "min_count": 1, "workers": 1, "epochs": 2, "sample": 0}


@pytest.fixture(scope="session")
def _trained(topics, small):
    return PMIVec(topics, **small)


@pytest.fixture
def model(_trained):
    return copy.deepcopy(_trained)


@pytest.fixture
def topics_file(topics, tmp_path):
    path = tmp_path / "topics.txt"
    path.write_text("".join(" ".join(sentence) + "\n" for sentence in topics), newline="\n")
    return path
