"""`pmivec train`."""

from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from time import perf_counter
from typing import Any

import click
import numpy as np
from gensim.models.phrases import ENGLISH_CONNECTOR_WORDS, FrozenPhrases, Phrases
from tqdm import tqdm

from gensim_pmivec import _resuming
from gensim_pmivec._cli.graphs import WALK_OPTIONS, Walking, walk_options
from gensim_pmivec._cli.info import describe, overview
from gensim_pmivec._cli.models import load_model
from gensim_pmivec._cli.options import refuse_idle_options, refuse_together
from gensim_pmivec._cli.outputs import checked_output
from gensim_pmivec._cli.sessions import EventColumns, event_options, keep_seen_option
from gensim_pmivec._cli.settings import checked_options, setting_options
from gensim_pmivec._cli.terminal import columns, json_option, show
from gensim_pmivec._cli.text import Reader, reader_options, text_files
from gensim_pmivec._core.settings import DEFAULTS
from gensim_pmivec._corpus.cache import Cache
from gensim_pmivec._corpus.checks import refuse_unsegmented
from gensim_pmivec._corpus.corpus import Corpus
from gensim_pmivec._corpus.iterables import Phrased
from gensim_pmivec._corpus.sources import by_recipe
from gensim_pmivec._io.paths import FilePath, redact_url
from gensim_pmivec._io.vector_files import check_pickle_name
from gensim_pmivec.callbacks import MEASURES, Checkpoint, EarlyStopping, ProgressBar
from gensim_pmivec.errors import InputError
from gensim_pmivec.model import PMIVec

_NEEDS = {
    "phrase_threshold": "phrases",
    "patience": "held_out",
    "min_delta": "held_out",
    "resume": "checkpoint",
    "stop_on": "held_out",
    "keep_seen": "stop_on",
    "start_limit": "start_from",
} | dict.fromkeys(WALK_OPTIONS, "graph")
_NOT_FOR_GRAPHS = "item", "phrases", "held_out", "tokenized", "paragraphs", "field", "format", "errors"


@click.command(short_help="Train a model on text, events or a graph.")
@click.argument("texts", metavar="TEXT...", nargs=-1, required=True)
@click.option("-o", "--output", metavar="MODEL", required=True, help="Where to save the model.")
@click.option("--force", is_flag=True, help="Replace the model, and any checkpoint that is not resumed.")
@json_option
@reader_options
@event_options
@click.option("--graph", is_flag=True, help="Read edge lists, and train on random walks.")
@walk_options
@click.option("--phrases", is_flag=True, help="Join pairs such as new_york, found by gensim's Phrases.")
@click.option(
    "--phrase-threshold",
    metavar="X",
    type=click.FloatRange(min=0, min_open=True),
    default=10.0,
    help="Higher gives fewer phrases.",
)
@click.option("--start-from", metavar="FILE", help="Start from these vectors, or go on from this model.")
@click.option(
    "--start-limit", metavar="N", type=click.IntRange(min=2), help="Keep so many of their commonest words."
)
@setting_options
@click.option(
    "--held-out", metavar="TEXT", multiple=True, help="Stop when the loss on this text stops falling."
)
@click.option(
    "--patience", metavar="N", type=click.IntRange(min=1), default=1, help="Epochs to wait for it to fall."
)
@click.option(
    "--min-delta", metavar="X", type=click.FloatRange(min=0), default=0.0, help="The least fall that counts."
)
@click.option(
    "--stop-on", type=click.Choice(MEASURES), default="loss", help="Follow the loss, or recommendations."
)
@keep_seen_option
@click.option("--checkpoint", metavar="FILE", help="Save the run here after every epoch.")
@click.option("--resume", is_flag=True, help="Go on from the checkpoint, if there is one yet.")
def train(
    texts: tuple[str, ...],
    output: str,
    force: bool,
    as_json: bool,
    reader: Reader,
    events: EventColumns,
    graph: bool,
    walking: Walking,
    phrases: bool,
    phrase_threshold: float,
    start_from: str | None,
    start_limit: int | None,
    held_out: tuple[str, ...],
    patience: int,
    min_delta: float,
    stop_on: str,
    keep_seen: bool,
    checkpoint: str | None,
    resume: bool,
    **options: Any,
) -> None:
    """Train a model on TEXT: files, folders or URLs, compressed or not.

    Each line is a sentence, and is split into lower-cased words unless it is --tokenized already.
    With --item and --session, each session in a table of events is a sentence.
    With --graph, each random walk on an edge list is.
    With --start-from, the model also has the words of published vectors, or of an earlier model.
    """
    started = perf_counter()
    refuse_idle_options(_NEEDS)
    refuse_together("graph", _NOT_FOR_GRAPHS)
    refuse_together("start_from", ["phrases"])
    settings = checked_options(options)
    model_path, checkpoint_path = _checked_outputs(output, checkpoint, force, resume, [*texts, *held_out])
    outputs = [path for path in (model_path, checkpoint_path) if path]
    held_out_files = text_files(held_out, outputs) if held_out else []
    files = text_files(texts, [*outputs, *held_out_files, *filter(None, [start_from])])
    begun = _open_checkpoint(checkpoint_path) if resume and checkpoint_path else None
    batch_words, stopper = DEFAULTS["batch_words"], None
    earlier = start_from and (begun or _started(start_from, start_limit, settings))
    is_ours = bool(earlier and earlier.train_count)
    # One of our models may replace itself, as it loses nothing by that.
    for path in filter(None, [checkpoint, None if is_ours else output] if start_from else []):
        checked_output(path, True, [str(start_from)])
    for name in filter(None, [output, checkpoint]):
        check_pickle_name(name)
    recipe = earlier.recipe if earlier else None

    with ExitStack() as caches:

        def cached(corpus: Corpus) -> Corpus:
            return caches.enter_context(Cache(corpus, batch_words))

        def read(reader: Reader, files: Sequence[FilePath]) -> Corpus:
            if events.item:
                return cached(events.open(files, reader))
            text = reader.open(files)
            return cached(
                by_recipe(text.following(recipe), recipe)
                if (recipe or is_ours) and reader.tokenized is None
                else text
            )

        if held_out:
            held_out_words = read(reader.for_other(held_out_files), held_out_files)
            held_out_words.count(batch_words)  # a bad file shows before the long work
        words = walking.on(walking.read(files, reader.encoding)) if graph else read(reader, files)
        by_word = {} if graph else reader.count(words, batch_words)
        if words.recipe and not words.recipe.tokenized:
            refuse_unsegmented(by_word, ", ".join(map(redact_url, texts)))
        if phrases:
            joiner = _learn_phrases(words, (DEFAULTS | settings)["min_count"], phrase_threshold, reader.quiet)
            reader.count(words := cached(Phrased(words, joiner)), batch_words)
        if held_out:
            held_out_words = cached(Phrased(held_out_words, joiner)) if phrases else held_out_words
            stopper = EarlyStopping(
                held_out_words,
                patience=patience,
                min_delta=min_delta,
                measure=stop_on,
                exclude_seen=not keep_seen,
            )
        callbacks = [each for each in (None if reader.quiet else ProgressBar(), stopper) if each]
        model = _run(words, settings, callbacks, checkpoint_path, begun, earlier or None)
    if np.isnan(model.loss_history).all():
        raise InputError("nothing was learned: the text needs lines of several words, or --paragraphs")
    model.save(model_path)
    _summarise(model, output, stopper, perf_counter() - started, as_json)


def _checked_outputs(
    output: str, checkpoint: str | None, force: bool, resume: bool, inputs: Sequence[str]
) -> tuple[Path, Path | None]:
    model_path = checked_output(output, force, inputs)
    if checkpoint is None:
        return model_path, None
    hint = "--resume to go on from it, or --force to start again"
    checkpoint_path = checked_output(checkpoint, force or resume, inputs, hint)
    if checkpoint_path.resolve() == model_path.resolve():
        raise InputError("the checkpoint and the model need different names")
    return model_path, checkpoint_path


def _learn_phrases(words: Corpus, min_count: int, threshold: float, quiet: bool) -> FrozenPhrases:
    with tqdm(iter(words), "finding phrases", unit=" sentences", unit_scale=True, disable=quiet) as sentences:
        return Phrases(
            sentences, max(min_count, 1), threshold, connector_words=ENGLISH_CONNECTOR_WORDS
        ).freeze()


def _started(path: str, limit: int | None, settings: dict[str, Any]) -> PMIVec:
    try:
        model = PMIVec.start_from(path, limit=limit, **settings)
    except TypeError as error:  # the file holds something else
        raise InputError(f"cannot start from {redact_url(path)}: {error}") from error
    return model


def _open_checkpoint(path: Path) -> PMIVec | None:
    try:
        return load_model(str(path)) if path.exists() else None
    except (ValueError, FileNotFoundError) as error:
        raise InputError(f"{error}; to start again, give --force in place of --resume") from error


def _run(
    words: Corpus,
    settings: dict[str, Any],
    callbacks: list[Any],
    checkpoint: Path | None,
    begun: PMIVec | None,
    earlier: PMIVec | None,
) -> PMIVec:
    if checkpoint and begun:
        _resuming.resume(begun, checkpoint, words, callbacks, settings)
        return begun
    if checkpoint:
        callbacks = [*callbacks, Checkpoint(checkpoint, overwrite=True)]
    if earlier is None:
        return PMIVec(words, callbacks=callbacks, **settings)
    earlier.update(words, callbacks=callbacks)
    return earlier


def _summarise(
    model: PMIVec, output: str, stopper: EarlyStopping | None, seconds: float, as_json: bool
) -> None:
    facts = describe(model) | {
        "stopped_early": bool(stopper and stopper.stopped),
        "seconds": round(seconds, 2),
    }
    rows = [*overview(facts), ("time", f"{seconds:,.1f} s"), ("saved to", output)]
    show({"model": output, **facts}, columns(rows), as_json)
