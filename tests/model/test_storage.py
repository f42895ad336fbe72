import copy
import errno
import io
import os
import pickle
import pickletools
import subprocess
import sys
from itertools import count
from pathlib import Path

import numpy as np
import pytest
from checks import assert_same, assert_sound, in_child, needs_fork, purity, train
from gensim.models import KeyedVectors, Phrases, Word2Vec

from gensim_pmivec import PMIVec, _storage
from gensim_pmivec.callbacks import Checkpoint, EarlyStopping

SAVED = Path(__file__).with_name("saved")


@pytest.mark.parametrize("name", ["m", "m.model.gz", "m.bz2", "m.xz", "a [b] é.model"])
@pytest.mark.parametrize("sep_limit", [0, 10**9])
@pytest.mark.parametrize("loader", [PMIVec, Word2Vec])
def test_a_loaded_model_trains_on_exactly_as_it_would_have(model, topics, tmp_path, name, sep_limit, loader):
    model.save(tmp_path / name, sep_limit=sep_limit)
    loaded = loader.load(str(tmp_path / name))
    for each in model, loaded:
        each.build_vocab([["new", "a1"]], update=True)
        train(each, topics, epochs=2)
    assert_same(loaded, model)
    assert loaded.loss_history == model.loss_history


def test_pickles_copies_and_open_files(model, topics):
    file = io.BytesIO()
    model.save(file)
    file.seek(0)
    others = [PMIVec.load(file), pickle.loads(pickle.dumps(model)), copy.deepcopy(model)]
    train(model, topics)
    for other in others:
        train(other, topics)
        assert_same(other, model)


def test_a_url_gets_one_file(model, monkeypatch):
    bucket = {}

    class Remote(io.BytesIO):
        def close(self):
            bucket[self.url] = self.getvalue()

    def open_remote(url, mode):
        file = Remote(bucket.get(url, b""))
        file.url = url
        return file

    monkeypatch.setattr("smart_open.open", open_remote)
    model.save("hdfs:///m", sep_limit=0)
    assert list(bucket) == ["hdfs:///m"]
    assert_same(PMIVec.load("hdfs:///m"), model)


def test_a_mapped_model_trains_on_a_copy_and_saves_over_itself(model, topics, tmp_path):
    model.save(tmp_path / "m", sep_limit=0)
    files = len(list(tmp_path.iterdir()))
    mapped = PMIVec.load(tmp_path / "m", mmap="r")
    assert isinstance(mapped.wv.vectors, np.memmap)
    mapped.save(tmp_path / "m", sep_limit=0)
    train(mapped, topics)
    assert_same(PMIVec.load(tmp_path / "m"), model)
    if sys.platform != "win32":  # which keeps mapped files until a later save
        assert len(list(tmp_path.iterdir())) == files
    train(model, topics)
    assert_same(mapped, model)


def test_files_moved_together_still_open(model, tmp_path):
    (tmp_path / "old").mkdir()
    model.save(tmp_path / "old/m", sep_limit=0)
    assert_same(PMIVec.load((tmp_path / "old").rename(tmp_path / "new") / "m"), model)


@needs_fork
def test_a_kill_at_any_point_of_a_save_leaves_the_old_model_or_the_new(model, topics, tmp_path):
    path, new, found = tmp_path / "m", copy.deepcopy(model), []
    train(new, topics)
    model.save(path, sep_limit=0)
    files = len(list(tmp_path.iterdir()))

    def save_until(limit):
        calls = count()

        def die(frame, event, function):
            watched = ("open", "write", "tofile", "dump", "fsync", "replace", "unlink")
            if event == "c_return" and function.__name__ in watched and next(calls) == limit:
                os._exit(9)

        sys.setprofile(die)
        new.save(path, sep_limit=0)

    while not in_child(lambda: save_until(len(found))):
        loaded = PMIVec.load(path)
        found.append(loaded.train_count)
        assert_same(loaded, new if loaded.train_count == 2 else model)
        model.save(path, sep_limit=0)
    assert set(found) == {1, 2}
    assert len(list(tmp_path.iterdir())) == files


@needs_fork
@pytest.mark.parametrize(("room", "sep_limit"), [(0, 0), (1000, 0), (3000, 0), (3000, 10**9)])
def test_a_full_disk_leaves_the_old_model_and_no_litter(model, topics, tmp_path, room, sep_limit):
    resource = pytest.importorskip("resource")
    model.save(tmp_path / "m", sep_limit=0)
    files = set(tmp_path.iterdir())

    def save():
        train(model, topics)
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))
        with pytest.raises(OSError) as caught:
            model.save(tmp_path / "m", sep_limit=sep_limit)
        assert (caught.value.errno, caught.value.filename) == (errno.EFBIG, str(tmp_path / "m"))
        assert_sound(model)

    assert in_child(save)
    assert set(tmp_path.iterdir()) == files
    assert_same(PMIVec.load(tmp_path / "m"), model)


@pytest.mark.parametrize("name", ["m", "m.gz"])
@pytest.mark.parametrize("share", [0, 0.5, 0.9])
def test_a_truncated_file_is_an_error(model, tmp_path, name, share):
    model.save(tmp_path / name, sep_limit=0)
    for file in list(tmp_path.iterdir()):
        whole = file.read_bytes()
        file.write_bytes(whole[: int(share * len(whole))])
        with pytest.raises(pickle.UnpicklingError, match="cut short"):
            PMIVec.load(tmp_path / name)
        file.write_bytes(whole)


@pytest.mark.parametrize("name", ["m.gz", "m.bz2", "m.xz"])
def test_a_damaged_compressed_file_is_named(model, tmp_path, name):
    model.save(tmp_path / name, separately=["syn1neg"])
    for file in list(tmp_path.iterdir()):
        if file.suffix != ".npy":
            whole = file.read_bytes()
            file.write_bytes(whole[:70] + b"\xff" * 40 + whole[110:])
            with pytest.raises((OSError, pickle.UnpicklingError), match=name):
                PMIVec.load(tmp_path / name)
            file.write_bytes(whole)


def test_a_missing_side_file_is_named(model, tmp_path):
    model.save(tmp_path / "m", sep_limit=0)
    next(tmp_path.glob("*.syn1neg.npy")).unlink()
    with pytest.raises(FileNotFoundError, match=r"needs its side file .*syn1neg"):
        PMIVec.load(tmp_path / "m")


@pytest.mark.parametrize("loader", [PMIVec, Word2Vec])
def test_a_newer_format_is_refused_by_name(model, tmp_path, monkeypatch, loader):
    with monkeypatch.context() as future:
        future.setattr(_storage, "FORMAT_VERSION", 99)
        model.save(tmp_path / "m")
    with pytest.raises(ValueError, match="format version 99"):
        loader.load(str(tmp_path / "m"))


def test_another_classes_file_is_refused(model, tmp_path):
    for other in Word2Vec(), model.wv:
        other.save(str(tmp_path / "m"))
        with pytest.raises(AttributeError, match=f"holds a {type(other).__name__}, not a PMIVec"):
            PMIVec.load(tmp_path / "m")


@pytest.mark.parametrize("binary", [False, True])
def test_the_word2vec_format_reads_back(model, tmp_path, binary):
    model.wv.save_word2vec_format(tmp_path / "v", binary=binary)
    loaded = KeyedVectors.load_word2vec_format(tmp_path / "v", binary=binary)
    np.testing.assert_array_equal(loaded[model.wv.index_to_key], model.wv.vectors)


def test_the_vectors_open_where_this_package_is_absent(model, tmp_path):
    model.wv.save(str(tmp_path / "v"))
    code = "import sys, gensim; sys.modules['gensim_pmivec'] = None; print(len(gensim.utils.unpickle('v')))"
    assert subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path).strip() == b"40"


@pytest.mark.parametrize(
    ("name", "pmi"),
    [("format-1.model", 0.5171), ("format-1-side-files.model", 0.5171), ("format-2.model", 1.3837)],
)
@pytest.mark.parametrize("loader", [PMIVec, Word2Vec])
def test_each_released_format_opens_whole(name, pmi, loader, topics):
    model = loader.load(str(SAVED / name))
    expected = KeyedVectors.load_word2vec_format(SAVED / f"{name[:8]}.txt")
    np.testing.assert_array_equal(model.wv[expected.index_to_key], expected.vectors)
    assert model.pmi("a1", "a2") == pytest.approx(pmi, abs=1e-4)
    assert len(model.loss_history) == 2
    model.build_vocab([["new", "a1"]], update=True)
    train(model, topics)
    assert_sound(model)


def test_a_model_of_format_1_keeps_its_kind_of_vectors_through_training_and_saving(topics):
    model = PMIVec.load(SAVED / "format-1.model")
    model.wv.vectors_lockf[:20], before = 0, model.wv.vectors.copy()
    train(model, topics, epochs=10)
    model = copy.deepcopy(model)
    np.testing.assert_array_equal(model.wv.vectors[:20], before[:20])
    assert model.pmi("a1", "a2") == pytest.approx(np.log(4), abs=0.5)
    assert purity(model.wv) == 1


@pytest.mark.parametrize("loader", [PMIVec, Word2Vec])
def test_a_model_trains_on_without_what_it_was_told_not_to_save(model, topics, tmp_path, loader):
    for name in [
        "random", "_run", "loss_history", "cum_table", "train_count", "total_train_time", "vectors_lockf",
        "norms", "phrases", "word_vectors", "hashfxn", "seed", "lifecycle_events", "running_training_loss",
        "_scaled", "_row_keys", "_start_axis", "_side_file_token", "unheard_of",
    ]:  # fmt: skip
        model.save(tmp_path / "m", ignore=[name], sep_limit=100)
        loaded = loader.load(str(tmp_path / "m"))
        assert loaded.pmi("a1", "a2") == model.pmi("a1", "a2"), name
        loaded.build_vocab([["a10", "a1"]], update=True)
        train(loaded, [*topics, ["a10", "a1", "a2"] * 20], compute_loss=True)
        assert_sound(loaded)
        assert len(loaded.loss_history) == (1 if name == "loss_history" else 3)


def test_vectors_that_are_saved_apart_can_be_put_back(model, topics, tmp_path):
    model.save(tmp_path / "m", ignore=iter(["wv"]))
    PMIVec.load(tmp_path / "m").save(tmp_path / "m")
    loaded = PMIVec.load(tmp_path / "m")
    with pytest.raises(RuntimeError, match="saved without its vectors"):
        train(loaded, topics)
    loaded.wv = copy.deepcopy(model.wv)
    for each in model, loaded:
        train(each, topics)
    assert_same(loaded, model)


@pytest.mark.parametrize("name", ["syn1neg", "_normalisers", "_history"])
def test_a_model_without_its_other_weights_gives_its_vectors(model, topics, tmp_path, name):
    model.save(tmp_path / "m", ignore=[name])
    loaded = PMIVec.load(tmp_path / "m")
    assert purity(loaded.wv) == 1
    with pytest.raises(RuntimeError, match="only its wv"):
        train(loaded, topics)


def test_saving_takes_nothing_from_the_objects_within_a_model(model, topics, tmp_path):
    model.phrases, model.earlier = Phrases(topics).freeze(), copy.deepcopy(model.wv)
    model.save(tmp_path / "m", ignore=["min_count"], sep_limit=0)
    assert model.phrases.min_count == 5
    np.testing.assert_array_equal(model.earlier.vectors, model.wv.vectors)
    np.testing.assert_array_equal(PMIVec.load(tmp_path / "m").earlier.vectors, model.wv.vectors)


def test_arrays_that_numpy_2_pickled_with_protocol_5_open_under_any_numpy(model):
    pickled = pickletools.optimize(pickle.dumps(model, 5))
    unframed = pickled[:2] + pickled[11:]  # a frame states its length, which the new name changes
    as_numpy_2 = unframed.replace(b"\x12numpy.core.numeric", b"\x13numpy._core.numeric")
    assert b"numpy._core.numeric" in as_numpy_2
    assert_same(pickle.loads(as_numpy_2), model)


@pytest.mark.skipif(sys.platform == "win32", reason="making a link takes a privilege")
def test_side_files_follow_links(model, topics, tmp_path):
    (tmp_path / "real").mkdir()
    real, link = tmp_path / "real" / "v1", tmp_path / "latest"
    model.save(real, sep_limit=10)
    files = len(list(real.parent.iterdir()))
    link.symlink_to(real)
    assert_same(PMIVec.load(link), model)
    train(model, topics)
    model.save(link, sep_limit=10)
    assert_same(PMIVec.load(real), model)
    assert len(list(real.parent.iterdir())) == files
    # As in a content store, where every file is a link to a blob.
    for number, file in enumerate(list(real.parent.iterdir())):
        file.symlink_to(file.rename(tmp_path / str(number)))
    assert_same(PMIVec.load(real), model)


def test_a_saved_model_names_no_private_random_generator(model, tmp_path):
    model.save(tmp_path / "saved")
    assert b"numpy.random" not in (tmp_path / "saved").read_bytes()


@pytest.mark.parametrize("name", ["format-1.checkpoint", "format-1-file.checkpoint", "format-2.checkpoint"])
def test_each_released_checkpoint_resumes(name, topics, topics_file, tmp_path):
    corpus = {"corpus_file": topics_file} if "file" in name else {"sentences": topics}
    stopping = EarlyStopping(topics[:50], patience=9)
    assert len(PMIVec.load(SAVED / name).loss_history) == 2
    model = PMIVec.resume(SAVED / name, **corpus, callbacks=[stopping, Checkpoint(tmp_path / "run")])
    assert len(model.loss_history) == len(stopping.losses) == 5
    assert stopping.losses[-1] < stopping.losses[1]
    assert purity(model.wv) == 1


@pytest.mark.filterwarnings("ignore:Trying to unpickle estimator")
def test_a_released_transformer_transforms_and_fits_again(topics):
    transformer = pickle.loads((SAVED / "format-1.transformer").read_bytes())
    assert transformer.transform([["a1", "b2"]]).shape == (1, 6)
    assert transformer.get_params()["random_state"] is None
    assert purity(transformer.model_.wv) == purity(transformer.fit(topics).model_.wv) == 1
