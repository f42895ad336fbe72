"""Replacing a file whole or not at all, with any side files that it has.

Side files are named `NAME.TOKEN.ATTRIBUTE.npy`. The token is new with each write, and the main file
records it. So one rename, of the main file, switches every file at once.
"""

import os
import re
import secrets
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

_COMPANION_ENDING = re.compile(r"\.([0-9a-f]{16})\.(?:draft(?:\.[^./\\]+)?|[\w.]+\.np[yz])$")


class Draft(NamedTuple):
    path: Path  # an empty file, with the suffix that sets the compression
    token: str
    side_prefix: str


@contextmanager
def replacing(path: Path) -> Iterator[Draft]:
    """Yield a draft to write to, which becomes `path` if all goes well."""
    if not path.parent.is_dir():
        raise FileNotFoundError(f"cannot save {path}: there is no folder {path.parent}")
    real, token = path.resolve(), secrets.token_hex(8)
    draft = Path(f"{real}.{token}.draft{path.suffix}")
    draft.touch()
    try:
        names = {real, path.parent.resolve() / path.name}  # two, if the path is a link
        outdated = [file for name in names for file in companions(name) if token not in file.name]
        # Another write to this path is dead or now fails, so its side files are safe to remove later.
        _remove(file for file in outdated if ".draft" in file.name.removeprefix(owner_of(file.name)))
        yield Draft(draft, token, f"{real}.{token}")
        for written in {draft, *companions(real, token)}:
            _flush(written)
            if real.exists():
                shutil.copymode(real, written)
    except BaseException:
        _remove([draft, *companions(real, token)])
        raise
    draft.replace(real)
    # The rename must reach the disk before the old side files leave it. Not every system can ask.
    with suppress(OSError):
        _flush(real.parent, os.O_RDONLY)
    _remove(outdated)


def owner_of(file: str) -> str:
    """The main file that a side file or a draft belongs to, or else the file itself."""
    return _COMPANION_ENDING.sub("", file)


def companions(path: Path, token: str = "") -> list[Path]:
    """The side files and drafts of one write to `path`, or of all."""
    files = (file for file in path.parent.iterdir() if file.name.startswith(f"{path.name}.{token}"))
    return [file for file in files if owner_of(file.name) == path.name]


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
