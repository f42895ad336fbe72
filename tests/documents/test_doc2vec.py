import copy
import inspect
import io
import pickle
import pickletools

import numpy as np
import pytest
from gensim.models import KeyedVectors
from gensim.models.callbacks import CallbackAny2Vec
from gensim.models.doc2vec import Doc2Vec, TaggedDocument

from gensim_pmivec import DocumentEncoder, PMIDoc2Vec, PMIVec
from gensim_pmivec.errors import InputError, InputTypeError, ModelError

SMALL = {"vector_size": 16, "workers": 1}


def tagged(texts):
    return [TaggedDocument(words, [number]) for number, words in enumerate(texts)]


@pytest.fixture(scope="module")
def _fitted(topics):
    return PMIDoc2Vec(tagged(topics), **SMALL)


@pytest.fixture
def model(_fitted):
    return copy.deepcopy(_fitted)


def assert_same(model, other):
    for name in "wv", "dv":
        assert getattr(model, name).index_to_key == getattr(other, name).index_to_key
        np.testing.assert_array_equal(getattr(model, name).vectors, getattr(other, name).vectors)
    np.testing.assert_array_equal(model.infer_vector(["a1", "b2"]), other.infer_vector(["a1", "b2"]))


def test_half_of_a_story_finds_the_other_half_as_often_as_with_the_encoder(lee):
    firsts = [words[: len(words) // 2] for words in lee]
    seconds = [words[len(words) // 2 :] for words in lee]
    model = PMIDoc2Vec(tagged(firsts), min_count=1, workers=1)
    hits = [model.dv.most_similar([model.infer_vector(words)], topn=1)[0][0] for words in seconds]
    encoders = [found[0][0] for found in DocumentEncoder(firsts, 100, workers=1).search(seconds, firsts)]
    share, encoders_share = (np.mean(np.equal(each, range(len(lee)))) for each in (hits, encoders))
    assert share > max(encoders_share - 0.05, 0.4)


def test_words_tags_and_inferred_vectors_share_a_space(model, topics):
    assert isinstance(model, Doc2Vec)
    np.testing.assert_allclose([model.infer_vector(words) for words in topics], model.dv.vectors, atol=1e-6)
    assert {tag % 4 for tag, _ in model.dv.most_similar([model.wv["c3"]], topn=50)} == {2}
    assert model.similarity_unseen_docs(["a1"], ["a2"]) > 0.5 > model.similarity_unseen_docs(["a1"], ["b2"])


def test_inference_is_the_same_each_time(model):
    vector = model.infer_vector(["a1", "zzz", "b2"])
    np.testing.assert_array_equal(model.infer_vector(iter(["a1", "b2"]), alpha=0.1, epochs=100), vector)
    assert not model.infer_vector([]).any()
    assert not model.infer_vector(["zzz"]).any()
    with pytest.raises(TypeError, match="list of words"):
        model.infer_vector("a1 b2")
    with pytest.raises(ModelError, match="trained"):
        PMIDoc2Vec().infer_vector(["a1"])


def test_the_vocabulary_and_the_tags_are_doc2vecs(lee):
    documents = [TaggedDocument(words, [2 * n, f"group {n % 3}"]) for n, words in enumerate(lee[:30])]
    ours, theirs = PMIDoc2Vec(documents, **SMALL), Doc2Vec(documents, epochs=1, **SMALL)
    assert (ours.wv.index_to_key, ours.dv.index_to_key) == (theirs.wv.index_to_key, theirs.dv.index_to_key)
    assert (ours.corpus_count, ours.corpus_total_words) == (theirs.corpus_count, theirs.corpus_total_words)
    total = ours.dv[list(range(2, 60, 6))].sum(axis=0)
    np.testing.assert_allclose(ours.dv["group 1"], total / np.linalg.norm(total), atol=1e-6)


def test_a_tag_with_no_known_word_spoils_no_query(topics):
    model = PMIDoc2Vec(tagged([[], ["zzz"], *topics]), **SMALL)
    assert np.isfinite(model.dv.get_normed_vectors()).all()
    np.testing.assert_allclose(model.dv[2], model.infer_vector(topics[0]), atol=1e-6)


@pytest.mark.parametrize(
    "settings",
    [
        {"dm": 0, "dbow_words": 1, "hs": 1, "negative": 0, "sample": 1e-5, "epochs": 400},
        {"dm_mean": 1, "alpha": 1},
    ],
)
def test_doc2vecs_own_training_settings_change_nothing(model, topics, settings):
    assert_same(PMIDoc2Vec(tagged(topics), **SMALL, **settings), model)


def test_every_way_to_train_gives_the_same_model(model, topics, topics_file):
    assert_same(PMIDoc2Vec(corpus_file=topics_file, **SMALL), model)
    steps = PMIDoc2Vec(**SMALL)
    steps.build_vocab(iter(tagged(topics)))
    for _ in range(2):
        steps.train(iter(tagged(topics)), total_examples=steps.corpus_count, epochs=steps.epochs)
        assert_same(steps, model)
    borrowed = PMIDoc2Vec(**SMALL)
    borrowed.reset_from(model)
    borrowed.train(tagged(topics))
    assert_same(borrowed, model)


def test_a_vocabulary_from_counts_serves_for_inference(topics):
    model = PMIDoc2Vec(**SMALL)
    model.build_vocab_from_freq({word: 9 for words in topics for word in words})
    with pytest.warns(UserWarning, match="tags that build_vocab did not see"):
        model.train(tagged(topics))
    assert model.similarity_unseen_docs(["a1"], ["a2"]) > 0.5


def test_a_second_vocabulary_replaces_the_first(model):
    documents = [TaggedDocument(["x", "y"] * 5, ["new"])]
    model.build_vocab(documents)
    model.train(documents)
    assert (model.dv.index_to_key, model.dv.vectors.shape, model.wv.vectors.shape) == (
        ["new"],
        (1, 16),
        (2, 16),
    )


def test_callbacks_hear_of_one_epoch(topics):
    heard = []

    class Listener(CallbackAny2Vec):
        def on_train_begin(self, model):
            heard.append("begin")

        def on_epoch_end(self, model):
            heard.append(model.infer_vector(["a1"]).shape)

    PMIDoc2Vec(tagged(topics), callbacks=[Listener()], **SMALL)
    assert heard == ["begin", (16,)]


@pytest.mark.parametrize(
    ("call", "reason"),
    [
        (lambda model, documents: model.train(documents[:-1]), "documents of the last call are missing"),
        (lambda model, documents: model.train(iter(())), "used up"),
        (lambda model, documents: model.build_vocab(documents[:5], update=True), "infer_vector"),
        (lambda model, documents: model.build_vocab_from_freq({"x": 9}, update=True), "infer_vector"),
        (lambda model, documents: model.update_weights(), "infer_vector"),
        (lambda model, documents: model.score([["a1"]]), "hierarchical softmax"),
        (lambda model, documents: model.create_binary_tree(), "hierarchical softmax"),
        (lambda model, documents: model.predict_output_word(["a1"]), "PMIVec"),
    ],
)
def test_what_cannot_work_says_why_and_keeps_the_vectors(model, _fitted, topics, call, reason):
    with pytest.raises(ModelError, match=reason):
        call(model, tagged(topics))
    assert_same(model, _fitted)


def test_training_in_parts_is_refused_even_if_they_have_the_same_tags(lee):
    documents = [TaggedDocument(words, [number % 2]) for number, words in enumerate(lee[:40])]
    model = PMIDoc2Vec(**SMALL)
    model.build_vocab(documents)
    model.train(documents[:10])
    with pytest.raises(ModelError, match="missing"):
        model.train(documents[10:])


def test_every_other_inherited_method_works(model, tmp_path):
    model.save_word2vec_format(tmp_path / "all.txt", doctag_vec=True)
    written = KeyedVectors.load_word2vec_format(tmp_path / "all.txt")
    np.testing.assert_array_equal(written[["*dt_7", "a1"]], model[[7, "a1"]])
    with pytest.warns(DeprecationWarning, match="init_sims"):
        model.init_sims()
    model.make_cum_table()
    assert model.estimate_memory()["vectors"] == model.wv.vectors.nbytes
    assert model.estimated_lookup_memory() > 0
    with pytest.warns(DeprecationWarning, match="seeded_vector"):
        assert model.seeded_vector("a", 16).shape == (16,)
    assert model.get_latest_training_loss() == 0
    assert str(model) == "PMIDoc2Vec<600 tags, 40 words, d16>"
    model.add_null_word()
    assert "\0" in model.wv

    inherited = {
        name
        for name, _ in inspect.getmembers(Doc2Vec, inspect.isroutine)
        if not name.startswith("_") and name not in vars(PMIDoc2Vec)
    }
    assert inherited == {
        "add_null_word", "build_vocab_from_freq", "estimated_lookup_memory", "get_latest_training_loss",
        "init_sims", "make_cum_table", "prepare_weights", "reset_from", "save_word2vec_format", "scan_vocab",
        "seeded_vector", "similarity_unseen_docs",
    }  # fmt: skip


def test_mistakes_are_named(topics):
    with pytest.raises(InputTypeError, match="not a TaggedDocument"):
        PMIDoc2Vec(topics)
    with pytest.raises(InputTypeError, match="not a TaggedDocument"):
        PMIDoc2Vec([TaggedDocument(["a"], 0)])
    with pytest.raises(InputTypeError, match="split it"):
        PMIDoc2Vec([TaggedDocument("a b", [0])])
    with pytest.raises(ModelError, match="min_count=5"):
        PMIDoc2Vec(tagged([["a"]]))
    with pytest.raises(InputError, match="workers"):
        PMIDoc2Vec(workers=-1)
    with pytest.warns(UserWarning, match="each character of '12'"):
        PMIDoc2Vec().build_vocab([TaggedDocument(["a"] * 5, "12")])


@pytest.mark.parametrize("load", [PMIDoc2Vec.load, Doc2Vec.load])
@pytest.mark.parametrize(
    ("name", "sep_limit", "mmap"), [("m", 10**7, None), ("m", 1, "r"), ("m.gz", 1, None)]
)
def test_a_saved_model_is_one_file_and_trains_on(model, topics, tmp_path, load, name, sep_limit, mmap):
    path = str(tmp_path / name)
    model.save(path, sep_limit=sep_limit)
    loaded = load(path, mmap=mmap)
    assert isinstance(loaded.dv.vectors, np.memmap) == bool(mmap)
    loaded.save(path)
    assert [each.name for each in tmp_path.iterdir()] == [name]
    assert_same(load(path), model)
    with pytest.raises(ModelError, match="missing"):
        loaded.train(tagged(topics[:9]))
    loaded.train(tagged(topics))
    assert_same(loaded, model)


def test_a_pickle_names_no_private_class(model):
    assert_same(pickle.loads(pickle.dumps(model)), model)
    model.save(file := io.BytesIO())
    names = {value for _, value, _ in pickletools.genops(file.getvalue()) if isinstance(value, str)}
    modules = {name for name in names if name.startswith(("gensim_pmivec", "numpy.random"))}
    assert modules == {"gensim_pmivec._storage", "gensim_pmivec.doc2vec"}


def test_each_class_refuses_the_others_file(model, tmp_path):
    model.save(tmp_path / "documents")
    PMIVec().save(tmp_path / "words")
    with pytest.raises(InputError, match="holds a PMIDoc2Vec, not a PMIVec"):
        PMIVec.load(tmp_path / "documents")
    with pytest.raises(InputError, match="holds a PMIVec, not a PMIDoc2Vec"):
        PMIDoc2Vec.load(tmp_path / "words")
