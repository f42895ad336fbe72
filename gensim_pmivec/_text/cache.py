"""Reading a corpus once and keeping its word ids, which later passes replay, in order or shuffled."""

import pickle
import tempfile
from array import array
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import replace
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np

from gensim_pmivec._core.run import Fingerprint
from gensim_pmivec._text.batches import Batch, Batches, joined, ready, rebatched
from gensim_pmivec._text.corpus import Corpus, Counts, OnBatch, Passes, Rows, in_pieces
from gensim_pmivec._text.iterables import IterableCorpus
from gensim_pmivec._text.line_files import LineFiles
from gensim_pmivec._text.recipe import Recipe
from gensim_pmivec._warning import warn

MEMORY_BYTES = 32 << 20  # past this, the ids go to a temporary file
SHUFFLE_BUFFER_WORDS = 1 << 20


def for_many_passes(
    corpus: Corpus, batch_words: int, shuffle: bool = False
) -> AbstractContextManager[Corpus]:
    """Cache what cannot differ between passes. Plain files are as quick to read again."""
    is_plain = isinstance(corpus, LineFiles) and corpus.are_plain and not shuffle
    may_run_dry = isinstance(corpus, IterableCorpus) and isinstance(corpus.sentences, Iterator)
    if isinstance(corpus, Cache) or is_plain or (corpus.passes is Passes.FRESH and not may_run_dry):
        return nullcontext(corpus)
    return Cache(corpus, batch_words)


def shuffled_pass(corpus: Corpus, rows: Rows, batch_words: int, random: np.random.Generator) -> Batches:
    """Batches from random places fill a buffer, whose sentences are then shuffled."""
    is_cached = isinstance(corpus, Cache) and corpus.passes is Passes.FIXED
    with nullcontext(corpus) if is_cached else Cache(corpus, batch_words, Passes.ONCE) as cache:
        assert isinstance(cache, Cache)
        row_of_id = cache.rows_of_ids(rows)
        for buffer in _buffers(cache.in_random_order(random)):
            mixed = replace(buffer, ids=row_of_id.take(buffer.ids))
            yield from map(ready, rebatched([mixed.taking(random.permutation(len(mixed.ends)))], batch_words))


def _buffers(batches: Iterable[Batch]) -> Iterator[Batch]:
    held, size = [], 0
    for batch in batches:
        held.append(batch)
        if (size := size + len(batch.ids) + len(batch.ends)) >= SHUFFLE_BUFFER_WORDS:
            yield joined(held)
            held, size = [], 0
    if held:
        yield joined(held)


class Cache(Corpus, AbstractContextManager["Cache"]):
    """`source` is read when it is first needed. The system removes the file, even if the process is killed.

    A source that may be fresh is replayed only if its next pass is empty, as a used-up iterator's is.
    """

    def __init__(self, source: Corpus, batch_words: int, passes: Passes | None = None) -> None:
        self._source, self._batch_words, self.paths = source, batch_words, source.paths
        self._source_passes = passes or source.passes
        self.passes = Passes.FRESH if self._source_passes is Passes.FRESH else Passes.FIXED
        self._file = tempfile.SpooledTemporaryFile(MEMORY_BYTES, prefix="pmivec-")  # noqa: SIM115
        self._offsets, self._is_kept = array("q"), True
        self._counts: Counts | None = None
        self._renumbering: tuple[Rows, np.ndarray] | None = None

    def __exit__(self, *error: object) -> None:
        self._is_kept = False
        with suppress(OSError):  # it tries once more to write what found no room
            self._file.close()

    @property
    def recipe(self) -> Recipe | None:  # type: ignore[override]
        return self._source.recipe

    def __iter__(self) -> Iterator[Any]:
        words = np.fromiter(self.count(self._batch_words).by_word, object)
        if not self._is_kept:
            yield from self._source
        for batch in self._replay(self._offsets if self._is_kept else ()):
            in_order = words[batch.ids].tolist()
            sentences = (in_order[start:end] for start, end in pairwise([0, *batch.ends.tolist()]))
            for sentence in sentences:
                yield from in_pieces(sentence) if isinstance(self._source, LineFiles) else [sentence]

    def count(self, batch_words: int, on_batch: OnBatch = None) -> Counts:
        if not self._counts:
            self._counts = self._source.count(self._batch_words, partial(self._keep, on_batch))
        elif on_batch:
            if self.passes is Passes.FRESH or not self._is_kept:
                counts = self._source.count(batch_words, on_batch)
                if counts.words or not self._is_kept:
                    self.__exit__()
                    return counts
            for batch in self._replay(self._offsets):
                on_batch(batch)
        return self._counts

    def batches(self, rows: Rows, batch_words: int) -> Batches:
        if self.passes is Passes.FRESH and self._counts:
            for pending in self._source.batches(rows, batch_words):
                self.__exit__()
                yield pending
            if not self._is_kept:
                return
        self.count(batch_words)
        if not self._is_kept:
            yield from self._source.batches(rows, batch_words)
            return
        row_of_id = self.rows_of_ids(rows)
        for batch in self._replay(self._offsets):
            yield partial(lambda kept: replace(kept, ids=row_of_id.take(kept.ids)), batch)

    def fingerprint(self, rows: Rows) -> Fingerprint:
        if self.passes is Passes.FRESH:
            return self._source.fingerprint(rows)
        self.count(self._batch_words)
        return (
            self._source.fingerprint(rows)
            if isinstance(self._source, LineFiles)
            else super().fingerprint(rows)
        )

    def in_random_order(self, random: np.random.Generator) -> Iterator[Batch]:
        self.count(self._batch_words)
        if not self._is_kept:
            raise OSError(f"shuffling needs the corpus's word ids: {_REMEDY}")
        return self._replay(random.permutation(self._offsets).tolist())

    def rows_of_ids(self, rows: Rows) -> np.ndarray:
        if not self._renumbering or rows != self._renumbering[0]:
            found = [rows.get(word, -1) for word in self.count(self._batch_words).by_word]
            self._renumbering = dict(rows), np.array(found, np.int32)
        return self._renumbering[1]

    def _replay(self, offsets: Iterable[int]) -> Iterator[Batch]:
        for offset in offsets:
            self._file.seek(offset)
            yield pickle.load(self._file)

    def _keep(self, on_batch: OnBatch, batch: Batch) -> None:
        if on_batch:
            on_batch(batch)
        try:
            if self._is_kept:
                self._offsets.append(self._file.tell())
                self._file.write(pickle.dumps(batch, 5))
                self._file.flush()  # so that a full disk shows now
        except OSError as error:
            problem = f"cannot keep the corpus's word ids in {tempfile.gettempdir()} ({error.strerror})"
            if self._source_passes is Passes.ONCE:
                raise OSError(f"{problem}, and cannot do without them: {_REMEDY}") from error
            warn(f"{problem}, so it is read again for each epoch: {_REMEDY}")
            self.__exit__()


_REMEDY = "set TMPDIR to a folder with room for 4 bytes a word"
