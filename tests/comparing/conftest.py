import numpy as np
import pandas as pd
import pytest

from gensim_pmivec.comparison import compare


def _text(seed, sentences=3000):
    """Sentences from eight topics of 25 words, some common and some rare. A word starts with its topic."""
    random = np.random.default_rng(seed)
    chances = 1 / np.arange(1, 26)
    numbers = random.choice(25, (sentences, 10), p=chances / chances.sum())
    words = np.array([[f"{topic}{n}" for n in range(25)] for topic in "abcdefgh"], object)
    return words[random.choice(8, (sentences, 1)), numbers].tolist()


@pytest.fixture(scope="session")
def text():
    return _text


@pytest.fixture(scope="session")
def settings():
    return {"vector_size": 16, "workers": 1, "epochs": 3}


@pytest.fixture(scope="session")
def corpora():
    """In the second, "a3" has also taken the place of "b2", and "novel" that of "c4"."""
    swaps = {"b2": "a3", "c4": "novel"}
    return _text(0), [[swaps.get(word, word) for word in sentence] for sentence in _text(1)]


@pytest.fixture(scope="session")
def result(corpora, settings):
    return compare(*corpora, **settings)


def _speeches(seed, authors=40, each=6, sentences=25):
    """Each author has habits: ten words that stand for other ones. Nothing else differs between authors."""
    random = np.random.default_rng(seed)
    rows = []
    words = [f"{topic}{n}" for topic in "abcdefgh" for n in range(8)]
    for author in range(authors):
        habits = dict(random.choice(words, (10, 2)))
        for number in range(each):
            lines = (" ".join(habits.get(w, w) for w in s) for s in _text(random.integers(2**31), sentences))
            rows.append(
                (f"state {author}", "north" if author % 2 else "south", 2000 + number, ".\n".join(lines))
            )
    return pd.DataFrame(rows, columns=["author", "bloc", "year", "text"])


@pytest.fixture(scope="session")
def speeches():
    return _speeches(0)


@pytest.fixture(scope="session")
def brief(speeches):
    """The speeches' first sentences, for tests of how a table is grouped."""
    return speeches.assign(text=speeches.text.str.partition(".")[0])
