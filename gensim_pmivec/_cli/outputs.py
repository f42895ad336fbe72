"""Checking that a file can be written, before the work starts."""

import secrets
from collections.abc import Iterable
from contextlib import suppress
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
    # As long as the names of a model's side files, so that a name too long for those fails early.
    trial = path.resolve().with_name(f".{path.resolve().name}.{secrets.token_hex(16)}{path.suffix}")
    try:
        smart_open.open(str(trial), "wb").close()  # which also needs the library for the suffix's compression
    except FileNotFoundError:
        raise ValueError(f"cannot write {name}: there is no folder {trial.parent}") from None
    except OSError as error:
        raise ValueError(f"cannot write {name}: {error.strerror}") from error
    finally:
        with suppress(OSError):
            trial.unlink()
    return path
