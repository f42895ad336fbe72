"""`pmivec fit-encoder`, `encode`, `search` and `evaluate-search`: the commands for documents."""

from dataclasses import replace
from os.path import isfile
from time import perf_counter
from typing import Any

import click

from gensim_pmivec import evaluation, workflows
from gensim_pmivec._cli.options import (
    checked_options,
    column_list,
    force_option,
    name_or_place,
    options_for,
    top_option,
)
from gensim_pmivec._cli.terminal import columns, json_option, show
from gensim_pmivec._cli.text import Reader, document_options, fitting_options, text_files
from gensim_pmivec._core.hyperparameters import TABLE_DIMENSIONS
from gensim_pmivec._corpus.formats import format_by_name
from gensim_pmivec._io.tables import Column
from gensim_pmivec._pages import printable
from gensim_pmivec.documents._folder import BITS
from gensim_pmivec.documents._training import DEFAULTS
from gensim_pmivec.workflows._documents import encoder_files, vector_files

_COLUMN: dict[str, Any] = {"metavar": "COLUMN", "type": name_or_place}
_encoder_argument = click.argument("encoder")
_texts_argument = click.argument("texts", metavar="TEXT...", nargs=-1, required=True)
_id_option = click.option("--id", **_COLUMN, help="The column of each record's id, by name or from 0.")


@click.command(short_help="Fit an encoder of documents, for encode and search.")
@_texts_argument
@click.option("-o", "--output", metavar="FOLDER", required=True, help="Where to save the encoder.")
@click.option("--bits", type=click.Choice(list(map(str, BITS))), default="32", help="Fewer make it smaller.")
@force_option
@json_option
@fitting_options
@options_for(
    {"vector_size": TABLE_DIMENSIONS, **DEFAULTS, "seed": 1, "workers": None, "deterministic": False}
)
def fit_encoder(
    texts: list[str], output: str, bits: str, force: bool, as_json: bool, reader: Reader, **options: Any
) -> None:
    """Fit an encoder to the documents in TEXT: each row of a table, or each line of plain text.

    --window and --epochs are those of the word vectors that the fit starts from.
    """
    started = perf_counter()
    settings = checked_options(options)
    text = reader.open(text_files(texts, encoder_files(output)))
    encoder = workflows.fit_encoder(
        text, output, bits=int(bits), overwrite=force, progress=not reader.quiet, **settings
    )
    seconds = perf_counter() - started
    facts = {"vocabulary": len(encoder.table), "dimensions": encoder.vector_size}
    rows = [(name, f"{value:,}") for name, value in facts.items()]
    rows += [("time", f"{seconds:,.1f} s"), ("saved to", output)]
    show({"encoder": output, **facts, "seconds": round(seconds, 2)}, columns(rows), as_json)


@click.command(short_help="Write a vector for each document.")
@_encoder_argument
@_texts_argument
@click.option("-o", "--output", metavar="FILE", required=True, help="A name that ends in .npy or .parquet.")
@_id_option
@force_option
@json_option
@document_options
def encode(
    encoder: str, texts: list[str], output: str, id: Column | None, force: bool, as_json: bool, reader: Reader
) -> None:
    """Write a vector for each row of a table, or each line of plain text. A blank line is neither.

    A text that is missing, or has no known word, gets zeros. Each row's id, file and line are columns of
    the Parquet table, or beside NAME.npy are written to NAME.rows.jsonl.
    """
    text = reader.open(text_files(texts, encoder_files(encoder)))
    vectors = workflows.encode_documents(
        encoder, text, output, id=id, overwrite=force, progress=not reader.quiet
    )
    files = vector_files(output)
    zeros = int((~vectors.any(axis=1)).sum())
    line = f"wrote {len(vectors):,} vectors to {' and '.join(map(str, files))}"
    if zeros:
        line += f"; zeros for the {zeros:,} with no known word"
    data = {"files": files, "rows": len(vectors), "dimensions": vectors.shape[1], "zero_rows": zeros}
    show(data, printable(line), as_json)


@click.command(short_help="List the documents nearest in meaning to a query.")
@_encoder_argument
@click.argument("path", metavar="TEXT")
@click.argument("queries", metavar="QUERY...", nargs=-1, required=True)
@_id_option
@top_option
@json_option
@document_options
def search(
    encoder: str, path: str, queries: list[str], id: Column | None, top: int, as_json: bool, reader: Reader
) -> None:
    """List the documents in TEXT, a file or a folder, that are nearest to each QUERY.

    Put a query of several words in quotes. A result has its rank, its cosine, its id or else its file and
    line, and the start of its text.
    """
    if path.lower().endswith(".npy"):
        raise click.UsageError(f"{path} holds vectors, and search takes the texts that they were made from")
    for query in queries:
        if "." in query and isfile(query):  # noqa: PTH113 (Path raises on overlong names)
            raise click.UsageError(f"the query {query!r} is a file: to search several, give their folder")
    text = reader.open(text_files([path], encoder_files(encoder)))
    found = workflows.search_documents(encoder, text, queries, id=id, topn=top, progress=not reader.quiet)
    data = [{"query": query, "results": best} for query, best in zip(queries, found, strict=True)]
    lists = list(map(_listed, found))
    if len(queries) > 1:
        lists = [f"{printable(query)}\n{lines}" for query, lines in zip(queries, lists, strict=True)]
    show({"queries": data}, "\n\n".join(lists), as_json)


def _listed(results: list[dict[str, Any]]) -> str:
    rows = []
    for rank, result in enumerate(results, 1):
        name = result["id"] or f"{result['file']}:{result['line']}"
        rows.append((f"{rank:{len(str(len(results)))}} {result['cosine']: .3f}  {name}", result["start"]))
    return columns(rows) or "no known word"


@click.command(short_help="Score an encoder's search on your judgements, beside BM25.")
@_encoder_argument
@_texts_argument
@click.option("--id", **_COLUMN, required=True, help="The column of the documents' ids, by name or from 0.")
@click.option("--queries", metavar="FILE", required=True, help="A table of queries, with their ids.")
@click.option("--query-field", **_COLUMN, help="The column of their text.  [default: as --field]")
@click.option("--query-id", **_COLUMN, help="The column of their ids.  [default: as --id]")
@click.option("--judgements", "--qrels", metavar="FILE", required=True, help="TREC's qrels, or a table.")
@click.option("--judgement-columns", metavar="QUERY,DOC[,GRADE]", type=column_list, help="By name or from 0.")
@top_option
@json_option
@document_options
def evaluate_search(
    encoder: str,
    texts: list[str],
    id: Column,
    queries: str,
    query_field: Column | None,
    query_id: Column | None,
    judgements: str,
    judgement_columns: list[Column] | None,
    top: int,
    as_json: bool,
    reader: Reader,
) -> None:
    """Score search in the table TEXT by NDCG and recall, for the encoder and for BM25.

    A difference is the encoder's score less BM25's. If its interval holds 0, these queries show no winner.
    """
    grades = evaluation.read_judgements(judgements, columns=judgement_columns, encoding=reader.encoding)
    text = reader.open(text_files(texts, [*encoder_files(encoder), queries, judgements]))
    field = reader.field if query_field is None else query_field
    asked = replace(reader, field=field, format=None if format_by_name(queries) else reader.format)
    scores = workflows.evaluate_search(
        encoder,
        text,
        asked.open([queries]),
        grades,
        id=id,
        query_id=query_id,
        topn=top,
        progress=not reader.quiet,
    )
    show({"top": top, "scores": scores.to_dict()}, str(scores), as_json)
