"""Where a test set comes from: a file, a folder of parts that Spark wrote, or a data frame."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from gensim_pmivec._io.paths import FilePath, is_folder, normalize_path, redact_url
from gensim_pmivec._io.tables import FRAME, Layout, Table, as_id, is_frame, read_table
from gensim_pmivec._io.text_files import Decoding, find_files, lines_of
from gensim_pmivec._warning import in_python
from gensim_pmivec.errors import InputError

Source = FilePath | Any  # the types of pandas, polars and Arrow cannot be named without importing them
_OTHER_ENCODING = "save it as UTF-8" + in_python("the reader also takes encoding=, such as 'cp1252'")


@dataclass(frozen=True)
class _Text(Decoding):
    """Lines that match `skipped` are emptied, so that the others keep their numbers."""

    advice: str = _OTHER_ENCODING
    skipped: str = ""

    def read(self, path: FilePath) -> Iterator[str]:
        text = "".join(super().read(path))
        yield re.sub(rf"(?m)^[ \t]*(?:{self.skipped}).*", "", text) if self.skipped else text


def read_lines(path: FilePath, encoding: str) -> list[str]:
    return list(lines_of(_Text(encoding).read(normalize_path(path))))


def parts_of(source: Source) -> list[FilePath]:
    """The files of a table that Spark wrote as a folder. Anything else has none."""
    files = find_files(source) if not is_frame(source) and is_folder(source) else []
    return files if all(re.match(r"part-(\w-)?\d{5}", Path(file).name) for file in files) else []


def tables_of(source: Source, layout: Layout, count: int, encoding: str, skipped: str = "") -> list[Table]:
    if layout.columns is not None and len(layout.columns) != count:
        raise InputError(f"columns must be {count} names or places from 0, not {layout.columns!r}")
    parts = [source] if is_frame(source) else parts_of(source) or [normalize_path(source)]
    return [read_table(part, layout, decoding=_Text(encoding, skipped=skipped)) for part in parts]


def name_of(source: Source) -> str:
    return FRAME if is_frame(source) else redact_url(source)


def value_of(cell: Any) -> Any:
    """None if the cell is empty. Text stays as it is, since "NULL" and "10.0" can be words."""
    return (cell or None) if isinstance(cell, str) else as_id(cell)
