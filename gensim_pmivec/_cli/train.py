"""`pmivec train`."""

from time import perf_counter
from typing import Any

import click

from gensim_pmivec._cli.options import (
    COUNT,
    POSITIVE,
    checked_options,
    grouped,
    keep_seen_option,
    refuse_together,
    require_companions,
    setting_options,
)
from gensim_pmivec._cli.terminal import columns, json_option, show
from gensim_pmivec._cli.text import (
    Reader,
    edge_files,
    event_options,
    reader_options,
    text_files,
    walk_options,
)
from gensim_pmivec._corpus.corpus import Corpus
from gensim_pmivec._graphs.walks import RandomWalks
from gensim_pmivec.callbacks import MEASURES
from gensim_pmivec.workflows import describe, train_model
from gensim_pmivec.workflows._models import overview_rows
from gensim_pmivec.workflows._training import check_outputs

_NEEDS = {
    "phrase_threshold": "phrases",
    "patience": "held_out",
    "min_delta": "held_out",
    "resume": "checkpoint",
    "stop_on": "held_out",
    "keep_seen": "stop_on",
    "start_limit": "start_from",
}
_NOT_FOR_GRAPHS = "item", "phrases", "held_out", "tokenized", "paragraphs", "field", "format", "errors"

# These are arguments of train_model, by the same names.
_run_options = grouped(
    "run",
    dict,
    click.option("--phrases", is_flag=True, help="Join pairs such as new_york, found by gensim's Phrases."),
    click.option("--phrase-threshold", metavar="X", type=POSITIVE, default=10.0, help="Higher gives fewer."),
    click.option("--start-from", metavar="FILE", help="Start from these vectors, or go on from this model."),
    click.option("--start-limit", metavar="N", type=click.IntRange(min=2), help="Keep so many of its words."),
    click.option("--checkpoint", metavar="FILE", help="Save the run here after every epoch."),
    click.option("--resume", is_flag=True, help="Go on from the checkpoint, if there is one yet."),
    click.option("--patience", metavar="N", type=COUNT, default=1, help="Epochs to wait for --held-out."),
    click.option("--min-delta", metavar="X", default=0.0, help="The least fall in its loss that counts."),
    click.option("--stop-on", type=click.Choice(MEASURES), default="loss", help="What to measure on it."),
)


@click.command(short_help="Train a model on text, events or a graph.")
@click.argument("texts", metavar="TEXT...", nargs=-1, required=True)
@click.option("-o", "--output", metavar="MODEL", required=True, help="Where to save the model.")
@click.option("--force", is_flag=True, help="Replace the model, and any checkpoint that is not resumed.")
@json_option
@reader_options
@event_options
@click.option("--graph", is_flag=True, help="Read edge lists, and train on random walks.")
@walk_options
@setting_options
@_run_options
@click.option("--held-out", metavar="TEXT", multiple=True, help="Stop when the loss on this text levels off.")
@keep_seen_option
def train(
    texts: tuple[str, ...],
    output: str,
    force: bool,
    as_json: bool,
    reader: Reader,
    events: dict[str, Any],
    graph: bool,
    walks: dict[str, Any],
    run: dict[str, Any],
    held_out: tuple[str, ...],
    keep_seen: bool,
    **options: Any,
) -> None:
    """Train a model on TEXT: files, folders or URLs, compressed or not.

    Each line is a sentence, and is split into lower-cased words unless it is --tokenized already.
    With --item and --session, each session in a table of events is a sentence.
    With --graph, each random walk on an edge list is.
    With --start-from, the model also has the words of published vectors, or of an earlier model.
    """
    started = perf_counter()
    require_companions(_NEEDS | dict.fromkeys(walks, "graph"))
    refuse_together("graph", _NOT_FOR_GRAPHS)
    refuse_together("start_from", ["phrases"])
    settings = checked_options(options)
    # This comes first, since the outputs are left out of the files, and would no longer be seen among them.
    check_outputs(output, run["checkpoint"], [*texts, *held_out], force, run["resume"])
    own_files = [name for name in (output, run["checkpoint"], run["start_from"]) if name]
    held_files = text_files(held_out, own_files) if held_out else []
    files = text_files(texts, [*own_files, *held_files])
    corpus: Corpus
    if graph:
        corpus = RandomWalks(edge_files(files), encoding=reader.encoding, **walks)
    else:
        corpus = reader.open_events(files, events) if events else reader.open(files)
    if held_out:
        run["held_out"] = reader.open_events(held_files, events) if events else reader.open_other(held_files)
    model = train_model(
        corpus,
        output,
        follow_recipe=reader.tokenized is None,
        exclude_seen=not keep_seen,
        overwrite=force,
        progress=not reader.quiet,
        **run,
        **settings,
    )
    facts, seconds = describe(model), perf_counter() - started
    rows = [*overview_rows(facts), ("time", f"{seconds:,.1f} s"), ("saved to", output)]
    show({"model": output, **facts, "seconds": round(seconds, 2)}, columns(rows), as_json)
