"""The model's settings as options. Their defaults are the constructor's."""

import inspect
import os
from collections.abc import Callable
from typing import Any

import click

from gensim_pmivec._objective import PAIR_ENERGY
from gensim_pmivec.model import PMIVec


def _sample(value: str) -> float | str:
    return value if value == "auto" else float(value)


SETTINGS: dict[str, tuple[Any, str]] = {
    "vector_size": (int, "The number of dimensions."),
    "window": (int, "The greatest distance between a word and its context."),
    "epochs": (int, "The number of passes over the text."),
    "min_count": (int, "Leave out words that occur less often."),
    "max_final_vocab": (click.IntRange(min=1), "Keep at most this many of the commonest words."),
    "max_vocab_size": (
        click.IntRange(min=1),
        "To save memory, drop rare words while counting past this many.",
    ),
    "sample": (_sample, "Thin out words with more than this share of the text: a number, or auto."),
    "negative": (int, "The weight of noise, in words for each context word."),
    "shared_negatives": (int, "Noise words drawn for each 16 centre words."),
    "ns_exponent": (float, "The power of a word's count that sets its share of the noise."),
    "alpha": (float, "The learning rate at the start."),
    "min_alpha": (float, "The learning rate at the end."),
    "objective": (click.Choice(list(PAIR_ENERGY)), "Model PMI, or log p(context | word) as in the paper."),
    "pair_weight": (float, "The weight of the word-pair loss."),
    "init_angle": (float, "The widest angle between two start vectors, in degrees."),
    "shrink_windows": (bool, "Draw each word's window at random, up to --window."),
    "seed": (click.IntRange(0, 2**32 - 1), "With --workers 1, the same seed gives the same vectors."),
}
DEFAULTS = {name: inspect.signature(PMIVec).parameters[name].default for name in SETTINGS}


def setting_options(command: Callable[..., None]) -> Callable[..., None]:
    """A setting that is not given arrives as None, so that a resumed run can keep its own."""
    for name, (kind, text) in reversed(SETTINGS.items()):
        flag = name.replace("_", "-")
        text += "" if DEFAULTS[name] is None else f"  [default: {DEFAULTS[name]}]"
        if kind is bool:
            option = click.option(f"--{flag}/--no-{flag}", default=None, help=text, show_default=False)
        else:
            metavar = None if isinstance(kind, click.Choice) else "X" if kind in (float, _sample) else "N"
            option = click.option(f"--{flag}", type=kind, metavar=metavar, help=text)
        command = option(command)
    return command


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
