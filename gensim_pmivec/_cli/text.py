"""The options that say how to read text, tables of events and edge lists."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import click
from gensim.models import KeyedVectors

from gensim_pmivec._cli.options import (
    POSITIVE,
    column_list,
    grouped,
    name_or_place,
    refuse_together,
    require_companions,
)
from gensim_pmivec._cli.terminal import quiet_option
from gensim_pmivec._corpus.events import Events
from gensim_pmivec._corpus.formats import FORMATS, is_named_as_prose
from gensim_pmivec._corpus.raw import RawText
from gensim_pmivec._corpus.recipe import Recipe, recipe_of
from gensim_pmivec._io.paths import FilePath, is_remote, local_path
from gensim_pmivec._io.tables import Column
from gensim_pmivec._io.text_files import find_files
from gensim_pmivec._storage.side_files import side_files_of
from gensim_pmivec.errors import InputError


@dataclass(frozen=True)
class Reader:
    format: str | None
    encoding: str
    errors: str
    quiet: bool
    tokenized: bool | None = None
    paragraphs: bool = False
    whole_files: bool = False
    field: Column | None = None

    def open(self, files: Sequence[FilePath]) -> RawText:
        """Check the files and options, reading nothing."""
        options = {name: value for name, value in vars(self).items() if name not in ("tokenized", "quiet")}
        return RawText(files, tokenizer=str.split if self.tokenized else None, **options)

    def open_other(self, files: Sequence[FilePath]) -> RawText:
        """Open text beside the main one, which may be prose where that has fields."""
        is_prose = not self.format and all(map(is_named_as_prose, files))
        return (replace(self, field=None) if is_prose else self).open(files)

    def open_events(self, files: Sequence[FilePath], events: dict[str, Any]) -> Events:
        if not events:
            raise click.UsageError("name the table's columns with --item and --session")
        return Events(files, **events, format=self.format, encoding=self.encoding, errors=self.errors)

    def for_vectors(
        self, vectors: KeyedVectors, paths: Sequence[str], others: Sequence[str]
    ) -> RawText | None:
        """Open any text, to be split as the vectors' own was, unless an option says otherwise."""
        recipe = recipe_of(vectors) if self.tokenized is None else Recipe(self.tokenized)
        return self.open(text_files(paths, others)).following(recipe) if paths else None


def text_files(paths: Sequence[str], others: Sequence[FilePath]) -> list[FilePath]:
    """List the files, without `others`: the models, outputs and held-out text that a folder may hold too."""
    local = [Path(os.path.realpath(local_path(path))) for path in others if not is_remote(path)]
    left_out = {file for path in local for file in (path, *side_files_of(path))}
    files = [file for file in find_files(paths) if is_remote(file) or Path(file).resolve() not in left_out]
    if not files:
        raise InputError(f"{', '.join(paths)} has nothing but held-out text and this run's own files")
    return files


def edge_files(files: Sequence[FilePath]) -> list[FilePath]:
    """Turn local names into paths, since `RandomWalks` takes a list of strings for an edge."""
    return [file if is_remote(file) else Path(file) for file in files]


def _events(**columns: Any) -> dict[str, Any]:
    """Return the arguments for `Events`, or none if the input is text."""
    require_companions({"item": "session", "session": "item", "time": "item", "since": "time"})
    refuse_together("item", ["tokenized", "paragraphs", "field"])
    return {name: value for name, value in columns.items() if value is not None}


encoding_option = click.option("--encoding", metavar="NAME", default="utf-8", help="The text's encoding.")
_FILE_OPTIONS = [
    click.option("--format", type=click.Choice(FORMATS), help="The format, if the suffix does not tell."),
    encoding_option,
    click.option(
        "--errors", metavar="NAME", default="strict", help="For bad bytes: strict, replace, ignore."
    ),
    quiet_option,
]
_RECORD_OPTIONS = [
    click.option("--paragraphs", is_flag=True, help="Join lines up to a blank one, for hard-wrapped prose."),
    click.option(
        "--field",
        metavar="NAME",
        type=name_or_place,
        help="The text's key or column, or its place from 0; form or lemma in CoNLL-U.",
    ),
    *_FILE_OPTIONS,
]
table_options = grouped("reader", Reader, *_FILE_OPTIONS)
_TOKENIZED = click.option(
    "--tokenized/--no-tokenized",
    default=None,
    help="Split at white space only, and keep case and punctuation. A model remembers this.",
)
_WHOLE_FILES = click.option("--whole-files", is_flag=True, help="A file of plain text is one document.")
reader_options = grouped("reader", Reader, _TOKENIZED, *_RECORD_OPTIONS)
document_options = grouped("reader", Reader, _WHOLE_FILES, *_RECORD_OPTIONS)
fitting_options = grouped("reader", Reader, _TOKENIZED, _WHOLE_FILES, *_RECORD_OPTIONS)

_COLUMN: dict[str, Any] = {"metavar": "COLUMN", "type": name_or_place}
event_options = grouped(
    "events",
    _events,
    click.option("--item", **_COLUMN, help="Read events, with the item in this column, by name or from 0."),
    click.option("--session", **_COLUMN, help="The column of each event's visit or customer."),
    click.option("--time", **_COLUMN, help="The column of its time.  [default: the order of the rows]"),
    click.option("--since", metavar="TIME", help="Leave out events before this date, or this number."),
)

walk_options = grouped(
    "walks",
    dict,
    click.option(
        "--directed/--no-directed",
        default=None,
        help="Walk an edge only from its source to its target.  [default: if the format says]",
    ),
    click.option(
        "--weighted/--no-weighted", default=None, help="Use weights.  [default: if the file names them]"
    ),
    click.option(
        "--columns", metavar="A,B[,W]", type=column_list, help="Source, target and weight, by name or from 0."
    ),
    click.option("--p", metavar="X", type=POSITIVE, default=1.0, help="node2vec's p. Lower steps back more."),
    click.option("--q", metavar="X", type=POSITIVE, default=1.0, help="node2vec's q. Lower moves away more."),
    click.option("--num-walks", metavar="N", default=10, help="Walks from each node in an epoch."),
    click.option("--walk-length", metavar="N", default=80, help="The nodes in a walk."),
)
