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
    Url,
    is_remote,
    local_path,
    naming_failure,
    opened,
    redact_url,
    suffixes,
)
from gensim_pmivec.errors import InputError, InputTypeError

_UNPACK, _EXPORT = "unpack it first", "export its text first"
_RENAME = "decompress it, or end its name in {}"
# How each kind of file starts, what it is, and what to do. None of these could start real text.
_NOT_TEXT = [
    (rb"PK\x03\x04.{26}(\[Content_Types|_rels/|docProps/|xl/|word/|mimetype)", "an office document", _EXPORT),
    (rb"PK(\x03\x04|\x05\x06|\x07\x08)", "a zip archive", _UNPACK),
    (rb".{100}[0-7 ]{7}\0", "a tar archive", _UNPACK),
    (rb"7z\xbc\xaf\x27\x1c", "a 7z archive", _UNPACK),
    (rb"Rar!\x1a\x07", "a RAR archive", _UNPACK),
    (rb"MSCF\0|!<arch>\n|07070[127][0-9A-Fa-f]{70}", "an archive", _UNPACK),
    (rb"\x1f\x8b\x08", "compressed with gzip", _RENAME.format(".gz")),
    (rb"BZh\d1AY&SY", "compressed with bzip2", _RENAME.format(".bz2")),
    (rb"\xfd7zXZ\0", "compressed with xz", _RENAME.format(".xz")),
    (rb"\x28\xb5\x2f\xfd", "compressed with zstd", _RENAME.format(".zst")),
    (rb"\x04\x22\x4d\x18", "compressed with lz4", _RENAME.format(".lz4")),
    (rb"\x1f\x9d|\]\0\0.\0|LZIP\x01|\x89LZO|\xff\x06\0\0sNaPpY", "compressed", _UNPACK),
    (rb"PAR1\x15", "a Parquet table", "RawText and the command read one whose name ends in .parquet"),
    (rb"ARROW1\0", "a Feather table", "read it with pandas or polars, and give the frame"),
    (rb"\xd0\xcf\x11\xe0\xa1\xb1", "an office document", _EXPORT),
    (rb"%PDF-\d", "a PDF document", _EXPORT),
]
# These compressions have no mark at their start. Spark writes the first two.
_UNMARKED = (".snappy", ".deflate", ".br")

BLOCK_CHARACTERS = 1 << 16

_SYSTEM_FILES = {"thumbs.db", "desktop.ini", "__macosx"}
# What Spark, Hadoop and Databricks leave beside a job's output. Other names with a _ may be text.
_JOB_FILES = re.compile(
    r"_(SUCCESS|temporary|logs|delta_log|(common_|spark_)?metadata|(started|committed)_\w+)|.*_\$folder\$"
)
# These tables keep the files of deleted and outdated rows, and only their log says which rows are live.
_TABLE_LOGS = {"_delta_log": "Delta Lake", "metadata/*.metadata.json*": "Iceberg", ".hoodie": "Hudi"}


@contextmanager
def open_bytes(path: FilePath) -> Iterator[io.BufferedReader]:
    """The file, decompressed. An error in opening or reading it names it."""
    name, (format, compression) = redact_url(path), suffixes(path)
    with ExitStack() as stack:
        with naming_failure("read", path):
            source: Any = stack.enter_context(opened(path))
            file = stack.enter_context(io.BufferedReader(source))
            start = file.peek()
            if compression and not start and _is_empty(path):  # gzip alone would take that for empty text
                raise EOFError("it has no bytes, so it was cut short")
        for mark, kind, cure in _NOT_TEXT:
            if re.match(mark, start, re.DOTALL):
                twice = " a second time" if compression and kind.startswith("compressed") else ""
                raise InputError(f"{name} is {kind}{twice}, not text: {_UNPACK if twice else cure}")
        if format in _UNMARKED and re.search(rb"[\0-\x08]", start):
            raise InputError(f"{name} is compressed, not text: {_UNPACK}")
        # Some transports tell of a failure only as the file is closed.
        with naming_failure("read", path, UnicodeError), stack.pop_all():
            yield file


def _is_empty(path: FilePath) -> bool:
    with opened(path, compressed=False) as file:
        return not file.read(1)


def find_files(paths: FilePath | Iterable[FilePath]) -> list[FilePath]:
    """The given files and URLs, with each folder replaced by the files under it."""
    files, given = list[FilePath](), [paths] if isinstance(paths, str | bytes | os.PathLike) else list(paths)
    # A shell's `output/*` names a job's own files too.
    for path in [path for path in given if not _JOB_FILES.fullmatch(Path(str(path)).name)] or given:
        if not isinstance(path, str | os.PathLike):
            raise InputTypeError(
                f"expected the path or URL of a file or folder, not {redact_url(repr(path)):.60}"
            )
        if is_remote(path):
            files.append(Url(os.fspath(path)))
            continue
        name = local_path(path)
        if not name or not os.path.exists(name):  # noqa: PTH110 (Path raises on overlong names)
            if hasattr(paths, "to_frame"):
                raise InputError(f"there is no file {name!r:.60}. For a column of text, give its frame")
            raise FileNotFoundError(errno.ENOENT, "No such file or folder", name)
        found = list(_under(Path(name), set())) if Path(name).is_dir() else [name]
        if not found:
            raise InputError(f"the folder {name} has no files")
        files += found
    if not files:
        raise InputError("no files were given")
    _refuse_logged_tables(files)
    return files


def _refuse_logged_tables(files: list[FilePath]) -> None:
    """The log is looked for above each file, since a shell's `table/*/*.parquet` does not name it."""
    local = (Path(file) for file in files if not is_remote(file))
    folders = {file.resolve().parent for file in local if file.suffix in (".parquet", ".orc", ".avro")}
    for folder in sorted(folders.union(*(each.parents for each in folders))):
        for log, kind in _TABLE_LOGS.items():
            if any(folder.glob(log)):
                raise InputError(
                    f"{folder} is a table of {kind}, whose files also hold deleted rows: read it with "
                    f"{kind}'s own library, and give the data frame or save that as Parquet elsewhere"
                )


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


@dataclass(frozen=True)
class Decoding:
    encoding: str
    errors: str = "strict"
    advice: str = "give its encoding, such as cp1252 or utf-16, or for a few bad bytes give errors 'replace'"

    def __post_init__(self) -> None:
        try:
            codecs.lookup_error(io.TextIOWrapper(io.BytesIO(), self.encoding, self.errors).errors or "")
        except (LookupError, UnicodeError) as error:
            raise InputError(
                f"encoding={self.encoding!r} with errors={self.errors!r} is not known: {error}"
            ) from None

    def read(self, path: FilePath) -> Iterator[str]:
        """A file's text in blocks, with line feeds for line ends, and no BOM at the start of a line."""
        lines = 0
        try:
            with open_bytes(path) as binary, io.TextIOWrapper(binary, self.encoding, self.errors) as file:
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


def lines_of(pieces: Iterable[str]) -> Iterator[str]:
    held: list[str] = []
    for piece in pieces:
        first, *others = piece.split("\n")
        held.append(first)
        for line in others:
            yield "".join([*held, "\n"])
            held = [line]
    if any(held):
        yield "".join(held)
