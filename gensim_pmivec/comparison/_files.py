"""A comparison's files: its table as CSV, and the saved result."""

import csv
import io
import math
import pickle
from dataclasses import fields
from typing import Any, NamedTuple

import numpy as np

from gensim_pmivec._corpus.recipe import Recipe
from gensim_pmivec._io.paths import FilePath, normalize_path, opened, redact_url
from gensim_pmivec._io.writing import write_file
from gensim_pmivec.comparison._statistics import Changes
from gensim_pmivec.comparison._study import Study, Text
from gensim_pmivec.comparison._trajectory import Space
from gensim_pmivec.errors import InputError

# A file holds plain values under the names of the classes' fields, except for these.
_SAVED_NAMES = {
    "is_timeline": "are_periods",
    "periods": "eras",
    "period_of_group": "era_of_group",
    "keep_probabilities": "keep_chances",
}
_MARK = b"PMIVec comparison "
_FIRST_LINE = _MARK + b"1\n"


class Saved(NamedTuple):
    study: Study
    space: Space
    repeats: np.ndarray
    settings: dict[str, Any]
    changes: Changes


def write_result(path: FilePath, saved: Saved) -> None:
    text = saved.study.text
    plain_text = _plain(text) | {"recipe": text.recipe and _plain(text.recipe)}
    study = _plain(saved.study) | {"text": plain_text}
    state = study, _plain(saved.space), saved.repeats, saved.settings, tuple(saved.changes)

    def write(file: Any) -> None:
        file.write(_FIRST_LINE)
        pickle.dump(state, file, protocol=4)

    write_file(normalize_path(path), write)


def read_result(path: FilePath) -> Saved:
    with opened(normalize_path(path)) as file:
        start = file.readline(40)
        if start != _FIRST_LINE:
            problem = "from a later release" if start.startswith(_MARK) else "not a saved comparison"
            raise InputError(f"{redact_url(path)} is {problem}")
        try:
            study, space, repeats, settings, changes = pickle.load(file)
        except (pickle.UnpicklingError, EOFError) as error:
            raise InputError(f"{redact_url(path)} is cut short or damaged: {error}") from error
    text = study["text"]
    text["recipe"] = text["recipe"] and Recipe(**text["recipe"])
    study["text"] = Text(**text)
    return Saved(_restored(Study, study), _restored(Space, space), repeats, settings, Changes(*changes))


def _plain(instance: Any) -> dict[str, Any]:
    return {_SAVED_NAMES.get(each.name, each.name): getattr(instance, each.name) for each in fields(instance)}


def _restored(kind: Any, values: dict[str, Any]) -> Any:
    return kind(*(values[_SAVED_NAMES.get(each.name, each.name)] for each in fields(kind)))


def write_csv(path: FilePath, rows: list[dict[str, Any]]) -> None:
    """Write rows that each have a "word" and some numbers."""
    text = io.StringIO()
    writer = csv.DictWriter(text, list(dict.fromkeys(name for row in rows for name in row)))
    writer.writeheader()
    writer.writerows({name: _csv_cell(name, row[name]) for name in row} for row in rows)
    content = text.getvalue().encode("utf-8-sig", "backslashreplace")  # Excel knows UTF-8 by its mark
    write_file(normalize_path(path), lambda file: file.write(content))


def _csv_cell(name: str, value: Any) -> Any:
    if name != "word":
        return "" if math.isnan(value) else value
    # A spreadsheet would run a word that starts as a formula does.
    return f"'{value}" if str(value).lstrip()[:1] in ("=", "+", "-", "@") else value
