"""Putting the report's page together."""

import base64
import hashlib
import json
import math
from collections.abc import Iterable, Sequence
from importlib.resources import files
from string import Template
from typing import Any

from gensim.models import KeyedVectors

from gensim_pmivec import __version__
from gensim_pmivec._cli.info import overview, setting_rows
from gensim_pmivec._cli.report.charts import loss_chart, pmi_chart
from gensim_pmivec._cli.report.markup import Markup, joined, tag
from gensim_pmivec._cli.report.word_map import word_map
from gensim_pmivec.evaluation import CorpusPMI, Score, evaluate, pmi_correlation

_LEAST_MEETINGS = 5


def page(
    title: str,
    facts: dict[str, Any],
    vectors: KeyedVectors,
    kind: str,
    wanted: Sequence[Any],
    pmi: CorpusPMI | None,
) -> str:
    drawing, data = word_map(vectors, wanted)
    scores = dict(evaluate(vectors).scores)
    pmi_plot = _note("This plot needs the text: run the report again with --corpus TEXT.")
    if pmi is not None:
        scores["Corpus PMI, Pearson"] = pmi_correlation(vectors, pmi)
        score = pmi_correlation(vectors, pmi, min_count=_LEAST_MEETINGS)
        scores[f"Corpus PMI (count >= {_LEAST_MEETINGS}), Pearson"] = score
        pmi_plot = _pmi_plot(score)
    script = _asset("page.js")
    parts = {
        "title": title,
        "kind": kind,
        "version": __version__,
        "least_meetings": _LEAST_MEETINGS,
        "overview": _definitions(overview(facts)),
        "settings": _definitions(setting_rows(facts)),
        "map": drawing,
        "loss": loss_chart(facts["loss_history"], facts["held_out_losses"])
        or _note("No epoch has ended yet."),
        "pmi": pmi_plot,
        "scores": joined(_score_row(name, score) for name, score in scores.items()),
        "style": Markup(_asset("page.css")),
        "script": Markup(script),
        "script_hash": base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        # With no "<" in it, no word can end the script element that holds it.
        "data": Markup(json.dumps(data, separators=(",", ":")).replace("<", "\\u003c")),
    }
    return Template(_asset("page.html")).substitute({name: joined([part]) for name, part in parts.items()})


def _asset(name: str) -> str:
    return files("gensim_pmivec._cli.report").joinpath(name).read_text(encoding="utf-8")


def _note(text: str) -> Markup:
    return tag("p", text, class_="missing")


def _definitions(rows: Iterable[tuple[str, object]]) -> Markup:
    return joined(tag("div", tag("dt", name), tag("dd", value)) for name, value in rows)


def _pmi_plot(score: Score) -> Markup:
    if math.isnan(score.value):
        return _note("Too few pairs of words meet often enough in this text.")
    (answers,) = score._answers
    return pmi_chart(answers.found[answers.known], answers.expected[answers.known], score.value)


def _score_row(name: str, score: Score) -> Markup:
    known = not math.isnan(score.value)
    bar = tag("rect", width=f"{max(score.value, 0):.1%}" if known else 0, height="100%")
    cells = [
        f"{score.value:.3f}" if known else "\N{EN DASH}",
        tag("svg", bar, class_="bar", aria_hidden="true"),
        "\N{EN DASH}" if math.isnan(score.low) else f"{score.low:.3f} to {score.high:.3f}",
        f"{score.covered:,}",
        f"{score.coverage:.1%}",
    ]
    return tag("tr", tag("th", name, scope="row"), *(tag("td", cell) for cell in cells))
