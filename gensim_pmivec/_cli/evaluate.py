"""`pmivec evaluate`."""

import click

from gensim_pmivec import evaluation
from gensim_pmivec._cli.models import load_model, model_argument, vectors_of, vectors_option
from gensim_pmivec._cli.terminal import json_option, show
from gensim_pmivec._cli.text import Reader, corpus_option, reader_options


@click.command(short_help="Score a model on standard tests, and against a corpus.")
@model_argument
@vectors_option
@json_option
@click.option("--word-pairs", metavar="FILE", multiple=True, help="Also score these rated pairs of words.")
@click.option("--analogies", metavar="FILE", multiple=True, help="Also score these analogies.")
@corpus_option
@reader_options
def evaluate(
    model_path: str,
    kind: str,
    as_json: bool,
    word_pairs: tuple[str, ...],
    analogies: tuple[str, ...],
    corpus: tuple[str, ...],
    reader: Reader,
) -> None:
    """Score a model on the English tests that come with gensim, and on any of your own.

    With --corpus, also score how closely the vectors follow PMI in that text, in any language.
    """
    model = load_model(model_path)
    vectors = vectors_of(model, kind)
    own = {f"{path}, Spearman": evaluation.word_similarity(vectors, path) for path in word_pairs}
    own |= {f"{path}, accuracy": evaluation.analogy_accuracy(vectors, path) for path in analogies}
    words = reader.corpus_for(model, corpus, [model_path])
    standard = evaluation.evaluate(vectors, corpus=words, window=int(model.window))
    report = evaluation.Report(standard.scores | own)
    show({"model": model_path, "vectors": kind, "scores": report.to_dict()}, str(report), as_json)
