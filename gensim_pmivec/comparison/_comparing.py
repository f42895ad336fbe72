"""`compare`: from corpora or a table to a result."""

from collections.abc import Sequence
from typing import Any, Literal

import numpy as np

from gensim_pmivec import __version__
from gensim_pmivec._core.settings import SETTINGS
from gensim_pmivec._corpus.checks import refuse_unsegmented
from gensim_pmivec._corpus.raw import checked_column
from gensim_pmivec._corpus.recipe import Recipe
from gensim_pmivec._gensim.state import sync
from gensim_pmivec._io.tables import Column
from gensim_pmivec._warning import warn
from gensim_pmivec.comparison._authors import author_column, require_visible_columns
from gensim_pmivec.comparison._documents import (
    Document,
    category_order,
    name_of,
    open_documents,
    shared_recipe,
)
from gensim_pmivec.comparison._groups import Groups, Periods, check_periods, groups_of
from gensim_pmivec.comparison._result import CorpusComparison
from gensim_pmivec.comparison._study import Study, make_study
from gensim_pmivec.comparison._training import Trainer
from gensim_pmivec.comparison._trajectory import Space
from gensim_pmivec.comparison._uses import find_repeats
from gensim_pmivec.errors import InputError, InputTypeError

NAMES = "the first corpus", "the second corpus"
# The groups must share this many words, and this much of their text. German and English share 3%.
LEAST_SHARED_WORDS, LEAST_OVERLAP = 5, 0.15


def compare(
    first: Any,
    second: Any = None,
    *,
    by: Column | None = None,
    cluster: Column | Literal[False] | None = None,
    field: Column | None = None,
    periods: Periods = None,
    names: Sequence[str] = NAMES,
    recipe: Recipe | None = None,
    **settings: Any,
) -> CorpusComparison:
    """Find which words are used differently in two corpora, or in the groups of one table, and how.

    Parameters
    ----------
    first, second
        Each is a path, a `RawText`, a pandas, polars or Arrow table, or an iterable of lists of words.
        A table's rows are its documents, and so are a folder's files. Columns go by name or by place from 0.
    by : str or int
        In place of `second`, the column of `first` that holds each row's group, number or date.
    cluster : str, int or False
        The column of the author or source, whose documents count as one witness. False makes each
        document a witness. By default it is the one column whose header says so, such as `author`.
        If none does, but some column could cluster the rows, an error asks for it.
    field : str or int
        The column that holds the text.
    periods : int, or list of numbers or dates
        How many periods to cut `by` into, or where each new one starts. By default each value is one.
    names : two strings
        What to call `first` and `second`.
    recipe : Recipe
        How to split raw text. By default it is split as the other corpus is, or else as `RawText` does.
    **settings
        Those of `PMIVec`. Words with `min_count` uses in two groups are compared.
    """
    trainer = Trainer({"deterministic": True} | settings)
    check_periods(periods)
    if by is None and second is None:
        raise InputTypeError(
            "the second corpus must be a path or an iterable of lists of words, unless by is given"
        )
    if by is not None and second is not None:
        raise InputTypeError("give either a second corpus, or by, which names the groups in one table")
    if by is None and periods is not None:
        raise InputTypeError("periods needs by, which names the column to cut")
    finds_authors = cluster is None
    by = None if by is None else checked_column("by", by)
    cluster = None if cluster is None or cluster is False else checked_column("cluster", cluster)
    if field is not None and field in (by, cluster):
        raise InputError(f"{field!r} holds the text, so it cannot also name the groups or the clusters")
    if by is not None and by == cluster:
        raise InputError(f"by and cluster are both {by!r}, which leaves each group one witness")
    if isinstance(names, str) or len(set(names)) != 2:
        raise InputError(f"names must be two different strings, not {names!r:.80}")
    sources = {"the table": first} if by is not None else dict(zip(names, (first, second), strict=True))
    recipe, columns = shared_recipe(sources, recipe), [each for each in (by, cluster) if each is not None]
    by_name, authors = (None if each is None else name_of(each) for each in (by, cluster))
    for source in sources.values() if finds_authors else ():
        require_visible_columns(source, field)
    opened = [
        open_documents(each, name, field, columns, recipe or Recipe()) for name, each in sources.items()
    ]
    parts = [list(documents) for documents in opened]
    for name in (name for name, part in zip(sources, parts, strict=True) if not part):
        raise InputError(f"{name} has no words")
    if by is None:
        documents = parts[0] + parts[1]
        groups = Groups(list(names), np.repeat([0, 1], list(map(len, parts))), False)
    else:
        documents = _with_values(parts[0], key := name_of(by))
        groups = groups_of(
            [each.metadata[key] for each in documents], key, periods, category_order(first, by)
        )
    if finds_authors:
        authors = author_column([each.metadata for each in documents], groups.of_document, by_name)
    if all(isinstance(each.content, str) for each in documents):
        recipe = recipe or Recipe()
    study = make_study(documents, groups, authors, recipe)
    del parts, documents
    _require_overlap(study, trainer.min_count)

    # One model describes the contexts in all groups, so no seed or alignment passes for change.
    model = trainer.train(study.text, [study.text.whole])
    state, numbers = sync(model), {word: id for id, word in enumerate(study.text.words)}
    ids = np.array([numbers.get(word, -1) for word in model.wv.index_to_key])
    arrays = (
        ids,
        *state.weights.trained_coordinates(),
        state.words.keep_probabilities,
        state.words.token_shares,
    )
    space = Space(*(array[ids >= 0] for array in arrays))  # without gensim's null word
    used = {name: getattr(model, name) for name in SETTINGS} | {"seed": trainer.seed}
    used |= {"by": by_name, "cluster": authors, "field": field, "version": __version__}
    used["named_columns"] = list(map(name_of, columns))
    return CorpusComparison(study, space, find_repeats(study.text, trainer.random), used)


def _with_values(documents: list[Document], column: str) -> list[Document]:
    kept = [each for each in documents if each.metadata[column]]
    if not kept:
        raise InputError(f"the column {column!r} is empty")
    if len(kept) < len(documents):
        warn(f"{len(documents) - len(kept):,} rows have no {column}, and are left out")
    return kept


def _require_overlap(study: Study, min_count: float) -> None:
    counts = np.array([study.text.counts([span]) for span in study.spans(study.era, len(study.eras))])
    for name, row in (
        zip(study.eras, counts, strict=True) if study.text.recipe and not study.text.recipe.tokenized else ()
    ):
        refuse_unsegmented({study.text.words[id]: int(row[id]) for id in np.flatnonzero(row)}, name)
    shares = counts / counts.sum(axis=1, keepdims=True)
    if (overlap := np.sort(shares, axis=0)[-2].sum()) < LEAST_OVERLAP:
        raise InputError(
            f"the corpora share too little vocabulary: their words overlap by {overlap:.0%}, and a "
            f"comparison needs {LEAST_OVERLAP:.0%}; are they in one language, and split and cased alike?"
        )
    if (number := ((counts >= min_count).sum(axis=0) > 1).sum()) < LEAST_SHARED_WORDS:
        raise InputError(
            f"the corpora share too little vocabulary: {number} words have min_count={min_count} uses in "
            f"both, and a comparison needs {LEAST_SHARED_WORDS}"
        )
