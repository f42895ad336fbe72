"""A model and its files, among other users, other processes and other threads."""

import copy
import errno
import os
import pickle
import sys
import tempfile
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from checks import assert_same, in_child, needs_fork, train
from gensim.models import Word2Vec

from gensim_pmivec import PMIVec

needs_posix = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX permissions")
IS_ROOT = hasattr(os, "getuid") and os.getuid() == 0
needs_root = pytest.mark.skipif(not IS_ROOT, reason="needs two users")
USER, OTHER_USER, TEAM = 54321, 54322, 54323


@pytest.fixture
def newer(model, topics):
    train(result := copy.deepcopy(model), topics)
    return result


@pytest.fixture
def path(model):
    """A saved model. Other users cannot reach pytest's own folders."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        Path(folder).chmod(0o777)
        model.save(Path(folder, "m"), sep_limit=0)
        yield Path(folder, "m")


def as_user(action):
    def act():
        if IS_ROOT:
            os.setgroups([TEAM])
            os.setegid(USER)
            os.seteuid(USER)
        action()

    assert in_child(act)


def refusing(code):
    def refuse(*arguments, **options):
        raise OSError(code, os.strerror(code))

    return refuse


def assert_no_temporary_files(path):
    assert list(path.parent.iterdir()) == [path]


@needs_posix
@pytest.mark.parametrize(
    "call", ["os.chmod", "os.chown", "os.utime", "os.fsync", "os.link", "pathlib.Path.replace"]
)
@pytest.mark.parametrize("code", [errno.EPERM, errno.ENOTSUP])
def test_a_file_system_may_refuse_all_but_writing(newer, path, monkeypatch, call, code):
    monkeypatch.setattr(call, refusing(code))
    newer.save(path, sep_limit=0)
    assert_same(PMIVec.load(path), newer)
    assert_no_temporary_files(path)


@needs_posix
def test_a_disk_that_fails_late_keeps_the_old_model(model, newer, path, monkeypatch):
    monkeypatch.setattr("os.fsync", refusing(errno.EDQUOT))
    with pytest.raises(OSError, match=f"quota exceeded: '{path}'"):
        newer.save(path, sep_limit=0)
    assert_same(PMIVec.load(path), model)
    assert_no_temporary_files(path)


@needs_posix
@pytest.mark.parametrize("mode", [0o555, 0o1777, 0o333], ids=["unwritable", "sticky", "unlisted"])
@pytest.mark.parametrize("sep_limit", [0, 10**9])
def test_a_writable_file_is_saved_to_whatever_its_folder(model, newer, path, mode, sep_limit):
    model.comment = "x" * 20_000
    path.chmod(0o666)
    path.parent.chmod(mode)
    for each in model, newer:  # the file grows, and then shrinks
        as_user(lambda each=each: each.save(path, sep_limit=sep_limit))
        assert_same(PMIVec.load(path), each)
    path.parent.chmod(0o777)
    assert path.stat().st_size < 20_000


@needs_posix
def test_a_failed_save_in_an_unwritable_folder_keeps_the_old_model(model, newer, path):
    def save():
        with pytest.raises((pickle.PicklingError, AttributeError)):
            newer.save(path)

    newer.comment = lambda: None
    path.chmod(0o666)
    path.parent.chmod(0o555)
    as_user(save)
    assert_same(PMIVec.load(path), model)


@needs_posix
def test_a_disk_that_fills_while_a_file_is_overwritten_keeps_the_old_model(newer, path):
    import resource

    def save():
        resource.setrlimit(resource.RLIMIT_FSIZE, (len(before) + 100,) * 2)
        with pytest.raises(OSError, match=f"File too large: '{path}'"):
            newer.save(path)

    before, newer.comment = path.read_bytes(), "x" * 20_000
    path.chmod(0o666)
    path.parent.chmod(0o555)
    as_user(save)
    assert path.read_bytes() == before


@needs_posix
@pytest.mark.parametrize("name", ["m", "new", "new.gz"])
def test_a_mount_that_can_neither_rename_nor_reopen_nor_delete(newer, path, name):
    def as_an_object_store(event, arguments):
        if event in ("os.rename", "os.link", "os.remove", "os.chmod", "os.truncate"):
            raise OSError(errno.ENOSYS, "Function not implemented")
        if event == "open" and isinstance(arguments[0], str | Path) and Path(arguments[0]).exists():
            flags = arguments[2]
            if flags & (os.O_WRONLY | os.O_RDWR) and not flags & os.O_TRUNC:
                raise OSError(errno.EPERM, "Operation not permitted")

    def save():
        sys.addaudithook(as_an_object_store)
        newer.save(path.with_name(name), sep_limit=0)

    assert in_child(save)
    assert_same(PMIVec.load(path.with_name(name)), newer)
    assert not any(file.stat().st_size for file in path.parent.glob(".*"))


@needs_posix
@pytest.mark.parametrize("mode", [0o444, pytest.param(0o644, marks=needs_root)])
def test_a_file_that_may_not_be_written_is_kept(model, newer, path, mode):
    def save():
        with pytest.raises(PermissionError, match=f"read-only: '{path}'"):
            newer.save(path)

    path.chmod(mode)
    as_user(save)
    if mode == 0o444:
        save()
    assert_same(PMIVec.load(path), model)


@needs_root
def test_owner_group_and_mode_are_kept(newer, path):
    def access():
        files = [file.stat() for file in path.parent.iterdir()]
        return {(file.st_uid, file.st_gid, file.st_mode & 0o777) for file in files}

    os.chown(path, OTHER_USER, TEAM)
    path.chmod(0o660)
    os.utime(path, (0, 0))
    newer.save(path, sep_limit=0)
    assert access() == {(OTHER_USER, TEAM, 0o660)}
    assert path.stat().st_mtime > 0
    as_user(lambda: newer.save(path, sep_limit=0))  # who may not give a file away
    assert access() == {(USER, TEAM, 0o660)}
    os.chown(path, USER, TEAM + 1)
    as_user(lambda: newer.save(path))  # who may not give it that group, and must not open it to their own
    assert access() == {(USER, USER, 0o600)}


@needs_fork
def test_the_last_bytes_are_not_lost_in_silence(topics, small, tmp_path):
    import resource

    model = PMIVec(topics, **small | {"vector_size": 200})

    def save():
        resource.setrlimit(resource.RLIMIT_FSIZE, (model.wv.vectors.nbytes,) * 2)  # no room for the rest
        with pytest.raises(OSError, match="File too large"):
            model.save(tmp_path / "m", sep_limit=0)

    assert in_child(save)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("loader", [PMIVec, Word2Vec])
@pytest.mark.parametrize("mmap", [None, "r"])
def test_a_load_that_a_save_overtakes_gives_one_whole_model(model, newer, path, monkeypatch, loader, mmap):
    restore = PMIVec.__setstate__

    def overtaken(blank, state):
        monkeypatch.undo()
        newer.save(path, sep_limit=0)
        restore(blank, state)

    monkeypatch.setattr(PMIVec, "__setstate__", overtaken)
    loaded = loader.load(str(path), mmap=mmap)
    assert_same(loaded, newer if loaded.loss_history == newer.loss_history else model)


@needs_posix
@pytest.mark.parametrize("growth", [0, 1000])
def test_a_load_that_a_save_in_place_overtakes_is_refused(newer, tmp_path, monkeypatch, growth):
    newer = copy.copy(newer)

    def overtaken(blank, state):
        monkeypatch.undo()
        newer.comment = "x" * growth  # a longer pickle moves the arrays and the end mark
        newer.save(file.name, sep_limit=0)
        blank.__setstate__(state)

    with tempfile.NamedTemporaryFile(dir=tmp_path) as file:
        newer.save(file.name, sep_limit=0)
        os.utime(file.name, (1, 1))  # file times are coarse
        monkeypatch.setattr(PMIVec, "__setstate__", overtaken)
        with pytest.raises(OSError, match="overwritten while it was read"):
            PMIVec.load(file.name)


@pytest.mark.parametrize("call", ["pickle.dump", "pathlib.Path.replace", "os.fsync"])
def test_a_save_that_another_overtakes_succeeds_too(model, newer, path, monkeypatch, call):
    proceed = {"pickle.dump": pickle.dump, "pathlib.Path.replace": Path.replace, "os.fsync": os.fsync}[call]

    def overtaken(*arguments):
        monkeypatch.undo()
        model.save(path, sep_limit=0)
        return proceed(*arguments)

    monkeypatch.setattr(call, overtaken)
    newer.save(path, sep_limit=0)
    assert_same(PMIVec.load(path), newer)
    newer.save(path, sep_limit=0)
    assert_no_temporary_files(path)


def test_many_saves_and_loads_at_once(model, newer, path):
    def save_and_load(each):
        for _ in range(15):
            each.save(path, sep_limit=0)
            loaded = PMIVec.load(path)
            assert_same(loaded, newer if loaded.train_count == 2 else model)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(save_and_load, [model, newer] * 2))
    model.save(path, sep_limit=0)
    assert_no_temporary_files(path)


@pytest.fixture
def other_thread():
    with ThreadPoolExecutor(1) as pool:
        pool.submit(int).result()
        yield pool


@pytest.mark.parametrize(
    "query",
    [
        lambda wv: wv.most_similar("a1"),
        lambda wv: wv.most_similar_cosmul("a1"),
        lambda wv: wv.get_vector("a1", norm=True),
        lambda wv: wv.get_normed_vectors(),
        lambda wv: wv.doesnt_match(["a1", "a2", "b1"]),
    ],
)
def test_a_query_survives_the_end_of_an_epoch(model, topics, other_thread, monkeypatch, query):
    fill_norms = type(model.wv).fill_norms

    def fill_and_be_overtaken(wv, force=False):
        fill_norms(wv, force)
        other_thread.submit(train, model, topics[:20]).result()

    monkeypatch.setattr(type(model.wv), "fill_norms", fill_and_be_overtaken)
    assert len(query(model.wv))
    assert model.train_count > 1


def test_queries_go_on_while_another_thread_trains(model, topics, other_thread):
    training = other_thread.submit(train, model, topics[:40], epochs=30)
    while not training.done():
        assert len(model.wv.most_similar("a1")) == 10
        assert np.isfinite(model.pmi("a1", "a2"))
    training.result()


@pytest.mark.usefixtures("other_thread")
def test_among_threads_the_first_query_after_training_sees_the_vectors_as_they_are(model, topics):
    assert threading.active_count() > 1
    model.wv.most_similar("a1")
    train(model, topics)
    assert pickle.loads(pickle.dumps(model.wv)).norms is None
    model.wv.add_vectors(["twin"], [3 * model.wv["a1"]])
    assert model.wv.most_similar("a1")[0] == ("twin", pytest.approx(1))
    np.testing.assert_array_equal(model.wv.norms, np.linalg.norm(model.wv.vectors, axis=1))
