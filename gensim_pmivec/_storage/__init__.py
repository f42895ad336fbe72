"""The saved format: a pickle of a model's attributes, with large arrays in side files."""

from typing import Any

FORMAT_VERSION = 2


def blank_model(cls: type, format_version: int) -> Any:
    """Every pickle calls this first, by this name and from this module: it must never move."""
    if format_version > FORMAT_VERSION:
        raise ValueError(
            f"this model was saved in format version {format_version}, but this release of gensim_pmivec "
            f"reads versions up to {FORMAT_VERSION}: upgrade gensim_pmivec"
        )
    return object.__new__(cls)
