"""The one reader of tables. A header, a specification or the user says what each column means."""

from typing import Any

from gensim_pmivec._io.paths import suffixes
from gensim_pmivec._io.tables.delimited import read_delimited
from gensim_pmivec._io.tables.layout import (
    MISSING,
    Block,
    Column,
    Layout,
    Table,
    as_id,
    places_matching,
    places_named,
)
from gensim_pmivec._io.tables.records import FRAME, is_frame, read_frame, read_json_lines, read_parquet
from gensim_pmivec._io.text_files import Decoding

__all__ = [
    "FRAME",
    "MISSING",
    "Block",
    "Column",
    "Layout",
    "Table",
    "as_id",
    "is_frame",
    "places_matching",
    "places_named",
    "read_json_lines",
    "read_table",
]

UTF_8 = Decoding("utf-8", advice="give its encoding")
_BY_SUFFIX = {
    ".parquet": "parquet",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".json": "jsonl",
    ".csv": "csv",
    ".tsv": "tsv",
}


def read_table(source: Any, layout: Layout, format: str | None = None, decoding: Decoding = UTF_8) -> Table:
    """Find the wanted columns of one file, or of a pandas, polars or Arrow table. Its rows are read later."""
    if is_frame(source):
        return read_frame(source, layout)
    format = format or _BY_SUFFIX.get(suffixes(source)[0])
    if format == "parquet":
        return read_parquet(source, layout)
    if format == "jsonl":
        return read_json_lines(decoding.read(source), source, layout, decoding.errors)
    return read_delimited(decoding.read(source), source, layout, format == "csv", format == "tsv")
