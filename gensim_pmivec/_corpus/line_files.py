"""Files that are split into words already: read in blocks, and counted natively on several threads."""

import hashlib
import re
from array import array
from codecs import BOM_UTF8
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import partial

import numpy as np
from gensim.models.word2vec import MAX_WORDS_IN_BATCH

from gensim_pmivec._core.run import Fingerprint
from gensim_pmivec._corpus import _words
from gensim_pmivec._corpus.batches import Batch, Batches
from gensim_pmivec._corpus.corpus import Corpus, Counts, OnBatch, WordIds, in_pieces
from gensim_pmivec._corpus.recipe import Recipe
from gensim_pmivec._io.paths import FilePath, is_remote, suffixes
from gensim_pmivec._io.text_files import open_bytes
from gensim_pmivec.errors import InputError

BLOCK_BYTES = 1 << 18
MAX_WORD_BYTES = 1 << 24
# Each thread has a table of the words that it has met, so more would cost memory and gain little.
MAX_THREADS = 8

_SPACES = "\t\v\f\r\x1c\x1d\x1e\x1f \x85\xa0\u1680\u2028\u2029\u202f\u205f\u3000"
_SPACES += "".join(map(chr, range(0x2000, 0x200B)))
_UP_TO_LAST_SPACE = re.compile(b"(?s).*(?:%s)" % b"|".join(re.escape(space.encode()) for space in _SPACES))

Encode = Callable[["_words.WordCounter"], Batch]


class NotUtf8Error(InputError, UnicodeDecodeError):
    """A file of bad bytes. It is also the error that gensim raises for one."""


class LineFiles(Corpus):
    """UTF-8 text, a sentence a line, with white space between words.

    Without `cr_ends_line`, a lone CR is a space, as it is for gensim's `LineSentence`.
    """

    recipe = Recipe(tokenized=True)

    def __init__(self, paths: Sequence[FilePath], cr_ends_line: bool = True) -> None:
        self.paths = paths
        self.are_plain = not any(is_remote(path) or suffixes(path)[1] for path in paths)
        self._cr_ends_line = cr_ends_line
        self._fingerprint: Fingerprint | None = None

    def __iter__(self) -> Iterator[list[str]]:
        for path, block in self._blocks():
            with _naming_bad_bytes(path):
                lines = [line.decode() for line in block.splitlines()]
            for line in lines:
                yield from in_pieces(line.split())

    def count(self, batch_words: int, on_batch: OnBatch = None, workers: int = 1) -> Counts:
        counter = _ParallelCounter(workers)
        words = sentences = unended = 0
        # Taking the fingerprint now saves fetching or decompressing the files again.
        blocks = (partial(_encode, *each) for each in self._blocks(take_fingerprint=not self.are_plain))
        for batch in counter.count(blocks, renumber=bool(on_batch)):
            if on_batch:
                on_batch(batch)
            # gensim counts a long line as several sentences, and a line may span blocks.
            lengths = np.diff(batch.ends, prepend=-unended)
            unended = int(lengths[-1]) if batch.runs_on else 0
            sentences += int(np.ceil(lengths[: -1 if unended else None] / MAX_WORDS_IN_BATCH).sum())
            words += len(batch.ids)
        return Counts(counter.counts(), words, sentences)

    def batches(self, rows: WordIds, batch_words: int) -> Batches:
        index = _words.WordIndex(sorted(rows, key=rows.__getitem__))
        for path, block in self._blocks():
            yield partial(_encode, path, block, index)

    def fingerprint(self, rows: WordIds) -> Fingerprint:
        if not self._fingerprint:
            for _ in self._blocks(take_fingerprint=True):
                pass
        assert self._fingerprint
        return self._fingerprint

    def _blocks(self, take_fingerprint: bool = False) -> Iterator[tuple[FilePath, bytes]]:
        digest = hashlib.sha256()
        size = 0
        for path in self.paths:
            for number, block in enumerate(_read_blocks(path, self._cr_ends_line)):
                if number == 0:
                    _refuse_utf16(path, block)
                if take_fingerprint:
                    digest.update(block)
                    size += len(block)
                if BOM_UTF8[0] in block:  # files that were joined end to end each bring their BOM
                    block = block.removeprefix(BOM_UTF8).replace(b"\n" + BOM_UTF8, b"\n")
                yield path, block if self._cr_ends_line else block.replace(b"\r", b" ")
        if take_fingerprint:
            self._fingerprint = {"unit": "bytes", "size": size, "sha256": digest.hexdigest()}


def _read_blocks(path: FilePath, cr_ends_line: bool) -> Iterator[bytes]:
    """Yield the file without its BOM. A block ends with a line, or with a word of a very long line."""
    with open_bytes(path) as file:
        held = file.read(len(BOM_UTF8)).removeprefix(BOM_UTF8)
        for more in iter(partial(file.read, BLOCK_BYTES), b""):
            held += more
            if len(held) < BLOCK_BYTES:
                continue
            end = max(held.rfind(b"\n"), held.rfind(b"\r") if cr_ends_line else -1) + 1
            if not end and len(held) > BLOCK_BYTES:
                words = _UP_TO_LAST_SPACE.match(held, max(len(held) - 2 * BLOCK_BYTES, 0))
                end = words.end() if words else 0
            if end:
                yield held[:end]
                held = held[end:]
            elif len(held) > MAX_WORD_BYTES:
                problem = f"has {MAX_WORD_BYTES:,} bytes with no white space: split it into words first"
                raise InputError(f"{path} {problem}")
    if held:
        yield held + b"\n"  # which keeps this file's last line apart from the next file's first


def _encode(path: FilePath, block: bytes, table: "_words.WordCounter | _words.WordIndex") -> Batch:
    with _naming_bad_bytes(path):
        ids, ends, sentences = table.encode(block)
    return Batch(ids, ends, sentences, runs_on=not block.endswith((b"\n", b"\r")))


def _refuse_utf16(path: FilePath, block: bytes) -> None:
    """Refuse UTF-16 without a BOM, which can be valid UTF-8. As for gensim, a stray NUL is part of a word."""
    if block.count(0) > 8 + len(block) // 16:
        raise _not_utf8(path, block, block.index(0), "many NUL bytes, as in UTF-16")


@contextmanager
def _naming_bad_bytes(path: FilePath) -> Iterator[None]:
    try:
        yield
    except UnicodeDecodeError as error:
        raise _not_utf8(path, error.object, error.start, error.reason) from None


def _not_utf8(path: FilePath, content: bytes, place: int, reason: str) -> NotUtf8Error:
    start = max(place - 20, 0)
    near = content[start : place + 21]
    reason = f"{reason}; {path} is not UTF-8 text, near {near!r}: save it as UTF-8"
    return NotUtf8Error("utf-8", near, place - start, place - start + 1, reason)


class _ParallelCounter:
    """Blocks go to the threads in turn. In order of block, each thread's new words join one shared table."""

    def __init__(self, workers: int) -> None:
        self._counters = [_words.WordCounter() for _ in range(min(workers, MAX_THREADS))]
        self._shared_ids = [array("i") for _ in self._counters]  # of each counter's words
        self._shared = _words.WordCounter()

    def count(self, blocks: Iterable[Encode], renumber: bool) -> Iterator[Batch]:
        """Yield each block's batch, in order. Its ids are places in `counts` only if asked to `renumber`."""
        waiting: deque[tuple[int, Future[tuple[Batch, bytes]]]] = deque()
        with ExitStack() as stack:
            threads = [stack.enter_context(ThreadPoolExecutor(1)) for _ in self._counters]
            for number, encode in enumerate(blocks):
                turn = number % len(threads)
                waiting.append((turn, threads[turn].submit(self._count_block, encode, turn)))
                if len(waiting) > 2 * len(threads):
                    yield self._merge(*waiting.popleft(), renumber)
            while waiting:
                yield self._merge(*waiting.popleft(), renumber)

    def counts(self) -> dict[str, int]:
        """Return each word's count, in order of first appearance."""
        totals = np.zeros(len(self._shared), np.int64)
        for counter, shared_ids in zip(self._counters, self._shared_ids, strict=True):
            totals[np.frombuffer(shared_ids, np.int32)] += counter.counts()
        return dict(zip(self._shared.words(), totals.tolist(), strict=True))

    def _count_block(self, encode: Encode, turn: int) -> tuple[Batch, bytes]:
        counter = self._counters[turn]
        known = len(counter)
        return encode(counter), counter.text(known)

    def _merge(self, turn: int, job: Future[tuple[Batch, bytes]], renumber: bool) -> Batch:
        batch, new_words = job.result()
        shared_ids = self._shared_ids[turn]
        shared_ids.frombytes(self._shared.encode(new_words)[0].tobytes())
        return replace(batch, ids=np.frombuffer(shared_ids, np.int32).take(batch.ids)) if renumber else batch
