"""The files in which formats 1 and 2 kept large arrays: `NAME.TOKEN.ATTRIBUTE.npy`."""

import os
import pickle
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from smart_open.compression import compression_wrapper

from gensim_pmivec._io.paths import FilePath, is_remote, local_path

TOKEN = "_side_file_token"


def side_prefix(path: FilePath, token: str) -> str:
    """The start of the side files' names: beside a link's target, unless they are linked too."""
    if is_remote(path):
        return f"{os.fspath(path)}.{token}"
    given = Path(local_path(path))
    is_linked_alone = given.is_symlink() and not any(given.parent.glob(f"*.{token}.*"))
    return f"{given.resolve() if is_linked_alone else given}.{token}"


def side_files_of(path: Path) -> list[Path]:
    """The side files that the model at `path` names. Any other file has none."""
    if not path.is_file():
        return []
    try:
        with path.open("rb") as raw, compression_wrapper(raw, "rb") as file:
            state = _Peeker(file).load().state
        return [
            Path(f"{owner}.{state[TOKEN]}.{name}.{suffix}")
            for owner in {path, path.resolve()}
            for name in _array_names(state)
            for suffix in ("npy", "npz")
        ]
    except Exception:  # an unknown file can raise anything, and the worst outcome is a stale side file
        return []


def _array_names(state: dict[str, Any]) -> Iterator[str]:
    yield from state["__numpys"]
    for part in state["__recursive_saveloads"]:
        yield from (f"{part}.{name}" for name in _array_names(state[part].state))


class _Inert(dict[Any, Any]):
    """Stands for every class and function that a pickle names, so that none of them runs."""

    __hash__ = object.__hash__  # type: ignore[assignment]

    def __init__(self, *arguments: Any) -> None:
        self.state: Any = None

    def __setstate__(self, state: Any) -> None:
        self.state = state

    def extend(self, items: Any) -> None:
        pass


class _Peeker(pickle.Unpickler):
    """Gives up at once on anything but a model of format 1 or 2."""

    _is_old_model = False

    def find_class(self, module: str, name: str) -> Any:
        if self._is_old_model:
            return _Inert
        if name != "blank_model":
            raise pickle.UnpicklingError("not a model")
        self._is_old_model = True
        return lambda cls, version: {1: _Inert, 2: _Inert}[version]()
