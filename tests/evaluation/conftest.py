import numpy as np
import pytest
from gensim.models import KeyedVectors, Word2Vec
from gensim.test.utils import datapath
from gensim.utils import simple_preprocess
from smart_open import open as open_text


@pytest.fixture(scope="session")
def keyed():
    """Make KeyedVectors from a mapping of words to vectors."""

    def make(rows):
        matrix = np.array(list(rows.values()), dtype=np.float32)
        vectors = KeyedVectors(matrix.shape[1])
        vectors.add_vectors(list(rows), matrix)
        return vectors

    return make


@pytest.fixture(scope="session")
def news():
    with open_text(datapath("lee_background.cor"), encoding="utf-8") as lines:
        return [simple_preprocess(line) for line in lines]


@pytest.fixture(scope="session")
def news_vectors(news):
    return Word2Vec(news, vector_size=24, sg=1, epochs=3, alpha=0.05, workers=1, seed=1).wv
