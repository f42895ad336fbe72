"""`pmivec similar`."""

import click

from gensim_pmivec._cli.models import find_word, load_model, model_argument, vectors_of, vectors_option
from gensim_pmivec._cli.terminal import columns, json_option, show


@click.command()
@model_argument
@click.argument("words", metavar="WORD...", nargs=-1, required=True)
@click.option("--minus", metavar="WORD", multiple=True, help="A word to subtract. May be repeated.")
@click.option("-n", "--top", metavar="N", type=click.IntRange(min=1), default=10, help="How many to list.")
@vectors_option
@json_option
def similar(
    model_path: str, words: tuple[str, ...], minus: tuple[str, ...], top: int, kind: str, as_json: bool
) -> None:
    """List the words nearest, by cosine, to WORD or to the mean of several.

    For an analogy: pmivec similar MODEL king woman --minus man
    """
    vectors = vectors_of(load_model(model_path), kind)
    added, subtracted = ([find_word(vectors, word) for word in group] for group in (words, minus))
    if sorted(map(str, added)) == sorted(map(str, subtracted)):
        raise ValueError("the words cancel out")
    nearest = vectors.most_similar(added, subtracted, topn=top)
    results = [{"word": word, "cosine": cosine} for word, cosine in nearest]
    text = columns((word, f"{cosine: .3f}") for word, cosine in nearest)
    show({"words": added, "minus": subtracted, "similar": results}, text, as_json)
