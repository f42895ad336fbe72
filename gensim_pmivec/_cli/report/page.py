"""Filling in page.html, with its style and script inside it."""

import base64
import hashlib
import math
from collections.abc import Sequence
from importlib.resources import files
from typing import Any

from gensim.models import KeyedVectors
from jinja2 import Environment, StrictUndefined, Template
from markupsafe import Markup

from gensim_pmivec import __version__
from gensim_pmivec._cli.info import overview, setting_rows
from gensim_pmivec._cli.report.charts import loss_chart, pmi_chart
from gensim_pmivec._cli.report.word_map import AREA, word_map
from gensim_pmivec._cli.terminal import printable
from gensim_pmivec.evaluation import CorpusPMI, evaluate
from gensim_pmivec.evaluation._evaluate import FREQUENT_PAIRS_TEST, MIN_PAIR_COUNT, pmi_scores


def page(
    title: str,
    facts: dict[str, Any],
    vectors: KeyedVectors,
    kind: str,
    wanted: Sequence[Any],
    pmi: CorpusPMI | None,
) -> str:
    labels, data = word_map(vectors, wanted)
    scores = evaluate(vectors).scores | (pmi_scores(vectors, pmi) if pmi else {})
    can_plot = pmi and not math.isnan(scores[FREQUENT_PAIRS_TEST].value)
    script = _read("page.js")
    return _template().render(
        style=Markup(_read("page.css")),
        script=Markup(script),
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        title=title,
        kind=kind,
        version=__version__,
        overview=overview(facts),
        settings=setting_rows(facts),
        area=AREA,
        labels=labels,
        data=data,
        loss_plot=loss_chart(facts["loss_history"], facts["held_out_losses"]),
        pmi_plot=pmi_chart(vectors, pmi, MIN_PAIR_COUNT) if pmi and can_plot else None,
        has_corpus=pmi is not None,
        min_pair_count=MIN_PAIR_COUNT,
        scores=scores,
        isnan=math.isnan,
    )


def _template() -> Template:
    """The page, in which every value is shown as text unless it is marked safe."""
    environment = Environment(
        autoescape=True,
        undefined=StrictUndefined,
        finalize=lambda value: value if isinstance(value, Markup) else printable(value),
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    return environment.from_string(_read("page.html"))


def _read(name: str) -> str:
    return files("gensim_pmivec._cli.report").joinpath(name).read_text(encoding="utf-8")
