"""Replacing a file whole or not at all, with any side files that it has.

The main file records the token in its side files' names. So one rename, of the main file, switches
every file at once. Where the system refuses that, the finished draft is copied over the file.
"""

import errno
import os
import shutil
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple, TypeVar

from gensim_pmivec._paths import FilePath, is_remote, local_path
from gensim_pmivec._storage import companions

# How a system says that it will not do something, as against having tried and failed.
REFUSALS = {
    errno.EACCES, errno.EPERM, errno.EROFS, errno.EBUSY, errno.EXDEV, errno.EINVAL, errno.ENOSYS,
    errno.ENOTSUP, errno.EOPNOTSUPP,
}  # fmt: skip
_T = TypeVar("_T")


class Draft(NamedTuple):
    path: Path  # an empty file, with the suffix that sets the compression
    token: str
    side_prefix: str | None  # None if the folder takes no new files


@contextmanager
def replacing(path: Path) -> Iterator[Draft]:
    """Yield a draft to write to, which becomes `path` if all goes well."""
    check_writable(path)
    real = path.resolve()
    with ExitStack() as stack:
        stack.enter_context(naming(path, hiding=f"{real}."))
        companions.clear_killed_writes(real)  # before the draft is made, so no two writes clear each other
        try:
            token = stack.enter_context(companions.new_token(real))
        except OSError as error:
            if error.errno not in REFUSALS or not real.exists():
                raise
            yield stack.enter_context(_drafting_elsewhere(real, path.suffix))
            return
        draft = Path(f"{real}.{token}.draft{path.suffix}")
        stack.callback(companions.remove, [draft])  # which `discard` cannot find in an unlisted folder
        stack.callback(companions.discard, real, token)
        draft.touch(exist_ok=False)
        yield Draft(draft, token, f"{real}.{token}")
        for written in [draft, *companions.side_files(companions.writes_to(real).get(token, []))]:
            _flush(written)
            _inherit_access(written, real)
        _commit(draft, token, real, link=path.parent.resolve() / path.name)


def is_replaceable(target: FilePath) -> bool:
    """A URL, a pipe or a device must be written to, not renamed over."""
    if is_remote(target):
        return False
    path = Path(local_path(target))
    return path.is_file() or not path.exists()


def check_writable(path: Path) -> None:
    """A rename would not ask. Even root must not replace a device, or a file that was made read-only."""
    if path.exists() and not path.is_file():
        raise OSError(f"cannot save {path}: it is a folder or a device, not a file")
    if not path.parent.is_dir():
        raise FileNotFoundError(f"cannot save {path}: there is no folder {path.parent}")
    as_writer = os.access in os.supports_effective_ids
    if path.exists() and not (
        path.stat().st_mode & 0o222 and os.access(path, os.W_OK, effective_ids=as_writer)
    ):
        raise PermissionError(errno.EACCES, "The file is read-only", str(path))


@contextmanager
def naming(target: object, hiding: str | None = None) -> Iterator[None]:
    """Name `target` in a system error that names no file, or one whose name starts with `hiding`."""
    try:
        yield
    except OSError as error:
        if error.errno and (error.filename is None or (hiding and str(error.filename).startswith(hiding))):
            raise OSError(error.errno, error.strerror, str(target)) from error
        raise


def when_free(action: Callable[[], _T], seconds: float) -> _T:
    """Windows refuses to rename a file while it is open, and to open one while it is being renamed."""
    deadline = time.monotonic() + seconds
    while sys.platform == "win32" and time.monotonic() < deadline:
        with suppress(PermissionError):
            return action()
        time.sleep(0.01)
    return action()


def _commit(draft: Path, token: str, real: Path, link: Path) -> None:
    """Put the draft in place, and remove the side files that this outdates."""
    ours = _identity(draft)
    others = companions.writes_to(link) | companions.writes_to(real)
    others.pop(token, None)
    outdated = companions.finished_side_files(real, others)
    try:
        when_free(lambda: draft.replace(real), seconds=10)
    except OSError as error:  # as for a file that is a mount, or another user's in a sticky folder
        if error.errno not in REFUSALS:
            raise
        _copy_over(draft, real)
        draft.unlink()
    # The rename must reach the disk before the old side files leave it. Not every system can ask.
    with suppress(OSError):
        _flush(real.parent, os.O_RDONLY)
    # A write that has finished since then is outdated too, unless it came after this one.
    finished = companions.finished_side_files(real, others)
    with suppress(OSError):
        outdated = finished if _identity(real) == ours else outdated
    companions.remove(outdated)


def _identity(file: Path) -> tuple[int, int, int]:
    status = file.stat()
    return status.st_ino, status.st_size, status.st_mtime_ns


@contextmanager
def _drafting_elsewhere(real: Path, suffix: str) -> Iterator[Draft]:
    with tempfile.TemporaryDirectory(prefix="pmivec-") as folder:
        draft = Path(folder, f"draft{suffix}")
        draft.touch()
        with naming(draft):  # it is that disk which is full
            yield Draft(draft, "", None)
        _copy_over(draft, real)


def _copy_over(draft: Path, real: Path) -> None:
    """What the file grows by is written first, so that a full disk shows while the old bytes are whole."""
    old_size = real.stat().st_size if real.exists() else 0
    with draft.open("rb") as source:
        try:
            with real.open("ab") as target:
                source.seek(old_size)
                shutil.copyfileobj(source, target)
            _flush(real)
        except BaseException:
            os.truncate(real, old_size)
            raise
        with real.open("r+b") as target:
            source.seek(0)
            shutil.copyfileobj(source, target)
            target.truncate()
    _flush(real)


def _inherit_access(new: Path, old: Path) -> None:
    """The old file's permissions, group and owner, as far as this user and file system may set them."""
    try:
        status = old.stat()
    except FileNotFoundError:
        return
    # Only copystat copies access lists, but it copies the times too, and gives up if it cannot.
    steps: list[Callable[[], object]] = [
        lambda: shutil.copystat(old, new), lambda: os.utime(new), lambda: shutil.copymode(old, new),
    ]  # fmt: skip
    if sys.platform != "win32":
        steps += [lambda: os.chown(new, -1, status.st_gid), lambda: os.chown(new, status.st_uid, -1)]
    for step in steps:
        with suppress(OSError):
            step()


def _flush(path: Path, mode: int = os.O_WRONLY) -> None:
    descriptor = os.open(path, mode)
    try:
        os.fsync(descriptor)
    except OSError as error:
        if error.errno not in REFUSALS:
            raise
    finally:
        os.close(descriptor)
