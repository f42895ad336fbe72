"""What the report says about a model."""

import math
from collections.abc import Sequence
from typing import Any

from gensim.models import KeyedVectors

from gensim_pmivec._cli.evaluate import NO_SCORES
from gensim_pmivec._cli.info import describe, overview, setting_rows
from gensim_pmivec._cli.report.charts import loss_chart, pmi_chart
from gensim_pmivec._cli.report.word_lists import word_lists
from gensim_pmivec._cli.report.word_map import AREA, mapped_rows, place_labels
from gensim_pmivec._core.linalg import unit
from gensim_pmivec._gensim.state import sync
from gensim_pmivec._pages import printable, render
from gensim_pmivec.evaluation import CorpusPMI, Report, Score, evaluate
from gensim_pmivec.evaluation._evaluate import FREQUENT_PAIRS_TEST, MIN_PAIR_COUNT, pmi_scores
from gensim_pmivec.evaluation._scores import HEADINGS, cells, notes, reportable_scores
from gensim_pmivec.model import PMIVec


def report_page(
    title: str,
    model: PMIVec,
    vectors: KeyedVectors,
    kind: str,
    wanted: Sequence[Any],
    own_scores: dict[str, Score],
    pmi: CorpusPMI | None,
) -> str:
    facts, standard = describe(model), evaluate(vectors)
    scores = standard.scores | (pmi_scores(vectors, pmi) if pmi else {}) | own_scores
    can_plot = pmi and not math.isnan(scores[FREQUENT_PAIRS_TEST].value)
    return render(
        "gensim_pmivec._cli.report",
        title=title,
        kind=kind,
        overview=overview(facts),
        settings=setting_rows(facts),
        loss_plot=loss_chart(facts["loss_history"], facts["held_out_losses"]),
        pmi_plot=pmi_chart(vectors, pmi, MIN_PAIR_COUNT) if pmi and can_plot else None,
        has_corpus=pmi is not None,
        min_pair_count=MIN_PAIR_COUNT,
        **_explorer(model, vectors, wanted),
        **_score_table(Report(scores, standard.left_out)),
    )


def _explorer(model: PMIVec, vectors: KeyedVectors, wanted: Sequence[Any]) -> dict[str, Any]:
    try:
        state, no_collocates = sync(model), None
        state.with_lengths()
    except RuntimeError as error:  # a normalised or trimmed model still has all the rest
        state, no_collocates = None, str(error)
    keys, counts = model.wv.index_to_key, model.wv.expandos["count"]
    units = unit(vectors.vectors[[vectors.key_to_index[key] for key in keys]])
    mapped = mapped_rows(units, counts, [model.wv.key_to_index[word] for word in wanted])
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
    remarks = [*dict.fromkeys(noted.values()), *([] if rows else [NO_SCORES])]
    return {"score_headings": HEADINGS, "scores": rows, "score_notes": remarks}
