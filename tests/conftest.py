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


@pytest.fixture(scope="session")
def communities():
    """The edges of a graph with four communities of 30 nodes. A node's name starts with its community."""
    names = [f"{group}{n}" for group in "abcd" for n in range(30)]
    draws = np.random.default_rng(0).random((120, 120))
    return [
        (one, other)
        for row, one in enumerate(names)
        for column, other in enumerate(names[:row])
        if draws[row, column] < (0.35 if one[0] == other[0] else 0.01)
    ]


@pytest.fixture(scope="session")
def visits():
    """Sessions that drift along a shelf of 300 items, so that the next item is one of the few nearest."""
    random = np.random.default_rng(0)
    places = random.integers(300, size=(3000, 1)) + random.integers(1, 4, size=(3000, 6)).cumsum(axis=1)
    return [[f"SKU-{place % 300}" for place in row] for row in places]
