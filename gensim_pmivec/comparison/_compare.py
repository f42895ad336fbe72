"""`compare`: from corpora or a table to a result."""

from collections.abc import Sequence
from typing import Any, Literal

import numpy as np

from gensim_pmivec import __version__
from gensim_pmivec._core import hyperparameters as hp
from gensim_pmivec._core.settings import SETTINGS
from gensim_pmivec._corpus.checks import refuse_unsegmented
from gensim_pmivec._corpus.corpus import Corpus
from gensim_pmivec._corpus.raw import RawText, checked_column
from gensim_pmivec._corpus.recipe import Recipe
from gensim_pmivec._gensim.state import sync
from gensim_pmivec._io.tables import Column
from gensim_pmivec._warning import warn
from gensim_pmivec.comparison._concordance import find_repeats
from gensim_pmivec.comparison._documents import Document, column_name, open_corpora, read_documents
from gensim_pmivec.comparison._groups import (
    ASK_FOR_CLUSTER,
    Groups,
    Periods,
    category_order,
    check_periods,
    cluster_column,
    groups_of,
)
from gensim_pmivec.comparison._result import CorpusComparison
from gensim_pmivec.comparison._study import Study, Trainer, make_study
from gensim_pmivec.comparison._trajectory import Space
from gensim_pmivec.errors import InputError, InputTypeError
from gensim_pmivec.model import PMIVec

NAMES = "the first corpus", "the second corpus"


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
        The column of the author or source, whose documents count as one cluster. False makes each
        document a cluster. By default it is the one column whose header says so, such as `author`.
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
    finds_clusters = cluster is None
    by = None if by is None else checked_column("by", by)
    cluster = None if cluster is None or cluster is False else checked_column("cluster", cluster)
    _check_arguments(second, by, cluster, field, periods, names)
    columns = [column for column in (by, cluster) if column is not None]
    sources = dict(zip(names, (first, second), strict=True)) if by is None else {"the table": first}
    corpora, splitting = open_corpora(sources, field, recipe)
    for name, corpus in corpora.items():
        _check_columns(corpus, name, columns, field, finds_clusters)

    parts = [_documents(corpus, name, columns, splitting) for name, corpus in corpora.items()]
    by_name = None if by is None else column_name(by)
    if by is None:
        documents = parts[0] + parts[1]
        groups = Groups(list(names), np.repeat([0, 1], list(map(len, parts))), False)
    else:
        documents, groups = _grouped(parts[0], by, periods, corpora["the table"])
    cluster_name = None if cluster is None else column_name(cluster)
    if finds_clusters:
        cluster_name = cluster_column([each.metadata for each in documents], groups.of_document, by_name)
    recipe = recipe or _recipe_of(list(corpora.values()), splitting)
    study = make_study(documents, groups, cluster_name, recipe)
    del parts, documents  # the study has all that is needed, and training needs the memory
    _require_overlap(study, trainer.min_count)

    # One model describes the contexts in all groups, so no seed or alignment passes for change.
    model = trainer.train(study.text)
    used = {name: getattr(model, name) for name in SETTINGS} | {"seed": trainer.seed}
    used |= {"by": by_name, "cluster": cluster_name, "field": field, "version": __version__}
    used["named_columns"] = list(map(column_name, columns))
    space = _space_of(model, study.text.words)
    return CorpusComparison(study, space, find_repeats(study.text, trainer.random), used)


def _check_arguments(
    second: Any,
    by: Column | None,
    cluster: Column | None,
    field: Column | None,
    periods: Periods,
    names: Sequence[str],
) -> None:
    check_periods(periods)
    if by is None and second is None:
        raise InputTypeError(
            "the second corpus must be a path or an iterable of lists of words, unless by is given"
        )
    if by is not None and second is not None:
        raise InputTypeError("give either a second corpus, or by, which names the groups in one table")
    if by is None and periods is not None:
        raise InputTypeError("periods needs by, which names the column to cut")
    if field is not None and field in (by, cluster):
        raise InputError(f"{field!r} holds the text, so it cannot also name the groups or the clusters")
    if by is not None and by == cluster:
        raise InputError(f"by and cluster are both {by!r}, which leaves each group one cluster")
    if isinstance(names, str) or len(names) != 2 or names[0] == names[1]:
        raise InputError(f"names must be two different strings, not {names!r:.80}")


def _check_columns(
    corpus: Corpus, name: str, columns: list[Column], field: Column | None, finds_clusters: bool
) -> None:
    if not isinstance(corpus, RawText):
        if columns or field is not None:
            raise InputTypeError(
                f"{name} has no column {[*columns, field][0]!r}: give a DataFrame or a table's path"
            )
    elif finds_clusters and corpus.source.has_pipe and all(map(corpus.source.is_table, corpus.paths)):
        # A pipe is read once, so only the columns that are named beforehand are seen.
        raise InputError(f"a table in a pipe cannot be searched for its authors: {ASK_FOR_CLUSTER}")


def _documents(corpus: Corpus, name: str, columns: list[Column], recipe: Recipe | None) -> list[Document]:
    documents = read_documents(corpus, name, columns, recipe or Recipe())
    if not documents:
        raise InputError(f"{name} has no words")
    return documents


def _grouped(rows: list[Document], by: Column, periods: Periods, table: Any) -> tuple[list[Document], Groups]:
    """Return the rows that have a value in the column `by`, and their groups."""
    name = column_name(by)
    kept = [row for row in rows if row.metadata[name]]
    if not kept:
        raise InputError(f"the column {name!r} is empty")
    if len(kept) < len(rows):
        warn(f"{len(rows) - len(kept):,} rows have no {name}, and are left out")
    values = [row.metadata[name] for row in kept]
    return kept, groups_of(values, name, periods, category_order(table.source.frame, by))


def _recipe_of(corpora: list[Corpus], splitting: Recipe | None) -> Recipe | None:
    """Return the recipe that made the words. A `RawText` has none if it held tokens, or has a tokenizer."""
    if not all(isinstance(corpus, RawText) for corpus in corpora):
        return splitting
    return (splitting or Recipe()) if all(corpus.recipe for corpus in corpora) else None


def _require_overlap(study: Study, min_count: float) -> None:
    text = study.text
    if text.recipe and not text.recipe.tokenized:
        for name, counts in zip(study.periods, study.counts, strict=True):
            refuse_unsegmented({text.words[id]: int(counts[id]) for id in np.flatnonzero(counts)}, name)
    shares = study.counts / study.counts.sum(axis=1, keepdims=True)
    overlap = np.sort(shares, axis=0)[-2].sum()
    if overlap < hp.LEAST_OVERLAP:
        raise InputError(
            f"the corpora share too little vocabulary: their words overlap by {overlap:.0%}, and a "
            f"comparison needs {hp.LEAST_OVERLAP:.0%}; are they in one language, and split and cased alike?"
        )
    shared = ((study.counts >= min_count).sum(axis=0) > 1).sum()
    if shared < hp.LEAST_SHARED_WORDS:
        raise InputError(
            f"the corpora share too little vocabulary: {shared} words have min_count={min_count} uses in "
            f"both, and a comparison needs {hp.LEAST_SHARED_WORDS}"
        )


def _space_of(model: PMIVec, words: list[Any]) -> Space:
    state = sync(model)
    id_of = {word: id for id, word in enumerate(words)}
    ids = np.array([id_of.get(word, -1) for word in model.wv.index_to_key])
    context, word = state.weights.trained_coordinates()
    arrays = ids, context, word, state.words.keep_probabilities, state.words.token_shares
    return Space(*(array[ids >= 0] for array in arrays))  # without gensim's null word
