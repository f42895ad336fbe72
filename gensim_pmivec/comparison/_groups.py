"""Which group each document belongs to, and which column of a table holds the clusters."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import narwhals
import numpy as np
from narwhals.stable import v2 as stable_narwhals
from scipy import sparse, stats

from gensim_pmivec._core import hyperparameters as hp
from gensim_pmivec._core.settings import check_number
from gensim_pmivec._corpus.formats import text_layout
from gensim_pmivec._io.dates import NUMBER, as_times
from gensim_pmivec._io.tables import Column, read_table
from gensim_pmivec.comparison._documents import cell_text
from gensim_pmivec.errors import InputError, InputTypeError

MOST_GROUPS = 100
# What holds for this share of the rows holds for the column, so a few stray rows change nothing.
MOST_ROWS = 0.9
# In a column that could cluster the rows, the mean row shares its value with at least so many others.
LEAST_COMPANIONS = 0.2
UNEVEN_P_VALUE = 0.001
ASK_FOR_CLUSTER = (
    "name their column with cluster= (--cluster), or give cluster=False (--cluster '') if each row has an "
    "author of its own"
)

_DATE = re.compile(
    r"((mon|tue|wed|thu|fri|sat|sun)[a-z]*\W+)?"
    r"(\d{4}([-/]\d\d?|\. ?\d\d?\. ?\d)|\d\d?[/.-] ?\d\d?[/.-] ?\d\d|\d\d?-[a-z]{3}-\d\d$)"
    r"|.*\b(jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?|sep(t|tember)?|oct(ober)?"
    r"|nov(ember)?|dec(ember)?)\b.*\d{4}",
    re.IGNORECASE,
)
_SPAN = re.compile(r"\d{4}[-/](\d\d|\d{4})")
_MONTH = re.compile(r"\d{4}.(0\d|1[0-2])")
_EARLIER = re.compile(r"(before|pre|early|earlier|old|past)\b")
_AUTHORS_HEADER = re.compile(
    r"(author|writer|speaker|user|reviewer|sender|participant|respondent|country)s?[\W_]*(id|name|code)?"
)
_TIME_HEADER = re.compile(r"year|month|day|date|time")
_BETWEEN_NAMES = re.compile(r"[;,|&/+]|\band\b")

Periods = int | Sequence[Any] | None


class Groups(NamedTuple):
    names: list[str]
    of_document: np.ndarray
    is_timeline: bool

    def periods(self) -> tuple[list[str], np.ndarray]:
        """Return the names of the periods that the test compares, and the period of each group.

        Each group is one, unless the groups are a long timeline. That is pooled into periods of like size.
        """
        if not self.is_timeline or len(self.names) <= hp.MOST_PERIODS:
            return self.names, np.arange(len(self.names))
        documents = np.bincount(self.of_document)
        middles = (documents.cumsum() - documents / 2) / documents.sum()
        periods = np.unique((middles * hp.MOST_PERIODS).astype(int), return_inverse=True)[1]
        bounds = pairwise([0, *np.bincount(periods).cumsum()])
        return [_span_name(self.names[first], self.names[end - 1]) for first, end in bounds], periods


def check_periods(periods: Periods) -> None:
    if isinstance(periods, str):
        raise InputTypeError(f"periods must be a number of periods, or a list of cuts, such as [{periods!r}]")
    if periods is not None and np.ndim(periods) == 0:
        check_number("periods, unless it is a list of cuts,", periods, 2, MOST_GROUPS, whole=True)


def groups_of(values: Sequence[str], column: str, periods: Periods, order: Sequence[str]) -> Groups:
    """Group documents by value. Numbers and dates are cut into `periods`; categories follow `order`."""
    distinct = dict.fromkeys(values)
    others = [value for value in distinct if not (NUMBER.fullmatch(value) or _DATE.match(value))]
    are_spans = all(map(_SPAN.fullmatch, distinct)) and not all(map(_MONTH.fullmatch, distinct))
    if order and periods is None:
        names = [name for name in order if name in distinct]
        groups = Groups(names, np.array([names.index(value) for value in values], np.intp), True)
    elif are_spans and periods is None:
        groups = categories(values)
    elif not others:
        groups = _timeline(as_times(values, column), column, periods)
    elif periods is not None or 2 * len(others) < len(distinct) - 1:
        raise InputError(
            f"the column {column!r} holds {others[0]!r:.40}, which is neither a number nor a date"
        )
    else:
        groups = categories(values)
    if not 2 <= len(groups.names) <= MOST_GROUPS:
        raise InputError(
            f"a comparison needs from 2 to {MOST_GROUPS} groups, and the column {column!r} gives "
            f"{len(groups.names):,}: {groups.names!r:.80}"
        )
    return groups


def category_order(frame: Any, column: Column) -> list[str]:
    """List the categories of a frame's column, if they are ordered."""
    if frame is None:
        return []
    place = read_table(frame, text_layout(column)).places[0]
    if hasattr(frame, "iloc"):
        cells = narwhals.from_native(frame.iloc[:, place], series_only=True)
    else:
        cells = narwhals.from_native(frame).lazy().collect()[:, place]
    if isinstance(cells.dtype, narwhals.Enum):
        return list(map(cell_text, cells.dtype.categories))
    if narwhals.is_ordered_categorical(cells):  # Arrow's, whose categories only the stable interface keeps
        stable = stable_narwhals.from_native(cells.to_native(), series_only=True)
        return list(map(cell_text, stable.cat.get_categories().to_list()))
    return []


def categories(values: Sequence[str]) -> Groups:
    """Make a group of each value, whatever its case. Names such as 1980s and 1990s make a timeline."""
    commonest_last = sorted(Counter(values).items(), key=lambda pair: pair[::-1])
    names = {value.casefold(): value for value, _ in commonest_last}
    numbers = {key: number for number, key in enumerate(sorted(names, key=_chronological))}
    of_document = np.array([numbers[value.casefold()] for value in values], np.intp)
    is_timeline = all(re.search(r"^\d|\b\d{4}\b", key) for key in numbers)
    return Groups([names[key] for key in numbers], of_document, is_timeline)


def _chronological(name: str) -> tuple[list[str], bool, str]:
    """Sort by any year, with "before" ahead of "after", and otherwise by letters and numbers."""
    padded = re.sub(r"\d+", lambda digits: digits[0].zfill(20), name)
    return re.findall(r"\b\d{4}", name)[:1], not _EARLIER.match(name), padded


def _timeline(times: np.ndarray, column: str, periods: Any) -> Groups:
    are_dates = times.dtype.kind == "M"
    if are_dates:
        times = _rounded_dates(times, {"Y": 3, "M": 3, "D": 2} if periods is None else {"D": 2})
    if periods is None and len(np.unique(times)) <= MOST_GROUPS:
        cuts = np.unique(times)
    elif np.ndim(periods) == 0:
        count = int(periods or 10)
        cuts = np.sort(times)[np.arange(count) * len(times) // count]
    else:
        spelled = list(map(str, periods))
        if are_dates:  # a cut at a year or a month is at its start
            spelled = [f"{cut}-01-01"[:10] if re.fullmatch(r"\d{4}(-\d\d)?", cut) else cut for cut in spelled]
        cuts = np.sort(as_times(spelled, "periods"))
        if (cuts.dtype.kind == "M") != are_dates:
            raise InputError(f"the cuts {spelled} are not of the kind that the column {column!r} holds")
    of_document = np.unique(np.searchsorted(cuts, times, side="right"), return_inverse=True)[1]
    spans = (times[of_document == number] for number in range(of_document.max() + 1))
    return Groups([_span_name(str(span.min()), str(span.max())) for span in spans], of_document, True)


def _rounded_dates(dates: np.ndarray, least_values: dict[str, int]) -> np.ndarray:
    """Round to the first of NumPy's units that leaves so many different values."""
    for unit, least in least_values.items():
        rounded = dates.astype(f"datetime64[{unit}]")
        if rounded.dtype <= dates.dtype and len(np.unique(rounded)) >= least:  # a month is given no day
            return rounded
    return dates


def _span_name(first: str, last: str) -> str:
    return first if first == last else f"{first.partition(' to ')[0]} to {last.rpartition(' to ')[2]}"


def cluster_column(metadata: Sequence[dict[str, str]], groups: np.ndarray, by: str | None) -> str | None:
    """Find the one column whose header says authors. Values settle nothing: they only give cause to ask."""
    by_values = categories([each[by] for each in metadata]).of_document if by else groups
    headed = {}
    suspects = []
    for name in dict.fromkeys(name for each in metadata for name in each if name != by):
        cells = [each.get(name, "") for each in metadata]
        values = categories(cells).of_document
        header = name.strip().casefold()
        has_many = values.max() + 1 >= hp.LEAST_CLUSTERS
        renames_groups = _is_nested(by_values, values) and _is_nested(values, by_values)
        if not values.any() or renames_groups or (not has_many and _is_nested(groups, values)):
            continue
        if _AUTHORS_HEADER.fullmatch(header):
            headed[name] = cells
        elif _values_recur(values[np.array(list(map(bool, cells)))], len(cells)):
            # Times, or a few categories, mislead only if the groups have them in other shares.
            may_be_authors = has_many and not _TIME_HEADER.fullmatch(header)
            if may_be_authors or _is_uneven(values, groups):
                suspects.append(name)
    if len(headed) == 1:
        [(name, cells)] = headed.items()
        _require_one_author_a_row(name, cells)
        return name
    if headed or suspects:
        choices = " or ".join(map(repr, headed or suspects))
        raise InputError(f"it is unclear whether {choices} holds the authors: {ASK_FOR_CLUSTER}")
    return None


def _require_one_author_a_row(name: str, cells: list[str]) -> None:
    if sum(map(bool, cells)) < MOST_ROWS * len(cells):
        raise InputError(
            f"it is unclear whether {name!r} holds the authors, as many rows lack it: {ASK_FOR_CLUSTER}"
        )
    parts = Counter(
        part
        for cell in dict.fromkeys(map(str.casefold, cells))
        for part in dict.fromkeys(map(str.strip, _BETWEEN_NAMES.split(cell)))
    )
    shared = [part for part, count in parts.items() if part and count > 1]
    if shared:
        raise InputError(
            f"{name!r} may list several authors in a row, as different cells share {shared[0]!r:.40}. "
            f"Give each row one author, such as its first, and {ASK_FOR_CLUSTER}"
        )


def _values_recur(values: np.ndarray, rows: int) -> bool:
    sizes = np.bincount(values)
    return bool(sizes @ (sizes - 1) >= LEAST_COMPANIONS * rows and np.count_nonzero(sizes) > 1)


def _is_uneven(values: np.ndarray, groups: np.ndarray) -> bool:
    return bool(stats.chi2_contingency(_crosstab(values, groups).toarray()).pvalue < UNEVEN_P_VALUE)


def _is_nested(inner: np.ndarray, outer: np.ndarray) -> bool:
    return bool(_crosstab(inner, outer).max(axis=1).sum() >= MOST_ROWS * len(inner))


def _crosstab(rows: np.ndarray, columns: np.ndarray) -> sparse.csr_array:
    return stats.contingency.crosstab(rows, columns, sparse=True).count.tocsr()
