"""Vectors in other programs' formats."""

import re
from collections import Counter
from functools import partial
from pathlib import Path
from typing import IO

import numpy as np
from gensim.models import KeyedVectors
from gensim.models.fasttext import FastTextKeyedVectors

from gensim_pmivec._core.settings import check_number
from gensim_pmivec._io.outputs import local_output
from gensim_pmivec._io.paths import FilePath
from gensim_pmivec._io.writing import remove, write_file
from gensim_pmivec._keyed_vectors import commonest_first, with_rows
from gensim_pmivec._pages import spelled
from gensim_pmivec._queries.facebook_format import refuse_compression, save_facebook_vectors
from gensim_pmivec._queries.subwords import keeping_words
from gensim_pmivec.errors import InputError, InputTypeError

FORMATS = "text", "binary", "keyedvectors", "fasttext", "projector"
# Where the formats that spell their words would end one.
_SEPARATORS = {"text": " \t\r\n", "binary": " \n", "projector": "\t\r\n"}


def export_vectors(vectors: KeyedVectors, path: FilePath, format: str, *, topn: int | None = None) -> None:
    """Write vectors for another program, commonest word first. A file is replaced whole or not at all.

    Parameters
    ----------
    format : {"text", "binary", "keyedvectors", "fasttext", "projector"}
        The first two are word2vec's. "fasttext" needs subword vectors, whose n-grams only it and
        "keyedvectors" keep. For TensorFlow's "projector", `path` is a folder.
    topn : int, optional
        Write only so many of the commonest words.
    """
    if not isinstance(vectors, KeyedVectors):
        raise InputTypeError(
            f"vectors must be KeyedVectors, such as model.wv, not a {type(vectors).__name__}"
        )
    if topn is not None:
        check_number("topn", topn, 1, whole=True)
    files = export_files(path, format)
    vectors = _commonest(vectors, topn and int(topn), format)
    if format == "fasttext":
        save_facebook_vectors(vectors, path)
    elif format == "keyedvectors":
        write_file(path, vectors.save)
    elif format == "projector":
        _write_projector(vectors, *files)
    else:
        write_file(path, partial(_write_word2vec, vectors, binary=format == "binary"))


def export_files(path: FilePath, format: str) -> list[FilePath]:
    """Return the files that an export writes, and make the projector's folder."""
    if format not in FORMATS:
        raise InputError(f"format must be one of {', '.join(FORMATS)}, not {format!r}")
    if format == "fasttext":
        refuse_compression(path)
    if format != "projector":
        return [path]
    folder = local_output(path)
    if folder.is_file():
        raise InputError(f"{path} is a file, but the projector's two files need a folder")
    folder.mkdir(exist_ok=True)
    return [str(folder / "vectors.tsv"), str(folder / "metadata.tsv")]


def _commonest(vectors: KeyedVectors, topn: int | None, format: str) -> KeyedVectors:
    rows = commonest_first(vectors)[:topn]
    if isinstance(vectors, FastTextKeyedVectors) and format not in _SEPARATORS:
        return keeping_words(vectors, rows)
    result = with_rows(vectors, rows)
    result.vectors = result.vectors.astype(np.float32)
    result.expandos = {"count": result.expandos.get("count", np.zeros(len(rows), np.int64))}
    if format in _SEPARATORS:
        result.index_to_key = list(map(spelled, result.index_to_key))
        forbidden = re.compile(f"[{_SEPARATORS[format]}\ud800-\udfff]")  # UTF-8 has no surrogates
        for word, times in Counter(result.index_to_key).items():
            if not word or times > 1 or forbidden.search(word):
                raise InputError(f"the {format} format cannot hold the word {word!r}; keyedvectors can")
    return result


def _write_word2vec(vectors: KeyedVectors, file: IO[bytes], *, binary: bool) -> None:
    """Write word2vec's format to an open file, which gensim's writer cannot."""
    file.write(f"{len(vectors)} {vectors.vector_size}\n".encode())
    for word, vector in zip(vectors.index_to_key, vectors.vectors, strict=True):
        numbers = vector.tobytes() if binary else f"{' '.join(map(str, vector))}\n".encode()
        file.write(f"{word} ".encode() + numbers)


def _write_projector(vectors: KeyedVectors, numbers: FilePath, words: FilePath) -> None:
    # The projector takes the first line for a header exactly if there are several columns.
    rows = [("word", "count"), *zip(vectors.index_to_key, vectors.expandos["count"], strict=True)]
    metadata = "".join(f"{word}\t{count}\n" for word, count in rows).encode()
    remove([Path(words)])  # or else a kill could leave new vectors beside old words
    write_file(numbers, lambda file: np.savetxt(file, vectors.vectors, fmt="%.9g", delimiter="\t"))
    write_file(words, lambda file: file.write(metadata))
