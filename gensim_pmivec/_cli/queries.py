"""`pmivec similar` and `pmivec pmi`: questions about words."""

import click

from gensim_pmivec._cli.models import find_word, load_model, model_argument
from gensim_pmivec._cli.terminal import columns, json_option, quiet_option, show
from gensim_pmivec._cli.views import View, view_options
from gensim_pmivec._vectors.keyed import nearest

top_option = click.option(
    "-n", "--top", metavar="N", type=click.IntRange(min=1), default=10, help="How many to list."
)


@click.command(short_help="List the words nearest in meaning to some words.")
@model_argument
@click.argument("words", metavar="WORD...", nargs=-1, required=True)
@click.option("--minus", metavar="WORD", multiple=True, help="A word to subtract. May be repeated.")
@top_option
@view_options
@quiet_option
@json_option
def similar(
    model_path: str,
    words: tuple[str, ...],
    minus: tuple[str, ...],
    top: int,
    view: View,
    quiet: bool,
    as_json: bool,
) -> None:
    """List the words nearest, by cosine, to WORD or to the mean of several.

    For an analogy: pmivec similar MODEL king woman --minus man
    """
    vectors = view.of(load_model(model_path))
    is_text = isinstance(vectors.index_to_key[0], str)
    remedy = "; --vectors subword gives a vector to any word" if is_text else ""
    added, subtracted = ([find_word(vectors, word, remedy) for word in group] for group in (words, minus))
    if sorted(map(str, added)) == sorted(map(str, subtracted)):
        raise ValueError("the words cancel out")
    found = nearest(vectors, added, subtracted, top)
    results = [{"word": word, "cosine": cosine} for word, cosine in found]
    text = columns((word, f"{cosine: .3f}") for word, cosine in found)
    show({"words": added, "minus": subtracted, "similar": results}, text, as_json)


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
    key = find_word(model.wv, word)
    if other is None:
        best = model.most_associated(key, topn=top)
        results = [{"word": collocate, "pmi": value} for collocate, value in best]
        text = columns((collocate, f"{value: .3f}") for collocate, value in best) or "no collocates"
        show({"words": [key], "associated": results}, text, as_json)
    else:
        pair = [key, find_word(model.wv, other)]
        value = model.pmi(*pair)
        show({"words": pair, "pmi": value}, f"{value:.3f}", as_json)
