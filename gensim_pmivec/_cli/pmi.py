"""`pmivec pmi`."""

import click

from gensim_pmivec._cli.models import find_word, load_model, model_argument
from gensim_pmivec._cli.terminal import columns, json_option, show


@click.command()
@model_argument
@click.argument("word")
@click.argument("other", metavar="[WORD]", required=False)
@click.option("-n", "--top", metavar="N", type=click.IntRange(min=1), default=10, help="How many to list.")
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
