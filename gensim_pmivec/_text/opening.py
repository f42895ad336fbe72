"""Opening a file that should hold text. Every reader does it here, so each says the same of a bad one."""

import io
import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from gensim_pmivec._paths import FilePath, naming_failure, opened, shown, suffixes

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


@contextmanager
def open_bytes(path: FilePath) -> Iterator[io.BufferedReader]:
    """The file, decompressed. An error in opening or reading it names it."""
    name, (format, compression) = shown(path), suffixes(path)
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
                raise ValueError(f"{name} is {kind}{twice}, not text: {_UNPACK if twice else cure}")
        if format in _UNMARKED and re.search(rb"[\0-\x08]", start):
            raise ValueError(f"{name} is compressed, not text: {_UNPACK}")
        # Some transports tell of a failure only as the file is closed.
        with naming_failure("read", path, UnicodeError), stack.pop_all():
            yield file


def _is_empty(path: FilePath) -> bool:
    with opened(path, compressed=False) as file:
        return not file.read(1)
