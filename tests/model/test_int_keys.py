import copy
import pickle

import numpy as np
import pytest
from gensim.models import KeyedVectors

from gensim_pmivec import PMIVec


@pytest.fixture(params=[int, np.int64])
def numbered(request, small):
    """The key 0 has row 0, and the key 5 is unknown."""
    keys = [*map(request.param, [0, 10, 20, 30, 40, 50, 60, 7])]
    return PMIVec([keys[:n] for n in range(2, 9)] * 5 + [[keys[0]]], **small)


def test_an_unknown_or_dropped_int_is_no_row(numbered):
    numbered.drop([7])
    numbered.update([[70, 80, 10]])
    views = numbered.wv, numbered.word_vectors, copy.deepcopy(numbered.wv), PMIVec.start_from(numbered.wv).wv
    for wv in *views, pickle.loads(pickle.dumps(numbered)).wv:
        assert 0 in wv and 5 not in wv and 7 not in wv
        for ask in wv.__getitem__, wv.most_similar, lambda key, wv=wv: wv.similarity(0, key):
            with pytest.raises(KeyError):
                ask(7)


def test_every_key_is_written_once(numbered, tmp_path):
    for binary in False, True:
        numbered.wv.save_word2vec_format(str(tmp_path / "vectors"), binary=binary)
        read = KeyedVectors.load_word2vec_format(str(tmp_path / "vectors"), binary=binary)
        assert read.index_to_key == [*map(str, numbered.wv.index_to_key)]
        np.testing.assert_allclose(read.vectors, numbered.wv.vectors)


def test_cosmul_takes_ints_as_keys(numbered):
    by_key = numbered.wv.most_similar_cosmul([10], topn=3)
    assert [key for key, _ in by_key] == [key for key, _ in numbered.wv.most_similar(10, topn=3)]


def test_the_saved_vectors_do_not_need_this_package(numbered, tmp_path):
    numbered.wv.save(str(tmp_path / "wv"))
    assert b"gensim_pmivec" not in (tmp_path / "wv").read_bytes()
    assert KeyedVectors.load(str(tmp_path / "wv")).index_to_key == numbered.wv.index_to_key
