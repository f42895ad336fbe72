"""Reading a corpus once, and replaying its word ids after that."""

import tempfile
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from itertools import chain, pairwise
from typing import Any, NamedTuple

import numpy as np

from gensim_pmivec._paths import is_remote, suffixes
from gensim_pmivec._text.batch_store import BatchStore
from gensim_pmivec._text.blocks import MadeText, Source
from gensim_pmivec._text.corpus import (
    Batch,
    Batches,
    Corpus,
    Counts,
    FileCorpus,
    IterableCorpus,
    Rows,
    ignore,
    in_pieces,
)
from gensim_pmivec._text.fingerprint import Digest, Fingerprint
from gensim_pmivec._warning import warn

# A pass is taken to be the one that was kept if it starts with the same sentences, of this many words.
CHECKED_WORDS = 1000


@contextmanager
def replaying(corpus: Corpus, batch_words: int) -> Iterator[Corpus]:
    """The corpus, read only once. Plain files are left as they are, since they are as quick to read again."""
    if isinstance(corpus, _Replay) or (corpus.paths and all(map(_is_plain_file, corpus.paths))):
        yield corpus
        return
    replay = _Replay(corpus, batch_words)
    try:
        yield replay
    finally:
        replay.stop_keeping()


class _Start(NamedTuple):
    sentences: list[list[Any]]
    list_length: int | None  # other corpora may have to be read for theirs


class _Replay(Corpus):
    """Counting keeps ids for every word. A pass that only trains keeps those of its vocabulary."""

    def __init__(self, source: Corpus, batch_words: int) -> None:
        self.paths, self._source, self._batch_words = source.paths, source, batch_words
        self._is_read_once = isinstance(source, IterableCorpus) and source.is_read_once
        self._store: BatchStore | None = BatchStore()  # None once the corpus has to be read on every pass
        self._counts: Counts | None = None
        self._rows: Rows | None = None  # the vocabulary that `_row_of_id` leads to
        self._row_of_id = np.zeros(0, np.int32)
        self._start, self._is_known_to_restart = _Start([], None), False
        self._digest = Digest("bytes")

    def __iter__(self) -> Iterator[Any]:
        words = np.fromiter(self.count(self._batch_words).by_word, object)
        if not self._store:
            yield from self._source
        for batch in self._store or ():
            in_order = words[batch.ids].tolist()
            for start, end in pairwise([0, *batch.ends.tolist()]):
                yield from in_pieces(in_order[start:end]) if self.paths else [in_order[start:end]]

    def count(self, batch_words: int, keep: Callable[[Batch], None] = ignore) -> Counts:
        if not self._counts:
            self._counts, self._rows = self._pass_to_keep().count(batch_words, self._keep), None
        return self._counts

    def batches(self, rows: Rows, batch_words: int) -> Batches:
        if self._is_read_once:  # it could not be read again if the vocabulary grew
            self.count(batch_words)
        if not self._store:
            yield from self._source.batches(rows, batch_words)
        elif not self._counts and rows != self._rows:
            for pending in self._pass_to_keep().batches(rows, batch_words):
                self._keep(batch := pending())
                yield partial(Batch, *batch)
            self._rows, self._row_of_id = dict(rows), np.array([*range(len(rows)), -1], np.int32)
        elif changed := self._changed_pass():
            self.stop_keeping()
            yield from changed.batches(rows, batch_words)
        else:
            if self._counts and rows != self._rows:
                found = [rows.get(word, -1) for word in self._counts.by_word]
                self._rows, self._row_of_id = dict(rows), np.array(found, np.int32)
            for batch in self._store:
                yield partial(_renumbered, batch, self._row_of_id)

    def fingerprint(self, rows: Rows) -> Fingerprint:
        self.count(self._batch_words)
        return self._digest.result() if self.paths else IterableCorpus(self).fingerprint(rows)

    def stop_keeping(self) -> None:
        if self._store:
            self._store.close()
        self._store = None

    def _pass_to_keep(self) -> Corpus:
        if self._store:
            self._store.close()
            self._store = BatchStore()
        if isinstance(self._source, FileCorpus):
            self._digest = Digest("bytes")
            return replace(self._source, on_block=self._digest.add_block)
        self._start, whole = _with_start(self._source)
        return whole

    def _changed_pass(self) -> Corpus | None:
        """The source's next pass, unless it starts as the kept one did, or is empty."""
        if self.paths or self._is_read_once:
            return None
        start, whole = _with_start(self._source)
        if start.sentences and start != self._start:
            return whole
        if start.sentences and not self._is_known_to_restart:
            # That pass was left unfinished. A source that goes on from there, and rewinds only at its end,
            # must be read to the end each time.
            start, whole = _with_start(self._source)
            if start != self._start:
                deque(whole, maxlen=0)
                return self._source
            self._is_known_to_restart = True
        return None

    def _keep(self, batch: Batch) -> None:
        try:
            if self._store:
                self._store.add(batch)
        except OSError as error:
            problem = f"cannot keep the corpus's word ids in {tempfile.gettempdir()} ({error.strerror})"
            remedy = "set TMPDIR to a folder with room for 4 bytes a word"
            if self._is_read_once:
                raise OSError(f"{problem}, and it can be read only once: {remedy}") from error
            warn(f"{problem}, so it is read again for each epoch: {remedy}")
            self.stop_keeping()


def _with_start(corpus: Corpus) -> tuple[_Start, Corpus]:
    """Begin a pass. Returns its start, and the whole pass."""
    rest, start, words = iter(corpus), [], 0
    for sentence in rest:
        start.append(list(sentence))
        words += max(len(sentence), 1)
        if words >= CHECKED_WORDS:
            break
    given = getattr(corpus, "sentences", None)
    return _Start(start, len(given) if isinstance(given, list) else None), IterableCorpus(chain(start, rest))


def _renumbered(batch: Batch, row_of_id: np.ndarray) -> Batch:
    return batch._replace(ids=row_of_id.take(batch.ids))


def _is_plain_file(path: Source) -> bool:
    return not (isinstance(path, MadeText) or is_remote(path) or suffixes(path)[1])
