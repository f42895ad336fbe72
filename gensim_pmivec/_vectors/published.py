"""Reading other people's vectors. A file's first bytes say what its format is."""

import re
from codecs import BOM_UTF8
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any

import numpy as np
from gensim.models import KeyedVectors
from gensim.models.fasttext import load_facebook_vectors
from gensim.utils import SaveLoad

from gensim_pmivec._paths import FilePath, is_remote, local_path, shown
from gensim_pmivec._text.opening import open_bytes
from gensim_pmivec._warning import warn

_FACEBOOKS_MARK, _PICKLES_MARK = (793712314).to_bytes(4, "little"), b"\x80"
_HEADER = re.compile(rb"(?:\xef\xbb\xbf)?\s*(\d+)[ \t]+(\d+)[ \t\r]*\n")


def read_vectors(path: FilePath, limit: int | None) -> Any:
    """`KeyedVectors`, or whatever gensim saved there. Only the word2vec formats stop reading at `limit`."""
    with open_bytes(path) as file:
        start = file.read(4096)
    try:
        header = _HEADER.match(start)
        if start.startswith(_PICKLES_MARK):
            return SaveLoad.load(_for_gensim(path))
        if start.startswith(_FACEBOOKS_MARK):
            return load_facebook_vectors(_for_gensim(path))
        if header and re.search(rb"[\0-\x08\x0e-\x1f]", start[header.end() :]):
            return _read_binary(path, limit)
        return _read_text(path, header, limit)
    except (MemoryError, OSError):
        raise
    except Exception as error:  # a damaged file can make gensim's readers, or unpickling, raise anything
        raise ValueError(f"cannot read {shown(path)} as vectors: {error}") from error


def _for_gensim(path: FilePath) -> str:
    """gensim would write a URL, with any password, into the vectors' log of events."""
    if is_remote(path):
        raise ValueError("this format is read only from a local file, so download it first")
    return local_path(path)


def _read_binary(path: FilePath, limit: int | None) -> KeyedVectors:
    found = KeyedVectors.load_word2vec_format(
        _for_gensim(path), binary=True, limit=limit, unicode_errors="replace"
    )
    return _keyed(found.key_to_index, found.vectors)


def _read_text(path: FilePath, header: re.Match[bytes] | None, limit: int | None) -> KeyedVectors:
    """gensim's reader takes no BOM, tabs or blank lines, and drops rows beyond the header's count."""

    def rows() -> Iterator[tuple[int, bytes]]:
        with open_bytes(path) as file:
            lines = enumerate(chain([file.readline().removeprefix(BOM_UTF8)], file), 1)
            yield from islice(islice((pair for pair in lines if pair[1].strip()), bool(header), None), limit)

    if not (count := sum(1 for _ in rows())):
        raise ValueError("it has none")
    if header and count != min(int(header[1]), limit or int(header[1])):
        raise ValueError(f"its first line promises {int(header[1]):,} words, but it has {count:,}")
    if not (size := int(header[2]) if header else len(next(rows())[1].split()) - 1):
        raise ValueError("its first line is not a word and its numbers, with white space between them")
    places, vectors = dict[str, int](), np.zeros((count, size), np.float32)
    for number, line in rows():
        word, *values = line.rsplit(None, size)
        try:
            # Some of GloVe's words hold spaces, but one that ends in a fraction is a sign of a longer row.
            if len(values) != size or re.search(rb"\S\s+-?\d*\.\d+\S*$", word):
                raise ValueError("it has another length")
            if (key := word.strip().decode(errors="replace")) not in places:
                vectors[len(places)], places[key] = values, len(places)
        except ValueError as error:
            raise ValueError(f"line {number} is not a word and {size} numbers: {error}") from error
    return _keyed(places, vectors)


def _keyed(places: dict[str, int], vectors: np.ndarray) -> KeyedVectors:
    """A word that a file has twice keeps its first vector, and leaves a row empty at the end."""
    if damaged := [word for word in places if "\N{REPLACEMENT CHARACTER}" in word]:
        warn(
            f"{len(damaged):,} of the given words are not UTF-8, and so match no text, such as {damaged[0]!r}"
        )
    result = KeyedVectors(vectors.shape[1])
    result.key_to_index, result.index_to_key = places, list(places)
    result.vectors, result.next_index = vectors[: len(places)], len(places)
    return result
