"""Finding text files, telling their formats, and decoding them."""

import errno
import io
import os
import re
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path

from gensim_pmivec._paths import FilePath, Url, is_remote, local_path, shown, suffixes
from gensim_pmivec._text.opening import open_bytes

BLOCK_CHARACTERS = 1 << 16
FORMATS = ("text", "jsonl", "csv", "tsv")

_SUFFIX_FORMATS = {".jsonl": "jsonl", ".ndjson": "jsonl", ".json": "jsonl", ".csv": "csv", ".tsv": "tsv"}
_SYSTEM_FILES = {"thumbs.db", "desktop.ini", "__macosx"}
# What Spark, Hadoop and Databricks leave beside a job's output. Other names with a _ may be text.
_JOB_FILES = re.compile(
    r"_(SUCCESS|temporary|logs|delta_log|(common_|spark_)?metadata|(started|committed)_\w+)|.*_\$folder\$"
)


def find_files(paths: Iterable[FilePath]) -> list[FilePath]:
    """The given files and URLs, with each folder replaced by the files under it."""
    files, given = list[FilePath](), list(paths)
    # A shell's `output/*` names a job's own files too.
    for path in [path for path in given if not _JOB_FILES.fullmatch(Path(str(path)).name)] or given:
        if not isinstance(path, str | os.PathLike):
            raise TypeError(f"expected the path or URL of a file or folder, not {shown(repr(path)):.60}")
        if is_remote(path):
            files.append(Url(os.fspath(path)))
            continue
        name = local_path(path)
        if not name or not Path(name).exists():
            raise FileNotFoundError(errno.ENOENT, "No such file or folder", name)
        found = list(_under(Path(name), set())) if Path(name).is_dir() else [name]
        if not found:
            raise ValueError(f"the folder {name} has no files")
        files += found
    if not files:
        raise ValueError("no files were given")
    return files


def is_clutter(name: str) -> bool:
    """Whether a folder's entry is hidden, or was left there by a program."""
    return name.startswith(".") or name.lower() in _SYSTEM_FILES or bool(_JOB_FILES.fullmatch(name))


def can_be_read_again(path: FilePath) -> bool:
    """A pipe cannot."""
    return is_remote(path) or os.path.isfile(local_path(path))  # noqa: PTH113 (Path raises on overlong names)


def _under(folder: Path, visited: set[Path]) -> Iterator[str]:
    visited.add(folder.resolve())
    for entry in sorted(folder.iterdir(), key=lambda entry: entry.name):
        if is_clutter(entry.name):
            continue
        if entry.is_file():
            yield str(entry)
        elif entry.is_dir() and entry.resolve() not in visited:
            yield from _under(entry, visited)
        elif not entry.exists():
            raise FileNotFoundError(errno.ENOENT, "This link leads to no file", str(entry))


def with_formats(paths: list[FilePath], given: str | None, field: str | None) -> list[tuple[FilePath, str]]:
    """Each file with the format that is `given`, or else that of its suffix. Only records have a `field`."""
    files = [(path, given or _SUFFIX_FORMATS.get(suffixes(path)[0], "text")) for path in paths]
    has_records = any(format != "text" for _, format in files)
    for path, format in files:
        if format != "text" and field is None:
            raise ValueError(
                f"{path} is taken for {format}: give the field that holds the text, or format 'text'"
            )
        # Only .txt and .md pass as prose beside records: other files may be records with an odd suffix.
        if format == "text" and field is not None and not (has_records and is_named_as_prose(path)):
            with open_bytes(path):  # which has more to say of an archive
                pass
            raise ValueError(f"{path} is taken for plain text, which has no field {field!r}: give its format")
    return files


def is_named_as_prose(path: FilePath) -> bool:
    return suffixes(path)[0] in (".txt", ".md")


def read_text(path: FilePath, encoding: str, advice: str, *, by_line: bool) -> Iterator[str]:
    """Yield a file's text, by lines or in blocks, with no BOM and with line feeds for line ends.

    `advice` is for a file in another encoding.
    """
    count = 0
    try:
        with open_bytes(path) as binary, io.TextIOWrapper(binary, encoding) as file:
            pieces = iter(file.readline if by_line else partial(file.read, BLOCK_CHARACTERS), "")
            for count, piece in enumerate(pieces, 1):
                if count == 1 and 8 * piece.count("\0", 0, 1000) > min(len(piece), 1000):
                    raise UnicodeError("it holds many NUL characters")
                # Files joined end to end each bring their BOM.
                yield piece.removeprefix("\ufeff") if by_line or count == 1 else piece
    except UnicodeError as error:
        reason = str(error)
        if isinstance(error, UnicodeDecodeError):
            number = count + len(error.object[: error.start + 1].splitlines())
            near = error.object[max(error.start - 20, 0) : error.start + 20]
            reason = f"{error.reason}{f' in line {number}' if by_line else ''}, near {near!r}"
        raise ValueError(f"{path} is not {encoding} text ({reason}): {advice}") from error
