"""The saved format, its migrations, and writing a file whole. docs/architecture.md describes the format."""

import pickle
import sys
from importlib import import_module
from typing import Any

import numpy as np

from gensim_pmivec.errors import InputError

FORMAT_VERSION = 4
# Lists the arrays after the pickle: each one's chain of attribute names, dtype and shape.
TRAILING = "_trailing_arrays"

# NumPy 1.26 knows the names in NumPy 2's pickles, except for this one, which protocol 5 uses.
if np.__version__.startswith("1."):
    sys.modules.setdefault("numpy._core.numeric", import_module("numpy.core.numeric"))


def blank_model(cls: type, format_version: int) -> Any:
    """Make an empty model for a pickle to fill. Every pickle names this function, so it must never move."""
    if format_version > FORMAT_VERSION:
        raise NewerFormatError(
            f"this model was saved in format version {format_version}, but this release of gensim_pmivec "
            f"reads versions up to {FORMAT_VERSION}: upgrade gensim_pmivec"
        )
    model: Any = object.__new__(cls)
    vars(model)["_format_version"] = format_version  # until `migrations.migrate` has run
    return model


class NewerFormatError(InputError):
    pass


class DamagedFileError(InputError, pickle.UnpicklingError):
    """A file that is cut short or is no pickle. It is also the error that gensim raises for one."""


class OtherModelError(InputError, AttributeError):
    """A file of another kind of object. It is also the error that gensim raises for one."""
