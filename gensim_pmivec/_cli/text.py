"""The options that say how to read text, and text turned once into a file of words."""

import codecs
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, fields, replace
from functools import wraps
from pathlib import Path
from typing import Any

import click
from gensim.models.phrases import ENGLISH_CONNECTOR_WORDS, FrozenPhrases, Phrases
from smart_open.compression import get_supported_extensions
from tqdm import tqdm

from gensim_pmivec._adapter.vocabulary import was_tokenized
from gensim_pmivec._paths import FilePath
from gensim_pmivec._storage.atomic import owner_of
from gensim_pmivec._text.corpus import FileCorpus
from gensim_pmivec._text.raw import RawText
from gensim_pmivec._text.raw_files import FORMATS, find_files, is_named_as_prose
from gensim_pmivec.model import PMIVec

_OPEN_FILES = Path("/proc/self/fd")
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
    click.option("-q", "--quiet", is_flag=True, help="Show no progress."),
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

    def open(self, paths: Sequence[str]) -> RawText:
        """Check the paths and options, reading nothing."""
        return RawText(
            paths, field=self.field, format=self.format, encoding=self.encoding, paragraphs=self.paragraphs
        )

    def words_file(self, text: RawText, scratch: ExitStack) -> str:
        """A file for `corpus_file`, which lasts as long as `scratch`."""
        if self._is_ready(text):
            return text._files[0][0]
        blocks = text._blocks(tokenize=not self.tokenized)
        return self._write(blocks, "reading", scratch)

    def learn_phrases(self, words_file: str, min_count: int, threshold: float) -> FrozenPhrases:
        options = {"desc": "finding phrases", "unit": " sentences", "unit_scale": True, "disable": self.quiet}
        with tqdm(iter(FileCorpus([words_file])), **options) as sentences:
            counts = Phrases(sentences, max(min_count, 1), threshold, connector_words=ENGLISH_CONNECTOR_WORDS)
        return counts.freeze()

    def join_phrases(self, words_file: str, phrases: FrozenPhrases | None, scratch: ExitStack) -> str:
        if phrases is None:
            return words_file
        lines = (" ".join(phrases[sentence]) for sentence in FileCorpus([words_file]))
        return self._write(lines, "joining phrases", scratch)

    def for_other(self, files: Sequence[str]) -> "Reader":
        """For text beside the main one, which may be prose where that has fields."""
        return replace(self, field=None) if not self.format and all(map(is_named_as_prose, files)) else self

    def corpus_for(
        self, model: PMIVec, paths: Sequence[str], outputs: Sequence[FilePath], scratch: ExitStack
    ) -> str | None:
        """The text as words of a trained model: split, and joined into phrases, as its own text was."""
        if not paths:
            return None
        reader = replace(self, tokenized=self.tokenized or was_tokenized(model))
        words_file = reader.words_file(reader.open(text_files(paths, outputs)), scratch)
        return reader.join_phrases(words_file, model.phrases, scratch)

    def _is_ready(self, text: RawText) -> bool:
        (path, format), *others = text._files
        plain = format == "text" and codecs.lookup(self.encoding).name == "utf-8" and not self.paragraphs
        local = Path(path).is_file() and Path(path).suffix.lower() not in get_supported_extensions()
        return self.tokenized and plain and local and not others

    def _write(self, texts: Iterable[str], title: str, scratch: ExitStack) -> str:
        path = scratch.enter_context(_temporary_file())
        # The delay keeps the bar from coming before the message about a file that cannot be read.
        bar = tqdm(desc=title, unit="B", unit_scale=True, delay=0.5, disable=self.quiet)
        with bar, path.open("wb") as file:
            for text in texts:
                bar.update(file.write(f"{text}\n".encode()))
        return str(path)


def text_files(paths: Sequence[str], others: Sequence[FilePath]) -> list[str]:
    """A folder of text may also hold `others`: models with their side files, outputs, and held-out text."""
    left_out = {Path(path).resolve() for path in others}
    files = [file for file in find_files(paths) if Path(owner_of(file)).resolve() not in left_out]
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


@contextmanager
def _temporary_file() -> Iterator[Path]:
    if _OPEN_FILES.is_dir():
        # A file with no name leaves nothing on the disk, even after kill -9.
        with tempfile.TemporaryFile() as file:
            yield _OPEN_FILES / str(file.fileno())
    else:
        with tempfile.TemporaryDirectory(prefix="pmivec-") as folder:
            yield Path(folder, "words.txt")
