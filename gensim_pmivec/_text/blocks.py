"""Reading a text file in blocks of whole words."""

import codecs
import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

from gensim_pmivec._paths import FilePath
from gensim_pmivec._text.opening import open_bytes

BLOCK_BYTES = 1 << 18
MAX_WORD_BYTES = 1 << 24

_SPACES = "\t\v\f\r\x1c\x1d\x1e\x1f \x85\xa0\u1680\u2028\u2029\u202f\u205f\u3000" + "".join(
    map(chr, range(0x2000, 0x200B))
)
_UP_TO_LAST_SPACE = re.compile(b"(?s).*(?:%s)" % b"|".join(re.escape(space.encode()) for space in _SPACES))


def read_blocks(path: FilePath, cr_ends_line: bool = True) -> Iterator[bytes]:
    """Yield the file without its BOM. A block ends with a line, or with a word of a very long line."""
    for number, block in enumerate(_blocks(path, cr_ends_line)):
        # UTF-16 without a BOM can be valid UTF-8. A stray NUL is part of a word, as it is for gensim.
        if number == 0 and block.count(0) > 8 + len(block) // 16:
            with naming_bad_bytes(path):
                place = block.index(0)
                raise UnicodeDecodeError("utf-8", block, place, place + 1, "many NUL bytes, as in UTF-16")
        yield block


def _blocks(path: FilePath, cr_ends_line: bool) -> Iterator[bytes]:
    with open_bytes(path) as file:
        held = file.read(len(codecs.BOM_UTF8)).removeprefix(codecs.BOM_UTF8)
        for more in iter(partial(file.read, BLOCK_BYTES), b""):
            held += more
            if len(held) < BLOCK_BYTES:
                continue
            end = max(held.rfind(b"\n"), held.rfind(b"\r") if cr_ends_line else -1) + 1
            if not end and len(held) > BLOCK_BYTES:
                words = _UP_TO_LAST_SPACE.match(held, max(len(held) - 2 * BLOCK_BYTES, 0))
                end = words.end() if words else 0
            if end:
                yield held[:end]
                held = held[end:]
            elif len(held) > MAX_WORD_BYTES:
                break
    if len(held) > MAX_WORD_BYTES:
        raise ValueError(
            f"{path} has {MAX_WORD_BYTES:,} bytes with no white space: split it into words first"
        )
    if held:
        yield held + b"\n"  # which keeps this file's last line apart from the next file's first


@contextmanager
def naming_bad_bytes(path: FilePath) -> Iterator[None]:
    """Add the file's name to a decoding error."""
    try:
        yield
    except UnicodeDecodeError as error:
        near = error.object[max(error.start - 20, 0) : error.end + 20]
        reason = f"{error.reason}; {path} is not UTF-8 text, near {near!r}: save it as UTF-8"
        raise UnicodeDecodeError(
            "utf-8", near, min(error.start, 20), min(error.start, 20) + 1, reason
        ) from None
