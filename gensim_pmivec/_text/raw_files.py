"""Finding text files, telling their formats, and decoding them."""

import errno
import os
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path, PurePosixPath
from urllib.parse import urlsplit

import smart_open
from smart_open.compression import get_supported_extensions

from gensim_pmivec._paths import FilePath, is_remote, local_path
from gensim_pmivec._text.blocks import naming_damage

BLOCK_CHARACTERS = 1 << 16
FORMATS = ("text", "jsonl", "csv", "tsv")

_SUFFIX_FORMATS = {".jsonl": "jsonl", ".ndjson": "jsonl", ".json": "jsonl", ".csv": "csv", ".tsv": "tsv"}
_SYSTEM_FILES = {"Thumbs.db", "desktop.ini", "__MACOSX"}


def find_files(paths: Iterable[FilePath]) -> list[str]:
    """The given files and URLs, with each folder replaced by the files under it."""
    files = []
    for path in paths:
        if not isinstance(path, str | os.PathLike):
            raise TypeError(f"expected the path or URL of a file or folder, not {path!r:.60}")
        if is_remote(path):
            files.append(os.fspath(path))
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


def _under(folder: Path, visited: set[Path]) -> Iterator[str]:
    visited.add(folder.resolve())
    for entry in sorted(folder.iterdir(), key=lambda entry: entry.name):
        if entry.name.startswith(".") or entry.name in _SYSTEM_FILES:
            continue
        if entry.is_file():
            yield str(entry)
        elif entry.is_dir() and entry.resolve() not in visited:
            yield from _under(entry, visited)


def with_formats(paths: list[str], given: str | None, field: str | None) -> list[tuple[str, str]]:
    """Each file with the format that is `given`, or else that of its suffix. Only records have a `field`."""
    files = [(path, given or _SUFFIX_FORMATS.get(_suffix(path), "text")) for path in paths]
    has_records = any(format != "text" for _, format in files)
    for path, format in files:
        if format != "text" and field is None:
            raise ValueError(
                f"{path} is taken for {format}: give the field that holds the text, or format 'text'"
            )
        # Only .txt and .md pass as prose beside records: other files may be records with an odd suffix.
        if format == "text" and field is not None and not (has_records and is_named_as_prose(path)):
            raise ValueError(f"{path} is taken for plain text, which has no field {field!r}: give its format")
    return files


def is_named_as_prose(path: str) -> bool:
    return _suffix(path) in (".txt", ".md")


def _suffix(path: str) -> str:
    name = PurePosixPath((urlsplit(path).path if is_remote(path) else path).lower())
    if name.suffix in get_supported_extensions():
        name = name.with_suffix("")
    return name.suffix


def read_text(path: str, encoding: str, *, by_line: bool) -> Iterator[str]:
    """Yield a file's text, by lines or in blocks, with no BOM and with line feeds for line ends."""
    advice = "give its encoding, such as encoding='cp1252' or --encoding utf-16, or leave it out"
    with smart_open.open(path, encoding=encoding) as file, naming_damage(path):
        pieces = iter(file.readline if by_line else partial(file.read, BLOCK_CHARACTERS), "")
        count = 0
        try:
            for count, piece in enumerate(pieces, 1):
                if count == 1 and "\0" in piece[:1000]:
                    raise UnicodeError("it holds NUL characters")
                # Files joined end to end each bring their BOM.
                yield piece.removeprefix("\ufeff") if by_line or count == 1 else piece
        except UnicodeError as error:
            reason = str(error)
            if isinstance(error, UnicodeDecodeError):
                number = count + len(error.object[: error.start + 1].splitlines())
                near = error.object[max(error.start - 20, 0) : error.start + 20]
                reason = f"{error.reason}{f' in line {number}' if by_line else ''}, near {near!r}"
            raise ValueError(f"{path} is not {encoding} text ({reason}): {advice}") from error
