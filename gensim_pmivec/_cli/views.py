"""The options that choose which of a model's vectors a command uses."""

import io
import sys
from collections.abc import Callable
from contextlib import redirect_stderr
from dataclasses import dataclass
from functools import wraps
from typing import Any

import click
from gensim.models import KeyedVectors

from gensim_pmivec.errors import InputError
from gensim_pmivec.model import PMIVec


def _weight(typed: str) -> float | str:
    try:
        return typed if typed == "auto" else float(typed)
    except ValueError:
        raise click.BadParameter(f"{typed!r} is neither auto nor a number") from None


_SUBWORD_OPTIONS: dict[str, tuple[Callable[[str], Any], str]] = {
    "min_n": (int, "The shortest n-gram of subword vectors.  [default: 3]"),
    "max_n": (int, "The longest.  [default: 6]"),
    "bucket": (int, "The rows in their table.  [default: five a word, from 50,000 to 2 million]"),
    "spelling_weight": (
        _weight,
        "How much a known word leans on its spelling, from 0 to 1.  [default: auto]",
    ),
}


@dataclass(frozen=True)
class View:
    kind: str
    subword_settings: dict[str, Any]
    quiet: bool

    def of(self, model: PMIVec) -> KeyedVectors:
        if self.kind == "subword":
            try:
                with redirect_stderr(io.StringIO() if self.quiet else sys.stderr):  # for its progress bars
                    return model.subword_vectors(**self.subword_settings)
            except TypeError as error:  # the model's keys are not text
                raise InputError(str(error)) from error
        return model.word_vectors if self.kind == "word" else model.wv


def view_options(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command these options, as its one argument `view`. The command must have --quiet."""

    @wraps(command)
    def with_view(kind: str | None, **arguments: Any) -> None:
        settings = {name: value for name in _SUBWORD_OPTIONS if (value := arguments.pop(name)) is not None}
        needs_subwords = [_flag(name) for name in settings]
        if arguments.get("format") == "fasttext":
            kind, needs_subwords = kind or "subword", ["--format fasttext"]
        if needs_subwords and kind != "subword":
            raise click.UsageError(f"{needs_subwords[0]} needs --vectors subword")
        command(view=View(kind or "context", settings, arguments["quiet"]), **arguments)

    result: Callable[..., None] = with_view
    for name, (kind, text) in reversed(_SUBWORD_OPTIONS.items()):
        result = click.option(_flag(name), type=kind, metavar="N" if kind is int else "X", help=text)(result)
    kinds = click.Choice(["context", "word", "subword"])
    text = "Which of the model's vectors to use. Subword vectors cover any word.  [default: context]"
    return click.option("--vectors", "kind", type=kinds, help=text)(result)


def _flag(name: str) -> str:
    return f"--{name}".replace("_", "-")
