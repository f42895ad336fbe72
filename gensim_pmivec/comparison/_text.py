"""Corpora as word ids, cut into blocks that can be dealt out and trained on again."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np

from gensim_pmivec._paths import FilePath
from gensim_pmivec._text.corpus import (
    Batch,
    Batches,
    Corpus,
    Counts,
    IterableCorpus,
    Rows,
    Sentences,
    as_corpus,
    ignore,
    lists_of_words,
)
from gensim_pmivec._text.fingerprint import Fingerprint
from gensim_pmivec._text.raw import RawText

# A longer sentence is cut, so that text with few line breaks has blocks too.
LONGEST_SENTENCE = 1000
# Training takes pieces of about this many words in random order, so that no book has the last word.
PIECE_WORDS, PIECES_IN_A_BATCH = 1000, 20


@dataclass(frozen=True)
class Text:
    """Several corpora, one after another. A span is a first sentence and the one after the last."""

    words: list[Any]
    ids: np.ndarray
    bounds: np.ndarray  # where each sentence starts, and where the last one ends
    spans: list[tuple[int, int]]  # of the corpora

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


def read_text(corpora: dict[str, Sentences | FilePath]) -> Text:
    """Each corpus is read once. Its key names it in errors."""
    opened = {name: _opened(name, corpus) for name, corpus in corpora.items()}
    numbers: Rows = {}
    parts, lengths, edges = [], [], [0]
    for name, corpus in opened.items():
        batches: list[Batch] = []
        found = corpus.count(100_000, batches.append)
        if not found.words:
            raise ValueError(f"{name} has no words")
        number_of_id = np.array([numbers.setdefault(word, len(numbers)) for word in found.by_word], np.int32)
        while batches:
            ids, ends, _ = batches.pop(0)
            parts.append(number_of_id[ids])
            lengths.append(_cut_short(np.diff(ends, prepend=0)))
        edges.append(sum(map(len, lengths)))
    bounds = np.cumsum(np.concatenate([[0], *lengths]), dtype=np.int64)
    return Text(list(numbers), np.concatenate(parts), bounds, list(pairwise(edges)))


def _opened(name: str, corpus: Sentences | FilePath) -> Corpus:
    if isinstance(corpus, bytes) or not isinstance(corpus, Iterable | os.PathLike):
        raise TypeError(f"{name} must be a path or an iterable of lists of words, not {corpus!r:.60}")
    result = as_corpus(RawText(corpus) if isinstance(corpus, str | os.PathLike) else corpus, None)
    return IterableCorpus(lists_of_words(result.sentences)) if isinstance(result, IterableCorpus) else result


def _cut_short(lengths: np.ndarray) -> np.ndarray:
    """Empty sentences go, and long ones become several."""
    whole, rest = np.divmod(lengths, LONGEST_SENTENCE)
    result = np.full((whole + 1).sum(), LONGEST_SENTENCE)
    result[np.cumsum(whole + 1) - 1] = rest
    return result[result > 0]


class Sample(Corpus):
    """Some spans of a text, which may repeat, in a new order on each pass."""

    def __init__(self, text: Text, spans: Sequence[Sequence[int]] | np.ndarray, random: np.random.Generator):
        self._text, self._random = text, random
        self._pieces = np.concatenate(
            [text.cut(span, len(text.ids_of(span)) // PIECE_WORDS) for span in spans]
        )
        self.counts = text.counts(spans)
        self.size = int(np.diff(text.bounds[self._pieces]).sum())

    def __iter__(self) -> Iterator[list[Any]]:
        for first, end in self._pieces:
            for sentence in range(first, end):
                yield [self._text.words[id] for id in self._text.ids_of((sentence, sentence + 1)) if id >= 0]

    def count(self, batch_words: int, keep: Callable[[Batch], None] = ignore) -> Counts:
        by_word = {
            word: count for word, count in zip(self._text.words, self.counts.tolist(), strict=True) if count
        }
        return Counts(by_word, self.size, int(np.diff(self._pieces).sum()))

    def batches(self, rows: Rows, batch_words: int) -> Batches:
        row_of_id = np.array([*(rows.get(word, -1) for word in self._text.words), -1], np.int32)
        pieces = self._random.permutation(self._pieces)
        for start in range(0, len(pieces), PIECES_IN_A_BATCH):
            yield partial(self._batch, pieces[start : start + PIECES_IN_A_BATCH], row_of_id)

    def fingerprint(self, rows: Rows) -> Fingerprint:
        return IterableCorpus(self).fingerprint(rows)

    def _batch(self, pieces: np.ndarray, row_of_id: np.ndarray) -> Batch:
        ids = row_of_id.take(np.concatenate([self._text.ids_of(piece) for piece in pieces]))
        lengths = np.concatenate([np.diff(self._text.bounds[first : end + 1]) for first, end in pieces])
        return Batch(ids, lengths.cumsum(dtype=np.int32), len(lengths))
