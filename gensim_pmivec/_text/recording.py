"""A corpus that keeps the start of what it counts, so that using it takes no further pass."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from gensim_pmivec._text.batches import Batch
from gensim_pmivec._text.corpus import Corpus, Counts, OnBatch, Rows

MOST_WORDS = 1 << 23


class Recording(Corpus):
    def __init__(self, source: Corpus) -> None:
        self._source, self.passes, self.recipe = source, source.passes, source.recipe
        self.paths, self.keeps_rare_words = source.paths, source.keeps_rare_words
        self._words: list[Any] = []
        self._batches: list[Batch] = []

    def __iter__(self) -> Iterator[Any]:
        return iter(self._source)

    def count(self, batch_words: int, on_batch: OnBatch = None, workers: int = 1) -> Counts:
        self._batches, room = [], MOST_WORDS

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

    def recorded(self, rows: Rows) -> Iterator[Batch]:
        row_of_id = np.array([rows.get(word, -1) for word in self._words], np.int32)
        return (replace(batch, ids=row_of_id[batch.ids]) for batch in self._batches)
