"""Writing a file whole or not at all: one private draft, and one rename.

Where a rename is refused, or a temporary file's open handle would miss it, the file is written in place,
and its first bytes are invalid until the rest is on the disk.
"""

import errno
import io
import os
import pickle
import secrets
import shutil
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import IO, Any, TypeVar

from smart_open.compression import NO_COMPRESSION, compression_wrapper

from gensim_pmivec._io.paths import (
    FilePath,
    is_remote,
    local_path,
    naming_failure,
    opened,
    redact_url,
    suffixes,
)

if sys.platform != "win32":
    import fcntl

# How a system says that it will not do something, as against having tried and failed.
REFUSALS = {
    errno.EACCES, errno.EPERM, errno.EROFS, errno.EBUSY, errno.EXDEV, errno.EINVAL, errno.ENOSYS,
    errno.ENOTSUP, errno.EOPNOTSUPP, errno.EISDIR,
}  # fmt: skip

# No pickle, compressed file, vector file or UTF-8 text starts with this byte.
_INVALID = b"\xff"
_HEAD_BYTES = 512  # a sector, which a disk writes whole

Write = Callable[[IO[bytes]], object]
_T = TypeVar("_T")
_OVERWRITING = threading.Lock()


def write_file(target: FilePath, write: Write, before_overwriting: Callable[[], None] = lambda: None) -> None:
    """Fill `target`, compressed as its suffix says. `write` may be called more than once."""
    if not is_local_file(target):
        _size_of(write)  # so that content that cannot be written fails while the old file stands
        named = naming_failure("write", target) if is_remote(target) else naming(target)
        with named, opened(target, "wb") as file:
            write(file)
        return
    path = Path(local_path(target))
    check_writable(path)
    real = path.resolve()
    write = partial(_compressed, write, suffixes(path)[1])
    with naming(path):
        if not _is_scratch_file(real):
            with _unless_refused():
                return _write_and_rename({real: write})
        before_overwriting()
        with _OVERWRITING:
            _overwrite(real, write)


def write_files(writers: Mapping[Path, Write]) -> None:
    """Fill files of one local folder. Where renames are allowed, none is replaced until all are written."""
    for path in writers:
        check_writable(path)
    with naming(next(iter(writers)).parent), _unless_refused():
        return _write_and_rename({path.resolve(): write for path, write in writers.items()})
    for path, write in writers.items():
        write_file(path, write)


def is_local_file(target: FilePath) -> bool:
    """Tell whether it is, or will be, a file that can be renamed over. A URL, a pipe or a device cannot."""
    if is_remote(target):
        return False
    path = Path(local_path(target))
    return path.is_file() or not path.exists()


def check_writable(path: Path) -> None:
    """Refuse a missing folder or a read-only file, even for root. A rename would not check the latter."""
    if not path.parent.is_dir():
        raise FileNotFoundError(f"cannot save {path}: there is no folder {path.parent}")
    may_write = os.access(path, os.W_OK, effective_ids=os.access in os.supports_effective_ids)
    if path.exists() and not (may_write and path.stat().st_mode & 0o222):
        raise PermissionError(errno.EACCES, "The file is read-only", str(path))


def draft_beside(path: Path) -> Path:
    """Name a draft. It is hidden, so that no reader of the folder takes it for text."""
    return path.with_name(f".pmivec-{secrets.token_hex(8)}.draft")


def remove(files: Iterable[Path]) -> None:
    for file in files:
        with suppress(OSError):  # it is gone already, or is mapped on Windows, or the mount keeps all files
            file.unlink()


@contextmanager
def naming(target: object) -> Iterator[None]:
    """Make a system error name `target`, and not a draft or nothing."""
    try:
        yield
    except OSError as error:
        if error.errno:
            raise OSError(error.errno, error.strerror, redact_url(target)) from error
        raise


def when_free(action: Callable[[], _T], seconds: float) -> _T:
    """Retry `action` on Windows, which will not rename an open file, nor open one that is being renamed."""
    deadline = time.monotonic() + seconds
    while sys.platform == "win32" and time.monotonic() < deadline:
        with suppress(PermissionError):
            return action()
        time.sleep(0.01)
    return action()


@contextmanager
def _unless_refused() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.errno not in REFUSALS:
            raise


def _is_scratch_file(real: Path) -> bool:
    """Tell whether the caller made this file to be filled: it is empty, or temporary and still open."""
    if not real.exists():
        return False
    status = real.stat()
    is_temporary = status.st_nlink == 1 and real.name.startswith(tempfile.gettempprefix())
    if status.st_size and is_temporary and sys.platform != "win32" and Path("/dev/fd").is_dir():
        for number in (int(entry.name) for entry in Path("/dev/fd").iterdir()):
            with suppress(OSError):  # it was closed meanwhile, as the listing's own is
                is_same = os.path.samestat(os.fstat(number), status)
                if is_same and fcntl.fcntl(number, fcntl.F_GETFL) & (os.O_WRONLY | os.O_RDWR):
                    return True
    return not status.st_size


def _write_and_rename(writers: Mapping[Path, Write]) -> None:
    drafts = {real: draft_beside(real) for real in writers}
    try:
        for real, draft in drafts.items():
            with _drafting(draft, 0o600 if real.exists() else 0o666) as file:
                writers[real](file)
                _flush(file)
            if real.exists():
                _inherit_access(draft, real)
        for real, draft in drafts.items():
            when_free(partial(draft.replace, real), seconds=10)
    finally:
        remove(drafts.values())
    with _unless_refused():  # the rename must reach the disk before an old model's side files leave it
        folder = os.open(real.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)


@contextmanager
def _drafting(draft: Path, mode: int) -> Iterator[IO[bytes]]:
    """Open a draft. On Linux it gets its name only when it is whole, so a kill leaves nothing behind."""
    number = None
    if sys.platform == "linux" and Path("/proc/self/fd").is_dir():
        with _unless_refused():
            number = os.open(draft.parent, os.O_TMPFILE | os.O_WRONLY, mode)
    if number is not None:
        with os.fdopen(number, "wb") as file:
            yield file
            os.link(f"/proc/self/fd/{number}", draft, src_dir_fd=number)  # any src_dir_fd follows the link
        return
    # Renaming it while it is empty shows a mount that cannot rename, before a whole model is sent there.
    empty = draft_beside(draft)
    try:
        empty.touch(mode, exist_ok=False)
        empty.replace(draft)
    finally:
        remove([empty])
    with draft.open("wb") as file:
        yield file


def _overwrite(real: Path, write: Write) -> None:
    """Write in place. The file grows first, so that a full disk shows while the old bytes are whole."""
    size = _size_of(write)
    file = None
    if real.exists():
        with _unless_refused():
            file = io.FileIO(os.open(real, os.O_WRONLY | getattr(os, "O_BINARY", 0)), "w")
    if file is None:  # a mount of an object store takes only a whole file, from its start
        with real.open("wb") as whole:
            write(whole)
            return _flush(whole)
    with file:
        if sys.platform != "win32":
            with suppress(OSError):  # not every file system has locks
                fcntl.lockf(file, fcntl.LOCK_EX)  # which keeps other processes out, and never this one
        old_size = file.seek(0, os.SEEK_END)
        try:
            while file.tell() < size:
                file.write(_INVALID * min(size - file.tell(), 1 << 20))
            _flush(file)
        except BaseException:
            file.truncate(old_size)
            raise
        with io.BufferedWriter(file) as buffered:
            _write_head_last(buffered, write)


def _write_head_last(file: IO[bytes], write: Write) -> None:
    """Keep the first bytes invalid until the end, so that no reader takes a partial file for a whole one."""
    size = file.seek(0, os.SEEK_END)
    file.seek(0)
    file.write(_INVALID * min(size, _HEAD_BYTES))
    _flush(file)
    file.seek(_HEAD_BYTES)
    sink: Any = _Sink(file, withheld=_HEAD_BYTES)
    write(sink)
    file.truncate(sink.size)
    _flush(file)
    file.seek(0)
    file.write(sink.head)
    _flush(file)


class _Sink(io.RawIOBase):
    """Counts bytes, and passes all but the first `withheld` on to any `file`, which it never closes."""

    def __init__(self, file: IO[bytes] | None = None, withheld: int = 0) -> None:
        self._file = file
        self._withheld = withheld
        self.head = b""
        self.size = 0

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        view = pickle.PickleBuffer(data).raw()
        room = self._withheld - len(self.head)
        self.head += view[:room]
        if self._file:
            self._file.write(view[room:])
        self.size += len(view)
        return len(view)


def _size_of(write: Write) -> int:
    sink: Any = _Sink()
    write(sink)
    return sink.size


def _compressed(write: Write, compression: str, file: IO[bytes]) -> None:
    sink: Any = _Sink(file)
    with compression_wrapper(sink, "wb", compression or NO_COMPRESSION) as wrapped:
        write(wrapped)


def _inherit_access(new: Path, old: Path) -> None:
    """Copy the old file's group, permissions and owner, as far as this user and file system may."""
    status = old.stat()
    # Only copystat copies access lists, but it copies the times too, and gives up if it cannot.
    steps: list[Callable[[], object]] = [
        lambda: shutil.copystat(old, new), lambda: os.utime(new), lambda: shutil.copymode(old, new),
    ]  # fmt: skip
    if sys.platform != "win32":
        with _unless_refused():
            os.chown(new, -1, status.st_gid)
        if new.stat().st_gid != status.st_gid:  # another group must get no more than everyone had
            steps = [lambda: new.chmod(status.st_mode & 0o707 | (status.st_mode & 0o7) << 3)]
        steps.append(lambda: os.chown(new, status.st_uid, -1))
    for step in steps:
        with _unless_refused():
            step()


def _flush(file: IO[bytes]) -> None:
    file.flush()
    with _unless_refused():
        os.fsync(file.fileno())
