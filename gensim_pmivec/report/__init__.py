"""A web page about a model."""

import math
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from gensim.models import KeyedVectors
from gensim.models.fasttext import FastTextKeyedVectors

from gensim_pmivec._core.linalg import unit
from gensim_pmivec._corpus.corpus import Sentences
from gensim_pmivec._gensim.state import sync
from gensim_pmivec._io.paths import FilePath
from gensim_pmivec._io.tables import Column
from gensim_pmivec._keyed_vectors import rows_of
from gensim_pmivec._pages import printable, render, write_page
from gensim_pmivec.errors import InputError, InputTypeError, ModelError
from gensim_pmivec.evaluation import Report
from gensim_pmivec.evaluation._evaluate import FREQUENT_PAIRS_TEST, MIN_PAIR_COUNT, pmi_for, pmi_scores
from gensim_pmivec.evaluation._scores import HEADINGS, cells, notes, reportable_scores
from gensim_pmivec.model import PMIVec
from gensim_pmivec.report._charts import loss_chart, pmi_chart
from gensim_pmivec.report._word_lists import word_lists
from gensim_pmivec.report._word_map import AREA, MAX_WANTED, mapped_rows, place_labels
from gensim_pmivec.workflows import describe, evaluate_vectors
from gensim_pmivec.workflows._evaluation import Files
from gensim_pmivec.workflows._models import overview_rows, setting_rows

__all__ = ["write_report"]


def write_report(
    model: PMIVec,
    path: FilePath,
    *,
    vectors: KeyedVectors | None = None,
    words: Iterable[Any] = (),
    corpus: Sentences | FilePath | None = None,
    title: str = "A model",
    word_pairs: Files = (),
    pair_columns: Sequence[Column] | None = None,
    analogies: Files = (),
    analogy_columns: Sequence[Column] | None = None,
) -> None:
    """Write one self-contained web page: a map of words, their neighbours and collocates, loss and scores.

    Parameters
    ----------
    vectors : KeyedVectors, optional
        `model.word_vectors` or `model.subword_vectors()`, in place of `model.wv`.
    words : list
        Up to 100 words of the vocabulary to put on the map.
    corpus : path, or iterable of lists of words, optional
        Text whose PMI the vectors are scored and plotted against.
    word_pairs, pair_columns, analogies, analogy_columns
        As for `workflows.evaluate_vectors`.
    """
    if not isinstance(model, PMIVec):
        raise InputTypeError(f"a report needs a PMIVec model, not a {type(model).__name__}")
    if not len(model.wv.vectors):
        raise ModelError("the model has no vectors yet")
    wanted = rows_of(model.wv, [words] if isinstance(words, str) else words).tolist()
    if len(wanted) > MAX_WANTED:
        raise InputError(f"the map has room for {MAX_WANTED} words of your own, not {len(wanted)}")
    vectors = model.wv if vectors is None else vectors
    report = evaluate_vectors(
        vectors,
        word_pairs=word_pairs,
        pair_columns=pair_columns,
        analogies=analogies,
        analogy_columns=analogy_columns,
    )
    plot = None
    if corpus is not None:
        pmi = pmi_for(vectors, corpus, int(model.window))
        report = Report(report.scores | pmi_scores(vectors, pmi), report.left_out)
        if not math.isnan(report.scores[FREQUENT_PAIRS_TEST].value):
            plot = pmi_chart(vectors, pmi, MIN_PAIR_COUNT)
    facts = describe(model)
    html = render(
        __name__,
        title=title,
        kind=_kind_of(vectors, model),
        overview=overview_rows(facts),
        settings=setting_rows(facts),
        loss_plot=loss_chart(facts["loss_history"], facts["held_out_losses"]),
        pmi_plot=plot,
        has_corpus=corpus is not None,
        min_pair_count=MIN_PAIR_COUNT,
        **_explorer(model, vectors, wanted),
        **_score_table(report),
    )
    write_page(path, html)


def _kind_of(vectors: KeyedVectors, model: PMIVec) -> str:
    if vectors is model.wv:
        return "context"
    if isinstance(vectors, FastTextKeyedVectors):
        return "subword"
    return "word" if np.array_equal(vectors.vectors, model.word_vectors.vectors) else "given"


def _explorer(model: PMIVec, vectors: KeyedVectors, wanted: list[int]) -> dict[str, Any]:
    state, no_collocates = None, None
    try:
        state = sync(model).with_lengths()
    except ModelError as error:  # a normalised or trimmed model still has all the rest
        no_collocates = str(error)
    keys, counts = model.wv.index_to_key, model.wv.expandos["count"]
    units = unit(vectors.vectors[rows_of(vectors, keys)])
    mapped = mapped_rows(units, counts, wanted)
    rows, lists = word_lists(units, counts, state, mapped)
    words = [printable(keys[row]) for row in rows]
    return {
        "area": AREA,
        "labels": place_labels(words[: len(mapped)], units[mapped]),
        "data": {"words": words, "counts": counts[rows].tolist(), **lists},
        "vocabulary": len(keys),
        "no_collocates": no_collocates,
    }


def _score_table(report: Report) -> dict[str, Any]:
    noted = notes(report)
    # A bar would lend weight to a score that its note takes away.
    rows = [
        (name, None if name in noted else score.value if score.value > 0 else 0, cells(score))
        for name, score in reportable_scores(report).items()
    ]
    return {"score_headings": HEADINGS, "scores": rows, "score_notes": dict.fromkeys(noted.values())}
