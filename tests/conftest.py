import os

# Idle BLAS threads spin, which costs CPU time and gains nothing on such small arrays. NumPy reads this once.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import copy
import gc
import signal
import sys
import threading

import numpy as np
import pytest
from checks import needs_fork
from gensim.models import Word2Vec
from gensim.test.utils import lee_corpus_list
from hypothesis import HealthCheck, settings

from gensim_pmivec import PMIVec
from gensim_pmivec._training import diagnostics

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

# A shell's background job starts with Ctrl-C ignored, and the tests that send it would never end.
signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_collection_modifyitems(items):
    """Run first the tests that fork again and again, since a fork costs more as this process grows."""
    items.sort(key=lambda item: needs_fork.mark not in item.own_markers)


def pytest_collection_finish():
    """Keep the garbage collector from going over every imported module again and again."""
    gc.freeze()


@pytest.fixture(scope="session", autouse=True)
def _reading_takes_no_time():
    """Stop the clock behind the warning of a slow corpus, which a busy machine would set off in any test."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(diagnostics, "perf_counter", lambda: 0.0)
        yield


@pytest.fixture
def ctrl_c_soon():
    """A timer that sends Ctrl-C to this thread a moment after it is started."""
    timer = threading.Timer(0.3, signal.pthread_kill, [threading.get_ident(), signal.SIGINT])
    # Importing polars installs a handler under which Ctrl-C does not end a wait for a thread.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    yield timer
    timer.cancel()


@pytest.fixture(scope="session")
def topics():
    """Sentences from four topics of ten words. A word such as "c7" starts with its topic."""
    random = np.random.default_rng(0)
    return [[f"{topic}{n}" for n in random.integers(10, size=12)] for topic in "abcd" * 150]


@pytest.fixture(scope="session")
def lee():
    return lee_corpus_list


@pytest.fixture(scope="session")
def lee_model(lee):
    """A model of the Lee corpus. Tests share it, so copy it before you change it."""
    return PMIVec(lee, vector_size=40, epochs=10, workers=1)


@pytest.fixture(scope="session")
def lee_skip_gram(lee):
    """gensim's skip-gram on the Lee corpus, trained until it converges."""
    return Word2Vec(lee, sg=1, vector_size=40, epochs=20, workers=1)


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
def without_this_package(monkeypatch):
    """Any import of this package fails, as a pickle that names it would."""
    for name in list(sys.modules):
        if name.partition(".")[0] == "gensim_pmivec":
            monkeypatch.setitem(sys.modules, name, None)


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
