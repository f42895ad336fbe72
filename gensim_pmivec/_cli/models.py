"""Opening a model, and finding in it the words that people type."""

import difflib
from typing import Any

import click
from gensim.models import KeyedVectors
from gensim.models.fasttext import FastTextKeyedVectors

from gensim_pmivec._cli.terminal import printable, spelled
from gensim_pmivec._paths import shown
from gensim_pmivec._text.raw_words import lower_case
from gensim_pmivec._vectors.keyed import commonest_words
from gensim_pmivec._vectors.published import check_pickle_name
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
        raise ValueError(f"cannot open {shown(path)} as a PMIVec model: {error}") from error
    if not len(model.wv.vectors):
        raise ValueError(f"the model {shown(path)} has no vectors: it was saved before it had a vocabulary")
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
        raise ValueError(f"{typed!r} is not in the vocabulary, and has no n-grams")
    near = difflib.get_close_matches(wanted, list(keys)[:_WORDS_TO_SUGGEST_FROM], n=5, cutoff=0.7)
    advice = f"; near spellings: {', '.join(spelled(keys[spelling]) for spelling in near)}" if near else ""
    raise ValueError(f"{typed!r} is not in the vocabulary{advice}{remedy}")


def _folded(word: str) -> str:
    return "_".join(lower_case(word).split())
