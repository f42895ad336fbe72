"""Text as word ids in memory, in passages that can be dealt out and trained on again."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from gensim_pmivec._corpus.batches import Batch, rebatched
from gensim_pmivec._corpus.corpus import Corpus, Rows
from gensim_pmivec._corpus.recipe import Recipe
from gensim_pmivec.errors import InputError

# A longer sentence is cut, so that text with few line breaks has passages too.
LONGEST_SENTENCE = 1000

Spans = Sequence[Sequence[int]] | np.ndarray


@dataclass(frozen=True)
class Text:
    """A span is a first passage and the one after the last."""

    words: list[Any]
    ids: np.ndarray
    bounds: np.ndarray  # where each passage starts, and where the last one ends
    recipe: Recipe | None

    @classmethod
    def of(cls, words: Iterable[Any], batches: Sequence[Batch], recipe: Recipe | None) -> "Text":
        lengths = [np.diff(batch.ends, prepend=0) for batch in batches]
        ids = np.concatenate([np.zeros(0, np.int32), *(batch.ids for batch in batches)])
        return cls(list(words), ids, np.cumsum(np.concatenate([[0], *lengths]), dtype=np.int64), recipe)

    @property
    def whole(self) -> tuple[int, int]:
        return 0, len(self.bounds) - 1

    def ids_of(self, span: Sequence[int]) -> np.ndarray:
        return self.ids[self.bounds[span[0]] : self.bounds[span[1]]]

    def counts(self, spans: Spans) -> np.ndarray:
        counts = np.zeros(len(self.words), np.int64)
        for span in spans:
            np.add.at(counts, self.ids_of(span), 1)
        return counts

    def cut(self, span: Sequence[int], parts: int) -> np.ndarray:
        """Up to so many spans, of about equal numbers of words."""
        places = np.linspace(self.bounds[span[0]], self.bounds[span[1]], max(parts, 1) + 1)
        edges = np.unique(np.searchsorted(self.bounds, places))
        return np.column_stack([edges[:-1], edges[1:]])


def read_text(corpus: Corpus) -> Text:
    batches: list[Batch] = []
    found = corpus.count(100_000, lambda batch: batches.append(batch.cut_at(LONGEST_SENTENCE)))
    if not found.words:
        raise InputError("the corpus has no words")
    return Text.of(found.by_word, batches, corpus.recipe)


class Sample(Corpus):
    """Some spans of a text, which may repeat."""

    def __init__(self, text: Text, spans: Spans) -> None:
        self._text, self._spans, self.recipe = text, spans, text.recipe

    def __iter__(self) -> Iterator[list[Any]]:
        for sentence in (sentence for span in self._spans for sentence in range(*span)):
            yield [self._text.words[id] for id in self._text.ids_of((sentence, sentence + 1))]

    def _numbered(self, numbers: Rows, batch_words: int, *, add_new: bool) -> Iterator[Batch]:
        text = self._text
        for id in np.flatnonzero(text.counts(self._spans)) if add_new else ():
            numbers.setdefault(text.words[id], len(numbers))
        number_of_id = np.array([numbers.get(word, -1) for word in text.words], np.int32)
        pieces = (each for span in self._spans for each in text.cut(span, len(text.ids_of(span)) // 100_000))
        ends = ((text.ids_of((a, b)), text.bounds[a + 1 : b + 1] - text.bounds[a]) for a, b in pieces)
        return rebatched(
            (Batch(number_of_id[ids], e.astype(np.int32), len(e)) for ids, e in ends), batch_words
        )
