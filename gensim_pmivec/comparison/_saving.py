"""A comparison's files: the saved result, and tables for spreadsheets."""

import csv
import io
import math
import pickle
from dataclasses import fields
from typing import Any

import numpy as np

from gensim_pmivec._corpus.recipe import Recipe
from gensim_pmivec._io.paths import FilePath, normalize_path, opened, redact_url
from gensim_pmivec._io.writing import write_file
from gensim_pmivec.comparison._study import Study
from gensim_pmivec.comparison._text import Text
from gensim_pmivec.comparison._trajectory import Space
from gensim_pmivec.errors import InputError

_MARK, _VERSION = b"PMIVec comparison ", 1


def save(path: FilePath, study: Study, space: Space, repeats: np.ndarray, settings: dict, found: Any) -> None:
    """As plain values, since private classes change. The fields' names belong to the format."""
    text = _values(study.text) | {"recipe": study.text.recipe and _values(study.text.recipe)}
    state = _values(study) | {"text": text}, _values(space), repeats, settings, tuple(found)

    def write(file: Any) -> None:
        file.write(_MARK + b"%d\n" % _VERSION)
        pickle.dump(state, file, protocol=4)

    write_file(normalize_path(path), write)


def load(path: FilePath) -> tuple[Study, Space, np.ndarray, dict[str, Any], Any]:
    with opened(normalize_path(path)) as file:
        if (start := file.readline(40)) != _MARK + b"%d\n" % _VERSION:
            problem = "from a later release" if start.startswith(_MARK) else "not a saved comparison"
            raise InputError(f"{redact_url(path)} is {problem}")
        try:
            study, space, repeats, settings, found = pickle.load(file)
        except (pickle.UnpicklingError, EOFError) as error:
            raise InputError(f"{redact_url(path)} is cut short or damaged: {error}") from error
    text = study["text"] | {"recipe": study["text"]["recipe"] and Recipe(**study["text"]["recipe"])}
    return Study(**study | {"text": Text(**text)}), Space(**space), repeats, settings, found


def _values(instance: Any) -> dict[str, Any]:
    return {field.name: getattr(instance, field.name) for field in fields(instance)}


def write_csv(path: FilePath, rows: list[dict[str, Any]]) -> None:
    """In UTF-8, with the mark by which Excel knows it."""
    writer = csv.DictWriter(text := io.StringIO(), list(dict.fromkeys(name for row in rows for name in row)))
    writer.writeheader()
    writer.writerows({name: _cell(name, value) for name, value in row.items()} for row in rows)
    write_file(
        normalize_path(path), lambda file: file.write(text.getvalue().encode("utf-8-sig", "backslashreplace"))
    )


def _cell(name: str, value: Any) -> Any:
    if name != "word":
        return "" if math.isnan(value) else value
    # A spreadsheet would run a word that starts as a formula does.
    return f"'{value}" if str(value).lstrip()[:1] in ("=", "+", "-", "@") else value
