"""Finding, opening and decoding text files. Every reader does it here, so each says the same of a bad one."""

import codecs
import errno
import io
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from gensim_pmivec._io.paths import (
    FilePath,
    is_remote,
    local_path,
    naming_failure,
    normalize_path,
    opened,
    redact_url,
    suffixes,
)
from gensim_pmivec.errors import InputError, InputTypeError

BLOCK_CHARACTERS = 1 << 16

_SYSTEM_FILES = {"thumbs.db", "desktop.ini", "__macosx"}
# What Spark, Hadoop and Databricks leave beside a job's output. Other names with a _ may be text.
_JOB_FILES = re.compile(
    r"_(SUCCESS|temporary|logs|delta_log|(common_|spark_)?metadata|(started|committed)_\w+)|.*_\$folder\$"
)
# These tables keep the files of deleted and outdated rows, and only their log says which rows are live.
_TABLE_LOGS = {"_delta_log": "Delta Lake", "metadata/*.metadata.json*": "Iceberg", ".hoodie": "Hudi"}

_UNPACK = "unpack it first"
_EXPORT = "export its text first"
_RENAME = "decompress it, or end its name in "
# The magic number of each kind of file, what it is, and what to do. None of these could start real text.
_NOT_TEXT = [
    (rb"PK\x03\x04.{26}(\[Content_Types|_rels/|docProps/|xl/|word/|mimetype)", "an office document", _EXPORT),
    (rb"PK(\x03\x04|\x05\x06|\x07\x08)", "a zip archive", _UNPACK),
    (rb".{100}[0-7 ]{7}\0", "a tar archive", _UNPACK),
    (rb"7z\xbc\xaf\x27\x1c", "a 7z archive", _UNPACK),
    (rb"Rar!\x1a\x07", "a RAR archive", _UNPACK),
    (rb"MSCF\0|!<arch>\n|07070[127][0-9A-Fa-f]{70}", "an archive", _UNPACK),
    (rb"\x1f\x8b\x08", "compressed with gzip", _RENAME + ".gz"),
    (rb"BZh\d1AY&SY", "compressed with bzip2", _RENAME + ".bz2"),
    (rb"\xfd7zXZ\0", "compressed with xz", _RENAME + ".xz"),
    (rb"\x28\xb5\x2f\xfd", "compressed with zstd", _RENAME + ".zst"),
    (rb"\x04\x22\x4d\x18", "compressed with lz4", _RENAME + ".lz4"),
    (rb"\x1f\x9d|\]\0\0.\0|LZIP\x01|\x89LZO|\xff\x06\0\0sNaPpY", "compressed", _UNPACK),
    (rb"PAR1\x15", "a Parquet table", "RawText and the command read one whose name ends in .parquet"),
    (rb"ARROW1\0", "a Feather table", "read it with pandas or polars, and give the frame"),
    (rb"\xd0\xcf\x11\xe0\xa1\xb1", "an office document", _EXPORT),
    (rb"%PDF-\d", "a PDF document", _EXPORT),
]
# These compressions have no magic number. Spark writes the first two.
_UNMARKED = (".snappy", ".deflate", ".br")


def find_files(paths: FilePath | Iterable[FilePath]) -> list[FilePath]:
    """Return the given files and URLs, with each folder replaced by the files under it."""
    given: list[Any] = [paths]
    if isinstance(paths, Iterable) and not isinstance(paths, str | bytes | os.PathLike):
        given = list(paths)
    # A shell's `output/*` names a job's own files too.
    given = [path for path in given if not _JOB_FILES.fullmatch(Path(str(path)).name)] or given
    files: list[FilePath] = []
    for path in given:
        if not isinstance(path, str | os.PathLike):
            found = redact_url(repr(path))
            raise InputTypeError(f"expected the path or URL of a file or folder, not {found:.60}")
        name = normalize_path(path)
        if not isinstance(name, str):  # a URL
            files.append(name)
        elif os.path.isdir(name):  # noqa: PTH112 (Path raises on overlong names)
            count = len(files)
            files += _files_under(Path(name), set())
            if len(files) == count:
                raise InputError(f"the folder {name} has no files")
        elif os.path.exists(name):  # noqa: PTH110
            files.append(name)
        elif hasattr(paths, "to_frame"):
            raise InputError(f"there is no file {name!r:.60}. For a column of text, give its frame")
        else:
            raise FileNotFoundError(errno.ENOENT, "No such file or folder", name)
    if not files:
        raise InputError("no files were given")
    _refuse_logged_tables(files)
    return files


def is_clutter(name: str) -> bool:
    """Tell whether a folder's entry is hidden, or was left there by a program."""
    return name.startswith(".") or name.lower() in _SYSTEM_FILES or bool(_JOB_FILES.fullmatch(name))


def can_be_read_again(path: FilePath) -> bool:
    """Tell whether it is a URL or a regular file, and not a pipe."""
    return is_remote(path) or os.path.isfile(local_path(path))  # noqa: PTH113 (Path raises on overlong names)


def _files_under(folder: Path, visited: set[Path]) -> Iterator[str]:
    visited.add(folder.resolve())
    for entry in sorted(folder.iterdir(), key=lambda entry: entry.name):
        if is_clutter(entry.name):
            continue
        if entry.is_file():
            yield str(entry)
        elif entry.is_dir() and entry.resolve() not in visited:
            yield from _files_under(entry, visited)
        elif not entry.exists():
            raise FileNotFoundError(errno.ENOENT, "This link leads to no file", str(entry))


def _refuse_logged_tables(files: list[FilePath]) -> None:
    """Look for a log above each file, since a shell's `table/*/*.parquet` does not name it."""
    local = (Path(file) for file in files if not is_remote(file))
    folders = {file.resolve().parent for file in local if file.suffix in (".parquet", ".orc", ".avro")}
    for folder in sorted(folders.union(*(each.parents for each in folders))):
        for log, kind in _TABLE_LOGS.items():
            if any(folder.glob(log)):
                raise InputError(
                    f"{folder} is a table of {kind}, whose files also hold deleted rows: read it with "
                    f"{kind}'s own library, and give the data frame or save that as Parquet elsewhere"
                )


@contextmanager
def open_bytes(path: FilePath) -> Iterator[io.BufferedReader]:
    """Open a file and decompress it, unless it is known not to be text. An error in reading it names it."""
    # Some transports tell of a failure only as the file is closed.
    with naming_failure("read", path), ExitStack() as stack:
        source: Any = stack.enter_context(opened(path))
        file = stack.enter_context(io.BufferedReader(source))
        _check_start(file.peek(), path)
        yield file


def _check_start(start: bytes, path: FilePath) -> None:
    name = redact_url(path)
    format, compression = suffixes(path)
    if compression and not start:
        with opened(path, compressed=False) as file:
            if not file.read(1):  # gzip alone would take that for empty text
                raise EOFError("it has no bytes, so it was cut short")
    for magic_number, kind, advice in _NOT_TEXT:
        if not re.match(magic_number, start, re.DOTALL):
            continue
        if compression and kind.startswith("compressed"):
            raise InputError(f"{name} is {kind} a second time, not text: {_UNPACK}")
        raise InputError(f"{name} is {kind}, not text: {advice}")
    if format in _UNMARKED and re.search(rb"[\0-\x08]", start):
        raise InputError(f"{name} is compressed, not text: {_UNPACK}")


@dataclass(frozen=True)
class Decoding:
    """An encoding and a handler of errors, as for `open`, and what to advise if a file does not fit them."""

    encoding: str
    errors: str = "strict"
    advice: str = "give its encoding, such as cp1252 or utf-16, or for a few bad bytes give errors 'replace'"

    def __post_init__(self) -> None:
        try:
            wrapper = io.TextIOWrapper(io.BytesIO(), self.encoding, self.errors)
            codecs.lookup_error(wrapper.errors or "")
        except (LookupError, UnicodeError) as error:
            given = f"encoding={self.encoding!r} with errors={self.errors!r}"
            raise InputError(f"{given} is not known: {error}") from None

    def read(self, path: FilePath) -> Iterator[str]:
        """Yield a file's text in pieces, with line feeds for line ends, and no BOM at the start of a line."""
        lines = 0
        with open_bytes(path) as binary, io.TextIOWrapper(binary, self.encoding, self.errors) as file:
            try:
                for number, piece in enumerate(iter(partial(file.read, BLOCK_CHARACTERS), "")):
                    if not number and 8 * piece.count("\0", 0, 1000) > min(len(piece), 1000):
                        raise UnicodeError("it holds many NUL characters")
                    lines += piece.count("\n")
                    yield piece.removeprefix("\ufeff").replace("\n\ufeff", "\n")
            except UnicodeError as error:
                reason = str(error)
                if isinstance(error, UnicodeDecodeError):
                    near = error.object[max(error.start - 20, 0) : error.start + 20]
                    line = lines + len(error.object[: error.start + 1].splitlines())
                    reason = f"{error.reason} in or after line {line}, near {near!r}"
                raise InputError(f"{path} is not {self.encoding} text ({reason}): {self.advice}") from error


def whole_lines(pieces: Iterable[str]) -> Iterator[str]:
    """Cut pieces of text anew, so that each ends with a line feed."""
    held: list[str] = []
    for piece in pieces:
        lines, end, rest = piece.rpartition("\n")
        if end:
            yield "".join([*held, lines, end])
            held = []
        held.append(rest)
    if any(held):
        yield "".join([*held, "\n"])


def lines_of(pieces: Iterable[str]) -> Iterator[str]:
    """Yield each line with its line feed. `str.splitlines` would split at other characters too."""
    return (f"{line}\n" for text in whole_lines(pieces) for line in text[:-1].split("\n"))
