"""`pmivec evaluate`, `report`, `evaluate-sessions` and `evaluate-graph`: the commands that give scores."""

from pathlib import Path
from typing import Any

import click

from gensim_pmivec import evaluation, workflows
from gensim_pmivec._cli.models import View, find_word, model_argument, view_options
from gensim_pmivec._cli.options import (
    checked_options,
    column_list,
    force_option,
    grouped,
    keep_seen_option,
    require_companions,
    setting_options,
    top_option,
)
from gensim_pmivec._cli.terminal import json_option, quiet_option, show
from gensim_pmivec._cli.text import (
    Reader,
    edge_files,
    encoding_option,
    event_options,
    reader_options,
    table_options,
    text_files,
    walk_options,
)
from gensim_pmivec._io.outputs import checked_output
from gensim_pmivec._io.paths import redact_url
from gensim_pmivec._pages import printable
from gensim_pmivec.callbacks import ProgressBar
from gensim_pmivec.workflows._models import load_model

_COLUMNS: dict[str, Any] = {"type": column_list, "help": "Their columns, by name or from 0."}
_test_set_options = grouped(
    "test_sets",
    dict,
    click.option(
        "--word-pairs", metavar="FILE", multiple=True, help="Also score these rated pairs of words."
    ),
    click.option("--pair-columns", metavar="A,B,RATING", **_COLUMNS),
    click.option("--analogies", metavar="FILE", multiple=True, help="Also score these analogies."),
    click.option("--analogy-columns", metavar="A,B,C,D", **_COLUMNS),
)
_COMPANIONS = {"pair_columns": "word_pairs", "analogy_columns": "analogies"}
_COMPANIONS |= dict.fromkeys(["field", "format", "paragraphs", "tokenized"], "corpus")
_corpus_option = click.option(
    "--corpus", metavar="TEXT", multiple=True, help="Text to count PMI in, read as the next options say."
)


@click.command(short_help="Score a model on standard tests, and against a corpus.")
@model_argument
@view_options
@json_option
@_test_set_options
@_corpus_option
@reader_options
def evaluate(
    model_path: str, view: View, as_json: bool, test_sets: dict[str, Any], corpus: list[str], reader: Reader
) -> None:
    """Score a model on the English tests that come with gensim, and on any of your own.

    An English test is left out if the model knows less than half of its words.

    With --corpus, also score how closely the vectors follow PMI in that text, in any language.
    """
    require_companions(_COMPANIONS)
    model = load_model(model_path)
    text = reader.for_vectors(model.wv, corpus, [model_path])
    vectors = view.of(model, reader.quiet)
    scores = workflows.evaluate_vectors(vectors, corpus=text, window=int(model.window), **test_sets)
    table = str(scores)
    if scores.scores.keys() == scores.left_out.keys():
        table += "\nTo score this model, give --word-pairs or --analogies that suit it, or use --corpus."
    data = {"vectors": view.kind, "scores": scores.to_dict(), "left_out": scores.left_out}
    show({"model": redact_url(model_path), **data}, table, as_json)


@click.command(short_help="Write a web page about a model.")
@model_argument
@click.option("-o", "--output", metavar="FILE", required=True, help="Where to write the page.")
@click.option("--word", "words", metavar="WORD", multiple=True, help="Put this on the map. May be repeated.")
@view_options
@force_option
@json_option
@_test_set_options
@_corpus_option
@reader_options
def report(
    model_path: str,
    output: str,
    words: list[str],
    view: View,
    force: bool,
    as_json: bool,
    test_sets: dict[str, Any],
    corpus: list[str],
    reader: Reader,
) -> None:
    """Write one self-contained web page: a map of words, their neighbours and collocates, loss and scores.

    With --corpus, it also plots the vectors against PMI in that text.
    """
    require_companions(_COMPANIONS)
    checked_output(output, force, [model_path, *corpus, *test_sets["word_pairs"], *test_sets["analogies"]])
    model = load_model(model_path)
    # The page's libraries take seconds to import, which other commands should not wait for.
    from gensim_pmivec.report import write_report

    write_report(
        model,
        output,
        words=[find_word(model.wv, word) for word in words],
        corpus=reader.for_vectors(model.wv, corpus, [model_path, output]),
        vectors=view.of(model, reader.quiet),
        title=Path(redact_url(model_path)).name,
        **test_sets,
    )
    show({"files": [output]}, printable(f"wrote {output}"), as_json)


@click.command(short_help="Find how well a table of events can be recommended from.")
@click.argument("tables", metavar="TEXT...", nargs=-1, required=True)
@event_options
@keep_seen_option
@top_option
@table_options
@json_option
@setting_options
def evaluate_sessions(
    tables: list[str],
    events: dict[str, Any],
    keep_seen: bool,
    top: int,
    reader: Reader,
    as_json: bool,
    **options: Any,
) -> None:
    """Hide the last item of some sessions, train on the rest, and score the recommendations.

    Popularity and plain counts are scored beside the model, which is not saved.
    """
    settings = checked_options(options) | {"callbacks": [] if reader.quiet else [ProgressBar()]}
    sessions = reader.open_events(tables, events)
    scores = workflows.evaluate_sessions(sessions, topn=top, exclude_seen=not keep_seen, **settings)
    show({"top": top, "scores": scores.to_dict()}, str(scores), as_json)


@click.command(short_help="Find how well a graph's vectors predict its links and labels.")
@click.argument("edge_lists", metavar="TEXT...", nargs=-1, required=True)
@click.option("--labels", metavar="FILE", help="Rows of a node and a label, to score classification too.")
@click.option("--label-columns", metavar="NODE,LABEL", **_COLUMNS)
@walk_options
@encoding_option
@quiet_option
@json_option
@setting_options
def evaluate_graph(
    edge_lists: list[str],
    labels: str | None,
    label_columns: list[str | int] | None,
    walks: dict[str, Any],
    encoding: str,
    quiet: bool,
    as_json: bool,
    **options: Any,
) -> None:
    """Hide a tenth of an edge list, train on the rest, and score link prediction beside degree alone.

    The model is not saved.
    """
    require_companions({"label_columns": "labels"})
    settings = checked_options(options) | {"callbacks": [] if quiet else [ProgressBar()]}
    pairs = evaluation.read_node_labels(labels, columns=label_columns, encoding=encoding) if labels else None
    edges = edge_files(text_files(edge_lists, [labels] if labels else []))
    scores = workflows.evaluate_graph(edges, labels=pairs, encoding=encoding, **walks, **settings)
    show({"scores": scores.to_dict()}, str(scores), as_json)
