"""The options that say how to read text, and that text as a corpus."""

import codecs
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, fields, replace
from functools import partial, wraps
from pathlib import Path
from typing import Any

import click
from gensim.models.phrases import ENGLISH_CONNECTOR_WORDS, FrozenPhrases, Phrases
from tqdm import tqdm

from gensim_pmivec._adapter.vocabulary import was_tokenized
from gensim_pmivec._cli.terminal import quiet_option
from gensim_pmivec._paths import FilePath, is_remote, local_path, suffixes
from gensim_pmivec._storage.side_files import side_files_of
from gensim_pmivec._text.blocks import MadeText
from gensim_pmivec._text.corpus import Corpus, FileCorpus
from gensim_pmivec._text.raw import RawText
from gensim_pmivec._text.raw_files import FORMATS, can_be_read_again, find_files, is_named_as_prose
from gensim_pmivec._text.splitting import needs_raw_splitting
from gensim_pmivec.model import PMIVec

_OPTIONS = [
    click.option(
        "--tokenized", is_flag=True, help="Split at white space only, and keep case and punctuation."
    ),
    click.option("--paragraphs", is_flag=True, help="Join lines up to a blank one, for hard-wrapped prose."),
    click.option(
        "--field", metavar="NAME", help="The key or column with the text, in JSON Lines or a table."
    ),
    click.option(
        "--format", type=click.Choice(FORMATS), help="The text's format, if its suffix does not tell."
    ),
    click.option("--encoding", metavar="NAME", default="utf-8", help="The text's encoding."),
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
    tokenized: bool
    paragraphs: bool
    field: str | None
    format: str | None
    encoding: str
    quiet: bool

    def open(self, paths: Sequence[FilePath]) -> RawText:
        """Check the paths and options, reading nothing."""
        return RawText(
            paths, field=self.field, format=self.format, encoding=self.encoding, paragraphs=self.paragraphs
        )

    def words(self, text: RawText) -> FileCorpus:
        if self._is_ready(text):
            return FileCorpus([text._files[0][0]])
        return self._made(partial(text._blocks, tokenize=not self.tokenized), "reading")

    def learn_phrases(self, words: Corpus, min_count: int, threshold: float) -> FrozenPhrases:
        options = {"desc": "finding phrases", "unit": " sentences", "unit_scale": True, "disable": self.quiet}
        with tqdm(iter(words), **options) as sentences:
            counts = Phrases(sentences, max(min_count, 1), threshold, connector_words=ENGLISH_CONNECTOR_WORDS)
        return counts.freeze()

    def with_phrases(self, words: Corpus, phrases: FrozenPhrases | None) -> Corpus:
        if phrases is None:
            return words
        return self._made(lambda: (" ".join(phrases[sentence]) for sentence in words), "joining phrases")

    def for_other(self, files: Sequence[FilePath]) -> "Reader":
        """For text beside the main one, which may be prose where that has fields."""
        return replace(self, field=None) if not self.format and all(map(is_named_as_prose, files)) else self

    def corpus_for(self, model: PMIVec, paths: Sequence[str], outputs: Sequence[FilePath]) -> Corpus | None:
        """The text as words of a trained model: split, and joined into phrases, as its own text was."""
        if not paths:
            return None
        files = text_files(paths, outputs)
        text, tokenized = self.open(files), self.tokenized or was_tokenized(model)
        if tokenized is None and can_be_read_again(files[0]):
            tokenized = not needs_raw_splitting(next(text._blocks(tokenize=False), ""), model.wv.key_to_index)
        reader = replace(self, tokenized=bool(tokenized))
        return reader.with_phrases(reader.words(text), model.phrases)

    def _is_ready(self, text: RawText) -> bool:
        (path, format), *others = text._files
        plain = format == "text" and codecs.lookup(self.encoding).name == "utf-8" and not self.paragraphs
        local = not is_remote(path) and Path(path).is_file() and not suffixes(path)[1]
        return self.tokenized and plain and local and not others

    def _made(self, make_lines: Callable[[], Iterable[str]], title: str) -> FileCorpus:
        def lines() -> Iterator[str]:
            # The delay keeps the bar from coming before the message about a file that cannot be read.
            with tqdm(desc=title, unit=" characters", unit_scale=True, delay=0.5, disable=self.quiet) as bar:
                for line in make_lines():
                    bar.update(len(line))
                    yield line

        return FileCorpus([MadeText(lines)])


def text_files(paths: Sequence[str], others: Sequence[FilePath]) -> list[FilePath]:
    """A folder of text may also hold `others`: models with their side files, outputs, and held-out text."""
    local = [Path(local_path(path)).resolve() for path in others if not is_remote(path)]
    left_out = {file for path in local for file in (path, *side_files_of(path))}
    files = [file for file in find_files(paths) if is_remote(file) or Path(file).resolve() not in left_out]
    if not files:
        raise ValueError(f"{', '.join(paths)} has nothing but held-out text and this run's own files")
    return files


def reader_options(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command these options, as its one argument `reader`."""

    @wraps(command)
    def with_reader(**arguments: Any) -> None:
        reader = Reader(**{field.name: arguments.pop(field.name) for field in fields(Reader)})
        command(reader=reader, **arguments)

    result: Callable[..., None] = with_reader
    for option in reversed(_OPTIONS):
        result = option(result)
    return result
