"""Reading a corpus once and keeping its word ids, which later passes replay, in order or shuffled."""

import pickle
import tempfile
import zlib
from array import array
from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import replace
from functools import partial
from itertools import pairwise
from pathlib import Path
from threading import Lock
from typing import Any

import numpy as np
from gensim.models.word2vec import MAX_WORDS_IN_BATCH

from gensim_pmivec._core.run import Fingerprint
from gensim_pmivec._corpus import _words
from gensim_pmivec._corpus.batches import Batch, Batches, joined
from gensim_pmivec._corpus.corpus import Corpus, Counts, OnBatch, Passes, WordIds, in_pieces
from gensim_pmivec._corpus.iterables import IterableCorpus
from gensim_pmivec._corpus.line_files import LineFiles
from gensim_pmivec._corpus.recipe import Recipe
from gensim_pmivec._warning import warn

MEMORY_BYTES = 8 << 20  # past this, the ids go to a temporary file
LARGEST_PLAIN_FILES = 1 << 30  # in bytes; parsing larger ones again costs less than the room for their ids
# Shuffling cuts each kept batch into parts, so that there are about this many, and mixes some in each job.
SHUFFLED_PARTS, MOST_PARTS_OF_A_BATCH = 400, 8
# In a large corpus the jobs are this large, so that handing them out takes little time.
LARGEST_JOB, LEAST_JOBS = 1 << 17, 100
_REMEDY = "set TMPDIR to a folder with room for 4 bytes a word"

MOST_RECORDED_WORDS = 1 << 23


def cached_if_useful(
    corpus: Corpus, batch_words: int, workers: int, may_shuffle: bool
) -> AbstractContextManager[Corpus]:
    """Cache what cannot differ between passes, and lists, which differ only if someone changes them."""
    if corpus.passes is Passes.FRESH:
        if isinstance(corpus, IterableCorpus) and isinstance(corpus.sentences, Iterator):
            return _PossiblyExhaustedIterator(corpus, batch_words)
        if corpus.is_container:
            return Cache(corpus, batch_words, workers)
    is_plain = isinstance(corpus, LineFiles) and corpus.are_plain and not may_shuffle
    is_large = is_plain and sum(size for size, _ in _stamps(corpus)) > LARGEST_PLAIN_FILES
    if isinstance(corpus, Cache | _PossiblyExhaustedIterator) or corpus.passes is Passes.FRESH or is_large:
        return nullcontext(corpus)
    return Cache(corpus, batch_words, workers)


class Cache(Corpus, AbstractContextManager["Cache"]):
    """One pass of `source`, which is read when it is first needed, and again if its files are changed.

    The system removes the temporary file, even if the process is killed.
    """

    def __init__(self, source: Corpus, batch_words: int, workers: int = 1) -> None:
        self._source, self.paths = source, source.paths
        self._batch_words, self._workers = batch_words, workers
        self.passes = Passes.FRESH if source.passes is Passes.FRESH else Passes.FIXED
        self.keeps_rare_words = source.keeps_rare_words
        self.order_checksum = 0  # of a fresh source's latest pass
        self._file = tempfile.SpooledTemporaryFile(MEMORY_BYTES, prefix="pmivec-")  # noqa: SIM115
        self._offsets = array("q")
        self._lock = Lock()
        self._is_kept = True
        self._counts: Counts | None = None
        self._stamps: list[tuple[int, int]] = []
        self._renumbering: tuple[WordIds, np.ndarray] | None = None

    def __exit__(self, *error: object) -> None:
        self.discard()

    def discard(self) -> None:
        self._is_kept = False
        with suppress(OSError):  # it tries once more to write what found no room
            self._file.close()

    @property
    def recipe(self) -> Recipe | None:  # type: ignore[override]
        return self._source.recipe

    def __iter__(self) -> Iterator[Any]:
        words = np.fromiter(self._counted().by_word, object)
        if not self._is_kept:
            yield from self._source
        for batch in map(self._read, self._offsets if self._is_kept else ()):
            in_order = words[batch.ids].tolist()
            for sentence in (in_order[start:end] for start, end in pairwise([0, *batch.ends.tolist()])):
                yield from in_pieces(sentence) if isinstance(self._source, LineFiles) else [sentence]

    def count(self, batch_words: int, on_batch: OnBatch = None, workers: int = 1) -> Counts:
        if on_batch and self._counts:
            if not self._is_kept:
                return self._source.count(batch_words, on_batch, workers)
            for offset in self._offsets:
                on_batch(self._read(offset))
        return self._counted(on_batch)

    def batches(self, rows: WordIds, batch_words: int) -> Batches:
        row_of_id = self._rows_of_ids(rows)
        if self._is_kept:
            yield from (partial(self._read, offset, row_of_id) for offset in self._offsets)
        else:
            yield from self._source.batches(rows, batch_words)

    def shuffled_batches(
        self, rows: WordIds, batch_words: int, random: np.random.Generator, is_needed: bool
    ) -> Batches:
        """A pass in which each batch has sentences from several places, shuffled.

        If there was no room for the ids, this is a pass in order, unless shuffling `is_needed`.
        """
        row_of_id = self._rows_of_ids(rows)
        if not self._is_kept and is_needed:
            raise OSError(f"shuffling needs the corpus's word ids: {_REMEDY}")
        if not self._is_kept:
            yield from self._source.batches(rows, batch_words)
            return
        words, kept = self._counted().words, len(self._offsets)
        stride = min(max(SHUFFLED_PARTS // max(kept, 1), 1), MOST_PARTS_OF_A_BATCH)
        jobs = min(-(-words // max(batch_words, min(words // LEAST_JOBS, LARGEST_JOB))), kept * stride)
        # The parts are cut into stretches of the text, and each job takes one from each stretch.
        strata = -(-kept * stride // max(jobs, 1))
        table = random.permuted(np.arange(strata * jobs).reshape(strata, jobs), axis=1)
        for parts in table.T:
            parts = parts[parts < kept * stride]
            yield partial(self._shuffled, parts, stride, row_of_id, int(random.integers(2**63)))

    def _shuffled(self, parts: np.ndarray, stride: int, row_of_id: np.ndarray, seed: int) -> Batch:
        """Join some parts. Part n has the sentences of batch n // stride at places n modulo `stride`."""
        numbers, places = np.unique(parts // stride, return_inverse=True)
        batches = [self._read(self._offsets[number]) for number in numbers]
        whole = joined(batches)
        ends = whole.cut_at(MAX_WORDS_IN_BATCH).ends
        bounds = np.searchsorted(ends, np.cumsum([0, *(len(batch.ids) for batch in batches)]), "right")
        chosen = np.concatenate(
            [
                np.arange(bounds[at] + part % stride, bounds[at + 1], stride)
                for at, part in zip(places, parts, strict=True)
            ]
        )
        sentences = whole.sentences * len(chosen) / max(len(ends), 1)
        ids, ends = _words.take_sentences(
            whole.ids, ends, np.random.default_rng(seed).permutation(chosen), row_of_id
        )
        return Batch(ids, ends, sentences)

    def refresh(self) -> None:
        """Read a list again for the next pass, since it may have been changed."""
        if self.passes is Passes.FRESH and self._is_kept:
            self._counts = None

    def fingerprint(self, rows: WordIds) -> Fingerprint:
        self._counted()
        return (
            self._source.fingerprint(rows)
            if isinstance(self._source, LineFiles)
            else super().fingerprint(rows)
        )

    def _counted(self, on_batch: OnBatch = None) -> Counts:
        if not self._counts:
            self._stamps = _stamps(self)
            self._offsets = array("q")
            self._renumbering = None
            self.order_checksum = 0
            if self._is_kept:
                self._file.seek(0)
            self._counts = self._source.count(self._batch_words, partial(self._keep, on_batch), self._workers)
        return self._counts

    def _rows_of_ids(self, rows: WordIds) -> np.ndarray:
        """Map the kept ids to `rows`, at the start of a pass. Files that have changed are read again."""
        if self._counts and self._is_kept and _stamps(self) not in (self._stamps, []):
            self._counts = None
        words = self._counted().by_word
        if not self._renumbering or rows != self._renumbering[0]:
            _words.look_up(words, rows, found := np.empty(len(words), np.int32), 0, False)
            self._renumbering = dict(rows), found
        return self._renumbering[1]

    def _read(self, offset: int, row_of_id: np.ndarray | None = None) -> Batch:
        with self._lock:
            self._file.seek(offset)
            batch = pickle.load(self._file)
        return batch if row_of_id is None else replace(batch, ids=row_of_id.take(batch.ids))

    def _keep(self, on_batch: OnBatch, batch: Batch) -> None:
        if on_batch:
            on_batch(batch)
        if self.passes is Passes.FRESH:
            self.order_checksum += zlib.crc32(batch.ids.data)
        try:
            if self._is_kept:
                self._offsets.append(self._file.tell())
                pickle.dump(batch, self._file, 5)
                self._file.flush()  # so that a full disk shows now
        except OSError as error:
            problem = f"cannot keep the corpus's word ids in {tempfile.gettempdir()} ({error.strerror})"
            if self._source.passes is not Passes.FIXED and not self._source.is_container:
                raise OSError(f"{problem}, and cannot do without them: {_REMEDY}") from error
            warn(f"{problem}, so it is read again for each epoch: {_REMEDY}")
            self.discard()


def _stamps(corpus: Corpus) -> list[tuple[int, int]]:
    """The size and the time of the last change of each local file."""
    files = (Path(path) for path in corpus.paths if isinstance(path, str))
    return [((status := file.stat()).st_size, status.st_mtime_ns) for file in files if file.is_file()]


class _PossiblyExhaustedIterator(Corpus, AbstractContextManager["_PossiblyExhaustedIterator"]):
    """An iterator with an __iter__ of its own, which may rewind it or not.

    It is asked for every pass. Its first is kept until another gives words, and stands in for empty ones.
    """

    passes = Passes.FRESH

    def __init__(self, source: Corpus, batch_words: int) -> None:
        self._source, self._first = source, Cache(source, batch_words)
        self._is_new, self._rewinds = True, False
        self.fingerprint = source.fingerprint  # type: ignore[method-assign]

    def __exit__(self, *error: object) -> None:
        self._first.discard()

    def __iter__(self) -> Iterator[Any]:
        for sentence in () if self._is_new else self._source:
            self._rewinds = True
            yield sentence
        self._is_new = False
        if self._rewinds:
            self._first.discard()
        else:
            yield from self._first


class Recording(Corpus):
    """Keeps the start of what it counts, so that using that takes no further pass."""

    def __init__(self, source: Corpus) -> None:
        self._source = source
        self.passes = source.passes
        self.recipe = source.recipe
        self.paths, self.keeps_rare_words = source.paths, source.keeps_rare_words
        self._words: list[Any] = []
        self._batches: list[Batch] = []

    def __iter__(self) -> Iterator[Any]:
        return iter(self._source)

    def count(self, batch_words: int, on_batch: OnBatch = None, workers: int = 1) -> Counts:
        self._batches, room = [], MOST_RECORDED_WORDS

        def keep(batch: Batch) -> None:
            nonlocal room
            if room > 0:
                self._batches.append(batch)
                room -= len(batch.ids)
            if on_batch:
                on_batch(batch)

        counts = self._source.count(batch_words, keep, workers)
        self._words = list(counts.by_word)
        return counts

    def recorded(self, rows: WordIds) -> list[Batch]:
        row_of_id = np.array([rows.get(word, -1) for word in self._words], np.int32)
        return [replace(batch, ids=row_of_id[batch.ids]) for batch in self._batches]
