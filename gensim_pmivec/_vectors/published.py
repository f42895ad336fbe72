"""Reading other people's vectors. A file's first bytes say which of gensim's readers it needs."""

import io
import re
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any

import numpy as np
from gensim.models import KeyedVectors
from gensim.models.fasttext import load_facebook_vectors
from gensim.utils import SaveLoad

from gensim_pmivec._paths import FilePath, is_remote, local_path, shown
from gensim_pmivec._text.opening import open_bytes

_FACEBOOKS_MARK, _PICKLES_MARK = (793712314).to_bytes(4, "little"), b"\x80"
_HEADER = re.compile(rb"(?:\xef\xbb\xbf)?\s*(\d+)[ \t]+(\d+)[ \t\r]*\n")


def read_vectors(path: FilePath, limit: int | None) -> Any:
    """`KeyedVectors`, or whatever gensim saved there. Only the word2vec formats stop reading at `limit`."""
    with open_bytes(path) as file:
        start = file.read(4096)
    try:
        if start.startswith((_FACEBOOKS_MARK, _PICKLES_MARK)):
            if is_remote(path):
                raise ValueError("gensim reads this format only from a local file, so download it first")
            return (SaveLoad.load if start.startswith(_PICKLES_MARK) else load_facebook_vectors)(
                local_path(path)
            )
        header = _HEADER.match(start)
        if header and re.search(rb"[\0-\x08\x0e-\x1f]", start[header.end() :]):
            with open_bytes(path) as file:
                return _tidied(KeyedVectors.load_word2vec_format(file, binary=True, limit=limit))
        return _tidied(_read_text(path, header, limit))
    except (MemoryError, OSError):
        raise
    except Exception as error:  # a damaged file can make gensim's readers, or unpickling, raise anything
        raise ValueError(f"cannot read {shown(path)} as vectors: {error}") from error


def _read_text(path: FilePath, header: re.Match[bytes] | None, limit: int | None) -> KeyedVectors:
    """gensim's reader takes only single spaces, no blank lines, and a header that counts the rows."""

    def rows() -> Iterator[tuple[int, bytes]]:
        with open_bytes(path) as file:
            lines = enumerate(chain([file.readline().removeprefix(b"\xef\xbb\xbf")], file), 1)
            yield from islice(
                islice(((n, line) for n, line in lines if line.strip()), bool(header), None), limit
            )

    def tidy(number: int, line: bytes) -> bytes:
        word, *values = line.rsplit(None, size)
        if len(values) != size or re.fullmatch(rb"\S+\s+-?\d*\.\d+.*", word.strip()):
            raise ValueError(f"line {number} is not a word and {size} numbers")
        return b" ".join([b"_".join(word.split()), *values]) + b"\n"

    if not (count := sum(1 for _ in rows())):
        raise ValueError("it has none")
    if header and count != min(int(header[1]), limit or int(header[1])):
        raise ValueError(f"its first line promises {int(header[1]):,} words, but it has {count:,}")
    if not (size := int(header[2]) if header else len(next(rows())[1].split()) - 1):
        raise ValueError("its first line is not a word and its numbers, with white space between them")
    lines = chain([b"%d %d\n" % (count, size)], (tidy(*row) for row in rows()))
    return KeyedVectors.load_word2vec_format(_Lines(lines))


class _Lines(io.BytesIO):
    """A file whose lines are made as they are read."""

    def __init__(self, lines: Iterator[bytes]) -> None:
        self._lines = lines

    def readline(self, size: int | None = -1, /) -> bytes:
        return next(self._lines, b"")


def _tidied(vectors: KeyedVectors) -> KeyedVectors:
    """gensim leaves an empty row at the end for each word that a file has twice."""
    count = len(vectors.key_to_index)
    vectors.index_to_key, vectors.vectors = vectors.index_to_key[:count], np.asarray(vectors.vectors[:count])
    return vectors
