import copy
import errno
import io
import os
import pickle
import pickletools
import sys
import tempfile
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from pathlib import Path

import numpy as np
import pytest
from checks import assert_same, assert_sound, in_child, needs_fork, purity, train
from gensim.models import KeyedVectors, Phrases, Word2Vec
from saved import unpack

from gensim_pmivec import PMIVec, _storage


@pytest.mark.parametrize(
    ("name", "sep_limit"),
    [("m", 10**9), ("a [b] é.model", 0), ("m.model.gz", 0), ("m.model.gz", 10**9), ("m.bz2", 0), ("m.xz", 0)],
)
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

    def open_remote(url, mode, compression):
        file = Remote(bucket.get(url, b""))
        file.url = url
        return file

    monkeypatch.setattr("smart_open.open", open_remote)
    model.save("hdfs:///m", sep_limit=0)
    assert list(bucket) == ["hdfs:///m"]
    assert_same(PMIVec.load("hdfs:///m"), model)


def test_a_mapped_model_trains_on_a_copy_and_saves_over_itself(model, topics, tmp_path):
    model.save(tmp_path / "m", sep_limit=0)
    mapped = PMIVec.load(tmp_path / "m", mmap="r")
    assert isinstance(mapped.wv.vectors, np.memmap)
    mapped.save(tmp_path / "m", sep_limit=0)
    train(mapped, topics)
    assert_same(PMIVec.load(tmp_path / "m"), model)
    assert os.listdir(tmp_path) == ["m"]  # noqa: PTH208
    train(model, topics)
    assert_same(mapped, model)


@pytest.mark.parametrize("loader", [PMIVec, Word2Vec])
@pytest.mark.parametrize("mmap", ["r", "r+", "c"])
def test_a_model_is_one_file_that_can_be_renamed_and_mapped(model, tmp_path, loader, mmap):
    model.save(tmp_path / "old", sep_limit=100)
    [file] = tmp_path.iterdir()
    loaded = loader.load(str(file.rename(tmp_path / "new")), mmap=mmap)
    assert_same(loaded, model)
    for array in loaded.wv.vectors, loaded._state.weights.scalars:
        assert (type(array), array.ctypes.data % 64) == (np.memmap, 0)


@pytest.mark.parametrize("name", ["m", "m.gz"])
def test_what_was_mapped_is_writable_when_loaded_from_a_copy(model, tmp_path, name):
    model.save(tmp_path / "first", sep_limit=0)
    PMIVec.load(tmp_path / "first", mmap="r").save(tmp_path / name)
    assert PMIVec.load(tmp_path / name).wv.vectors.flags.writeable


@pytest.mark.parametrize(("name", "sep_limit"), [("m", 0), ("m", 10**9), ("m.gz", 0)])
def test_a_save_takes_no_second_copy_of_the_weights(tmp_path, name, sep_limit):
    model = PMIVec(vector_size=4000, min_count=1)
    model.build_vocab([range(1000)])
    model.wv.vectors[:] = 1  # which compresses quickly
    tracemalloc.start()
    model.save(tmp_path / name, sep_limit=sep_limit)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < model.wv.vectors.nbytes / 4


@pytest.mark.skipif(sys.platform == "win32", reason="an open temporary file cannot be opened again")
def test_a_temporary_file_that_is_still_open_gets_each_save(model, topics, tmp_path):
    with tempfile.NamedTemporaryFile(dir=tmp_path) as file:
        for comment in "x" * 9999, None, "y" * 99:
            model.comment = comment
            model.save(file.name, sep_limit=0)
            file.seek(0)
            assert_same(PMIVec.load(file), model)
            before, model = model, PMIVec.load(file.name, mmap="r")
            assert model.comment == comment
        model.comment = None
        model.save(file.name, sep_limit=0)  # which moves the bytes that it was mapped from
        assert_same(model, before)


@pytest.fixture
def old_model(tmp_path):
    """A copy of a model of format 2, with its side files."""
    return unpack("format-2/large.model", tmp_path)


def test_a_save_removes_only_the_side_files_that_the_old_model_names(model, old_model):
    [side_file] = old_model.parent.glob("*.syn1neg.npy")
    others = {
        old_model.with_name("large.model.1798541209429039.syn1neg.npy"),
        side_file.with_suffix(".copy.npy"),
    }
    for file in others:
        file.write_text("not the old model's")
    for _ in range(2):
        model.save(old_model, sep_limit=0)
        assert set(old_model.parent.iterdir()) == {old_model, *others}


def test_a_save_runs_nothing_of_the_file_that_it_replaces(model, tmp_path):
    class Marker:
        def __reduce__(self):
            return Path.touch, (tmp_path / "ran",)

    for content in Marker(), [model, Marker()]:
        (tmp_path / "m").write_bytes(pickle.dumps(content))
        model.save(tmp_path / "m")
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("loader", [PMIVec, Word2Vec])
@pytest.mark.parametrize("arrays_read", [0, 1])
def test_a_load_of_side_files_that_a_save_overtakes(model, old_model, monkeypatch, loader, arrays_read):
    load, calls = np.load, count()

    def load_late(*arguments, **options):
        if next(calls) == arrays_read:
            model.save(old_model, sep_limit=0)
        return load(*arguments, **options)

    monkeypatch.setattr("numpy.load", load_late)
    assert_same(loader.load(str(old_model)), model)


@needs_fork
@pytest.mark.parametrize("system", [sys.platform, "darwin"])  # only Linux has drafts without a name
def test_a_kill_at_any_point_leaves_the_old_model_or_the_new(model, topics, tmp_path, monkeypatch, system):
    monkeypatch.setattr("sys.platform", system)
    path, new, found = tmp_path / "m", copy.deepcopy(model), []
    train(new, topics)
    model.save(path, sep_limit=0)
    path.chmod(0o600)

    def save_until(limit):
        calls = count()

        def die(frame, event, function):
            watched = ("open", "write", "tofile", "dump", "fsync", "link", "chmod", "replace", "unlink")
            if event == "c_return" and function.__name__ in watched and next(calls) == limit:
                os._exit(9)

        sys.setprofile(die)
        new.save(path, sep_limit=0)

    while not in_child(lambda: save_until(len(found))):
        loaded = PMIVec.load(path)
        found.append(loaded.train_count)
        assert {file.stat().st_mode & 0o777 for file in tmp_path.iterdir()} == {0o600}
        assert_same(loaded, new if loaded.train_count == 2 else model)
        model.save(path, sep_limit=0)
    assert set(found) == {1, 2}
    assert list(tmp_path.glob("[!.]*")) == [path]


@needs_fork
@pytest.mark.parametrize(("room", "sep_limit"), [(0, 0), (1000, 0), (3000, 0), (3000, 10**9)])
def test_a_full_disk_leaves_the_old_model_and_no_temporary_file(model, topics, tmp_path, room, sep_limit):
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


@pytest.mark.parametrize(("name", "mmap"), [("m", None), ("m", "r"), ("m.gz", None)])
@pytest.mark.parametrize("share", [0, 0.5, 0.9, 0.99])
def test_a_truncated_file_is_an_error(model, tmp_path, name, mmap, share):
    model.save(file := tmp_path / name, sep_limit=0)
    os.truncate(file, int(share * file.stat().st_size))
    with pytest.raises(pickle.UnpicklingError, match="cut short"):
        PMIVec.load(file, mmap=mmap)


@pytest.mark.parametrize("loader", [PMIVec, Word2Vec])
@pytest.mark.parametrize("mmap", [None, "r"])
def test_a_copy_that_has_its_size_but_not_its_end_is_an_error(model, tmp_path, loader, mmap):
    model.save(file := tmp_path / "m", sep_limit=0)
    file.write_bytes(file.read_bytes()[:-1000] + bytes(1000))
    with pytest.raises(pickle.UnpicklingError, match="cut short"):
        loader.load(str(file), mmap=mmap)


@pytest.mark.parametrize("protocol", [2, 4, 5])
def test_models_load_one_after_another_from_the_middle_of_a_file(model, tmp_path, protocol):
    model.save(tmp_path / "m", sep_limit=0, pickle_protocol=protocol)
    (tmp_path / "all").write_bytes(b"start" + (tmp_path / "m").read_bytes() * 2 + b"rest")
    with (tmp_path / "all").open("rb") as file:
        file.read(5)
        for _ in range(2):
            assert_same(PMIVec.load(file), model)
        assert file.read() == b"rest"


@pytest.mark.parametrize("sep_limit", [0, 10**9])
def test_a_model_loads_from_a_stream_that_has_no_position_and_gives_few_bytes(model, tmp_path, sep_limit):
    class Stream(io.RawIOBase):
        def readinto(self, buffer):
            return source.readinto(memoryview(buffer)[:7])

    model.save(tmp_path / "m", sep_limit=sep_limit)
    source = io.BytesIO((tmp_path / "m").read_bytes())
    assert_same(PMIVec.load(Stream()), model)


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_large_model_loads_from_a_named_pipe(model, tmp_path):
    def load(loader):
        with ThreadPoolExecutor(1) as pool:
            pool.submit(pipe.write_bytes, (tmp_path / "m").read_bytes())
            return loader.load(str(pipe), mmap="r")

    model.save(tmp_path / "m", sep_limit=0)
    os.mkfifo(pipe := tmp_path / "pipe")
    assert_same(load(PMIVec), model)
    with pytest.raises(ValueError, match=r"only once.*PMIVec\.load"):
        load(Word2Vec)


@pytest.mark.parametrize("name", ["m.gz", "m.bz2", "m.xz"])
def test_a_damaged_compressed_file_is_named(model, tmp_path, name):
    model.save(file := tmp_path / name)
    whole = file.read_bytes()
    for place in 70, len(whole) - 200:
        file.write_bytes(whole[:place] + b"\xff" * 40 + whole[place + 40 :])
        with pytest.raises((OSError, pickle.UnpicklingError), match=name):
            PMIVec.load(file)


def test_a_cut_or_missing_side_file_is_named(old_model):
    [side_file] = old_model.parent.glob("*.syn1neg.npy")
    os.truncate(side_file, 200)
    with pytest.raises(pickle.UnpicklingError, match=r"a side file of .* is cut short"):
        PMIVec.load(old_model)
    side_file.unlink()
    with pytest.raises(FileNotFoundError, match=r"needs its side file .*syn1neg"):
        PMIVec.load(old_model)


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


def test_the_vectors_open_where_this_package_is_absent(model, tmp_path, without_this_package):
    model.wv.save(str(tmp_path / "v"))
    np.testing.assert_array_equal(KeyedVectors.load(str(tmp_path / "v"))["a1"], model.wv["a1"])


@pytest.mark.parametrize("loader", [PMIVec, Word2Vec])
def test_a_model_trains_on_without_what_it_was_told_not_to_save(model, topics, tmp_path, loader):
    for name in [
        "random", "_run", "loss_history", "cum_table", "train_count", "total_train_time", "vectors_lockf",
        "norms", "phrases", "word_vectors", "hashfxn", "seed", "lifecycle_events", "running_training_loss",
        "_scaled", "_row_keys", "_start_axis", "_built_with", "unheard_of",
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


@pytest.mark.parametrize("name", ["syn1neg", "_scalars"])
def test_a_model_without_its_other_weights_gives_its_vectors(topics, small, tmp_path, name):
    PMIVec(topics, objective="paper", **small).save(tmp_path / "m", ignore=[name])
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
def test_links_are_followed(model, old_model, tmp_path_factory):
    expected, elsewhere = PMIVec.load(old_model), tmp_path_factory.mktemp("links")
    (elsewhere / "latest").symlink_to(old_model)
    assert_same(PMIVec.load(elsewhere / "latest"), expected)
    # As in a content store, where every file is a link to a blob.
    for number, file in enumerate(list(old_model.parent.iterdir())):
        file.symlink_to(file.rename(elsewhere / str(number)))
    assert_same(PMIVec.load(old_model), expected)
    model.save(elsewhere / "latest")
    assert_same(PMIVec.load(old_model), model)


def test_a_saved_model_names_no_private_random_generator(model, tmp_path):
    model.save(tmp_path / "saved")
    assert b"numpy.random" not in (tmp_path / "saved").read_bytes()
