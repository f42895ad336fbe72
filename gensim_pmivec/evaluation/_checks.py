"""Checks on arguments."""

import os
from collections.abc import Callable, Collection, Iterable
from numbers import Integral
from typing import Any, TypeVar

from gensim.models import KeyedVectors

from gensim_pmivec._io.tables import is_frame
from gensim_pmivec.errors import InputError, InputTypeError

Item = TypeVar("Item", bound=tuple)


def check_vectors(vectors: object) -> None:
    if not isinstance(vectors, KeyedVectors):
        hint = "; pass the model's .wv" if hasattr(vectors, "wv") else ""
        raise InputTypeError(f"vectors must be a KeyedVectors, not {type(vectors).__name__}{hint}")


def check_choice(name: str, value: str, choices: Collection[str]) -> None:
    if value not in choices:
        raise InputError(f"{name} must be {' or '.join(map(repr, choices))}, not {value!r}")


def check_count(name: str, value: int, least: int = 1) -> None:
    if not isinstance(value, Integral) or value < least:
        raise InputError(f"{name} must be a whole number of at least {least}, not {value!r}")


def load_items(source: Any, read: Callable[[Any], Iterable[Item]], fields: tuple[str, ...]) -> list[Item]:
    """Return the items of a test set that is given as a path, as a data frame or as the items themselves."""
    is_table = isinstance(source, str | os.PathLike) or is_frame(source)
    items = list(read(source) if is_table else source)
    if not items:
        raise InputError("the test set is empty")
    for item in items:
        if isinstance(item, str) or len(item) != len(fields):
            raise InputError(f"each item of the test set must be ({', '.join(fields)}), not {item!r}")
    return items
