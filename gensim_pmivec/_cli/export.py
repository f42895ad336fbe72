"""`pmivec export`."""

import re
from collections import Counter
from functools import partial
from pathlib import Path
from typing import IO

import click
import numpy as np
from gensim.models import KeyedVectors
from gensim.models.fasttext import FastTextKeyedVectors

from gensim_pmivec._cli.models import load_model, model_argument
from gensim_pmivec._cli.outputs import checked_output, force_option
from gensim_pmivec._cli.terminal import json_option, quiet_option, show
from gensim_pmivec._cli.views import View, view_options
from gensim_pmivec._io.paths import is_remote, local_path
from gensim_pmivec._io.writing import remove, write_file
from gensim_pmivec._keyed_vectors import commonest_first, with_rows
from gensim_pmivec._pages import printable, spelled
from gensim_pmivec._queries.facebook_format import refuse_compression, save_facebook_vectors
from gensim_pmivec._queries.subwords import keeping_words
from gensim_pmivec.errors import InputError

# The characters at which each format's readers would end a word.
_SEPARATORS = {
    "text": "[ \t\r\n]",
    "binary": "[ \n]",
    "keyedvectors": None,
    "fasttext": None,
    "projector": "[\t\r\n]",
}


@click.command(short_help="Write a model's vectors for other tools.")
@model_argument
@click.option("-o", "--output", metavar="PATH", required=True, help="A file, or a folder for the projector.")
@click.option("--format", type=click.Choice(list(_SEPARATORS)), required=True, help="What to write.")
@click.option("-n", "--top", metavar="N", type=click.IntRange(min=1), help="Only the commonest N words.")
@view_options
@force_option
@quiet_option
@json_option
def export(
    model_path: str,
    output: str,
    format: str,
    top: int | None,
    view: View,
    force: bool,
    quiet: bool,
    as_json: bool,
) -> None:
    """Write the vectors as word2vec text or binary, as KeyedVectors, for fastText or for a projector.

    Of subword vectors, only keyedvectors and fasttext keep the n-grams. The projector is TensorFlow's.
    """
    model = load_model(model_path)
    if format == "fasttext":
        refuse_compression(output)
    names = _projector_files(output) if format == "projector" else [output]
    paths = [checked_output(name, force, [model_path]) for name in names]
    vectors = _commonest(view.of(model), top, format)
    if format == "fasttext":
        save_facebook_vectors(vectors, paths[0])
    elif format == "keyedvectors":
        write_file(paths[0], vectors.save)
    elif format == "projector":
        # The projector takes the first line for a header exactly if there are several columns.
        rows = [("word", "count"), *zip(vectors.index_to_key, vectors.expandos["count"], strict=True)]
        metadata = "".join(f"{word}\t{count}\n" for word, count in rows).encode()
        remove([paths[1]])  # or else a kill could leave new vectors beside old words
        write_file(paths[0], lambda file: np.savetxt(file, vectors.vectors, fmt="%.9g", delimiter="\t"))
        write_file(paths[1], lambda file: file.write(metadata))
    else:
        write_file(paths[0], partial(_write_word2vec, vectors, binary=format == "binary"))
    text = printable(f"wrote {len(vectors):,} vectors to {' and '.join(names)}")
    show({"files": names, "vocabulary": len(vectors), "dimensions": vectors.vector_size}, text, as_json)


def _commonest(vectors: KeyedVectors, top: int | None, format: str) -> KeyedVectors:
    rows = commonest_first(vectors)[:top]
    if isinstance(vectors, FastTextKeyedVectors) and not _SEPARATORS[format]:
        return keeping_words(vectors, rows)
    result = with_rows(vectors, rows)
    result.vectors, result.expandos = result.vectors.astype(np.float32), {"count": result.expandos["count"]}
    if separators := _SEPARATORS[format]:
        result.index_to_key = list(map(spelled, result.index_to_key))
        for word, times in Counter(result.index_to_key).items():
            if not word or times > 1 or re.search(separators, word):
                raise InputError(f"the {format} format cannot hold the word {word!r}; keyedvectors can")
    return result


def _write_word2vec(vectors: KeyedVectors, file: IO[bytes], *, binary: bool) -> None:
    """gensim's writer takes only a name, and so cannot write a draft."""
    file.write(f"{len(vectors)} {vectors.vector_size}\n".encode())
    for word, vector in zip(vectors.index_to_key, vectors.vectors, strict=True):
        file.write(
            f"{word} ".encode() + (vector.tobytes() if binary else f"{' '.join(map(str, vector))}\n".encode())
        )


def _projector_files(name: str) -> list[str]:
    if is_remote(name):
        raise InputError(f"cannot write {name}: the output must be a local path")
    folder = Path(local_path(name))
    if folder.is_file():
        raise InputError(f"{name} is a file, but the projector's two files need a folder")
    folder.mkdir(exist_ok=True)
    return [str(folder / "vectors.tsv"), str(folder / "metadata.tsv")]
