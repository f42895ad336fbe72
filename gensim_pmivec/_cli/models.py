"""Opening a model, and finding in it the words that people type."""

import difflib
from typing import Any

import click
from gensim.models import KeyedVectors
from gensim.models.fasttext import FastTextKeyedVectors

from gensim_pmivec._corpus.tokenizer import lower_case
from gensim_pmivec._io.paths import redact_url
from gensim_pmivec._io.vector_files import check_pickle_name
from gensim_pmivec._keyed_vectors import commonest_words
from gensim_pmivec._pages import printable, spelled
from gensim_pmivec.errors import InputError
from gensim_pmivec.model import PMIVec

_WORDS_TO_SUGGEST_FROM = 200_000

model_argument = click.argument("model_path", metavar="MODEL")


def load_model(path: str) -> PMIVec:
    try:
        check_pickle_name(path)
        model = PMIVec.load(path)
    except (FileNotFoundError, PermissionError, IsADirectoryError, MemoryError):
        raise
    except Exception as error:  # unpickling some other kind of file can raise anything
        raise InputError(f"cannot open {redact_url(path)} as a PMIVec model: {error}") from error
    if not len(model.wv.vectors):
        raise InputError(
            f"the model {redact_url(path)} has no vectors: it was saved before it had a vocabulary"
        )
    return model


def find_word(vectors: KeyedVectors, typed: str, remedy: str = "") -> Any:
    """The key as it is typed, or else the commonest that differs only in case, form or a phrase's spaces.

    Subword vectors take any other word too, in lower case if theirs are.
    """
    if typed in vectors.key_to_index:
        return typed
    wanted = _folded(typed)
    if wanted in vectors.key_to_index:
        return wanted
    keys: dict[str, Any] = {}
    for key in commonest_words(vectors):
        keys.setdefault(_folded(spelled(key)), key)
    if wanted in keys:
        return keys[wanted]
    if isinstance(vectors, FastTextKeyedVectors):
        word = wanted if keys.keys() == vectors.key_to_index.keys() else typed
        if printable(word) == word and vectors[word].any():
            return word
        raise InputError(f"{typed!r} is not in the vocabulary, and has no n-grams")
    near = difflib.get_close_matches(wanted, list(keys)[:_WORDS_TO_SUGGEST_FROM], n=5, cutoff=0.7)
    advice = f"; near spellings: {', '.join(spelled(keys[spelling]) for spelling in near)}" if near else ""
    raise InputError(f"{typed!r} is not in the vocabulary{advice}{remedy}")


def _folded(word: str) -> str:
    return "_".join(lower_case(word).split())
