"""gensim's tests of Word2Vec, run from its wheel with PMIVec in that class's place."""

import types
from contextlib import nullcontext

import pytest
from gensim.models import word2vec
from gensim.test import test_word2vec as theirs

from gensim_pmivec import PMIVec

LEFT_OUT = {
    "needs hierarchical softmax: syn1, Huffman codes or score": [
        "test_vocab", "test_training", "test_training_from_file", "test_training_cbow", "test_scoring",
    ],
    "expects hs=1 or negative=0 to be accepted": ["test_train_hs_and_neg", "test_predict_output_word"],
    "is about CBOW, with rates to suit it": [
        "test_cbow_hs", "test_cbow_hs_fromfile", "test_cbow_neg", "test_cbow_neg_fromfile",
        "test_cbow_fixedwindowsize", "test_cbow_fixedwindowsize_fromfile", "test_cbow_hs_online",
        "test_cbow_neg_online",
    ],
    "opens a file that Word2Vec saved": [
        "test_load_old_model", "test_load_old_model_separates", "test_load_old_models_1_x",
        "test_load_old_models_2_x", "test_load_old_models_3_x", "test_persistence_backwards_compatible",
    ],
    "repeats another, since PMIVec ignores hs and reads a LineSentence as it reads a corpus_file": [
        "test_sg_hs", "test_sg_hs_fromfile", "test_sg_hs_online", "test_evaluate_word_pairs",
    ],
    "expects a compressed corpus_file to be refused": ["test_file_should_not_be_compressed"],
    "is a manual tool for calibrating the others": ["test_method_in_bulk"],
}  # fmt: skip
REASONS = {name: reason for reason, names in LEFT_OUT.items() for name in names}
# The module's other classes test corpus readers and a script, and never make a model.
CASES = {
    name: kind
    for kind in (theirs.TestWord2VecModel, theirs.TestWMD)
    for name in vars(kind)
    if name.startswith("test")
}


class Overriding(PMIVec):
    """Many tests ask for hs or CBOW only in passing."""

    def __init__(self, *arguments, sg=1, hs=0, negative=5, **settings):
        super().__init__(*arguments, negative=negative or 5, **settings)


class TokenizedLee:
    """gensim's LeeCorpus, without its slow tokenizing on every pass."""

    def __iter__(self):
        return iter(theirs.lee_corpus_list)


@pytest.mark.parametrize("name", CASES)
def test_gensims(name, monkeypatch, tmp_path):
    if name in REASONS:
        pytest.skip(REASONS[name])
    monkeypatch.setattr(
        theirs, "word2vec", types.SimpleNamespace(**vars(word2vec) | {"Word2Vec": Overriding})
    )
    monkeypatch.setattr(theirs, "get_tmpfile", lambda suffix: str(tmp_path / suffix))
    monkeypatch.setattr(theirs, "LeeCorpus", TokenizedLee)
    has_strings = name == "test_build_vocab_warning"
    with pytest.warns(UserWarning, match="should be a list of words") if has_strings else nullcontext():
        CASES[name](name).debug()
