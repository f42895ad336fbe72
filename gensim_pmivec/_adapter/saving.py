"""A model's attributes to a pickle and back, through gensim's own handling of side files."""

import copy
import math
import os
import pickle
import zlib
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from functools import cache, partial
from pathlib import Path
from typing import IO, Any
from zipfile import BadZipFile

import numpy as np
import smart_open
from gensim.models import KeyedVectors, Word2Vec
from gensim.utils import SaveLoad
from smart_open.compression import compression_wrapper

from gensim_pmivec._core.settings import DEFAULTS
from gensim_pmivec._core.weights import MET
from gensim_pmivec._paths import FilePath, is_remote, local_path
from gensim_pmivec._storage.atomic import is_replaceable, naming, replacing, when_free
from gensim_pmivec._storage.companions import writes_to
from gensim_pmivec._training.run import Run

# They take next to no room, and the rest cannot be found or understood without them.
_ALWAYS_SAVED = {"_side_file_token", "_scaled", "_row_keys", "_start_axis"}


def plain_attributes(model: Word2Vec) -> dict[str, Any]:
    """A pickle must name no private class, of ours or of NumPy's, since those change."""
    attributes = {name: value for name, value in vars(model).items() if name != "_reading"}
    # `save` takes away those that it is told to ignore.
    random, run = attributes.get("random"), attributes.get("_run")
    return attributes | {"random": random and random.get_state(), "_run": run and dict(vars(run))}


def restore(model: Word2Vec, attributes: dict[str, Any]) -> None:
    """A setting that is newer than the saved model gets its default."""
    if "_scaled" not in attributes:
        attributes = _from_format_1(attributes)
    vars(model).update(DEFAULTS | attributes, random=np.random.RandomState(0))
    if attributes["random"]:
        model.random.set_state(attributes["random"])
    model._run = Run(**model._run) if model._run else None


def _from_format_1(attributes: dict[str, Any]) -> dict[str, Any]:
    """Its vectors are O itself, and stay so. Training takes those that have no history for settled."""
    history = np.zeros((len(attributes["_row_keys"]), 3), np.float32)
    if run := attributes["_run"]:
        run = {name: value for name, value in run.items() if name != "start_loss"}
        met = run.pop("trained")
        run["is_counted"] = met is None and run["epochs_done"] > 0
        if met is not None and len(met) == len(history):
            history[:, MET] = met
    return attributes | {"_scaled": False, "_history": history, "_run": run}


def save(
    model: Word2Vec,
    target: FilePath | IO[bytes],
    separately: list[str] | None,
    sep_limit: float,
    ignore: Iterable[str],
    protocol: int,
) -> None:
    saved = _stand_in(model)
    # gensim would try to delete what the model has only from its class, such as `phrases`.
    ignore = {
        name for name in ignore if name in vars(model) or not hasattr(type(model), name)
    } - _ALWAYS_SAVED

    def set_arrays_aside(prefix: str | None, compressed: bool = False) -> None:
        with ExitStack() as files:
            name = cache(partial(_side_file, files, compressed))
            limits = (separately, sep_limit) if prefix else ([], math.inf)
            saved._save_specials(prefix or "", *limits, ignore, protocol, compressed, name)

    if not isinstance(target, str | os.PathLike):
        set_arrays_aside(None)
        with naming(getattr(target, "name", target)):
            pickle.dump(saved, target, protocol)
    elif not is_replaceable(target):
        set_arrays_aside(None)
        with naming(os.fspath(target)), smart_open.open(os.fspath(target), "wb") as file:
            pickle.dump(saved, file, protocol)
    else:
        with replacing(Path(local_path(target))) as draft:
            saved._side_file_token = draft.token
            set_arrays_aside(draft.side_prefix, compressed=saved._adapt_by_suffix(str(draft.path))[0])
            with draft.path.open("r+b") as raw, compression_wrapper(raw, "wb") as wrapped:
                pickle.dump(saved, wrapped, protocol)


def _stand_in(owner: SaveLoad) -> Any:
    """gensim takes attributes off an object while it saves them, and off the objects within it."""
    result = copy.copy(owner)
    parts = {name: _stand_in(part) for name, part in vars(result).items() if isinstance(part, SaveLoad)}
    vars(result).update(parts)
    if isinstance(result, KeyedVectors):
        result.norms = None
    return result


class _OpenName(str):
    """A file's name, which `np.save` takes for an open file and so writes through Python.

    Its own writing hides why a write failed, and misses a failure in the last few kilobytes.
    """

    write: Callable[[bytes], int]


def _side_file(files: ExitStack, compressed: bool, *parts: str) -> str:
    if compressed:
        return ".".join([*parts, "npz"])
    name = _OpenName(".".join([*parts, "npy"]))
    name.write = files.enter_context(Path(name).open("wb")).write  # noqa: SIM115
    return name


def read_pickle(source: FilePath | IO[bytes]) -> Any:
    try:
        if not isinstance(source, str | os.PathLike):
            return pickle.load(source)
        with when_free(lambda: smart_open.open(os.fspath(source), "rb"), seconds=1) as file:
            return pickle.load(file, encoding="latin1")
    except (EOFError, pickle.UnpicklingError) as error:
        reason = " ".join(str(error).split())
        raise pickle.UnpicklingError(f"{source} is cut short, or is not a saved model ({reason})") from error
    except (ValueError, ImportError, AttributeError, MemoryError):  # as for a newer format or a missing class
        raise
    except Exception as error:  # each decompressor and each transport has errors of its own
        if isinstance(error, OSError) and error.filename:
            raise
        raise OSError(f"cannot read {source}: {error}") from error


def finish_loading(model: Word2Vec, path: str, read_side_files: Callable[[str], None]) -> None:
    """`read_side_files` is given the start of their names."""
    while True:
        token = vars(model).pop("_side_file_token", None)
        try:
            read_side_files(_side_prefix(path, token))
            break
        except OSError as error:
            # A save may have replaced the model since it was unpickled, and removed the side files.
            newer = read_pickle(path) if token and Path(local_path(path)).is_file() else None
            if type(newer) is type(model) and vars(newer).get("_side_file_token", token) != token:
                model.__dict__ = newer.__dict__
            elif isinstance(error, FileNotFoundError):
                message = f"{path} needs its side file {error.filename}, which is missing"
                raise FileNotFoundError(message) from error
            else:
                raise
        except (ValueError, EOFError, BadZipFile, zlib.error) as error:
            message = f"a side file of {path} is cut short or damaged ({error})"
            raise pickle.UnpicklingError(message) from error
    _start_ignored_afresh(model)
    # gensim leaves its lists of side files on a loaded object, where they would mislead a later load.
    for owner in (model, *(part for part in vars(model).values() if isinstance(part, SaveLoad))):
        for name in ("__numpys", "__scipys", "__ignoreds", "__recursive_saveloads"):
            vars(owner).pop(name, None)


def _side_prefix(path: str, token: str | None) -> str:
    if not token:
        return path
    if is_remote(path):
        return f"{path}.{token}"
    # They lie beside the file that a link points to, unless each of them has been linked too.
    given = Path(local_path(path))
    return f"{given.resolve() if given.is_symlink() and token not in writes_to(given) else given}.{token}"


def _start_ignored_afresh(model: Word2Vec) -> None:
    """gensim sets what was not saved to None, from which training could not go on."""
    model.random = model.random or np.random.RandomState(model.seed)
    model.loss_history = model.loss_history or []
    for name in ("train_count", "total_train_time"):
        setattr(model, name, getattr(model, name) or 0)
    if getattr(model.wv, "vectors_lockf", ()) is None:
        model.wv.vectors_lockf = np.ones(len(model.wv), np.float32)
