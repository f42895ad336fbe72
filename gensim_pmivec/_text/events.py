"""Events: a table with a row for each purchase or click, read as a corpus of sessions."""

import re
from array import array
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import Any

import numpy as np

from gensim_pmivec._paths import FilePath
from gensim_pmivec._text.corpus import Corpus
from gensim_pmivec._text.formats import RECORDS, format_by_name, records
from gensim_pmivec._text.raw_files import Decoding, find_files, lines_of
from gensim_pmivec._text.times import as_times
from gensim_pmivec._warning import warn


class Events(Corpus):
    """The sessions in a table of events, each as a list of its items, oldest first.

    An item is its cell as a string, whole and in its own case. The events are held in memory while they are
    sorted.

    Parameters
    ----------
    paths : path or URL, or several
        CSV, TSV, JSON Lines or Parquet, as files or folders.
    item, session : str
        The columns of what was bought or clicked, and of the visit or the customer.
    time : str, optional
        A column of numbers or dates. Without it, and among equal times, the order of the rows holds.
    format, encoding, errors
        As for `RawText`.
    """

    def __init__(
        self,
        paths: FilePath | Iterable[FilePath],
        *,
        item: str,
        session: str,
        time: str | None = None,
        format: str | None = None,
        encoding: str = "utf-8",
        errors: str = "strict",
    ) -> None:
        if hasattr(paths, "columns"):
            raise TypeError(
                "Events reads files: save the DataFrame, or train on each session's list of items"
            )
        self._names = [item, session, *([] if time is None else [time])]
        if not all(isinstance(name, str) for name in self._names) or len(set(self._names)) < len(self._names):
            raise ValueError(f"item, session and time must name different columns, not {self._names}")
        self.paths, self._format, self._decoding = find_files(paths), format, Decoding(encoding, errors)
        for path in self.paths:
            if (format or format_by_name(path)) not in RECORDS:
                raise ValueError(
                    f"{path} is not taken for a table: give its format, one of {', '.join(RECORDS)}"
                )

    def __iter__(self) -> Iterator[list[str]]:
        return (items for _, items in self.sessions())

    def sessions(self) -> Iterator[tuple[str, list[str]]]:
        """Each session's name and items, in order of its first row."""
        distinct: list[dict[Any, int]] = [{} for _ in self._names]
        codes, incomplete = array("i"), 0
        for row in self._rows():
            if any(map(records.is_missing, row[:2])):
                incomplete += 1
            else:
                codes.extend(
                    seen.setdefault(_spelled(cell), len(seen))
                    for seen, cell in zip(distinct, row, strict=True)
                )
        if incomplete:
            warn(f"{incomplete:,} events have no {self._names[0]} or no {self._names[1]}, and are left out")
        items, sessions, *times = np.frombuffer(codes, np.int32).reshape(-1, len(distinct)).T
        keys = [as_times(list(distinct[2]), self._names[2])[column] for column in times]
        # pandas writes whole numbers so if their column has a gap.
        suffix = ".0" if all(re.fullmatch(r"-?\d+\.0", name) for name in distinct[0]) else ""
        names = np.fromiter((name.removesuffix(suffix) for name in distinct[0]), object)
        in_order = names[items[np.lexsort([*keys, sessions])]]
        bounds = pairwise([0, *np.bincount(sessions).cumsum()])
        for name, (start, end) in zip(distinct[1], bounds, strict=True):
            yield name, in_order[start:end].tolist()

    def _rows(self) -> Iterator[Any]:
        for path in self.paths:
            if (format := self._format or format_by_name(path) or "") == "parquet":
                found = records.read_parquet(path, self._names)
            else:
                lines = lines_of(self._decoding.read(path))
                found = records.read_text_records(lines, path, format, self._names, self._decoding.errors)
            yield from (row for _, row in found)


def _spelled(cell: Any) -> str:
    if isinstance(cell, list | dict):
        raise ValueError(f"an event has one item, one session and one time, not {cell!r:.60}")
    if isinstance(cell, float) and cell.is_integer():  # whole numbers with a gap are often saved as floats
        return str(int(cell))
    return cell.decode() if isinstance(cell, bytes) else str(cell)
