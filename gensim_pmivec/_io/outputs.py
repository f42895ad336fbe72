"""Checking that a file can be written, before the work starts."""

import io
import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from smart_open.compression import compression_wrapper

from gensim_pmivec._io.paths import FilePath, is_remote, local_path, redact_url
from gensim_pmivec._io.writing import REFUSALS, check_writable, draft_beside, remove
from gensim_pmivec.errors import InputError


def local_output(name: FilePath) -> Path:
    if is_remote(name):
        raise InputError(f"cannot write {redact_url(name)}: the output must be a local path")
    return Path(local_path(name))


def checked_output(
    name: FilePath, force: bool, inputs: Iterable[FilePath], hint: str = "--force to replace it"
) -> Path:
    """Return the path, if it can be written and is no input. Only `force` allows an existing file."""
    path = local_output(name)
    if os.fspath(name).endswith("/") or (path.exists() and not path.is_file()):
        raise InputError(f"cannot write {name}: it is a folder or a device, not a file")
    if path.exists():
        sources = (Path(local_path(source)) for source in inputs if not is_remote(source))
        if any(source.exists() and source.samefile(path) for source in sources):
            raise InputError(f"cannot write {name}: it is also an input")
        if not force:
            raise InputError(f"{name} exists: add {hint}")
    _try_writing(name, path)
    return path


def _try_writing(name: FilePath, path: Path) -> None:
    with suppress(FileNotFoundError):
        path.stat()  # for a loop of links, whose error from `resolve` is no OSError
    trial = draft_beside(path.resolve())
    try:
        trial.touch()
    except FileNotFoundError:
        raise InputError(f"cannot write {name}: there is no folder {trial.parent}") from None
    except OSError as error:
        if error.errno not in REFUSALS or not path.exists():  # a file can be written where it is
            raise InputError(f"cannot write {name}: {error.strerror}") from error
    remove([trial])
    check_writable(path)
    compression_wrapper(io.BytesIO(), "wb", filename=path.name).close()  # its library may be missing
