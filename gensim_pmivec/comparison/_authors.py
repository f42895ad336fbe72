"""Which column of a table holds the authors. Only a header can say so: values only give cause to ask."""

import os
import re
from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy import sparse, stats

from gensim_pmivec._corpus.corpus import Passes
from gensim_pmivec._corpus.raw import RawText
from gensim_pmivec._io.tables import Column
from gensim_pmivec.comparison._groups import LEAST_CLUSTERS, categories
from gensim_pmivec.errors import InputError

# In a column that could cluster the rows, the mean row shares its value with at least so many others.
LEAST_COMPANIONS = 0.2
# What holds for this share of the rows holds for the column, so a few stray rows change nothing.
MOST_ROWS = 0.9
UNEVEN_P_VALUE = 0.001
_REQUEST = (
    "name their column with cluster= (--cluster), or give cluster=False (--cluster '') if each row has an "
    "author of its own"
)
_AUTHORS_HEADER = re.compile(
    r"(author|writer|speaker|user|reviewer|sender|participant|respondent|country)s?[\W_]*(id|name|code)?"
)
_TIME_HEADER = re.compile(r"year|month|day|date|time")
_BETWEEN_NAMES = re.compile(r"[;,|&/+]|\band\b")


def require_visible_columns(source: Any, field: Column | None) -> None:
    """A pipe is read once, so only the columns that are named beforehand are seen."""
    text = RawText(source, field=field) if isinstance(source, str | os.PathLike) else source
    if isinstance(text, RawText) and text.passes is Passes.ONCE and all(map(text.is_table, text.paths)):
        raise InputError(f"a table in a pipe cannot be searched for its authors: {_REQUEST}")


def author_column(metadata: Sequence[dict[str, str]], groups: np.ndarray, by: str | None) -> str | None:
    """The one column whose header says authors, or None if no column could cluster the rows."""
    names = dict.fromkeys(name for each in metadata for name in each if name != by)
    own = categories([each[by] for each in metadata]).of_document if by else groups
    columns = {name: [each.get(name, "") for each in metadata] for name in names}
    columns = {name: cells for name, cells in columns.items() if _adds_to_groups(cells, groups, own)}
    headed = [name for name in columns if _AUTHORS_HEADER.fullmatch(name.strip().casefold())]
    if len(headed) == 1:
        _require_one_author_a_row(headed[0], columns[headed[0]])
        return headed[0]
    if choices := headed or [name for name, cells in columns.items() if _could_cluster(name, cells, groups)]:
        raise InputError(
            f"it is unclear whether {' or '.join(map(repr, choices))} holds the authors: {_REQUEST}"
        )
    return None


def _require_one_author_a_row(name: str, cells: list[str]) -> None:
    if sum(map(bool, cells)) < MOST_ROWS * len(cells):
        raise InputError(
            f"it is unclear whether {name!r} holds the authors, as many rows lack it: {_REQUEST}"
        )
    parts = Counter(
        part
        for cell in dict.fromkeys(map(str.casefold, cells))
        for part in dict.fromkeys(map(str.strip, _BETWEEN_NAMES.split(cell)))
    )
    if shared := [part for part, count in parts.items() if part and count > 1]:
        raise InputError(
            f"{name!r} may list several authors in a row, as different cells share {shared[0]!r:.40}. "
            f"Give each row one author, such as its first, and {_REQUEST}"
        )


def _adds_to_groups(cells: list[str], groups: np.ndarray, by: np.ndarray) -> bool:
    """False for a constant, and for another name of the groups or of a few sets of them."""
    values = categories(cells).of_document
    if not values.any() or (_is_nested(by, values) and _is_nested(values, by)):
        return False
    return values.max() + 1 >= LEAST_CLUSTERS or not _is_nested(groups, values)


def _could_cluster(name: str, cells: list[str], groups: np.ndarray) -> bool:
    values = categories(cells).of_document
    sizes = np.bincount(values[np.array(list(map(bool, cells)))])
    if sizes @ (sizes - 1) < LEAST_COMPANIONS * len(cells) or np.count_nonzero(sizes) < 2:
        return False
    if values.max() + 1 >= LEAST_CLUSTERS and not _TIME_HEADER.fullmatch(name.strip().casefold()):
        return True
    # Times, or a few categories, mislead only if the groups have them in other shares.
    return bool(stats.chi2_contingency(_crossed(values, groups).toarray()).pvalue < UNEVEN_P_VALUE)


def _crossed(rows: np.ndarray, columns: np.ndarray) -> sparse.csr_array:
    return stats.contingency.crosstab(rows, columns, sparse=True).count.tocsr()


def _is_nested(inner: np.ndarray, outer: np.ndarray) -> bool:
    return bool(_crossed(inner, outer).max(axis=1).sum() >= MOST_ROWS * len(inner))
