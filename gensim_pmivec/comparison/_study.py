"""The text as a corpus in memory, with the group and the cluster of each passage, and training on it."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, pairwise
from typing import Any

import numpy as np

from gensim_pmivec._core import hyperparameters as hp
from gensim_pmivec._corpus.batches import Batch, rebatched
from gensim_pmivec._corpus.corpus import Corpus, Passes, WordIds
from gensim_pmivec._corpus.iterables import IterableCorpus
from gensim_pmivec._corpus.recipe import Recipe
from gensim_pmivec._gensim.training import checked_callbacks
from gensim_pmivec.callbacks import Checkpoint
from gensim_pmivec.comparison._documents import Document, passages, undo_typesetting
from gensim_pmivec.comparison._groups import Groups, categories
from gensim_pmivec.errors import InputError
from gensim_pmivec.model import PMIVec

_BATCH_WORDS = 100_000


@dataclass(eq=False)
class Text(Corpus):
    """A corpus as word ids in memory. Its sentences are called passages."""

    words: list[Any]
    ids: np.ndarray
    bounds: np.ndarray  # where each passage starts, and where the last one ends
    recipe: Recipe | None = None

    @classmethod
    def read(cls, corpus: Corpus, longest: int | None = None) -> "Text":
        """Read one pass. With `longest`, empty sentences are dropped and long ones are cut."""
        batches: list[Batch] = []
        counts = corpus.count(_BATCH_WORDS, lambda b: batches.append(b.cut_at(longest) if longest else b))
        ids = np.concatenate([np.zeros(0, np.int32), *(batch.ids for batch in batches)])
        lengths = np.concatenate([[0], *(np.diff(batch.ends, prepend=0) for batch in batches)])
        return cls(list(counts.by_word), ids, np.cumsum(lengths, dtype=np.int64), corpus.recipe)

    def ids_of(self, first: int, end: int) -> np.ndarray:
        return self.ids[self.bounds[first] : self.bounds[end]]

    def counts_of(self, ids: np.ndarray) -> np.ndarray:
        """Count each word among `ids`, without the 64-bit copy that `bincount` would make."""
        counts = np.zeros(len(self.words), np.int64)
        np.add.at(counts, ids, 1)
        return counts

    def cut(self, parts: int, first: int = 0, end: int = -1) -> list[tuple[int, int]]:
        """Cut a range of passages into at most so many, with about equal numbers of words."""
        places = np.linspace(self.bounds[first], self.bounds[end], max(parts, 1) + 1)
        return list(pairwise(np.unique(np.searchsorted(self.bounds, places)).tolist()))

    def taking(self, ranges: Sequence[Sequence[int]]) -> "Text":
        """Join some ranges of passages, which may repeat, into a new text."""
        ids = np.concatenate([self.ids_of(first, end) for first, end in ranges])
        lengths = np.concatenate([[0], *(np.diff(self.bounds[first : end + 1]) for first, end in ranges)])
        return replace(self, ids=ids, bounds=lengths.cumsum())

    def __iter__(self) -> Iterator[list[Any]]:
        for start, end in pairwise(self.bounds):
            yield [self.words[id] for id in self.ids[start:end]]

    def _numbered(self, numbers: WordIds, batch_words: int, *, add_new: bool) -> Iterator[Batch]:
        if add_new:
            for id in np.flatnonzero(self.counts_of(self.ids)):
                numbers.setdefault(self.words[id], len(numbers))
        number_of_id = np.array([numbers.get(word, -1) for word in self.words], np.int32)

        def batch(first: int, end: int) -> Batch:
            ends = self.bounds[first + 1 : end + 1] - self.bounds[first]
            return Batch(number_of_id[self.ids_of(first, end)], ends.astype(np.int32), len(ends))

        return rebatched((batch(*each) for each in self.cut(len(self.ids) // _BATCH_WORDS)), batch_words)


@dataclass(frozen=True)
class Study:
    """A text and its design. `written`, `document`, `group`, `cluster` and `line` describe each passage."""

    text: Text
    written: list[str | None]  # its own wording, if it was raw text
    sources: list[tuple[str, Any, dict[str, str]]]  # each document's file, row and metadata
    document: np.ndarray  # ascending
    group: np.ndarray  # ascending
    cluster: np.ndarray
    line: np.ndarray  # in its document, from 1
    groups: list[str]
    is_timeline: bool
    periods: list[str]  # what the test compares: the groups, or runs of them
    period_of_group: np.ndarray
    unit: str  # what a cluster is

    @cached_property
    def period(self) -> np.ndarray:
        return self.period_of_group[self.group]

    @cached_property
    def counts(self) -> np.ndarray:
        """Each word's count, with a row for each period."""
        return np.array([self.text.counts_of(self.text.ids[a:b]) for a, b in self.extents(self.period)])

    def extents(self, of_passage: np.ndarray) -> np.ndarray:
        """Return where each document, group or period starts and ends in the text's ids."""
        edges = self.text.bounds[np.searchsorted(of_passage, np.arange(of_passage[-1] + 2))]
        return np.column_stack([edges[:-1], edges[1:]])

    def passages_at(self, positions: np.ndarray) -> np.ndarray:
        return np.searchsorted(self.text.bounds, positions, side="right") - 1


def make_study(documents: list[Document], groups: Groups, column: str | None, recipe: Recipe | None) -> Study:
    """Join documents in an order that does not depend on theirs. Without `column`, each is a cluster."""
    undo_typesetting(documents)
    is_alone = np.bincount(groups.of_document)[groups.of_document] == 1
    digests = [b"" if alone else _digest(each) for each, alone in zip(documents, is_alone, strict=True)]
    authors = categories([each.metadata.get(column or "", "") for each in documents]).of_document
    order = sorted(range(len(documents)), key=lambda n: (groups.of_document[n], digests[n], authors[n]))
    documents = [documents[n] for n in order]
    numbers: list[int] = []
    lines: list[int] = []
    written: list[str | None] = []

    def sentences() -> Iterator[list[Any]]:
        for words, number, line, wording in passages(documents):
            numbers.append(number)
            lines.append(line)
            written.append(wording)
            yield words

    text = replace(Text.read(IterableCorpus(sentences(), Passes.ONCE)), recipe=recipe)
    document = np.array(numbers, np.int32)
    group = groups.of_document[order][document]
    sizes = np.bincount(group, minlength=len(groups.names))
    if not sizes.all():
        raise InputError(f"{groups.names[sizes.argmin()]} has no words")

    cluster = authors[order][document] if column else document.copy()
    # A group that is one unmarked text is cut into stretches, which stand for its documents.
    is_cut = is_alone[order] & np.array([not column and each.row is None for each in documents])
    for number in np.flatnonzero(is_cut):
        for first, end in text.cut(hp.STRETCHES, *np.searchsorted(document, [number, number + 1])):
            cluster[first:end] = len(documents) + first
    return Study(
        text,
        written,
        [(each.source, each.row, each.metadata) for each in documents],
        document,
        group,
        np.unique(cluster, return_inverse=True)[1],
        np.array(lines, np.int32),
        groups.names,
        groups.is_timeline,
        *groups.periods(),
        column or ("stretch of text" if is_cut.all() else "document"),
    )


def _digest(document: Document) -> bytes:
    """Hash the letters alone, so that layout does not change the order."""
    if isinstance(document.content, str):
        words = document.content.split()
    else:
        document.content = list(document.content)  # it may have only one pass
        words = list(map(str, chain(*document.content)))
    return hashlib.sha256("".join(words).encode("utf-8", "surrogatepass")).digest()


class Trainer:
    """Trains models with a user's settings. Making one checks them, before any text is read."""

    def __init__(self, settings: dict[str, Any]) -> None:
        # Shuffling keeps the last documents from dominating.
        self._settings: dict[str, Any] = {"shuffle": True, **settings}
        self._callbacks = checked_callbacks(self._settings.pop("callbacks", None))
        if any(isinstance(callback, Checkpoint) for callback in self._callbacks):
            raise InputError("a Checkpoint keeps one run, and this trains models of its own: leave it out")
        blank = PMIVec(None, None, **self._settings)
        self.seed = blank.seed
        self.min_count = max(blank.min_count, 1)
        self.random = np.random.default_rng(blank.random.randint(2**31))

    def train(self, text: Text) -> PMIVec:
        """Train a model, with a seed of its own."""
        self._settings["seed"] = int(self.random.integers(2**31))
        return PMIVec(text, callbacks=self._callbacks, **self._settings)
