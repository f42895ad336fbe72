"""Corpora as word ids, cut into blocks that can be dealt out and trained on again."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from gensim_pmivec._paths import FilePath
from gensim_pmivec._text.batches import Batch, rebatched
from gensim_pmivec._text.corpus import Corpus, Rows, Sentences
from gensim_pmivec._text.recipe import Recipe
from gensim_pmivec._text.sources import as_corpus, by_recipe

# A longer sentence is cut, so that text with few line breaks has blocks too.
LONGEST_SENTENCE = 1000


@dataclass(frozen=True)
class Text:
    """Several corpora, one after another. A span is a first sentence and the one after the last."""

    words: list[Any]
    ids: np.ndarray
    bounds: np.ndarray  # where each sentence starts, and where the last one ends
    spans: list[tuple[int, int]]  # of the corpora
    recipe: Recipe | None

    def ids_of(self, span: Sequence[int]) -> np.ndarray:
        return self.ids[self.bounds[span[0]] : self.bounds[span[1]]]

    def counts(self, spans: Sequence[Sequence[int]] | np.ndarray) -> np.ndarray:
        counts = np.zeros(len(self.words) + 1, np.int64)  # the last place takes the ids of -1
        for span in spans:
            np.add.at(counts, self.ids_of(span), 1)
        return counts[:-1]

    def cut(self, span: Sequence[int], parts: int) -> np.ndarray:
        """Up to so many spans, of about equal numbers of words."""
        places = np.linspace(self.bounds[span[0]], self.bounds[span[1]], max(parts, 1) + 1)
        edges = np.unique(np.searchsorted(self.bounds, places))
        return np.column_stack([edges[:-1], edges[1:]])


def read_text(corpora: dict[str, Sentences | FilePath], recipe: Recipe | None) -> Text:
    """Each corpus is read once. Its key names it in errors. A path follows `recipe`, or the other corpus."""
    for name, corpus in corpora.items():
        if isinstance(corpus, bytes) or not isinstance(corpus, Iterable | os.PathLike):
            raise TypeError(f"{name} must be a path or an iterable of lists of words, not {corpus!r:.60}")
        if not (recipe or isinstance(corpus, str | os.PathLike)):
            recipe = as_corpus(corpus).recipe
    opened = {name: by_recipe(corpus, recipe or Recipe()) for name, corpus in corpora.items()}
    numbers: Rows = {}
    parts, lengths, edges = [], [], [0]
    for name, source in opened.items():
        batches: list[Batch] = []
        found = source.count(100_000, batches.append)
        if not found.words:
            raise ValueError(f"{name} has no words")
        number_of_id = np.array([numbers.setdefault(word, len(numbers)) for word in found.by_word], np.int32)
        while batches:
            batch = batches.pop(0).cut_at(LONGEST_SENTENCE)
            parts.append(number_of_id[batch.ids])
            lengths.append(np.diff(batch.ends, prepend=0))
        edges.append(sum(map(len, lengths)))
    bounds = np.cumsum(np.concatenate([[0], *lengths]), dtype=np.int64)
    return Text(list(numbers), np.concatenate(parts), bounds, list(pairwise(edges)), source.recipe)


class Sample(Corpus):
    """Some spans of a text, which may repeat."""

    def __init__(self, text: Text, spans: Sequence[Sequence[int]] | np.ndarray) -> None:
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
