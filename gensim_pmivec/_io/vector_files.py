"""Reading other people's vectors: text, tables, binary files and pickles. The first bytes say which."""

import re
from codecs import BOM_UTF8
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path
from statistics import mode
from typing import Any

import numpy as np
from gensim.models import KeyedVectors
from gensim.utils import SaveLoad

from gensim_pmivec._io.binary_vectors import FASTTEXT_START, Vectors, read_fasttext, read_word2vec
from gensim_pmivec._io.paths import FilePath, is_remote, local_path, redact_url
from gensim_pmivec._io.tables import Layout, places_matching, read_table
from gensim_pmivec._io.text_files import Decoding, open_bytes
from gensim_pmivec._warning import warn
from gensim_pmivec.errors import InputError

_PICKLE_START = b"\x80"
_WORD2VEC_HEADER = re.compile(rb"(?:\xef\xbb\xbf)?\s*(\d+)[ \t]+(\d+)[ \t\r]*\n")
_WORD_COLUMN = "(word|token|term|name|key|id|item|node|label|entity)s?"
_TABLE_HEADER = re.compile(rf'(?i)"?(|Unnamed: 0|{_WORD_COLUMN})"?(\t|, ?|; ?)\D*[01]\3\D*[12](\3|$)')

_VECTORS_SUFFIX = r"txt|text|[ct]sv|vecs?|vectors?|em[bd]|embeddings?|glove|bin|binary|ftz"
_PICKLE_SUFFIX = r"model|kv|pkl|pickle|gensim|pmivec|wordvectors|checkpoint|ckpt"
_VECTORS_WORD = re.compile(rf"(?<![a-z])({_VECTORS_SUFFIX}|w2v|fasttext|ft)(?![a-z])")
_COPY_SUFFIXES = re.compile(r"(\.(gz|bz2|xz|zst|lz4|bak|\d+))+$")


def read_vectors(path: FilePath, limit: int | None) -> Any:
    """Return `KeyedVectors` of the first `limit` words, or whatever gensim saved there, whole."""
    with open_bytes(path) as file:
        start = file.read(4096)
    try:
        if start.startswith(_PICKLE_START) and not FASTTEXT_START.match(start):
            return _unpickle(path)
        words, vectors = _read_any_format(path, start, limit)
    except ValueError as error:  # NumPy's too, for the sizes that a damaged file states
        raise InputError(f"cannot read {redact_url(path)} as vectors: {error}") from error
    return _as_keyed_vectors(words, vectors)


def check_pickle_name(path: FilePath) -> None:
    """Refuse to unpickle a file that is named as plain vectors, since unpickling can run any code.

    The last suffix that names a format decides, so that .gz, .1 or .bak after it changes nothing.
    """
    name = Path(redact_url(path)).name.lower()
    suffixes = re.findall(rf"\.({_VECTORS_SUFFIX}|{_PICKLE_SUFFIX})(?![a-z\d])", name)
    if suffixes and re.fullmatch(_VECTORS_SUFFIX, suffixes[-1]):
        raise InputError(
            f"{redact_url(path)} is named as text or binary vectors, so it is never unpickled. "
            "For a saved model that you trust, end the name in .model"
        )


def _unpickle(path: FilePath) -> Any:
    """Load what gensim saved. Vectors are published under all kinds of suffixes, so a new one is refused."""
    name = _COPY_SUFFIXES.sub("", Path(redact_url(path)).name.lower())
    says_model = re.search(rf"(?<![a-z])({_PICKLE_SUFFIX})$", name)
    if not says_model and (Path(name).suffix or _VECTORS_WORD.search(name)):
        raise InputError(
            "it is a pickle, which can run any code, and a file whose name may stand for plain vectors is "
            "never unpickled. If it is a saved model that you trust, load it yourself and pass the model, or "
            "end its name in .model and rename any .npy files beside it to match"
        )
    if is_remote(path):  # gensim would write the URL, with any password, into the vectors' log of events
        raise InputError("this format is read only from a local file, so download it first")
    try:
        return SaveLoad.load(local_path(path))
    except (MemoryError, OSError):
        raise
    except Exception as error:  # unpickling a damaged file can raise anything
        raise InputError(str(error)) from error


def _read_any_format(path: FilePath, start: bytes, limit: int | None) -> Vectors:
    if FASTTEXT_START.match(start):
        with open_bytes(path) as file:
            return read_fasttext(file, limit)
    header = _WORD2VEC_HEADER.match(start)
    # In text, only a line's word can hold a control character.
    if header and re.search(rb"[\0-\x08\x0e-\x1f]", re.sub(rb"(?m)^\S+", b"", start[header.end() :])):
        with open_bytes(path) as file:
            return read_word2vec(file, limit)
    # A table starts with a header, or has commas, where GloVe's text has a word and its numbers.
    line = start.decode("utf-8-sig", "replace").lstrip("\r\n").partition("\n")[0].rstrip()
    has_numbers = any(re.fullmatch(r"[-+.\de]*\d", cell, re.IGNORECASE) for cell in line.split()[1:])
    if not header and (_TABLE_HEADER.match(line) or (re.search("[,;\t]", line) and not has_numbers)):
        return _read_table(path, limit)
    return _read_text(path, header, limit)


def _read_text(path: FilePath, header: re.Match[bytes] | None, limit: int | None) -> Vectors:
    """Read word2vec's or GloVe's text. gensim takes no BOM, tabs or blank lines, and drops extra rows."""

    def rows() -> Iterator[tuple[int, bytes]]:
        with open_bytes(path) as file:
            lines = chain([file.readline().removeprefix(BOM_UTF8)], file)
            numbered = ((number, line) for number, line in enumerate(lines, 1) if line.strip())
            if header:
                next(numbered)
            yield from islice(numbered, limit)

    count = sum(1 for _ in rows())
    if not count:
        raise InputError("it has none")
    # A line that starts with white space may have that for its word.
    _, typical = next(chain((row for row in rows() if not row[1][:1].isspace()), rows()))
    size = int(header[2]) if header else len(typical.split()) - 1
    if not size:
        raise InputError("its first line is not a word and its numbers, with white space between them")
    words = []
    vectors = np.zeros((count, size), np.float32)
    for row, (number, line) in enumerate(rows()):
        try:
            word, vectors[row] = _split_line(line, size)
        except ValueError as error:
            raise InputError(f"line {number} is not a word and {size} numbers: {error}") from error
        words.append(word)
    promised = int(header[1]) if header else count
    # GloVe's count leaves out the row that it adds for unknown words.
    if count != min(promised, limit or promised) and words[promised:] != [b"<unk>"]:
        raise InputError(f"its first line promises {promised:,} words, but it has {count:,}")
    return words, vectors


def _split_line(line: bytes, size: int) -> tuple[bytes, list[bytes]]:
    cells = line.rsplit(None, size)
    if len(cells) == size and line[:1].isspace():  # the word is what stands before the first separator
        return line.removesuffix(line.lstrip())[:-1], cells
    word, *values = cells
    # Some of GloVe's words hold spaces, but one that ends in a fraction is a sign of a longer row.
    if len(values) != size or re.search(rb"\S\s+-?\d*\.\d+\S*$", word):
        raise InputError("it has another length")
    return word.strip(), values


def _read_table(path: FilePath, limit: int | None) -> Vectors:
    """Read a table with a header, such as the CSV that pandas or R writes."""
    advice = "a table of vectors needs a header with a column of names and numbered ones, such as word,d1,d2"
    layout = Layout(advice, by_header=_word_and_dimensions, has_prose=True)
    table = read_table(path, layout, "csv", Decoding("utf-8", "replace"))
    rows = ((block, at, cells) for block in table for at, cells in enumerate(block.records()))
    words = []
    values = bytearray()
    for block, at, (word, *cells) in islice(rows, limit):
        if not word:
            raise block.error(at, "the name is missing")
        try:
            numbers = [cell.replace(",", ".") for cell in cells] if table.separator == ";" else cells
            values += np.array(numbers, np.float32).tobytes()
        except ValueError as error:
            raise block.error(at, f"expected {len(cells)} numbers: {error}") from None
        words.append(word.encode())
    if not words:
        raise InputError("it has none")
    return words, np.frombuffer(values, np.float32).reshape(len(words), -1)


def _word_and_dimensions(header: list[str]) -> list[int] | None:
    """Find the column of words, and then the dimensions: numbered from 0 or 1, or named x, y and z."""
    numbered = {place: re.split(r"(\d+)", header[place]) for place in places_matching(r"\D*\d+", header)}
    stem = mode([prefix for prefix, _, _ in reversed(numbered.values())] or [""])
    places = {int(number): place for place, (prefix, number, _) in numbered.items() if prefix == stem}
    numbers = sorted(places) if stem else list(places)  # bare numbers out of order may be a row's values
    first = min(numbers, default=0)
    if first > 1 or numbers != list(range(first, first + len(numbers))):
        return None
    dimensions = [places[number] for number in numbers] or places_matching("[xyz]", header)
    others = sorted(set(range(len(header))) - set(dimensions))
    if len(others) > 1:
        others = [place for place in places_matching(_WORD_COLUMN, header) if place in others]
    return others + dimensions if len(others) == 1 and len(dimensions) > 1 else None


def _as_keyed_vectors(words: list[bytes], vectors: np.ndarray) -> KeyedVectors:
    """Wrap the vectors without a copy. A word that a file has twice keeps its first vector."""
    places: dict[str, int] = {}
    for row, word in enumerate(words):
        key = word.decode(errors="replace")
        if key not in places:
            if row > len(places):
                vectors[len(places)] = vectors[row]
            places[key] = len(places)
    damaged = [word for word in places if "\N{REPLACEMENT CHARACTER}" in word]
    if damaged:
        count = len(damaged)
        warn(f"{count:,} of the given words are not UTF-8, and so match no text, such as {damaged[0]!r}")
    result = KeyedVectors(vectors.shape[1])
    result.key_to_index = places
    result.index_to_key = list(places)
    result.vectors = vectors[: len(places)]
    result.next_index = len(places)
    return result
