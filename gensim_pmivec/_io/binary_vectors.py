"""The binary formats of word2vec and fastText, read from a stream, which may be compressed or remote."""

import re
import struct
from array import array
from collections.abc import Sequence
from io import BufferedReader

import numpy as np
from gensim.models.fasttext import ft_ngram_hashes
from scipy import sparse

from gensim_pmivec.errors import InputError

_MAGIC_NUMBER = (793712314).to_bytes(4, "little")
# Early files have no magic number, and start with the settings. The seventh and eighth are small codes.
FASTTEXT_START = re.compile(
    re.escape(_MAGIC_NUMBER) + rb"|(..\0\0){2}.{16}[\1-\4]\0\0\0[\1-\3]\0\0\0", re.DOTALL
)
_ROWS_AT_A_TIME = 10_000
END_OF_LINE = "</s>"  # which fastText gives no n-grams
_CUT_SHORT = "unexpected end of the file: it was cut short, or is damaged"

Vectors = tuple[list[bytes], np.ndarray]  # words, and a row for each


def read_word2vec(file: BufferedReader, limit: int | None) -> Vectors:
    """Read the first `limit` words. `file` starts with a header of their number and size."""
    count, size = map(int, re.findall(rb"\d+", file.readline()))
    words = []
    vectors = np.empty((min(count, limit or count), size), "<f4")
    for vector in vectors:
        # The original program ends each row with a line break, and gensim does not.
        word = _until(file, b" ").removeprefix(b"\n")
        while not word.strip(b" ") and file.peek(1).startswith(b" "):  # the word is itself a space
            word += file.read(1)
        words.append(word)
        _fill(vector, file)
    if len(words) == count and file.read(4096).strip():
        raise InputError(f"it goes on after the {count:,} words of its first line; a word may hold a space")
    return words, vectors


def read_fasttext(file: BufferedReader, limit: int | None) -> Vectors:
    """Read the `limit` commonest words. A vector is the mean of the word's row and those of its n-grams."""
    is_recent = file.peek(4).startswith(_MAGIC_NUMBER)
    if is_recent:
        file.read(8)
    size, *_, buckets, min_n, max_n, _, _ = _unpack(file, "<12id")
    entries, count, _, _ = _unpack(file, "<3iq")
    pruned = _unpack(file, "<q")[0] if is_recent else -1
    words = []
    for _ in range(entries):
        words.append(_until(file, b"\0"))
        _unpack(file, "<qb")  # its count, and whether it is a label
    if pruned >= 0 or (is_recent and _unpack(file, "?")[0]):
        raise InputError("it is a quantized fastText model, so give the .bin or .vec that it was made from")
    if _unpack(file, "<2q") != (count + buckets, size) or not 0 <= count <= entries:
        raise InputError("its matrix does not fit its fastText settings, so it is damaged")
    words = words[:count][:limit]  # a classifier's labels come last
    vectors = _fill(np.empty((len(words), size), "<f4"), file)
    if not (buckets and max_n):
        return words, vectors
    for first in range(len(words), count, _ROWS_AT_A_TIME):
        _fill(np.empty((min(_ROWS_AT_A_TIME, count - first), size), "<f4"), file)
    ngram_vectors = _fill(np.empty((buckets, size), "<f4"), file)
    for first in range(0, len(words), _ROWS_AT_A_TIME):
        part = slice(first, first + _ROWS_AT_A_TIME)
        spelled = [word.decode(errors="replace") for word in words[part]]
        ngrams = ngram_counts(spelled, (min_n, max_n), buckets)
        means = (vectors[part] + ngrams @ ngram_vectors) / (np.diff(ngrams.indptr)[:, None] + 1)
        has_ngrams = np.array([word != END_OF_LINE for word in spelled])
        vectors[part][has_ngrams] = means[has_ngrams]
    return words, vectors


def ngram_counts(words: Sequence[str], lengths: tuple[int, int], bucket: int) -> sparse.csr_array:
    """Count each word's n-grams, in a matrix with a row for each word and a column for each bucket."""
    hashes = array("i")
    bounds = [0]
    for word in words:
        hashes.extend(ft_ngram_hashes(word, *lengths, bucket) if bucket else ())
        bounds.append(len(hashes))
    entries = np.ones(len(hashes), np.float32), np.frombuffer(hashes, np.int32), bounds
    return sparse.csr_array(entries, (len(words), bucket))


def _until(file: BufferedReader, end: bytes) -> bytes:
    word = bytearray()
    while (byte := file.read(1)) != end:
        if not byte:
            raise InputError(_CUT_SHORT)
        word += byte
    return bytes(word)


def _unpack(file: BufferedReader, layout: str) -> tuple[int, ...]:
    try:
        return struct.unpack(layout, file.read(struct.calcsize(layout)))
    except struct.error:
        raise InputError(_CUT_SHORT) from None


def _fill(array: np.ndarray, file: BufferedReader) -> np.ndarray:
    """Read into the array in pieces, since a decompressor makes a copy of all that it is asked for."""
    numbers = array.reshape(-1)
    for first in range(0, len(numbers), 1 << 20):
        piece = numbers[first : first + (1 << 20)]
        if file.readinto(piece.data) < piece.nbytes:
            raise InputError(_CUT_SHORT)
    return array
