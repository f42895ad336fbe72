"""What every source of sentences is. A new kind needs only `__iter__`; the rest is for speed."""

import hashlib
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from enum import Enum
from typing import Any, NamedTuple

import numpy as np
from gensim.models.word2vec import MAX_WORDS_IN_BATCH

from gensim_pmivec._core.run import Fingerprint
from gensim_pmivec._corpus import _words
from gensim_pmivec._corpus.batches import LARGEST_BATCH, Batch, Batches, ready
from gensim_pmivec._corpus.recipe import Recipe
from gensim_pmivec._io.paths import FilePath

Sentences = Iterable[Any]
WordIds = dict[Any, int]
OnBatch = Callable[[Batch], object] | None


class Passes(Enum):
    FIXED = "Every pass gives the same sentences."
    FRESH = "A pass may differ from the last, and reading one may change the next."
    ONCE = "There is only one pass."


class Counts(NamedTuple):
    by_word: dict[Any, int]  # in order of first appearance, or in a drawn corpus's own order
    words: int
    sentences: int


class Corpus(ABC):
    passes = Passes.FIXED
    recipe: Recipe | None = None  # how its words were made of raw text, if that is known
    paths: Sequence[FilePath] = ()
    keeps_rare_words = False  # every word is wanted, whatever min_count

    @property
    def is_container(self) -> bool:
        """Whether it is a list or the like, so that reading it has no effect on later passes."""
        return False

    @abstractmethod
    def __iter__(self) -> Iterator[Any]:
        """The sentences, as lists of words."""

    def count(self, batch_words: int, on_batch: OnBatch = None, workers: int = 1) -> Counts:
        """Read one pass. `on_batch` gets each batch, whose ids are places in the result's `by_word`."""
        numbers: WordIds = {}
        counts, sentences = np.zeros(0, np.int64), 0
        for batch in self._numbered(numbers, batch_words, add_new=True):
            if on_batch:
                on_batch(batch)
            if len(numbers) > len(counts):
                counts = np.append(counts, np.zeros(len(numbers), np.int64))
            np.add.at(counts, batch.ids, 1)
            sentences += len(batch.ends)
        return Counts(dict(zip(numbers, counts.tolist(), strict=False)), int(counts.sum()), sentences)

    def batches(self, rows: WordIds, batch_words: int) -> Batches:
        """Read one pass, with the ids that `rows` gives."""
        yield from map(ready, self._numbered(rows, batch_words, add_new=False))

    def fingerprint(self, rows: WordIds) -> Fingerprint:
        """A hash of the corpus. Checkpoints hold it, so its method must not change."""
        digest, size = hashlib.sha256(), 0
        for sentence in self:
            size += len(sentence)
            try:
                spelled = "\x1f".join(sentence)
            except TypeError:  # other tokens need not print alike in another process, but keep their rows
                spelled = "\x1f".join(w if isinstance(w, str) else f"\x1d{rows.get(w)}" for w in sentence)
            digest.update(f"{spelled}\x1e".encode("utf-8", "surrogatepass"))
        return {"unit": "words", "size": size, "sha256": digest.hexdigest()}

    def _numbered(self, numbers: WordIds, batch_words: int, *, add_new: bool) -> Iterator[Batch]:
        return numbered(self, numbers, batch_words, add_new)


class DrawnCorpus(Corpus):
    """Each pass is a shuffled random sample that follows from a number, so none is cached.

    Counting and `batches` take draw 0. The fingerprint is of what the passes are drawn from.
    """

    passes = Passes.FRESH

    @abstractmethod
    def drawn_batches(self, rows: WordIds, batch_words: int, draw: int) -> Batches:
        """The pass of this number, with the ids that `rows` gives."""

    def batches(self, rows: WordIds, batch_words: int) -> Batches:
        return self.drawn_batches(rows, batch_words, 0)


def numbered(sentences: Sentences, numbers: WordIds, batch_words: int, add_new: bool) -> Iterator[Batch]:
    """The sentences as batches. A word that `numbers` lacks is -1, or with `add_new` gets the next id."""
    for ids, ends in _words.in_batches(sentences, numbers, min(batch_words, LARGEST_BATCH), add_new):
        yield Batch(ids, ends, len(ends))


def in_pieces(words: list[Any]) -> Iterator[list[Any]]:
    """Cut a long sentence, whose rest gensim's own models would ignore."""
    return (words[start : start + MAX_WORDS_IN_BATCH] for start in range(0, len(words), MAX_WORDS_IN_BATCH))
