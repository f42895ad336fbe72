"""`pmivec evaluate`, and the scoring that `pmivec report` shares with it."""

from collections.abc import Sequence

import click
from gensim.models import KeyedVectors

from gensim_pmivec import evaluation
from gensim_pmivec._cli.models import load_model, model_argument
from gensim_pmivec._cli.terminal import json_option, show
from gensim_pmivec._cli.text import Reader, corpus_option, reader_options
from gensim_pmivec._cli.views import View, view_options
from gensim_pmivec._io.paths import redact_url
from gensim_pmivec._io.tables import Column
from gensim_pmivec.evaluation._scores import reportable_scores

word_pairs_option = click.option(
    "--word-pairs", metavar="FILE", multiple=True, help="Also score these rated pairs of words."
)
analogies_option = click.option(
    "--analogies", metavar="FILE", multiple=True, help="Also score these analogies."
)


def _columns(context: click.Context, option: click.Parameter, text: str | None) -> list[Column] | None:
    if text is None:
        return None
    return [int(each) if each.isdecimal() else each for each in map(str.strip, text.split(","))]


pair_columns_option = click.option(
    "--pair-columns", metavar="A,B,RATING", callback=_columns, help="Their columns, by name or from 0."
)
analogy_columns_option = click.option(
    "--analogy-columns", metavar="A,B,C,D", callback=_columns, help="Their columns, by name or from 0."
)
NO_SCORES = (
    "To score this model, give test sets that suit it with --word-pairs or --analogies, or use --corpus."
)


@click.command(short_help="Score a model on standard tests, and against a corpus.")
@model_argument
@view_options
@json_option
@word_pairs_option
@pair_columns_option
@analogies_option
@analogy_columns_option
@corpus_option
@reader_options
def evaluate(
    model_path: str,
    view: View,
    as_json: bool,
    word_pairs: tuple[str, ...],
    pair_columns: list[str | int] | None,
    analogies: tuple[str, ...],
    analogy_columns: list[str | int] | None,
    corpus: tuple[str, ...],
    reader: Reader,
) -> None:
    """Score a model on the English tests that come with gensim, and on any of your own.

    An English test is left out if the model knows less than half of its words.

    With --corpus, also score how closely the vectors follow PMI in that text, in any language.
    """
    model = load_model(model_path)
    vectors = view.of(model)
    own = own_scores(vectors, word_pairs, analogies, pair_columns, analogy_columns)
    words = reader.for_vectors(model.wv, corpus, [model_path])
    standard = evaluation.evaluate(vectors, corpus=words, window=int(model.window))
    report = evaluation.Report(standard.scores | own, standard.left_out)
    data = {
        "model": redact_url(model_path),
        "vectors": view.kind,
        "scores": report.to_dict(),
        "left_out": report.left_out,
    }
    show(data, str(report) if reportable_scores(report) else f"{report}\n{NO_SCORES}", as_json)


def own_scores(
    vectors: KeyedVectors,
    word_pairs: Sequence[str],
    analogies: Sequence[str],
    pair_columns: list[Column] | None,
    analogy_columns: list[Column] | None,
) -> dict[str, evaluation.Score]:
    scores = {
        f"{redact_url(path)}, Spearman": evaluation.word_similarity(
            vectors, evaluation.read_word_pairs(path, columns=pair_columns)
        )
        for path in word_pairs
    }
    return scores | {
        f"{redact_url(path)}, accuracy": evaluation.analogy_accuracy(
            vectors, evaluation.read_analogies(path, columns=analogy_columns)
        )
        for path in analogies
    }
