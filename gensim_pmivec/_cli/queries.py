"""`pmivec similar` and `pmivec pmi`: questions about words."""

import warnings

import click
from gensim.models import KeyedVectors

from gensim_pmivec._cli.models import find_word, load_model, model_argument
from gensim_pmivec._cli.options import refuse_idle_options
from gensim_pmivec._cli.terminal import columns, json_option, show
from gensim_pmivec._cli.text import Reader, reader_options
from gensim_pmivec._cli.views import View, view_options
from gensim_pmivec._corpus.raw import RawText
from gensim_pmivec._keyed_vectors import nearest
from gensim_pmivec.errors import InputError
from gensim_pmivec.model import PMIVec

top_option = click.option(
    "-n", "--top", metavar="N", type=click.IntRange(min=1), default=10, help="How many to list."
)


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
    refuse_idle_options(
        dict.fromkeys(["tokenized", "paragraphs", "field", "format", "encoding", "errors"], "context")
    )
    if context and view.kind != "context":
        raise click.UsageError("--vectors does not go with --context")
    model = load_model(model_path)
    vectors, text = view.of(model), reader.for_vectors(model.wv, context, [model_path])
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
    for word in (word for word in words if word not in found):
        raise InputError(f"the text never has {word!r} near a word that the model knows")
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
    key, *others = (find_word(model.wv, each) for each in (word, other) if each is not None)
    try:
        model.pmi([key, *others], [key, *others])
    except KeyError as error:  # a word that was only given
        raise InputError(error.args[0]) from error
    if other is None:
        best = model.most_associated(key, topn=top)
        results = [{"word": collocate, "pmi": value} for collocate, value in best]
        text = columns((collocate, f"{value: .3f}") for collocate, value in best) or "no collocates"
        show({"words": [key], "associated": results}, text, as_json)
    else:
        pair = [key, *others]
        value = model.pmi(*pair)
        show({"words": pair, "pmi": value}, f"{value:.3f}", as_json)
