"""The two kinds of corpus, files and iterables, behind one interface."""

import logging
import os
from collections import defaultdict
from collections.abc import Callable, Generator, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from gensim.models.word2vec import MAX_WORDS_IN_BATCH, LineSentence, PathLineSentences

from gensim_pmivec._paths import FilePath, is_remote, local_path
from gensim_pmivec._text import _words
from gensim_pmivec._text.blocks import naming_bad_bytes, read_blocks

logger = logging.getLogger(__name__)

Sentences = Iterable[Any]
LARGEST_BATCH = 1_000_000


class Batch(NamedTuple):
    ids: np.ndarray  # -1 for an unknown word
    ends: np.ndarray
    sentences: float


# The part of reading that needs no GIL is left for a worker to do.
PendingBatch = Callable[[], Batch]


@dataclass(frozen=True)
class FileCorpus:
    """UTF-8 text, a sentence a line, with white space between words."""

    paths: list[FilePath]

    def __iter__(self) -> Iterator[list[str]]:
        for path in self.paths:
            with naming_bad_bytes(path):
                for block in read_blocks(path):
                    block.decode()  # for the error, with the place in the block
                    for line in block.splitlines():
                        words = line.decode().split()
                        for start in range(0, len(words), MAX_WORDS_IN_BATCH):
                            yield words[start : start + MAX_WORDS_IN_BATCH]

    def count(self) -> tuple[dict[str, int], int, int]:
        """Each word's count, in order of first appearance; then the totals of words and sentences."""
        counter = _words.WordCounter()
        for path in self.paths:
            with naming_bad_bytes(path):
                for block in read_blocks(path):
                    counter.add(block)
        counts: dict[str, int] = defaultdict(int)
        counter.fill(counts)
        return counts, counter.words, counter.sentences

    def batches(self, rows: dict[Any, int], batch_words: int) -> Generator[PendingBatch, None, None]:
        index = _words.WordIndex(sorted(rows, key=rows.__getitem__))

        def encode(path: FilePath, block: bytes) -> Batch:
            with naming_bad_bytes(path):
                return Batch(*index.encode(block))

        for path in self.paths:
            for block in read_blocks(path):
                yield partial(encode, path, block)


@dataclass(frozen=True)
class IterableCorpus:
    """Sentences that are already lists of words."""

    sentences: Sentences

    def __iter__(self) -> Iterator[Any]:
        for number, sentence in enumerate(self.sentences):
            if not hasattr(sentence, "__len__"):
                raise TypeError(f"sentence {number} of the corpus is {sentence!r:.60}, not a list of words")
            yield sentence

    def batches(self, rows: dict[Any, int], batch_words: int) -> Generator[PendingBatch, None, None]:
        size = min(batch_words, LARGEST_BATCH)
        ids, ends, words = np.empty(size, np.int32), list[int](), 0
        for number, sentence in enumerate(self):
            if number == 0 and isinstance(sentence, str):
                logger.warning("Each sentence should be a list of words, but the first is a plain string.")
            if words + len(sentence) > len(ids) or len(ends) == size:
                if ends:
                    yield partial(Batch, ids[:words], np.array(ends, np.int32), len(ends))
                ids, ends, words = np.empty(max(size, len(sentence)), np.int32), [], 0
            words = _words.look_up(sentence, rows, ids, words)
            ends.append(words)
        if ends:
            yield partial(Batch, ids[:words], np.array(ends, np.int32), len(ends))


Corpus = FileCorpus | IterableCorpus


def as_corpus(sentences: Sentences | None, path: FilePath | None, passes: int = 1) -> Corpus:
    """Check gensim's pair of corpus arguments, reading nothing."""
    if (sentences is None) == (path is None):
        raise TypeError("give the corpus either as an iterable of sentences or as corpus_file")
    if path is not None:
        if not isinstance(path, str | os.PathLike) or not (is_remote(path) or _is_file(path)):
            # A TypeError is what gensim raises.
            raise TypeError(
                f"corpus_file must be the path or URL of a file, and {path!r} is not; RawText reads folders"
            )
        return FileCorpus([path])
    if isinstance(sentences, str | bytes) or not isinstance(sentences, Iterable):
        raise TypeError(
            f"the corpus must be an iterable of lists of words, not {sentences!r:.60}; "
            "a file's name goes in corpus_file="
        )
    if passes > 1 and isinstance(sentences, Iterator) and not _restarts(sentences):
        raise TypeError(
            f"the corpus is read {passes} times, but a {type(sentences).__name__} can be read only once: "
            "pass a list, or an object whose __iter__ starts afresh"
        )
    paths = _plain_files(sentences)
    return FileCorpus(paths) if paths else IterableCorpus(sentences)


def refusing_strings(sentences: Sentences) -> Iterator[Any]:
    for sentence in sentences:
        if isinstance(sentence, str | bytes):
            raise TypeError(f"each sentence must be a list of words, not the string {sentence[:40]!r}")
        yield sentence


def _is_file(path: FilePath) -> bool:
    return os.path.isfile(local_path(path))  # noqa: PTH113 (Path.is_file raises on overlong names)


def _restarts(iterator: Iterator[Any]) -> bool:
    """Whether it may be a class that rewinds itself in __iter__; if it does not, training says so."""
    return hasattr(type(iterator).__iter__, "__code__") and type(iterator).__iter__ is not Iterator.__iter__


def _plain_files(corpus: Any) -> list[FilePath]:
    """The files behind one of gensim's line readers, if reading them directly gives the same words."""
    if type(corpus) not in (LineSentence, PathLineSentences):
        return []
    if corpus.limit is not None or corpus.max_sentence_length != MAX_WORDS_IN_BATCH:
        return []
    if type(corpus) is PathLineSentences:
        return list(corpus.input_files)
    return [corpus.source] if isinstance(corpus.source, str | os.PathLike) else []
