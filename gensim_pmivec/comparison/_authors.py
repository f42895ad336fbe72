"""Which column of a table holds the authors, when the user does not say."""

import os
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse, stats

from gensim_pmivec._text.corpus import Passes
from gensim_pmivec._text.raw import RawText
from gensim_pmivec.comparison._groups import DATE, LEAST_CLUSTERS, categories

# In a column of authors, the mean row shares its value with at least so many others.
LEAST_COMPANIONS = 0.2
# A column is nested in another if this share of the rows follow it, so a few stray rows change nothing.
NESTED_SHARE = 0.9
UNEVEN_P_VALUE = 0.001
_REQUEST = (
    "name their column with cluster= (--cluster), or give cluster=False (--cluster '') if each row has an "
    "author of its own"
)
_YEAR = re.compile(r"(1\d|20)\d\d")


class _Column(NamedTuple):
    name: str
    values: np.ndarray  # each row's, numbered
    distinct: int
    is_uneven: bool  # over the groups, so that its values' habits would pass for the groups'
    splits_groups: bool  # as states split blocs
    is_time: bool
    can_stand_alone: bool


def require_visible_columns(source: Any, field: str | None) -> None:
    """A pipe is read once, so only the columns that are named beforehand are seen."""
    text = RawText(source, field=field) if isinstance(source, str | os.PathLike) else source
    if isinstance(text, RawText) and text.passes is Passes.ONCE and all(map(text.is_table, text.paths)):
        raise ValueError(f"a table in a pipe cannot be searched for its authors: {_REQUEST}")


def author_column(metadata: Sequence[dict[str, str]], groups: np.ndarray, by: str | None) -> str | None:
    """The one column that may hold the authors, or None. If the table leaves it unclear, this raises."""
    names = dict.fromkeys(name for each in metadata for name in each if name != by)
    own = categories([each[by] for each in metadata]).of_document if by else groups
    found = (_candidate(name, [each.get(name, "") for each in metadata], groups, own) for name in names)
    columns = [column for column in found if column]
    # Each value of an even column stands in all groups alike, so its habits cancel out.
    if any(column.splits_groups and not column.is_time for column in columns):
        columns = [column for column in columns if column.is_uneven]
    if not columns:
        return None
    # Keeping an author's rows together also keeps those of each book together.
    coarsest = min(columns, key=lambda column: (column.distinct, column.is_time))
    is_plain = coarsest.distinct >= LEAST_CLUSTERS * 2 or len(columns) == 1
    if is_plain and coarsest.can_stand_alone and all(_is_nested(c.values, coarsest.values) for c in columns):
        return coarsest.name
    choices = " or ".join(repr(column.name) for column in columns)
    raise ValueError(f"it is unclear whether {choices} holds the authors: {_REQUEST}")


def _candidate(name: str, cells: list[str], groups: np.ndarray, by: np.ndarray) -> _Column | None:
    """None for a column of identifiers, another name for the groups, or one that cannot mislead."""
    values, is_filled = categories(cells).of_document, np.array(list(map(bool, cells)))
    sizes, count = np.bincount(values[is_filled]), values.max() + 1
    if sizes @ (sizes - 1) < LEAST_COMPANIONS * len(cells) or np.count_nonzero(sizes) < 2:
        return None
    is_few, follows_groups = count < LEAST_CLUSTERS, _is_nested(groups, values)
    if (is_few and follows_groups) or (_is_nested(by, values) and _is_nested(values, by)):
        return None
    is_uneven = stats.chi2_contingency(_crossed(values, groups).toarray()).pvalue < UNEVEN_P_VALUE
    is_time = follows_groups or all(_YEAR.fullmatch(cell) or DATE.match(cell) for cell in set(cells) - {""})
    if not is_uneven and (is_few or is_time):
        return None
    splits_groups = is_uneven and _is_nested(values, groups)
    can_stand_alone = is_filled.mean() >= NESTED_SHARE and (splits_groups or not is_few)
    return _Column(name, values, count, is_uneven, splits_groups, is_time, can_stand_alone)


def _crossed(rows: np.ndarray, columns: np.ndarray) -> sparse.csr_array:
    return stats.contingency.crosstab(rows, columns, sparse=True).count.tocsr()


def _is_nested(inner: np.ndarray, outer: np.ndarray) -> bool:
    return bool(_crossed(inner, outer).max(axis=1).sum() >= NESTED_SHARE * len(inner))
