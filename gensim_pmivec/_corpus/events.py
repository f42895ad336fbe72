"""Events: a table with a row for each purchase or click, read as a corpus of sessions."""

from array import array
from collections.abc import Iterator
from datetime import date
from itertools import pairwise
from typing import Any

import numpy as np

from gensim_pmivec._core.linalg import renumbered
from gensim_pmivec._corpus import _words
from gensim_pmivec._corpus.corpus import Corpus
from gensim_pmivec._io.dates import as_times
from gensim_pmivec._io.tables import TABLE_FORMATS, Block, Column, Layout, as_id, is_frame, read_table
from gensim_pmivec._io.text_files import Decoding, find_files
from gensim_pmivec._warning import warn
from gensim_pmivec.errors import InputError


class Events(Corpus):
    """The sessions in a table of events, each as a list of its items, oldest first.

    An item from a file is its cell as a string, whole and in its own case. One from a data frame keeps its
    type. The events are held in memory while they are sorted.

    Parameters
    ----------
    paths : path or URL, or several, or a pandas, polars or Arrow table
        Delimited text, JSON Lines or Parquet, as files or folders.
    item, session : str or int
        The columns of what was bought or clicked, and of the visit or the customer: names, or places from 0.
    time : str or int, optional
        A column of numbers or dates. Without it, and among equal times, the order of the rows holds.
    since : date, datetime, str or number, optional
        Earlier events are left out. It is a number if the times are numbers.
    format, encoding, errors
        As for `RawText`.
    """

    def __init__(
        self,
        paths: Any,
        *,
        item: Column,
        session: Column,
        time: Column | None = None,
        since: date | str | float | None = None,
        format: str | None = None,
        encoding: str = "utf-8",
        errors: str = "strict",
    ) -> None:
        columns = [item, session] if time is None else [item, session, time]
        self._layout = Layout("give item, session and time as names, or as places from 0", columns)
        self._names = [column if isinstance(column, str) else f"column {column}" for column in columns]
        if format not in (None, *TABLE_FORMATS):
            raise InputError(f"the format of events is one of {', '.join(TABLE_FORMATS)}, not {format!r}")
        if since is not None and time is None:
            raise InputError("since needs time, the column that says when each event happened")
        self._since = None if since is None else as_times([since], "since")[0]
        self._format = format
        self._decoding = Decoding(encoding, errors)
        self.paths = [] if is_frame(paths) else find_files(paths)
        self._sources = self.paths or [paths]

    def __iter__(self) -> Iterator[list[Any]]:
        return (items for _, items in self.sessions())

    def sessions(self) -> Iterator[tuple[Any, list[Any]]]:
        """Yield each session's name and items, in order of its first row."""
        values, codes = self._read()
        kept = self._complete_rows(values, codes)
        if not kept.any():
            return
        sort_keys = []
        if len(codes) > 2:
            times = _parse_times(values.pop(), codes.pop()[kept], self._names[2])
            if self._since is not None:
                recent = _are_since(times, self._since, self._names[2])
                kept[kept.copy()] = recent
                times = times[recent]
            sort_keys.append(times)
        items, sessions = (column[kept] for column in codes)
        del codes
        numbers: dict[Any, int] = {}  # 10 and 10.0 are one session
        _words.look_up(np.fromiter(values[1], object)[sessions], numbers, sessions, 0, True)
        order = np.lexsort([*sort_keys, sessions])
        in_order = np.fromiter(values[0], object)[items[order]]
        del order
        for name, (start, end) in zip(numbers, pairwise([0, *np.bincount(sessions).cumsum()]), strict=True):
            yield name, in_order[start:end].tolist()

    def _read(self) -> tuple[list[list[Any]], list[np.ndarray]]:
        """Dictionary-encode each column: return its distinct values, and each row's place among those."""
        distinct: list[dict[Any, int]] = [{} for _ in self._names]
        codes = [array("i") for _ in self._names]
        for source in self._sources:
            table = read_table(source, self._layout, self._format, self._decoding)
            for block in table:
                columns = block.lists()
                if len(columns) > 2 and not table.separator:
                    # The two 01:30s of a night when clocks go back are equal as datetimes.
                    columns[2] = [str(cell) if isinstance(cell, date) else cell for cell in columns[2]]
                for cells, seen, found in zip(columns, distinct, codes, strict=True):
                    found.frombytes(_encode(cells, seen, block).tobytes())
        values = [list(map(_as_text if self.paths else as_id, seen)) for seen in distinct]
        return values, [np.frombuffer(each, np.int32) for each in codes]

    def _complete_rows(self, values: list[list[Any]], codes: list[np.ndarray]) -> np.ndarray:
        """Mark the rows that lack no cell, and warn of the others."""
        complete = np.ones(len(codes[0]), bool)
        for distinct, column in zip(values, codes, strict=True):
            complete &= np.fromiter((value is not None for value in distinct), bool)[column]
        if not complete.all():
            warn(f"{(~complete).sum():,} events have no {' or no '.join(self._names)}, and are left out")
        return complete


def _encode(cells: list[Any], seen: dict[Any, int], block: Block) -> np.ndarray:
    codes = np.empty(len(cells), np.int32)
    try:
        _words.look_up(cells, seen, codes, 0, True)
    except TypeError:
        at = next((at for at, cell in enumerate(cells) if cell.__hash__ is None), 0)
        problem = f"an event has one item, one session and one time, not {cells[at]!r:.60}"
        raise block.error(at, problem) from None
    return codes


def _as_text(cell: Any) -> str | None:
    """Return an id as a string, so that it is the same in files of any format."""
    value = as_id(cell)
    return None if value is None else str(value)


def _parse_times(values: list[Any], codes: np.ndarray, name: str) -> np.ndarray:
    """Return each row's time. Values that only incomplete rows have do not count towards the format."""
    used, places = renumbered(codes, len(values))
    return as_times([values[code] for code in used], name)[places]


def _are_since(times: np.ndarray, since: np.generic, name: str) -> np.ndarray:
    are_dates = times.dtype.kind == "M"
    if are_dates != (since.dtype.kind == "M"):
        kind = "a date, such as 2024-01-31" if are_dates else "a number in the same unit"
        raise InputError(f"{name!r} holds times such as {times[0]}, so since must be {kind}")
    recent = times >= since
    if not recent.any():
        raise InputError(f"there are no events since {since}: the last is at {times.max()}")
    return recent
