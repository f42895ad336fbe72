"""Putting the report's page together."""

import math
from collections.abc import Sequence
from typing import Any

from gensim.models import KeyedVectors

from gensim_pmivec import __version__
from gensim_pmivec._cli.info import overview, setting_rows
from gensim_pmivec._cli.report.charts import loss_chart, pmi_chart
from gensim_pmivec._cli.report.templates import render
from gensim_pmivec._cli.report.word_map import AREA, word_map
from gensim_pmivec.evaluation import CorpusPMI, evaluate, pmi_correlation

_MIN_PAIR_COUNT = 5


def page(
    title: str,
    facts: dict[str, Any],
    vectors: KeyedVectors,
    kind: str,
    wanted: Sequence[Any],
    pmi: CorpusPMI | None,
) -> str:
    labels, data = word_map(vectors, wanted)
    scores = dict(evaluate(vectors).scores)
    pmi_plot = None
    if pmi is not None:
        scores["Corpus PMI, Pearson"] = pmi_correlation(vectors, pmi)
        score = pmi_correlation(vectors, pmi, min_count=_MIN_PAIR_COUNT)
        scores[f"Corpus PMI (count >= {_MIN_PAIR_COUNT}), Pearson"] = score
        if not math.isnan(score.value):
            pmi_plot = pmi_chart(vectors, pmi, _MIN_PAIR_COUNT)
    return render(
        "page.html",
        title=title,
        kind=kind,
        version=__version__,
        overview=overview(facts),
        settings=setting_rows(facts),
        area=AREA,
        labels=labels,
        data=data,
        loss_plot=loss_chart(facts["loss_history"], facts["held_out_losses"]),
        pmi_plot=pmi_plot,
        has_corpus=pmi is not None,
        min_pair_count=_MIN_PAIR_COUNT,
        scores=scores,
        isnan=math.isnan,
    )
