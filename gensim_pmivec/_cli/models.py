"""Opening a model, and finding in it the words that people type."""

import difflib
from typing import Any

import click
from gensim.models import KeyedVectors

from gensim_pmivec._cli.terminal import spelled
from gensim_pmivec._text.raw_words import lower_case
from gensim_pmivec.model import PMIVec

_WORDS_TO_SUGGEST_FROM = 200_000

model_argument = click.argument("model_path", metavar="MODEL")
vectors_option = click.option(
    "--vectors",
    "kind",
    type=click.Choice(["context", "word", "refined"]),
    default="context",
    help="Which of the model's vectors to use.",
)


def load_model(path: str) -> PMIVec:
    try:
        model = PMIVec.load(path)
    except (FileNotFoundError, PermissionError, IsADirectoryError, MemoryError):
        raise
    except Exception as error:  # unpickling some other kind of file can raise anything
        raise ValueError(f"cannot open {path} as a PMIVec model: {error}") from error
    if not len(model.wv.vectors):
        raise ValueError(f"the model {path} has no vectors: it was saved before it had a vocabulary")
    return model


def vectors_of(model: PMIVec, kind: str) -> KeyedVectors:
    if kind == "refined":
        return model.refined_vectors()
    return model.word_vectors if kind == "word" else model.wv


def find_word(vectors: KeyedVectors, typed: str) -> Any:
    """The key as it is typed, or else the commonest that differs only in case, form or a phrase's spaces."""
    if typed in vectors.key_to_index:
        return typed
    wanted = _folded(typed)
    if wanted in vectors.key_to_index:
        return wanted
    keys: dict[str, Any] = {}
    for key in vectors.index_to_key:
        keys.setdefault(_folded(spelled(key)), key)
    if wanted in keys:
        return keys[wanted]
    near = difflib.get_close_matches(wanted, list(keys)[:_WORDS_TO_SUGGEST_FROM], n=5, cutoff=0.7)
    advice = f"; near spellings: {', '.join(spelled(keys[spelling]) for spelling in near)}" if near else ""
    raise ValueError(f"{typed!r} is not in the vocabulary{advice}")


def _folded(word: str) -> str:
    return "_".join(lower_case(word).split())
