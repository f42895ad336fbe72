"""The saved format, and saves that replace a model whole or not at all.

A model is a pickle. Large arrays go to side files, `NAME.TOKEN.ATTRIBUTE.npy`, whose token is new
with each save and is kept in the pickle. So one rename, of the pickle, switches every file at once.
"""

import copy
import math
import os
import pickle
import re
import secrets
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any
from zipfile import BadZipFile

import numpy as np
import smart_open
from gensim.models import Word2Vec
from smart_open.compression import compression_wrapper

from gensim_pmivec._paths import FilePath, is_remote, local_path

FORMAT_VERSION = 1
_COMPANION_ENDING = re.compile(
    r"\.(?P<token>[0-9a-f]{16})\.(?:(?P<draft>draft(?:\.[^./\\]+)?)|[\w.]+\.np[yz])$"
)


def blank_model(cls: type[Word2Vec], format_version: int) -> Word2Vec:
    """Every pickle calls this first, by this name and from this module: it must never move."""
    if format_version > FORMAT_VERSION:
        raise ValueError(
            f"this model was saved in format version {format_version}, but this release of gensim_pmivec "
            f"reads versions up to {FORMAT_VERSION}: upgrade gensim_pmivec"
        )
    return object.__new__(cls)


def state_of(model: Word2Vec) -> dict[str, Any]:
    """A pickled RandomState would name private parts of NumPy, which change."""
    return vars(model) | {"random": model.random.get_state()}


def restore(model: Word2Vec, state: dict[str, Any]) -> None:
    vars(model).update(state, random=np.random.RandomState(0))
    model.random.set_state(state["random"])


def save(
    model: Word2Vec,
    target: FilePath | IO[bytes],
    separately: list[str] | None,
    sep_limit: float,
    ignore: Iterable[str],
    protocol: int,
) -> None:
    # gensim takes arrays off an object while it saves them, so it gets a stand-in.
    stand_in = copy.copy(model)
    stand_in.wv = copy.copy(model.wv)
    stand_in.wv.norms = None
    if isinstance(target, str | os.PathLike) and _is_replaceable(target):
        _replace(stand_in, Path(local_path(target)), separately, sep_limit, ignore, protocol)
        return
    stand_in._save_specials("", [], math.inf, ignore, protocol, False, None)
    if isinstance(target, str | os.PathLike):
        with smart_open.open(os.fspath(target), "wb") as file:
            pickle.dump(stand_in, file, protocol)
    else:
        pickle.dump(stand_in, target, protocol)


def read_pickle(source: FilePath | IO[bytes]) -> Any:
    try:
        if not isinstance(source, str | os.PathLike):
            return pickle.load(source)
        with smart_open.open(os.fspath(source), "rb") as file:
            return pickle.load(file, encoding="latin1")
    except (EOFError, pickle.UnpicklingError) as error:
        raise pickle.UnpicklingError(f"{source} is cut short, or is not a saved model ({error})") from error


def side_file_prefix(model: Word2Vec, path: str) -> str:
    token = vars(model).pop("_side_file_token", None)
    if not token:
        return path
    if is_remote(path):
        return f"{path}.{token}"
    # Side files lie beside the file that a link points to, unless each of them has been linked too.
    given = Path(local_path(path))
    return f"{given.resolve() if given.is_symlink() and not _companions(given, token) else given}.{token}"


def model_of(file: str) -> str:
    """The model that a side file or a draft belongs to, or else the file itself."""
    return _COMPANION_ENDING.sub("", file)


@contextmanager
def reading_side_files(model: Word2Vec, path: str) -> Iterator[None]:
    try:
        yield
    except FileNotFoundError as error:
        raise FileNotFoundError(f"{path} needs its side file {error.filename}, which is missing") from error
    except (ValueError, EOFError, BadZipFile) as error:
        raise pickle.UnpicklingError(f"a side file of {path} is cut short or damaged ({error})") from error
    # gensim leaves its lists of side files on a loaded object, where they would mislead a later load.
    for owner in (model, model.wv):
        for name in ("__numpys", "__scipys", "__ignoreds", "__recursive_saveloads"):
            vars(owner).pop(name, None)


def _is_replaceable(target: FilePath) -> bool:
    """A URL, a pipe or a device cannot be renamed over."""
    if is_remote(target):
        return False
    path = Path(local_path(target))
    return path.is_file() or not path.exists()


def _replace(
    model: Word2Vec,
    path: Path,
    separately: list[str] | None,
    sep_limit: float,
    ignore: Iterable[str],
    protocol: int,
) -> None:
    if not path.parent.is_dir():
        raise FileNotFoundError(f"cannot save {path}: there is no folder {path.parent}")
    token = model._side_file_token = secrets.token_hex(8)
    real = path.resolve()
    draft = real.with_name(f"{real.name}.{token}.draft{path.suffix}")  # the suffix sets the compression
    draft.touch()
    try:
        names = {real, path.parent.resolve() / path.name}  # two, if the path is a link
        outdated = [file for name in names for file in _companions(name) if token not in file.name]
        # Another save to this path is dead or now fails, so its side files are safe to remove later.
        _remove(file for file in outdated if _ending(file)["draft"])
        compress, subname = model._adapt_by_suffix(str(path))
        model._save_specials(f"{real}.{token}", separately, sep_limit, ignore, protocol, compress, subname)
        with draft.open("r+b") as raw, compression_wrapper(raw, "wb") as file:
            pickle.dump(model, file, protocol)
        for written in {draft, *_companions(real, token)}:
            _flush(written)
            if real.exists():
                shutil.copymode(real, written)
    except BaseException:
        _remove([draft, *_companions(real, token)])
        raise
    draft.replace(real)
    # The rename must reach the disk before the old side files leave it. Not every system can ask.
    with suppress(OSError):
        _flush(real.parent, os.O_RDONLY)
    _remove(outdated)


def _companions(path: Path, token: str | None = None) -> list[Path]:
    """The side files and drafts of one save to `path`, or of all."""
    files = (file for file in path.parent.iterdir() if file != path and model_of(file.name) == path.name)
    return [file for file in files if token in (None, _ending(file)["token"])]


def _ending(companion: Path) -> Any:
    return _COMPANION_ENDING.search(companion.name)


def _flush(path: Path, mode: int = os.O_RDWR) -> None:
    descriptor = os.open(path, mode)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def _remove(files: Iterable[Path]) -> None:
    for file in files:
        with suppress(OSError):  # Windows keeps a file that is mapped; the next save tries again
            file.unlink()
