"""Choosing among a model's vectors, and finding in them the words that people type."""

import difflib
import io
import sys
from contextlib import redirect_stderr
from dataclasses import dataclass
from typing import Any

import click
from gensim.models import KeyedVectors
from gensim.models.fasttext import FastTextKeyedVectors

from gensim_pmivec._cli.options import grouped
from gensim_pmivec._corpus.tokenizer import lower_case
from gensim_pmivec._keyed_vectors import commonest_words
from gensim_pmivec._pages import printable, spelled
from gensim_pmivec.errors import UnknownWordError
from gensim_pmivec.model import PMIVec

_WORDS_TO_SUGGEST_FROM = 200_000

model_argument = click.argument("model_path", metavar="MODEL")


@dataclass(frozen=True)
class View:
    kind: str
    subword_settings: dict[str, Any]

    def of(self, model: PMIVec, quiet: bool) -> KeyedVectors:
        if self.kind == "subword":
            with redirect_stderr(io.StringIO() if quiet else sys.stderr):  # for its progress bars
                return model.subword_vectors(**self.subword_settings)
        return model.word_vectors if self.kind == "word" else model.wv


def _view(vectors: str | None, **options: Any) -> View:
    settings = {name: value for name, value in options.items() if value is not None}
    needs_subwords = [f"--{name}".replace("_", "-") for name in settings]
    if click.get_current_context().params.get("format") == "fasttext":
        vectors = vectors or "subword"
        needs_subwords = ["--format fasttext"]
    if needs_subwords and vectors != "subword":
        raise click.UsageError(f"{needs_subwords[0]} needs --vectors subword")
    return View(vectors or "context", settings)


def _weight(typed: str) -> float | str:
    try:
        return typed if typed == "auto" else float(typed)
    except ValueError:
        raise click.BadParameter(f"{typed!r} is neither auto nor a number") from None


view_options = grouped(
    "view",
    _view,
    click.option(
        "--vectors",
        type=click.Choice(["context", "word", "subword"]),
        help="Which of the model's vectors to use. Subword vectors cover any word.  [default: context]",
    ),
    click.option("--min-n", metavar="N", type=int, help="The shortest n-gram of subwords.  [default: 3]"),
    click.option("--max-n", metavar="N", type=int, help="The longest.  [default: 6]"),
    click.option("--bucket", metavar="N", type=int, help="The rows in their table.  [default: five a word]"),
    click.option(
        "--spelling-weight",
        metavar="X",
        type=_weight,
        help="How much a known word leans on its spelling, from 0 to 1.  [default: auto]",
    ),
)


def find_word(vectors: KeyedVectors, typed: str, remedy: str = "") -> Any:
    """Find the key as it is typed, or else the commonest that differs only in case, form or spaces.

    Subword vectors take any other word too, in lower case if theirs are.
    """
    wanted = _folded(typed)
    for spelling in typed, wanted:
        if spelling in vectors.key_to_index:
            return spelling
    keys: dict[str, Any] = {}
    for key in commonest_words(vectors):
        keys.setdefault(_folded(spelled(key)), key)
    if wanted in keys:
        return keys[wanted]
    if isinstance(vectors, FastTextKeyedVectors):
        word = wanted if keys.keys() == vectors.key_to_index.keys() else typed
        if printable(word) == word and vectors[word].any():
            return word
        raise UnknownWordError(f"{typed!r} is not in the vocabulary, and has no n-grams")
    near = difflib.get_close_matches(wanted, list(keys)[:_WORDS_TO_SUGGEST_FROM], n=5, cutoff=0.7)
    advice = f"; near spellings: {', '.join(spelled(keys[spelling]) for spelling in near)}" if near else ""
    raise UnknownWordError(f"{typed!r} is not in the vocabulary{advice}{remedy}")


def _folded(word: str) -> str:
    return "_".join(lower_case(word).split())
