"""The two kinds of corpus, files and iterables, behind one interface."""

import logging
import os
from abc import ABC, abstractmethod
from codecs import BOM_UTF8
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from gensim.models.word2vec import MAX_WORDS_IN_BATCH, LineSentence, PathLineSentences

from gensim_pmivec._paths import FilePath, located, shown
from gensim_pmivec._text import _words
from gensim_pmivec._text.blocks import Source, naming_bad_bytes, read_blocks
from gensim_pmivec._text.fingerprint import Digest, Fingerprint
from gensim_pmivec._text.raw_files import can_be_read_again
from gensim_pmivec._warning import warn

gensims_logger = logging.getLogger(LineSentence.__module__)

Sentences = Iterable[Any]
Rows = dict[Any, int]
LARGEST_BATCH = 1_000_000


class Batch(NamedTuple):
    ids: np.ndarray  # -1 for an unknown word
    ends: np.ndarray
    sentences: float


# The part of reading that needs no GIL is left for a worker to do.
PendingBatch = Callable[[], Batch]
Batches = Generator[PendingBatch, None, None]


class Counts(NamedTuple):
    by_word: dict[Any, int]  # in order of first appearance
    words: int
    sentences: int


def ignore(value: Any) -> None:
    pass


class Corpus(ABC):
    paths: Sequence[Source] = ()

    @abstractmethod
    def __iter__(self) -> Iterator[Any]:
        """The sentences."""

    @abstractmethod
    def count(self, batch_words: int, keep: Callable[[Batch], None] = ignore) -> Counts:
        """Read it all. `keep` gets each batch, whose ids are places in the result's `by_word`."""

    @abstractmethod
    def batches(self, rows: Rows, batch_words: int) -> Batches: ...

    @abstractmethod
    def fingerprint(self, rows: Rows) -> Fingerprint: ...


@dataclass(frozen=True)
class FileCorpus(Corpus):
    """UTF-8 text, a sentence a line, with white space between words."""

    paths: Sequence[Source] = ()
    on_block: Callable[[bytes], None] = ignore  # gets the bytes as the file has them
    cr_ends_line: bool = True  # or else it is a space, as for gensim's LineSentence

    def blocks(self) -> Iterator[tuple[Source, bytes]]:
        for path in self.paths:
            for block in read_blocks(path, self.cr_ends_line):
                self.on_block(block)
                # Files that were joined end to end each bring their BOM.
                block = (
                    block.removeprefix(BOM_UTF8).replace(b"\n" + BOM_UTF8, b"\n")
                    if BOM_UTF8[0] in block
                    else block
                )
                yield path, block if self.cr_ends_line else block.replace(b"\r", b" ")

    def __iter__(self) -> Iterator[list[str]]:
        for path, block in self.blocks():
            with naming_bad_bytes(path):
                block.decode()  # for the error, with the place in the block
            for line in block.splitlines():
                yield from in_pieces(line.decode().split())

    def count(self, batch_words: int, keep: Callable[[Batch], None] = ignore) -> Counts:
        counter, words, sentences, unended = _words.WordCounter(), 0, 0, 0
        for path, block in self.blocks():
            keep(batch := _encode(counter, path, block))
            # gensim counts a long line as several sentences, and a line may span blocks.
            lengths = np.diff(batch.ends, prepend=-unended)
            unended = 0 if block.endswith((b"\n", b"\r")) else int(lengths[-1])
            sentences += int(np.ceil(lengths[: -1 if unended else None] / MAX_WORDS_IN_BATCH).sum())
            words += len(batch.ids)
        return Counts(counter.counts(), words, sentences)

    def batches(self, rows: Rows, batch_words: int) -> Batches:
        index = _words.WordIndex(sorted(rows, key=rows.__getitem__))
        for path, block in self.blocks():
            yield partial(_encode, index, path, block)

    def fingerprint(self, rows: Rows) -> Fingerprint:
        digest = Digest("bytes")
        deque(replace(self, on_block=digest.add_block).blocks(), maxlen=0)
        return digest.result()


def _encode(table: "_words.WordCounter | _words.WordIndex", path: Source, block: bytes) -> Batch:
    with naming_bad_bytes(path):
        return Batch(*table.encode(block))


def in_pieces(words: list[Any]) -> Iterator[list[Any]]:
    """gensim's own models would ignore the rest of a longer sentence."""
    return (words[start : start + MAX_WORDS_IN_BATCH] for start in range(0, len(words), MAX_WORDS_IN_BATCH))


@dataclass(frozen=True)
class IterableCorpus(Corpus):
    """Sentences that are already lists of words."""

    sentences: Sentences

    def __iter__(self) -> Iterator[Any]:
        warned = False
        for number, sentence in enumerate(self.sentences):
            if type(sentence) is not list:
                if not hasattr(sentence, "__len__"):
                    raise TypeError(
                        f"sentence {number} of the corpus is {sentence!r:.60}, not a list of words"
                    )
                if not warned and len(sentence) and (mistake := _mistake_in(sentence)):
                    # gensim's words come first, since its users and its tests look for them in its log.
                    advice = "Each 'sentences' item should be a list of words (usually unicode strings)."
                    gensims_logger.warning("%s One is %s.", advice, mistake)
                    warn(f"{advice} One is {mistake}.")
                    warned = True
            yield sentence

    @property
    def is_read_once(self) -> bool:
        """An iterator is, unless its class has an __iter__ of its own, which may rewind it."""
        method = type(self.sentences).__iter__
        rewinds = hasattr(method, "__code__") and method is not Iterator.__iter__
        return isinstance(self.sentences, Iterator) and not rewinds

    def count(self, batch_words: int, keep: Callable[[Batch], None] = ignore) -> Counts:
        numbers: Rows = {}
        counts, sentences = np.zeros(0, np.int64), 0
        for batch in self._numbered(numbers, batch_words, add_new=True):
            keep(batch)
            if len(numbers) > len(counts):
                counts = np.append(counts, np.zeros(len(numbers), np.int64))
            np.add.at(counts, batch.ids, 1)
            sentences += len(batch.ends)
        return Counts(dict(zip(numbers, counts.tolist(), strict=False)), int(counts.sum()), sentences)

    def batches(self, rows: Rows, batch_words: int) -> Batches:
        for batch in self._numbered(rows, batch_words, add_new=False):
            yield partial(Batch, *batch)

    def fingerprint(self, rows: Rows) -> Fingerprint:
        digest = Digest("words")
        for sentence in self:
            digest.add_sentence(sentence, rows)
        return digest.result()

    def _numbered(self, numbers: Rows, batch_words: int, *, add_new: bool) -> Iterator[Batch]:
        size = min(batch_words, LARGEST_BATCH)
        ids, ends, words = np.empty(size, np.int32), list[int](), 0
        for sentence in self:
            if words + len(sentence) > len(ids) or len(ends) == size:
                if ends:
                    yield Batch(ids[:words], np.array(ends, np.int32), len(ends))
                ids, ends, words = np.empty(max(size, len(sentence)), np.int32), [], 0
            try:
                words = _words.look_up(sentence, numbers, ids, words, add_new)
            except TypeError as error:
                raise TypeError(
                    f"each sentence must be a flat list of words, not {sentence!r:.60}"
                ) from error
            ends.append(words)
        if ends:
            yield Batch(ids[:words], np.array(ends, np.int32), len(ends))


def as_corpus(sentences: Sentences | None, path: FilePath | None) -> Corpus:
    """Check gensim's pair of corpus arguments, reading nothing."""
    if (sentences is None) == (path is None):
        raise TypeError("give the corpus either as an iterable of sentences or as corpus_file")
    if path is not None:
        if not isinstance(path, str | os.PathLike) or not can_be_read_again(path):
            # A TypeError is what gensim raises.
            raise TypeError(
                f"corpus_file must be the path or URL of a file, and {shown(repr(path))} is not; "
                "RawText reads folders"
            )
        return FileCorpus([located(path)])
    if isinstance(sentences, Corpus):
        return sentences
    if isinstance(sentences, str | bytes) or not isinstance(sentences, Iterable):
        raise TypeError(
            f"the corpus must be an iterable of lists of words, not {shown(repr(sentences)):.60}; "
            "a file's name goes in corpus_file="
        )
    paths = _plain_files(sentences)
    return FileCorpus(paths, cr_ends_line=False) if paths else IterableCorpus(sentences)


def require_rereading(corpus: Corpus, why: str) -> None:
    if isinstance(corpus, IterableCorpus) and corpus.is_read_once:
        raise TypeError(
            f"a {type(corpus.sentences).__name__} can be read only once, which is too little {why}: "
            "pass a list, or an object whose __iter__ starts afresh"
        )


def lists_of_words(sentences: Sentences) -> Iterator[Any]:
    """Refuse what training, for gensim's sake, only warns of."""
    if isinstance(sentences, Mapping):
        raise TypeError("the sentences must be lists of words, not a dict of them: pass its values()")
    for sentence in sentences:
        if type(sentence) is not list and (mistake := _mistake_in(sentence)):
            raise TypeError(f"each sentence must be a list of words, and {sentence!r:.60} is {mistake}")
        yield sentence


def noting_unsplit(sentences: Sentences, rows: Rows) -> Iterator[Any]:
    """Warn of a whole text in a list of its own, which would pass for one unknown word."""
    warned = False
    for sentence in sentences:
        if not warned and len(sentence) == 1:
            [word] = sentence
            if warned := isinstance(word, str) and len(word.split(maxsplit=1)) > 1 and word not in rows:
                warn(f"[{word!r:.60}] is one unknown word, so it gives zeros: expected a list of words")
        yield sentence


def _mistake_in(sentence: Any) -> str | None:
    if isinstance(sentence, str | bytes | bytearray):
        return "a string, whose letters would be the words: split it"
    if isinstance(sentence, Mapping):
        return "a dict, whose keys would be the words: split the field that holds its text"
    return None


def _plain_files(corpus: Any) -> list[FilePath]:
    """The files behind one of gensim's line readers, if reading them directly gives the same words."""
    if type(corpus) not in (LineSentence, PathLineSentences):
        return []
    if corpus.limit is not None or corpus.max_sentence_length != MAX_WORDS_IN_BATCH:
        return []
    if type(corpus) is PathLineSentences:
        return list(corpus.input_files)
    return [located(corpus.source)] if isinstance(corpus.source, str | os.PathLike) else []
