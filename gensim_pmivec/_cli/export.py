"""`pmivec info` and `pmivec export`: the commands that hand out what a model holds."""

import click

from gensim_pmivec._cli.models import View, model_argument, view_options
from gensim_pmivec._cli.options import COUNT, force_option
from gensim_pmivec._cli.terminal import columns, json_option, quiet_option, show
from gensim_pmivec._io.outputs import checked_output
from gensim_pmivec._io.paths import redact_url
from gensim_pmivec._pages import printable
from gensim_pmivec.workflows import describe, export_vectors
from gensim_pmivec.workflows._export import FORMATS, export_files
from gensim_pmivec.workflows._models import load_model, overview_rows, setting_rows


@click.command(short_help="Show a model's size, settings and loss.")
@model_argument
@json_option
def info(model_path: str, as_json: bool) -> None:
    """Show a model's size, settings and loss. MODEL may be a checkpoint."""
    facts = describe(load_model(model_path))
    text = f"{columns(overview_rows(facts))}\n\n{columns(setting_rows(facts))}"
    show({"model": redact_url(model_path), **facts}, text, as_json)


@click.command(short_help="Write a model's vectors for other tools.")
@model_argument
@click.option("-o", "--output", metavar="PATH", required=True, help="A file, or a folder for the projector.")
@click.option("--format", type=click.Choice(FORMATS), required=True, help="What to write.")
@click.option("-n", "--top", metavar="N", type=COUNT, help="Only the commonest N words.")
@view_options
@force_option
@quiet_option
@json_option
def export(
    model_path: str,
    output: str,
    format: str,
    top: int | None,
    view: View,
    force: bool,
    quiet: bool,
    as_json: bool,
) -> None:
    """Write the vectors as word2vec text or binary, as KeyedVectors, for fastText or for a projector.

    Of subword vectors, only keyedvectors and fasttext keep the n-grams. The projector is TensorFlow's.
    """
    model = load_model(model_path)
    files = export_files(output, format)
    for name in files:
        checked_output(name, force, [model_path])
    vectors = view.of(model, quiet)
    export_vectors(vectors, output, format, topn=top)
    count = min(top or len(vectors), len(vectors))
    text = printable(f"wrote {count:,} vectors to {' and '.join(map(str, files))}")
    show({"files": files, "vocabulary": count, "dimensions": vectors.vector_size}, text, as_json)
