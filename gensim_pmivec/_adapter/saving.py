"""A model's attributes to a pickle and back, through gensim's own handling of side files."""

import copy
import math
import os
import pickle
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any
from zipfile import BadZipFile

import numpy as np
import smart_open
from gensim.models import Word2Vec
from smart_open.compression import compression_wrapper

from gensim_pmivec._core.settings import DEFAULTS
from gensim_pmivec._core.weights import MET
from gensim_pmivec._paths import FilePath, is_remote, local_path
from gensim_pmivec._storage.atomic import companions, replacing
from gensim_pmivec._training.run import Run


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
    # gensim takes arrays off an object while it saves them, so it gets a stand-in.
    saved = copy.copy(model)
    saved.wv = copy.copy(model.wv)
    saved.wv.norms = None
    if isinstance(target, str | os.PathLike) and _is_replaceable(target):
        with replacing(Path(local_path(target))) as draft:
            saved._side_file_token = draft.token
            compression = saved._adapt_by_suffix(str(draft.path))
            saved._save_specials(draft.side_prefix, separately, sep_limit, ignore, protocol, *compression)
            with draft.path.open("r+b") as raw, compression_wrapper(raw, "wb") as file:
                pickle.dump(saved, file, protocol)
        return
    saved._save_specials("", [], math.inf, ignore, protocol, False, None)
    if isinstance(target, str | os.PathLike):
        with smart_open.open(os.fspath(target), "wb") as file:
            pickle.dump(saved, file, protocol)
    else:
        pickle.dump(saved, target, protocol)


def read_pickle(source: FilePath | IO[bytes]) -> Any:
    try:
        if not isinstance(source, str | os.PathLike):
            return pickle.load(source)
        with smart_open.open(os.fspath(source), "rb") as file:
            return pickle.load(file, encoding="latin1")
    except (EOFError, pickle.UnpicklingError) as error:
        raise pickle.UnpicklingError(f"{source} is cut short, or is not a saved model ({error})") from error


@contextmanager
def reading_side_files(model: Word2Vec, path: str) -> Iterator[str]:
    """Yield the start of their names."""
    token, beside = vars(model).pop("_side_file_token", None), path
    if token and not is_remote(path):
        # They lie beside the file that a link points to, unless each of them has been linked too.
        given = Path(local_path(path))
        beside = str(given.resolve() if given.is_symlink() and not companions(given, token) else given)
    try:
        yield f"{beside}.{token}" if token else path
    except FileNotFoundError as error:
        raise FileNotFoundError(f"{path} needs its side file {error.filename}, which is missing") from error
    except (ValueError, EOFError, BadZipFile) as error:
        raise pickle.UnpicklingError(f"a side file of {path} is cut short or damaged ({error})") from error
    model.random = model.random or np.random.RandomState(model.seed)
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
