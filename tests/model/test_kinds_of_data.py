"""Data that is unlike English paragraphs, at the defaults. A token starts with the letter of its group."""

from string import ascii_lowercase

import numpy as np
import pytest
from checks import purity
from gensim.models import Word2Vec

from gensim_pmivec import PMIVec


def rows_by_group(count, length, stray_share, groups=10, size=20):
    random = np.random.default_rng(0)
    own = random.integers(groups, size=(count, 1))
    chosen = np.where(
        random.random((count, length)) < stray_share, random.integers(groups, size=(count, length)), own
    )
    return [[f"{ascii_lowercase[group]}{int(size ** random.random())}" for group in row] for row in chosen]


def walks(nodes=400, groups=8):
    random, links = np.random.default_rng(0), [[] for _ in range(nodes)]
    for node in range(nodes):
        for other in [
            *(random.integers(nodes // groups, size=4) * groups + node % groups),
            random.integers(nodes),
        ]:
            links[node].append(other), links[other].append(node)
    paths = [[node] for node in random.permutation(5 * nodes) % nodes]
    for path in paths:
        for draw in random.random(29):
            path.append(links[path[-1]][int(draw * len(links[path[-1]]))])
    return [[f"{ascii_lowercase[node % groups]}{node}" for node in path] for path in paths]


@pytest.mark.parametrize(("length", "stray_share"), [(2, 0.2), (3, 0.4)])
def test_rows_of_two_or_three_tokens(length, stray_share):
    assert purity(PMIVec(rows_by_group(15_000, length, stray_share), vector_size=32, workers=1).wv) > 0.98


def test_walks_with_a_wide_window():
    settings = {"vector_size": 32, "window": 10, "sg": 1, "workers": 1}
    assert purity(PMIVec(walks(), epochs=1, **settings).wv) > 0.95


@pytest.mark.parametrize(("length", "window"), [(3, 5), (20, 1), (20, 2)])
def test_rows_that_alternate_between_two_kinds_keep_the_kinds_apart(length, window):
    rows = rows_by_group(100_000 // length, length, 0.1)
    rows = [[word.upper() if place % 2 else word for place, word in enumerate(row)] for row in rows]
    assert purity(PMIVec(rows, vector_size=32, window=window, workers=1).wv) > 0.95


def test_users_and_items_stay_on_their_own_sides():
    rows = [[user.upper(), item] for user, item in rows_by_group(15_000, 2, 0.1)]
    assert purity(PMIVec(rows, vector_size=32, workers=1).wv) > 0.95


def test_a_small_text_keeps_its_neighbours_under_another_seed_as_gensims_does(lee):
    def kept(kind):
        first, second = (
            kind(lee, sg=1, workers=1, seed=seed, epochs=10, vector_size=32).wv for seed in (1, 2)
        )
        near = (
            [{word for word, _ in wv.most_similar(key)} for key in wv.index_to_key[100:500]]
            for wv in (first, second)
        )
        return np.mean([len(ours & theirs) / 10 for ours, theirs in zip(*near, strict=True)])

    assert kept(PMIVec) > kept(Word2Vec) - 0.02
