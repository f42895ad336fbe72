from pathlib import Path

import pytest
from gensim.test.utils import datapath

from gensim_pmivec import DocumentEncoder


@pytest.fixture(scope="session")
def articles():
    """The Lee corpus's 300 news stories, as raw text."""
    return Path(datapath("lee_background.cor")).read_text().splitlines()


@pytest.fixture(scope="session")
def encoder(articles):
    """Tests share it, so do not change it."""
    return DocumentEncoder(articles, vector_size=64, workers=1)
