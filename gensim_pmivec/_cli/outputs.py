"""Checking that a file can be written before the work starts, and writing it whole or not at all."""

import secrets
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import click
import smart_open

from gensim_pmivec._paths import is_remote, local_path

force_option = click.option("--force", is_flag=True, help="Replace the output if it exists.")


def checked_output(
    name: str, force: bool, inputs: Iterable[str], hint: str = "--force to replace it"
) -> Path:
    if is_remote(name):
        raise ValueError(f"cannot write {name}: the output must be a local path")
    path = Path(local_path(name))
    if name.endswith("/") or (path.exists() and not path.is_file()):
        raise ValueError(f"cannot write {name}: it is a folder or a device, not a file")
    if path.exists():
        sources = (Path(local_path(source)) for source in inputs if not is_remote(source))
        if any(source.exists() and source.samefile(path) for source in sources):
            raise ValueError(f"cannot write {name}: it is also an input")
        if not force:
            raise ValueError(f"{name} exists: add {hint}")
    draft = _draft_of(path)
    try:
        smart_open.open(str(draft), "wb").close()  # which also needs the library for the suffix's compression
    except FileNotFoundError:
        raise ValueError(f"cannot write {name}: there is no folder {draft.parent}") from None
    except OSError as error:
        raise ValueError(f"cannot write {name}: {error.strerror}") from error
    finally:
        _discard(draft)
    return path


@contextmanager
def replacing(path: Path) -> Iterator[str]:
    """Yield a name to write to, which becomes `path` if all goes well."""
    draft = _draft_of(path)
    try:
        yield str(draft)
        draft.replace(path.resolve())
    finally:
        _discard(draft)


def _draft_of(path: Path) -> Path:
    # As long as the names of a model's side files, so that a name too long for those fails early.
    real = path.resolve()
    return real.with_name(f".{real.name}.{secrets.token_hex(16)}{path.suffix}")


def _discard(draft: Path) -> None:
    with suppress(OSError):
        draft.unlink()
