"""A model as one file: a pickle, then any large arrays, aligned so that they can be mapped, and an end mark.

`pickle.load` stops at the pickle's end, so gensim's `Word2Vec.load` gets as far as `_load_specials`.
"""

import copy
import math
import os
import pickle
import zlib
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import nullcontext
from dataclasses import fields, replace
from functools import reduce
from pathlib import Path
from typing import IO, Any
from zipfile import BadZipFile

import numpy as np

from gensim_pmivec._core.state import State
from gensim_pmivec._io.paths import (
    FilePath,
    is_remote,
    naming_failure,
    normalize_path,
    opened,
    redact_url,
    suffixes,
)
from gensim_pmivec._io.writing import is_local_file, naming, remove, when_free, write_file
from gensim_pmivec._storage import (
    FORMAT_VERSION,
    TRAILING,
    DamagedFileError,
    OtherModelError,
    blank_model,
    migrations,
    side_files,
)
from gensim_pmivec.errors import InputError

ALIGNMENT, PIECE_BYTES = 64, 1 << 20
# Any bytes make an array, so only this shows that a file of the right size was filled to its end.
END_MARK = b"end of PMIVec arrays"
# They take next to no room, and the weights cannot be understood without them.
_WEIGHTS_FORM = {"_row_keys", "_transform", "_reflection", "_has_rarity"}

Place = tuple[str, ...]
LoadSpecials = Callable[[Any, str], None]  # gensim's reader of an object's side files, given their prefix


def save(
    model: Any,
    target: FilePath | IO[bytes],
    separately: Collection[str] | None,
    sep_limit: float,
    ignore: Iterable[str],
    protocol: int,
) -> None:
    model.add_lifecycle_event("saving", fname_or_handle=name_of(target))
    # gensim's own methods choose the arrays and drop what is ignored, so they get the attributes as pickled.
    saved = blank_model(type(model), FORMAT_VERSION)
    vars(saved).update(model.__reduce__()[2])
    vars(saved).update({name: _stand_in(part) for name, part in _parts(saved)})
    # gensim would try to delete what the model has only from its class, such as a property.
    ignore = set(ignore)
    if "phrases" in ignore and getattr(saved, "recipe", None):
        saved.phrases = None
    ignore = {name for name in ignore if name in vars(saved) or not hasattr(type(model), name)}
    ignore -= {f"_{each.name}" for each in fields(State)} | _WEIGHTS_FORM
    saved._save_specials("", [], math.inf, ignore, protocol, False, None)
    arrays = dict(_arrays(saved))
    # Only a plain local file can be mapped. Any other target gets one ordinary pickle.
    mappable = isinstance(target, str | os.PathLike) and is_local_file(target) and not suffixes(target)[1]
    trailing = [
        place
        for place, array in arrays.items()
        if mappable and array.size and array.dtype.kind in "biuf"
        if (array.size >= sep_limit if separately is None or place[1:] else place[0] in separately)
    ]
    vars(saved)[TRAILING] = [(place, arrays[place].dtype.str, arrays[place].shape) for place in trailing]

    def write(file: IO[bytes]) -> None:
        for place, array in arrays.items():  # pickle would copy a memmap, but not a plain view of it
            plain = np.asarray(array) if isinstance(array, np.memmap) else array
            _put(saved, place, None if place in trailing else plain)
        pickle.dump(saved, output := _Output(file), protocol)
        for place in trailing:
            output.write(bytes(-output.size % ALIGNMENT))
            output.write(np.ascontiguousarray(arrays[place]).data)
        output.write(END_MARK if trailing else b"")

    def unmap() -> None:
        """Copy mapped arrays, which would change or vanish as their file is overwritten."""
        for place, array in dict(_arrays(model)).items():
            if isinstance(array, np.memmap):
                _put(model, place, copied := np.array(array))
                arrays.update({place: copied} if place in arrays else {})
        if hasattr(model, "_state"):
            scalars = np.array(model._state.weights.scalars)
            arrays.update({("_scalars",): scalars} if ("_scalars",) in arrays else {})
            model._state = replace(model._state, weights=replace(model._state.weights, scalars=scalars))

    if not isinstance(target, str | os.PathLike):
        with naming(getattr(target, "name", target)):
            return write(target)
    outdated = side_files.side_files_of(Path(normalize_path(target))) if is_local_file(target) else []
    write_file(target, write, before_overwriting=unmap)
    remove(outdated)


def _stand_in(owner: Any) -> Any:
    """A shallow copy, since gensim takes attributes off an object and its parts while it saves them."""
    result = copy.copy(owner)
    vars(result).update({name: _stand_in(part) for name, part in _parts(result)})
    if "norms" in vars(result):
        result.norms = None
    return result


def _parts(owner: Any) -> list[tuple[str, Any]]:
    """The attributes that gensim saves and loads by its own methods."""
    return [(name, part) for name, part in vars(owner).items() if hasattr(part, "_save_specials")]


def _arrays(owner: Any) -> Iterator[tuple[Place, np.ndarray]]:
    yield from (((name,), value) for name, value in vars(owner).items() if isinstance(value, np.ndarray))
    for name, part in _parts(owner):
        yield from (((name, *place), array) for place, array in _arrays(part))


def _put(model: Any, place: Place, value: np.ndarray | None) -> None:
    vars(reduce(getattr, place[:-1], model))[place[-1]] = value


class _Output:
    """Writes in pieces, since a compressor or an upload copies whatever it is given."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file, self.size = file, 0

    def write(self, data: Any) -> None:
        view = pickle.PickleBuffer(data).raw()
        for start in range(0, len(view), PIECE_BYTES):
            self._file.write(bytes(view[start : start + PIECE_BYTES]))
        self.size += len(view)


class _Input:
    """Counts bytes from the model's start, since a stream has no position, and a file may begin earlier."""

    def __init__(self, file: IO[bytes]) -> None:
        self.file, self.size = file, 0

    def readinto(self, buffer: Any) -> int:
        """Fill `buffer` unless the stream ends, though a pipe gives only what it has at the moment."""
        view, done = memoryview(buffer).cast("B"), 0
        while done < len(view) and (piece := self.file.read(min(len(view) - done, PIECE_BYTES))):
            view[done : done + len(piece)] = piece
            done += len(piece)
        self.size += done
        return done

    def read(self, count: int) -> bytes:
        buffer = np.empty(count, np.uint8)  # which takes no memory for bytes that a damaged file only claims
        return buffer[: self.readinto(buffer)].tobytes()

    def readline(self) -> bytes:
        self.size += len(line := self.file.readline())
        return line


def load(kind: type, source: FilePath | IO[bytes], mmap: str | None) -> Any:
    """Open a model of this class, whole and up to date."""
    model = read(source, mmap)
    name = name_of(source)
    if not isinstance(model, kind):
        found = type(model).__name__
        raise OtherModelError(
            f"{redact_url(name)} holds a {found}, not a {kind.__name__}: open it with its own load"
            + (", and then see PMIVec.start_from" if found == "Word2Vec" else "")
        )
    loaded: Any = model
    loaded._load_specials(name, mmap, *loaded._adapt_by_suffix(name))
    loaded.add_lifecycle_event("loaded", fname=name)
    return loaded


def read(source: FilePath | IO[bytes], mmap: str | None) -> Any:
    """The pickled object and its trailing arrays. One open file gives both, so no save comes between."""
    if mmap not in (None, "r", "r+", "c"):
        raise InputError(f"mmap must be None, 'r', 'r+' or 'c', not {mmap!r}")
    is_path, name = isinstance(source, str | os.PathLike), name_of(source)
    passed_on = EOFError, pickle.UnpicklingError, AttributeError  # the last is for a class that is missing
    try:
        with naming_failure("read", name, *passed_on), _open(source, mmap) as file:
            is_plain_file = is_path and is_local_file(name) and not suffixes(name)[1]
            modified = is_plain_file and os.fstat(file.fileno()).st_mtime_ns
            try:
                model = _read_model(_Input(file), mmap if is_plain_file else None)
            finally:  # a mixture of two models may load, or may look damaged
                if modified and modified != os.fstat(file.fileno()).st_mtime_ns:
                    raise OSError("it was overwritten while it was read")
            if is_path:
                file.read(1)  # a decompressor compares its checksum only at the end
            return model
    except passed_on as error:
        reason = " ".join(str(error).split())
        raise DamagedFileError(
            f"{redact_url(name)} is cut short, or is not a saved model ({reason})"
        ) from None


def name_of(source: FilePath | IO[bytes]) -> str:
    return os.fspath(source) if isinstance(source, str | os.PathLike) else str(getattr(source, "name", ""))


def _open(source: FilePath | IO[bytes], mmap: str | None) -> Any:
    if not isinstance(source, str | os.PathLike):
        return nullcontext(source)
    if is_remote(source) or suffixes(source)[1]:
        return opened(source)
    return when_free(lambda: Path(normalize_path(source)).open("r+b" if mmap == "r+" else "rb"), seconds=1)


def _read_model(stream: _Input, mmap: str | None) -> Any:
    model = pickle.load(stream, encoding="latin1")
    trailing = getattr(model, "__dict__", {}).pop(TRAILING, ())
    for place, dtype, shape in trailing:
        _put(model, place, _read_array(stream, np.dtype(dtype), shape, mmap))
    if trailing and vars(model)["_format_version"] >= 4 and stream.read(len(END_MARK)) != END_MARK:
        raise EOFError("its end is missing")
    return model


def _read_array(stream: _Input, dtype: np.dtype, shape: tuple[int, ...], mmap: Any) -> np.ndarray:
    stream.read(-stream.size % ALIGNMENT)
    size = dtype.itemsize * math.prod(shape)
    if mmap:
        file: Any = stream.file
        start = file.tell()
        if start + size > os.fstat(file.fileno()).st_size:
            raise EOFError("an array lacks its end")
        mapped = np.memmap(file, dtype, mmap, start, shape)
        file.seek(start + size)
        stream.size += size
        return mapped
    array = np.empty(shape, dtype)
    if stream.readinto(array) < size:
        raise EOFError("an array lacks its end")
    return array


def read_trailing_arrays(model: Any, path: str, mmap: str | None) -> None:
    """Fill in a model that gensim unpickled. All of it is read again, as the file may have been replaced."""
    if vars(model).pop(TRAILING, None):
        if not (is_remote(path) or is_local_file(path)):
            loader = f"{type(model).__name__}.load"
            raise InputError(f"{path} can be read only once: open a large model from it with {loader}")
        model.__dict__ = read(path, mmap).__dict__


def finish_loading(model: Any, path: str, mmap: str | None, load_specials: LoadSpecials) -> None:
    """Make an unpickled PMIVec whole and up to date."""
    read_trailing_arrays(model, path, mmap)
    _read_side_files(model, path, mmap, load_specials)
    migrations.migrate(vars(model))
    _start_ignored_afresh(model)
    for place, array in dict(_arrays(model)).items():
        if not (array.flags.writeable or isinstance(array, np.memmap)):  # it was mapped when it was pickled
            _put(model, place, array.copy())


def _read_side_files(model: Any, path: str, mmap: str | None, load_specials: LoadSpecials) -> None:
    while True:
        token = vars(model).pop(side_files.TOKEN, None)
        try:
            with naming_failure("read", path) if token and is_remote(path) else nullcontext():
                prefix = side_files.side_prefix(path, token) if token else redact_url(path)
                # gensim would take each by getattr, and a property now hides an old model's `phrases`.
                for name in vars(model).pop("__recursive_saveloads", ()):
                    part = vars(model).get(name)
                    if part is not None:
                        load_specials(part, f"{prefix}.{name}")
                load_specials(model, prefix)
            break
        except FileNotFoundError as error:
            # A save may have replaced the model, and removed its side files.
            model.__dict__ = read(path, mmap).__dict__
            if vars(model).get(side_files.TOKEN) == token:
                message = f"{path} needs its side file {error.filename}, which is missing"
                raise FileNotFoundError(message) from error
        except (ValueError, EOFError, BadZipFile, zlib.error) as error:
            message = f"a side file of {redact_url(path)} is cut short or damaged ({error})"
            raise DamagedFileError(message) from error
    # gensim leaves its lists of side files on a loaded object, where they would mislead a later load.
    for owner in (model, *(part for _, part in _parts(model))):
        for name in ("__numpys", "__scipys", "__ignoreds", "__recursive_saveloads"):
            vars(owner).pop(name, None)


def _start_ignored_afresh(model: Any) -> None:
    """Replace the None that gensim gives to what was not saved, from which training could not go on."""
    model.random = model.random or np.random.RandomState(model.seed)
    model.loss_history = model.loss_history or []
    for name in ("train_count", "total_train_time"):
        setattr(model, name, getattr(model, name) or 0)
    if getattr(model.wv, "vectors_lockf", ()) is None:
        model.wv.vectors_lockf = np.ones(len(model.wv), np.float32)
