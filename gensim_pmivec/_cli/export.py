"""`pmivec export`."""

import re
from collections import Counter
from pathlib import Path

import click
import numpy as np
from gensim.models import KeyedVectors
from gensim.models.fasttext import FastTextKeyedVectors

from gensim_pmivec._adapter.subwords import keeping_words, save_facebook_vectors
from gensim_pmivec._cli.models import load_model, model_argument
from gensim_pmivec._cli.outputs import checked_output, force_option
from gensim_pmivec._cli.terminal import json_option, printable, quiet_option, show, spelled
from gensim_pmivec._cli.views import View, view_options
from gensim_pmivec._paths import is_remote, local_path
from gensim_pmivec._storage.atomic import replacing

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
    names = _projector_files(output) if format == "projector" else [output]
    paths = [checked_output(name, force, [model_path]) for name in names]
    vectors = _commonest(view.of(model), top, format)
    if format == "projector":
        _write_for_projector(vectors, *paths)
    elif format == "fasttext":
        save_facebook_vectors(vectors, paths[0])
    else:
        with replacing(paths[0]) as draft:
            if format == "keyedvectors":
                vectors.save(str(draft.path), separately=[])
            else:
                vectors.save_word2vec_format(str(draft.path), binary=format == "binary")
    text = printable(f"wrote {len(vectors):,} vectors to {' and '.join(names)}")
    show({"files": names, "vocabulary": len(vectors), "dimensions": vectors.vector_size}, text, as_json)


def _commonest(vectors: KeyedVectors, top: int | None, format: str) -> KeyedVectors:
    counts = vectors.expandos["count"]
    rows = np.argsort(-counts, kind="stable")[:top]
    if isinstance(vectors, FastTextKeyedVectors) and not _SEPARATORS[format]:
        return keeping_words(vectors, rows)
    keys = [vectors.index_to_key[row] for row in rows]
    if separators := _SEPARATORS[format]:
        keys = list(map(spelled, keys))  # gensim would take a whole number for the number of a row
        for word, times in Counter(keys).items():
            if not word or times > 1 or re.search(separators, word):
                raise ValueError(f"the {format} format cannot hold the word {word!r}; keyedvectors can")
    result = KeyedVectors(vectors.vector_size)
    result.add_vectors(keys, vectors.vectors[rows])
    result.expandos, result.next_index = {"count": counts[rows]}, len(rows)
    return result


def _projector_files(name: str) -> list[str]:
    if is_remote(name):
        raise ValueError(f"cannot write {name}: the output must be a local path")
    folder = Path(local_path(name))
    if folder.is_file():
        raise ValueError(f"{name} is a file, but the projector's two files need a folder")
    folder.mkdir(exist_ok=True)
    return [str(folder / "vectors.tsv"), str(folder / "metadata.tsv")]


def _write_for_projector(vectors: KeyedVectors, vectors_path: Path, metadata_path: Path) -> None:
    # The projector takes the first line for a header exactly if there are several columns.
    rows = [("word", "count"), *zip(vectors.index_to_key, vectors.expandos["count"], strict=True)]
    with replacing(vectors_path) as vectors_draft:
        np.savetxt(vectors_draft.path, vectors.vectors, fmt="%.9g", delimiter="\t")
        with replacing(metadata_path) as metadata_draft:
            metadata_draft.path.write_bytes("".join(f"{word}\t{count}\n" for word, count in rows).encode())
