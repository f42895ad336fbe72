"""`pmivec similar`, `pmi` and `recommend`: questions to a model."""

import warnings
from typing import Any

import click
from gensim.models import KeyedVectors

from gensim_pmivec._cli.models import View, find_word, model_argument, view_options
from gensim_pmivec._cli.options import keep_seen_option, require_companions, top_option
from gensim_pmivec._cli.terminal import columns, json_option, show
from gensim_pmivec._cli.text import Reader, event_options, reader_options, table_options, text_files
from gensim_pmivec._corpus.raw import RawText
from gensim_pmivec._io.paths import normalize_path
from gensim_pmivec._io.text_files import Decoding, lines_of
from gensim_pmivec._keyed_vectors import nearest
from gensim_pmivec._pages import printable, spelled
from gensim_pmivec._warning import warn
from gensim_pmivec.errors import InputError
from gensim_pmivec.model import PMIVec
from gensim_pmivec.workflows._models import load_model


@click.command(short_help="List the words nearest in meaning to some words.")
@model_argument
@click.argument("words", metavar="WORD...", nargs=-1, required=True)
@click.option("--minus", metavar="WORD", multiple=True, help="A word to subtract. May be repeated.")
@top_option
@click.option("--context", metavar="TEXT", multiple=True, help="Infer each WORD from its uses in this text.")
@view_options
@reader_options
@json_option
def similar(
    model_path: str,
    words: tuple[str, ...],
    minus: tuple[str, ...],
    top: int,
    context: tuple[str, ...],
    view: View,
    reader: Reader,
    as_json: bool,
) -> None:
    """List the words nearest, by cosine, to WORD or to the mean of several.

    For an analogy: pmivec similar MODEL king woman --minus man
    """
    require_companions(
        dict.fromkeys(["tokenized", "paragraphs", "field", "format", "encoding", "errors"], "context")
    )
    if context and view.kind != "context":
        raise click.UsageError("--vectors does not go with --context")
    model = load_model(model_path)
    text = reader.for_vectors(model.wv, context, [model_path])
    vectors = view.of(model, reader.quiet)
    is_text = isinstance(vectors.index_to_key[0], str)
    remedy = "; --context or --vectors subword gives a vector to any word" if is_text else ""
    added = list(words) if context else [find_word(vectors, word, remedy) for word in words]
    subtracted = [find_word(vectors, word, remedy) for word in minus]
    if sorted(map(str, added)) == sorted(map(str, subtracted)):
        raise InputError("the words cancel out")
    found = nearest(vectors, added, subtracted, top, None if text is None else _inferred(model, text, words))
    results = [{"word": word, "cosine": cosine} for word, cosine in found]
    lines = columns((word, f"{cosine: .3f}") for word, cosine in found)
    show({"words": added, "minus": subtracted, "similar": results}, lines, as_json)


def _inferred(model: PMIVec, text: RawText, words: tuple[str, ...]) -> KeyedVectors:
    model.recipe = model.recipe or text.recipe  # so that a typed word is split as the text is
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "left out, since")
        found = model.infer_vectors(text, words)
    missing = [word for word in words if word not in found]
    if missing:
        raise InputError(f"the text never has {missing[0]!r} near a word that the model knows")
    return found


@click.command(short_help="List a word's collocates, or give the PMI of two words.")
@model_argument
@click.argument("word")
@click.argument("other", metavar="[WORD]", required=False)
@top_option
@json_option
def pmi(model_path: str, word: str, other: str | None, top: int, as_json: bool) -> None:
    """List the words of highest PMI with WORD, or give the PMI of two words.

    PMI is the model's estimate of how much more often than by chance two words meet, in nats.
    """
    model = load_model(model_path)
    keys = [find_word(model.wv, each) for each in (word, other) if each is not None]
    if other is None:
        best = model.most_associated(keys[0], topn=top)
        results = [{"word": collocate, "pmi": value} for collocate, value in best]
        text = columns((collocate, f"{value: .3f}") for collocate, value in best) or "no collocates"
        show({"words": keys, "associated": results}, text, as_json)
    else:
        value = model.pmi(*keys)
        show({"words": keys, "pmi": value}, f"{value:.3f}", as_json)


@click.command(short_help="Recommend the next items for a history, or for many.")
@model_argument
@click.argument("items", metavar="[ITEM]...", nargs=-1)
@click.option("--histories", metavar="FILE", multiple=True, help="A table of events, in place of ITEM.")
@event_options
@click.option("--candidates", metavar="FILE", help="Recommend only these items, one on each line.")
@keep_seen_option
@top_option
@table_options
@json_option
def recommend(
    model_path: str,
    items: tuple[str, ...],
    histories: tuple[str, ...],
    events: dict[str, Any],
    candidates: str | None,
    keep_seen: bool,
    top: int,
    reader: Reader,
    as_json: bool,
) -> None:
    """Recommend what comes after ITEM..., oldest first, or after each session in a table of events."""
    require_companions({"item": "histories"})
    if bool(items) == bool(histories):
        raise click.UsageError("give either the items of one history, or a table of events as --histories")
    model = load_model(model_path)
    table = reader.open_events(text_files(histories, [model_path]), events) if histories else None
    sessions = dict(table.sessions()) if table else {"": list(items)}
    keys = {spelled(key): key for key in model.wv.index_to_key}
    unknown = [item for item in items if item not in keys]
    if unknown:
        warn(f"the model does not know {', '.join(map(repr, unknown))}")
    known = [[keys[item] for item in history if item in keys] for history in sessions.values()]
    if table and 2 * sum(map(len, known)) < sum(map(len, sessions.values())):
        warn("the model does not know most of the items in these histories")
    allowed = None if candidates is None else _read_candidates(candidates, keys, reader)
    found = model.recommend(known, top, exclude_seen=not keep_seen, candidates=allowed)
    lists = dict(zip(sessions, found, strict=True))
    data = {name: [{"item": item, "score": score} for item, score in best] for name, best in lists.items()}
    if table:
        rows = ((name, item, f"{score:.3f}") for name, best in lists.items() for item, score in best)
        show({"sessions": data}, "\n".join("\t".join(map(printable, row)) for row in rows), as_json)
    else:
        text = columns((item, f"{score: .3f}") for item, score in lists[""])
        show({"history": list(items), "recommended": data[""]}, text, as_json)


def _read_candidates(path: str, keys: dict[str, Any], reader: Reader) -> list[Any]:
    lines = lines_of(Decoding(reader.encoding, reader.errors).read(normalize_path(path)))
    found = [keys[name] for name in (line.strip().strip('"') for line in lines) if name in keys]
    if not found:
        raise InputError(f"no line of {normalize_path(path)} is an item that the model knows")
    return found
