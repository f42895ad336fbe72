"""`pmivec report`."""

from pathlib import Path

import click

from gensim_pmivec._cli.evaluate import (
    analogies_option,
    analogy_columns_option,
    own_scores,
    pair_columns_option,
    word_pairs_option,
)
from gensim_pmivec._cli.models import find_word, load_model, model_argument
from gensim_pmivec._cli.outputs import checked_output, force_option
from gensim_pmivec._cli.terminal import json_option, show
from gensim_pmivec._cli.text import Reader, corpus_option, reader_options
from gensim_pmivec._cli.views import View, view_options
from gensim_pmivec._io.paths import redact_url
from gensim_pmivec._pages import printable, write_page
from gensim_pmivec.evaluation._evaluate import pmi_for


@click.command(short_help="Write a web page about a model.")
@model_argument
@click.option("-o", "--output", metavar="FILE", required=True, help="Where to write the page.")
@click.option(
    "--word", "words", metavar="WORD", multiple=True, help="Put this word on the map. May be repeated."
)
@view_options
@force_option
@json_option
@word_pairs_option
@pair_columns_option
@analogies_option
@analogy_columns_option
@corpus_option
@reader_options
def report(
    model_path: str,
    output: str,
    words: tuple[str, ...],
    view: View,
    force: bool,
    as_json: bool,
    word_pairs: tuple[str, ...],
    pair_columns: list[str | int] | None,
    analogies: tuple[str, ...],
    analogy_columns: list[str | int] | None,
    corpus: tuple[str, ...],
    reader: Reader,
) -> None:
    """Write one self-contained web page: a map of words, their neighbours and collocates, loss and scores.

    With --corpus, it also plots the vectors against PMI in that text.
    """
    path = checked_output(output, force, [model_path, *corpus, *word_pairs, *analogies])
    model = load_model(model_path)
    vectors = view.of(model)
    wanted = [find_word(model.wv, word) for word in words]
    own = own_scores(vectors, word_pairs, analogies, pair_columns, analogy_columns)
    text = reader.for_vectors(model.wv, corpus, [model_path, path])
    pmi = pmi_for(vectors, text, int(model.window)) if text else None
    # The page's libraries take seconds to import, which other commands should not wait for.
    from gensim_pmivec._cli.report.contents import report_page

    html = report_page(Path(redact_url(model_path)).name, model, vectors, view.kind, wanted, own, pmi)
    write_page(path, html)
    show({"files": [output]}, printable(f"wrote {output}"), as_json)
