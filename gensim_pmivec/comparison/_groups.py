"""Which group and which cluster each document belongs to."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from gensim_pmivec._core.settings import check_number
from gensim_pmivec._io.dates import NUMBER, as_times
from gensim_pmivec.errors import InputError, InputTypeError

MOST_GROUPS = 100
# The test compares at most so many eras, as single periods have too few uses of most words.
MOST_ERAS = 4
# With fewer clusters in a group, their habits cannot be told from the group's.
LEAST_CLUSTERS = 5
DATE = re.compile(
    r"((mon|tue|wed|thu|fri|sat|sun)[a-z]*\W+)?"
    r"(\d{4}([-/]\d\d?|\. ?\d\d?\. ?\d)|\d\d?[/.-] ?\d\d?[/.-] ?\d\d|\d\d?-[a-z]{3}-\d\d$)"
    r"|.*\b(jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?|sep(t|tember)?|oct(ober)?"
    r"|nov(ember)?|dec(ember)?)\b.*\d{4}",
    re.IGNORECASE,
)
_SPAN, _MONTH = re.compile(r"\d{4}[-/](\d\d|\d{4})"), re.compile(r"\d{4}.(0\d|1[0-2])")
_EARLIER = re.compile(r"(before|pre|early|earlier|old|past)\b")

Periods = int | Sequence[Any] | None


class Groups(NamedTuple):
    names: list[str]
    of_document: np.ndarray
    are_periods: bool


def check_periods(periods: Periods) -> None:
    if isinstance(periods, str):
        raise InputTypeError(f"periods must be a number of periods, or a list of cuts, such as [{periods!r}]")
    if periods is not None and np.ndim(periods) == 0:
        check_number("periods, unless it is a list of cuts,", periods, 2, MOST_GROUPS, whole=True)


def groups_of(values: Sequence[str], column: str, periods: Periods, order: Sequence[str] = ()) -> Groups:
    """Numbers and dates are put in order, and cut into periods. Categories may be given an `order`."""
    distinct = dict.fromkeys(values)
    odd = [value for value in distinct if not (NUMBER.fullmatch(value) or DATE.match(value))]
    if order and periods is None:
        names = [name for name in order if name in distinct]
        groups = Groups(names, np.array([names.index(value) for value in values], np.intp), True)
    elif periods is None and all(map(_SPAN.fullmatch, distinct)) and not all(map(_MONTH.fullmatch, distinct)):
        groups = categories(values)
    elif not odd:
        groups = _periods(as_times(values, column), column, periods)
    elif periods is not None or 2 * len(odd) < len(distinct) - 1:
        raise InputError(f"the column {column!r} holds {odd[0]!r:.40}, which is neither a number nor a date")
    else:
        groups = categories(values)
    if not 2 <= len(groups.names) <= MOST_GROUPS:
        raise InputError(
            f"a comparison needs from 2 to {MOST_GROUPS} groups, and the column {column!r} gives "
            f"{len(groups.names):,}: {groups.names!r:.80}"
        )
    return groups


def categories(values: Sequence[str]) -> Groups:
    """Values that differ only in case are one. Those such as 1980s and 1990s are periods."""
    names = {
        value.casefold(): value for value, _ in sorted(Counter(values).items(), key=lambda pair: pair[::-1])
    }
    keys = sorted(names, key=_in_time)
    numbers = {key: number for number, key in enumerate(keys)}
    of_document = np.array([numbers[value.casefold()] for value in values], np.intp)
    return Groups(
        [names[key] for key in keys], of_document, all(re.search(r"^\d|\b\d{4}\b", key) for key in keys)
    )


def _in_time(name: str) -> tuple[list[str], bool, str]:
    """By any year, with "before" ahead of "after", and otherwise by letters and numbers."""
    padded = re.sub(r"\d+", lambda digits: digits[0].zfill(20), name)
    return re.findall(r"\b\d{4}", name)[:1], not _EARLIER.match(name), padded


def _periods(times: np.ndarray, column: str, periods: Periods) -> Groups:
    if times.dtype.kind == "M":
        times = _in_plain_unit(times, for_periods=periods is None)
    if periods is None and len(np.unique(times)) <= MOST_GROUPS:
        cuts = np.unique(times)
    elif periods is None or np.ndim(periods) == 0:
        count = int(periods or 10)  # type: ignore[arg-type]
        cuts = np.sort(times)[np.arange(count) * len(times) // count]
    else:
        spelled = [str(cut) for cut in periods]  # type: ignore[union-attr]
        if times.dtype.kind == "M":  # a cut at a year or a month is at its start
            spelled = [f"{cut}-01-01"[:10] if re.fullmatch(r"\d{4}(-\d\d)?", cut) else cut for cut in spelled]
        cuts = np.sort(as_times(spelled, "periods"))
        if (cuts.dtype.kind == "M") != (times.dtype.kind == "M"):
            raise InputError(f"the cuts {spelled} are not of the kind that the column {column!r} holds")
    of_document = np.unique(np.searchsorted(cuts, times, side="right"), return_inverse=True)[1]
    spans = (times[of_document == number] for number in range(of_document.max() + 1))
    return Groups([span_name(str(span.min()), str(span.max())) for span in spans], of_document, True)


def _in_plain_unit(moments: np.ndarray, for_periods: bool) -> np.ndarray:
    """Days, unless that makes them all one. Left to choose, years or months if there are three of those."""
    for unit, least in [("Y", 3), ("M", 3), ("D", 2)][0 if for_periods else 2 :]:
        rounded = moments.astype(f"datetime64[{unit}]")
        if rounded.dtype <= moments.dtype and len(np.unique(rounded)) >= least:  # a month is given no day
            return rounded
    return moments


def span_name(first: str, last: str) -> str:
    return first if first == last else f"{first.partition(' to ')[0]} to {last.rpartition(' to ')[2]}"


def eras_of(groups: Groups) -> tuple[list[str], np.ndarray]:
    """The names of the groups that are tested, and the era of each group."""
    count = len(groups.names)
    if not groups.are_periods or count <= MOST_ERAS:
        return groups.names, np.arange(count)
    documents = np.bincount(groups.of_document)
    middles = (documents.cumsum() - documents / 2) / documents.sum()
    eras = np.unique((middles * MOST_ERAS).astype(int), return_inverse=True)[1]
    bounds = pairwise([0, *np.bincount(eras).cumsum()])
    return [span_name(groups.names[first], groups.names[end - 1]) for first, end in bounds], eras
