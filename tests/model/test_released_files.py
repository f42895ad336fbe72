"""Every kind of file that a release saved opens whole, and gives the answers that the release gave."""

import copy
import gzip
import io
import json
import pickle
from itertools import combinations
from pathlib import Path

import numpy as np
import pytest
from checks import arrays, assert_sound, purity, train
from gensim.models import Word2Vec
from saved import ANSWERS, make, unpack

from gensim_pmivec import PMIDoc2Vec, PMIVec
from gensim_pmivec._storage import migrations

# scikit-learn warns of any pickle that another of its versions made.
pytestmark = pytest.mark.filterwarnings("ignore:Trying to unpickle estimator")


def each_file(*patterns):
    names = [name for name in ANSWERS if any(map(Path(name).match, patterns))]
    assert names
    return pytest.mark.parametrize("name", names)


@pytest.fixture
def file(name, tmp_path, monkeypatch):
    """The file and its side files, and for a checkpoint the text that it was made from."""
    monkeypatch.chdir(tmp_path)
    if name.endswith(".checkpoint"):
        make.write_inputs()
    return unpack(name, ".")


def assert_answers(found, name):
    found = json.loads(make.as_json(found))
    # These are not stored, but computed in float32.
    computed = ["pmi", "rows", "change", "q_values", "trajectory"]
    if "subwords" in name or "comparison" in name:
        computed.append("vectors")
    if name.startswith("format-4") and "paper" not in name and "from-format" not in name:
        computed.append("syn1neg")
    for question, answer in ANSWERS[name].items():
        if question in computed:
            np.testing.assert_allclose(found[question], answer, atol=1e-5, err_msg=question)
        else:
            np.testing.assert_equal(found[question], answer, err_msg=question)


def assert_knows_the_topics(model):
    assert_sound(model)
    topic_of = {word: word // 10 if isinstance(word, int) else word[0] for word in model.wv.index_to_key}
    for word in "a1", "b1", "c1", 1, 11, 21:
        if word in topic_of:
            assert topic_of[model.wv.most_similar(word, topn=1)[0][0]] == topic_of[word]


@each_file("*.vectors", "*.comparison*", "*.encoder", "*.vectorizer", "*.doc2vec")
def test_a_file_gives_the_answers_of_its_release(name, file):
    assert_answers(make.answers_of(file), name)


@each_file("*.model*", "*.checkpoint")
def test_a_model_gives_them_too_and_again_after_gensims_load_and_another_save(name, file):
    assert_answers(make.answers_of(file), name)
    Word2Vec.load(str(file)).save("again")
    assert_answers(make.model_answers(PMIVec.load("again")), name)


@each_file("*.model*")
def test_a_model_trains_on(name, file):
    model = PMIVec.load(file)
    has_ints = file.stem in ("ints", "graph")
    text = make.NUMBERS if has_ints else make.TOPICS
    new = 29 if has_ints else "c10"
    assert new in model.update([*text, *([*text[2][:6], new] for _ in range(5))])
    train(model, text)
    assert_knows_the_topics(model)


def assert_no_jump(model, text):
    before = model.wv.get_normed_vectors()
    model.update(text[:8])
    after = model.wv.get_normed_vectors()
    assert abs(after @ after.T - before @ before.T).mean() < 0.05 and purity(model.wv) == 1


@each_file("format-[!1]/plain.model")
def test_a_model_trains_on_without_a_jump(name, file):
    assert_no_jump(PMIVec.load(file), make.TOPICS)


def pmi_errors(model):
    """For all pairs within a topic. Three topics are equally likely and share no word, so PMI is log 3."""
    pairs = [(f"{topic}{a}", f"{topic}{b}") for topic in "abc" for a, b in combinations(range(6), 2)]
    return model.pmi(*zip(*pairs, strict=True)) - np.log(3)


@each_file("format-[123]/plain.model")
def test_a_model_is_tied_when_it_first_trains_and_keeps_its_vectors_and_pmi(name, file):
    model = PMIVec.load(file)
    before = model.wv.vectors.copy()
    assert model.syn1neg is model.syn1neg
    train(model, make.TOPICS[:3], start_alpha=0.0001)
    assert model.syn1neg is not model.syn1neg
    np.testing.assert_allclose(model.wv.vectors, before, atol=0.01)
    # Tying estimates each normaliser from 256 draws, with a standard error of about 0.1.
    assert abs(pmi_errors(model).mean()) < 0.15 and abs(pmi_errors(model)).max() < 0.3


@each_file("paper.model")
def test_a_model_of_the_papers_objective_trains_on_with_both_matrices(name, file):
    model = PMIVec.load(file)
    loss, word = model.held_out_loss(make.TOPICS), model.syn1neg.copy()
    train(model, make.TOPICS, epochs=5)
    assert model.syn1neg is model.syn1neg and (model.syn1neg != word).any(axis=1).all()
    assert model.held_out_loss(make.TOPICS) < 1.05 * loss and purity(model.wv) == 1


def test_a_model_of_format_1_trains_on_without_a_jump(topics):
    assert_no_jump(PMIVec.load(make.HERE / "format-1.model"), topics)


@each_file("format-1/plain.model", "from-format-1.model")
def test_a_model_of_format_1_keeps_its_kind_of_vectors_through_training_and_saving(name, file):
    model = PMIVec.load(file)
    model.wv.vectors_lockf[:9], before = 0, model.wv.vectors.copy()
    train(model, make.TOPICS, epochs=10)
    model = copy.deepcopy(model)
    np.testing.assert_array_equal(model.wv.vectors[:9], before[:9])
    assert abs(pmi_errors(model)).max() < 0.15
    assert purity(model.wv) == 1


@each_file("plain.model", "large.model*")
@pytest.mark.parametrize("loader", [PMIVec, Word2Vec])
@pytest.mark.parametrize("mmap", [None, "r"])
def test_a_migration_runs_once_and_has_every_array(name, file, monkeypatch, loader, mmap):
    seen = []

    def look(state):
        seen.append([state["wv"].vectors, state["syn1neg"], state["_scalars"]])
        return state

    monkeypatch.setattr(migrations, "_MIGRATIONS", [*migrations._MIGRATIONS, look])
    model = loader.load(str(file), mmap=None if file.suffix == ".gz" else mmap)
    vectors, _, scalars = arrays(model)
    np.testing.assert_equal(seen, [[vectors, vars(model)["syn1neg"], scalars]])  # which is None if it is tied
    assert_sound(model)


@each_file("format-3/large.model")
def test_a_large_model_opens_from_the_middle_of_a_file(name, file):
    stream = io.BytesIO(b"start" + file.read_bytes())
    stream.seek(5)
    assert_answers(make.model_answers(PMIVec.load(stream)), name)


@each_file("command-phrases.*", "command-held-out.*")
def test_the_commands_phrases_are_the_models_recipe(name, file):
    assert PMIVec.load(file).recipe.words("New York") == ["new_york"]


@each_file("command.*", "command-tokenized.*", "format-3/raw-text.*")
def test_a_model_knows_how_its_text_was_split(name, file):
    assert PMIVec.load(file).recipe.words("A1, b2") == ["A1," if "tokenized" in name else "a1", "b2"]


@each_file("[!c]*.checkpoint")
def test_a_checkpoint_resumes(name, file):
    runs = make.resumable_runs() | {"update": {"sentences": make.MORE}}
    model = PMIVec.resume(file, **runs.get(file.stem, runs["list"]))
    before = ANSWERS[name]["loss_history"]
    assert model.loss_history[: len(before)] == before
    assert (len(model.loss_history), model.train_count) == ((10, 2) if file.stem == "update" else (5, 1))
    assert PMIVec.load(file).loss_history == model.loss_history
    assert_knows_the_topics(model)


@each_file("command*.checkpoint")
def test_the_command_resumes_its_checkpoint(name, file):
    make.command(f"train {make.COMMANDS[file.stem]} {make.OPTIONS} --checkpoint {file} --resume -o new")
    model = PMIVec.load("new")
    assert (model.loss_history[:2], len(model.loss_history)) == (ANSWERS[name]["loss_history"], 5)
    assert make.model_answers(model)["phrases"] == ANSWERS[name]["phrases"]
    assert_knows_the_topics(model)


@each_file("*.doc2vec")
def test_a_model_of_documents_saves_and_trains_again(name, file):
    PMIDoc2Vec.load(file).save("again")
    model = PMIDoc2Vec.load("again")
    assert_answers(make.doc2vec_answers(model), name)
    model.train(make.tagged_topics())
    assert model.dv.most_similar_to_given(1, ["a", "b", "c"]) == "b"


@each_file("*.transformer")
def test_a_transformer_transforms_as_it_did_and_fits_again(name, file):
    pytest.importorskip("sklearn")
    assert_answers(make.answers_of(file), name)
    transformer = pickle.loads(gzip.decompress(file.read_bytes()))
    assert_knows_the_topics(transformer.fit(make.RAW).model_)


@each_file("*.comparison*")
def test_a_comparison_gives_its_evidence_and_its_page(name, file):
    from gensim_pmivec.comparison import CorpusComparison

    CorpusComparison.load(file).save("again.comparison")
    result = CorpusComparison.load("again.comparison")
    assert_answers(make.comparison_answers(result), name)
    assert [side[0][0][0] for side in result.neighbours("a0")] == ["a", "b"]
    assert all(result.quotes("a0")) and all(result.collocates("a0")) and result.keyness()
    make.command(f"compare --load {file} --word a0 -o page.html -q")
    assert "a0" in Path("page.html").read_text("utf-8")
