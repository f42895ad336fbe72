"""Reading other people's vectors. A file's first bytes say what its format is."""

import re
from codecs import BOM_UTF8
from collections.abc import Callable, Iterator
from io import BufferedReader
from itertools import chain, islice
from pathlib import Path
from typing import Any

import numpy as np
from gensim.models import KeyedVectors
from gensim.utils import SaveLoad

from gensim_pmivec._io import vector_tables
from gensim_pmivec._io.binary_vectors import FASTTEXT_START, read_fasttext, read_word2vec
from gensim_pmivec._io.paths import FilePath, is_remote, local_path, redact_url
from gensim_pmivec._io.text_files import open_bytes
from gensim_pmivec._warning import warn
from gensim_pmivec.errors import InputError

_PICKLES_MARK = b"\x80"
_HEADER = re.compile(rb"(?:\xef\xbb\xbf)?\s*(\d+)[ \t]+(\d+)[ \t\r]*\n")
_VECTORS_SUFFIX = r"txt|text|[ct]sv|vecs?|vectors?|em[bd]|embeddings?|glove|bin|binary|ftz"
_PICKLES_SUFFIX = r"model|kv|pkl|pickle|gensim|pmivec|wordvectors|checkpoint|ckpt"
_VECTORS_WORD = re.compile(rf"(?<![a-z])({_VECTORS_SUFFIX}|w2v|fasttext|ft)(?![a-z])")
_COPYS_SUFFIXES = re.compile(r"(\.(gz|bz2|xz|zst|lz4|bak|\d+))+$")

Rows = tuple[list[bytes], np.ndarray]


def check_pickle_name(path: FilePath) -> None:
    """Unpickling can run any code, so a file must not get there by passing for plain vectors.

    The last suffix that names a format decides, so that .gz, .1 or .bak after it changes nothing.
    """
    suffixes = re.findall(
        rf"\.({_VECTORS_SUFFIX}|{_PICKLES_SUFFIX})(?![a-z\d])", Path(redact_url(path)).name.lower()
    )
    if suffixes and re.fullmatch(_VECTORS_SUFFIX, suffixes[-1]):
        raise InputError(
            f"a name with .{suffixes[-1]} says text or binary vectors, so the file is never unpickled. "
            "If it is a saved model that you trust, end its name in .model"
        )


def _require_saved_models_name(path: FilePath) -> None:
    """Vectors are published under all kinds of suffixes, so here an unknown one is refused too."""
    name = _COPYS_SUFFIXES.sub("", Path(redact_url(path)).name.lower())
    says_model = re.search(rf"(?<![a-z])({_PICKLES_SUFFIX})$", name)
    if not says_model and (Path(name).suffix or _VECTORS_WORD.search(name)):
        raise InputError(
            "it is a pickle, which can run any code, and a file whose name may stand for plain vectors is "
            "never unpickled. If it is a saved model that you trust, load it yourself and pass the model, or "
            "end its name in .model and rename any .npy files beside it to match"
        )


def read_vectors(path: FilePath, limit: int | None) -> Any:
    """`KeyedVectors` of the first `limit` words, or whatever gensim saved there, whole."""
    with open_bytes(path) as file:
        start = file.read(4096)
    try:
        header = _HEADER.match(start)
        if FASTTEXT_START.match(start):
            return _keyed(*_read_binary(path, read_fasttext, limit))
        if start.startswith(_PICKLES_MARK):
            return _unpickled(path)
        # In text, only a line's word can hold a control character.
        if header and re.search(rb"[\0-\x08\x0e-\x1f]", re.sub(rb"(?m)^\S+", b"", start[header.end() :])):
            return _keyed(*_read_binary(path, read_word2vec, limit))
        if not header and vector_tables.is_table(start):
            return _keyed(*vector_tables.read_rows(path, limit))
        return _keyed(*_read_text(path, header, limit))
    except (MemoryError, OSError):
        raise
    except Exception as error:  # unpickling a damaged file can raise anything
        raise InputError(f"cannot read {redact_url(path)} as vectors: {error}") from error


def _unpickled(path: FilePath) -> Any:
    _require_saved_models_name(path)
    if is_remote(path):  # gensim would write the URL, with any password, into the vectors' log of events
        raise InputError("this format is read only from a local file, so download it first")
    return SaveLoad.load(local_path(path))


def _read_binary(
    path: FilePath, read: Callable[[BufferedReader, int | None], Rows], limit: int | None
) -> Rows:
    with open_bytes(path) as file:
        try:
            return read(file, limit)
        except ValueError as error:  # `open_bytes` would take it for a failure of the disk or the network
            fault = error
    raise fault


def _read_text(path: FilePath, header: re.Match[bytes] | None, limit: int | None) -> Rows:
    """gensim's reader takes no BOM, tabs or blank lines, and drops rows beyond the header's count."""

    def rows() -> Iterator[tuple[int, bytes]]:
        with open_bytes(path) as file:
            lines = enumerate(chain([file.readline().removeprefix(BOM_UTF8)], file), 1)
            yield from islice(islice((pair for pair in lines if pair[1].strip()), bool(header), None), limit)

    if not (count := sum(1 for _ in rows())):
        raise InputError("it has none")
    # A line that starts with white space may have that for its word.
    _, typical = next(chain((row for row in rows() if not row[1][:1].isspace()), rows()))
    if not (size := int(header[2]) if header else len(typical.split()) - 1):
        raise InputError("its first line is not a word and its numbers, with white space between them")
    words, vectors = [], np.zeros((count, size), np.float32)
    for row, (number, line) in enumerate(rows()):
        try:
            word, vectors[row] = _split(line, size)
        except ValueError as error:
            raise InputError(f"line {number} is not a word and {size} numbers: {error}") from error
        words.append(word)
    promised = int(header[1]) if header else count
    # GloVe's count leaves out the row that it adds for unknown words.
    if count != min(promised, limit or promised) and words[promised:] != [b"<unk>"]:
        raise InputError(f"its first line promises {promised:,} words, but it has {count:,}")
    return words, vectors


def _split(line: bytes, size: int) -> tuple[bytes, list[bytes]]:
    word, *values = cells = line.rsplit(None, size)
    if len(cells) == size and line[:1].isspace():  # the word is what stands before the first separator
        return line.removesuffix(line.lstrip())[:-1], cells
    # Some of GloVe's words hold spaces, but one that ends in a fraction is a sign of a longer row.
    if len(values) != size or re.search(rb"\S\s+-?\d*\.\d+\S*$", word):
        raise InputError("it has another length")
    return word.strip(), values


def _keyed(words: list[bytes], vectors: np.ndarray) -> KeyedVectors:
    """A word that a file has twice keeps its first vector. The later rows move up, in place."""
    places: dict[str, int] = {}
    for row, word in enumerate(words):
        if (key := word.decode(errors="replace")) not in places:
            if row > len(places):
                vectors[len(places)] = vectors[row]
            places[key] = len(places)
    if damaged := [word for word in places if "\N{REPLACEMENT CHARACTER}" in word]:
        warn(
            f"{len(damaged):,} of the given words are not UTF-8, and so match no text, such as {damaged[0]!r}"
        )
    result = KeyedVectors(vectors.shape[1])
    result.key_to_index, result.index_to_key = places, list(places)
    result.vectors, result.next_index = vectors[: len(places)], len(places)
    return result
