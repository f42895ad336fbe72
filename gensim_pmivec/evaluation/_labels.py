"""Telling a missing label from a class."""

from collections.abc import Hashable, Iterable
from typing import TypeVar

from gensim_pmivec._io.paths import FilePath, redact_url
from gensim_pmivec.errors import InputError

Item = TypeVar("Item")

# How NumPy, pandas, spreadsheets and databases print a missing value.
_MISSING = {"", "nan", "NaN", "NAN", "NaT", "<NA>", "#N/A", r"\N"}
_MISSING_OR_A_CLASS = {"NA", "N/A", "n/a", "None", "NULL", "null"}


def labelled(examples: Iterable[tuple[Item, Hashable]]) -> list[tuple[Item, Hashable]]:
    """The examples whose label is not missing."""
    kept = [
        (item, label) for item, label in examples if label is not None and str(label).strip() not in _MISSING
    ]
    if not kept:
        raise InputError("classification needs two labels or more, but every label is missing")
    return kept


def check_written_labels(examples: Iterable[tuple[str, str]], path: FilePath) -> None:
    for item, label in examples:
        if label in _MISSING_OR_A_CLASS:
            raise InputError(
                f"{redact_url(path)}: the label {label!r} of {item!r:.60} may be a class or a missing value. "
                "Give such a class another name, or delete the rows that have no label"
            )
