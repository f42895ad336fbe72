"""A table as a folder in model2vec's format. docs/documents.md describes the files."""

import hashlib
import json
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import IO, Any

import numpy as np
import safetensors.numpy
from gensim.models import KeyedVectors
from safetensors import SafetensorError, safe_open

from gensim_pmivec._corpus.recipe import Recipe, recipe_of
from gensim_pmivec._io.outputs import local_output
from gensim_pmivec._io.paths import FilePath, is_folder, local_path, redact_url
from gensim_pmivec._io.writing import write_files
from gensim_pmivec._keyed_vectors import keyed_vectors
from gensim_pmivec._storage import FORMAT_VERSION, NewerFormatError
from gensim_pmivec._warning import warn
from gensim_pmivec.documents._reading import Tokenizer
from gensim_pmivec.documents._tokenizer_json import UNKNOWN, tokenizer_json
from gensim_pmivec.errors import InputError

BITS = 32, 16, 8

_CONFIG = "config.json"
_TENSORS = "model.safetensors"
_TOKENIZER = "tokenizer.json"
_MODULES = "modules.json"
FILES = _CONFIG, _MODULES, _TOKENIZER, _TENSORS
_OUR_KEY = "gensim_pmivec"
# sentence-transformers takes the mean of the rows, and then scales it to length 1.
_STEPS = [
    {"idx": 0, "name": "0", "path": ".", "type": "sentence_transformers.models.StaticEmbedding"},
    {"idx": 1, "name": "1", "path": "1_Normalize", "type": "sentence_transformers.models.Normalize"},
]


def save(folder: FilePath, table: KeyedVectors, tokenizer: Tokenizer, bits: int) -> None:
    check_bits(bits)
    recipe = recipe_of(table)
    words = table.index_to_key
    _check_expressible(words, tokenizer, recipe)
    _warn_of_spaces(words)
    path = checked_folder(folder)
    tensors = _quantized(np.vstack([table.vectors, np.zeros(table.vector_size, np.float32)]), bits)
    config = {
        "model_type": "model2vec",
        "hidden_dim": table.vector_size,
        "embedding_dtype": tensors["embeddings"].dtype.name,
        "normalize": True,
        "max_length": None,  # or else model2vec reads only 512 words of a text
        _OUR_KEY: {"format": FORMAT_VERSION, "tokenized": recipe and recipe.tokenized},
    }
    contents = {
        _CONFIG: json.dumps(config, indent=2).encode(),
        _MODULES: json.dumps(_STEPS, indent=2).encode(),
        _TOKENIZER: json.dumps(tokenizer_json(words, recipe is None or recipe.tokenized)).encode(),
        _TENSORS: safetensors.numpy.save(tensors, {_OUR_KEY: _checksum(words, config)}),
    }
    path.mkdir(parents=True, exist_ok=True)
    write_files({path / name: partial(_write, content) for name, content in contents.items()})


def check_bits(bits: int) -> None:
    if bits not in BITS:
        raise InputError(f"bits must be 32, 16 or 8, not {bits!r}")


def checked_folder(folder: FilePath) -> Path:
    """Return the path, unless saving there would replace anything but an encoder."""
    path = local_output(folder)
    if path.exists() and not path.is_dir():
        raise InputError(f"cannot save an encoder as {folder}: that is a file, and an encoder is a folder")
    taken = [name for name in FILES if (path / name).exists()]
    if taken and not is_encoder(path):
        raise InputError(f"cannot save an encoder in {folder}: it would replace another program's {taken[0]}")
    return path


def is_encoder(folder: FilePath) -> bool:
    config = Path(local_path(folder), _CONFIG) if is_folder(folder) else None
    return config is not None and config.is_file() and f'"{_OUR_KEY}"'.encode() in config.read_bytes()


def load(folder: FilePath) -> KeyedVectors:
    if not is_folder(folder):
        raise FileNotFoundError(f"there is no local folder {redact_url(folder)}")
    if not is_encoder(folder):
        raise InputError(f"{folder} is not a folder that DocumentEncoder saved: its {_CONFIG} would say so")
    try:
        return _read(Path(local_path(folder)))
    except NewerFormatError:
        raise
    except (ValueError, LookupError, TypeError, SafetensorError) as error:
        raise InputError(f"the encoder in {folder} is damaged: {error}") from error


def _read(path: Path) -> KeyedVectors:
    config = json.loads((path / _CONFIG).read_bytes())
    ours = config[_OUR_KEY]
    if ours["format"] > FORMAT_VERSION:
        raise NewerFormatError(f"{path} is in format version {ours['format']}: upgrade gensim_pmivec")
    row_of = json.loads((path / _TOKENIZER).read_bytes())["model"]["vocab"]
    words = sorted(row_of.keys() - {UNKNOWN}, key=row_of.get)
    with safe_open(path / _TENSORS, "numpy") as file:
        tensors = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
        checksum = (file.metadata() or {}).get(_OUR_KEY)  # which is gone if model2vec saved it again
    rows = tensors["embeddings"][tensors.get("mapping", slice(None))].astype(np.float32, copy=False)
    if len(rows) != len(words) + 1 or checksum not in (None, _checksum(words, config)):
        raise InputError("its files are not of one save")
    if "weights" in tensors:
        rows = rows * tensors["weights"].astype(np.float32)[:, None]
    recipe = None if ours["tokenized"] is None else Recipe(bool(ours["tokenized"]))
    return keyed_vectors(words, rows[:-1], {}, recipe)


def _check_expressible(words: Sequence[Any], tokenizer: Tokenizer, recipe: Recipe | None) -> None:
    """Refuse what would give other vectors in other programs."""
    if tokenizer is not None or (recipe and recipe.phrases):
        raise InputError(
            f"model2vec's format cannot express {'phrases' if tokenizer is None else 'your own tokenizer'}: "
            "fit the encoder to lists of words, and give other programs those words with spaces between them"
        )
    for word in words:
        if not isinstance(word, str) or word.encode(errors="replace").decode() != word:
            raise InputError(
                f"model2vec's format holds only words that are Unicode text, and not {word!r:.60}"
            )


def _warn_of_spaces(words: Sequence[str]) -> None:
    spaced = next((word for word in words if word.split() != [word]), None)
    if spaced is not None:
        warn(
            f"other programs split at spaces, so only lists of words given to encode can hold {spaced!r:.60}"
        )


def _quantized(rows: np.ndarray, bits: int) -> dict[str, np.ndarray]:
    """Return the tensors. A word's row is its embedding times its weight."""
    if bits == 32:
        return {"embeddings": rows}
    if bits == 16:
        # With weights, sentence-transformers adds up a text's rows in 32 bits.
        return {"embeddings": rows.astype(np.float16), "weights": np.ones(len(rows), np.float32)}
    weights = np.maximum(np.abs(rows).max(axis=1), np.float32(1e-20)) / np.float32(127)
    return {"embeddings": np.rint(rows / weights[:, None]).astype(np.int8), "weights": weights}


def _checksum(words: Sequence[str], config: dict[str, Any]) -> str:
    return hashlib.sha256(json.dumps([words, config[_OUR_KEY]["tokenized"]]).encode()).hexdigest()


def _write(content: bytes, file: IO[bytes]) -> None:
    file.write(content)
