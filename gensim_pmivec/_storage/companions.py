"""The files that a write puts beside its path, and which of them are no longer needed.

Each write has a new token. It makes `NAME.TOKEN.lock`, then `NAME.TOKEN.draft`, then any side files,
`NAME.TOKEN.ATTRIBUTE.npy`. It holds the lock until it ends, and it has its draft until it commits.
No write waits for another.
"""

import os
import re
import secrets
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

_ENDING = re.compile(r"\.([0-9a-f]{16})\.(?:lock|(draft)(?:\.[^./\\]+)?|[\w.]+\.np[yz])$")


def owner_of(file: str) -> str:
    """The main file that a companion belongs to, or else the file itself."""
    return _ENDING.sub("", file)


def writes_to(path: Path) -> dict[str, list[Path]]:
    """The companions of `path`, by their tokens."""
    writes: dict[str, list[Path]] = {}
    with suppress(PermissionError):  # a folder may take files, and yet not list them
        for name in os.listdir(path.parent):  # noqa: PTH208 (a Path for each is slow in a large folder)
            if name.startswith(path.name) and (ending := _ENDING.match(name, len(path.name))):
                writes.setdefault(ending[1], []).append(path.with_name(name))
    return writes


@contextmanager
def new_token(path: Path) -> Iterator[str]:
    """Other writes to `path` leave the files with this token alone."""
    while True:
        token = secrets.token_hex(8)
        lock = _lock_of(path, token)
        try:
            with lock.open("xb") as file:
                _take(file, as_owner=True)
                if lock.exists():  # in the moment before it was taken, it looked abandoned
                    yield token
                    return
        finally:
            remove([lock])


def clear_killed_writes(path: Path) -> None:
    for token in writes_to(path):
        if _remove_abandoned(_lock_of(path, token)):
            discard(path, token)


def discard(path: Path, token: str) -> None:
    """Remove a write unless it has committed. The draft goes first, after which it cannot."""
    files = writes_to(path).get(token, [])
    with suppress(OSError):
        for draft in filter(_is_draft, files):
            draft.unlink()
            remove(side_files(files))


def finished_side_files(path: Path, writes: dict[str, list[Path]]) -> list[Path]:
    """The side files of those of the `writes` that have no draft by now, and so will not commit later.

    The folder is listed anew, since one listing can miss a new draft and yet show its side files.
    """
    drafting = {token for token, files in writes_to(path).items() if any(map(_is_draft, files))}
    return [file for token in writes.keys() - drafting for file in side_files(writes[token])]


def side_files(files: Iterable[Path]) -> list[Path]:
    return [file for file in files if file.suffix in (".npy", ".npz") and not _is_draft(file)]


def remove(files: Iterable[Path]) -> None:
    for file in files:
        with suppress(OSError):  # Windows keeps a file that is mapped; the next save tries again
            file.unlink()


def _is_draft(file: Path) -> bool:
    ending = _ENDING.search(file.name)
    return bool(ending and ending[2])


def _lock_of(path: Path, token: str) -> Path:
    return Path(f"{path}.{token}.lock")


def _remove_abandoned(lock: Path) -> bool:
    """Whether its write is over."""
    try:
        if sys.platform == "win32":
            lock.unlink()  # which is refused while it is open
        else:
            with lock.open("rb") as file:
                _take(file, as_owner=False)
                lock.unlink()
    except OSError as error:
        return isinstance(error, FileNotFoundError)
    return True


def _take(lock: IO[bytes], *, as_owner: bool) -> None:
    if sys.platform != "win32":
        import fcntl

        try:
            fcntl.flock(lock, fcntl.LOCK_EX if as_owner else fcntl.LOCK_SH | fcntl.LOCK_NB)
        except BlockingIOError:
            raise
        except OSError:  # with no locks, every write looks abandoned, and the one that starts last wins
            pass
