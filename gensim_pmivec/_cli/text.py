"""The options that say how to read text, and that text as a corpus."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import click
from gensim.models import KeyedVectors
from tqdm import tqdm

from gensim_pmivec._cli.options import grouped
from gensim_pmivec._cli.terminal import quiet_option
from gensim_pmivec._corpus.corpus import Corpus
from gensim_pmivec._corpus.formats import FORMATS, is_named_as_prose
from gensim_pmivec._corpus.raw import RawText
from gensim_pmivec._corpus.recipe import Recipe, recipe_of
from gensim_pmivec._io.paths import FilePath, is_remote, local_path
from gensim_pmivec._io.tables import Column
from gensim_pmivec._io.text_files import find_files
from gensim_pmivec._storage.side_files import side_files_of
from gensim_pmivec.errors import InputError


def name_or_place(text: str) -> Column:
    return int(text) if str(text).isdecimal() else text


encoding_option = click.option("--encoding", metavar="NAME", default="utf-8", help="The text's encoding.")
_TEXT_OPTIONS = [
    click.option(
        "--tokenized/--no-tokenized",
        default=None,
        help="Split at white space only, and keep case and punctuation. A model remembers this.",
    ),
    click.option("--paragraphs", is_flag=True, help="Join lines up to a blank one, for hard-wrapped prose."),
    click.option(
        "--field",
        metavar="NAME",
        type=name_or_place,
        help="The text's key or column, or its place from 0; form or lemma in CoNLL-U.",
    ),
]
_FILE_OPTIONS = [
    click.option(
        "--format", type=click.Choice(FORMATS), help="The text's format, if its suffix does not tell."
    ),
    encoding_option,
    click.option(
        "--errors", metavar="NAME", default="strict", help="For bad bytes: strict, replace or ignore."
    ),
    quiet_option,
]

corpus_option = click.option(
    "--corpus",
    metavar="TEXT",
    multiple=True,
    help="Text to count PMI in, read as the next options say. May be repeated.",
)


@dataclass(frozen=True)
class Reader:
    format: str | None
    encoding: str
    errors: str
    quiet: bool
    tokenized: bool | None = None
    paragraphs: bool = False
    field: Column | None = None

    def open(self, paths: Sequence[FilePath]) -> RawText:
        """Check the paths and options, reading nothing."""
        options = {name: value for name, value in vars(self).items() if name not in ("tokenized", "quiet")}
        return RawText(paths, tokenizer=str.split if self.tokenized else None, **options)

    def for_other(self, files: Sequence[FilePath]) -> "Reader":
        """For text beside the main one, which may be prose where that has fields."""
        return replace(self, field=None) if not self.format and all(map(is_named_as_prose, files)) else self

    def for_vectors(
        self, vectors: KeyedVectors, paths: Sequence[str], outputs: Sequence[FilePath]
    ) -> RawText | None:
        """The text, split as the vectors' own was, unless an option says otherwise."""
        recipe = recipe_of(vectors) if self.tokenized is None else Recipe(self.tokenized)
        return self.open(text_files(paths, outputs)).following(recipe) if paths else None

    def count(self, corpus: Corpus, batch_words: int) -> dict[Any, int]:
        # The delay keeps the bar from coming before the message about a file that cannot be read.
        with tqdm(desc="reading", unit=" words", unit_scale=True, delay=0.5, disable=self.quiet) as bar:
            return corpus.count(batch_words, lambda batch: bar.update(len(batch.ids))).by_word


def text_files(paths: Sequence[str], others: Sequence[FilePath]) -> list[FilePath]:
    """A folder of text may also hold `others`: models with their side files, outputs, and held-out text."""
    local = [Path(local_path(path)).resolve() for path in others if not is_remote(path)]
    left_out = {file for path in local for file in (path, *side_files_of(path))}
    files = [file for file in find_files(paths) if is_remote(file) or Path(file).resolve() not in left_out]
    if not files:
        raise InputError(f"{', '.join(paths)} has nothing but held-out text and this run's own files")
    return files


reader_options = grouped("reader", Reader, [*_TEXT_OPTIONS, *_FILE_OPTIONS])
table_options = grouped("reader", Reader, _FILE_OPTIONS)
